"""Every kind of event. A class's name and its fields are the stored format.

A person is a number. Only `Enrolled` and `RosterGiven` say who that is.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import Field

from minne_grader.engine.model import Result
from minne_grader.lms.model import Person, Student
from minne_lab.steps import CORE

FileName = Annotated[str, Field(pattern=r"^([^./\\:][^/\\:]*)?$")]  # never a path
Origin = Literal["download", "hand", "mend"]  # the last two are the instructor's doing
FORMGRADER, LMS = "formgrader", "the LMS"  # sources of an extension


@dataclass(frozen=True, kw_only=True)
class Event:
    id: int = 0  # the ledger gives this, and the time
    at: str = ""
    people: tuple[int, ...] = ()
    assignment: str = ""  # empty where it is about the whole class
    decision: int = 0  # shared by the events that one `--undo` takes back


# The class.


@dataclass(frozen=True, kw_only=True)
class Founded(Event):
    seed: str


@dataclass(frozen=True)
class Options:
    """What a class remembers of the commands that it was given."""

    steps: tuple[int, ...] = CORE
    released: tuple[int, ...] = ()  # lessons whose reference is handed out
    checks: str = ""  # the folder of private checks
    workers: int = 0  # 0: one for each core
    require_sandbox: bool = False
    unconfined: bool = False
    patterns: tuple[str, ...] = ()  # of --students
    exports: dict[str, dict[str, Any]] = field(default_factory=dict)  # options, by column
    columns: dict[str, str] = field(default_factory=dict)  # each assignment's, in the gradebook
    course: str = ""  # a digest of the course that last graded the class
    tasks: tuple[str, ...] = ()  # that course's


@dataclass(frozen=True, kw_only=True)
class OptionsSet(Event):
    options: Options


@dataclass(frozen=True)
class Lessons:
    steps: tuple[int, ...]
    released: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Planned(Event):
    """The plan that the class was graded by, or its starters made from."""

    lessons: dict[str, Lessons]  # by assignment


@dataclass(frozen=True, kw_only=True)
class StarterMade(Event):
    version: str  # a digest of what it was made from


@dataclass(frozen=True, kw_only=True)
class DueSet(Event):
    """The due date was set in formgrader. It counts while minne.toml keeps the one it had then."""

    due: str | None
    in_settings: str


@dataclass(frozen=True, kw_only=True)
class LeftOver(Event):
    """The files of a download that belong to no student, each with the reason."""

    download: str
    files: tuple[tuple[str, str], ...]


@dataclass(frozen=True, kw_only=True)
class ItemSet(Event):
    """An item of a question's rubric, from now on and for every mark that has it."""

    question: str
    item: str
    text: str
    points: float
    is_removed: bool = False


@dataclass(frozen=True, kw_only=True)
class Undone(Event):
    taken_back: int  # a decision


@dataclass(frozen=True, kw_only=True)
class DownloadUndone(Event):
    batch: int


@dataclass(frozen=True, kw_only=True)
class Told(Event):
    """Every change of a mark before this event has been printed."""


@dataclass(frozen=True, kw_only=True)
class Erased(Event):
    tokens: tuple[str, ...]  # digests, by which a later download does not bring the person back


# People and teams.


@dataclass(frozen=True, kw_only=True)
class Enrolled(Event):
    student: Student
    slug: FileName  # the id as a safe file name; nbgrader knows the student by it
    is_group: bool = False  # no person, but a group of the roster's, in whose name work came


@dataclass(frozen=True, kw_only=True)
class RosterGiven(Event):
    rows: dict[int, Person]


@dataclass(frozen=True, kw_only=True)
class TeamAnswered(Event):
    """The answer to a proposed team. `people` lacks those whom `--with` has placed."""

    name: str
    proposed: tuple[int, ...]
    shares: bool
    is_from_roster: bool = False
    batch: int = 0  # shared by the answers of one command
    spares: tuple[str, ...] = ()  # earlier assignments, whose teams stay as they were


@dataclass(frozen=True, kw_only=True)
class Moved(Event):
    """`--with`: the person joins the partner's team, or without one stands alone."""

    partner: int | None
    spares: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Identified(Event):
    """`--is`: the work under this name is the owner's, or without one, nobody else's."""

    owner: int | None


# Work. A team has these events of all its members, and keeps them when one is erased.


@dataclass(frozen=True, kw_only=True)
class OfWork(Event):
    came_as: int = 0  # `Facts` puts the name here, when it gives the event to that name's owner

    @property
    def sender(self) -> int:
        return self.came_as or self.people[0]


@dataclass(frozen=True, kw_only=True)
class Uploaded(OfWork):
    """Its files are in originals/<slug>/<digest>.zip, unless it was refused."""

    digest: FileName
    content: str  # a digest of the files alone, whatever they are named or packed in
    names: tuple[str, ...] = ()
    time: str | None = None  # ISO 8601, without a zone where the download gave none
    origin: Origin = "download"
    batch: int = 0  # shared by the uploads of one download; a later download's is higher
    order: int = 0  # Canvas's highest attachment number
    flagged_late: bool = False
    refused: str = ""
    base: str = ""  # of a mend: the attempt that was mended
    is_partial: bool = False  # of a mend: the copy lacked some of the student's cells
    is_inherited: bool = False  # a member who is erased uploaded it
    filed_as: tuple[str, ...] = ()  # its files' names in the download, where feedback needs them
    doubts: tuple[str, ...] = ()
    team: str = ""  # the group that the download shows the student in
    section: str = ""  # their folder's, where the download has several
    place: str = ""  # that section, or else the download's name

    @property
    def key(self) -> str:
        """Names the attempt. A mend stays the instructor's, though a student sends the same."""
        return f"mend {self.digest}" if self.origin == "mend" else self.digest


