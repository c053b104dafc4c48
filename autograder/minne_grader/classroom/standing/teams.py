"""Who works with whom. A roster or a download only proposes a team, and a person confirms it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from minne_grader.classroom.ledger.events import Exported, Moved, TeamAnswered, Uploaded
from minne_grader.classroom.standing.facts import Facts


@dataclass(frozen=True)
class Proposal:
    name: str
    people: tuple[int, ...]  # one person alone: the roster has taken them out of their team
    is_from_roster: bool


class Teams:
    def __init__(self, facts: Facts, assignment: str = "") -> None:
        """As they are in that assignment, or without one, from now on."""
        self.facts, self.assignment = facts, assignment
        moves = [move for move in facts.all(Moved) if assignment not in move.spares]
        self.moved = {move.people[0] for move in moves}
        # A team is known by the event that began it. Those who are missing here stand alone.
        self._team_of: dict[int, int] = {}
        self._confirmed_by: dict[int, TeamAnswered] = {}
        changes: list[TeamAnswered | Moved] = [*self._answers, *moves]
        for change in sorted(changes, key=lambda event: event.id):
            if isinstance(change, Moved):
                self._move(change)
            elif change.shares:
                self._team_of |= dict.fromkeys(change.people, change.id)
                self._confirmed_by |= dict.fromkeys(change.people, change)
        self._groups = {p: one.student.name for p, one in facts.people.items() if one.is_group}
        named = {answer.name: answer.id for answer in self._answers if answer.shares}
        for group, name in self._groups.items():
            if name in named and group not in self.moved:
                self._team_of.setdefault(group, named[name])
        self._members = defaultdict(list)
        for person, team in sorted(self._team_of.items()):
            self._members[team].append(person)

    @cached_property
    def _answers(self) -> list[TeamAnswered]:
        """A second answer to the same proposal replaces the first."""
        own = (one for one in self.facts.all(TeamAnswered) if self.assignment not in one.spares)
        latest = {(one.name, one.proposed): one for one in own}
        return sorted(latest.values(), key=lambda answer: answer.id)

    def _move(self, move: Moved) -> None:
        (person,) = move.people
        self._confirmed_by.pop(person, None)
        if move.partner is None:
            self._team_of.pop(person, None)
        else:
            self._team_of[person] = self._team_of.setdefault(move.partner, move.id)

    def of(self, person: int) -> tuple[int, ...]:
        """The person's team, which is the person alone if they have no other."""
        if person not in self._team_of:
            return (person,)
        return tuple(self._members[self._team_of[person]])

    @cached_property
    def waiting(self) -> list[Proposal]:
        """The proposals that would change a team, and have not been turned down."""
        proposals = [*self._from_roster(), *self._from_downloads()]
        return [one for one in proposals if not (self._holds(one) or self._was_declined(one))]

    def _from_roster(self) -> list[Proposal]:
        groups = defaultdict(list)
        for person, row in sorted(self.facts.roster.items()):
            groups[row.group].append(person)
        ungrouped = groups.pop("", [])
        if not groups:  # a roster without groups says nothing of teams
            return []
        for group, name in self._groups.items():
            if name in groups:
                groups[name].append(group)
        proposals = [Proposal(name, tuple(own), True) for name, own in sorted(groups.items())]
        return proposals + [Proposal("", (person,), True) for person in ungrouped]

    def _from_downloads(self) -> list[Proposal]:
        """A roster's groups go first. Beside those, a folder of several students is a section."""
        grouped = {person for person, row in self.facts.roster.items() if row.group}
        names = {}
        for upload in self.facts.all(Uploaded):
            name = upload.team or ("" if grouped else upload.section)
            if name and upload.people[0] not in grouped:
                names[upload.people[0]] = name
        groups = defaultdict(list)
        for person, name in sorted(names.items()):
            groups[name].append(person)
        return [Proposal(name, tuple(own), False) for name, own in sorted(groups.items())]

    def _holds(self, proposal: Proposal) -> bool:
        """Whether a yes would change nothing. Those whom `--with` has placed stay as they are."""
        free = set(proposal.people) - self.moved
        if not free:
            return True
        team = set(self.of(min(free))) - self.moved
        if not free <= team:
            return False
        answer = self._confirmed_by.get(min(free))
        if proposal.is_from_roster and answer and answer.is_from_roster:
            # One who has left the roster keeps their place in the team.
            return team & self.facts.roster.keys() <= free
        return True

    def _was_declined(self, proposal: Proposal) -> bool:
        """A section stays a section when a few people come or go."""
        for answer in reversed(self._answers):
            shared = set(answer.proposed) & set(proposal.people)
            if answer.name == proposal.name and len(shared) > len(proposal.people) / 2:
                return not answer.shares
        return False


def has_exported(facts: Facts, people: Sequence[int], assignment: str) -> bool:
    return any(not export.is_provisional for export in facts.about(Exported, people, assignment))
