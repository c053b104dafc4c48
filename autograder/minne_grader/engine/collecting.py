"""Find the hidden checks with pytest, private ones too, and see that each is rightly marked."""

import difflib
import os
import tempfile
from collections.abc import Iterator
from itertools import zip_longest
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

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
PLAIN_PYTEST = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}


class Collection:
    """A pytest plugin that reads the marks, and runs the checks of the `wanted` tasks."""

    def __init__(self, wanted: set[str]) -> None:
        self.wanted = wanted
        self.marks: dict[str, CheckMark] = {}
        self.faults: list[str] = []

    def pytest_configure(self, config: pytest.Config) -> None:
        fixtures.current.run = self
        config.addinivalue_line("markers", "check(task, title, points, needs): a graded check")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            cause = str(report.longrepr).strip().rpartition("\n")[2].removeprefix("E ").strip()
            self.faults.append(f"{Path(report.fspath).name} could not be loaded: {cause}")

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        names = {item.name.partition("[")[0] for item in items}
        for item in items:
            self.faults += [f"{item.path.name}: {item.name} {f}" for f in self._read(item, names)]
        items[:] = filter(self.wants, items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        fixtures.current.item = item

    def wants(self, item: pytest.Item) -> bool:
        return not self.faults and self.marks[item.nodeid].task in self.wanted

    def _read(self, item: pytest.Item, names: set[str]) -> Iterator[str]:
        try:
            marker = next(item.iter_markers("check"))
            mark = self.marks[item.nodeid] = CheckMark(*marker.args, **marker.kwargs)
            if mark.points < 0:
                yield "has a negative weight."
            if mark.task not in TASKS:
                yield f"checks task {mark.task}, which the course lacks. Add it, or drop the check."
            for name in set(mark.needed) - names:
                close = "".join(difflib.get_close_matches(name, names, 1)) or "a check's name"
                yield f"needs {name}, and there is no such check. Did you mean {close}?"
        except (StopIteration, TypeError):
            yield 'needs a mark such as @check("4.1", "title", 1).'

    def run(self, private: Files) -> None:
        session = collect(private)
        self.marks, self.faults = session.marks, list(session.faults)
        items = list(filter(self.wants, session.items))
        fixtures.current.run = self
        try:
            # After the last item, pytest tears down the fixtures of every scope.
            for item, following in zip_longest(items, items[1:]):
                runtestprotocol(item, log=False, nextitem=following)
        except BaseException:
            _sessions.clear()  # it was left in the middle of a check
            raise


class Session(Collection):
    """A pytest session that stays open, so that the checks are collected once for all hand-ins."""

    def __init__(self, private: Files) -> None:
        super().__init__(set(TASKS))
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
        # There is no conftest.py, and pytest would look for one some fifteen times a check.
        vars(session).update(gethookproxy=lambda path: config.hook)
        config.hook.pytest_sessionstart(session=session)
        config.hook.pytest_collection(session=session)
        self.items = session.items

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Any:
        return fixtures.current.run.pytest_runtest_makereport(item, call)


_sessions: dict[str, Session] = {}


def collect(private: Files) -> Session:
    """The checks, their marks and what is wrong with them. No check is run."""
    if (key := digest(private)) not in _sessions:
        _sessions[key] = Session(private)
    return _sessions[key]
