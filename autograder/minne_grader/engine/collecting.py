"""Find the checks with pytest, private ones too, and see that each is rightly marked."""

import difflib
import os
import tempfile
from collections.abc import Iterator
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any, cast

import pytest

from minne_grader import kit
from minne_grader.checks import fixtures
from minne_grader.checks.model import CheckMark
from minne_grader.disk import digest, write_files
from minne_grader.engine.model import Files
from minne_lab.steps import TASKS

UNUSED_PLUGINS = """terminal cacheprovider capture logging faulthandler warnings doctest junitxml
    pastebin unittest unraisableexception threadexception stepwise debugging legacypath
    setuponly setupplan terminalprogress subtests"""
# pytest asks for these at each check, and is slow to find that their plugins are gone.
UNUSED_OPTIONS = dict.fromkeys(("usepdb", "setuponly", "setupshow"), False)
SHARED = kit.CHECKS / "test_shared.py"
PLAIN_PYTEST = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}


class Session:
    """A pytest session that stays open, so that the checks are collected once for all hand-ins."""

    def __init__(self, private: Files) -> None:
        self.marks: dict[str, CheckMark] = {}
        self.faults: list[str] = []
        self.errors: list[BaseException] = []  # of the check that ran last
        options = ["--assert=plain", "--import-mode=importlib", "--noconftest", "-c", os.devnull]
        options += [f"-pno:{plugin}" for plugin in UNUSED_PLUGINS.split()]
        options += [f"--rootdir={kit.CHECKS}", f"--confcutdir={kit.CHECKS}", str(kit.CHECKS)]
        if private:  # they travel with the job, since a worker may not share our disk
            root = tempfile.TemporaryDirectory(prefix="minne-checks-")
            Finalize(self, root.cleanup, exitpriority=0)  # workers skip atexit
            package = Path(root.name, f"private_{digest(private)}")
            write_files(package, {"__init__.py": b""} | private)
            options.append(str(package))
        with pytest.MonkeyPatch.context() as patch:
            for name, value in PLAIN_PYTEST.items():
                patch.setenv(name, value)
            self.config = config = pytest.Config.fromdictargs(UNUSED_OPTIONS, options)
        for plugin in (self, fixtures):
            config.pluginmanager.register(plugin)
        config.hook.pytest_configure.call_historic(kwargs={"config": config})
        session = pytest.Session.from_config(config)
        config.hook.pytest_sessionstart(session=session)
        config.hook.pytest_collection(session=session)
        self.items = session.items
        self.plain = {item.nodeid for item in self.items if _is_plain(item)}

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "check(task, title, points, needs): a graded check")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            cause = str(report.longrepr).strip().rpartition("\n")[2].removeprefix("E ").strip()
            self.faults.append(f"{Path(report.fspath).name} could not be loaded: {cause}")

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        names = {item.name.partition("[")[0] for item in items}
        for item in items:
            self.faults += [f"{item.path.name}: {item.name} {f}" for f in self._read(item, names)]
        if not self.faults:  # a lesson at a time, so that each is loaded once
            items.sort(key=self._turn)

    def _turn(self, item: pytest.Item) -> tuple[int, bool, bool]:
        mark = self.marks[item.nodeid]
        return list(TASKS).index(mark.task), mark.after is not None, item.path != SHARED

    def _read(self, item: pytest.Item, names: set[str]) -> Iterator[str]:
        try:
            marker = next(item.iter_markers("check"))
            mark = self.marks[item.nodeid] = CheckMark(*marker.args, **marker.kwargs)
            if mark.points < 0:
                yield "has a negative weight."
            if mark.task not in TASKS:
                yield f"checks task {mark.task}, which the course lacks. Add it, or drop the check."
            for task in set((mark.after or "").split()) - TASKS.keys():
                yield f"comes after task {task}, which the course lacks."
            for name in set(mark.needed) - names:
                close = "".join(difflib.get_close_matches(name, names, 1)) or "a check's name"
                yield f"needs {name}, and there is no such check. Did you mean {close}?"
        except (StopIteration, TypeError):
            yield 'needs a mark such as @check("4.1", "title", 1).'

    def run(self, item: pytest.Item) -> BaseException | None:
        """What the check raised. Any check may come next, so pytest tears down every fixture."""
        if item.nodeid in self.plain:
            return _called(cast(pytest.Function, item))
        self.errors.clear()
        try:
            self.config.hook.pytest_runtest_protocol(item=item, nextitem=None)
        except BaseException:
            _sessions.clear()  # it was left in the middle of a check
            raise
        return next(iter(self.errors), None)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """pytest's own report would format a traceback that nobody reads."""
        self.errors += [call.excinfo.value] if call.excinfo else []
        outcome: Any = "failed" if call.excinfo else "passed", None, call.when
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, *outcome)


def _is_plain(item: pytest.Item) -> bool:
    """One of the kit's own that needs nothing of pytest, whose set-up outlasts most checks."""
    is_ours = item.path.parent == kit.CHECKS and isinstance(item.parent, pytest.Module)
    marks = [marker.name for marker in item.iter_markers()]
    return is_ours and marks == ["check"] and getattr(item, "fixturenames", ()) == ["student"]


def _called(item: pytest.Function) -> BaseException | None:
    try:
        item.obj(fixtures.current.trial)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return error
    return None


_sessions: dict[str, Session] = {}


def collect(private: Files) -> Session:
    """The checks, their marks and what is wrong with them. No check is run."""
    if (key := digest(private)) not in _sessions:
        _sessions[key] = Session(private)
    return _sessions[key]
