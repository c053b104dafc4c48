"""Right work scores as it runs in Jupyter or Python, and a loss that may be ours is flagged."""

import io
import json
import sys
import tarfile
import textwrap
from dataclasses import replace

import nbformat
import pytest
from nbconvert import PythonExporter

from minne_grader.disk import write_files, zipped
from minne_grader.engine import grading
from minne_grader.engine.grading import grade
from minne_grader.engine.planting import notebooks_with, script_with
from minne_grader.limits import Limits
from minne_lab import build_on, export, progress
from minne_lab.steps import TASKS
from tests.minne_grader.engine.test_organisation import assert_full
from tests.support import NAMES, RULES, Notebooks, starter


def only(*steps):
    return replace(RULES, steps=steps)


def exported(work, step):
    return PythonExporter().from_notebook_node(nbformat.reads(work.files()[NAMES[step]], 4))[0]


@pytest.mark.parametrize(
    ("step", "source", "after"),
    [
        (3, "import datetime", None),
        (3, "from tokenize import tokenize", "task-3-2"),
        (6, "from numpy import *", None),
        (6, "class Memory(Memory):\n    def remember(self, *words): print(words)", None),
        (5, "Memory.recall = lambda self, query, k=3: []", "task-5-1"),
        (4, "Memory.recall = lambda self, query, k=3: []", "setup"),
        (4, "class Memory: pass", "title"),
        (5, "STOP_WORDS.add('bor')\nMemory.recall = None", "title"),
        (2, "def answer(store, question):\n    return 'a draft'", "task-2-1"),
    ],
)
def test_what_comes_after_a_check_costs_nothing(step, source, after):
    assert_full(Notebooks().insert(step, source, after).files(), only(step, max(step, 4)))


@pytest.mark.parametrize(
    ("step", "id", "prefix"),
    [(3, "answer-memory", "    "), (2, "answer-answer_for", " "), (2, "answer-answer_for", ">>> ")],
)
def test_an_indented_or_pasted_cell(step, id, prefix):
    work = Notebooks()
    work.cell(step, id)["source"] = textwrap.indent(work.cell(step, id)["source"], prefix)
    assert_full(work.files(), only(step))


@pytest.mark.parametrize(
    ("set_up", "use"),
    [
        ("if __name__ == '__main__':\n    ONE = 1", "ONE"),
        ("exec('ONE = 1')", "ONE"),
        ("async def one(): return 1\nONE = await one()", "ONE"),
        ("import os\nos.makedirs('logs')", "open('logs/a', 'a')"),
        ("Parent = 1\nwhile True: pass\nglobals()['ONE'] = 1\ninput()", "ONE"),
    ],
)
def test_set_up_that_only_running_it_reveals(set_up, use):
    work = Notebooks().start_with(3, "remember", use).insert(3, set_up, "tools")
    rules = replace(only(3, 4), limits=Limits(call_seconds=0.5))
    assert_full(work.insert(3, "Memory = None").files(), rules)


@pytest.mark.parametrize(
    ("set_up", "use"),
    [
        ("from pathlib import Path\nONE = (Path(__file__).parent / 'stop.txt').read_text()", "ONE"),
        ("import os\nos.makedirs('logs')", "open('logs/a', 'a')"),
        ("if __name__ == '__main__':\n    import math", "math.pi"),
        ("import argparse\nARGS = argparse.ArgumentParser().parse_args()", "ARGS"),
    ],
)
def test_set_up_in_a_python_file(set_up, use):
    script = script_with().decode().replace("self.next_id += 1", f"self.next_id += 1; {use}")
    files = {"lab/memory.py": f"{set_up}\n{script}".encode(), "lab/stop.txt": b"och"}
    result = grade(files, only(3, 5))
    assert (result.score, result.failures) == (35, ())


def test_set_up_at_the_end_of_a_file_and_before_its_demonstration():
    script = script_with().decode().replace("self.next_id += 1", "self.next_id += STEP['k']")
    end = "STEP['k'] = 1\nif __name__ == '__main__':\n    Memory = Memory()"
    assert grade({"memory.py": f"STEP = {{}}\n{script}\n{end}".encode()}, only(3)).score == 20


