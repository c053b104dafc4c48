"""An optional step changes nothing until a class names it."""

import json
from dataclasses import replace

import pytest

from benchmarks.verdicts import compared
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.engine.planting import notebooks_with
from minne_lab.notebooks.work import read_work
from minne_lab.steps import STEPS
from tests.support import RULES, SOLUTIONS, starter


def test_optional_lessons_in_a_hand_in_change_no_mark_and_no_remark():
    required = notebooks_with("older-fact-wins", "forget-leaves-facts")
    without = grade(required, RULES)
    assert 50 < without.score < 100
    for optional in (starter(), notebooks_with(steps=STEPS)):
        found = grade(optional | required, RULES)
        assert replace(found, failures=()) == replace(without, failures=())


def test_named_steps_count_and_untouched_ones_earn_nothing():
    rules = replace(RULES, steps=tuple(STEPS))
    done = grade(notebooks_with(steps=STEPS), rules)
    assert (done.score, done.doubts) == (rules.max_score, ())
    untouched = grade(starter() | notebooks_with(), rules)
    assert (untouched.score, untouched.doubts, untouched.passed) == (100, (), True)


def test_a_missing_optional_lesson_leaves_the_verdict_as_it_is():
    stale = notebooks_with("older-fact-wins")
    assert grade(stale, replace(RULES, steps=tuple(STEPS))).passed is False


@pytest.mark.parametrize("name", ["plain", "own_design"])
def test_work_from_the_starter_alone_gets_40_on_any_seed(name, pytestconfig):
    source = (SOLUTIONS / "part_two" / f"{name}.py").read_text(encoding="utf-8")
    for seed in range(pytestconfig.getoption("seeds")):
        result = grade({"memory.py": source.encode()}, Rules(f"{name} {seed}", (7, 8)))
        assert (result.score, result.doubts) == (40, ())
    assert {one.notebook for one in compared(source, result).values()} == {"passed"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["plain", "own_design"])
def test_work_on_the_released_lessons_gets_60_on_any_seed(name, pytestconfig):
    source = (SOLUTIONS / "window" / f"{name}.py").read_bytes()
    for seed in range(pytestconfig.getoption("seeds")):
        rules = Rules(f"{name} {seed}", (7, 8, 9), released=(3, 4, 5))
        result = grade({"memory.py": source}, rules)
        assert (result.score, result.doubts) == (60, ())


@pytest.mark.parametrize("name", ["plain", "own_design"])
def test_work_on_lesson_10_gets_20_on_any_seed(name, pytestconfig):
    source = (SOLUTIONS / "window" / f"{name}.py").read_bytes()
    source += b"\n\n# %% Minne step 10: Search by meaning\n"
    source += (SOLUTIONS / "meaning" / f"{name}.py").read_bytes()
    for seed in range(pytestconfig.getoption("seeds")):
        result = grade({"memory.py": source}, Rules(f"{name} {seed}", (10,), released=(3, 4, 5)))
        assert (result.score, result.doubts) == (20, ())


def test_the_cosine_of_an_earlier_lesson_7_begins_no_lesson_10():
    files = notebooks_with(steps=[7])
    notebook = json.loads(files["07_disk.ipynb"])
    source = "def cosine(one, other):\n    return 1\n\ndef fused(one, other):\n    return one"
    notebook["cells"].append({"cell_type": "code", "id": "answer-cosine", "source": source})
    work = read_work(files | {"07_disk.ipynb": json.dumps(notebook).encode()})
    assert set(work.begun) == {1, 2, 3, 4, 5, 6, 7}


def test_given_code_begins_no_lesson():
    assert read_work(starter()).begun == set()


def test_part_two_keeps_its_marks_without_names_metadata_or_the_given_decorators():
    files = {}
    for number, data in enumerate(notebooks_with(steps=STEPS).values()):
        notebook = json.loads(data)
        for cell in notebook["cells"]:
            if cell["id"] == "answer-diskmemory":
                cell["source"] = cell["source"].replace("    @in_turn\n", "")
            cell["metadata"] = {}
        files[f"copy {99 - number}.ipynb"] = json.dumps(notebook | {"metadata": {}}).encode()
    assert grade(files, Rules("bare", (7, 8, 9, 10))).score == 80
