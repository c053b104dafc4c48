"""Run the hidden checks with pytest, in this trusted process, on one student's code."""

import ast
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any
from unittest import mock

import pytest

from minne_grader import kit
from minne_grader.checks import fixtures
from minne_grader.disk import digest, write_files
from minne_grader.engine.model import Check, Files, Rules
from minne_grader.errors import GraderFault
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.proxy import StudentCode
from minne_lab.steps import TASKS

# A check raises one of these when the student's result has another shape than the contract's.
WRONG_SHAPE = (LookupError, TypeError, AttributeError, ValueError, ArithmeticError)
UNUSED_PLUGINS = """terminal cacheprovider capture logging faulthandler warnings doctest junitxml
    pastebin unittest unraisableexception threadexception stepwise debugging legacypath
    setuponly setupplan terminalprogress subtests"""


@dataclass(frozen=True)
class Mark:
    """The arguments of `@check(...)`."""

    task: str
    title: str
    points: float = 1
    needs: str | tuple[str, ...] = ()


class Run:
    """The pytest plugin that lends the student's code to the checks, and keeps their outcomes."""

    def __init__(self, code: StudentCode, rules: Rules) -> None:
        self.code, self.rules = code, rules
        self.checks: dict[str, Check] = {}
        self.marks: dict[str, Mark] = {}
        self.found: dict[str, Any] = {}
        self.misshapen: dict[str, str] = {}  # check -> its own exception
        self.faults: list[str] = []

    @pytest.fixture
    def student(self, request: pytest.FixtureRequest) -> StudentCode:
        self.code.begin(TASKS[self.marks[request.node.nodeid].task].step)
        return self.code

    @pytest.fixture
    def seed(self) -> str:
        return self.rules.seed

    @pytest.fixture
    def shared(self) -> dict[str, Any]:
        """For what several checks need, and is worked out once for each student."""
        return self.found

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "check(task, title, points, needs): a graded check")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            cause = str(report.longrepr).strip().rpartition("\n")[2].removeprefix("E ").strip()
            self.faults.append(f"{Path(report.fspath).name} could not be loaded: {cause}")

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for item in items:
            try:
                marker = next(item.iter_markers("check"))
                mark = self.marks[item.nodeid] = Mark(*marker.args, **marker.kwargs)
                if mark.task not in TASKS or mark.points < 0:
                    raise TypeError
            except (StopIteration, TypeError):
                self.faults.append(f'{item.name} needs a mark such as @check("4.1", "title", 1)')
        graded = {id for id, task in TASKS.items() if task.step in self.rules.steps}
        items[:] = [] if self.faults else [i for i in items if self.marks[i.nodeid].task in graded]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Any:
        error = call.excinfo.value if call.excinfo else None
        if call.when == "call" or error:  # points come only from a call that returned
            self.checks[item.nodeid] = self._outcome(item, error)
        # pytest's own report would format a traceback that nobody reads.
        outcome: Any = ("failed" if error else "passed"), None, call.when
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, *outcome)

    def _outcome(self, item: pytest.Item, error: BaseException | None) -> Check:
        mark = self.marks[item.nodeid]
        spec = getattr(item, "callspec", None)
        title = mark.title.format(**spec.params) if spec else mark.title
        check = Check(item.name, mark.task, title, mark.points, passed=error is None)
        if error is None:
            return check
        calls = tuple(call[:300] for call in self.code.transcript[-8:])
        if isinstance(error, StudentError):
            check = replace(check, message=f"{error.cause}.", place=error.place, line=error.line)
            check = replace(check, not_started=error.kind == "NotImplementedError")
            calls += (error.private,) if error.private else ()
        elif isinstance(error, AssertionError | pytest.fail.Exception):
            # Only a literal text is shown: one that was put together may hold seeded values.
            if str(error) in _literals(item.path) | _literals(*kit.CHECKS.glob("*.py")):
                check = replace(check, message=str(error))
        elif isinstance(error, WRONG_SHAPE):
            self.misshapen[item.name] = f"{item.name} raised {type(error).__name__}"
            check = replace(check, message="A result did not have the form that the task asks for.")
        else:
            cause = error if isinstance(error, GraderFault) else type(error).__name__
            self.faults.append(f"{item.name} stopped: {cause}")
        return replace(check, calls=calls, blocked_by=self._blocker(check, mark))

    def _blocker(self, check: Check, mark: Mark) -> str:
        """An earlier failure that this one follows from: a prerequisite, or the same error."""
        needs = (mark.needs,) if isinstance(mark.needs, str) else mark.needs
        for earlier in (c for c in self.checks.values() if not c.passed):
            same_error = check.place and (earlier.place, earlier.line) == (check.place, check.line)
            if earlier.name.partition("[")[0] in needs or same_error:
                return earlier.blocked_by or f"{earlier.task} {earlier.title}"
        return ""


def run_checks(code: StudentCode, rules: Rules) -> Run:
    if not __debug__:
        raise GraderFault("Python runs with -O or PYTHONOPTIMIZE, which turns the checks off")
    run = Run(code, rules)
    options = ["--assert=plain", "--import-mode=importlib", "--noconftest", "-c", os.devnull]
    options += [f"-pno:{plugin}" for plugin in UNUSED_PLUGINS.split()]
    options += [f"--rootdir={kit.CHECKS}", f"--confcutdir={kit.CHECKS}"]
    environment = {
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTEST_ADDOPTS": "",
        "PYTEST_PLUGINS": "",
    }
    try:
        with mock.patch.dict(os.environ, environment), _folders(rules.private_checks) as folders:
            status = pytest.main([*options, *folders], plugins=[run, fixtures])
    finally:
        code.close()
    if run.faults:
        raise GraderFault(run.faults[0])
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        raise GraderFault(f"pytest ended with status {status}")
    return run


@contextmanager
def _folders(private: Files) -> Iterator[list[str]]:
    """Private checks travel with the job, since a worker may not share our disk."""
    if not private:
        yield [str(kit.CHECKS)]
        return
    with tempfile.TemporaryDirectory(prefix="minne-checks-") as root:
        package = Path(root, f"private_{digest(private)}")
        write_files(package, {"__init__.py": b""} | private)
        yield [str(kit.CHECKS), str(package)]


def _literals(*paths: Path) -> set[str]:
    return {text for path in paths for text in _literals_in(path.read_bytes())}


@cache
def _literals_in(source: bytes) -> set[str]:
    """The messages of a file's `assert x, "..."` and `raise AssertionError("...")`."""
    messages: list[ast.expr | None] = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Assert):
            messages.append(node.msg)
        elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            messages += node.exc.args[:1]
    return {str(message.value) for message in messages if isinstance(message, ast.Constant)}
