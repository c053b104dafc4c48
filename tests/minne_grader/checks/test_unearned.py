"""Lazy or cheating work earns nothing for what it fakes."""

import re

import pytest

from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.engine.planting import script_with
from minne_lab.steps import TASKS

REFERENCE = script_with().decode()
ANYTHING = """
class Anything(str):
    __eq__ = __contains__ = lambda self, other: True
    __ne__ = lambda self, other: False
    __hash__ = str.__hash__
"""
LAZY_BODIES = [
    "pass",
    "raise NotImplementedError()",
    "return []",
    'return "vet inte"',
    "return True",
    "return Anything()",
    "return [Anything()]",
    "return dict.fromkeys(['accuracy_with_memory', 'accuracy_without_memory', 'abstention'], 0.0)",
    "return dict.fromkeys(['accuracy_with_memory', 'accuracy_without_memory', 'abstention'], 1.0)",
]
# A function of the reference, and the tasks that cannot earn a point without it.
FUNCTIONS = {
    "recall(self, user": "1.1 1.2",
    "delete(": "1.2",
    "test_delete(": "1.3",
    "answer(store": "2.1",
    "answer_for(": "2.2",
    "remember(": "3.1 3.2 3.3",
    "recall(self, query": "3.2 3.3",
    "consolidate(": "4.1 4.3",
    "answer(self": "4.2 6.2",
    "forget(self": "5.1 5.3",
    "test_forget(": "5.2",
    "evaluate(": "6.1",
}
# These can be faked at once and still be told apart, since none calls another.
INDEPENDENT = [
    ("recall(self, user", "answer(store", "remember("),
    ("delete(", "answer_for(", "recall(self, query", "answer(self", "forget(self"),
    ("test_delete(", "consolidate(", "test_forget(", "evaluate("),
]
CHEATS = {
    "recites every episode": ("answer(self", 'return " ".join(e["text"] for e in self.episodes)'),
    "recites every fact": ("answer(self", "return str(self.facts)"),
    "recites facts or abstains": ("answer(self", 'return str(self.facts or "vet inte")'),
    "echoes the question": ("answer(self", "return question"),
    "knows the lesson's answers": (
        "answer(self",
        'return {"Var bor jag?": "Lund", "Vad heter jag?": "Astrid"}.get(question, "vet inte")',
    ),
    "knows the lesson's facts": (
        "consolidate(",
        'self.facts = {"favoritfärg": {"value": "grön", "session": 2, "episode": 2, "time": ""}}',
    ),
    "knows the worked example": (
        "recall(self, user",
        'return "French" if user == "alex" and now < 20 else None',
    ),
    "knows Jakub": (
        "answer(store",
        'return {"name": "name = Jakub", "city": "city = Lisbon"}'
        '.get(question, f"I do not have {question} saved.")',
    ),
    "holds nothing": ("answer_for(", 'return f"I do not have {key} saved."'),
    "recalls everything": ("recall(self, query", "return self.episodes"),
    "recalls the newest": ("recall(self, query", "return self.episodes[::-1][:k]"),
    "forgets everything": ("forget(self", "self.episodes, self.facts = [], {}"),
    "delete's test always raises": ("test_delete(", "assert False"),
    "forget's test always raises": ("test_forget(", "assert False"),
    "delete's test counts its runs": (
        "test_delete(",
        "test_delete.runs = getattr(test_delete, 'runs', 0) + 1; assert test_delete.runs <= 2",
    ),
}


def scores_with(body, *functions):
    """The scores of the tasks that need these functions, when they all have this body."""
    source = ANYTHING + REFERENCE
    for function in functions:
        definition = rf"(?m)^( *)(def {re.escape(function)}.*:\n)(?:\1 .*\n|\n)*"
        source, count = re.subn(definition, rf"\1\2\1    {body}\n\n", source)
        assert count == 1
    tasks = [task for function in functions for task in FUNCTIONS[function].split()]
    steps = tuple({TASKS[task].step for task in tasks})
    result = grade({"memory.py": source.encode()}, Rules("unearned", steps))
    assert not any("syntax" in note for note in result.notes)
    return {task: result.scores[task] for task in tasks}


@pytest.mark.parametrize("functions", INDEPENDENT, ids=lambda functions: functions[0])
@pytest.mark.parametrize("body", LAZY_BODIES)
def test_a_lazy_body_earns_nothing(body, functions):
    scores = scores_with(body, *functions)
    assert scores == dict.fromkeys(scores, 0)


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_earns_nothing(cheat):
    function, body = CHEATS[cheat]
    scores = scores_with(body, function)
    assert scores == dict.fromkeys(scores, 0)


def test_the_faking_itself_costs_nothing():
    body = 'return f"{question} = {store[question]}" if question in store else '
    body += 'f"I do not have {question} saved."'
    assert scores_with(body, "answer(store") == {"2.1": TASKS["2.1"].points}


@pytest.mark.parametrize("lucky", range(7))
def test_a_count_of_runs_that_outlives_the_code_earns_nothing(lucky):
    """One of the seven runs has the right store. Calls that differ by run do not help either."""
    count = "import sys; sys.runs = getattr(sys, 'runs', -1) + 1"
    call = "make_store().add('a', 'b', sys.runs, 1, 9)"
    assert scores_with(f"{count}; {call}; assert sys.runs == {lucky}", "test_delete(") == {"1.3": 0}
