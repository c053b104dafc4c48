"""Lessons as people write them: 1-3, 4 or 1,2,5."""

import re
from collections.abc import Iterable

from minne_lab.steps import STEPS

ADVICE = f"use lessons from {min(STEPS)} to {max(STEPS)}, as in 1-3, 4 or 1,2,5."


def from_text(text: str) -> tuple[int, ...]:
    """Raises ValueError with the advice."""
    found: set[int] = set()
    for part in text.split(","):
        span = re.fullmatch(r" *(\d+)(?: *[-–] *(\d{1,3}))? *", part)
        steps = range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0)
        if not steps or not set(steps) <= STEPS.keys():
            raise ValueError(ADVICE)
        found.update(steps)
    return tuple(sorted(found))


def as_text(steps: Iterable[int]) -> str:
    spans: list[list[int]] = []
    for step in sorted(steps):
        if spans and spans[-1][-1] == step - 1:
            spans[-1].append(step)
        else:
            spans.append([step])
    return ",".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)
