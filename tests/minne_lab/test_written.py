"""The marker sees all that may be the written answer, and a blank one needs no look."""

import json
import textwrap
import zipfile

import nbformat
import pytest
from nbconvert import PythonExporter

from minne_grader import kit
from minne_grader.disk import write_files
from minne_lab import hand_in
from minne_lab.notebooks.work import read_work
from minne_lab.notebooks.written import written_answer
from tests.support import NAMES, Notebooks, starter

ANSWER = "It keeps one liking, where I wanted two."
MORE = "A fix needs a list for each key."
STUBS = b"class Memory:\n    def remember(self, session, text):\n        return 'a b c'  # later\n"


def seen(files):
    return written_answer(read_work(files))


def blank():
    return Notebooks(starter())


def answered(text=ANSWER):
    work = blank()
    work.cell(6, "task-6-3")["source"] = text
    return work


def by_nbconvert(work):
    return (
        PythonExporter().from_notebook_node(nbformat.reads(work.files()[NAMES[6]], 4))[0].encode()
    )


def by_databricks(work):
    cells = (
        cell["source"]
        if cell["cell_type"] == "code"
        else textwrap.indent(f"%md\n{cell['source']}", "# MAGIC ", lambda _: True)
        for cell in work.cells(6)
    )
    return ("# Databricks notebook source\n" + "\n\n# COMMAND ----------\n\n".join(cells)).encode()


@pytest.mark.parametrize("stripped", [False, True])
@pytest.mark.parametrize("after", ["brief-6-3", "task-6-3", "farewell"])
@pytest.mark.parametrize(
    ("form", "kind"),
    [
        ("{}", "markdown"),
        ("{}", "raw"),
        *((form, "code") for form in ("{}", "# {}", 'my_answer = """{}"""', 'print("{}")')),
        ("%%markdown\n{}", "code"),
    ],
)
def test_any_cell_after_the_question(form, kind, after, stripped):
    work = blank().insert(6, form.format(ANSWER), after, kind)
    assert ANSWER in seen((work.strip_metadata() if stripped else work).files())


def test_every_part_comes_in_its_order():
    work = (
        answered().insert(6, MORE, "task-6-3", "markdown").insert(6, "m.answer('Vad?')", "task-6-3")
    )
    assert seen(work.files()) == f"{ANSWER}\n\n~~~~~\nm.answer('Vad?')\n~~~~~\n\n{MORE}"


@pytest.mark.parametrize(
    "form",
    [
        'ANSWER = "{}"',
        "# Reflection\n# {}",
        'def why():\n    """{}"""',
        "if __name__ == '__main__':\n    print('{}')",
        "def broken(:\n'''\n{}\n'''",
    ],
)
@pytest.mark.parametrize("beside", [False, True])
def test_prose_in_a_python_file(form, beside):
    files = starter() if beside else {}
    assert ANSWER in seen(files | {"memory.py": STUBS + form.format(ANSWER).encode()})


@pytest.mark.parametrize("name", ["README.md", "svar.txt", "lab/ANSWER", "essay.ipynb"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_of_its_own_is_shown_beside_any_other_answer(name, encoding):
    text = (
        json.dumps({"cells": [{"cell_type": "markdown", "source": MORE}]})
        if "ipynb" in name
        else MORE
    )
    assert seen(answered().files() | {name: text.encode(encoding)}).endswith(f"`]**\n\n{MORE}")


def test_every_differing_copy_is_shown_and_an_equal_one_once():
    copies = {"06 2.ipynb": answered(MORE).files()[NAMES[6]], "06.py": by_nbconvert(answered())}
    assert seen(answered().files() | copies) == f"{ANSWER}\n\n**[In `06 2.ipynb`]**\n\n{MORE}"


@pytest.mark.parametrize("export", [by_nbconvert, by_databricks])
def test_an_export_gives_the_answer_and_none_of_the_lesson(export):
    assert seen({"6.py": export(answered())}) == ANSWER
    assert seen({"6.py": export(blank())}) == ""


def test_the_starter_as_students_use_it_has_nothing_to_show():
    work = blank().insert(6, "hand_in()\n\nexport('mine.py')").insert(6, "")
    for id in ("hint-6-3", "hand-in", "export"):
        work.cell(6, id)["source"] = work.cell(6, id)["source"].removeprefix("# ")
    own = {name: data for name, data in kit.files_under(kit.STARTER).items() if "/" not in name}
    assert seen(own | work.files() | {"submission_secret.txt": b"1f2e"}) == ""
    assert seen({"memory.py": STUBS}) == ""


def test_a_note_elsewhere_is_shown_only_in_place_of_an_answer_and_is_not_one(
    tmp_path, monkeypatch, capsys
):
    work = blank().insert(6, "TODO ask teacher", "title", "markdown")
    assert seen(work.files()) == "**[Elsewhere in `06_evaluation.ipynb`]**\n\nTODO ask teacher"
    assert seen(answered().insert(6, "TODO ask teacher", "title", "markdown").files()) == ANSWER
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, work.files() | {"key.txt": b"a secret of the learner's own"})
    hand_in()
    assert "the written answer. Is any" in capsys.readouterr().out
    write_files(tmp_path, {"06_evaluation 2.ipynb": answered().files()[NAMES[6]]})
    hand_in()
    assert f"The marker will read: {ANSWER}" in capsys.readouterr().out
    names = zipfile.ZipFile("minne-hand-in.zip").namelist()
    assert "06_evaluation 2.ipynb" in names and "key.txt" not in names
