"""The checks' own bookkeeping: weights, prerequisites and values."""

import pytest

from minne_grader import kit
from minne_grader.engine.collecting import SHARED, collect
from minne_grader.engine.grading import grade
from minne_grader.engine.model import CheckResult, Rules
from minne_grader.engine.planting import edited, script_with
from minne_grader.engine.runner import Run
from minne_grader.engine.scoring import share_of
from minne_lab.checking.runner import run_task
from minne_lab.checking.trial import Trial
from minne_lab.steps import CHECKS, STEPS, TASKS


@pytest.mark.parametrize("scale", [0.5, 1, 100])
def test_weights_count_only_beside_each_other(scale):
    weights = {"a": 3 * scale, "b": scale}
    checks = [CheckResult(name, "2.1", "", weight, name == "a") for name, weight in weights.items()]
    assert share_of("2.1", Run(checks)) == 0.75


def test_a_prerequisite_is_an_earlier_check():
    session, earlier = collect({}), set()
    for item in session.items:
        assert set(session.marks[item.nodeid].needed) <= earlier, item.name
        earlier.add(item.name.partition("[")[0])


def test_pytest_runs_every_shared_check_and_a_hidden_one_for_each_task():
    session = collect({})
    shared = [item.name for item in session.items if item.path == SHARED]
    assert shared == [f"test_{check.name}" for check in CHECKS]
    hidden = {session.marks[item.nodeid].task for item in session.items if item.path != SHARED}
    assert hidden == set(TASKS)


def test_a_seed_changes_the_words_and_keeps_their_case_and_what_stands_between():
    text = "Hello, hello LUND 7!"
    assert Trial(None).text(text) == text
    first, second, town, number = Trial(None, "a seed").words(text)
    assert (first, number) == (f"{second.title()},", "7!")
    assert second.islower() and second != "hello" and town.isupper() and town.lower() != second
    assert Trial(None, "another seed").words(text)[1] != second


def test_students_get_no_line_of_an_answer():
    lab = "".join(data.decode() for data in kit.files_under(kit.LAB, "*.py").values())
    for step in STEPS.values():
        source = (kit.SOLUTION / f"{step.module}.py").read_text(encoding="utf-8")
        answers = [part.partition("### END")[0] for part in source.split("### BEGIN SOLUTION")[1:]]
        lines = [line.strip() for answer in answers for line in answer.split("\n")]
        assert [line for line in lines if len(line) > 50 and line in lab] == []


ID, SESSION = "self.next_id += 1", 'fact["session"] != '
STORE, MEMORY = 'record["expires"] > now', '"text": text,'
SUBTLE = {
    "strips the text": ("3.1", MEMORY, '"text": text.strip(),'),
    "cuts the text": ("3.1", MEMORY, '"text": text[:200],'),
    "keeps the last 100": ("3.1", ID, f"{ID}; del self.episodes[:-100]"),
    "takes k=0 for 3": ("3.2", "matches[:k]", "matches[: k or 3]"),
    "compares sessions by identity": ("5.1", 'episode["session"] !=', 'episode["session"] is not'),
    "passes over session 0": ("5.1", f"{SESSION}session", f"{SESSION}(session or 9)"),
    "rounds times": ("1.1", STORE, 'int(record["expires"]) > int(now)'),
    "passes over version 0": ("1.1", STORE, f'{STORE} and record["version"]'),
    "lowers the question": ("2.1", "if question in", "if (question := question.lower()) in"),
}  # fmt: skip


@pytest.mark.parametrize("fault", SUBTLE)
def test_a_fault_that_only_awkward_values_show_fails_in_both_places(fault):
    task, *edit = SUBTLE[fault]
    (source,) = edited([script_with().decode()], [edit])
    result = grade({"memory.py": source.encode()}, Rules(fault, (TASKS[task].step,)))
    assert result.scores[task] < TASKS[task].points
    exec(source, names := {})
    assert run_task(task, names).state == "failed"


def test_a_hidden_check_finds_what_the_notebook_does_not_ask():
    edit = "wanted = tokenize(query)", "wanted = tokenize(query); k = min(k, 6)"
    (source,) = edited([script_with().decode()], [edit])
    exec(source, names := {})
    assert run_task("3.2", names).state == "passed"
    for seed in "abc":
        failures = grade({"memory.py": source.encode()}, Rules(seed, (3,))).failures
        assert [check.name for check in failures] == ["test_many_queries"]
