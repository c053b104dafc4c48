"""The copy in submitted/ holds the student's own cells, and only a change of source is a mend."""

import json

import nbformat
import pytest

from minne_grader.classroom.edge.copies import Seal, mended, write_copy
from minne_grader.disk import zipped
from minne_grader.engine.planting import script_with
from tests.support import NAMES, Notebooks, first_lesson

RIGHT, SLIP = first_lesson(), first_lesson("live-at-expiry")
TYPOS = [
    (3, "def remember(", "def remembr("),
    (3, "if not matches:", "if not matches"),
    (3, "BM25Plus(", "BM25plus("),
    (3, "class Memory", "Class Memory"),
    (3, "import unicodedata", "import unicodedta"),
    (4, "= key_asked_by(", "= key_ased_by("),
    (6, "def evaluate(", "def evalute("),
    (1, "    def delete(", "   def  delete("),
    (2, "def answer_for(", "def answer_for(("),
]


@pytest.mark.parametrize(("step", "right", "typo"), TYPOS)
def test_a_mended_typo_gives_full_marks(step, right, typo, course):
    course.download(
        {"a": Notebooks().replace(step, right, typo).files(), "b": Notebooks().files()},
        steps=str(step),
    )
    (before,), (most,) = course.row("a", "score"), course.row("b", "score")
    course.mend("a", typo, right, step)
    assert f"the checks give {most:g}, and gave {before:g}" in course("grade")
    assert course.row("a", "score", "status") == [most, "graded"]
    assert (
        "attempt 1 of 1 counts, with a change by" in (course.root / "feedback/a.html").read_text()
    )


def test_an_error_names_the_students_own_file_and_cell_after_a_mend_too(course):
    work = Notebooks(Notebooks().files() | SLIP).start_with(1, "delete", "1 / 0")
    number = work.cells(1).index(work.cell(1, "answer-recordstore")) + 1
    packed = {"lab.zip": zipped({"min mapp/Kopia.ipynb": work.files()[NAMES[1]]})}
    course.download({"a": packed, "b": RIGHT})
    copy = course.copy("a").with_name("Kopia.ipynb")
    assert copy.read_bytes() == work.files()[NAMES[1]]
    copy.write_text(copy.read_text().replace(">= now", "> now"))
    assert "kept as attempt 2" in course("grade")
    assert f"lab.zip/min mapp/Kopia.ipynb, cell {number}, line" in course("explain", "a")


def test_opening_running_and_saving_a_copy_is_no_mend(course):
    both = SLIP | {
        "old.ipynb": first_lesson("never-expires")[NAMES[1]],
        "notes.txt": "å\n".encode(),
    }
    course.download({"a": both, "b": {"memory.py": script_with()}})
    for id in "ab":
        course.open_and_save(id)
    folder, script = course.copy("a").parent, course.copy("b").with_name("memory.py")
    script.write_bytes(script.read_bytes().replace(b"\n", b" \r\n"))
    (folder / "notes.txt").write_bytes("å".encode("utf-8-sig"))
    (folder / "Untitled.ipynb").write_text(json.dumps(nbformat.v4.new_notebook()))
    for name in ("minne-hand-in.zip", "astrid.db"):
        (folder / name).write_bytes(b"made by a run")
    assert "2 were unchanged" in course("grade")
    assert course.row("a", "attempts", "status") == [1, "needs_review"]
    assert course.row("b", "attempts") == [1]


def test_a_file_that_is_added_to_a_copy_counts(course):
    work = {"a": {NAMES[2]: Notebooks().files()[NAMES[2]]}, "b": RIGHT}
    course.download(work, "--students", "*")
    course.copy("a").with_name("mailed.ipynb").write_bytes(RIGHT[NAMES[1]])
    assert "0 of 15 -> 15 of 15" in course("grade")


def test_a_mend_of_the_earlier_copy_during_a_download_is_kept_and_asks_for_a_look(course):
    course.download({"a": SLIP, "b": SLIP})
    course.meanwhile.append(lambda: course.mend("a"))
    said = course.download({"a": first_lesson("never-expires"), "b": SLIP})
    assert "attempt 2 came after your decision" in said and course.row("a", "total") == [15]


def test_a_mend_of_attempts_that_were_read_together_keeps_them_all(course):
    for day, files in ((1, SLIP), (2, {NAMES[2]: Notebooks().files()[NAMES[2]]})):
        course.download(
            {"a": files}, name=f"Minne_{{id}}_attempt_2027-03-0{day}-10-00-00_{{file}}", steps="1-2"
        )
    copy = course.copy("a").parent / "attempt 1" / NAMES[1]
    copy.write_text(copy.read_text().replace(">= now", "> now"))
    assert "24 of 25 -> 25 of 25" in course("grade")


def test_any_hand_in_gets_a_copy_that_jupyter_opens(tmp_path):
    notebook = SLIP[NAMES[1]].decode()
    bare = json.dumps({"cells": [{"cell_type": "code", "source": "x = 1"}]}).encode()
    files = {"A.ipynb": notebook.encode("utf-16"), "a.ipynb": bare, "a.ipynb/b.py": b"b = 1"}
    files |= {"../up.py": b"up = 1", "con.py": b"c = 1", f"{'long' * 99}.py": b"d = 1"}
    write_copy(copy := tmp_path / "a" / "minne", files, {}, [], Seal("", "", "", {}))
    laid = {
        p.relative_to(copy).as_posix(): p.read_bytes()
        for p in tmp_path.rglob("[!.]*")
        if p.is_file()
    }
    assert len({name.casefold() for name in laid}) == len(files) and mended(files, laid) is None
    for path in copy.glob("*.ipynb"):
        nbformat.validate(nbformat.read(path, 4))
    edited = {name: data.replace(b" = 1", b" = 2") for name, data in laid.items()}
    assert mended(files, edited).keys() == files.keys()
