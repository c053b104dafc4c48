"""Each known mistake loses points where it belongs, and is named as the cause."""

from dataclasses import replace
from functools import cache

import pytest

from benchmarks.verdicts import compared
from minne_grader.engine.catalogue import MISTAKES
from minne_grader.engine.diagnosis import likely_causes, signatures, symptoms
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.engine.planting import notebooks_with, script_with
from minne_lab.steps import CORE, TASKS

pytestmark = pytest.mark.slow

RULES = Rules("not the seed of the signatures")
OUT_OF_DATE = "Run: minne build"
CLASSICS = {
    "older-fact-wins": "a later statement replaces an earlier one",
    "recalls-forgotten-episode": "recall never returns a forgotten episode",
    "no-vet-inte": "with no fact and no episode, the answer is `vet inte`",
}


@cache
def graded(name):
    step = MISTAKES[name].step
    return grade(
        {"memory.py": script_with(name)}, RULES if step in CORE else replace(RULES, steps=(step,))
    )


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_costs_in_its_own_step(name):
    result, step = graded(name), MISTAKES[name].step
    assert result.doubts == ()
    lost = {TASKS[id].step for id, score in result.scores.items() if score < TASKS[id].points}
    assert min(lost, default=None) == step
    assert {TASKS[c.task].step for c in result.failures if not c.blocked_by} == {step}
    assert all(check.message for check in result.failures)


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_named(name):
    failures = graded(name).failures
    assert signatures().get(name) == symptoms(failures), OUT_OF_DATE
    assert likely_causes(failures) == (name,)


@pytest.mark.parametrize("name", MISTAKES)
def test_the_notebook_gives_the_graders_verdict_on_each_task(name):
    verdicts = compared(script_with(name).decode(), graded(name))
    assert {id: verdict for id, verdict in verdicts.items() if verdict.disagrees} == {}


def test_no_signature_is_left_over():
    assert sorted(signatures()) == sorted(MISTAKES), OUT_OF_DATE


@pytest.mark.parametrize("name", CLASSICS)
def test_the_feedback_names_a_classic_mistake_in_notebooks(name):
    result = grade(notebooks_with(name), RULES)
    assert result.scores == graded(name).scores
    assert CLASSICS[name] in [check.title for check in result.failures if not check.blocked_by]
    assert result.causes == (name,)


def test_several_mistakes_are_all_named():
    names = ("live-at-expiry", "k-is-ignored", *CLASSICS)
    result = grade({"memory.py": script_with(*names)}, RULES)
    assert set(likely_causes(result.failures)) == set(names)


def test_an_edit_that_does_not_apply_raises():
    with pytest.raises(ValueError, match="does not apply"):
        notebooks_with("last-added-wins", "lowest-version-wins")
