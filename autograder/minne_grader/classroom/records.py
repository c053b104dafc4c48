"""What the class folder keeps about one student."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timezone, tzinfo
from typing import Any, Literal

from pydantic import TypeAdapter

from minne_grader.engine.model import Result
from minne_grader.lms.model import Student

ABSENT = "nothing was handed in"
Origin = Literal["download", "hand", "mend"]  # the last two are the instructor's doing


@dataclass(frozen=True)
class Stored:
    """One attempt. Its files are in originals/<key>/<digest>.zip, unless it was refused."""

    digest: str
    time: str | None = None  # ISO 8601, without a zone where the download gave none
    flagged_late: bool = False
    refused: str = ""
    origin: Origin = "download"
    mends: int = 0  # the number of the attempt that it is a mend of
    added: str = ""  # when it came to the class
    is_partial: bool = False  # a mend of format 1, whose copy held only some of the cells
    order: int = 0  # Canvas's highest attachment number

    def moment(self, zone: tzinfo) -> datetime | None:
        if self.time is None:
            return None
        time = datetime.fromisoformat(self.time)
        return time.replace(tzinfo=time.tzinfo or zone).astimezone(timezone.utc)


@dataclass(frozen=True)
class Decision:
    """All that a person has decided about a student, up to one moment."""

    attempt: int | None = None  # counted from 1
    total: float | None = None
    out_of: float = 0
    passed: bool | None = None
    comments: tuple[str, ...] = ()
    accepted: tuple[str, ...] = ()
    looked_at: int = 0  # how many attempts there were
    took: str = ""  # the `Record.offer` that replaces the exported result
    partner: str = ""  # the key of the student whose work counts, or their own to stand alone


@dataclass(frozen=True)
class Basis:
    """All that a result depends on. The texts are digests."""

    attempts: str = ""
    kit: str = ""
    checks: str = ""
    limits: str = ""
    points: dict[str, float] = field(default_factory=dict)  # of each task of the graded steps
    released: tuple[int, ...] = ()

    @property
    def steps(self) -> tuple[int, ...]:
        return tuple(sorted({int(task.partition(".")[0]) for task in self.points}))

    def differences(self, other: "Basis") -> list[str]:
        differ = {
            "the hand-in": self.attempts != other.attempts,
            "the kit": self.kit != other.kit,
            "the private checks": self.checks != other.checks,
            "the graded lessons": self.steps != other.steps,
            "the points": self.steps == other.steps and self.points != other.points,
            "the released lessons": self.released != other.released,
            "the limits": self.limits != other.limits,
        }
        return [name for name in differ if differ[name]]


@dataclass(frozen=True)
class Finding:
    """What one run of the checks found."""

    result: Result
    basis: Basis = field(default_factory=Basis)
    attempt: int = 0  # counted from 1
    when: str = ""
    examples: dict[str, list[str]] = field(default_factory=dict)  # by failed check
    versions: list[str] = field(default_factory=list)  # files that hold the same step


@dataclass(frozen=True)
class Parts:
    """A total and a verdict, with what they were made of, so that a change can be explained."""

    total: float | None = None
    max_total: float = 0
    passed: bool | None = None
    attempt: int = 0
    score: float | None = None
    checks_passed: bool | None = None
    basis: Basis = field(default_factory=Basis)
    manual: dict[str, float] = field(default_factory=dict)
    days_late: int = 0
    late_penalty: float = 0
    given_total: float | None = None
    given_verdict: bool | None = None
    withheld: str = ""  # why a newer result does not count
    partner: str = ""  # the key of the student whose work counts


@dataclass(frozen=True)
class Event:
    """A line of a student's history."""

    when: str
    before: str  # a mark in words; empty for the first one
    after: str
    why: str
    is_export: bool = False


