"""Who handed in what, as a download tells it."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class Student:
    id: str  # what the download knows the student by; always text, so 00417 stays whole
    name: str = ""
    source: str = "folders"  # the kind of download, which says what sort of id this is
    email: str = ""
    school_id: str = ""


@dataclass(frozen=True)
class Attempt:
    files: dict[str, str]  # the student's own file name -> its name in the download
    time: datetime | None = None  # without a zone where the download gives none
    flagged_late: bool = False


@dataclass(frozen=True)
class HandIn:
    student: Student
    attempts: tuple[Attempt, ...]  # oldest first
    doubts: tuple[str, ...] = ()  # what a person should decide


@dataclass(frozen=True)
class Download:
    kind: str  # Canvas, Moodle, Blackboard, Brightspace, Gradescope, nbgrader or folders
    hand_ins: tuple[HandIn, ...]
    unassigned: tuple[tuple[str, str], ...] = ()  # (name in the download, why)
