import csv
import json
import shutil
from dataclasses import replace

import nbformat
import pytest
from click.testing import CliRunner

from minne_grader.classroom import versions
from minne_grader.classroom.actions import batch, job
from minne_grader.cli import main
from minne_grader.disk import digest, write_files, zipped
from minne_grader.engine.model import fault
from tests.support import NAMES, results

_graded, _running = {}, []


class Class:
    """A class whose commands run in this process, on step 1 unless others are asked for."""

    def __init__(self, home):
        self.home, self.root, self.downloads = home, home / "class", 0
        self.kit = "as released"  # or a name that ends in "strict" or "broken"
        self.meanwhile = []  # each is done once, while a hand-in is being graded
        self.assignment = None  # given to each command, where the class has several

    @property
    def tables(self):
        return self.root / "assignments" / self.assignment if self.assignment else self.root

    def run(self, command, *arguments, code=0):
        _running[:] = [self]
        versions.exact_version.cache_clear()
        if self.assignment and command != "erase" and "--assignment" not in arguments:
            arguments += ("--assignment", self.assignment)
        done = CliRunner().invoke(main, [command, *map(str, arguments)], catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done.output

    def __call__(self, command, *arguments, code=0):
        return self.run(command, self.root, *arguments, code=code)

    def file(self, name, data):
        write_files(self.home, {name: data})
        return self.home / name

    def download(self, students, *options, name="{id}/{file}", steps="1", code=0):
        """Each time under a new name."""
        self.downloads += 1
        files = {
            name.format(id=id, file=f): d for id, own in students.items() for f, d in own.items()
        }
        path = self.file(f"download {self.downloads}.zip", zipped(files))
        return self.run(
            "grade",
            path,
            "--out",
            self.root,
            *["--steps", steps] * bool(steps),
            *options,
            code=code,
        )

    def by_hand(self, id, files):
        path = self.file("mailed.zip", zipped(files))
        return self.run("grade", path, "--out", self.root, "--student", id)

    def copy(self, id, step=1):
        return self.root / "submitted" / id / "minne" / NAMES[step]

    def mend(self, id, old=">= now", new="> now", step=1):
        text = self.copy(id, step).read_text(encoding="utf-8")
        assert old in text
        self.copy(id, step).write_text(text.replace(old, new), encoding="utf-8")

    def open_and_save(self, id):
        """As JupyterLab does, after a run of the last cell."""
        for path in self.copy(id).parent.glob("*.ipynb"):
            notebook = nbformat.read(path, 4)
            notebook.metadata["language_info"] = {"name": "python", "version": "3.14"}
            notebook.cells.append(nbformat.v4.new_code_cell(execution_count=1))
            path.write_bytes(json.dumps(notebook, indent=2).encode().replace(b"\n", b"\r\n"))

    def export(self, *options, held="", code=0):
        """What was said, and each student's cell afterwards."""
        rows = "".join(f"#{id},{held},#\n" for id in results(self.tables))
        book = self.file(
            "lms.csv", f"Username,Minne Points Grade,End-of-Line Indicator\n{rows}".encode()
        )
        (filled := self.home / "lms-filled.csv").unlink(missing_ok=True)
        said = self("export", "--into", book, *options, code=code)
        lines = (filled if filled.exists() else book).read_text().splitlines()[1:]
        return said, {id[1:]: float(cell) if cell else None for id, cell, _ in csv.reader(lines)}

    def row(self, id, *keys):
        return [results(self.tables)[id][key] for key in keys]


@pytest.fixture(scope="session")
def empty_class(tmp_path_factory):
    made = Class(tmp_path_factory.mktemp("empty"))
    made("init")
    made("grade", "--steps", "1")
    return made.root


@pytest.fixture
def new_class(empty_class, tmp_path_factory, monkeypatch):
    """All have one seed, so equal work is graded only once in all these tests."""

    def remembered(attempts, rules, version):
        (course,) = _running
        while course.meanwhile:
            course.meanwhile.pop()()
        key = repr(([digest(a) if isinstance(a, dict) else a for a in attempts], rules))
        graded = _graded.get(key) or _graded.setdefault(
            key, job.grade_job(attempts, rules, version)
        )
        if course.kit.endswith("broken"):
            return job.Outcome(fault("a sample fault"))
        if course.kit.endswith("strict") and (scores := graded.result.scores):
            lower = scores | {"1.2": scores["1.2"] - 2}
            return replace(graded, result=replace(graded.result, scores=lower))
        return graded

    monkeypatch.setattr(versions, "_files", lambda: {"engine/version": _running[0].kit.encode()})
    monkeypatch.setattr(batch, "grade_job", remembered)
    monkeypatch.setattr(batch, "cores", lambda: 1)

    def make():
        made = Class(tmp_path_factory.mktemp("class"))
        shutil.copytree(empty_class, made.root)
        return made

    yield make
    versions.exact_version.cache_clear()


@pytest.fixture
def course(new_class):
    return new_class()
