"""Where a step lost points, try its other readings. The highest score counts."""

from dataclasses import replace

from minne_grader.engine.diagnosis import likely_causes
from minne_grader.engine.model import Result, Rules
from minne_grader.engine.scoring import score
from minne_grader.sandbox.patience import Patience
from minne_lab.notebooks.loader import chain, program_of
from minne_lab.notebooks.work import Work
from minne_lab.steps import CORE, TASKS
from minne_lab.tasks import shortfalls

UNTRIED = "some of its code was left out, and it hung too often for that to be tried too"
MIXED = "earns its points only with the code as it stood at another moment than the copy shows"


def best_reading(work: Work, rules: Rules, patience: Patience) -> tuple[Result, Work]:
    result, best, program = score(work, rules, patience), work, program_of(work)
    scores, moments, is_untried = dict(result.scores or {}), [result], False
    for step, others in work.others.items():
        steps = tuple(number for number in rules.steps if step in chain(program, number))
        tasks = [id for id, task in TASKS.items() if task.step in steps]
        for other in others:
            if all(scores[id] == rules.worth(id) for id in tasks):
                break
            if not patience.allows_another_reading:
                is_untried = True
                break
            patience.stops.clear()  # this reading may have mended what hung
            changed = best.using(step, other)
            tried = score(changed, replace(rules, steps=steps), patience)
            is_better = (tried.score or 0) > round(sum(scores[id] for id in tasks), 2)
            if is_better:
                best, scores = changed, scores | (tried.scores or {})
            if other.answer.as_run:
                moments.append(tried)
            elif is_better:  # another file, whose tasks must not be mixed with this one's
                moments.clear()
    if best is not work:
        # Only what is graded last is reported, and the tries must not have used up its time.
        last = score(best, rules, Patience(rules.limits))
        result, work = max((result, work), (last, best), key=lambda pair: pair[0].score or 0)
    for moment in moments:
        result = _with_better_tasks(result, moment)
    doubts = result.doubts + (UNTRIED,) * is_untried
    return replace(result, doubts=doubts, shortfalls=_shortfalls(result, rules)), work


def _shortfalls(result: Result, rules: Rules) -> tuple[str, ...]:
    if not result.rates:
        return ()
    graded = {task.step for id, task in TASKS.items() if task.step in CORE and rules.worth(id)}
    with_points = {TASKS[id].step for id, points in (result.scores or {}).items() if points}
    rates = result.rates["accuracy_with_memory"], result.rates["abstention"]
    return shortfalls(*rates, sorted(graded - with_points))


def _with_better_tasks(result: Result, other: Result) -> Result:
    """A check that passed in the kernel stays passed, whatever later cells did to the code."""
    scores = result.scores or {}
    better = {id: most for id, most in (other.scores or {}).items() if most > scores[id]}
    if not better:
        return result
    failures = [check for check in result.failures if check.task not in better]
    failures += [check for check in other.failures if check.task in better]
    return replace(
        result,
        scores=scores | better,
        failures=tuple(failures),
        causes=likely_causes(failures),
        rates=other.rates if any(TASKS[id].decides_pass for id in better) else result.rates,
        doubts=(*result.doubts, f"task {', '.join(better)} {MIXED}"),
    )
