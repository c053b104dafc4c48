"""What the reports are given: plain values, with names and words put in."""

from dataclasses import dataclass, field

from minne_grader.engine.model import Result, Rules
from minne_lab.steps import tasks_of


@dataclass(frozen=True)
class Answer:
    """A written question or the oral, as it was marked."""

    id: str
    title: str
    step: int | None
    is_blank: bool
    points: float | None  # None until it is marked
    worth: float
    items: list[tuple[str, float]]  # those of the rubric that it got
    adjustment: float  # beside the items


@dataclass(frozen=True)
class Row:
    """One student. Its `repr` changes whenever anything does that a page shows."""

    id: str
    name: str
    label: str
    slug: str  # the id as a safe file name
    handle: str  # names this student and no other in a command, and is safe in a shell
    feedback: str  # the path of their page
    team: tuple[int, ...]  # the same for all who share this work
    partners: list[str]
    work_of: str | None  # the id of the partner who uploaded it

    version: object  # stands for the next three
    result: Result = field(repr=False)
    rules: Rules = field(repr=False)  # as they were when the result was found
    examples: dict[str, list[str]] = field(repr=False)  # by failed check

    total: float | None
    max_total: float
    passed: bool | None
    shortfalls: tuple[str, ...]
    manual: dict[str, float]  # by task
    answers: list[Answer]  # to the graded questions, and any oral
    oral_worth: float
    days_late: int
    late_penalty: float
    due: str
    given_total: float | None
    given_verdict: bool | None
    adjustment: float  # what a given total adds to the sum of the parts
    comments: list[str]

    attempts: int
    attempt: int | None
    handed_in: str | None
    flagged_late: bool
    attempt_in_words: str  # for the student, where it is not plain which of their work counts
    why_not_graded: str

    flags: list[str]  # every reason to look, whether or not someone has
    doubts: list[str]  # those that still need a person
    notes: list[str]
    outdated: list[str]
    awaits_marking: bool
    waits_for: list[str]  # what stands between this mark and an export
    attempt_lines: list[str]
    decision_lines: list[str]
    choices: list[tuple[str, str, str]]  # options of `minne review`, their values, and what they do

    # Only the row of a term has these.
    parts: dict[str, "Row"] = field(default_factory=dict)  # by assignment
    to_come: tuple[str, ...] = ()  # those to which nobody has handed in yet
    has_stopped: bool = False  # they handed in earlier, and not to the latest

    @property
    def is_absent(self) -> bool:
        return not self.attempts

    @property
    def status(self) -> str:
        if self.total is None:
            return "not_graded"
        return "needs_review" if self.doubts else "graded"

    @property
    def max_score(self) -> float:
        return self.rules.max_score

    @property
    def written(self) -> float | None:
        """The marks for all written answers. None until each is given."""
        marks = [answer.points for answer in self.answers if answer.step]
        if self.result.scores is None or None in marks:
            return None
        return round(sum(filter(None, marks)), 2)

    @property
    def oral(self) -> float | None:
        return next((answer.points for answer in self.answers if not answer.step), None)

    @property
    def overrides(self) -> dict[str, float]:
        """The tasks whose automatic score a person replaced."""
        scores = self.result.scores or {}
        return {task: mark for task, mark in self.manual.items() if task in scores}

    def override_points(self, step: int | None = None) -> float:
        scores, points = self.result.scores or {}, 0.0
        for task, mark in self.overrides.items():
            if step is None or task.startswith(f"{step}."):
                points += mark - scores[task]
        return round(points, 2)

    def step_score(self, step: int) -> tuple[float | None, float]:
        """The automatic points of a lesson, and its maximum."""
        tasks, scores = [task.id for task in tasks_of(step)], self.result.scores
        most = round(sum(map(self.rules.worth, tasks)), 2)
        if scores is None or step not in self.rules.steps:
            return None, most
        return round(sum(scores[task] for task in tasks), 2), most

    def step_points(self, step: int) -> float | None:
        score, _ = self.step_score(step)
        return None if score is None else round(score + self.override_points(step), 2)


def one_of_each_team(rows: list[Row]) -> list[Row]:
    """The member who uploaded the work, where that one has a row."""
    chosen: dict[tuple[int, ...], Row] = {}
    for row in rows:
        if row.team not in chosen or row.work_of is None:
            chosen[row.team] = row
    return list(chosen.values())
