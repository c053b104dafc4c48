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
from minne_lab.notebooks import written
from minne_lab.notebooks.work import read_work
from minne_lab.notebooks.written import in_its_place, prose_of, written_answer
from minne_lab.tasks import Task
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


PROGRAM = STUBS + (
    b'STOP = "och i att det som en den med var sig till".split()\n'
    b'FACT = r"(?:min|mitt) (\\w+) heter nu numera faktiskt (.+)\\."\n'
    b"# This program keeps each episode in a list.\n"
)


def test_a_file_with_the_answer_comes_before_the_program_and_is_alone_in_being_compared():
    text = seen({"memory.py": PROGRAM, "answer.md": ANSWER.encode()})
    assert text.startswith(f"**[In `answer.md`]**\n\n{ANSWER}\n\n**[In the code of `memory.py`]**")
    assert "och i att" in text and prose_of(text) == ANSWER


def test_a_programs_lists_and_patterns_are_never_prose():
    prose = prose_of(seen({"memory.py": PROGRAM}))
    assert prose.strip() == "This program keeps each episode in a list."
    in_a_cell = blank().insert(6, f'mine = """{ANSWER}"""', "task-6-3")
    assert ANSWER in prose_of(seen(in_a_cell.files()))


@pytest.fixture
def both(monkeypatch):
    """Adds question 6.4 in the middle of lesson 6. Gives what is shown for 6.3 and for 6.4."""
    Notebooks()  # made once, from the course as it is
    question = Task("6.4", "why", 2, by_hand=True)
    monkeypatch.setitem(written.QUESTIONS, "6.4", question)
    monkeypatch.setitem(written.QUESTION_OF_CELL, "task-6-4", "6.4")
    known = written.is_lesson_line
    monkeypatch.setattr(written, "is_lesson_line", lambda line: "6.4 ·" in line or known(line))
    return lambda files: [written_answer(read_work(files), q) for q in written.QUESTIONS.values()]


def with_second_question(work, answer):
    at = next(n for n, cell in enumerate(work.cells(6)) if "# Task 6.1 ·" in cell["source"])
    work.cells(6)[at:at] = [
        {"cell_type": "markdown", "metadata": {}, "id": id, "source": source}
        for id, source in [("brief", "## Task 6.4 · why"), ("task-6-4", answer)]
    ]
    return work


@pytest.mark.parametrize("export", [None, "stripped", by_nbconvert, by_databricks])
def test_each_question_gets_its_own_answer(both, export):
    work = with_second_question(answered(), MORE)
    if export == "stripped":
        work.strip_metadata()
    files = {"6.py": export(work)} if callable(export) else work.files()
    assert both(files) == [ANSWER, MORE]


def test_the_code_of_a_later_task_is_no_answer(both):
    work = with_second_question(Notebooks(), "YOUR ANSWER HERE")
    assert in_its_place(read_work(work.files()), written.QUESTIONS["6.4"]) == []


@pytest.mark.parametrize("label", ["## Task {}\n", "# {}\n", "{}: ", "**{}** ", "Question {}. "])
@pytest.mark.parametrize("name", ["answers.md", "memory.py"])
def test_a_file_that_names_the_questions_is_split(both, label, name):
    text = f"{label.format('6.4')}{MORE}\n\n{label.format('6.3')}{ANSWER}"
    text = textwrap.indent(text, "# ") if name == "memory.py" else text
    first, second = both({"memory.py": STUBS} | {name: STUBS * name.endswith("py") + text.encode()})
    assert (ANSWER in first, MORE in first, ANSWER in second, MORE in second) == (1, 0, 0, 1)


def test_a_text_that_names_no_question_is_shown_for_each(both):
    files = starter() | {"a.md": f"{ANSWER}\n6.4 times as slow.".encode(), "6_4.md": MORE.encode()}
    first, second = both(files)
    assert "as slow" in first and MORE not in first and ANSWER in second and MORE in second
