"""The events that stand, sorted so that they can be looked up."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from minne_grader.classroom.ledger.events import (
    DownloadUndone,
    Enrolled,
    Event,
    Exported,
    Founded,
    Graded,
    Identified,
    Moved,
    Noted,
    Numbered,
    OfWork,
    Options,
    OptionsSet,
    RosterGiven,
    Stood,
    TeamAnswered,
    Undone,
    Uploaded,
)
from minne_grader.lms.model import Person

E = TypeVar("E", bound=Event)
T = TypeVar("T")


class Facts:
    def __init__(self, events: Sequence[Event]) -> None:
        undone = {event.taken_back for event in events if isinstance(event, Undone)}
        downloads = {(e.assignment, e.batch) for e in events if isinstance(e, DownloadUndone)}

        def is_undone(event: Event) -> bool:
            if isinstance(event, Uploaded) and event.origin == "download":
                return event.decision in undone or (event.assignment, event.batch) in downloads
            return event.decision in undone

        self.events = [event for event in events if not is_undone(event)]
        # Its zip is kept, so that taking back a mend or a download loses no work.
        self.withdrawn = [e for e in events if isinstance(e, Uploaded) and is_undone(e)]
        self.owners = _owners(self.events)
        if self.owners:
            self.events = [_given_to_owners(event, self.owners) for event in self.events]
        self.decided = [event for event in self.events if event.decision]
        self._by_kind: dict[type[Event], list[Any]] = defaultdict(list)
        self._by_person: dict[tuple[type[Event], str, int], list[Any]] = defaultdict(list)
        for event in self.events:
            self._by_kind[type(event)].append(event)
            for person in event.people:
                self._by_person[type(event), event.assignment, person].append(event)

    def all(self, kind: type[E]) -> list[E]:
        """Oldest first, as everywhere here."""
        return self._by_kind[kind]

    def about(self, kind: type[E], people: Sequence[int], assignment: str = "") -> list[E]:
        """Those that concern any of these people."""
        if len(people) == 1:
            return self._by_person.get((kind, assignment, people[0]), [])
        each = (self._by_person.get((kind, assignment, person), []) for person in people)
        by_id = {event.id: event for own in each for event in own}
        return [by_id[id] for id in sorted(by_id)]

    @property
    def seed(self) -> str:
        return self.all(Founded)[0].seed

    @property
    def options(self) -> Options:
        return self.all(OptionsSet)[-1].options

    @property
    def roster(self) -> dict[int, Person]:
        latest = last(self.all(RosterGiven))
        return latest.rows if latest else {}

    @cached_property
    def people(self) -> dict[int, Enrolled]:
        return {event.people[0]: event for event in self.all(Enrolled)}

    @cached_property
    def slugs(self) -> set[str]:
        """All that anyone has or has had."""
        return {event.slug for event in self.all(Enrolled)}

    @cached_property
    def first_uploads(self) -> dict[str, Uploaded]:
        """By assignment."""
        return {upload.assignment: upload for upload in reversed(self.all(Uploaded))}

    @cached_property
    def assignments_in_use(self) -> list[str]:
        """Those that have work, or a decision."""
        names = [*self.first_uploads, *(event.assignment for event in self.decided)]
        return [name for name in dict.fromkeys(names) if name]

    @cached_property
    def results(self) -> dict[int, Graded]:
        return {event.id: event for event in self.all(Graded)}

    @cached_property
    def by_id(self) -> dict[str, int]:
        """Whom each id names. One's own goes first, and a later one before an earlier."""
        found = {event.number: event.people[0] for event in self.all(Numbered)}
        for event in self.all(Enrolled):
            ids = [event.student.id, *(id for _, id in event.student.ids)]
            found |= dict.fromkeys(ids, event.people[0])
        found |= {event.student.id: person for person, event in self.people.items()}
        return {id: self.owners.get(person, person) for id, person in found.items()}

    def other_names_of(self, person: int) -> list[int]:
        return [entry for entry, owner in self.owners.items() if owner == person]


def _owners(events: Sequence[Event]) -> dict[int, int]:
    """Whose work each name's is, by `--is`. A name that the roster has is always a person's own."""
    said = {one.people[0]: one.owner for one in events if isinstance(one, Identified)}
    roster = last([event for event in events if isinstance(event, RosterGiven)]) if said else None
    listed = roster.rows if roster else {}
    owners = {entry: owner for entry, owner in said.items() if owner and entry not in listed}
    return {entry: owner for entry, owner in owners.items() if owner not in owners}


def _given_to_owners(event: Event, owners: dict[int, int]) -> Event:
    """The event as if the owner's own name had been on the work. A name keeps only its history."""

    def owned(people: Sequence[int]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(owners.get(person, person) for person in people))

    if isinstance(event, Moved) and event.partner in owners:
        event = replace(event, partner=owners[event.partner])
    is_history = isinstance(event, Enrolled | Identified | Stood | Exported | Noted)
    if is_history or owners.keys().isdisjoint(event.people):
        return event
    if isinstance(event, OfWork) and event.people[0] in owners:
        event = replace(event, came_as=event.people[0])
    if isinstance(event, TeamAnswered):
        event = replace(event, proposed=owned(event.proposed))
    return replace(event, people=owned(event.people))


def last(items: Sequence[T]) -> T | None:
    return items[-1] if items else None


def latest_of_each(events: Iterable[E], people: Sequence[int]) -> list[E]:
    """Each person's latest event. One that several of them share comes once."""
    latest = {person: event for event in events for person in event.people if person in people}
    by_id = {event.id: event for event in latest.values()}
    return [by_id[id] for id in sorted(by_id)]
