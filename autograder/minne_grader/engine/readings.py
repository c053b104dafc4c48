"""Where a step lost points, try its other readings. The highest score counts."""

from dataclasses import replace

from minne_grader.engine.model import Result, Rules
from minne_grader.engine.scoring import score
from minne_grader.sandbox.patience import Patience
from minne_lab.reading.loader import chain, program_of
from minne_lab.reading.work import Work
from minne_lab.steps import TASKS

UNTRIED = "some of its code was left out, and it hung too often for that to be tried too"


def best_reading(work: Work, rules: Rules, patience: Patience) -> tuple[Result, Work]:
    first, best, program = score(work, rules, patience), work, program_of(work)
    scores, is_untried = dict(first.scores or {}), False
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
            tried = score(best.using(step, other), replace(rules, steps=steps), patience)
            if (tried.score or 0) > round(sum(scores[id] for id in tasks), 2):
                best, scores = best.using(step, other), scores | (tried.scores or {})
    if best is not work:
        # Only what is graded last is reported, and the tries must not have used up its time.
        last = score(best, rules, Patience(rules.limits))
        first, work = max((first, work), (last, best), key=lambda pair: pair[0].score or 0)
    return replace(first, doubts=first.doubts + (UNTRIED,) * is_untried), work
