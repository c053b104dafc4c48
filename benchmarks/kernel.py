"""Do a real kernel's checks, `progress()`, the mark and the export's mark agree?

    python benchmarks/kernel.py --cases 300

Each case edits one or two right notebooks as students do, saves them, and runs them from top to
bottom with nbclient. A case's number is its seed: `--first 7 --cases 1` runs one.
"""

import random
import re
import tempfile
import textwrap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import click
import nbformat
from nbclient import NotebookClient
from nbconvert import PythonExporter
from tqdm import tqdm

from minne_grader import kit
from minne_grader.disk import write_files
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.filling import filled_files
from minne_lab.notebooks.handin import to_hand_in
from minne_lab.notebooks.saved import saved_files
from minne_lab.notebooks.work import read_work
from minne_lab.steps import CHECKS, CORE, CORE_TASKS, STEPS, TASKS, tasks_of

Cells = list[Any]
EXPORT = "memory.py"

IMPORTS = """import datetime; from tokenize import tokenize; from numpy import *;
    from math import *; from datetime import *; from os import *;
    import string as re; from time import time;
    from typing import *; import not_installed; from calendar import *; import unicodedata"""
TRIALS = [
    "answer = answer({}, 'a')",
    "Memory = RecordStore = evaluate = None",
    "m = Memory()\nm.remember(1, 'Jag bor i Lund.')\nprint(m.episodes)",
    "store = RecordStore()\nstore.add('a', 'b', 1, 1, 9)\nstore.delete('a', 'b')",
    "max = sum = 3",
    "1 / 0",
    "def broken(:",
    "def tokenize(text):\n    return []",
    "def is_right(reply, ask):\n    return True",
    "def answer(store, question):\n    return 'a draft'",
    "def fact_in(statement):\n    return None",
    "STOP_WORDS.clear()",
    "Memory.recall = lambda self, query, k=3: []",
    "class Memory(Memory):\n    def remember(self, *words):\n        print(words)",
    "class RecordStore:\n    def recall(self):\n        return 1",
    "for answer_for in range(3):\n    pass",
    "del Memory",
    "name = input()",
    "if __name__ == '__main__':\n    test_delete = test_forget = 'done'",
]
MAGICS = ["%%time", "%%capture", "%pwd", "!echo hej", "%time 1 + 1", "here = !echo", "%env A=1"]
# Set-up, and a line that fails without it.
SET_UP = [
    ("import os as OS\nOS.makedirs('NAME')", "open('NAME/log', 'a').close()"),
    ("exec('NAME = 1')", "NAME + 1"),
    ("globals()['NAME'] = 1", "NAME + 1"),
    ("if __name__ == '__main__':\n    NAME = 1", "NAME + 1"),
    ("NAME = {}\ndef fill():\n    NAME['k'] = 1\nfill()", "NAME['k']"),
    ("NAME = {}\nsame = NAME\nsame['k'] = 1", "NAME['k']"),
    ("def fill():\n    global NAME\n    NAME = 1\nfill()", "NAME + 1"),
    ("import pathlib\npathlib.Path('NAME.txt').write_text('1')", "pathlib.Path('NAME.txt').stat()"),
    ("import os as OS\nOS.environ['NAME'] = '1'", "OS.environ['NAME']"),
    ("try:\n    import not_installed as NAME\nexcept ImportError:\n    NAME = 1", "NAME + 1"),
    ("%time NAME = 1", "NAME + 1"),
    ("%%writefile NAME.py\nONE = 1", "from NAME import ONE"),
    ("import builtins\nbuiltins.NAME = 1", "NAME + 1"),
    ("%%writefile -a NAME.txt\noch", "assert 'och' in open('NAME.txt').read()"),
    ("%%file NAME.py\nONE = 1", "from NAME import ONE"),
    ("%env NAME=3", "__import__('os').environ['NAME']"),
    ("import getpass as NAME", "NAME.getuser()"),
    ("import tempfile\nNAME = tempfile.gettempdir()", "open(f'{NAME}/minne.log', 'a').close()"),
    ("import pickle\npickle.dump({1}, open('NAME.pkl', 'wb'))", "open('NAME.pkl').close()"),
    ("import inspect\ndef NAME(): return 1", "assert 'return' in inspect.getsource(NAME)"),
    ("def NAME(k: int): pass", "assert NAME.__annotations__['k'] is int"),
    ("from concurrent.futures import ThreadPoolExecutor\nNAME = ThreadPoolExecutor(2)",
     "NAME.submit(int).result()"),
]  # fmt: skip


def _answer(cells: Cells, rng: random.Random) -> Any:
    return rng.choice([cell for cell in cells if cell.id.startswith("answer-")])


def _insert(cells: Cells, rng: random.Random, source: str, low: int = 0, high: int = -1) -> None:
    cell = nbformat.v4.new_code_cell(source, id=f"added-{rng.getrandbits(32)}")
    cells.insert(rng.randint(low, len(cells) if high < 0 else high), cell)


