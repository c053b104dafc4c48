"""Step 7's checks accept other designs, and find forgotten words wherever they are left."""

import re

import pytest

from benchmarks.verdicts import Verdict, verdicts
from minne_grader import kit
from minne_grader.engine.planting import edited, script_with
from minne_lab.steps import tasks_of
from tests.support import SOLUTIONS

TASKS = [task.id for task in tasks_of(7)]


def solution(design, base="overlap"):
    if design == "reference":
        return script_with(steps=[7]).decode()
    parts = SOLUTIONS / f"{base}.py", kit.SOLUTION / "schema.py", SOLUTIONS / f"storage/{design}.py"
    return re.sub("from minne.*", "", "\n".join(p.read_text(encoding="utf-8") for p in parts))


@pytest.mark.parametrize(
    ("design", "base"),
    [
        ("listed", "beginner"),
        ("logged", "indexed"),
    ],
)
def test_another_design_earns_every_point_on_any_seed(design, base, pytestconfig):
    for seed in range(pytestconfig.getoption("seeds")):
        found = verdicts(solution(design, base), TASKS, seed=f"{base} {seed}")
        assert found == dict.fromkeys(TASKS, Verdict("passed", True))


OPTIMIZE = """self.db.execute("INSERT INTO words (words) VALUES ('optimize')")"""
NO_VACUUM = 'self.db.execute("VACUUM")', "pass"
LEAKS = {
    "the log is not emptied": ("logged", ("(TRUNCATE)", "(PASSIVE)")),
    "it trusts the build's default": ("logged", ("PRAGMA secure_delete = ON;", "")),
    "optimize comes after VACUUM": (
        "reference",
        (OPTIMIZE, "pass"),
        (NO_VACUUM[0], f"{NO_VACUUM[0]}; {OPTIMIZE}; self.db.commit()"),
    ),
    "secure_delete comes too late": (
        "reference",
        NO_VACUUM,
        ('"DELETE FROM episodes', '"PRAGMA secure_delete = ON").execute("DELETE FROM episodes'),
    ),
    "the journal is kept": (
        "reference",
        ("path, SCHEMA)", 'path, SCHEMA); self.db.execute("PRAGMA journal_mode = PERSIST")'),
    ),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_leak_fails_in_the_notebook_and_in_the_grader(leak):
    design, *edits = LEAKS[leak]
    (source,) = edited([solution(design)], edits)
    assert verdicts(source, ["7.3"]) == {"7.3": Verdict("failed", False)}
