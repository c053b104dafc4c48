"""Whose each entry of a tree is, by the roster."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice

from minne_grader.lms.model import Person, Student
from minne_grader.lms.names import spellings, words
from minne_grader.lms.naming import NO_CHANCE, Names, SharedParts
from minne_grader.lms.resembling import Lookalikes
from minne_grader.lms.roster import as_student, groups_by_spelling
from minne_grader.submissions.levels import MAX_PAIRS, holds_several
from minne_grader.submissions.tree import Node


@dataclass(frozen=True)
class Claim:
    node: Node
    students: tuple[Student, ...]
    is_in_roster: bool = True
    doubt: str = ""


class Roster:
    def __init__(self, people: Sequence[Person]) -> None:
        self.people, self.names = people, Names(people)
        self.groups = groups_by_spelling(people)
        self.ids = {id.casefold() for person in people for id in person.ids.values()}

    @cached_property
    def lookalikes(self) -> Lookalikes:
        return Lookalikes(self.people)

    def search(self, root: Node) -> list[Claim]:
        """The entries, at any depth, that bear a name from the roster or resemble one."""
        if not self.people:
            return []
        claims = list(self._inside(root, self._named_anywhere(root)))
        if not any(claim.is_in_roster for claim in claims):
            return []
        outside = [one.node for one in claims if not one.is_in_roster]
        strangers = self._as_strangers(outside, [one.node for one in claims])
        return [claim for claim in claims if claim.is_in_roster] + strangers

    def claims_for(self, nodes: Sequence[Node]) -> list[Claim]:
        """For entries that are known to be students'."""
        namesakes, named = _namesakes(nodes), self._named_among(nodes)
        known = (named.get(node) or self._group(node) for node in nodes if node not in namesakes)
        claims = {claim.node: claim for claim in known if claim}
        return [*claims.values(), *self._as_strangers([n for n in nodes if n not in claims], nodes)]

    def _named_anywhere(self, root: Node) -> dict[Node, Claim]:
        """A name shares a part with all that lie as deep, or with enough in its own folder."""
        named: dict[Node, Claim] = {}
        folders = [root]
        while folders:
            level = [node for folder in folders for node in folder.children.values()]
            for folder in (one for one in folders if len(one.named) >= NO_CHANCE):
                named |= self._named_among(list(folder.children.values()))
            named |= self._named_among(level)
            folders = [node for node in level if node.is_folder]
        return named

    def _named_among(self, nodes: Sequence[Node]) -> dict[Node, Claim]:
        shared = SharedParts(node.id for node in nodes if node.has_work and node.own)
        named = {}
        for node in nodes:
            people = self.names.whose(node.stem, shared)
            if not people and node.id != node.stem:
                people = self.names.whose(node.id, shared)
            if people:
                students = tuple(as_student(self.people[at]) for at in sorted(people))
                named[node] = Claim(node, students)
        return named

    def _inside(self, folder: Node, named: dict[Node, Claim]) -> Iterator[Claim]:
        claims = [claim for node in folder.children.values() for claim in self._at(node, named)]
        # Among one student's lessons, a copy that bears their name is no hand-in of its own.
        is_one_students = (
            len(_owners(claims)) < 2
            and not any(claim.node.is_box for claim in claims)
            and any(not node.is_box for node in folder.unnamed)
        )
        if not is_one_students:
            yield from claims

    def _at(self, node: Node, named: dict[Node, Claim]) -> list[Claim]:
        """The entry's own claim, or those of the students in it if it is a section."""
        if claim := named.get(node):
            return self._with_others_inside(claim, named)
        inside = list(self._inside(node, named)) if node.is_folder else []
        owners = _owners(inside)
        if len(owners) > 1 and all(map(_is_count, inside)) and not holds_several(node):
            inside, owners = [], set()
        if len(owners) > 1 or not node.has_work:
            return inside
        if not owners and holds_several(node) and inside:
            return inside
        if not owners and (group := self._group(node)):
            return [group]
        likely = {as_student(self.people[at]) for at in self.lookalikes.of(node.id)}
        # What nova-dev calls nova is still nova-dev's.
        if likely and all(likely.issuperset(students) for students in owners):
            return [Claim(node, (), is_in_roster=False)]
        return inside

    def _with_others_inside(self, claim: Claim, named: dict[Node, Claim]) -> list[Claim]:
        folder = claim.node.unwrapped
        within = [*claim.node.wrappers[1:], *folder.with_work]
        others = [named[n] for n in within if n in named and named[n].students != claim.students]
        others = [other for other in others if not _is_count(other)]
        if others and not folder.unnamed:
            inside = list(self._inside(folder, named))
            if len([one for one in inside if one.students != claim.students]) > 1:
                return inside  # a section that is named like a student
        if others:
            return [replace(claim, doubt=f"{others[0].node.path} is named like another student's")]
        return [claim]

    def _group(self, node: Node) -> Claim | None:
        """A group of the roster's. One word may stand before its name, as in `team-owls`."""
        if node.stem.isdigit():
            return None
        for name in (node.stem, node.own, " ".join(words(node.own)[1:])):
            for spelling in spellings(name) & self.groups.keys():
                group = self.groups[spelling]
                return Claim(node, (Student(group, group),))
        return None

    def _as_strangers(self, nodes: Sequence[Node], everyone: Sequence[Node]) -> list[Claim]:
        """Each under its own name. Namesakes are told apart by their folders."""
        namesakes, claims = _namesakes(nodes), []
        shared = SharedParts(node.id for node in everyone if self.people)
        for node in nodes:
            id = self._lasting_name(node.id, shared) if self.people else node.id
            if node in namesakes:
                id = f"{node.path.removesuffix(node.name)}{id}".replace("/", "-")
            elif id.casefold() in self.ids:  # of two people, and the class would take it for one
                id = f"{id}-unsure"
            claims.append(Claim(node, (Student(id),), is_in_roster=False))
        return claims

    def _lasting_name(self, name: str, shared: SharedParts) -> str:
        """A near name loses what all entries share, so that one answer holds for every download."""
        own = shared.without(name)
        is_near = not self.names.is_anyones(own) and self.lookalikes.of(own)
        return own if is_near and not own.isdigit() else name


def _owners(claims: list[Claim]) -> set[tuple[Student, ...]]:
    return {claim.students for claim in claims if claim.is_in_roster and claim.node.has_work}


def _is_count(claim: Claim) -> bool:
    """In someone's folder, 1 and 2 are lessons or versions, even where they are ids too."""
    return claim.node.stem.isdigit() and len(claim.node.stem) < 3


def _namesakes(nodes: Sequence[Node]) -> set[Node]:
    """Those with one name in different folders, unless they are one person's different lessons."""
    by_id: dict[str, list[Node]] = defaultdict(list)
    for node in nodes:
        by_id[node.id].append(node)
    found: set[Node] = set()
    for same in by_id.values():
        for one, other in islice(combinations(same, 2), MAX_PAIRS):
            if one.parent is not other.parent and (one.place != other.place or one.repeats(other)):
                found.update(same)
                break
    return found
