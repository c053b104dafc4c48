"""Change a class's settings from a form. minne.toml keeps its comments, and checks the values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import tomlkit

from minne_grader import kit, lessons
from minne_grader.classroom import settings_editing
from minne_grader.classroom.actions.looking import refuse_late_without_due
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.settings import Assignment, parse_settings
from minne_grader.errors import UserError


@dataclass(frozen=True)
class Wanted:
    """One assignment, as a person has typed it."""

    name: str
    lessons: str
    release: str
    due: datetime | None  # by the class's clock


def as_wanted(folder: ClassFolder, assignment: Assignment) -> Wanted:
    due = (
        assignment.due.astimezone(folder.settings.zone).replace(tzinfo=None)
        if assignment.due
        else None
    )
    steps, released = lessons.as_text(assignment.steps), lessons.as_text(assignment.released)
    return Wanted(assignment.name, steps, released, due)


def configure(
    folder: ClassFolder,
    zone: str,
    plan: Sequence[Wanted],
    numbers: Mapping[tuple[str, str], float | None],
) -> None:
    """`numbers` are by section and key. None takes a line away, so that the usual value holds."""
    document = tomlkit.parse(settings_editing.text_of(folder.root))
    _put(document, "timezone", zone or None)
    for (section, key), value in numbers.items():
        if value is not None or section in document:
            whole = int(value) if value is not None and value.is_integer() else value
            _put(document.setdefault(section, tomlkit.table()), key, whole)
    before = [as_wanted(folder, assignment) for assignment in folder.plan]
    is_same_one = [_without_due(one) for one in plan] == [_without_due(one) for one in before]
    if is_same_one and not folder.settings.assignments:
        _put(document, "due", plan[0].due)
    else:
        _put_plan(document, plan)
    apply(folder, tomlkit.dumps(document))


def _without_due(wanted: Wanted) -> tuple[str, str, str]:
    return wanted.name, wanted.lessons, wanted.release


def _put_plan(document: Any, plan: Sequence[Wanted]) -> None:
    if not plan:
        raise UserError("A class needs an assignment. Give one its lessons.")
    _put(document, "due", None)
    tables, names = document.setdefault("assignment", tomlkit.aot()), [one.name for one in plan]
    for at in reversed(range(len(tables))):
        if tables[at].get("name") not in names:
            del tables[at]
    if len(set(names)) < len(names):
        raise UserError("Two assignments have the same name. Give one of them another.")
    for wanted in plan:
        if wanted.name not in [table.get("name") for table in tables]:
            tables.append(tomlkit.item({"name": wanted.name}))
        table = next(table for table in tables if table["name"] == wanted.name)
        _put(table, "lessons", wanted.lessons)
        _put(table, "release", wanted.release or None)
        _put(table, "due", wanted.due)


def _put(table: Any, key: str, value: object) -> None:
    """A line that says the same stays as it is written."""
    if value is None:
        table.pop(key, None)
    elif table.get(key) != value:
        table[key] = value


def extend(folder: ClassFolder, person: int, until: datetime | None) -> None:
    """Give the person a due date of their own in this assignment, or take it away."""
    document, name = tomlkit.parse(settings_editing.text_of(folder.root)), folder.assignment.name
    tables: list[Any] = [one for one in document.get("assignment", []) if one["name"] == name]
    if name == kit.ASSIGNMENT:
        tables.append(document)
    for table in tables:
        for id in [
            id for id in table.get("extensions", {}) if folder.facts.by_id.get(id) == person
        ]:
            del table["extensions"][id]
    if until:
        dated = next((table for table in tables if "due" in table), None)
        if dated is None:
            raise UserError("The assignment has no due date yet. Give it one first.")
        dated.setdefault("extensions", tomlkit.table())[folder.facts.people[person].student.id] = (
            until
        )
    apply(folder, tomlkit.dumps(document))


def apply(folder: ClassFolder, text: str) -> None:
    """If the class cannot take these settings, minne.toml stays as it is."""
    folder.use(parse_settings(text))
    refuse_late_without_due(folder)
    if not folder.is_trial:
        settings_editing.save(folder.root, text)