@dataclass
class Record:
    student: Student
    key: str  # the id as a safe file name; nbgrader knows the student by it
    attempts: list[Stored] = field(default_factory=list)  # in the order they were added
    seen: dict[str, str] = field(default_factory=dict)  # "submitted" -> what was last taken in
    doubts: list[str] = field(default_factory=list)
    found: Finding | None = None  # the latest
    held: Finding | None = None  # an exported one, which a new kit or new checks would lower
    set_aside: dict[int, Finding] = field(default_factory=dict)  # of attempts that counted before
    shown: dict[str, str] = field(default_factory=dict)  # task -> what formgrader has shown
    stale: dict[str, float] = field(default_factory=dict)  # task -> a mark given before a change
    decisions: list[Decision] = field(default_factory=list)  # the last one holds; the rest are undo
    marked: dict[str, Any] = field(default_factory=dict)  # a spare of what was set in formgrader
    filed_as: list[list[str]] = field(default_factory=list)  # the attempts' names in downloads
    parts: Parts = field(default_factory=Parts)  # at the latest line of the history, or since
    history: list[Event] = field(default_factory=list)
    told: int = 0  # how many of its lines a command has printed
    team: str = ""  # from the download; the roster's group goes before it
    place: str | None = None  # the download and the section that their folder came in
    due: str = ""  # their own due date in the LMS, in ISO 8601
    unread_due: str = ""  # what the LMS says of one, where it cannot be read

    @property
    def decision(self) -> Decision:
        return self.decisions[-1] if self.decisions else Decision()

    @property
    def unseen(self) -> list[int]:
        """The attempts that came after a person's decision, but for mends that were taken back."""
        decision = self.decision
        is_given = decision.total is not None or decision.passed is not None
        is_decided = decision.looked_at or is_given or decision.partner not in ("", self.key)
        later = list(enumerate(self.attempts, 1))[decision.looked_at :] if is_decided else []
        return [n for n, attempt in later if not attempt.mends or n == decision.attempt]

    @property
    def offer(self) -> str:
        """Names the choice between the held result and the latest, while there is one."""
        both = [one.result for one in (self.held, self.found) if one and self.held]
        return " or ".join(f"{float(result.score or 0):g} {result.passed}" for result in both)

    @property
    def is_held(self) -> bool:
        return self.held is not None and self.offer != self.decision.took

    @property
    def counting(self) -> Finding:
        if not self.attempts:
            return Finding(Result(None, doubts=(ABSENT,)))
        finding = self.held if self.is_held else self.found
        return finding or Finding(Result(None, doubts=("it is not graded yet",), is_fault=True))

    @property
    def written(self) -> str:
        """A newer kit may find more of it, whichever result counts."""
        return (self.found and self.found.result.written) or self.counting.result.written

    @property
    def graded(self) -> Stored | None:
        return self.attempts[number - 1] if (number := self.counting.attempt) else None

    @property
    def attempts_add_up(self) -> bool:
        """A Canvas download has only the latest upload, which may be one mended notebook."""
        theirs = [attempt for attempt in self.attempts if attempt.origin == "download"]
        return bool(theirs and theirs[-1].order)

    def candidates(self, zone: tzinfo) -> list[Stored]:
        """The attempts that may count, newest first. Without times, the last one added."""
        if self.decision.attempt:
            return [self.attempts[self.decision.attempt - 1]]
        theirs = [a for a in self.attempts if a.origin == "download"] or self.attempts
        if self.attempts_add_up:
            return sorted(theirs, key=lambda attempt: attempt.order)[::-1]
        if not theirs or theirs[-1].time is None:
            return theirs[-1:]
        timed = [attempt for attempt in theirs if attempt.time]
        return sorted(timed, key=lambda attempt: str(attempt.moment(zone)))[::-1]

    def choose(self, attempt: Stored, seen: int | None = None) -> None:
        """A look that was asked for is still owed, and a total does not follow the new work.

        `seen` is how many attempts the person can have known of, if not all.
        """
        old, count = self.decision, len(self.attempts)
        is_owed = old.total is not None or any(n < count for n in self.unseen)
        number = self.attempts.index(attempt) + 1
        looked_at = old.looked_at if is_owed else seen or count
        self.decisions.append(replace(old, attempt=number, accepted=(), looked_at=looked_at))

    def update(self, attempt: Stored, **facts: Any) -> Stored:
        """Its mends change with it."""
        number = self.attempts.index(attempt) + 1
        for at, other in enumerate(self.attempts):
            if number in (at + 1, other.mends):
                self.attempts[at] = replace(other, **facts)
        return self.attempts[number - 1]

    def attempt_doubts(self) -> list[str]:
        """What is unsure about whose this is, or about which attempt should count."""
        times = [attempt.time for attempt in self.attempts if attempt.time]
        doubts, graded = list(self.doubts), self.graded
        if times and graded and not graded.time:
            doubts += [
                f"it has no time, so no late penalty, and replaced the hand-in of {times[-1]}"
            ]
        failures = self.counting.result.failures
        if graded and graded.is_partial and any(c.failure == "undefined" for c in failures):
            doubts += [
                "your mend was made in a copy that lacked some of the student's cells: "
                f"choose attempt {graded.mends}, and mend its new copy"
            ]
        return doubts

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "Record":
        return _STORED.validate_python(stored)


def now() -> str:
    return datetime.now(timezone.utc).isoformat()


_STORED = TypeAdapter(Record)
