"""The patterns of --students: what they match in a tree, and how to write one."""

import glob
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase

from minne_grader.submissions.tree import Node

Patterns = tuple[str, ...]


def matching(root: Node, patterns: Sequence[str]) -> tuple[Node, ...]:
    """Where one match lies inside another, the inner one counts."""
    found = [n for pattern in patterns for n in _glob(root, pattern.replace("\\", "/").split("/"))]
    nodes = {node for node in found if node.is_box or node.has_work}
    for node in list(nodes):
        while node.parent:
            node = node.parent
            nodes.discard(node)
    return tuple(sorted(nodes, key=lambda node: node.path))


def _glob(node: Node, parts: list[str]) -> list[Node]:
    if not parts:
        return [node]
    if parts[0] in ("", "."):
        return _glob(node, parts[1:])
    fits = (child for child in node.children.values() if fnmatchcase(child.name, parts[0]))
    return [found for child in fits for found in _glob(child, parts[1:])]


def inside(folder: Node) -> str:
    return f"{glob.escape(folder.path)}/*".lstrip("/")


def to_depth(root: Node, depth: int) -> Patterns:
    """For all entries so far below the wrappers. Stars alone fit the next download too."""
    top = root.unwrapped
    exact = inside(top) + "/*" * (depth - 1)
    stars = "*/" * (top.depth + depth - 1) + "*"
    return (stars,) if matching(root, [stars]) == matching(root, [exact]) else (exact,)


def as_options(patterns: Patterns) -> str:
    """What to add to the command."""
    if not patterns:
        return "--student ID"
    return " ".join(f"--students {shlex.quote(pattern)}" for pattern in patterns)
