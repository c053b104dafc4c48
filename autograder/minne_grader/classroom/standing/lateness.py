"""When a team's work was due, and how late it came."""

from collections.abc import Sequence
from datetime import datetime, timedelta, tzinfo

from minne_grader.classroom.ledger.events import DueSet, Extended
from minne_grader.classroom.settings import Assignment
from minne_grader.classroom.standing.attempts import in_utc
from minne_grader.classroom.standing.facts import Facts, last, latest_of_each


def due_in_settings(assignment: Assignment) -> str:
    return assignment.due.isoformat() if assignment.due else ""


def set_in_formgrader(facts: Facts, assignment: Assignment) -> DueSet | None:
    """The latest date from formgrader, even if minne.toml has changed since."""
    latest = last([event for event in facts.all(DueSet) if event.assignment == assignment.name])
    return latest if latest and latest.due else None


def class_due(facts: Facts, assignment: Assignment) -> datetime | None:
    theirs = set_in_formgrader(facts, assignment)
    if theirs and theirs.due and theirs.in_settings == due_in_settings(assignment):
        return datetime.fromisoformat(theirs.due)
    return assignment.due


def extensions_in_settings(facts: Facts, assignment: Assignment) -> dict[int, datetime]:
    found: dict[int, datetime] = {}
    for id, due in assignment.extensions.items():
        if (person := facts.by_id.get(id)) is not None:
            found[person] = max(due, found.get(person, due))
    return found


def other_extensions(events: Sequence[Extended], members: Sequence[int]) -> list[Extended]:
    """Each member's latest from each source."""
    found = []
    for source in dict.fromkeys(event.source for event in events):
        found += latest_of_each((one for one in events if one.source == source), members)
    return found


def team_due(
    due: datetime | None, in_settings: Sequence[datetime], others: Sequence[Extended], zone: tzinfo
) -> datetime | None:
    """The latest date that anyone gave any member, so an extension never makes it earlier."""
    if due is None:
        return None
    return max([due, *in_settings, *(in_utc(one.due, zone) for one in others if one.due)])


def seconds_late(time: datetime | None, due: datetime | None, zone: tzinfo) -> float:
    """By the clock on the wall, so that the day on which it changes is one day like any other."""
    if time is None or due is None or time <= due:
        return 0
    if time - due <= timedelta(hours=12):
        return (time - due).total_seconds()
    on_the_wall = [moment.astimezone(zone).replace(tzinfo=None) for moment in (time, due)]
    return (on_the_wall[0] - on_the_wall[1]).total_seconds()
