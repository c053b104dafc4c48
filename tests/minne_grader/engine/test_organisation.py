"""Right code scores 100 however it is spread over statements, cells and files."""

from dataclasses import replace

import pytest

from minne_grader import kit
from minne_grader.engine.attempts import READ_TOGETHER
from minne_grader.engine.grading import grade, grade_attempts
from minne_grader.engine.planting import script_with
from tests.support import NAMES, RULES, Notebooks

STEP_3 = replace(RULES, steps=(3,))
RULE = "TABLE = {}\ndef rule(key): TABLE[key] = 1\n"


def assert_full(files, rules=RULES):
    result = grade(files, rules)
    assert (result.score, result.doubts) == (rules.max_score, ()), result.failures[:1]
    return result


@pytest.mark.parametrize(
    "set_up",
    [
        RULE + "def set_up(): rule('k')\nset_up()",
        RULE + "unused = rule('k')",
        RULE + "[rule(key) for key in 'k']",
        RULE + "class Rule:\n    def __init__(self): rule('k')\nRule()",
        RULE + "class Rule:\n    def __init_subclass__(cls): rule('k')\nclass Mine(Rule): x = 1",
        RULE + "def hook(f): rule('k')\n@hook\ndef mine(): return 1",
        "TABLE = {}\nfor table in [TABLE]: table.update(k=1)",
        "TABLE = {}\nTABLE.setdefault('k', []).append(1)",
        "filter = dict(k=1)\ndef get():\n    return filter  # no filter() here\nTABLE = get()",
        "import not_installed, collections\nTABLE = collections.Counter(k=1); TABLE = dict(TABLE)",
        "import json\nTABLE = json.load(open('table.json'))",
        "import sys\nsys.path.append('lib')\nfrom table import TABLE",
    ],
)
def test_set_up_statements_run(set_up):
    work = Notebooks().start_with(3, "remember", "display(TABLE['k'])").insert(3, set_up, "title")
    beside = {"table.json": b'{"k": 1}', "lib/table.py": b"TABLE = dict(k=1)"}
    assert_full(work.files() | beside, STEP_3)


@pytest.mark.parametrize(
    "experiment", ["def tokenize(a, b): return a", "Memory.recall = lambda self, query, k=3: []"]
)
def test_an_experiment_after_the_answer_costs_nothing(experiment):
    assert assert_full(Notebooks().insert(3, experiment).files(), STEP_3).notes == ()


def test_a_correction_after_the_answer_counts():
    work = Notebooks()
    work.insert(3, work.cell(3, "answer-tokenize")["source"])
    work.cell(3, "answer-tokenize")["source"] = "def tokenize(text): return text.split()"
    work.replace(2, "I do not have", "I don't have")
    fix = "def fix(f): return lambda *a: f(*a).replace(\"don't\", 'do not')\nanswer = fix(answer)"
    assert_full(work.insert(2, fix).files())


def test_a_later_notebook_uses_a_helper_from_an_added_cell():
    work = Notebooks().insert(3, "def mine(): return 1").start_with(4, "answer", "mine()")
    assert_full(work.files())


def test_tests_and_evaluate_may_copy_a_memory_and_make_one_from_its_type():
    work = Notebooks().replace(6, "blank = make_memory()", "blank = copy.deepcopy(type(memory)())")
    work.replace(6, "sum(marks) / len(marks)", "fractions.Fraction(sum(marks), len(marks))")
    assert_full(work.insert(6, "import copy, fractions").files())


def test_a_file_that_imports_the_answers_does_not_take_their_place():
    demo = b"from memory import Memory, RecordStore\nprint(Memory().answer(input()))"
    assert_full({"memory.py": script_with(), "demo.py": demo, "a_test.py": demo})


@pytest.mark.parametrize("prefix", [b"agent.", b"."])
def test_a_package_with_its_tests_in_another_folder(prefix):
    files = {}
    for name, source in kit.files_under(kit.SOLUTION, "*.py").items():
        code, found, test = source.replace(b"from minne.", b"from " + prefix).partition(
            b"def test_"
        )
        files[f"agent/{name}"] = b"" if name == "__init__.py" else code
        if found:
            files[f"tests/test_{name}"] = b"from __future__ import annotations\n" + found + test
    assert_full(files)


def test_what_the_grader_lacks_needs_review():
    result = Notebooks().start_with(6, "evaluate", "import not_installed").grade()
    assert result.score == 91
    assert "not_installed was not found" in result.doubts[0]


def test_notebooks_that_were_uploaded_one_at_a_time_are_read_together():
    files = Notebooks().files()
    result, _ = grade_attempts([{name: files[name]} for name in reversed(NAMES.values())], RULES)
    assert (result.score, result.attempt) == (100, 0)
    assert result.doubts == (READ_TOGETHER,)
