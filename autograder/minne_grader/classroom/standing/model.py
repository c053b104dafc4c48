"""What is derived: a team's work, and one person's standing."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from minne_grader.classroom.ledger.events import Graded, OralMarked, Uploaded
from minne_grader.classroom.standing.attempts import Attempt
from minne_grader.classroom.standing.tally import Tally
from minne_grader.engine.model import Result
from minne_grader.lms.model import Student
from minne_grader.questions import ORAL
from minne_lab.steps import QUESTIONS


@dataclass(frozen=True)
class Flag:
    """A reason for a person to look. views/wording.py has the words for each code."""

    code: str
    about: str = ""  # it stays accepted for as long as this is the same
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> str:
        return f"{self.code} {self.about}"


@dataclass(frozen=True)
class Offer:
    """A newer, lower result, which is held back since the earlier one was exported."""

    graded: Graded
    tally: Tally


@dataclass(frozen=True)
class Work:
    """One team's, in one assignment."""

    members: tuple[int, ...]
    attempts: list[Attempt]
    withdrawn: list[Uploaded]  # mends and work by hand that `--undo` took back
    candidates: list[Attempt]  # what the grader is given, newest first
    chosen: Attempt | None  # by the instructor
    graded: Graded | None  # the result that counts
    attempt: Attempt | None  # the one that it is for
    result: Result
    points: dict[str, float]  # of each graded task, as they were for that result
    tally: Tally
    offer: Offer | None
    outdated: tuple[str, ...]  # why the checks must run again
    due: datetime | None
    comments: dict[str, str]  # by cell
    flags: list[Flag]
    accepted: frozenset[str]  # keys of flags
    unseen: list[Attempt]  # those that came after a decision

    @property
    def max_total(self) -> float:
        return round(sum(self.points.values()), 2)

    @property
    def adds_up(self) -> bool:
        """A Canvas download has only the latest upload, which may be one mended notebook."""
        return bool(self.candidates and self.candidates[0].order)

    @property
    def lead(self) -> int | None:
        """The member under whose name formgrader asks for a mark."""
        attempt = self.attempt or next(iter(self.candidates), None)
        if attempt is None:
            return None
        return next(person for person in attempt.people if person in self.members)

    @property
    def holders(self) -> list[int]:
        """Each member who uploaded has the team's work in formgrader and in submitted/."""
        if self.result.scores is None:
            return []
        uploaders = {person for attempt in self.attempts for person in attempt.people}
        return [person for person in self.members if person in uploaders]

    def mark_for(self, question: str) -> float | None:
        """None until it is given. A blank answer needs none."""
        if self.result.scores is None:
            return None
        needs_mark = self.result.answer_to(question) and self.points.get(question)
        return self.tally.manual.get(question, None if needs_mark else 0)

    @cached_property
    def open_flags(self) -> list[Flag]:
        return [flag for flag in self.flags if flag.key not in self.accepted]


@dataclass(frozen=True)
class Standing:
    """One person's. The work is their team's, and a total, a verdict or a comment their own."""

    person: int
    student: Student
    slug: str
    work: Work
    given_total: float | None
    given_verdict: bool | None
    comments: tuple[str, ...]
    doubts: list[Flag]  # what still needs a person
    proposed_team: str | None  # the name of one that waits for an answer
    oral: OralMarked | None
    oral_points: float  # what that gives. It is personal, and never late.
    oral_worth: float
    has_row: bool  # in the tables and the report
    may_be: tuple[Student, ...]  # names like theirs that have work, where they have none

    @property
    def sum(self) -> float | None:
        total = self.work.tally.total
        return None if total is None else round(total + self.oral_points, 2)

    @property
    def total(self) -> float | None:
        return self.sum if self.given_total is None else self.given_total

    @property
    def max_total(self) -> float:
        return round(self.work.max_total + self.oral_worth, 2)

    @property
    def passed(self) -> bool | None:
        return self.work.tally.passed if self.given_verdict is None else self.given_verdict

    @property
    def to_mark(self) -> list[str]:
        """The questions that wait for a mark, or for one to be given again."""
        work = self.work
        if work.result.scores is None or self.given_total is not None:
            return []
        again = [flag.details["task"] for flag in self.doubts if flag.code in ("stale", "disputed")]
        answered = (id for id in QUESTIONS if work.result.answer_to(id))
        waiting = [id for id in answered if work.mark_for(id) is None or id in again]
        return [*waiting, ORAL] if self.oral_worth and self.oral is None else waiting

    @property
    def awaits_marking(self) -> bool:
        return bool(self.to_mark)

    @property
    def awaits_team(self) -> bool:
        return self.proposed_team is not None and self.given_total is None

    @property
    def is_settled(self) -> bool:
        """Only then does the mark leave the class."""
        awaits_answer = self.awaits_team or self.may_be
        return not (self.work.outdated or self.doubts or self.awaits_marking or awaits_answer)
