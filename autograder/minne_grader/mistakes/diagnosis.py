"""Name the known mistakes that a student's failures match, and none when unsure."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from minne_grader.checks.model import Check

SIGNATURES = Path(__file__).with_name("signatures.json")


def likely_causes(failures: Sequence[Check]) -> tuple[str, ...]:
    """Names from the catalogue, in its order."""
    seen = symptoms(failures)
    matches = {name: signs for name, signs in signatures().items() if signs <= seen}
    # Beside a failure that nothing explains, a match in the same task may be its side effect.
    unsure = _tasks(seen.difference(*matches.values()))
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


@cache
def signatures() -> dict[str, frozenset[str]]:
    """The symptoms of each mistake, when it is planted in the reference."""
    stored = json.loads(SIGNATURES.read_text(encoding="utf-8"))
    return {
        name: frozenset(signs) for step in stored.values() for name, signs in step["signs"].items()
    }
