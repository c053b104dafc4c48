"""A download's files as a tree, with what each branch holds."""

import io
import re
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from minne_grader.limits import MAX_FILE, MAX_UNPACKED
from minne_grader.lms.names import own_part, without_titles
from minne_grader.submissions.entries import Entry, zip_entries
from minne_lab.notebooks.files import HAND_IN_ZIP, TAR_ENDINGS
from minne_lab.steps import STEPS

ARCHIVE = re.compile(rf"(?i)({'|'.join(map(re.escape, ('.zip', *TAR_ENDINGS)))})(\.icloud)?$")
WORK = re.compile(rf"{ARCHIVE.pattern}|\.(ipynb(\.\w+)?|py(\.txt|\.icloud)?)$")
ENDING = re.compile(r"\.\w{1,5}$")
VAGUE_ENDINGS = (".txt", ".json")
DEFINED = re.compile(rb"(?:def|class) (\w+)")
MARKS = {n: {m.rpartition(".")[2].encode() for m in step.marks} for n, step in STEPS.items()}
NAMES = {n: {w.encode() for m in step.marks for w in m.split(".")} for n, step in STEPS.items()}
ANY_LESSON = frozenset(STEPS)  # in what cannot be looked into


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
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0

    @cached_property
    def stem(self) -> str:
        if self.is_folder:
            return ARCHIVE.sub("", self.name)  # a zip may be read as a folder
        return re.sub(rf"{WORK.pattern}|{ENDING.pattern}", "", self.name, count=1)

    @cached_property
    def own(self) -> str:
        """The part of its name that may be a person's."""
        own = own_part(self.stem)
        return own if self.is_box else without_titles(own)

    @property
    def id(self) -> str:
        """As a student of its own. No other entry has a say, so it is the same next time."""
        return self.stem if self.is_box else self.own or self.stem

    @property
    def is_folder(self) -> bool:
        return self.entry is None

    @property
    def is_box(self) -> bool:
        """A folder or an archive, which may hold all of someone's work."""
        return self.is_folder or bool(ARCHIVE.search(self.name) and self.name != HAND_IN_ZIP)

    @property
    def boxes(self) -> list["Node"]:
        return [child for child in self.children.values() if child.is_box]

    @cached_property
    def files(self) -> list["Node"]:
        return [self] if self.entry else [f for c in self.children.values() for f in c.files]

    @cached_property
    def has_work(self) -> bool:
        if self.is_folder:
            return any(file.has_work for file in self.files)
        if WORK.search(self.name):
            return True
        # Some systems drop a file's ending, or put one of their own.
        is_vague = self.name.lower().endswith(VAGUE_ENDINGS) or not ENDING.search(self.name)
        return is_vague and self.lessons is not ANY_LESSON and bool(self.lessons)

    @property
    def has_export(self) -> bool:
        return any(file.name.lower().endswith((".pdf", ".html")) for file in self.files)

    @cached_property
    def with_work(self) -> list["Node"]:
        return [child for child in self.children.values() if child.has_work]

    @cached_property
    def named(self) -> list["Node"]:
        """The work in it whose name may be a person's."""
        return [one for one in self.with_work if one.own and (one.is_box or one.lessons)]

    @cached_property
    def unnamed(self) -> list["Node"]:
        """The lessons in it whose names are nobody's, such as 01_records.ipynb."""
        return [one for one in self.with_work if not one.own and one.lessons]

    @cached_property
    def wrappers(self) -> list["Node"]:
        """The folder itself, and each one inside it that holds all of its work."""
        if len(self.with_work) == 1 and self.with_work[0].is_folder:
            return [self, *self.with_work[0].wrappers]
        return [self]

    @property
    def unwrapped(self) -> "Node":
        return self.wrappers[-1]

    @cached_property
    def lessons(self) -> frozenset[int]:
        if self.entry is None:
            return frozenset().union(*(child.lessons for child in self.with_work))
        if self.name.lower().endswith(".zip") and self.entry.size <= MAX_FILE:
            return _lessons_in_zip(self.entry)
        return _lessons_in(self.name, self.entry)

    def repeats(self, other: "Node") -> bool:
        """Both hold the same lesson, as two people's work does, or two versions."""
        return bool(self.lessons & other.lessons)

    @property
    def place(self) -> list[str]:
        """What the folders around it say, such as the name of a section."""
        above = self.parent
        return [*above.place, *filter(None, [above.own])] if above else []


def _lessons_in(name: str, entry: Entry) -> frozenset[int]:
    if ARCHIVE.search(name) or name.endswith(".icloud") or entry.size > MAX_FILE:
        return ANY_LESSON
    try:
        defined = set(DEFINED.findall(entry.read().replace(b"\0", b"")))  # UTF-16 too
    except OSError:
        return ANY_LESSON
    if whole := frozenset(number for number, marks in MARKS.items() if marks <= defined):
        return whole
    # Unfinished work is the lesson of which it defines the most. One name may be chance.
    counts = {number: len(names & defined) for number, names in NAMES.items()}
    most = max(2, *counts.values())
    return frozenset(number for number, count in counts.items() if count == most)


def _lessons_in_zip(entry: Entry) -> frozenset[int]:
    try:
        members = zip_entries(zipfile.ZipFile(io.BytesIO(entry.read())))
    except Exception:  # zipfile raises many kinds on damaged input
        return ANY_LESSON
    work = {name: one for name, one in members.items() if WORK.search(name)}
    if not work or sum(one.size for one in work.values()) > MAX_UNPACKED:
        return ANY_LESSON
    return frozenset().union(*(_lessons_in(name, one) for name, one in work.items()))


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
