"""Give each file of a tree to a student: by a pattern, by the roster, or by the tree's shape."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from itertools import combinations

from minne_grader.errors import UserError
from minne_grader.lms.entries import aware_time
from minne_grader.lms.model import Attempt, Download, HandIn, Person, Student
from minne_grader.submissions.claims import Claim, Roster
from minne_grader.submissions.entries import EMPTY
from minne_grader.submissions.levels import (
    ONE_STUDENT,
    Reading,
    holds_several,
    readings,
    without_strays,
)
from minne_grader.submissions.patterns import Patterns, as_options, inside, matching, to_depth
from minne_grader.submissions.tree import Node

SHOWN = 6  # names in a message


@dataclass(frozen=True)
class Hints:
    """What a person has said about who the students are."""

    roster: list[Person] = field(default_factory=list)
    patterns: Patterns = ()
    earlier_patterns: Patterns = ()  # the class's, which may not fit this download
    may_be_own: bool = False  # with nobody to ask, one person's work is the reading to take

    @cached_property
    def indexed(self) -> Roster:
        """Made once, since every student's zip is looked up in it."""
        return Roster(self.roster)


class Question(UserError):
    """The tree can be read in several ways. A choice without patterns is one student's work."""

    def __init__(self, choices: list[tuple[str, tuple[str, ...]]]) -> None:
        lines = ["Nobody was graded, since the download can be read in more than one way."]
        for reading, patterns in choices:
            lines += [f"  As {reading}", f"    add {as_options(patterns)}"]
        super().__init__(*lines, "Or give a --roster that has them, or your own --students.")
        self.choices = choices


def read_tree(root: Node, hints: Hints) -> Download | None:
    """None if it is all one student's."""
    roster, notes = hints.indexed, list[str]()
    if hints.patterns:
        if not (nodes := _by_pattern(root, hints.patterns)):
            tops = ", ".join(list(root.children)[:SHOWN])
            raise UserError(f"--students matches no work. The download starts with: {tops}.")
        claims, why = roster.claims_for(nodes), "--students does not match it"
    elif claims := roster.search(root):
        why = "its name is like nobody's in the roster; --students takes it all the same"
    else:
        nodes = _only_reading(root, hints).nodes
        claims, why = roster.claims_for(nodes), "it is in no student's folder"
        notes += _possible_sections(root, nodes)
    if not claims:
        return None
    for claim in (one for one in claims if not one.is_in_roster):
        if (id := claim.students[0].id) != claim.node.id:
            notes.append(f"{claim.node.path} is listed as {id}.")
    taken = {file for claim in claims for file in claim.node.files}
    left = (file for file in root.files if file not in taken and file.name != EMPTY)
    unassigned = tuple((file.path, why) for file in left)
    return Download("folders", _hand_ins(claims), unassigned, tuple(notes))


def names_several(root: Node, hints: Hints) -> bool:
    claims = hints.indexed.search(root)
    return len({one.students for one in claims if one.is_in_roster and one.node.has_work}) > 1


def _by_pattern(root: Node, patterns: Sequence[str]) -> tuple[Node, ...]:
    """A pattern may leave out the folders that wrap the whole class."""
    for start in root.wrappers:
        nodes = matching(start, patterns)
        if len(nodes) > 1 or (nodes and not holds_several(nodes[0])):
            return nodes
    return matching(root, patterns)


def _only_reading(root: Node, hints: Hints) -> Reading:
    found = readings(root)
    if found != [ONE_STUDENT] and (nodes := _by_pattern(root, hints.earlier_patterns)):
        earlier = Reading(nodes, tuple(hints.earlier_patterns))
        same = [one for one in found if without_strays(one.nodes) == without_strays(nodes)]
        # Last time's '*' does not say that this time's sections are students.
        if same and same[0] in (found[1:] or found):
            return same[0]
        if not same:
            found.append(earlier)
    if len(found) == 1 or (hints.may_be_own and found[0] == ONE_STUDENT):
        return found[0]
    raise Question([(_in_words(reading), reading.patterns) for reading in found])


def _in_words(reading: Reading) -> str:
    if reading == ONE_STUDENT:
        return "one student's work"
    count = len({claim.students for claim in Roster([]).claims_for(reading.nodes)})
    return f"{count} student{'s' if count > 1 else ''}: {_listed(reading.nodes)}"


def _listed(nodes: Sequence[Node]) -> str:
    paths = ", ".join(node.path for node in nodes[:SHOWN])
    return f"{paths}, ..." if len(nodes) > SHOWN else paths


def _possible_sections(root: Node, nodes: Sequence[Node]) -> Iterator[str]:
    """One such folder stops nobody's grading. Versions that differ come up for review."""
    for node in (node for node in nodes if node.is_folder and holds_several(node)):
        options = as_options((*to_depth(root, 1), inside(node.unwrapped)))
        yield (
            f"{node.path} was read as one student's work. If {_listed(node.unwrapped.named)} "
            f"are different people's, erase that student and grade again with {options}."
        )


def _hand_ins(claims: list[Claim]) -> tuple[HandIn, ...]:
    own: dict[Student, list[Claim]] = defaultdict(list)
    for claim in claims:
        for student in claim.students:
            own[student].append(claim)
    has_sections = len({tuple(claim.node.place) for claim in claims}) > 1
    hand_ins = []
    for student, theirs in sorted(own.items(), key=lambda pair: pair[0].id):
        nodes = [claim.node for claim in theirs]
        doubts = list(dict.fromkeys(claim.doubt for claim in theirs if claim.doubt))
        attempts = _attempts(nodes)
        if len(attempts) > 1:
            doubts.append(f"{_listed(nodes)} were read as one student's attempts")
        team = nodes[0].path if len(theirs[0].students) > 1 else ""
        place = " / ".join(nodes[0].place)
        section = place if has_sections else ""
        hand_ins.append(HandIn(student, attempts, tuple(doubts), team, place, section))
    return tuple(hand_ins)


def _attempts(nodes: list[Node]) -> tuple[Attempt, ...]:
    """One person's entries add up, unless two of their folders or archives hold the same lesson."""
    boxes = [node for node in nodes if node.is_box and node.has_work]
    if not any(one.repeats(other) for one, other in combinations(boxes[:20], 2)):
        return (Attempt(_files(nodes), _time(nodes[0])),)
    loose = [node for node in nodes if node not in boxes]
    boxes.sort(key=_version)
    is_numbered = len(set(map(_version, boxes))) == len(boxes) and not all(map(_time, boxes))
    return tuple(
        Attempt(_files([box, *loose]), _time(box), order=_version(box) if is_numbered else 0)
        for box in boxes
    )


def _version(node: Node) -> int:
    """It grows with the last small number in a name, as in `alva_2_handin` and `alva (2)`."""
    numbers = re.findall(r"(?<!\d)\d{1,3}(?!\d)", node.stem)
    return int(numbers[-1]) + 1 if numbers else 1


def _files(nodes: list[Node]) -> dict[str, str]:
    """By their names from the folder that holds them all."""
    folders = (node.path if node.is_folder else posixpath.dirname(node.path) for node in nodes)
    shared = posixpath.commonprefix([f"{folder}/" for folder in folders]).rpartition("/")[0]
    return {file.path.removeprefix(f"{shared}/"): file.path for n in nodes for file in n.files}


def _time(node: Node) -> datetime | None:
    stamp = node.children.get("timestamp.txt")
    with suppress(OSError):
        if stamp and stamp.entry and stamp.entry.size < 100:
            return aware_time(stamp.entry.read().decode(errors="replace"))
    return None
