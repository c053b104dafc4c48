"""What a student can do from the starter alone."""

import ast
import subprocess
import sys

import pytest

from minne_grader.disk import write_files
from minne_grader.engine.grading import grade
from minne_grader.engine.planting import notebooks_with
from minne_lab import build_on, export, hand_in, progress
from minne_lab.steps import STEPS
from tests.support import NAMES, RULES, Notebooks, starter


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_progress_shows_every_task(folder, capsys):
    write_files(folder, starter() | {NAMES[1]: Notebooks().files()[NAMES[1]]})
    progress()
    said = capsys.readouterr().out
    assert "3 of 13" in said and said.count("passed") == 3


def test_the_zip_holds_the_work_and_its_helper(folder, capsys):
    work = Notebooks().replace(3, "self.next_id += 1", "self.next_id += ONE")
    files = work.insert(3, "from numbers_of_mine import ONE").files()
    files["copy (1).ipynb"] = files.pop(NAMES[2])
    write_files(folder, files | {"numbers_of_mine.py": b"ONE = 1"})
    hand_in()
    assert "lesson 2: found in copy (1).ipynb" in capsys.readouterr().out
    result = grade({"a.zip": (folder / "minne-hand-in.zip").read_bytes()}, RULES)
    assert (result.score, result.doubts) == (100, ())


def clashing_names():
    """Fine in notebooks, where each step has its own globals, and fatal in one plain file."""
    work = Notebooks(notebooks_with("live-at-expiry"))
    work.cell(4)["source"] += (
        "\n\n    def remember(self, *args, **kwargs):"
        "\n        Base.recall(self, 'x'); super(Memory, self).remember(*args, **kwargs)"
    )
    work.start_with(5, "forget", "tokenize()")
    return work.insert(5, "def tokenize():\n    return None").files()


@pytest.mark.parametrize(
    "files",
    [
        notebooks_with(),
        notebooks_with("older-fact-wins", "ids-are-reused"),
        clashing_names(),
        starter(),
    ],
)
def test_the_export_grades_to_the_same_score(files, folder):
    write_files(folder, files)
    export()
    exported = {"memory.py": (folder / "memory.py").read_bytes()}
    first, second, both = (grade(each, RULES) for each in (files, exported, files | exported))
    assert (second.scores, second.written, second.doubts) == (first.scores, first.written, ())
    assert (both.scores, both.doubts) == (first.scores, ())
    if first.score:
        use = "m = Memory(); m.remember(1, 'Jag bor i Lund'); m.consolidate(); m.forget(2)"
        show = "print(m.answer('Var bor jag?'), m.recall('lund')[0]['id'])"
        program = f"from memory import *; {use}; {show}"
        assert subprocess.check_output([sys.executable, "-c", program], text=True) == "Lund 1\n"


def test_the_export_holds_none_of_the_lessons_demonstrations(folder):
    write_files(folder, notebooks_with(steps=STEPS))
    export()
    _docstring, *body = ast.parse((folder / "memory.py").read_bytes()).body
    others = [node for node in body if isinstance(node, ast.With | ast.For | ast.Expr)]
    assert list(map(ast.unparse, others)) == []


def test_export_never_overwrites_a_file_of_ones_own(folder, capsys):
    write_files(folder, Notebooks().files() | {"memory.py": b"mine = 1"})
    export()
    assert "left alone" in capsys.readouterr().out
    assert (folder / "memory.py").read_bytes() == b"mine = 1"


def test_build_on_says_how_to_bring_a_missing_notebook(capsys):
    base = build_on(3)
    assert "03_episodes.ipynb" in capsys.readouterr().out
    with pytest.raises(NotImplementedError):
        base().remember(1, "x")


def test_build_on_names_a_syntax_error(folder, capsys):
    write_files(folder, Notebooks().start_with(3, "recall", "if if").files())
    build_on(3)
    assert "did not run: SyntaxError" in capsys.readouterr().out


def test_going_on_from_the_reference_helps_the_learner_and_earns_nothing(folder, capsys):
    work = Notebooks(Notebooks().files() | {NAMES[3]: starter()[NAMES[3]]})
    own_chain = work.grade().scores
    set_up = next(
        cell
        for cell in work.cells(4)
        if "build_on(3)" in cell["source"] and cell["cell_type"] == "code"
    )
    set_up["source"] = set_up["source"].replace("(3)", "(3, reference=True)")
    write_files(folder, work.files())
    memory = build_on(4)()
    memory.remember(1, "Jag bor i Lund.")
    memory.consolidate()
    assert memory.answer("Var bor jag?") == "Lund"
    assert work.grade().scores == own_chain and own_chain["4.1"] == 0
