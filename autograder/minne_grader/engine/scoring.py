"""Turn the outcomes of the checks into a result."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from minne_grader.engine.diagnosis import likely_causes
from minne_grader.engine.flags import doubts_about
from minne_grader.engine.model import CheckResult, Result, Rules
from minne_grader.engine.runner import Run, run_checks
from minne_grader.engine.similarity import code_prints
from minne_grader.errors import GraderFault
from minne_grader.filling import reference_work
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.launcher import Launcher, PortableLauncher
from minne_grader.sandbox.patience import Patience
from minne_lab.notebooks.lessons import is_lesson_line
from minne_lab.notebooks.loader import Program, chain, program_of
from minne_lab.notebooks.work import Work
from minne_lab.notebooks.written import in_its_place, written_answer
from minne_lab.steps import CORE, PASS_MARK, QUESTIONS, STEPS, TASKS, WRITTEN, built_on
from minne_lab.tasks import lessons_unearned, share_earned, shortfalls

Runs = Mapping[str, Run]  # the run that counts, by task
LENT = "passes the notebook's check, and fails on the objects that the grader lends it"


def share_of(task_id: str, run: Run) -> float:
    checks = [check for check in run.checks if check.task == task_id]
    if not (total := sum(check.points for check in checks)):
        raise GraderFault(f"task {task_id} has no check with points")
    held = sum(check.points for check in checks if check.passed)
    return share_earned(held, total, any(check.central and not check.passed for check in checks))


def result_of(
    work: Work, rules: Rules, patience: Patience, starter: Launcher, runs: Runs
) -> Result:
    program, is_portable = program_of(work), isinstance(starter, PortableLauncher)
    needed = {number for id in runs for number in chain(program, TASKS[id].step)}
    questions = [task for task in QUESTIONS.values() if rules.worth(task.id)]
    needed |= {task.step for task in questions}
    missing = needed - work.answers.keys()
    own = (c for id, run in runs.items() if rules.worth(id) for c in run.checks if c.task == id)
    failures = tuple(_blame_missing(check, program, missing) for check in own if not check.passed)
    _refuse_faulty_checks(failures, runs, rules, starter)
    remarks = [remark for remark in work.remarks if remark.step in {None, *needed}]
    has_lost = failures or not all(in_its_place(work, task) for task in questions)
    doubts = [str(r) for r in remarks if r.needs_review or (r.may_cost and has_lost)]
    notes = [str(remark) for remark in remarks if str(remark) not in doubts]
    load_errors = [  # one in the lesson's own cells only echoes a failed check
        error
        for run in (runs[task] for task in dict.fromkeys(check.task for check in failures))
        for snippet, error in run.load_errors.items()
        if not all(map(is_lesson_line, snippet.source.split("\n"))) or error.failure == "lacking"
    ]
    noted = dict.fromkeys(
        f"{e.place}: {e.cause}" for e in [*patience.dropped.values(), *load_errors]
    )
    notes += [*list(noted)[:20], *(f"{call} {how}" for call, how in patience.stopped.items())]
    if patience.is_used_up:
        doubts.append(f"it used up its {rules.limits.hand_in_seconds:g} s before every check ran")
    if failures:  # a missing notebook is reason enough for a name to be missing
        raised = filter(None, (runs[check.task].errors.get(check.name) for check in failures))
        errors = [error for error in raised if not (missing and error.missing)]
        errors = [error for error in errors if not _is_only_not_inherited(error, work, runs)]
        doubts += doubts_about(work, failures, errors, load_errors, patience.dropped, is_portable)
        doubts += [f"task {id} {LENT}" for id, run in runs.items() if id in run.right_unlent]
    scores = {id: 0.0 for id, task in TASKS.items() if task.step in rules.steps}
    scores |= {id: round(rules.worth(id) * share_of(id, run), 2) for id, run in runs.items()}
    rates = next(_rates(runs, missing), None)
    return Result(
        scores=scores,
        notes=tuple(dict.fromkeys(notes)),
        doubts=tuple(dict.fromkeys(doubts)),
        failures=failures,
        causes=likely_causes(failures),
        rates=rates,
        written=written_answer(work),
        answers={id: written_answer(work, q) for id, q in QUESTIONS.items() if q is not WRITTEN},
        prints={n: own for n, own in code_prints(work).items() if int(n) in rules.steps},
        shortfalls=_shortfalls(rates, runs, scores, rules) if rates else (),
        unconfined=starter.unconfined,
        is_portable=is_portable,
    )


def _is_only_not_inherited(error: StudentError, work: Work, runs: Runs) -> bool:
    """A method was loaded if its task passes, or if its lesson is whole and is not graded here."""
    if error.kind != "AttributeError":
        return False
    return any(
        share_of(id, runs[id]) == 1 if id in runs else work.unwritten.get(task.step) == []
        for id, task in TASKS.items()
        if any(name.endswith(f".{error.missing}") for name in task.names.split())
    )


def _rates(runs: Runs, missing: set[int]) -> Iterator[dict[str, float]]:
    for task in (TASKS[id] for id in runs if TASKS[id].decides_pass):
        rates = runs[task.id].shared[task.step].get("rates")
        # With its base missing, a low rate says only that too little was there to measure.
        lacks_base = not missing.isdisjoint(built_on(task.step))
        if rates and not (lacks_base and rates["accuracy_with_memory"] < PASS_MARK):
            yield rates


def _shortfalls(
    rates: dict[str, float], runs: Runs, scores: dict[str, float], rules: Rules
) -> tuple[str, ...]:
    graded = [task for id, task in TASKS.items() if task.step in CORE and rules.worth(id)]
    unearned = lessons_unearned((task, scores[task.id]) for task in graded)
    measured = (runs[id].shared[TASKS[id].step] for id in runs if TASKS[id].decides_pass)
    tells = any(shared.get("tells_forgotten") for shared in measured)
    return shortfalls(rates["accuracy_with_memory"], rates["abstention"], unearned, tells)


def _refuse_faulty_checks(
    failures: tuple[CheckResult, ...], runs: Runs, rules: Rules, starter: Launcher
) -> None:
    """Is it the student's result that has the wrong shape, or the check? The reference tells."""
    if names := [check.name for check in failures if check.name in runs[check.task].misshapen]:
        run = run_checks(reference_work(), rules, Patience(rules.limits), starter, names=names)
        for cause in run.misshapen.values():
            raise GraderFault(f"{cause}, on the reference too")


def _blame_missing(check: CheckResult, program: Program, missing: set[int]) -> CheckResult:
    """An earlier lesson that is absent or unwritten is named, even where it is not graded."""
    step = TASKS[check.task].step
    called = check.message.partition(" ")[0] if check.not_started else ""
    for task in (task for task in TASKS.values() if task.step in chain(program, step)[:-1]):
        if any(name.endswith(f".{called}") for name in task.names.split()):
            where = f"which is not written yet in {STEPS[task.step].notebook}.ipynb"
            return replace(check, blocked_by=f"{task.id} {task.title}, {where}")
    if check.failure != "undefined" or not (absent := missing.intersection(chain(program, step))):
        return check
    blamed = STEPS[step if step in absent else min(absent)]
    return replace(check, blocked_by=f"the missing {blamed.notebook}.ipynb")