def test_tasks_that_passed_at_different_moments_keep_their_points():
    work = Notebooks().start_with(2, "answer", "assert FIRST").insert(2, "FIRST = True", "tools")
    work.start_with(2, "answer_for", "assert not FIRST; answer = lambda d, k: SECOND(d, k)")
    own = "def SECOND(d, k): return f'{k} = {d[k]}' if d else f'I do not have {k} saved.'"
    result = work.insert(2, f"FIRST = False\n{own}", "task-2-1").grade(only(2))
    assert (result.score, result.failures) == (10, ())
    assert result.notes[-1].startswith("task 2.1 scores higher on the code as it stood")


@pytest.mark.parametrize("spoiler", ["from numpy import *", "from numpy import max"])
def test_a_builtin_that_is_replaced_between_two_checks_costs_the_first_nothing(spoiler):
    assert (
        Notebooks().insert(1, spoiler, "task-1-1").grade(only(1)).scores["1.1"]
        == TASKS["1.1"].points
    )


def test_an_inherited_helper_that_is_replaced_after_a_check_costs_that_task_nothing():
    result = Notebooks().insert(4, "from tokenize import tokenize", "task-4-2").grade(only(4))
    assert result.scores["4.2"] == TASKS["4.2"].points


def test_a_class_that_fails_above_the_set_up_cell_does_not_replace_the_one_it_brings():
    work = Notebooks()
    trial = "class Memory(Memory):\n    def remember(self, *words):\n        print(words)"
    work.cells(6).insert(0, {"cell_type": "code", "source": trial})
    assert work.grade(only(6)).failures == ()


def test_a_broken_cell_does_not_swallow_the_indented_answer_below_it():
    work = Notebooks()
    cell = next(cell for cell in work.cells(2) if cell["id"].startswith("answer-"))
    cell["source"] = textwrap.indent(cell["source"], " ")
    work.cells(2).insert(work.cells(2).index(cell), {"cell_type": "code", "source": "def broken(:"})
    assert work.grade(only(2)).failures == ()


def test_two_versions_are_never_mixed():
    other = {"a.ipynb": notebooks_with("delete-raises-on-unknown")[NAMES[1]]}
    assert grade(notebooks_with("live-at-expiry") | other, only(1)).score == 14.5


def test_the_second_reading_never_brings_in_the_reference():
    work = Notebooks(Notebooks().files() | {NAMES[3]: starter()[NAMES[3]]})
    theft = "exec('from minne import *')\nexec('Base = build_on(3, reference=True)')"
    assert work.insert(3, theft, "tools").insert(4, theft, "setup").grade(only(3, 4)).score == 0


@pytest.mark.parametrize(
    ("set_up", "base"),
    [
        ("from minne_lab import build_on\nParent = build_on(4)", "Parent"),
        ("import minne_lab as lab\nBase = lab.build_on(4)", "Base"),
        ("from minne_lab import build_on as load\nBase = load(4)", "Base"),
        ("from minne_lab import build_on", "build_on(4)"),
    ],
)
def test_the_earlier_class_may_be_fetched_in_any_way(set_up, base):
    work = Notebooks().replace(5, "(Base)", f"({base})")
    work.cell(5, "setup")["source"] = set_up
    assert_full(work.files(), only(5))


@pytest.mark.parametrize("source", ["from numpy import *", "sum = 3\nONE = sum"])
def test_pythons_own_names_are_whole_again_in_later_lessons(source):
    work = Notebooks().insert(3, source, "tools").start_with(3, "remember", "ONE if 0 else 0")
    assert_full(work.files(), only(4, 6))


def test_a_loss_in_a_file_whose_encoding_was_guessed_is_flagged():
    script = f"# coding: mac_roman\n{script_with().decode()}".encode("mac_roman", "replace")
    assert "m.py" in grade({"m.py": script}, only(4)).doubts[0]


