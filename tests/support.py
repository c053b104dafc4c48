"""Hand-ins to test with, and ways to run the commands."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from sqlalchemy import URL

from minne_grader import kit
from minne_grader.disk import write_files
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.engine.planting import notebooks_with
from minne_grader.filling import filled_files
from minne_grader.limits import Limits
from minne_grader.sandbox.launcher import launcher
from minne_grader.sandbox.patience import Patience
from minne_grader.sandbox.proxy import StudentCode
from minne_lab.checking.trial import Trial
from minne_lab.notebooks.loader import program_of
from minne_lab.notebooks.work import read_work
from minne_lab.steps import CORE, STEPS
from tests.forking import forked

SECONDS = 400
RULES = Rules("a seed for tests")
SOLUTIONS = Path(__file__).parent / "solutions"
NAMES = {number: f"{step.notebook}.ipynb" for number, step in STEPS.items() if number in CORE}
THREE_WEEKS = """[[assignment]]
name = "week1"
lessons = "1-3"
due = 2027-03-04 23:59:00

[[assignment]]
name = "week2"
lessons = "4-5"
release = "3"
due = 2027-03-11 23:59:00

[[assignment]]
name = "week3"
lessons = "6"
release = "3-5"
"""


class Notebooks:
    """Six notebooks to edit as a student would. They are right unless others are given."""

    def __init__(self, files=None):
        files = files or _filled()
        self.steps = {step: json.loads(files[name]) for step, name in NAMES.items()}
        for notebook in self.steps.values():
            for cell in notebook["cells"]:
                cell["source"] = "".join(cell["source"])

    def cells(self, step):
        return self.steps[step]["cells"]

    def cell(self, step, id="answer-memory"):
        return next(cell for cell in self.cells(step) if cell.get("id") == id)

    def insert(self, step, source, after=None, kind="code"):
        cells = self.cells(step)
        at = cells.index(self.cell(step, after)) + 1 if after else len(cells)
        cells.insert(at, {"cell_type": kind, "metadata": {}, "source": source})
        return self

    def replace(self, step, old, new):
        (cell,) = (
            c for c in self.cells(step) if old in c["source"] and "answer" in c.get("id", "")
        )
        cell["source"] = cell["source"].replace(old, new, 1)
        return self

    def start_with(self, step, function, line):
        """Put a line first in a function's body."""
        (cell,) = (
            cell
            for cell in self.cells(step)
            if f"def {function}(" in cell["source"] and cell.get("id", "").startswith("answer-")
        )
        at = cell["source"].index("### BEGIN SOLUTION", cell["source"].index(f"def {function}("))
        cell["source"] = f"{cell['source'][:at]}{line}  {cell['source'][at:]}"
        return self

    def strip_metadata(self):
        for notebook in self.steps.values():
            notebook["metadata"] = {}
            for cell in notebook["cells"]:
                cell["metadata"] = {}
                cell.pop("id", None)
        return self

    def files(self):
        return {
            NAMES[step]: json.dumps(notebook, ensure_ascii=False, indent=1).encode()
            for step, notebook in self.steps.items()
        }

    def grade(self, rules=RULES):
        return grade(self.files(), rules)


@cache
def _filled():
    return filled_files()


def starter():
    return kit.files_under(kit.STARTER, "*.ipynb")


@contextmanager
def student_code(source, **limits):
    """What a private check gets as `student`."""
    program = program_of(read_work({"a.py": source}))
    with closing(StudentCode(program, {}, Patience(Limits(**limits)), launcher())) as code:
        yield Trial(code)


def write_class(folder, students):
    for student, files in students.items():
        write_files(folder / student, files)
    return folder


def environment(**extra):
    return os.environ | {"PATH": kit.path_with_scripts()} | extra


def run(module, *arguments, cwd=None, code=0, **env):
    arguments = list(map(str, arguments))
    if env.keys() <= {"PYTHONPATH"}:
        ended, output = forked(module, arguments, cwd, environment(**env), SECONDS)
    else:  # Python reads the other variables only as it starts
        command = [sys.executable, "-m", module, *arguments]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        done = subprocess.run(command, cwd=cwd, env=environment(**env), timeout=SECONDS, **options)
        ended, output = done.returncode, done.stdout
    assert ended == code, output
    assert "Traceback" not in output, output
    return output


def minne(*arguments, **options):
    return run("minne_grader", *arguments, **options)


def nbgrader(folder, *arguments, **options):
    return run("nbgrader", *arguments, cwd=folder, **options)


def results(folder):
    stored = json.loads((folder / "results.json").read_bytes())
    return {student["id"]: student for student in stored["students"]}


def results_stored(folder):
    """So far, in a run that may still be going on."""
    if not (path := folder / ".minne/ledger.db").exists():
        return 0
    with closing(sqlite3.connect(path)) as ledger:
        return ledger.execute("SELECT count(*) FROM events WHERE kind = 'Graded'").fetchone()[0]


def scores(folder):
    return {id: student["score"] for id, student in results(folder).items()}


def gradebook(folder):
    from minne_grader.classroom.edge.gradebook import api

    return api.Gradebook(URL.create("sqlite", database=str(folder / "gradebook.db")), "minne")


def mark_written(folder, student, points, comment=None):
    with gradebook(folder) as book:
        place = "task-6-3", "06_evaluation", "minne", student
        book.find_grade(*place).manual_score = points
        book.find_comment(*place).manual_comment = comment
        book.db.commit()


def override(folder, student, task, points):
    with gradebook(folder) as book:
        cell, notebook = f"task-{task.replace('.', '-')}", STEPS[int(task[0])].notebook
        book.find_grade(cell, notebook, "minne", student).manual_score = points
        book.db.commit()


def first_lesson(*mistakes):
    return {NAMES[1]: notebooks_with(*mistakes)[NAMES[1]]}
