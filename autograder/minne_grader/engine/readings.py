"""Judge each task on the code as it stood when it scores highest, in the best of its files."""

from dataclasses import replace

from minne_grader.engine.model import Result, Rules
from minne_grader.engine.moments import moments, what_matters
from minne_grader.engine.runner import Run, run_checks
from minne_grader.engine.scoring import result_of, share_of
from minne_grader.errors import GraderFault
from minne_grader.sandbox.launcher import launcher
from minne_grader.sandbox.patience import Patience
from minne_lab.notebooks.answers import Answer
from minne_lab.notebooks.loader import chain, program_of
from minne_lab.notebooks.work import Work
from minne_lab.steps import TASKS

MOVED = "scores higher on the code as it stood at another point of the notebook, and that counts"
UNTRIED = "it hung too often for its code to be tried as it stood at other moments, too"


def best_reading(work: Work, rules: Rules, patience: Patience) -> tuple[Result, Work]:
    """Two files that hold one step are two versions, and their tasks are never mixed."""
    if (gaps := launcher().unconfined) and rules.require_sandbox:
        raise GraderFault(f"this machine does not confine {'; '.join(gaps)}")
    result, as_run = _at_best_moments(work, rules, patience)
    for step, others in work.others.items():
        for other in others:
            if result.failures and patience.allows_another_reading:
                patience.stops.clear()  # this version may have mended what hung
                tried = _at_best_moments(changed := work.using(step, other), rules, patience)
                if (tried[0].score or 0) > (result.score or 0):
                    (result, as_run), work = tried, changed
    return replace(result, unconfined=gaps), as_run


def _at_best_moments(work: Work, rules: Rules, patience: Patience) -> tuple[Result, Work]:
    # The pass mark is measured even where its task has no points.
    tasks = [t for t in TASKS.values() if t.step in rules.steps]
    wanted = [task.id for task in tasks if rules.worth(task.id) or task.decides_pass]
    choices = {step: moments(work, step) for step in work.answers}
    best = _with(work, {step: own[0] for step, own in choices.items()})
    runs = dict.fromkeys(wanted, first := run_checks(best, rules, patience, wanted))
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
            if better := _better(other, rules, patience, lost, runs):
                best, runs = other, runs | better
    result = result_of(best, rules, patience, runs)
    moved = ", ".join(id for id, run in runs.items() if run is not first)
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


def _better(
    work: Work, rules: Rules, patience: Patience, lost: list[str], runs: dict[str, Run]
) -> dict[str, Run]:
    others = (c for id, run in runs.items() if id not in lost for c in run.checks if c.task == id)
    run = run_checks(work, rules, patience, lost, earlier=[c for c in others if not c.passed])
    return {id: run for id in lost if share_of(id, run) > share_of(id, runs[id])}