def test_the_lab_and_the_grader_use_the_copy_that_the_check_saw(tmp_path, monkeypatch, capsys):
    work = Notebooks().insert(3, "import datetime").insert(3, "def tokenize(text): return []")
    work.insert(4, work.cell(4)["source"], "rules-4-2")
    work.start_with(4, "answer", "raise NotImplementedError()")
    assert_full(work.files(), only(4))
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, work.files())
    main, memory = sys.modules["__main__"], build_on(4)()
    memory.remember(1, "Tåget stannade.")
    assert memory.answer("Stannade tåget?") == "Tåget stannade."
    progress()
    assert "13 of 13" in capsys.readouterr().out and sys.modules["__main__"] is main
    export()
    assert grade({"memory.py": (tmp_path / "memory.py").read_bytes()}, only(4)).score == 25


@pytest.mark.parametrize("ending", [".py", ".txt"])
def test_exports_by_nbconvert_keep_their_magics_and_the_written_answer(ending):
    work = Notebooks()
    store = work.cell(1, "answer-recordstore")
    store["source"] = f"%%time\n{store['source']}"
    result = assert_full({f"{n}{ending}": exported(work, n).encode() for n in NAMES})
    assert result.written == work.cell(6, "task-6-3")["source"]


def test_a_blank_written_answer_stays_blank_in_an_export():
    files = starter() | {NAMES[6]: b"", "6.py": exported(Notebooks(starter()), 6).encode()}
    assert grade(files, only(6)).written == ""


@pytest.mark.parametrize("form", ["# Task 6.3\n# {}\n", '"""Written answer: {}"""\n'])
def test_a_written_answer_in_a_file_of_ones_own(form):
    text = "It keeps one liking, where I wanted two."
    assert text in grade({"a.py": script_with() + form.format(text).encode()}, only(2)).written


@pytest.mark.parametrize(("own", "below"), [("", ""), ("YOUR ANSWER HERE", "It forgot my cat.")])
def test_progress_finds_the_written_answer_as_the_grader_does(
    own, below, tmp_path, monkeypatch, capsys
):
    work = Notebooks(starter()).insert(6, below, "task-6-3", "markdown")
    work.cell(6, "task-6-3")["source"] = own
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, work.files())
    progress()
    (line,) = (line for line in capsys.readouterr().out.splitlines() if "6.3" in line)
    assert line.endswith("written" if below else "not started")
    assert work.grade(only(2)).written == below


def test_of_two_versions_the_better_counts_and_is_flagged():
    mended = {"01_records (1).ipynb": Notebooks().files()[NAMES[1]]}
    result = grade(notebooks_with("never-expires") | mended, only(1, 2))
    assert result.score == 25
    assert "01_records (1).ipynb was graded, not 01_records.ipynb" in result.doubts[0]


def test_notebooks_beside_their_own_text_copies_are_one_version():
    work, files = Notebooks(), Notebooks().files()
    for step, name in NAMES.items():
        cells = (
            "# %%\n" + c["source"]
            if c["cell_type"] == "code"
            else "# %% [markdown]\n" + textwrap.indent(c["source"], "# ")
            for c in work.cells(step)
        )
        files[name.replace(".ipynb", ".py")] = "\n\n".join(cells).encode()
    assert_full(files)


def test_a_notebook_in_format_3():
    notebook = nbformat.convert(nbformat.reads(Notebooks().files()[NAMES[1]], 4), 3)
    assert grade({"old.ipynb": json.dumps(notebook).encode()}, only(1)).score == 15


def tarred(files, mode="w:gz", **member):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as tar:
        for name, data in files.items():
            info = tarfile.TarInfo(name).replace(**member)
            info.size, info.type = len(data), tarfile.SYMTYPE if member else tarfile.REGTYPE
            tar.addfile(info, io.BytesIO(data))
    return packed.getvalue()


