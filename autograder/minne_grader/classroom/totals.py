"""Where each student stands: the automatic result, the instructor's marks, and lateness."""

import re
import shlex
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from minne_grader.classroom.records import ABSENT, Record
from minne_grader.engine.catalogue import MISTAKES
from minne_grader.engine.model import Result, Rules
from minne_grader.reports.wording import in_words
from minne_lab.steps import ALL_TASKS, CORE, STEPS, TASKS, WRITTEN, tasks_of
from minne_lab.tasks import at_zero_points


@dataclass(frozen=True)
class Marks:
    """What the gradebook adds to a result."""

    manual: dict[str, float] = field(default_factory=dict)  # by task; replaces the automatic score
    comments: tuple[str, ...] = ()
    late_penalty: float = 0
    days_late: int = 0
    stale: tuple[str, ...] = ()  # tasks that have changed since they were marked
    due: str = ""  # the date that holds for this work, in the class's time zone


@dataclass(frozen=True)
class Standing:
    """One student at one moment. After a change to the record, make a new one."""

    record: Record
    result: Result
    marks: Marks
    rules: Rules  # as they were when the result was found
    outdated: tuple[str, ...] = ()  # what has changed since then
    handle: str = ""  # names this student and no other in a command, and is safe in a shell
    lead: "Standing | None" = None  # the member of their group whose work counts
    group_doubt: str = ""

    @property
    def work(self) -> Record:
        """The record that holds the work."""
        return self.lead.record if self.lead else self.record

    @property
    def is_absent(self) -> bool:
        return not self.work.attempts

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

    @cached_property
    def flags(self) -> list[str]:
        """Every reason for a person to look, whether or not one has."""
        if self.lead:
            is_open = self.lead.record.unseen or {*self.lead.flags} - {*self.work.decision.accepted}
            return [f"the work that counts is that of {self.lead.label}: review it there"] * bool(
                is_open
            )
        found = () if self.is_absent else self.result.doubts
        flags = [self.withheld, self.group_doubt, *self.record.attempt_doubts(), *found]
        flags += map(self._stale, self.marks.stale)
        if self.marks.late_penalty and self.record.unread_due:
            flags.append(
                f'it is late, but the LMS may give it longer: "{self.record.unread_due}" cannot be '
                "read. Put any extension in minne.toml"
            )
        return list(dict.fromkeys(filter(None, flags)))

    @cached_property
    def withheld(self) -> str:
        """Both results, where an exported one stands against a newer one."""
        record = self.record
        if not (record.is_held and record.held and record.found):
            return ""
        old, new = (
            in_words(one.result.score, _most(one.basis.points), one.result.passed)
            for one in (record.held, record.found)
        )
        causes = " and ".join(record.held.basis.differences(record.found.basis))
        return f"the exported result ({old}) stands; after a change of {causes} it would be: {new}"

    def _stale(self, task: str) -> str:
        score, worth = (self.result.scores or {}).get(task), self.rules.points[task]
        now = f"now {'out' if score is None else f'{score:g}'} of {worth:g}"
        return (
            f"task {task} has changed since it was marked by hand ({now}): mark or resolve it again"
        )

    @cached_property
    def doubts(self) -> list[str]:
        """What still needs a person."""
        decision = self.record.decision
        if unseen := self.record.unseen:
            number = max(unseen, key=lambda n: (n != decision.attempt, n))
            new = f"attempt {number} came after your decision, which stands until you change it"
            return [new, *self.flags]
        if decision.total is None:
            return [flag for flag in self.flags if flag not in decision.accepted]
        changed = f"you gave a total out of {decision.out_of:g}, and now it is {self.max_total:g}"
        return [changed] * (decision.out_of != self.max_total)

    @property
    def notes(self) -> list[str]:
        if self.lead:
            return [f"it shares the work of {self.lead.label}", *self.lead.notes]
        notes, attempt = [*self.result.notes, *[ABSENT] * self.is_absent], self.record.graded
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
    def attempt_in_words(self) -> str:
        """For the student, where it is not plain which of their work counts."""
        if self.lead:
            who = self.work.student.name or self.work.student.id
            return f"This is your group's work, as {who} handed it in."
        attempts, graded = self.record.attempts, self.record.graded
        if not graded or len(attempts) == 1:
            return ""
        theirs = [attempt for attempt in attempts if not attempt.mends]
        number = theirs.index(attempts[graded.mends - 1] if graded.mends else graded) + 1
        when = f", of {graded.time[:16].replace('T', ' ')}" if graded.time else ""
        how = ", with a change by your instructor" if graded.mends else ""
        if self.record.decision.attempt and not how:
            how = ", as your instructor chose"
        return f"Your attempt {number} of {len(theirs)} counts{when}{how}."

    @property
    def why_not_graded(self) -> str:
        if self.result.is_fault:
            return "the grader could not finish, through no fault of yours"
        return re.sub(r": ask for [^;]*", "", self.result.doubts[0])

    @property
    def waits_for(self) -> list[str]:
        """What stands between this mark and an export. With nothing, it is settled."""
        waits = [f"minne grade ({' and '.join(self.outdated)})"] if self.outdated else []
        waits += [f"your review ({self.doubts[0]})"] if self.doubts else []
        return waits + ["a mark for the written answer"] * self.awaits_marking

    @property
    def status(self) -> str:
        if self.total is None:
            return "not_graded"
        return "needs_review" if self.doubts else "graded"

    def step_score(self, step: int) -> tuple[float | None, float]:
        """The automatic points of a step, and its maximum."""
        tasks, scores = [task.id for task in tasks_of(step)], self.result.scores
        if scores is None or step not in self.rules.steps:
            return None, round(sum(map(self.rules.worth, tasks)), 2)
        earned = round(sum(scores[task] for task in tasks), 2)
        return earned, round(sum(map(self.rules.worth, tasks)), 2)

    @property
    def written(self) -> float | None:
        """None until it is marked. A blank answer needs no marking."""
        if self.result.scores is None:
            return None
        unmarked = self.result.written and self.rules.worth(WRITTEN.id)
        return self.marks.manual.get(WRITTEN.id, None if unmarked else 0)

    @cached_property
    def awaits_marking(self) -> bool:
        if self.result.scores is None or self.record.decision.total is not None:
            return False
        doubts = self.lead.doubts if self.lead else self.doubts
        is_stale = WRITTEN.id in self.marks.stale and self._stale(WRITTEN.id) in doubts
        return self.written is None or (is_stale and bool(self.result.written))

    @cached_property
    def shortfalls(self) -> list[str]:
        """The parts of the pass rule that are not met, with the marks that a person gave."""
        changed = sorted({TASKS[id].step for id in self.overrides if id in TASKS} & {*CORE})
        kept = [s for s in self.result.shortfalls if s not in map(at_zero_points, changed)]
        graded = (step for step in changed if self.step_score(step)[1])
        return kept + [at_zero_points(n) for n in graded if (self.step_points(n) or 0) <= 0]

    @cached_property
    def passed(self) -> bool | None:
        if (decided := self.record.decision.passed) is not None:
            return decided
        return not self.shortfalls if self.result.rates else None

    @property
    def comments(self) -> list[str]:
        return [*self.marks.comments, *self.record.decision.comments]

    @cached_property
    def overrides(self) -> dict[str, float]:
        """The tasks whose automatic score a person replaced."""
        scores = self.result.scores or {}
        return {task: mark for task, mark in sorted(self.marks.manual.items()) if task in scores}

    def override_points(self, step: int | None = None) -> float:
        scores = self.result.scores or {}
        tasks = [task for task in self.overrides if step is None or task.startswith(f"{step}.")]
        return round(sum(self.overrides[task] - scores[task] for task in tasks), 2)

    def step_points(self, step: int) -> float | None:
        score, _ = self.step_score(step)
        return None if score is None else round(score + self.override_points(step), 2)

    @property
    def adjustment(self) -> float:
        """What a total that a person gave adds to the sum of the parts."""
        given = self.record.decision.total
        return 0 if given is None else round(given - (self._sum or 0), 2)

    @cached_property
    def total(self) -> float | None:
        return self._sum if self.record.decision.total is None else self.record.decision.total

    @cached_property
    def _sum(self) -> float | None:
        if self.result.scores is None:
            return None
        earned = sum((self.result.scores | self.marks.manual).values())
        return round(earned - self.marks.late_penalty, 2)

    @cached_property
    def max_score(self) -> float:
        return _most(self.rules.points)

    @cached_property
    def max_total(self) -> float:
        return round(sum(self.rules.points.values()), 2)


