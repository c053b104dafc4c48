"""What an instructor is shown of one student, in the terminal and in the report."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from minne_grader.reports.model import Row

if TYPE_CHECKING:
    from minne_grader.reports.likeness import Likeness


MOST_ALIKE = 20


def commands(row: Row, folder: str) -> Iterator[tuple[str, str]]:
    """Each with what it does."""
    for option, value, effect in row.choices:
        given = f"--{option} {value and shlex.quote(value)}"
        if option == "version":  # a file's name may start with a hyphen
            given = f"--{option}={shlex.quote(value)}"
        yield f"minne review {shlex.quote(folder)} {row.handle} {given}".rstrip(), effect


def to_review(rows: list[Row]) -> list[Row]:
    """A team comes once, unless its members wait for different things."""
    found: dict[object, Row] = {}
    for row in (row for row in rows if row.doubts):
        key = row.team, tuple(row.doubts)
        if key not in found or row.work_of is None:
            found[key] = row
    return list(found.values())


def student_lines(
    row: Row, folder: str, assignment: str = "", history: Sequence[str] | None = None
) -> Iterator[str]:
    total = "no mark" if row.total is None else f"{row.total:g} / {row.max_total:g}"
    yield "  ".join(filter(None, [row.label, assignment, total, row.status]))
    yield from (f"  ! {doubt}" for doubt in row.doubts)
    yield from (f"  {line}" for line in (*row.attempt_lines, *row.decision_lines, *(history or ())))
    if history is not None and row.waits_for:
        yield f"  Not settled. It waits for {'; '.join(row.waits_for)}."
    yield from (f"    {command}  # {effect}" for command, effect in commands(row, folder))


def team_lines(proposed: Sequence[str], folder: str) -> Iterator[str]:
    if not proposed:
        return
    start = f"minne review {shlex.quote(folder)} --teams"
    yield "Are these teams? A team shares its work and its mark. The members wait until you say."
    yield from (f"  {line}" for line in proposed)
    yield f"    {start} yes  # all are teams"
    yield f"    {start} no  # none is: everyone has their own work"
    yield f"    {start} no --team NAME  # answer for one alone, such as a section"


def alike_lines(alike: list[Likeness], rows: list[Row], assignment: str) -> Iterator[str]:
    labels = {row.id: row.label for row in rows}
    if alike:
        where = f" in {assignment}" if assignment else ""
        yield f"Work that is alike{where}, which changes no mark. The report has it side by side:"
    for same in alike[:MOST_ALIKE]:
        other = same.other if same.is_kits else labels[same.other]
        yield f"  {same.share:.0%} in {same.what}: {labels[same.id]} and {other}"
    if len(alike) > MOST_ALIKE:
        yield f"  The report lists {len(alike) - MOST_ALIKE} more."


def left_line(left: int, teams: Sequence[str]) -> str:
    if left:
        return f"Left to review: {left}."
    return "Only the teams need your answer." if teams else "Nothing needs your review."


def outdated_lines(rows: list[Row], folder: str) -> Iterator[str]:
    if outdated := [row for row in rows if row.outdated]:
        reasons = " and ".join(dict.fromkeys(r for row in outdated for r in row.outdated))
        yield (
            f"Results that are out of date: {len(outdated)} ({reasons}). "
            f"`minne grade {shlex.quote(folder)}` grades them, and with --dry-run only shows how."
        )