@pytest.mark.parametrize(
    ("name", "mode"),
    [("w.tar.gz", "w:gz"), ("w.tar-1.xz", "w:xz"), ("w.tbz2", "w:bz2"), ("w", "w")],
)
def test_work_in_a_tar_archive_beside_the_untouched_starter(name, mode):
    archive = tarred({f"./övning/{n}": data for n, data in Notebooks().files().items()}, mode)
    assert_full(starter() | {name: archive}, only(2))


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: tarred({"../a.py": b""}), "points outside"),
        (lambda: tarred({"a.py": b""}, linkname="/other/a.py"), "points outside"),
        (lambda: tarred({f"{n}.txt": b"" for n in range(2001)}), "more than 2,000 files"),
        (lambda: tarred({"a.py": bytes(1 << 20)}) * 257, "larger than 256 MB"),
        (lambda: tarred(starter())[:999], "w.tgz is a damaged tar archive"),
    ],
)
def test_a_tar_archive_has_the_limits_of_a_zip(make, reason):
    result = grade({"w.tgz": make()}, RULES)
    assert (result.score, result.is_fault) == (None, False)
    assert reason in result.doubts[0]


MARIMO = b"import marimo\napp = marimo.App()\n@app.cell\ndef _():\n    class Memory: pass\n"
CONFLICT = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> theirs\n"


@pytest.mark.parametrize(
    ("name", "data", "what"),
    [
        ("work.rar", b"Rar!", "an archive of a kind that Minne cannot open"),
        ("svar.docx", b"PK\x03\x04", "a word processor's document"),
        ("code.png", b"\x89PNG", "image/png"),
        ("lab.py", MARIMO, "a marimo notebook"),
        ("lab.ipynb", ('{"cells": [\n' + CONFLICT).encode(), "git's conflict markers"),
        ("lab.py", CONFLICT.encode(), "git's conflict markers"),
    ],
)
def test_a_file_that_was_not_read_is_named_with_what_it_is(name, data, what):
    for files in ({}, starter()):
        doubts = " ".join(grade(files | {name: data}, only(2)).doubts)
        assert name in doubts and what in doubts


def test_an_unread_file_is_only_a_note_when_nothing_was_lost():
    result = assert_full(Notebooks().files() | {"a.pdf": b"%PDF", "README.md": b"a"}, only(2))
    assert result.notes == ("a.pdf was not read: it is a PDF or HTML export",)


def test_a_refusal_by_the_sandbox_is_flagged(tmp_path):
    result = Notebooks().start_with(3, "remember", f"open('{tmp_path}/log', 'a')").grade(only(3))
    assert result.score == 20 if result.unconfined else "the sandbox refused" in result.doubts[0]


def test_a_definition_that_was_not_loaded_is_flagged():
    work = Notebooks()
    cell = work.cell(2, "answer-answer_for")
    cell["source"] = "def mine():\n" + textwrap.indent(cell["source"], "    ")
    assert "answer_for in 02_guard.ipynb, cell" in work.grade(only(2)).doubts[0]


def test_saved_output_raises_a_flag_and_earns_nothing():
    work = Notebooks(starter())
    shown = {"output_type": "stream", "text": [f"Task 2.1  {'answer':<58}  passed\n"]}
    work.cell(2, "task-2-1")["outputs"] = [shown]
    result = work.grade(only(2))
    assert result.score == 0
    assert result.doubts == (
        "the notebook shows a check as passed, and here its code fails: task 2.1",
    )


def test_reading_counts_against_the_hand_ins_time(monkeypatch):
    clock = iter([0, 61])
    monkeypatch.setattr(grading, "time", type("Slow", (), {"thread_time": lambda: next(clock)}))
    assert "used up its 60 s" in Notebooks().grade(only(2)).doubts[0]


def test_the_hand_in_zip_beside_the_notebooks_is_read_too():
    packed = {"minne-hand-in.zip": zipped(Notebooks().files())}
    assert assert_full(Notebooks().files() | packed, only(2)).notes == ()
    assert assert_full(starter() | packed, only(2, 6)).written.startswith("I said")


def test_a_notebook_with_code_and_no_step_is_named():
    other = json.dumps({"cells": [{"cell_type": "code", "source": "def mine(): ..."}]})
    (doubt,) = grade(starter() | {"other.ipynb": other.encode()}, only(2)).doubts
    assert doubt == "other.ipynb was not read: it is a notebook that holds no lesson of the course"
