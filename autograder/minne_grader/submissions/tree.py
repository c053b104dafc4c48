"""A download's files as a tree, with what each branch holds."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from minne_grader.limits import MAX_FILE
from minne_grader.lms.names import own_part
from minne_grader.submissions.entries import Entry
from minne_lab.notebooks.files import HAND_IN_ZIP, TAR_ENDINGS
from minne_lab.steps import STEPS

ARCHIVE = re.compile(rf"(?i)({'|'.join(map(re.escape, ('.zip', *TAR_ENDINGS)))})(\.icloud)?$")
WORK = re.compile(rf"{ARCHIVE.pattern}|\.(ipynb(\.\w+)?|py(\.txt|\.icloud)?)$")
DEFINED = re.compile(rb"(?:def|class) (\w+)")
MARKS = {n: {m.rpartition(".")[2].encode() for m in step.marks} for n, step in STEPS.items()}


@dataclass(eq=False)
class Node:
    name: str = ""
    parent: "Node | None" = None
    children: dict[str, "Node"] = field(default_factory=dict)  # a folder's key ends in a slash
    entry: Entry | None = None  # None for a folder

    @cached_property
    def path(self) -> str:
        return f"{self.parent.path}/{self.name}".lstrip("/") if self.parent else ""

    @cached_property
    def stem(self) -> str:
        if self.entry is None:
            return self.name
        return re.sub(rf"{WORK.pattern}|\.\w{{1,5}}$", "", self.name, count=1)

    @cached_property
    def own(self) -> str:
        """The part of its name that may be a person's."""
        return own_part(self.stem)

    @property
    def is_box(self) -> bool:
        """A folder or an archive, which may hold all of someone's work."""
        return self.entry is None or bool(ARCHIVE.search(self.name) and self.name != HAND_IN_ZIP)

    @cached_property
    def files(self) -> list["Node"]:
        return [self] if self.entry else [f for c in self.children.values() for f in c.files]

    @cached_property
    def has_work(self) -> bool:
        return any(WORK.search(file.name) for file in self.files)

    @property
    def has_export(self) -> bool:
        return any(file.name.lower().endswith((".pdf", ".html")) for file in self.files)

    @cached_property
    def with_work(self) -> list["Node"]:
        return [child for child in self.children.values() if child.has_work]

    @cached_property
    def lessons(self) -> frozenset[int]:
        """What cannot be looked into may hold any."""
        if self.entry is None:
            return frozenset().union(*(child.lessons for child in self.with_work))
        if ARCHIVE.search(self.name) or self.name.endswith(".icloud") or self.entry.size > MAX_FILE:
            return frozenset(STEPS)
        try:
            defined = set(DEFINED.findall(self.entry.read().replace(b"\0", b"")))  # UTF-16 too
        except OSError:
            return frozenset(STEPS)
        return frozenset(number for number, marks in MARKS.items() if marks <= defined)

    def repeats(self, other: "Node") -> bool:
        """Both hold the same lesson, as two people's work does."""
        is_unknown = self.is_box and other.is_box and not (self.lessons or other.lessons)
        return is_unknown or bool(self.lessons & other.lessons)

    @property
    def place(self) -> list[str]:
        """What the folders around it say, such as the name of a section."""
        above = self.parent
        return [*above.place, *filter(None, [above.own])] if above else []


def tree_of(entries: Mapping[str, Entry]) -> Node:
    root = Node()
    for path, entry in entries.items():
        *folders, name = path.split("/")
        if folders and folders[0] in ("", ".."):
            continue
        node = root
        for folder in folders:
            node = node.children.setdefault(f"{folder}/", Node(folder, node))
        node.children[name] = Node(name, node, entry=entry)
    return root
