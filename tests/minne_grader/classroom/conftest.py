import shutil

import pytest
from click.testing import CliRunner

from minne_grader.classroom import batch, session
from minne_grader.cli import main
from minne_grader.disk import digest, write_files, zipped
from tests.support import results

_graded = {}


class Class:
    """A class whose commands run in this process, on step 1 unless others are asked for."""

    def __init__(self, home):
        self.home, self.root, self.downloads = home, home / "class", 0

    def run(self, command, *arguments, code=0):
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
        return self.run("grade", path, "--out", self.root, "--steps", steps, *options, code=code)

    def by_hand(self, id, files):
        path = self.file("mailed.zip", zipped(files))
        return self.run("grade", path, "--out", self.root, "--student", id)

    def row(self, id, *keys):
        return [results(self.root)[id][key] for key in keys]


@pytest.fixture(scope="session")
def empty_class(tmp_path_factory):
    made = Class(tmp_path_factory.mktemp("empty"))
    made("init")
    made("grade", "--steps", "1")
    return made.root


@pytest.fixture
def new_class(empty_class, tmp_path_factory, monkeypatch):
    """All have one seed, so equal work is graded only once in all these tests."""
    job = batch.grade_job

    def remembered(attempts, rules, version):
        key = repr(([digest(a) if isinstance(a, dict) else a for a in attempts], rules))
        return _graded.get(key) or _graded.setdefault(key, job(attempts, rules, version))

    monkeypatch.setattr(batch, "grade_job", remembered)
    monkeypatch.setattr(session, "cores", lambda: 1)

    def make():
        made = Class(tmp_path_factory.mktemp("class"))
        shutil.copytree(empty_class, made.root)
        return made

    return make


@pytest.fixture
def course(new_class):
    return new_class()
