"""The commands, flags and names of a release keep working."""

from importlib import import_module
from pathlib import Path

import pytest

from minne_grader.cli import main
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.engine.planting import notebooks_with

COMMANDS = Path(__file__).with_name("commands.txt").read_text().splitlines()  # as in 811af75


@pytest.mark.parametrize("line", COMMANDS)
def test_a_command_keeps_its_flags(line):
    name, *flags = line.split()
    parameters = main.commands[name].params
    assert set(flags) <= {flag for parameter in parameters for flag in parameter.opts}
    assert all(p.opts[0] in flags for p in parameters if p.required)


SHOWN = {
    "minne": "STOP_WORDS DiskMemory Memory RecordStore answer answer_for clauses evaluate "
    "test_delete test_forget",
    "minne_lab": "Agent build_on chat check export hand_in hint progress try_out",
    "minne_lab.endpoint": "connect",
    "minne_lab.made_up": "make_script",
    "minne_lab.reach": "reachable_text",
    "minne_lab.scripts": "SCRIPT ask session",
    "minne_lab.models": "Scripted Replayed recorded replay_tools",
    "minne_lab.tasks": "Step Task",
    "minne_lab.checking.trial": "Trial",
    "minne_lab.checking.memory_spy": "MemorySpy",
    "minne_grader.checks.support": "COLOUR HOME LIKES NAME PROFILE Form Words check holds "
    "holds_only owned tell texts values",
    "minne_grader.sandbox.lending": "LentFunction",
    "minne_grader.sandbox.proxy": "Remote StudentCode",
    "minne_grader.engine.grading": "grade",
    "minne_grader.engine.model": "Result Rules",
}


@pytest.mark.parametrize("module", SHOWN)
def test_the_names_that_a_manual_showed_are_there(module):
    assert [
        name for name in SHOWN[module].split() if not hasattr(import_module(module), name)
    ] == []


def test_private_checks_written_from_the_manual_run_unchanged():
    page = (Path(__file__).parents[2] / "docs/checks.md").read_text(encoding="utf-8")
    example = page.partition("```python\n")[2].partition("```")[0]
    others = """
from minne_grader.sandbox.lending import LentFunction

@check("7.1", "every fixture", 1, needs=("test_episodes_survive", "test_held_key"))
def test_all(student, memory, word, rng):
    assert student.call("tokenize", "A b") == ["a", "b"]
    assert memory.attribute("next_id") == memory.code.new("Memory").next_id == 1
    assert student.call("match_query", text := word()) and rng.random() < 1
    student.new("DiskMemory", "mine.db").remember(1, text)
    student.restart()
    assert text in student.new("DiskMemory", "mine.db").reachable_text()
    assert text.encode() in student.files("mine")["mine.db"]

@check("8.1", "a lent function")
def test_lent(student):
    assert student.call("memory_prompt", {}, [], 9, LentFunction(len)) == "No notes."
"""
    source = f'"PYTEST_DONT_REWRITE: or the pytest of this test would."\n{example}{others}'
    rules = Rules("private", (4, 7, 8), private_checks={"test_a.py": source.encode()})
    assert grade(notebooks_with(steps=(7, 8)), rules).score == 65
    wrong = grade(notebooks_with("older-fact-wins", steps=(7, 8)), rules)
    assert "An earlier home was given." in [check.message for check in wrong.failures]
