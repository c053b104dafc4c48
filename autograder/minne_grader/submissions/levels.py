"""Who the students are in a tree, when no roster says it.

Each entry at the top is a student, below any folders that wrap the whole class or only sort it
into sections. There is more than one reading, and so a question, where most entries hold several
people's work in another way, or are single lessons.
"""

import glob
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice

from minne_grader.lms.names import words
from minne_grader.submissions.patterns import Patterns, inside, matching, to_depth
from minne_grader.submissions.tree import Node
from minne_lab.notebooks.files import is_data

MAX_PAIRS = 5_000  # among so many, two people's work has a lesson in common


@dataclass(frozen=True)
class Reading:
    nodes: tuple[Node, ...] = ()  # the students' entries; none if it is all one student's work
    patterns: Patterns = ()  # the --students that choose it


ONE_STUDENT = Reading()


def readings(root: Node) -> list[Reading]:
    """The plausible ones, the coarsest first."""
    top = root.unwrapped
    each_entry = _by(root, to_depth(root, 1))
    if _holds_sections(top):
        found = _into_sections(root)
        return found[-1:] if _only_sorts_people(top, found[-1]) else found
    if _has_a_folder_for_each(top):
        if _may_be_single_lessons(top.named):
            return [ONE_STUDENT, each_entry]
        return [Reading(without_strays(each_entry.nodes), each_entry.patterns)]
    if holds_several(top) or _share_a_lesson([node for node in top.with_work if node.is_box]):
        return [ONE_STUDENT, each_entry]
    nodes = _only_student(root)
    return [Reading(nodes, tuple(glob.escape(node.path) for node in nodes))]


def holds_several(folder: Node) -> bool:
    """Whether it looks like several people's work: two unlike names hold the same lesson."""
    folder = folder.unwrapped
    if _holds_sections(folder):
        return True
    if not _is_mostly_named(folder):
        return False
    pairs = islice(combinations(folder.named, 2), MAX_PAIRS)
    return any(not _is_copy(one, other) and one.repeats(other) for one, other in pairs)


def without_strays(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
    """Beside students' folders, a starter notebook or a folder of data is no student."""
    return tuple(node for node in nodes if _may_be_a_student(node))


def _may_be_a_student(node: Node) -> bool:
    if node.is_box:
        return bool(node.own) or node.has_work
    return bool(node.own and node.lessons)


def _holds_sections(folder: Node) -> bool:
    """What one student keeps in their folder never makes sections of the others'."""
    entries = folder.with_work
    if len(entries) < 2:
        return False
    sections = [entry for entry in entries if entry.is_folder and holds_several(entry)]
    if not sections:
        return False
    if len(sections) > len(entries) / 2:
        return True
    if any(not section.own for section in sections):  # such as Late
        return True
    return _all_hold_new_names([entry for entry in entries if entry not in sections])


def _all_hold_new_names(entries: list[Node]) -> bool:
    """As `Friday/eva/` does. Students' folders hold the course's names, or the same ones."""
    if not all(entry.is_folder and _is_mostly_named(entry) for entry in entries):
        return False
    names = Counter(name for one in entries for name in {node.own for node in one.named})
    is_own_name = any(_is_copy(one, node) for one in entries if one.own for node in one.named)
    return max(names.values()) == 1 and not is_own_name


def _has_a_folder_for_each(top: Node) -> bool:
    boxes = [node for node in top.named if node.is_box]
    return _is_mostly_named(top) and len(boxes) > max(1, len(top.named) / 2)


def _may_be_single_lessons(entries: list[Node]) -> bool:
    return sum(bool(node.lessons) for node in entries[:20]) > 1 and not _share_a_lesson(entries)


def _is_mostly_named(folder: Node) -> bool:
    """One student's own folder is not: most of its lessons have the course's names."""
    names = {node.own for node in folder.named}
    return bool(names) and len(names) > len(folder.unnamed)


def _is_copy(one: Node, other: Node) -> bool:
    """One name is the other and more, as `alva` and `alva (conflicted copy)` are."""
    first, second = set(words(one.own)), set(words(other.own))
    return first <= second or second <= first


def _share_a_lesson(entries: list[Node]) -> bool:
    seen: set[int] = set()
    for entry in entries:
        if seen & entry.lessons:
            return True
        seen |= entry.lessons
    return False


def _only_student(root: Node) -> tuple[Node, ...]:
    """The folder that holds all the work, and any classmates who handed in none that can be run."""
    if not root.has_work:
        return without_strays(tuple(root.boxes)) if root.has_export else ()
    holders = [one.with_work[0] for one in root.wrappers if len(one.with_work) == 1]
    named = [node for node in holders if node.is_box and node.own]
    for node in named:
        beside = node.parent.boxes if node.parent else []
        students = [box for box in beside if box is node or (box.own and not _is_only_data(box))]
        if len(students) > 1:
            return tuple(students)
    return tuple(named[:1])


def _is_only_data(box: Node) -> bool:
    return all(is_data(file.name) for file in box.files)


def _into_sections(root: Node) -> list[Reading]:
    """The top; each section opened; and those too that may be a section with one student."""
    top, at_top = root.unwrapped, to_depth(root, 1)
    sections = list(_sections(top))
    others = [one for one in top.with_work if one.is_folder and not holds_several(one)]
    small = [one for one in others if _all_hold_new_names([one])]
    opened = _by(root, (*at_top, *map(inside, sections)))
    deepest = max(node.depth for node in opened.nodes) - top.depth
    levels = [_by(root, to_depth(root, depth)) for depth in range(2, deepest + 1)]
    wider = _by(root, (*opened.patterns, *map(inside, small)))
    found = [_by(root, at_top)]
    # Where two give the same students, the level's pattern is the shorter.
    for reading in (*(level for level in levels if _may_be_a_class(level, top)), opened, wider):
        if all(reading.nodes != other.nodes for other in found):
            found.append(reading)
    return sorted(found, key=lambda reading: sum(node.depth for node in reading.nodes))


def _only_sorts_people(top: Node, finest: Reading) -> bool:
    """All work is in sections, in folders that lie equally deep and each have their own name."""
    students = [node for node in finest.nodes if node.has_work]
    if len({node.depth for node in students}) > 1 or len({n.own for n in students}) < len(students):
        return False
    others = [entry for entry in top.with_work if not holds_several(entry)]
    are_sections = not others or _all_hold_new_names(others)
    return are_sections and all(node.is_box and node.own for node in students)


def _may_be_a_class(level: Reading, top: Node) -> bool:
    """It leaves no lesson out, and makes no student of a notebook that is called like any other."""
    inside_it = {file for node in level.nodes for file in node.files}
    if any(file.has_work and file.lessons and file not in inside_it for file in top.files):
        return False
    return all(node.own for node in level.nodes if node.has_work)


def _sections(folder: Node) -> Iterator[Node]:
    for entry in folder.with_work:
        if entry.is_folder and holds_several(entry):
            yield entry.unwrapped
            if _holds_sections(entry.unwrapped):
                yield from _sections(entry.unwrapped)


def _by(root: Node, patterns: Patterns) -> Reading:
    return Reading(matching(root, patterns), patterns)
