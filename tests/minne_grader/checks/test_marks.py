"""The checks' own bookkeeping: points, prerequisites and messages."""

import ast

import pytest

from minne_grader import kit
from minne_grader.engine.model import Check, Rules
from minne_grader.engine.planting import script_with
from minne_grader.engine.runner import run_checks
from minne_grader.engine.scoring import _score
from minne_grader.sandbox.proxy import StudentCode
from minne_lab.notebooks.loader import program_of
from minne_lab.notebooks.work import read_work
from minne_lab.steps import TASKS


@pytest.fixture(scope="module")
def run():
    rules, work = Rules("marks"), read_work({"memory.py": script_with()})
    return run_checks(StudentCode(program_of(work), work.modules, rules.limits), rules)


@pytest.mark.parametrize("scale", [0.5, 1, 100])
def test_weights_count_only_beside_each_other(scale):
    weights = {"a": 3 * scale, "b": scale}
    checks = [Check(name, "2.1", "", weight, name == "a") for name, weight in weights.items()]
    assert _score("2.1", checks, Rules("")) == 0.75 * TASKS["2.1"].points


def test_a_prerequisite_is_an_earlier_check(run):
    earlier = set()
    for id, check in run.checks.items():
        needs = run.marks[id].needs
        assert set([needs] if isinstance(needs, str) else needs) <= earlier, check.name
        earlier.add(check.name.partition("[")[0])


@pytest.mark.parametrize("path", sorted(kit.CHECKS.glob("*.py")), ids=lambda path: path.name)
def test_every_message_is_a_literal(path):
    """The runner shows no other, since it could hold seeded values."""
    nodes = ast.walk(ast.parse(path.read_bytes()))
    asserts = [node for node in nodes if isinstance(node, ast.Assert)]
    assert [node.lineno for node in asserts if not isinstance(node.msg, ast.Constant)] == []
