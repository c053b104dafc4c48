"""Run the checks on one reading of the work, and turn their outcomes into a result."""

from dataclasses import asdict, replace
from functools import cache

from minne_grader.engine.diagnosis import likely_causes
from minne_grader.engine.flags import doubts_about
from minne_grader.engine.model import CheckResult, Result, Rules
from minne_grader.engine.runner import Run, run_checks
from minne_grader.engine.similarity import shapes
from minne_grader.errors import GraderFault
from minne_grader.filling import filled_files
from minne_grader.sandbox.launcher import launcher
from minne_grader.sandbox.patience import Patience
from minne_grader.sandbox.proxy import StudentCode
from minne_lab.notebooks.loader import chain, program_of
from minne_lab.notebooks.work import Work, read_work
from minne_lab.notebooks.written import in_its_place, written_answer
from minne_lab.steps import PASS_MARK, STEPS, TASKS, WRITTEN

_misshapen: dict[str, dict[str, str]] = {}  # by rules, which a whole class shares


def score(work: Work, rules: Rules, patience: Patience) -> Result:
    unconfined = launcher().unconfined
    if unconfined and rules.require_sandbox:
        raise GraderFault(f"this machine does not confine {'; '.join(unconfined)}")
    run = _run(work, rules, patience)
    for name in run.misshapen:
        # Is it the student's result or the check that is wrong? The reference tells.
        if cause := _misshapen_on_reference(rules).get(name):
            raise GraderFault(f"{cause}, on the reference too")
    needed = {number for id in run.wanted for number in chain(run.code.program, TASKS[id].step)}
    needed |= {WRITTEN.step} if rules.worth(WRITTEN.id) else set()
    missing = needed - work.answers.keys()
    remarks = [remark for remark in work.remarks if remark.step in {None, *needed}]
    checks = [_blame_missing(check, run, missing) for check in run.checks.values()]
    failures = tuple(check for check in checks if not check.passed and rules.worth(check.task))
    has_lost = failures or (rules.worth(WRITTEN.id) and not in_its_place(work))
    doubts = [str(r) for r in remarks if r.needs_review or (r.may_cost and has_lost)]
    notes = [str(remark) for remark in remarks if str(remark) not in doubts]
    notes += [f"{error.place}: {error.cause}" for error in list(run.code.load_errors.values())[:20]]
    notes += [f"{call} {how}" for call, how in patience.stopped.items()]
    if patience.is_used_up:
        doubts.append(f"it used up its {rules.limits.hand_in_seconds:g} s before every check ran")
    if failures:  # a missing notebook is reason enough for a name to be missing
        errors = [e for e in run.errors if not (missing and e.missing)]
        doubts += doubts_about(
            work,
            failures,
            [*errors, *(replace(e, missing="") for e in run.code.load_errors.values())],
        )
    rates = run.found.get("rates")
    measuring = {task.step for task in TASKS.values() if task.decides_pass}
    if rates and missing - measuring and rates.accuracy_with_memory < PASS_MARK:
        rates = None  # too little was there to measure
    return Result(
        scores={id: _score(id, checks, rules) for id in TASKS if TASKS[id].step in rules.steps},
        notes=tuple(dict.fromkeys(notes)),
        doubts=tuple(dict.fromkeys(doubts)),
        failures=failures,
        causes=likely_causes(failures),
        rates=asdict(rates) if rates else None,
        written=written_answer(work),
        shapes={
            step: "reference" if shape == _reference_shapes().get(step) else shape
            for step, shape in shapes(work).items()
            if int(step) in rules.steps
        },
        unconfined=unconfined,
    )


@cache
def reference_work() -> Work:
    return read_work(filled_files(steps=STEPS))


def _misshapen_on_reference(rules: Rules) -> dict[str, str]:
    if (key := repr(rules)) not in _misshapen:
        _misshapen[key] = _run(reference_work(), rules).misshapen
    return _misshapen[key]


@cache
def _reference_shapes() -> dict[str, str]:
    return shapes(reference_work())


def _run(work: Work, rules: Rules, patience: Patience | None = None) -> Run:
    return run_checks(StudentCode(program_of(work), work.modules, rules.limits, patience), rules)


def _blame_missing(check: CheckResult, run: Run, missing: set[int]) -> CheckResult:
    absent = missing.intersection(chain(run.code.program, TASKS[check.task].step))
    if not absent or check.failure != "undefined":
        return check
    step = TASKS[check.task].step
    blamed = STEPS[step if step in absent else min(absent)]
    return replace(check, blocked_by=f"the missing {blamed.notebook}.ipynb")


def _score(task_id: str, checks: list[CheckResult], rules: Rules) -> float:
    if not rules.worth(task_id):
        return 0
    shares = [(check.points, check.passed) for check in checks if check.task == task_id]
    total = sum(points for points, _ in shares)
    if not total:
        raise GraderFault(f"task {task_id} has no check with points")
    return round(rules.points[task_id] * (sum(p for p, passed in shares if passed) / total), 2)
