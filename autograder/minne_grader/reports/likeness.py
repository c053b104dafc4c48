"""Who has the same answers as the reference, or as each other. It never changes a mark."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from minne_grader.classroom.totals import Standing


@dataclass(frozen=True)
class Likeness:
    steps: list[str]
    rows: list[Standing]
    is_reference: bool


def likenesses(rows: list[Standing]) -> list[Likeness]:
    by_shape: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        for step_and_shape in () if row.lead else row.result.shapes.items():
            by_shape[step_and_shape].append(number)
    groups: dict[tuple[bool, tuple[int, ...]], list[str]] = defaultdict(list)
    for (step, shape), members in sorted(by_shape.items()):
        if shape == "reference" or len(members) > 1:
            groups[shape == "reference", tuple(members)].append(step)
    return [
        Likeness(steps, [rows[number] for number in members], is_reference)
        for (is_reference, members), steps in groups.items()
    ]
