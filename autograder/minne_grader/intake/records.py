"""What the class folder keeps about one student."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timezone, tzinfo
from typing import Any, Literal

from pydantic import TypeAdapter

from minne_grader.engine.model import Result
from minne_grader.lms.model import Student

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
    comment: str = ""
    accepted: tuple[str, ...] = ()
    looked_at: int = 0  # how many attempts there were


@dataclass
class Record:
    student: Student
    key: str  # the id as a safe file name; nbgrader knows the student by it
    attempts: list[Stored] = field(default_factory=list)  # in the order they were added
    seen: dict[str, str] = field(default_factory=dict)  # "submitted" -> what was last taken in
    doubts: list[str] = field(default_factory=list)
    fingerprint: str = ""  # of all that the result depends on
    result: Result | None = None
    graded: Stored | None = None
    shown: dict[str, str] = field(default_factory=dict)  # task -> what formgrader has shown
    stale: dict[str, float] = field(default_factory=dict)  # task -> a mark given before a change
    decisions: list[Decision] = field(default_factory=list)  # the last one holds; the rest are undo
    marked: dict[str, Any] = field(default_factory=dict)  # a spare of what was set in formgrader
    filed_as: list[list[str]] = field(default_factory=list)  # the attempts' names in downloads
    copy: dict[str, str] = field(default_factory=dict)  # a digest of each file in submitted/
    versions: list[str] = field(default_factory=list)  # files that hold the same step
    examples: dict[str, list[str]] = field(default_factory=dict)  # by failed check

    @property
    def decision(self) -> Decision:
        return self.decisions[-1] if self.decisions else Decision()

    def candidates(self, zone: tzinfo) -> list[Stored]:
        """The attempts that may count, newest first. Without times, the last one added."""
        if self.decision.attempt:
            return [self.attempts[self.decision.attempt - 1]]
        theirs = [a for a in self.attempts if a.origin == "download"] or self.attempts
        if theirs[-1].time is None:
            return theirs[-1:]
        timed = [attempt for attempt in theirs if attempt.time]
        return sorted(timed, key=lambda attempt: str(attempt.moment(zone)))[::-1]

    def choose(self, attempt: Stored) -> None:
        """A look that was asked for is still owed, and a total does not follow the new work."""
        old, count = self.decision, len(self.attempts)
        is_owed = old.total is not None or 0 < old.looked_at < count - 1
        number, looked_at = self.attempts.index(attempt) + 1, old.looked_at if is_owed else count
        self.decisions.append(replace(old, attempt=number, accepted=(), looked_at=looked_at))

    def set_time(self, attempt: Stored, time: str) -> Stored:
        number = self.attempts.index(attempt) + 1
        for at, other in enumerate(self.attempts):
            if number in (at + 1, other.mends):
                self.attempts[at] = replace(other, time=time)
                self.graded = self.attempts[at] if self.graded == other else self.graded
        return self.attempts[number - 1]

    def attempt_doubts(self) -> list[str]:
        """What is unsure about whose this is, or about which attempt should count."""
        times = [attempt.time for attempt in self.attempts if attempt.time]
        if not times or not self.graded or self.graded.time:
            return self.doubts
        untimed = f"it has no time, so no late penalty, and replaced the hand-in of {times[-1]}"
        return [*self.doubts, untimed]

    def to_json(self) -> dict[str, Any]:
        result = self.result
        if result:
            result = replace(result, failures=tuple(replace(c, calls=()) for c in result.failures))
        return asdict(replace(self, result=result))

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "Record":
        return _STORED.validate_python(stored)


_STORED = TypeAdapter(Record)
