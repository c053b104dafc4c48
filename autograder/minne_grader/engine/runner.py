"""Run the checks with pytest, in this trusted process, on one student's code."""

import ast
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from minne_grader import kit
from minne_grader.checks import fixtures
from minne_grader.checks.model import CheckMark
from minne_grader.engine.collecting import SHARED, Session, collect
from minne_grader.engine.model import CheckResult, Rules
from minne_grader.errors import GraderFault
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.launcher import Launcher
from minne_grader.sandbox.patience import Patience
from minne_grader.sandbox.proxy import RunStopped, StudentCode
from minne_lab.checking.transcript import Mismatch, as_program
from minne_lab.checking.trial import Trial
from minne_lab.notebooks.loader import Snippet, program_of
from minne_lab.notebooks.work import Work
from minne_lab.steps import TASKS

MOST_CALLS = 60  # lines that are shown of a failed check
# A check raises one of these when the student's result has another shape than the contract's.
WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError)


@dataclass
class Run:
    checks: list[CheckResult] = field(default_factory=list)
    shared: dict[int, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))  # by step
    errors: dict[str, StudentError] = field(default_factory=dict)  # by check
    misshapen: dict[str, str] = field(default_factory=dict)  # check -> its own exception
    load_errors: dict[Snippet, StudentError] = field(default_factory=dict)
    right_unlent: set[str] = field(default_factory=set)  # tasks that fail only on lent objects


def run_checks(
    work: Work,
    rules: Rules,
    patience: Patience,
    starter: Launcher,
    tasks: Collection[str] = TASKS,
    names: Collection[str] = (),
    earlier: Sequence[CheckResult] = (),
) -> Run:
    """The checks of these tasks, or else the named ones. `earlier` has failed in other tasks."""
    if not __debug__:
        raise GraderFault("Python runs with -O or PYTHONOPTIMIZE, which turns the checks off")
    session = collect(rules.private_checks)
    if session.faults:
        raise GraderFault(session.faults[0])
    items = [item for item in session.items if session.marks[item.nodeid].task in tasks]
    items = [item for item in items if not names or item.name in names]
    code = StudentCode(
        program_of(work), work.beside.files, patience, starter, rules.seed, can_try_again=True
    )
    with closing(code):
        runner = _Runner(session, code, list(earlier), is_retry=bool(names))
        for item in items:
            runner.check(item)
        runner.look_for_our_own_fault()
        return replace(runner.run, load_errors=code.loader.load_errors)


class _Runner:
    def __init__(
        self, session: Session, code: StudentCode, failed: list[CheckResult], is_retry: bool
    ) -> None:
        self.session, self.code, self.failed = session, code, failed
        self.is_retry = is_retry  # of checks that have failed before, so each is loaded afresh
        self.run, self.lent_to = Run(), set[str]()

    def check(self, item: pytest.Item) -> None:
        mark = self.session.marks[item.nodeid]
        if mark.after is not None:
            watched = {mark.task, *mark.after.split()}
            if any(check.task in watched for check in self.failed):
                return
        check = self._try(item, afresh=self.is_retry)
        is_own = check.failure in ("wrong", "misshapen", "raised") and not check.blocked_by
        if is_own and not self.is_retry:  # the cases before it may have left something behind
            check = self._try(item, afresh=True)
        self.run.checks.append(check)
        if not check.passed:
            self.failed.append(check)
            if self.code.lender.talk and item.path == SHARED and not check.not_started:
                self.lent_to.add(check.task)

    def look_for_our_own_fault(self) -> None:
        """A lent object is no real one. The student's process says this, so it only flags."""
        for task in sorted(self.lent_to):
            self.code.begin(TASKS[task].step)
            with suppress(StudentError):
                if self.code.do("the notebook's check", "passes", task) is True:
                    self.run.right_unlent.add(task)

    def _try(self, item: pytest.Item, afresh: bool) -> CheckResult:
        mark = self.session.marks[item.nodeid]
        self.code.begin(step := TASKS[mark.task].step, afresh)
        trial = Trial(self.code, self.code.seed, item.name, self.run.shared[step])
        fixtures.current.trial, trial.wants_example = trial, afresh
        error = self.session.run(item)
        if isinstance(error, RunStopped):
            return self._try(item, afresh)
        spec = getattr(item, "callspec", None)
        title = mark.title.format(**spec.params) if spec else mark.title
        check = CheckResult(
            item.name, mark.task, title, mark.points, error is None, central=mark.central
        )
        if error is None:
            return check
        self.code.loader.starter.scratch.require_room()  # or the failure may be the disk's
        calls = as_program(trial.entries, error)
        check = self._failed(replace(check, failure="wrong"), item, trial, error)
        if (raised := self.run.errors.get(item.name)) and raised.private:
            calls.append(f"# this code raised {raised.kind}: {raised.private}")
        calls = ["…"] * (len(calls) > MOST_CALLS) + calls[-MOST_CALLS:]
        return replace(check, calls=tuple(calls), blocked_by=self._blocker(check, mark))

    def _failed(
        self, check: CheckResult, item: pytest.Item, trial: Trial, error: BaseException
    ) -> CheckResult:
        self.run.errors.pop(item.name, None)
        raised = error.__cause__ if isinstance(error, Mismatch) else error
        if isinstance(raised, StudentError):
            self.run.errors[item.name] = replace(raised)  # a copy has no traceback to keep alive
            check = replace(check, message=f"{raised.cause}.", place=raised.place, line=raised.line)
            is_stub = raised.failure == "not started"
            return replace(check, failure=raised.failure, not_started=is_stub)
        if isinstance(error, Mismatch):
            advice = getattr(item, "function").__doc__ or ""  # noqa: B009
            return replace(check, message=advice, gist=trial.gist(error.got))
        if isinstance(error, AssertionError | pytest.fail.Exception):
            # Only a literal text is shown: one that was put together may hold seeded values.
            message = str(error) if str(error) in _literals(item.path) else ""
            return replace(check, message=message, gist=message)
        if isinstance(error, WRONG_SHAPE):
            self.run.misshapen[item.name] = f"{item.name} raised {type(error).__name__}"
            message = "A result did not have the form that the task asks for."
            return replace(check, message=message, failure="misshapen")
        cause = error if isinstance(error, GraderFault) else type(error).__name__
        raise GraderFault(f"{item.name} stopped: {cause}")

    def _blocker(self, check: CheckResult, mark: CheckMark) -> str:
        """An earlier failure that this one follows from: a prerequisite, or the same error."""
        for earlier in self.failed:
            same_error = check.place and (earlier.place, earlier.line) == (check.place, check.line)
            if earlier.name.partition("[")[0] in mark.needed or same_error:
                return earlier.blocked_by or f"{earlier.task} {earlier.title}"
        return ""


@cache
def _literals(path: Path) -> set[str]:
    """The messages of a file's `assert x, "..."` and `raise AssertionError("...")`."""
    messages: list[ast.expr | None] = []
    for file in (path, kit.CHECKS / "support.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Assert):
                messages.append(node.msg)
            elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
                messages += node.exc.args[:1]
    return {str(message.value) for message in messages if isinstance(message, ast.Constant)}
