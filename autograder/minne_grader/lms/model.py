"""Who handed in what, as a download tells it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

WITHOUT_IDENTITY = ("folders", "nbgrader")  # sources whose ids are only what someone named a folder
EXTRA = "other: "  # starts the kind of id in a roster's column of which only the cells tell


@dataclass(frozen=True)
class Person:
    """A row of a roster or a gradebook."""

    ids: dict[str, str]  # by kind: Canvas, Moodle, login, school, email, or "other 0" and so on
    name: str = ""
    group: str = ""
    blind_name: str = ""  # what Moodle calls everyone when marking is anonymous
    may_be_garbled: bool = False  # it has letters beyond ASCII, and its file was not in Unicode

    @property
    def names(self) -> list[str]:
        return names_in(self.name, self.ids.values())

    @property
    def written_ids(self) -> set[str]:
        """Those that someone may name a folder by: alva@example.edu, and so alva too."""
        ids = [id for kind, id in self.ids.items() if kind != "Moodle"]
        return {*ids, *(id.partition("@")[0] for id in ids)}


def names_in(name: str, ids: Iterable[str]) -> list[str]:
    """The name, and any other that a roster's column has in place of an id."""
    others = [id for id in ids if " " in id and not any(map(str.isdigit, id))]
    return [name, *others] if name else others


@dataclass(frozen=True)
class Student:
    id: str  # what the download knows the student by; always text, so 00417 stays whole
    name: str = ""
    source: str = "folders"  # the kind of download, which says what sort of id this is
    email: str = ""
    school_id: str = ""
    ids: tuple[tuple[str, str], ...] = ()  # from the roster


@dataclass(frozen=True)
class Attempt:
    files: dict[str, str]  # the student's own file name -> its name in the download
    time: datetime | None = None  # without a zone where the download gives none
    flagged_late: bool = False
    order: int = 0  # Canvas gives no time, but a later upload has a higher number


@dataclass(frozen=True)
class HandIn:
    student: Student
    attempts: tuple[Attempt, ...]  # oldest first
    doubts: tuple[str, ...] = ()  # what a person should decide
    team: str = ""  # the group that the download shows them in
    place: str = ""  # the folders around theirs
    section: str = ""  # the same, where others lay elsewhere: it may be a team's


@dataclass(frozen=True)
class Download:
    kind: str  # Canvas, Moodle, Blackboard, Brightspace, Gradescope, nbgrader or folders
    hand_ins: tuple[HandIn, ...]
    unassigned: tuple[tuple[str, str], ...] = ()  # (name in the download, why)
    notes: tuple[str, ...] = ()  # on how it was read
