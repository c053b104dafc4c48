"""The lessons run in a real kernel: finished, and as the learner first gets them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from minne_grader.disk import write_files
from minne_grader.filling import filled_files
from minne_lab.checking.runner import word_for
from minne_lab.steps import STEPS, TASKS

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]

# As on a student's machine, the kit cannot be imported and minne_lab is the folder's own.
WITHOUT_THE_KIT = """
import os, sys
sys.modules["minne"] = sys.modules["minne_grader"] = None
assert os.path.samefile(__import__("minne_lab").__path__[0], "minne_lab")
"""


def test_nbval_passes_every_lesson_on_the_reference():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--nbval-lax"]
    done = subprocess.run(
        [*command, "--nbval-current-env", *(f"course/{s.notebook}.ipynb" for s in STEPS.values())],
        cwd=ROOT,
        env={**os.environ, "NBGRADER_EXECUTION": "autograde"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("state", ["not started", "passed"])
@pytest.mark.parametrize("step", STEPS.values(), ids=lambda step: step.notebook)
def test_the_starter_runs_to_the_end_untouched_and_filled_in(step, state, tmp_path, monkeypatch):
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
    folder = shutil.copytree(ROOT / "starter", tmp_path / "my course")
    write_files(folder, filled_files(steps=STEPS) if state == "passed" else {})
    notebook = nbformat.read(folder / f"{step.notebook}.ipynb", 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(WITHOUT_THE_KIT))

    NotebookClient(notebook, timeout=60, resources={"metadata": {"path": str(folder)}}).execute()

    outputs = {cell.id: cell.get("outputs", []) for cell in notebook.cells}
    for task in (task for task in TASKS.values() if task.step == step.number):
        shown, word = outputs[task.cell_id][0].data, word_for(task, state)
        assert shown["text/plain"].splitlines()[0].endswith(word) and word in shown["text/html"]
    assert "points so far" in outputs["progress"][0].data["text/plain"]
    assert ("No picture yet" in outputs["picture"][0].data["text/plain"]) == (state != "passed")
    assert not [out for cell in outputs.values() for out in cell if out.get("name") == "stderr"]
