"""What an instructor is shown of one student, in the terminal and in the report."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from minne_grader.classroom.records import Event
    from minne_grader.classroom.totals import Standing
    from minne_grader.reports.likeness import Likeness


MOST_ALIKE = 20
ORIGINS = {"download": "handed in", "hand": "added by hand", "mend": "your change to attempt {}"}


def attempt_lines(row: Standing) -> Iterator[str]:
    if row.lead or row.is_absent:
        yield row.notes[0]
    for number, attempt in enumerate(row.record.attempts, 1):
        facts = [ORIGINS[attempt.origin].format(attempt.mends)]
        facts += [attempt.time[:16].replace("T", " ")] if attempt.time else []
        facts += ["marked late"] * attempt.flagged_late
        facts += [attempt.refused or f"originals/{row.record.key}/{attempt.digest}.zip"]
        yield f"attempt {number}{' (counts)' * (attempt is row.work.graded)}: {', '.join(facts)}"


def decision_lines(row: Standing) -> Iterator[str]:
    decision = row.record.decision
    if decision.attempt:
        yield f"You chose attempt {decision.attempt}."
    if decision.total is not None:
        yield f"You gave the total {decision.total:g}, which counts until --total none."
    if decision.passed is not None:
        yield f"You decided: {'passed' if decision.passed else 'not passed'}."
    yield from (f"You commented: {comment}" for comment in decision.comments)
    yield from (f"You accepted: {flag}" for flag in row.flags if flag not in row.doubts)


def commands(row: Standing, folder: str) -> Iterator[tuple[str, str]]:
    """Each with what it does."""
    record = row.record
    start = f"minne review {shlex.quote(folder)} {row.handle}"
    is_scored = row.total is not None
    if row.lead or row.group_doubt:
        yield f"{start} --with OTHER", "let another student's work count, or none"
    if not row.lead or record.unseen:
        yield f"{start} --accept", "keep it as it is" if is_scored else "leave it without a mark"
    if record.is_held:
        yield f"{start} --take-new", "take the new result"
    for number, attempt in enumerate(record.attempts, 1):
        if attempt != record.graded and not (attempt.refused or row.lead):
            yield f"{start} --attempt {number}", f"grade attempt {number}"
    for name in filter(str.isprintable, record.counting.versions):
        yield f"{start} --version={shlex.quote(name)}", "grade this version"
    yield f"{start} --total POINTS", f"give a total from 0 to {row.max_total:g}"
    if record.decision.total is not None:
        yield f"{start} --total none", "drop the total that you gave"
    if record.decisions:
        yield f"{start} --undo", "take back your latest decision"


def event_line(event: Event) -> str:
    return f"{event.before + ' -> ' if event.before else ''}{event.after}: {event.why}"


def history_lines(row: Standing) -> Iterator[str]:
    for event in row.record.history:
        yield f"{event.when[:16].replace('T', ' ')} UTC  {event_line(event)}"


def student_lines(row: Standing, folder: str, with_history: bool = False) -> Iterator[str]:
    total = "no mark" if row.total is None else f"{row.total:g} / {row.max_total:g}"
    yield f"{row.label}  {total}  {row.status}"
    yield from (f"  ! {doubt}" for doubt in row.doubts)
    yield from (f"  {line}" for line in (*attempt_lines(row), *decision_lines(row)))
    if with_history:
        yield from (f"  {line}" for line in history_lines(row))
        yield from (f"  Not settled. It waits for {'; '.join(row.waits_for)}.",) * bool(
            row.waits_for
        )
    if row.doubts or (with_history and row.record.is_held):
        yield from (f"    {command}  # {effect}" for command, effect in commands(row, folder))


def alike_lines(alike: list[Likeness], rows: list[Standing]) -> Iterator[str]:
    labels = {row.id: row.label for row in rows}
    if alike:
        yield "Work that is alike, which changes no mark. The report has it side by side:"
    for same in alike[:MOST_ALIKE]:
        other = same.other if same.is_kits else labels[same.other]
        yield f"  {same.share:.0%} in {same.what}: {labels[same.id]} and {other}"
    if len(alike) > MOST_ALIKE:
        yield f"  The report lists {len(alike) - MOST_ALIKE} more."


def left_line(rows: list[Standing]) -> str:
    left = sum(bool(row.doubts) for row in rows)
    return f"Left to review: {left}." if left else "Nothing needs your review."


def outdated_lines(rows: list[Standing], folder: str) -> Iterator[str]:
    if outdated := [row for row in rows if row.outdated]:
        reasons = " and ".join(dict.fromkeys(r for row in outdated for r in row.outdated))
        yield (
            f"Results that are out of date: {len(outdated)} ({reasons}). "
            f"`minne grade {shlex.quote(folder)}` grades them, and with --dry-run only shows how."
        )
