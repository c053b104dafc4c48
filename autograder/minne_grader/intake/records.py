"""What the class folder keeps about one student."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timezone, tzinfo
from typing import Any

from pydantic import TypeAdapter

from minne_grader.engine.model import Result
from minne_grader.lms.model import Student


@dataclass(frozen=True)
class Stored:
    """One attempt. Its files are in originals/<key>/<digest>.zip, unless it was refused."""

    digest: str
    time: str | None = None  # ISO 8601, without a zone where the download gave none
    flagged_late: bool = False
    refused: str = ""

    def moment(self, zone: tzinfo) -> datetime | None:
        if self.time is None:
            return None
        time = datetime.fromisoformat(self.time)
        return time.replace(tzinfo=time.tzinfo or zone).astimezone(timezone.utc)


@dataclass
class Record:
    student: Student
    key: str  # the id as a safe file name; nbgrader knows the student by it
    attempts: list[Stored] = field(default_factory=list)  # in the order they were added
    seen: dict[str, str] = field(default_factory=dict)  # download -> what it last held
    doubts: list[str] = field(default_factory=list)
    fingerprint: str = ""  # of all that the result depends on
    result: Result | None = None
    graded: Stored | None = None
    shown: dict[str, str] = field(default_factory=dict)  # task -> what formgrader has shown
    stale: dict[str, float] = field(default_factory=dict)  # task -> a mark given before a change

    def candidates(self, zone: tzinfo) -> list[Stored]:
        """The attempts that may count, newest first. Without times, the last one added."""
        if self.attempts[-1].time is None:
            return self.attempts[-1:]
        timed = [attempt for attempt in self.attempts if attempt.time]
        return sorted(timed, key=lambda attempt: str(attempt.moment(zone)))[::-1]

    def to_json(self) -> dict[str, Any]:
        result = self.result
        if result:
            result = replace(result, failures=tuple(replace(c, calls=()) for c in result.failures))
        return asdict(replace(self, result=result))

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "Record":
        return _STORED.validate_python(stored)


_STORED = TypeAdapter(Record)
