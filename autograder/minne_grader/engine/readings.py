"""Judge each task at a check or at the end of its lesson, in the best of the student's files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from minne_grader.engine.flags import NEWER
from minne_grader.engine.model import CheckResult, Result, Rules
from minne_grader.engine.runner import Run, run_checks
from minne_grader.engine.scoring import result_of, share_of
from minne_grader.errors import GraderFault, UserError
from minne_grader.filling import reference_work
from minne_grader.sandbox.launcher import Launcher, launcher, portable
from minne_grader.sandbox.patience import Patience
from minne_lab.checking.runner import share_of_shared
from minne_lab.notebooks.loader import chain, program_of
from minne_lab.notebooks.work import Work
from minne_lab.steps import STEPS, TASKS, built_on, tasks_of

MOVED = "scores higher on the code as it stood at another point of the notebook, and that counts"
ON_NEWER = "it needs a newer Python than the grader's, and was graded on that of the site"
ON_RELEASED = "it was graded on the released reference for lesson {}, which serves it better"
NOT_RELEASED = (
    "it goes on from the reference for lesson {}, which is not released: "
    "the later lessons would earn {:g} more points on that than on its own"
)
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
    doubts = _cost_of_the_reference(work, result, rules, starter)
    return replace(result, doubts=(*result.doubts, *doubts)), as_run


def _cost_of_the_reference(
    work: Work, result: Result, rules: Rules, starter: Launcher
) -> list[str]:
    """Their checks passed on a reference that earns nothing here, so a person should know."""
    asked_for = {answer.on_reference for answer in work.answers.values()} & STEPS.keys()
    for skipped in sorted(asked_for - (set(rules.released) - set(rules.steps)), reverse=True):
        later = tuple(step for step in rules.steps if skipped in built_on(step))
        if not any(TASKS[check.task].step in later for check in result.failures):
            continue
        based = work.based_on(reference_work(), [*built_on(skipped), skipped])
        tried, _ = _at_best_moments(
            based, replace(rules, steps=later), Patience(rules.limits), starter
        )
        own = sum(points for id, points in (result.scores or {}).items() if TASKS[id].step in later)
        if (cost := round((tried.score or 0) - own, 2)) > 0:
            return [NOT_RELEASED.format(skipped, cost)]
    return []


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
    run = partial(run_checks, rules=rules, patience=patience, starter=starter)
    runs = dict.fromkeys(wanted, run(work, tasks=wanted))
    program, moved, doubts = program_of(work), list[str](), list[str]()
    for step, answer in work.answers.items():
        own = [id for id in wanted if TASKS[id].step == step]
        later = [id for id in wanted if step in chain(program, TASKS[id].step)[:-1]]
        has_lost = any(share_of(id, runs[id]) < 1 for id in own or later)
        if len(answer.moments) == 1 or not has_lost:
            continue
        tried = _each_moment(work, step, runs, run, patience)
        if not patience.allows_another_reading and len(tried) < len(answer.moments):
            doubts = [UNTRIED]
        for id in own:
            rivals = (one for _, one in tried if _tries_what_failed(id, one, runs[id]))
            best = max(rivals, key=partial(share_of, id), default=runs[id])
            if share_of(id, best) > share_of(id, runs[id]):
                runs[id] = best
                moved.append(id)
        work = _to_build_on(step, tried)
        if work.answers[step].moment and later:  # they build on the lesson at its best
            patience.stops.clear()
            again = run(work, tasks=later, earlier=_failed_elsewhere(later, runs))
            runs |= dict.fromkeys(later, again)
    result = result_of(work, rules, patience, starter, runs)
    notes = [f"task {', '.join(moved)} {MOVED}"] if moved else []
    return replace(result, notes=(*result.notes, *notes), doubts=(*result.doubts, *doubts)), work


def _tries_what_failed(task: str, other: Run, first: Run) -> bool:
    """A hidden check is passed over while an earlier task fails, and that is no better result."""
    failed = {check.name for check in first.checks if check.task == task and not check.passed}
    return failed <= {check.name for check in other.checks}


def _each_moment(
    work: Work, step: int, runs: dict[str, Run], run: Callable[..., Run], patience: Patience
) -> list[tuple[Work, Run]]:
    """The lesson's checks at each of its moments, until all pass."""
    tasks = [task.id for task in tasks_of(step)]
    run = partial(run, tasks=tasks, earlier=_failed_elsewhere(tasks, runs))
    first, *others = work.at_each_moment(step)
    tried = [(first, runs[tasks[0]] if runs.keys() >= set(tasks) else run(first))]
    for other in others:
        if all(share_of(id, tried[-1][1]) == 1 for id in tasks):
            break
        if patience.allows_another_reading:
            patience.stops.clear()  # the code may not hang at this moment
            tried.append((other, run(other)))
    return tried


def _to_build_on(step: int, tried: list[tuple[Work, Run]]) -> Work:
    """What `build_on` gave the student, or a correction below it that only hidden checks see."""
    given, its_run = max(tried, key=lambda pair: _shared_points(step, pair[1]))
    corrected = [
        (work, run)
        for work, run in tried
        if len(work.answers[step].in_order) > len(given.answers[step].in_order)
        and _shared_points(step, run) == _shared_points(step, its_run)
    ]
    return max([(given, its_run), *corrected], key=lambda pair: _points(step, pair[1]))[0]


def _shared_points(step: int, run: Run) -> float:
    passed = {check.name.removeprefix("test_") for check in run.checks if check.passed}
    return sum(task.points * share_of_shared(task, passed) for task in tasks_of(step))


def _points(step: int, run: Run) -> float:
    return sum(task.points * share_of(task.id, run) for task in tasks_of(step))


def _failed_elsewhere(tasks: list[str], runs: dict[str, Run]) -> list[CheckResult]:
    others = (c for id, run in runs.items() if id not in tasks for c in run.checks if c.task == id)
    return [check for check in others if not check.passed]
