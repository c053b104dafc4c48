"""Take in the marks, comments and dates that were set in formgrader."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from pydantic import TypeAdapter

from minne_grader.classroom.edge import gradebook_rows
from minne_grader.classroom.edge.gradebook_rows import CLASS, Entry, Written, task_of
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import (
    FORMGRADER,
    DueSet,
    Event,
    Extended,
    Marked,
    Remarked,
)
from minne_grader.classroom.standing import lateness
from minne_grader.classroom.standing.model import Standing, Work
from minne_grader.classroom.standing.tally import answer_of, shown_for

NO_MARK = None, None, False
Read = tuple[dict[str, Entry], dict[str, Written]]
_READ: TypeAdapter[Read] = TypeAdapter(Read)


def take_in_gradebook(folder: ClassFolder) -> None:
    name = folder.assignment.name
    entries, written = _read(folder)
    before = {slug: one.entry for slug, one in written.items()}
    before |= {slug: entry for (own, slug), entry in folder.entries_read.items() if own == name}
    changed = [s for s in entries if entries[s].by_hand != before.get(s, Entry()).by_hand]
    due = entries.get(CLASS, Entry()).by_hand.get("due")
    with folder.ledger.transaction():
        _settle_due_date(folder, due, CLASS in changed)
        by_slug = {one.slug: one for one in folder.standings()} if changed else {}
        found: list[tuple[int, Event]] = []
        for slug in (slug for slug in changed if slug in by_slug):
            old, new = before.get(slug, Entry()).by_hand, entries[slug].by_hand
            for event in _changes(by_slug[slug], old, new, written.get(slug), due):
                found.append((by_slug[slug].person, event))
        for event in _told_apart(found):
            folder.add(event)
    others = {key: entry for key, entry in folder.entries_read.items() if key[0] != name}
    folder.entries_read = others | {(name, slug): entry for slug, entry in entries.items()}


def _read(folder: ClassFolder) -> Read:
    """A large gradebook is slow to read, and is mostly as it was."""
    name, stamp = f"gradebook/{folder.assignment.name}", gradebook_rows.stamp_of(folder.gradebook)
    if not folder.cache.has(name, stamp):
        read = gradebook_rows.read(folder.gradebook, folder.assignment.name)
        folder.cache.keep(name, stamp, _READ.dump_json(read).decode())
    return _READ.validate_json(folder.cache.text(name))


def _settle_due_date(folder: ClassFolder, due: str | None, is_changed: bool) -> None:
    """A date from formgrader counts until the one in minne.toml changes."""
    assignment = folder.assignment
    in_settings = lateness.due_in_settings(assignment)
    theirs = lateness.set_in_formgrader(folder.facts, assignment)
    moment = datetime.fromisoformat(due) if due else None
    if is_changed and moment != lateness.class_due(folder.facts, assignment):
        folder.add(DueSet(due=due, in_settings=in_settings))
    elif theirs and theirs.in_settings != in_settings:
        folder.add(DueSet(due=None, in_settings=in_settings))
        folder.news.append("The due date is now as minne.toml has it.")


def _told_apart(found: Sequence[tuple[int, Event]]) -> Iterator[Event]:
    """What was set on one copy is the team's. If two copies differ, neither replaces the other."""
    rivals: dict[object, set[Event]] = defaultdict(set)
    for _, event in found:
        rivals[_place_of(event)].add(event)
    for person, event in found:
        yield event if len(rivals[_place_of(event)]) == 1 else replace(event, people=(person,))


def _place_of(event: Event) -> object:
    return type(event), event.people, getattr(event, "task", ""), getattr(event, "cell", "")


def _changes(
    standing: Standing,
    old: dict[str, Any],
    new: dict[str, Any],
    written: Written | None,
    due: str | None,
) -> Iterator[Event]:
    """Without Minne's last writing to compare with, only what the ledger lacks is new."""
    work, team = standing.work, standing.work.members
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) == new.get(name):
            continue
        cell, _, kind = name.partition(" ")
        if kind == "mark":
            task = task_of(cell)
            points, extra, is_open = new.get(name, NO_MARK)
            is_same = (points, extra) == tuple(old.get(name, NO_MARK)[:2])
            # With the same numbers it is news only if Resolve was pressed.
            if (is_same and is_open) or (not written and _has_mark(work, task, points, extra)):
                continue
            shown = written.shown.get(task) if written else None
            shown = shown or shown_for(task, work.result, work.points)
            resolved = work.tally.marks.get(task) if is_same else None
            mark = resolved or Marked(task=task, points=points, extra=extra, shown=shown)
            yield replace(mark, people=team, shown=shown)
        elif kind == "comment":
            if new.get(name, "") != work.comments.get(cell, ""):
                about = (written and written.shown.get(cell)) or answer_of(cell, work.result)
                yield Remarked(people=team, cell=cell, text=new.get(name, ""), shown=about)
        elif due:
            until = datetime.fromisoformat(due) + timedelta(seconds=new.get(name, 0))
            if written or work.due is None or until > work.due:
                given = until.isoformat() if name in new else None
                yield Extended(people=team, source=FORMGRADER, due=given)


def _has_mark(work: Work, task: str, points: float | None, extra: float | None) -> bool:
    mark = work.tally.marks.get(task)
    if mark and mark.items:
        return (work.tally.manual.get(task), None) == (points, extra)
    return mark is not None and (mark.points, mark.extra) == (points, extra)
