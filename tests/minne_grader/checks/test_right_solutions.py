"""A check that fails a right solution is a fault in the check."""

import pytest

from benchmarks.verdicts import compared
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.engine.planting import edited, notebooks_with, script_with
from minne_lab.steps import TASKS
from tests.support import SOLUTIONS


def solution(name):
    return {"memory.py": (SOLUTIONS / f"{name}.py").read_bytes()}


@pytest.mark.parametrize("name", ["overlap", "indexed", "okapi", "incremental", "sentences"])
def test_a_right_solution_scores_100_on_any_seed(name, pytestconfig):
    for seed in range(pytestconfig.getoption("seeds")):
        result = grade(solution(name), Rules(f"{name} {seed}"))
        assert (result.score, result.failures, result.passed) == (100, (), True), seed


def test_the_reference_scores_100_as_notebooks_and_as_one_file():
    for files in (notebooks_with(), {"memory.py": script_with()}):
        result = grade(files, Rules("reference"))
        assert (result.score, result.doubts, result.passed) == (100, (), True)


def test_the_unmarked_rules_earn_their_85_points_and_pass():
    result = grade(solution("unmarked"), Rules("unmarked"))
    assert all(TASKS[check.task].stretch for check in result.failures)
    assert 85 <= result.score <= 86
    assert result.passed


def test_a_beginner_earns_every_required_point_and_passes():
    result = grade(solution("beginner"), Rules("beginner"))
    assert {check.task for check in result.failures} == {"3.3", "4.3"}
    assert result.passed


# Other choices that the contract leaves to the student, as edits to the reference.
CHOICES = {
    "a time without its zone": ("datetime.now(timezone.utc)", "datetime.utcnow()"),
    "ids that skip": ("self.next_id += 1", "self.next_id += 10"),
    "values in capitals": ('{"value": value,', '{"value": value.upper(),'),
    "fixed questions fall back": ('key in ("namn", "gillar", "favoritfärg", "bor")', "False"),
    "recall gives copies": ("[self.episodes[i] for", '[{**self.episodes[i], "score": 1} for'),
    "rounded rates": ("sum(marks) / len(marks)", "round(sum(marks) / len(marks), 2)"),
    "forget consolidates": (
        '{key: fact for key, fact in self.facts.items() if fact["session"] != session}',
        "{}; self.consolidate()",
    ),
    "remember consolidates": (
        "self.next_id += 1",
        'self.next_id += 1; getattr(self, "consolidate", int)()',
    ),
}


@pytest.mark.parametrize("choice", CHOICES)
def test_a_free_choice_costs_nothing(choice):
    (source,) = edited([script_with().decode()], [CHOICES[choice]])
    result = grade({"memory.py": source.encode()}, Rules(choice))
    assert (result.score, result.failures) == (100, ())
    assert {verdict.notebook for verdict in compared(source, result).values()} == {"passed"}
