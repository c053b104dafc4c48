"""The lessons keep to the form that the build, the loader and the learner rely on."""

import ast
import re
from itertools import takewhile
from pathlib import Path

import nbformat
import pytest

from minne_lab.steps import CORE, CORE_TASKS, STEPS, TASKS
from tests.support import Notebooks, starter

ROOT = Path(__file__).parents[2]
WITH_CODE_TO_WRITE = [id for id in CORE_TASKS if id not in ("5.3", "6.2")]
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
    named = [alias.name for node in imports for alias in node.names]
    stretch_helpers = {name for task in TASKS.values() for name in task.helpers} - set(named)
    assert sorted(named) == sorted(name for name in defined if name not in stretch_helpers)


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
    for step in (STEPS[number] for number in CORE):
        title = nbformat.read(ROOT / f"starter/{step.notebook}.ipynb", 4).cells[0].source
        stated = re.search(r"(\d+) minutes · (\d+) points", title)
        tasks = [task for task in TASKS.values() if task.step == step.number and not task.stretch]
        assert int(stated[2]) == sum(task.points for task in tasks)
        minutes += int(stated[1])
    assert minutes == 180


@each_step
def test_a_lesson_ends_with_the_progress_and_a_way_to_hand_in(step):
    code = [cell.source for cell in lesson(step).cells if cell.cell_type == "code"][-3:]
    assert any(source.endswith("\nprogress()") for source in code)
    assert any(source.startswith("# hand_in()") for source in code)


@pytest.mark.parametrize("step", [STEPS[number] for number in CORE], ids=lambda step: step.notebook)
def test_no_comment_is_cut_off_in_a_window_of_900_px(step):
    code = "\n".join(cell.source for cell in lesson(step).cells if cell.cell_type == "code")
    assert [line for line in code.split("\n") if "# " in line and len(line) > 58] == []


@pytest.mark.parametrize("task", WITH_CODE_TO_WRITE)
def test_only_a_hint_or_a_sibling_task_lies_between_the_code_and_its_check(task):
    ids = [cell.id for cell in lesson(STEPS[TASKS[task].step]).cells]
    above = ids[: ids.index(TASKS[task].cell_id)][::-1]
    between = list(takewhile(lambda id: not id.startswith(("answer-", "stretch-")), above))
    assert len(between) <= 3 and "picture" not in between


def test_the_starter_has_no_stub_of_a_stretch_task():
    cells = nbformat.read(ROOT / "starter/04_consolidation.ipynb", 4).cells
    assert not any("def claims_in" in cell.source for cell in cells)


def test_stretch_work_in_its_own_cell_gets_full_marks():
    """The learner's way: plain answers above, and better copies of them under the stretch tasks."""
    work, fresh = Notebooks(), Notebooks(starter())
    work.steps[4] = fresh.steps[4]
    for id in ("answer-fact_in", "answer-key_asked_by"):
        work.cell(4, id)["source"] = Notebooks().cell(4, id)["source"]
    work.cell(4)["source"] = PLAIN_MEMORY
    better_tokenize = work.cell(3, "answer-tokenize")["source"]
    work.replace(3, 'unicodedata.normalize("NFC", text)', "text")
    plain = work.grade()
    assert all(plain.scores[t.id] == t.points for t in CORE_TASKS.values() if not t.stretch)
    assert plain.scores["3.3"] < 2 and plain.scores["4.3"] < 10 and not plain.doubts

    work.cell(3, "stretch-3-3")["source"] = better_tokenize
    work.cell(4, "stretch-4-3")["source"] = Notebooks().cell(4)["source"]
    stretched = work.grade()
    assert (stretched.score, stretched.doubts) == (100, ())


PLAIN_MEMORY = """
class Memory(Base):
    def consolidate(self):
        self.facts = {}
        for one in self.episodes:
            if fact := fact_in(one["text"]):
                source = {"session": one["session"], "episode": one["id"], "time": one["time"]}
                self.facts[fact[0]] = {"value": fact[1], **source}

    def answer(self, question):
        if (key := key_asked_by(question)) in self.facts:
            return self.facts[key]["value"]
        found = self.recall(" ".join(set(tokenize(question)) - STOP_WORDS))
        return found[0]["text"] if found else "vet inte"
"""
