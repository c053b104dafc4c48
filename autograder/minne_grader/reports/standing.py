"""Where each student stands: the automatic result, the instructor's marks, and lateness."""

from collections import defaultdict
from dataclasses import dataclass, field

from minne_grader.engine.model import Result, Rules
from minne_grader.intake.records import Record
from minne_lab.steps import TASKS, WRITTEN, tasks_of


@dataclass(frozen=True)
class Marks:
    """What the gradebook adds to a result."""

    manual: dict[str, float] = field(default_factory=dict)  # by task; replaces the automatic score
    comments: tuple[str, ...] = ()
    late_penalty: float = 0
    days_late: int = 0
    stale: tuple[str, ...] = ()  # tasks that have changed since they were marked


@dataclass(frozen=True)
class Standing:
    record: Record
    result: Result
    marks: Marks
    rules: Rules

    @property
    def id(self) -> str:
        return self.record.student.id

    @property
    def label(self) -> str:
        name = self.record.student.name
        return f"{name} ({self.id})" if name and name != self.id else self.id

    @property
    def feedback(self) -> str:
        return f"feedback/{self.record.key}.html"

    @property
    def flags(self) -> list[str]:
        """Every reason for a person to look, whether or not one has."""
        stale = [
            f"task {task} has changed since it was marked by hand{self._now(task)}: "
            "mark or resolve it again"
            for task in self.marks.stale
        ]
        return list(dict.fromkeys([*self.record.attempt_doubts(), *self.result.doubts, *stale]))

    def _now(self, task: str) -> str:
        score, worth = (self.result.scores or {}).get(task), self.rules.worth(task)
        return f" (now {'out' if score is None else f'{score:g}'} of {worth:g})"

    @property
    def doubts(self) -> list[str]:
        """What still needs a person."""
        decision, count = self.record.decision, len(self.record.attempts)
        if 0 < decision.looked_at < count:
            new = f"attempt {count} came after your decision, which stands until you change it"
            return [new, *self.flags]
        if decision.total is None:
            return [flag for flag in self.flags if flag not in decision.accepted]
        changed = f"you gave a total out of {decision.out_of:g}, and now it is {self.max_total:g}"
        return [changed] * (decision.out_of != self.max_total)

    @property
    def notes(self) -> list[str]:
        notes, attempt = list(self.result.notes), self.record.graded
        if attempt and attempt.mends:
            notes.append("the instructor's change to the hand-in was graded")
        elif self.record.decision.attempt and len(self.record.attempts) > 1:
            notes.append(f"the instructor chose attempt {self.record.decision.attempt}")
        elif attempt and attempt.time is None and len(self.record.attempts) > 1:
            notes.append("this hand-in replaced an earlier one, which is kept in originals/")
        if attempt and attempt.time is None and attempt.flagged_late:
            notes.append("the download calls it late but gives no time, so there is no penalty")
        return notes

    @property
    def status(self) -> str:
        if self.total is None:
            return "not_graded"
        return "needs_review" if self.doubts else "graded"

    def step_score(self, step: int) -> tuple[float | None, float]:
        """The automatic points of a step, and its maximum."""
        tasks, scores = [task.id for task in tasks_of(step)], self.result.scores
        earned = None if scores is None else round(sum(scores[task] for task in tasks), 2)
        return earned, round(sum(map(self.rules.worth, tasks)), 2)

    @property
    def written(self) -> float | None:
        """None until it is marked. A blank answer needs no marking."""
        if self.result.scores is None:
            return None
        unmarked = self.result.written and self.rules.worth(WRITTEN.id)
        return self.marks.manual.get(WRITTEN.id, None if unmarked else 0)

    @property
    def awaits_marking(self) -> bool:
        is_open = self.result.scores is not None and self.record.decision.total is None
        return is_open and self.written is None

    @property
    def passed(self) -> bool | None:
        decided = self.record.decision.passed
        return self.result.passed if decided is None else decided

    @property
    def comments(self) -> list[str]:
        return list(filter(None, (*self.marks.comments, self.record.decision.comment)))

    @property
    def overrides(self) -> dict[str, float]:
        """The tasks whose automatic score a person replaced."""
        scores = self.result.scores or {}
        return {task: mark for task, mark in sorted(self.marks.manual.items()) if task in scores}

    def override_points(self, step: int | None = None) -> float:
        scores = self.result.scores or {}
        tasks = [task for task in self.overrides if step in (None, TASKS[task].step)]
        return round(sum(self.overrides[task] - scores[task] for task in tasks), 2)

    def step_points(self, step: int) -> float | None:
        score, _ = self.step_score(step)
        return None if score is None else round(score + self.override_points(step), 2)

    @property
    def adjustment(self) -> float:
        """What a total that a person gave adds to the sum of the parts."""
        given = self.record.decision.total
        return 0 if given is None else round(given - (self._sum or 0), 2)

    @property
    def total(self) -> float | None:
        return self._sum if self.record.decision.total is None else self.record.decision.total

    @property
    def _sum(self) -> float | None:
        if self.result.scores is None:
            return None
        earned = sum((self.result.scores | self.marks.manual).values())
        return round(earned - self.marks.late_penalty, 2)

    @property
    def max_total(self) -> float:
        return round(self.rules.max_score + self.rules.worth(WRITTEN.id), 2)


@dataclass(frozen=True)
class Outcome:
    rows: list[Standing]
    graded_now: int


def standings(records: dict[str, Record], marks: dict[str, Marks], rules: Rules) -> list[Standing]:
    return [
        Standing(record, record.result, marks.get(id, Marks()), rules)
        for id, record in records.items()
        if record.result
    ]


@dataclass(frozen=True)
class Likeness:
    steps: list[str]
    rows: list[Standing]
    is_reference: bool


def likenesses(rows: list[Standing]) -> list[Likeness]:
    """Who has the same answers as the reference, or as each other. It never changes a mark."""
    by_shape: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        for step_and_shape in row.result.shapes.items():
            by_shape[step_and_shape].append(number)
    groups: dict[tuple[bool, tuple[int, ...]], list[str]] = defaultdict(list)
    for (step, shape), members in sorted(by_shape.items()):
        if shape == "reference" or len(members) > 1:
            groups[shape == "reference", tuple(members)].append(step)
    return [
        Likeness(steps, [rows[number] for number in members], is_reference)
        for (is_reference, members), steps in groups.items()
    ]
