"""Name the known mistakes that a student's failures match, and none when unsure."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from minne_grader.checks.model import Check
from minne_lab.steps import TASKS, built_on

SIGNATURES = Path(__file__).with_name("signatures.json")


def likely_causes(failures: Sequence[Check]) -> tuple[str, ...]:
    """Names from the catalogue, in its order."""
    seen = symptoms(failures)
    matches = {name: signs for name, signs in signatures().items() if signs <= seen}
    # A match may be the side effect of a failure that nothing explains.
    unsure = {id for task in _tasks(seen.difference(*matches.values())) for id in _reach(task)}
    # Nor does a match say anything if another one explains the same failures, or those and more.
    return tuple(
        name
        for name, signs in matches.items()
        if not _tasks(signs) & unsure
        and not any(signs <= others for rival, others in matches.items() if rival != name)
    )


def symptoms(failures: Sequence[Check]) -> frozenset[str]:
    """Which checks failed with which message. A blocked one only echoes an earlier failure."""
    own = (check for check in failures if not check.blocked_by and not check.not_started)
    # Which exception a mistake raises depends on the student's design.
    raised = ("raised", "undefined", "lacking")
    return frozenset(
        f"{check.task} {check.name}: {'raised' if check.failure in raised else check.message}"
        for check in own
    )


def _tasks(signs: frozenset[str]) -> set[str]:
    return {sign.split()[0] for sign in signs}


def _reach(failed: str) -> set[str]:
    """The task itself, and the later ones that run its code."""
    task, order = TASKS[failed], list(TASKS)
    if task.stretch or "." not in task.names:  # only a class's required methods are built upon
        return {failed}
    later = (TASKS[id] for id in order[order.index(failed) :])
    return {other.id for other in later if task.step in (other.step, *built_on(other.step))}


@cache
def signatures() -> dict[str, frozenset[str]]:
    """The symptoms of each mistake, when it is planted in the reference."""
    stored = json.loads(SIGNATURES.read_text(encoding="utf-8"))
    return {
        name: frozenset(signs) for step in stored.values() for name, signs in step["signs"].items()
    }
