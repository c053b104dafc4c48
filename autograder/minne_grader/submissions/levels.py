"""Find the entries of a tree that each hold one person's work, by its shape or by a pattern."""

import glob
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import combinations, islice

from minne_grader.lms.names import words
from minne_grader.submissions.tree import Node

Reading = list[Node]  # empty where the whole tree is one person's
MAX_PAIRS = 5_000


@dataclass(frozen=True)
class Split:
    nodes: Reading
    is_sure: bool = True


def readings(root: Node) -> list[Reading]:
    """The plausible ones, the coarsest first."""
    finest = _split(root, is_top=True)
    if finest.is_sure and not namesakes(finest.nodes):
        return [finest.nodes or _alone(root)]
    top, depth = _wrappers(root)[-1], max(node.path.count("/") for node in finest.nodes)
    start = top.path.count("/") + bool(top.path)
    levels = [matching(root, ["*/" * n + "*"]) for n in range(start, depth)]
    levels = [nodes for at, nodes in enumerate(levels) if not at or all(n.is_box for n in nodes)]
    whole: list[Reading] = [[]] * (not levels)
    return [*whole, *levels, finest.nodes]


def holds_several(folder: Node) -> bool:
    nodes = _split(folder, is_top=False).nodes
    return bool(nodes) and not _are_two_files(nodes)


def _are_two_files(nodes: Reading) -> bool:
    return len(nodes) == 2 and not any(node.is_box for node in nodes)


def _wrappers(node: Node) -> list[Node]:
    """The folder itself, and each one inside it that holds all of its work."""
    is_wrapper = len(node.with_work) == 1 and node.with_work[0].entry is None
    return [node, *_wrappers(node.with_work[0])] if is_wrapper else [node]


def _boxes(node: Node) -> Reading:
    return [child for child in node.children.values() if child.is_box]


def _alone(root: Node) -> Reading:
    """One folder or archive, with nothing beside it, is one student's."""
    boxes, is_only_export = _boxes(root), root.has_export and not root.has_work
    return boxes if len(boxes) == 1 and (root.with_work == boxes or is_only_export) else []


def _split(node: Node, is_top: bool) -> Split:
    folders = [child for child in node.with_work if child.entry is None]
    is_wrapper = len(_wrappers(node)) > 1 and not any(b.own for b in _boxes(node) if not b.has_work)
    inner = {folder: _split(folder, is_top and is_wrapper) for folder in folders}
    sections = [folder for folder in folders if inner[folder].nodes]
    # Among students' folders, one with two versions of a file is flagged when it is graded.
    if 2 * len(sections) <= len(folders):
        sections = [one for one in sections if not (one.own and _are_two_files(inner[one].nodes))]
    if not sections:
        return _neighbours(node, is_top)
    nodes, plain = list[Node](), 0
    are_most = 2 * len(sections) >= len(folders)
    for box in _boxes(node):
        only = box.with_work[0] if len(box.with_work) == 1 else None
        if box in sections:
            nodes += inner[box].nodes
        elif only and only.is_box and only.own and (are_most or not box.own):
            nodes += _boxes(box)  # a section of one
        elif box.has_work or len(folders) > 1:
            nodes.append(box)
            plain += box.has_work
    # Beside students' folders, one that holds two others may be a student's too.
    may_be_students = plain and any(section.own for section in sections)
    return Split(nodes, all(inner[one].is_sure for one in sections) and not may_be_students)


def _neighbours(node: Node, is_top: bool) -> Split:
    """The children, if they are different people's."""
    boxes, loose = _boxes(node), [child for child in node.with_work if not child.is_box]
    named = [box for box in boxes if box.own]
    working = [box for box in boxes if box.has_work]
    if is_top and (working or node.has_export):
        are_many = len(named) > 1 or (named and len(working) > 1)
        strays = [file for file in loose if file.lessons]
        if are_many and (not loose or (len(working) > 1 and len(strays) < 2)):
            return Split(boxes)
    if not _are_rivals(node.with_work, is_top):
        return Split([])
    named_files = [file for file in loose if file.own and file.lessons]
    if _are_rivals(working, False) and len(named_files) < 2:
        return Split(boxes, not loose or len(working) > 3)
    return Split(sorted(boxes + loose, key=lambda child: child.name), is_sure=False)


def _are_rivals(nodes: Reading, is_top: bool) -> bool:
    """Two with different names hold one lesson. At the top, so do any three, or any two folders."""
    named = [(node, set(words(node.own))) for node in nodes if node.own]
    pairs = islice(combinations(named, 2), MAX_PAIRS)
    if any(not (a <= b or b <= a) and one.repeats(other) for (one, a), (other, b) in pairs):
        return True
    weights = (n for node in nodes if is_top for n in [*node.lessons] * (2 + node.is_box))
    return max(Counter(weights).values(), default=0) >= 6


def namesakes(nodes: Reading) -> set[Node]:
    """Those with one name in different folders, unless they are one person's different lessons."""
    by_name: dict[str, Reading] = {}
    for node in nodes:
        by_name.setdefault(name_of(node), []).append(node)
    return {
        node
        for same in by_name.values()
        for a, b in islice(combinations(same, 2), MAX_PAIRS)
        if a.parent is not b.parent and (a.place != b.place or a.repeats(b))
        for node in same
    }


def name_of(node: Node) -> str:
    return node.stem if node.is_box else node.own or node.stem


def matching(root: Node, patterns: Sequence[str]) -> Reading:
    """Where one match lies inside another, the inner one counts."""
    found = [n for pattern in patterns for n in _glob(root, pattern.replace("\\", "/").split("/"))]
    nodes = {node for node in found if node.is_box or node.has_work}
    for node in list(nodes):
        while node.parent:
            nodes.discard(node := node.parent)
    return sorted(nodes, key=lambda node: node.path)


def by_pattern(root: Node, patterns: Sequence[str]) -> Reading:
    """A pattern may leave out the folders that wrap the whole class."""
    for start in _wrappers(root):
        nodes = matching(start, patterns)
        if len(nodes) > 1 or (nodes and not _split(nodes[0], is_top=False).nodes):
            return nodes
    return matching(root, patterns)


def _glob(node: Node, parts: list[str]) -> Reading:
    if not parts:
        return [node]
    if parts[0] in ("", "."):
        return _glob(node, parts[1:])
    fits = (c for c in node.children.values() if fnmatchcase(c.name, parts[0]))
    return [found for child in fits for found in _glob(child, parts[1:])]


def as_options(root: Node, reading: Reading) -> str:
    """What to add to the command to get this reading."""
    if not reading:
        return "--student ID"
    patterns = ["*/" * reading[0].path.count("/") + "*"]
    if set(matching(root, patterns)) != set(reading):
        folders = dict.fromkeys(node.path.removesuffix(node.name) for node in reading)
        patterns = [f"{glob.escape(folder)}*" for folder in folders]
    return " ".join(f"--students {shlex.quote(pattern)}" for pattern in patterns)