def _most(points: Mapping[str, float]) -> float:
    return round(sum(points.values()) - points.get(WRITTEN.id, 0), 2)


@dataclass(frozen=True)
class GradingRun:
    rows: list[Standing]
    graded_now: int


def standing(
    record: Record,
    marks: Marks,
    rules: Rules,
    outdated: Sequence[str] = (),
    ids: Container[str] = (),
) -> Standing:
    """A result may come from a kit with other tasks, and is shown in this kit's terms."""
    result, basis = record.counting.result, record.counting.basis
    steps = tuple(step for step in basis.steps or rules.steps if step in STEPS)
    points = dict.fromkeys(ALL_TASKS, 0.0) | (
        basis.points or {t: rules.worth(t) for t in ALL_TASKS}
    )
    scores = {task.id: 0.0 for step in steps for task in tasks_of(step)}
    result = replace(
        result,
        scores=None if result.scores is None else scores | result.scores,
        failures=tuple(check for check in result.failures if check.task in TASKS),
        causes=tuple(name for name in result.causes if name in MISTAKES),
        written=record.written,
    )
    id = record.student.id
    handle = shlex.quote(id) if record.key != id and record.key in ids else record.key
    rules = replace(rules, steps=steps, points=points)
    return Standing(record, result, marks, rules, tuple(outdated), handle)


def shared(own: Standing, lead: Standing) -> Standing:
    """The work, its marks and its lateness are the lead's. Totals and verdicts stay personal."""
    return replace(lead, record=own.record, handle=own.handle, lead=lead)