@cache
def _steps_of(tasks: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(sorted({int(task.partition(".")[0]) for task in tasks}))


@dataclass(frozen=True)
class Basis:
    """All that a result depends on, but for the work. The texts are digests."""

    kit: str = ""
    checks: str = ""
    limits: str = ""
    points: dict[str, float] = field(default_factory=dict)  # of each task of the graded lessons
    released: tuple[int, ...] = ()

    @property
    def steps(self) -> tuple[int, ...]:
        return _steps_of(tuple(self.points))

    def differences(self, other: "Basis") -> list[str]:
        if self == other:
            return []
        differs = {
            "kit": self.kit != other.kit,
            "checks": self.checks != other.checks,
            "steps": self.steps != other.steps,
            "points": self.steps == other.steps and self.points != other.points,
            "released": self.released != other.released,
            "limits": self.limits != other.limits,
        }
        return [part for part in differs if differs[part]]


@dataclass(frozen=True, kw_only=True)
class Graded(OfWork):
    """One run of the checks. Its people are those who uploaded the attempt."""

    candidates: tuple[str, ...]  # the attempts that the grader was given
    attempt: str  # the one that it graded
    basis: Basis
    result: Result
    examples: dict[str, list[str]] = field(default_factory=dict)  # by failed check
    versions: tuple[str, ...] = ()  # files that hold the same lesson
    together: FileName = ""  # the zip in originals/, where several attempts were read together
    like_reference: tuple[int, ...] = ()  # lessons whose code is nearly the kit's solution


@dataclass(frozen=True, kw_only=True)
class Faulted(OfWork):
    """The grader failed. It is no result, and the next run tries again."""

    cause: str


@dataclass(frozen=True, kw_only=True)
class Promised(OfWork):
    """A result was exported, or taken in place of one that was. No new kit may lower it."""

    graded: int


@dataclass(frozen=True, kw_only=True)
class Chosen(OfWork):
    attempt: str
    seen: tuple[str, ...]  # the attempts that the instructor knew of


@dataclass(frozen=True, kw_only=True)
class Accepted(OfWork):
    flags: tuple[str, ...]
    seen: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Marked(OfWork):
    """A mark by hand. Without points or extra credit, it takes the earlier ones away."""

    task: str
    points: float | None
    extra: float | None = None
    items: tuple[str, ...] = ()  # of the rubric. With any, `points` is added to theirs.
    by: str = ""
    shown: str  # a digest of what the marker was shown


@dataclass(frozen=True, kw_only=True)
class Remarked(OfWork):
    """The comment beside a cell in formgrader."""

    cell: str
    text: str
    shown: str = ""  # a digest of the written answer, if it is about that


@dataclass(frozen=True, kw_only=True)
class Extended(OfWork):
    """A due date that is not in minne.toml. It replaces the earlier one from the same source."""

    source: str
    due: str | None
    unread: str = ""  # what the LMS says of one, where that cannot be read


# One person's own.


@dataclass(frozen=True, kw_only=True)
class TotalGiven(Event):
    total: float | None
    out_of: float = 0


@dataclass(frozen=True, kw_only=True)
class VerdictGiven(Event):
    passed: bool


@dataclass(frozen=True, kw_only=True)
class OralMarked(Event):
    items: tuple[str, ...]
    points: float  # added to the items'
    comment: str
    by: str = ""


@dataclass(frozen=True, kw_only=True)
class Commented(Event):
    text: str


@dataclass(frozen=True, kw_only=True)
class Looked(Event):
    """The instructor decided about this person with these attempts in sight."""

    seen: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Numbered(Event):
    """Moodle's number for the person in this assignment."""

    number: str
    is_sure: bool = True  # it is from the worksheet. In a download it may be a group's.


@dataclass(frozen=True)
class Parts:
    """A total and a verdict, with what they were made of, so that a change can be explained."""

    total: float | None = None
    max_total: float = 0
    passed: bool | None = None
    graded: int = 0  # the result that counted
    score: float | None = None
    checks_passed: bool | None = None
    attempt: str = ""
    number: int = 0  # the attempt's
    origin: Origin = "download"
    mends: int = 0  # the number of the attempt that it is a mend of
    work_of: int | None = None  # the member who uploaded it, if that is another
    manual: dict[str, float] = field(default_factory=dict)
    markers: dict[str, tuple[int, str]] = field(default_factory=dict)  # each mark's id and giver
    shortfalls: tuple[str, ...] = ()
    days_late: int = 0
    late_penalty: float = 0
    given_total: float | None = None
    given_verdict: bool | None = None
    offer: tuple[float | None, bool | None] | None = None  # the mark that is held back
    totals: dict[str, float | None] = field(default_factory=dict)  # of a term, by assignment


@dataclass(frozen=True, kw_only=True)
class Stood(Event):
    """Where a person stood. The settings keep no past, so a history needs these."""

    parts: Parts
    is_silent: bool = False  # `Noted` events tell how it came about


@dataclass(frozen=True, kw_only=True)
class Exported(Event):
    where: str
    is_provisional: bool = False


@dataclass(frozen=True, kw_only=True)
class Noted(Event):
    """A line of a history that exists only in words."""

    text: str


def _kinds_of(kind: type[Event]) -> dict[str, type[Event]]:
    found = {kind.__name__: kind}
    for narrower in kind.__subclasses__():
        found |= _kinds_of(narrower)
    return found


KINDS = _kinds_of(Event)
