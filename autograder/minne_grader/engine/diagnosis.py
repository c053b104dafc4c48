"""Name the known mistakes that a student's failures match, and none when unsure."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from minne_grader.checks.model import CheckResult
from minne_lab.steps import STEPS, TASKS, built_on

SIGNATURES = Path(__file__).with_name("signatures")


def likely_causes(failures: Sequence[CheckResult]) -> tuple[str, ...]:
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


def symptoms(failures: Sequence[CheckResult]) -> frozenset[str]:
    """Which checks failed with what result. A blocked one only echoes an earlier failure."""
    own = (check for check in failures if not check.blocked_by and not check.not_started)
    # Which exception a mistake raises depends on the student's design.
    raised = ("raised", "undefined", "lacking")
    return frozenset(
        f"{check.task} {check.name}: {'raised' if check.failure in raised else check.gist}"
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
    steps = (read_signatures(SIGNATURES / f"{step}.json") for step in STEPS)
    return {name: frozenset(s) for step in steps for name, s in step.get("signs", {}).items()}


def read_signatures(path: Path) -> dict[str, Any]:
    """Nothing where it is missing or damaged, as after a merge. `minne build` writes it anew."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}
