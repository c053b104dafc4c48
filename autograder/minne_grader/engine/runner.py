"""Run the hidden checks with pytest, in this trusted process, on one student's code."""

import ast
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from minne_grader import kit
from minne_grader.checks.model import CheckMark
from minne_grader.engine.collecting import Collection
from minne_grader.engine.model import CheckResult, Rules
from minne_grader.errors import GraderFault
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.proxy import StudentCode
from minne_lab.steps import TASKS

# A check raises one of these when the student's result has another shape than the contract's.
WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError)


class Run(Collection):
    """The pytest plugin that lends the student's code to the checks, and keeps their outcomes."""

    def __init__(self, code: StudentCode, rules: Rules) -> None:
        # The pass mark is measured even where its task has no points.
        tasks = [task for task in TASKS.values() if task.step in rules.steps]
        super().__init__({task.id for task in tasks if rules.worth(task.id) or task.decides_pass})
        self.code, self.rules = code, rules
        self.checks: dict[str, CheckResult] = {}
        self.found: dict[str, Any] = {}
        self.errors: list[StudentError] = []
        self.misshapen: dict[str, str] = {}  # check -> its own exception

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Any:
        error = call.excinfo.value if call.excinfo else None
        if call.when == "call" or error:  # points come only from a call that returned
            self.checks[item.nodeid] = self._outcome(item, error)
        # pytest's own report would format a traceback that nobody reads.
        outcome: Any = ("failed" if error else "passed"), None, call.when
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, *outcome)

    def _outcome(self, item: pytest.Item, error: BaseException | None) -> CheckResult:
        mark = self.marks[item.nodeid]
        spec = getattr(item, "callspec", None)
        title = mark.title.format(**spec.params) if spec else mark.title
        check = CheckResult(item.name, mark.task, title, mark.points, passed=error is None)
        if error is None:
            return check
        check = replace(check, failure="wrong")
        calls = tuple(call[:300] for call in self.code.transcript[-8:])
        if isinstance(error, StudentError):
            self.errors.append(replace(error))  # a copy has no traceback to keep alive
            check = replace(check, message=f"{error.cause}.", place=error.place, line=error.line)
            check = replace(check, failure=error.failure)
            check = replace(check, not_started=error.failure == "not started")
            calls += (error.private,) if error.private else ()
        elif isinstance(error, AssertionError | pytest.fail.Exception):
            # Only a literal text is shown: one that was put together may hold seeded values.
            if str(error) in _literals(item.path):
                check = replace(check, message=str(error))
        elif isinstance(error, WRONG_SHAPE):
            self.misshapen[item.name] = f"{item.name} raised {type(error).__name__}"
            message = "A result did not have the form that the task asks for."
            check = replace(check, message=message, failure="misshapen")
        else:
            cause = error if isinstance(error, GraderFault) else type(error).__name__
            self.faults.append(f"{item.name} stopped: {cause}")
        return replace(check, calls=calls, blocked_by=self._blocker(check, mark))

    def _blocker(self, check: CheckResult, mark: CheckMark) -> str:
        """An earlier failure that this one follows from: a prerequisite, or the same error."""
        for earlier in (c for c in self.checks.values() if not c.passed):
            same_error = check.place and (earlier.place, earlier.line) == (check.place, check.line)
            if earlier.name.partition("[")[0] in mark.needed or same_error:
                return earlier.blocked_by or f"{earlier.task} {earlier.title}"
        return ""


def run_checks(code: StudentCode, rules: Rules) -> Run:
    if not __debug__:
        raise GraderFault("Python runs with -O or PYTHONOPTIMIZE, which turns the checks off")
    run = Run(code, rules)
    try:
        run.run(rules.private_checks)
    finally:
        code.close()
    if run.faults:
        raise GraderFault(run.faults[0])
    return run


@cache
def _literals(path: Path) -> set[str]:
    return {text for file in {path, *kit.CHECKS.glob("*.py")} for text in _literals_in(file)}


@cache
def _literals_in(path: Path) -> set[str]:
    """The messages of a file's `assert x, "..."` and `raise AssertionError("...")`."""
    messages: list[ast.expr | None] = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Assert):
            messages.append(node.msg)
        elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            messages += node.exc.args[:1]
    return {str(message.value) for message in messages if isinstance(message, ast.Constant)}
