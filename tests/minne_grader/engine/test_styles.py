"""Code that works in a kernel works in the grader, and a loss on lent objects is flagged."""

import json
import pickle
from dataclasses import replace

import pytest

from minne_grader.engine.grading import grade
from minne_lab.notebooks.documents import MAX_PARTS
from tests.minne_grader.engine.test_organisation import assert_full
from tests.support import NAMES, RULES, Notebooks

HELPERS = {"cells": [{"cell_type": "code", "id": "a", "metadata": {}, "outputs": []}]}
HELPERS["cells"][0] |= {"source": "ONE = 1", "execution_count": None}
FILES = {
    "helpers.ipynb": json.dumps(HELPERS | {"metadata": {}, "nbformat": 4, "nbformat_minor": 5}),
    "stop.pkl": pickle.dumps({"och"}),
    "data/sv.txt": "på".encode("cp1252"),
}
TIMER = "t = threading.Timer(99, int); t.daemon = True; t.start()"
# A cell at the top of lesson 3, and a line in remember that fails without it.
SET_UP = {
    "%%writefile -a": ("%%writefile -a stop.txt\noch", "assert 'och' in open('stop.txt').read()"),
    "%%file": ("%%file mine.py\nONE = 1", "from mine import ONE"),
    "%env": ("import os\n%env TOP_K=3", "os.environ['TOP_K']"),
    "%run": ("%run helpers.ipynb", "ONE"),
    "a user": ("import getpass, pathlib", "getpass.getuser(), pathlib.Path.home().stat()"),
    "timers": ("import threading", f"exec({TIMER!r}) if self.next_id == 1 else 0"),
    "annotations": ("def f(k: int): pass", "assert f.__annotations__['k'] is int"),
    "a wrong annotation": ("def f(k: Unknown): pass", "f(1)"),
    "getsource": ("import inspect\ndef f(): return 1", "assert 'return' in inspect.getsource(f)"),
    "a log": ("import tempfile", "open('/tmp/a.log', 'a'), tempfile.TemporaryFile()"),
    "a pickle": ("import pickle\nSTOP = pickle.load(open('stop.pkl', 'rb'))", "STOP"),
    "a computed path": ("import glob\nA, = glob.glob('*/*')", "assert open(A).read() == 'på'"),
    "a slow cell": ("import time\ntime.sleep(0.3)\ntime.sleep(0.3)\nSEEN = {}", "SEEN"),
}


@pytest.mark.parametrize("style", SET_UP)
def test_an_ordinary_environment(style):
    set_up, use = SET_UP[style]
    files = Notebooks().start_with(3, "remember", use).insert(3, set_up, "tools").files()
    files |= {name: d.encode() if isinstance(d, str) else d for name, d in FILES.items()}
    result = grade(files, replace(RULES, steps=(3, 4)))
    assert (result.score, result.doubts) == (45, ())


POOL = "list(ThreadPoolExecutor(4).map(lambda n: {}, range(40)))"
IMPORTS = """import copy, pickle, numpy as np
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal"""


@pytest.mark.parametrize(
    ("step", "old", "new"),
    [
        (1, "make_store()\n", "make_store(); " + POOL.format("store.add(n, n, n, 1, 9)") + "\n"),
        (1, '"Lund", 1, 20', '"Lund", np.int64(1), Decimal("20.1")'),
        (1, '"city", 5)', '"city", np.int64(5))'),
        (1, "make_store()\n", "make_store(); assert 'delete' in dir(store)\n"),
        (6, "blank = make_memory()", "blank = make_memory(); " + POOL.format("blank.answer('a')")),
        (6, "blank = ", "memory = pickle.loads(pickle.dumps(memory)); blank = "),
        (6, "blank = make_memory()", "blank = copy.deepcopy(make_memory())"),
    ],
)  # fmt: skip
def test_a_lent_object_behaves_like_a_real_one(step, old, new):
    work = Notebooks().replace(step, old, new).insert(step, IMPORTS, "tools")
    assert_full(work.files(), replace(RULES, steps=(step,)))


def test_where_it_does_not_the_loss_is_flagged():
    work = Notebooks().replace(1, "make_store()\n", "make_store(); store._bug\n")
    result = work.grade(replace(RULES, steps=(1,)))
    assert result.scores["1.3"] == 0
    assert result.doubts[0].startswith("task 1.3 passes the notebook's check, and fails on")


def test_databricks_export():
    work = Notebooks()
    work.cell(1, "answer-recordstore")["source"] = "%%time\n" + work.cells(1)[7]["source"]

    def exported(cell):
        source = cell["source"] if cell["cell_type"] == "code" else f"%md\n{cell['source']}"
        return "# MAGIC " + source.replace("\n", "\n# MAGIC ") if source[:1] == "%" else source

    files = {
        name.replace(".ipynb", ".py"): (
            "# Databricks notebook source\n"
            + "\n\n# COMMAND ----------\n\n".join(map(exported, work.cells(step)))
        ).encode()
        for step, name in NAMES.items()
    }
    assert assert_full(files).written == work.cell(6, "task-6-3")["source"]


def test_a_notebook_of_endless_brackets_is_refused_before_it_is_parsed(monkeypatch):
    monkeypatch.delattr(json, "loads")
    result = grade({"a.ipynb": b'{"cells": [' + b"[]," * MAX_PARTS}, RULES)
    assert (result.score, result.is_fault) == (None, False) and "parts" in result.doubts[0]


def test_a_lesson_that_was_left_blank_is_named_and_not_the_later_task():
    work = Notebooks().start_with(3, "remember", "raise NotImplementedError()")
    first = work.grade(replace(RULES, steps=(4, 5))).failures[0]
    assert first.blocked_by == "3.1 remember, which is not written yet in 03_episodes.ipynb"