def add_import(cells: Cells, rng: random.Random) -> None:
    _insert(cells, rng, rng.choice(IMPORTS.split(";")).strip())


def add_trial(cells: Cells, rng: random.Random) -> None:
    _insert(cells, rng, rng.choice(TRIALS), rng.choice([0, len(cells) // 2]))


def add_set_up(cells: Cells, rng: random.Random) -> None:
    name, cell = f"mine{rng.getrandbits(24)}", _answer(cells, rng)
    set_up, use = (text.replace("NAME", name) for text in rng.choice(SET_UP))
    cell.source = re.sub("( +)(### BEGIN SOLUTION)", rf"\1{use}\n\1\2", cell.source, count=1)
    _insert(cells, rng, set_up, high=cells.index(cell) + 1)


def add_magic(cells: Cells, rng: random.Random) -> None:
    cell = _answer(cells, rng)
    cell.source = f"{rng.choice(MAGICS)}\n{cell.source}"


def copy_answer(cells: Cells, rng: random.Random) -> None:
    """The work goes on in the copy, and the first cell is left as it is, or with a fault."""
    cell = _answer(cells, rng)
    at = cells.index(cell) + 1
    _insert(cells, rng, cell.source, at, min(at + rng.choice([0, 4, 99]), len(cells)))
    left = rng.choice(["pass", "return None", "raise NotImplementedError()"])
    cell.source = f"{left}  ### BEGIN".join(cell.source.rsplit("### BEGIN", 1))


def move_cell(cells: Cells, rng: random.Random) -> None:
    at = rng.choice([at for at, cell in enumerate(cells) if cell.cell_type == "code"])
    cells.insert(max(0, at + rng.randint(-5, 5)), cells.pop(at))


def merge_cells(cells: Cells, rng: random.Random) -> None:
    cell = _answer(cells, rng)
    below = [other for other in cells[cells.index(cell) + 1 :] if other.cell_type == "code"][:1]
    for other in (other for other in below if not other.id.startswith("answer-")):
        cell.source += f"\n\n{other.source}"
        cells.remove(other)


def indent(cells: Cells, rng: random.Random) -> None:
    cell = _answer(cells, rng)
    cell.source = textwrap.indent(cell.source, rng.choice([" ", "    "]))


def paste_with_prompts(cells: Cells, rng: random.Random) -> None:
    cell = _answer(cells, rng)
    lines = cell.source.split("\n")
    cell.source = "\n".join((">>> " if line[:1].strip() else "... ") + line for line in lines)


EDITS: list[Callable[[Cells, random.Random], None]] = [
    *[add_import, add_trial, add_set_up] * 2,
    *[add_magic, copy_answer, move_cell, merge_cells, indent, paste_with_prompts],
]


@dataclass(frozen=True)
class Case:
    files: dict[str, bytes]  # the lessons alone
    packed: dict[str, bytes]  # with the other files that `hand_in()` takes
    edits: list[str]
    owed: set[str]  # the tasks that pass in a kernel
    progress: str  # what it said in the last kernel
    export: bytes | None  # None: it was refused


def run_case(seed: int) -> Case:
    rng, files, edits = random.Random(seed), filled_files(), []
    passed, asked = set[str](), set[str]()
    with tempfile.TemporaryDirectory() as temporary:
        write_files(folder := Path(temporary), kit.files_under(kit.STARTER, "*.ipynb") | files)
        steps = sorted(rng.sample(CORE, rng.choice([1, 1, 1, 2])))
        for step in steps:
            name = f"{STEPS[step].notebook}.ipynb"
            notebook = nbformat.reads(files[name].decode(), 4)
            for edit in rng.choices(EDITS, k=rng.randint(1, 5)):
                edit(notebook.cells, rng)
                edits.append(f"{edit.__name__} in {step}")
            (folder / name).write_bytes(nbformat.writes(notebook).encode())
            said = _run(notebook, folder, exports=step == steps[-1])
            passed |= _passed_in(said)
            asked |= {id for id, task in TASKS.items() if task.step == step}
            files[name] = nbformat.writes(notebook).encode()
            if rng.random() < 0.25:
                with suppress(SyntaxError):  # nbconvert refuses a cell that is indented unevenly
                    script = PythonExporter().from_notebook_node(notebook)[0]
                    files[name.replace(".ipynb", ".py")] = script.encode()
                    del files[name]
                    (folder / name).unlink()
                    edits.append(f"export of {step}")
            write_files(folder, files)
        if name not in files:  # what was said of the notebook is not said of its script
            (folder / EXPORT).unlink(missing_ok=True)
            cell = nbformat.v4.new_code_cell("__import__('minne_lab').progress()", id="progress")
            said = _run(nbformat.v4.new_notebook(cells=[cell]), folder, exports=True)
        export = (folder / EXPORT).read_bytes() if (folder / EXPORT).exists() else None
        saved = saved_files(folder)
        if passed == asked:
            passed |= _passed_in_the_others(folder, steps, said["progress"])
    packed = files | {n: saved[n] for n in to_hand_in(read_work(saved), saved) if ".ipynb" not in n}
    return Case(files, packed, edits, passed, said["progress"], export)


def _passed_in(said: dict[str, str]) -> set[str]:
    return set(re.findall(r"(?m)^Task (\S+) .* passed$", "\n".join(said.values())))


def _shown_in(progress: str) -> set[str]:
    return set(re.findall(r"(?m)^  (\d\.\d) .* passed$", progress))


def _passed_in_the_others(folder: Path, edited: list[int], progress: str) -> set[str]:
    """The lessons that were not edited are right. One is run only if `progress()` denies that."""
    passed = set[str]()
    for step in (step for step in CORE if step not in edited):
        own = {task.id for task in tasks_of(step)}
        if not own <= _shown_in(progress):
            notebook = nbformat.read(folder / f"{STEPS[step].notebook}.ipynb", 4)
            own = _passed_in(_run(notebook, folder, exports=False))
        passed |= own
    return passed


def _run(notebook: Any, folder: Path, exports: bool) -> dict[str, str]:
    """What each cell showed. The export is made by a cell that is not saved."""
    source = f"__import__('minne_lab').export({EXPORT!r})" if exports else ""
    notebook.cells.append(nbformat.v4.new_code_cell(source))
    place = {"metadata": {"path": str(folder)}}
    client = NotebookClient(notebook, allow_errors=True, timeout=120, resources=place)
    client.extra_arguments = ["--log-level=ERROR"]
    client.shutdown_kernel = "immediate"
    client.execute()
    notebook.cells.pop()
    return {
        cell.id: "\n".join(o.get("data", o).get("text/plain", o.get("text", "")) for o in outputs)
        for cell in notebook.cells
        if (outputs := cell.get("outputs"))
    }


def disagreements(case: Case, seed: int) -> dict[str, list[str]]:
    """For each way to disagree, its tasks. A check may fail above the cell that mends its code."""
    shown = _shown_in(case.progress)
    marked = alone = _with_full_marks(case.files, seed)
    if case.packed != case.files:
        marked = _with_full_marks(case.packed, seed)
    exported = _of_the_export(case.export) if case.export else set()
    untried, hidden = untried_tests(case), lost_to_hidden_checks(case, seed)
    found = {
        "passed its check, and not in progress()": case.owed - shown,
        "passed its check, and the lessons alone lose it": case.owed - alone - hidden,
        "progress() and the mark differ": (shown ^ marked) - untried - hidden,
        "the mark and the export's differ": marked ^ exported if case.export else set(),
        "right work was refused an export": marked
        if not case.export and marked == set(CORE_TASKS)
        else set(),
        "saved work was called unsaved": shown if "save this" in case.progress else set(),
    }
    return {way: sorted(tasks) for way, tasks in found.items() if tasks}


def untried_tests(case: Case) -> set[str]:
    """Only the grader has right code to try a test on, and `progress()` says so."""
    return set(re.findall(r"Task (\S+) is a test, and cannot be tried", case.progress))


def lost_to_hidden_checks(case: Case, seed: int) -> set[str]:
    """In a lesson that `progress()` says is broken, a hidden check may find more of that fault."""
    if not (broken := re.search(r"Next: mend (\d+)_", case.progress)):
        return set()
    failures = grade(case.packed, Rules(f"kernel {seed}")).failures
    shared = {f"test_{check.name}" for check in CHECKS}
    lost = {check.task for check in failures if TASKS[check.task].step == int(broken[1])}
    return lost - {check.task for check in failures if check.name in shared}


def _with_full_marks(files: dict[str, bytes], seed: int) -> set[str]:
    scores = grade(files, Rules(f"kernel {seed}")).scores or {}
    return {id for id, points in scores.items() if points == TASKS[id].points}


@cache  # most edits leave no trace in it
def _of_the_export(module: bytes) -> set[str]:
    return _with_full_marks({EXPORT: module}, 0)


@click.command(help=__doc__)
@click.option("--cases", default=300)
@click.option(
    "--first", default=43000, help="The first seed. Lower ones were used to improve the reader."
)
def main(cases: int, first: int) -> None:
    whole = tasks = refused = untried = hidden = disagreeing = 0
    for seed in tqdm(range(first, first + cases), mininterval=10):
        case = run_case(seed)
        whole += len(case.owed) == len(CORE_TASKS)
        tasks += len(case.owed)
        refused += case.export is None
        untried += bool(untried_tests(case))
        hidden += bool(lost_to_hidden_checks(case, seed))
        if found := disagreements(case, seed):
            disagreeing += 1
            print(f"case {seed}: {found} after {', '.join(case.edits)}", flush=True)
    print(f"{cases} cases. In {whole}, every check passed; {tasks} tasks were owed full marks.")
    print(f"{refused} were refused an export, and in {untried} a test could not be tried.")
    print(f"In {hidden}, a lesson that progress() said to mend also lost to a hidden check.")
    print(f"{disagreeing} disagree.")
    raise SystemExit(disagreeing > 0)


if __name__ == "__main__":
    main()
