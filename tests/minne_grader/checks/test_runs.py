"""Generated runs: what they cover, how they cross to the sandbox, and how they shrink."""

import unicodedata
from dataclasses import replace
from itertools import product

import pytest

from minne.consolidation import claims_in, fact_in
from minne.swedish import is_plain_value
from minne_grader.checks.runs import drawn
from minne_grader.checks.shrinking import shrunk
from minne_grader.checks.test_4_consolidation import each_key_and_value, each_question, statements
from minne_grader.checks.test_5_forget import with_forgetting
from minne_grader.checks.values import MARKS
from minne_grader.engine.grading import grade
from minne_grader.engine.planting import edited, script_with
from minne_grader.limits import Limits
from minne_grader.sandbox.process import Process
from minne_lab.checking.transcript import Mismatch
from minne_lab.checking.trial import Trial
from tests.support import RULES

ADD = "self.records.append("


def graded(step, *edits, **limits):
    (source,) = edited([script_with().decode()], list(edits))
    rules = replace(RULES, steps=(step,), limits=Limits(**limits))
    return grade({"memory.py": source.encode()}, rules)


def test_a_run_depends_on_the_seed_and_its_number_alone():
    first = drawn("a", with_forgetting, 0)
    assert first == drawn("a", with_forgetting, 0)
    assert first not in (drawn("b", with_forgetting, 0), drawn("a", with_forgetting, 1))


def test_the_marks_are_of_every_class_but_the_connectors():
    assert set(map(unicodedata.category, MARKS)) == {"Pd", "Ps", "Pe", "Pi", "Pf", "Po"}


def test_shrinking_leaves_only_what_the_failure_needs():
    def fails(numbers):
        return 7 in numbers and max(numbers) >= 50

    assert shrunk(list(range(100)), fails, lambda n: [n - 1] * (n > 7)) == [7, 50]


def test_a_run_crosses_as_one_message(monkeypatch):
    sizes, request = [], Process.request

    def counted(self, message, *more):
        sizes.append(len(message[1]) if message[0] == "run" else 1)
        return request(self, message, *more)

    monkeypatch.setattr(Process, "request", counted)
    assert graded(1).score == 15
    assert sum(sizes) > 5 * len(sizes)


def test_right_code_that_is_too_slow_for_one_message_loses_nothing():
    slow = f"__import__('time').sleep(0.1 * (value in (100, 101, 102, 103))); {ADD}"
    result = graded(1, (ADD, slow), call_seconds=0.4)
    assert (result.score, result.doubts) == (15, ())


def test_a_hang_inside_a_run_is_blamed_on_its_own_call():
    result = graded(1, (ADD, f"while version == 100: pass\n        {ADD}"), call_seconds=0.4)
    assert {check.message for check in result.failures} == {"add did not finish in time."}


def test_a_cause_is_not_named_for_another_fault_at_the_same_call():
    local = "datetime.now().replace(tzinfo=timezone.utc).isoformat()"
    result = graded(3, ("datetime.now(timezone.utc).isoformat()", local))
    assert [check.name for check in result.failures] == ["test_time_defaults_to_now"]
    assert result.causes == ()


def test_expect_compares_floats_as_floats():
    trial = Trial(None)
    trial.expect(0.14657676168865347, 0.14657676168865344)
    trial.expect({"rates": [0.1 + 0.2, 0.1 + 0.2 - 0.3]}, {"rates": [0.3, 0]})
    for got, expected in [(0.1466, 0.14657), (1.7e9 + 0.5, 1.7e9), (2**60, 2**60 + 1), ("1", 1.0)]:
        with pytest.raises(Mismatch):
            trial.expect(got, expected)


@pytest.mark.parametrize("draw", [each_key_and_value, statements, each_question, with_forgetting])
def test_the_references_stretch_rules_never_change_what_the_table_says(draw):
    for seed, number in product(range(40), range(6)):
        for text in {c.args[1] for c in drawn(str(seed), draw, number) if c.name == "remember"}:
            by_the_table = [(*fact, False)] if (fact := fact_in(text)) else []
            assert claims_in(text) == by_the_table, text
            assert not fact or is_plain_value(fact[1]), text
