"""The lessons keep to the form that the build, the loader and the learner rely on."""

import ast
import re
from pathlib import Path

import nbformat
import pytest

from minne_lab.steps import STEPS, TASKS

ROOT = Path(__file__).parents[2]
each_step = pytest.mark.parametrize("step", STEPS.values(), ids=lambda step: step.notebook)


def lesson(step):
    return nbformat.read(ROOT / f"course/{step.notebook}.ipynb", nbformat.NO_CONVERT)


def tagged(step, *tags):
    return [cell for cell in lesson(step).cells if set(tags) & set(cell.metadata.get("tags", []))]


@each_step
def test_a_lesson_is_valid_and_stored_without_outputs(step):
    notebook = lesson(step)
    nbformat.validate(notebook)
    assert notebook.nbformat_minor == 5
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)


@each_step
def test_each_task_has_one_check_cell(step):
    checks = [c.source for c in lesson(step).cells if c.source.startswith("check(")]
    tasks = [task for task in TASKS.values() if task.step == step.number]
    assert checks == [f'check("{task.id}")' for task in tasks]


@each_step
def test_each_definition_of_the_step_has_one_answer_cell(step):
    imports = [ast.parse(cell.source).body[0] for cell in tagged(step, "answer")]
    (module,) = {node.module for node in imports}
    source = (ROOT / "solution" / f"{module.replace('.', '/')}.py").read_text(encoding="utf-8")
    defined = re.findall(r"(?m)^(?:def|class) (\w+)", source)
    assert sorted(alias.name for node in imports for alias in node.names) == sorted(defined)


@each_step
def test_only_cells_that_the_build_replaces_import_the_solution(step):
    importing = [c for c in lesson(step).cells if re.search(r"(from|import) minne\b", c.source)]
    assert importing == tagged(step, "answer", "given", "setup")


@each_step
def test_a_lesson_has_a_prediction_a_picture_and_interview_questions(step):
    cells = {cell.id: cell.source for cell in lesson(step).cells}
    assert "".join(cells.values()).count("**Predict:**") == 1
    assert cells["picture"].startswith("pictures.")
    assert cells["interview"].count("<details>") in (2, 3)


def test_the_headings_give_the_real_points_and_three_hours():
    minutes = 0
    for step in STEPS.values():
        title = nbformat.read(ROOT / f"starter/{step.notebook}.ipynb", 4).cells[0].source
        stated = re.search(r"(\d+) minutes · (\d+) points", title)
        tasks = [task for task in TASKS.values() if task.step == step.number and not task.stretch]
        assert int(stated[2]) == sum(task.points for task in tasks)
        minutes += int(stated[1])
    assert minutes == 180
