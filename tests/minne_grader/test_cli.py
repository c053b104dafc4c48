import json
import re

import pytest

from minne_grader.cli import main
from minne_grader.disk import write_files
from minne_grader.engine.planting import notebooks_with
from tests.support import NAMES, Notebooks, minne, results, starter, write_class


def test_help_names_every_command():
    said = minne("--help")
    assert all(f"  {name} " in said for name in main.commands)


def test_the_demo_grades_its_class_on_every_run(tmp_path):
    minne("demo", cwd=tmp_path)
    said = minne("demo", cwd=tmp_path)
    assert "0 were unchanged" in said and "report.html" in said
    rows = results(tmp_path / "minne-demo")
    scores = [
        rows[f"sample-{name}"]["score"] for name in ("perfect", "messy-zip", "blank", "pdf-only")
    ]
    assert scores == [100, 100, 0, None]
    assert len({row["score"] for row in rows.values()}) >= 6
    assert json.loads((tmp_path / "minne-demo" / "results.json").read_bytes())["format"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("grade nowhere --out new", "There is no file or folder nowhere"),
        ("grade notes.txt --out new", "notes.txt is no hand-in"),
        ("grade cut.ipynb --out new", "cut off"),
        ("grade other.py", "no notebook or .py file with the course's definitions"),
        ("grade papers --out new", "holds no notebook"),
        ("grade class", "add --out"),
        ("grade class --out notes.txt", "is a file"),
        ("grade class --out class", "another folder"),
        ("grade class --out foreign", "not Minne's"),
        ("export papers --into notes.txt", "is no class folder"),
        ("export papers --into nothing.csv", "No such file"),
        ("reset 3 papers", "is no course folder"),
    ],
)
def test_bad_input_gets_one_clear_line(arguments, message, tmp_path):
    files = (
        "notes.txt cut.ipynb other.py papers/a.txt class/a/x.py class/b/x.py foreign/gradebook.db"
    )
    write_files(tmp_path, dict.fromkeys(files.split(), b"{"))
    said = minne(*arguments.split(), cwd=tmp_path, code=1)
    assert message in said and said.count("\n") == 1
    assert not (tmp_path / "new").exists()


def test_checks_that_python_has_turned_off_give_no_points(tmp_path):
    write_files(tmp_path, starter())
    assert "turns the checks off" in minne("grade", tmp_path, code=1, PYTHONOPTIMIZE="1")


def test_a_name_that_the_terminal_cannot_show(tmp_path):
    hand_ins = write_class(tmp_path / "in", {"sample-🧠": Notebooks().files()})
    assert "\\U0001f9e0" in minne(
        "grade", hand_ins, "--out", tmp_path / "c", PYTHONIOENCODING="cp1252"
    )


def test_a_learner_grades_resets_and_never_loses_work(tmp_path):
    folder = tmp_path / "minne-course"
    minne("learn", "--no-open", cwd=tmp_path)
    assert len(re.findall("not started|blocked by", minne("grade", folder))) >= 14
    work = notebooks_with("older-fact-wins")
    write_files(folder, work)
    (folder / NAMES[2]).rename(folder / "mine.ipynb")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    minne("learn", folder, "--no-open")
    said = minne("grade", ".", cwd=folder)
    assert "failed: a later statement replaces an earlier one" in said and "not passed yet" in said
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before

    minne("reset", 4, cwd=folder)
    minne("reset", 4, cwd=tmp_path)
    assert (folder / NAMES[4]).read_bytes() == starter()[NAMES[4]]
    assert (folder / "minne-backups" / "04_consolidation-1.ipynb").read_bytes() == work[NAMES[4]]
    assert "two versions" not in minne("grade", folder)
    assert "def consolidate" in minne("solution", 4)
