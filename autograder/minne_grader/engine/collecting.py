"""Find the hidden checks with pytest, private ones too, and see that each is rightly marked."""

import difflib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

from minne_grader import kit
from minne_grader.checks import fixtures
from minne_grader.checks.model import Mark
from minne_grader.disk import digest, write_files
from minne_grader.engine.model import Files
from minne_lab.steps import TASKS

UNUSED_PLUGINS = """terminal cacheprovider capture logging faulthandler warnings doctest junitxml
    pastebin unittest unraisableexception threadexception stepwise debugging legacypath
    setuponly setupplan terminalprogress subtests"""


class Collection:
    """A pytest plugin that reads the marks, and runs the checks of the `wanted` tasks."""

    def __init__(self, wanted: set[str]) -> None:
        self.wanted = wanted
        self.marks: dict[str, Mark] = {}
        self.faults: list[str] = []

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
        items[:] = [
            i for i in items if not self.faults and self.marks[i.nodeid].task in self.wanted
        ]

    def _read(self, item: pytest.Item, names: set[str]) -> Iterator[str]:
        try:
            marker = next(item.iter_markers("check"))
            mark = self.marks[item.nodeid] = Mark(*marker.args, **marker.kwargs)
            if mark.points < 0:
                yield "has a negative weight."
            if mark.task not in TASKS:
                yield f"checks task {mark.task}, which the course lacks. Add it, or drop the check."
            for name in set(mark.needed) - names:
                close = "".join(difflib.get_close_matches(name, names, 1)) or "a check's name"
                yield f"needs {name}, and there is no such check. Did you mean {close}?"
        except (StopIteration, TypeError):
            yield 'needs a mark such as @check("4.1", "title", 1).'

    def run(self, private: Files) -> int:
        options = ["--assert=plain", "--import-mode=importlib", "--noconftest", "-c", os.devnull]
        options += [f"-pno:{plugin}" for plugin in UNUSED_PLUGINS.split()]
        options += [f"--rootdir={kit.CHECKS}", f"--confcutdir={kit.CHECKS}"]
        environment = {
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTEST_ADDOPTS": "",
            "PYTEST_PLUGINS": "",
        }
        with mock.patch.dict(os.environ, environment), _folders(private) as folders:
            return pytest.main([*options, *folders], plugins=[self, fixtures])


def collect(private: Files) -> Collection:
    """The marks and what is wrong with them. No check is run."""
    (collection := Collection(set())).run(private)
    return collection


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
