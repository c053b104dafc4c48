"""Saved lessons are run in the learner's own kernel, and their trial cells must do no harm."""

import builtins
import os
import socket
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from minne_grader import kit
from minne_grader.disk import write_files
from minne_lab import build_on, export, progress
from minne_lab.notebooks import reader
from tests.support import NAMES, Notebooks


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(reader, "STATEMENT_SECONDS", 0.3)
    return tmp_path


def with_trial(source):
    return {NAMES[3]: Notebooks().insert(3, source, "answer-memory").files()[NAMES[3]]}


@pytest.mark.parametrize(
    "trial",
    [
        "while True: print('a trial')",
        "while True:\n    try:\n        input()\n    except:\n        continue",
        "from minne_lab.agent import explained\nwhile True:\n    with explained(): pass",
        "import time\ntime.sleep(999)",
        "import os\nos._exit(0)",
        "import getpass\ngetpass.getpass('a trial')",
        "from minne_lab.endpoint import connect\nconnect(URL, 'a', ask_for_key=True)",
        "hand_in(); progress(); export(); print('a trial')",
    ],
)
def test_a_trial_never_hangs_asks_or_shows(trial, folder, capsys):
    write_files(folder, with_trial(f"from minne_lab import *\nURL = 'http://127.0.0.1'\n{trial}"))
    progress()
    export()
    said = capsys.readouterr()
    assert "20 of 100 points" in said.out and "a trial" not in said.out + said.err
    assert "while True" not in (folder / "memory.py").read_text(encoding="utf-8")


def test_a_trial_touches_no_file_and_leaves_python_as_it_was(folder, capsys):
    trials = [
        "import builtins, os, pathlib, shutil, sqlite3, subprocess, sys",
        "open('notes.txt', 'w').write('lost')",
        "os.remove('notes.txt')",
        "os.makedirs('logs')",
        "sqlite3.connect('a.db').execute('CREATE TABLE t (a)')",
        "open(HERE + '/notes.txt', 'a').write('lost')",
        "pathlib.Path(HERE, 'notes.txt').rename('gone.txt')",
        "sqlite3.connect(HERE + '/a.db').execute('CREATE TABLE t (a)')",
        "shutil.rmtree(HERE + '/data')",
        "subprocess.run([sys.executable, '-c', 'open(\"x\", \"w\")'], cwd=HERE)",
        "os.chdir(HERE)",
        "open('after.txt', 'w')",
    ]
    source = "\n".join([f"HERE = {str(folder)!r}", *trials])
    write_files(folder, with_trial(source) | {"notes.txt": b"mine", "data/a.txt": b"mine"})
    before, listed = kit.files_under(folder), sorted(folder.iterdir())
    assert build_on(3)().recall("a") == []
    assert (kit.files_under(folder), sorted(folder.iterdir())) == (before, listed)
    source += "\nos.environ['MINE'] = '1'\nbuiltins.mine = 1\nsys.path.append('mine')"
    write_files(folder, with_trial(source))
    before, python = kit.files_under(folder), (dict(os.environ), dir(builtins), list(sys.path))
    progress()
    assert "20 of 100 points" in capsys.readouterr().out
    assert (kit.files_under(folder), sorted(folder.iterdir())) == (before, listed)
    assert (dict(os.environ), dir(builtins), sys.path) == python


def test_a_trial_calls_no_model(folder, capsys):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/v1"
        call = f"from minne_lab.endpoint import connect\nconnect({url!r}, 'a', seconds=1)([])"
        write_files(folder, with_trial(call))
        progress()
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "20 of 100 points" in capsys.readouterr().out


def test_what_build_on_brings_works_as_it_does_in_a_notebook(folder, capsys, monkeypatch):
    helper = (
        "from builtins import input\nWORDS = open('words').read()\n"
        "def ask(): hint('3.1'); return input(), WORDS"
    )
    write_files(folder, with_trial(helper) | {"words": b"och"})
    monkeypatch.setattr(builtins, "input", lambda: "typed")
    exec("build_on(3)", notebook := {"build_on": build_on})
    assert notebook["ask"]() == ("typed", "och") and "Hint 1" in capsys.readouterr().out


@pytest.mark.slow
def test_in_a_kernel_the_learners_own_names_and_screen_are_left_alone(folder):
    work = Notebooks().insert(4, "%reset -f", "title").insert(3, "%%html\n<b>a trial</b>", "tools")
    shows = "from IPython.display import *\nclear_output()\ndisplay(HTML('a trial'))\ninput()"
    write_files(folder, work.insert(3, shows, "answer-memory").files())
    cells = ["mine = 1\nfrom minne_lab import *", "progress()", "Base = build_on(3)", "mine"]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    NotebookClient(notebook).execute()
    assert "100 of 100" in notebook.cells[1].outputs[0].data["text/plain"]
    assert "a trial" not in nbformat.writes(notebook)
    assert notebook.cells[-1].outputs[0].data["text/plain"] == "1"
