"""Give each file of a tree to a student: by a pattern, by the roster, or by the tree's shape."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import combinations

from minne_grader.errors import UserError
from minne_grader.lms.entries import aware_time
from minne_grader.lms.model import Attempt, Download, HandIn, Person, Student
from minne_grader.lms.names import Names, spellings, words
from minne_grader.lms.roster import as_student, groups_by_spelling
from minne_grader.submissions import levels
from minne_grader.submissions.entries import EMPTY
from minne_grader.submissions.tree import Node

SHOWN = 6  # names of each reading


@dataclass(frozen=True)
class Hints:
    """What a person has said about who the students are."""

    roster: list[Person] = field(default_factory=list)
    patterns: tuple[str, ...] = ()
    earlier_patterns: tuple[str, ...] = ()  # the class's, which may not fit this download
    may_be_own: bool = False  # with nobody to ask, one person's work is the reading to take

    @cached_property
    def indexed(self) -> "_Roster":
        """Made once, since every student's zip is looked up in it."""
        return _Roster(self.roster)


@dataclass(frozen=True)
class Claim:
    node: Node
    students: tuple[Student, ...]
    doubt: str = ""


def read_tree(root: Node, hints: Hints) -> Download | None:
    """None if it is all one student's."""
    roster = hints.indexed
    why = "it is in no student's folder"
    if hints.patterns:
        if not (nodes := levels.by_pattern(root, hints.patterns)):
            tops = ", ".join(list(root.children)[:SHOWN])
            raise UserError(f"--students matches no work. The download starts with: {tops}.")
        claims, why = roster.claims_for(nodes), "--students does not match it"
    elif claims := list(roster.claims_under(root)):
        why = "its name is surely that of nobody in the roster; --students takes it all the same"
    else:
        claims = roster.claims_for(_only_reading(root, hints))
    if not claims:
        return None
    taken = {file for claim in claims for file in claim.node.files}
    left = (file for file in root.files if file not in taken and file.name != EMPTY)
    return Download("folders", _hand_ins(claims), tuple((file.path, why) for file in left))


def names_several(root: Node, hints: Hints) -> bool:
    claims = hints.indexed.claims_under(root)
    return len({claim.students for claim in claims if claim.node.has_work}) > 1


def _only_reading(root: Node, hints: Hints) -> levels.Reading:
    readings = levels.readings(root)
    if readings != [[]] and (earlier := levels.by_pattern(root, hints.earlier_patterns)):
        is_offered = set(earlier) in map(set, readings)
        readings = [earlier] if is_offered else [*readings, earlier]
    if len(readings) == 1 or (hints.may_be_own and not readings[0]):
        return readings[0]
    lines = ["Nobody was graded, since the download can be read in more than one way."]
    for reading in readings:
        paths = [node.path for node in reading[:SHOWN]] + ["..."] * (len(reading) > SHOWN)
        count = len({c.students for c in _Roster([]).claims_for(reading)})
        who = f"{count} students: {', '.join(paths)}" if reading else "one student's work"
        lines += [f"  As {who}", f"    add {levels.as_options(root, reading)}"]
    raise UserError(*lines, "Or give --roster FILE, or a --students PATTERN of your own.")


class _Roster:
    def __init__(self, people: list[Person]) -> None:
        self.people, self.names = people, Names(people)
        self.groups = groups_by_spelling(people)

    def _claim(self, node: Node) -> Claim | None:
        if named := sorted(self.names.whose(node.stem)):
            students = tuple(as_student(self.people[at]) for at in named)
            return Claim(node, students)
        return None

    def _team(self, node: Node) -> Claim | None:
        """A group of the roster's. One word may stand before its name, as in `team-owls`."""
        for name in (node.stem, node.own, " ".join(words(node.own)[1:])):
            for spelling in spellings(name) & self.groups.keys():
                group = self.groups[spelling]
                return Claim(node, (Student(group, group),))
        return None

    def claims_under(self, folder: Node) -> Iterator[Claim]:
        for node in folder.children.values() if self.people else ():
            inside, claim = list(self.claims_under(node)), self._claim(node)
            if claim is None:
                is_teams = not inside and node.has_work and not levels.holds_several(node)
                team = self._team(node) if is_teams and not node.stem.isdigit() else None
                yield from [team] if team else inside
                continue
            others = [c.node for c in inside if c.node.has_work and c.students != claim.students]
            if len(others) > 1 or any(other.is_box for other in others):
                yield from inside  # a section that is named like a student
            elif others:
                yield replace(claim, doubt=f"{others[0].path} is named like another student's")
            else:
                yield claim

    def claims_for(self, nodes: levels.Reading) -> list[Claim]:
        """Namesakes are told apart by their folders."""
        namesakes, claims = levels.namesakes(nodes), []
        for node in nodes:
            id = levels.name_of(node)
            if node in namesakes:
                id = f"{node.path.removesuffix(node.name)}{id}".replace("/", "-")
            known = None if node in namesakes else self._claim(node) or self._team(node)
            claims.append(known or Claim(node, (Student(id),)))
        return claims


def _hand_ins(claims: list[Claim]) -> tuple[HandIn, ...]:
    own: dict[Student, list[Claim]] = defaultdict(list)
    for claim in claims:
        for student in claim.students:
            own[student].append(claim)
    has_sections = len({tuple(claim.node.place) for claim in claims}) > 1
    hand_ins = []
    for student, theirs in sorted(own.items(), key=lambda pair: pair[0].id):
        nodes, doubts = [claim.node for claim in theirs], [claim.doubt for claim in theirs]
        first, place = nodes[0], " / ".join(nodes[0].place)
        team = first.path if len(theirs[0].students) > 1 else ""
        if any(a.repeats(b) for a, b in combinations([n for n in nodes[:20] if n.is_box], 2)):
            places = " and ".join(node.path for node in nodes[:SHOWN])
            doubts.append(f"{places} were read as one student's work")
        attempt = Attempt(_files(nodes), _time(first))
        doubts = list(dict.fromkeys(filter(None, doubts)))
        section = place if has_sections else ""
        hand_ins.append(HandIn(student, (attempt,), tuple(doubts), team, place, section))
    return tuple(hand_ins)


def _files(nodes: list[Node]) -> dict[str, str]:
    """By their names from the folder that holds them all."""
    folders = (node.path if node.entry is None else posixpath.dirname(node.path) for node in nodes)
    shared = posixpath.commonprefix([f"{folder}/" for folder in folders]).rpartition("/")[0]
    return {file.path.removeprefix(f"{shared}/"): file.path for n in nodes for file in n.files}


def _time(node: Node) -> datetime | None:
    stamp = node.children.get("timestamp.txt")
    with suppress(OSError):
        if stamp and stamp.entry and stamp.entry.size < 100:
            return aware_time(stamp.entry.read().decode(errors="replace"))
    return None
