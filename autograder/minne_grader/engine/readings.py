"""Judge each task on the code as it stood when it scores highest, in the best of its files."""

from dataclasses import replace
from functools import partial

from minne_grader.engine.flags import NEWER
from minne_grader.engine.model import CheckResult, Result, Rules
from minne_grader.engine.moments import moments, what_matters
from minne_grader.engine.runner import Run, run_checks
from minne_grader.engine.scoring import result_of, share_of
from minne_grader.errors import GraderFault, UserError
from minne_grader.filling import reference_work
from minne_grader.sandbox.launcher import Launcher, launcher, portable
from minne_grader.sandbox.patience import Patience
from minne_lab.notebooks.answers import Answer
from minne_lab.notebooks.loader import chain, program_of
from minne_lab.notebooks.work import Work
from minne_lab.steps import TASKS

MOVED = "scores higher on the code as it stood at another point of the notebook, and that counts"
ON_NEWER = "it needs a newer Python than the grader's, and was graded on that of the site"
ON_RELEASED = "it was graded on the released reference for lesson {}, which serves it better"
UNTRIED = "it hung too often for its code to be tried as it stood at other moments, too"


def best_reading(work: Work, rules: Rules, patience: Patience) -> tuple[Result, Work]:
    """Code that may need a newer Python is also tried on the site's."""
    starter = launcher(rules.may_be_unconfined)
    if starter.unconfined and rules.require_sandbox:
        raise GraderFault(f"this machine does not confine {'; '.join(starter.unconfined)}")
    result, as_run = _best_base(work, rules, patience, starter)
    doubts = tuple(doubt for doubt in result.doubts if not doubt.startswith(NEWER))
    if doubts == result.doubts or starter.unconfined or rules.may_be_unconfined:
        return result, as_run
    try:
        newer, as_run_there = _best_base(work, rules, Patience(rules.limits), portable())
    except (UserError, OSError):  # it cannot be fetched, so the flag stays
        return result, as_run
    if (newer.score or 0) > (result.score or 0):
        return replace(newer, notes=(*newer.notes, ON_NEWER)), as_run_there
    return replace(result, doubts=doubts), as_run


def _best_base(
    work: Work, rules: Rules, patience: Patience, starter: Launcher
) -> tuple[Result, Work]:
    """The student's own earlier steps, or the reference for the first ones that were released."""
    result, as_run = _best_version(work, rules, patience, starter)
    released = sorted(set(rules.released) - set(rules.steps))
    for steps in (released[:end] for end in range(len(released), 0, -1)):
        if result.failures or result.doubts:
            based = work.based_on(reference_work(), steps)
            tried, tried_as = _best_version(based, rules, Patience(rules.limits), starter)
            if (tried.score, -len(tried.doubts)) > (result.score, -len(result.doubts)):
                note = ON_RELEASED.format(" and ".join(map(str, steps)))
                result, as_run = replace(tried, notes=(*tried.notes, note)), tried_as
    return result, as_run


def _best_version(
    work: Work, rules: Rules, patience: Patience, starter: Launcher
) -> tuple[Result, Work]:
    """Two files that hold one step are two versions, and their tasks are never mixed."""
    result, as_run = _at_best_moments(work, rules, patience, starter)
    for step, others in work.others.items():
        for other in others:
            if result.failures and patience.allows_another_reading:
                patience.stops.clear()  # this version may have mended what hung
                tried = _at_best_moments(
                    changed := work.using(step, other), rules, patience, starter
                )
                if (tried[0].score or 0) > (result.score or 0):
                    (result, as_run), work = tried, changed
    return result, as_run


def _at_best_moments(
    work: Work, rules: Rules, patience: Patience, starter: Launcher
) -> tuple[Result, Work]:
    # The pass mark is measured even where its task has no points.
    tasks = [t for t in TASKS.values() if t.step in rules.steps]
    wanted = [task.id for task in tasks if rules.worth(task.id) or task.decides_pass]
    choices = {step: moments(work, step) for step in work.answers}
    best = _with(work, {step: own[0] for step, own in choices.items()})
    run = partial(run_checks, rules=rules, patience=patience, starter=starter)
    runs = dict.fromkeys(wanted, first := run(best, tasks=wanted))
    program, doubts = program_of(work), list[str]()
    for step in rules.steps:
        steps = [number for number in chain(program, step) if number in work.answers]
        tried = {tuple(what_matters(choices[number][0]) for number in steps)}
        for other in _others(work, best, steps, choices):
            lost = [id for id in wanted if TASKS[id].step == step and share_of(id, runs[id]) < 1]
            key = tuple(what_matters(other.answers[number]) for number in steps)
            if key in tried or not lost:
                continue
            if not patience.allows_another_reading:
                doubts = [UNTRIED]
                break
            tried.add(key)
            patience.stops.clear()
            then = run(other, tasks=lost, earlier=_failed_elsewhere(lost, runs))
            if better := {id: then for id in lost if share_of(id, then) > share_of(id, runs[id])}:
                best, runs = other, runs | better
    result = result_of(best, rules, patience, starter, runs)
    moved = ", ".join(id for id in runs if runs[id] is not first)
    notes = [f"task {moved} {MOVED}"] * bool(moved)
    return replace(result, notes=(*result.notes, *notes), doubts=(*result.doubts, *doubts)), best


def _others(
    work: Work, best: Work, steps: list[int], choices: dict[int, list[Answer]]
) -> list[Work]:
    """Each moment of the last step, on the earlier ones as they ran and as `build_on` has them."""
    *earlier, last = steps or [0]
    bases = best, _with(best, {number: work.answers[number] for number in earlier})
    found = [_with(base, {last: own}) for base in bases for own in choices.get(last, [])]
    return found + [_with(best, {n: own}) for n in earlier for own in choices[n]]


def _with(work: Work, answers: dict[int, Answer]) -> Work:
    return replace(work, answers=work.answers | answers)


def _failed_elsewhere(tasks: list[str], runs: dict[str, Run]) -> list[CheckResult]:
    others = (c for id, run in runs.items() if id not in tasks for c in run.checks if c.task == id)
    return [check for check in others if not check.passed]
