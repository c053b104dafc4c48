"""Add up one result: the checks' points, the marks by hand, and the late penalty."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from minne_grader.classroom.ledger.events import Marked
from minne_grader.classroom.settings import LatePolicy
from minne_grader.classroom.standing.facts import last
from minne_grader.disk import digest
from minne_grader.engine.model import Result
from minne_lab.steps import ALL_TASKS, CORE, TASKS, WRITTEN, tasks_of
from minne_lab.tasks import at_zero_points


@dataclass(frozen=True)
class Tally:
    total: float | None = None
    passed: bool | None = None
    shortfalls: tuple[str, ...] = ()  # the parts of the pass rule that are not met
    marks: dict[str, Marked] = field(default_factory=dict)  # by task
    manual: dict[str, float] = field(default_factory=dict)  # what those make each task worth
    stale: tuple[str, ...] = ()  # tasks that have changed since they were marked
    days_late: int = 0
    penalties: dict[int, float] = field(default_factory=dict)  # by lesson, as nbgrader keeps them

    @property
    def late_penalty(self) -> float:
        return round(sum(self.penalties.values()), 2)


def shown_for(task: str, result: Result, points: Mapping[str, float]) -> str:
    """A digest of what a marker goes by: the answer or the automatic score, and the maximum."""
    if task == WRITTEN.id:
        return digest({}, float(points.get(task, 0)), result.written)
    return digest({}, float(points.get(task, 0)), float((result.scores or {}).get(task, 0)))


def tally(
    result: Result,
    points: Mapping[str, float],
    given: Sequence[Marked],
    uploaders: Sequence[int],
    late: LatePolicy,
    seconds_late: float,
) -> Tally:
    if result.scores is None:
        return Tally()
    marks, manual, stale = {}, {}, []
    for task in sorted({mark.task for mark in given}):
        shown = shown_for(task, result, points)
        mark = _mark_that_counts([one for one in given if one.task == task], shown, uploaders)
        if mark is None:
            continue
        marks[task] = mark
        if task in points:
            own = result.scores.get(task, 0) if mark.points is None else mark.points
            manual[task] = own + (mark.extra or 0)
            if mark.points is not None and mark.shown != shown:
                stale.append(task)
    earned = result.scores | manual
    by_step = _by_step(earned)
    penalties = {step: late.penalty(own, seconds_late) for step, own in by_step.items()}
    shortfalls = _shortfalls(result, points, manual, earned)
    return Tally(
        total=round(sum(earned.values()) - round(sum(penalties.values()), 2), 2),
        passed=not shortfalls if result.rates else None,
        shortfalls=shortfalls,
        marks=marks,
        manual=manual,
        stale=tuple(stale),
        days_late=late.days(seconds_late),
        penalties={step: penalty for step, penalty in penalties.items() if penalty},
    )


def _mark_that_counts(
    marks: Sequence[Marked], shown: str, uploaders: Sequence[int]
) -> Marked | None:
    """The latest for this very answer, or else the latest for other work of the same people."""
    standing: list[Marked] = []
    for mark in marks:
        if mark.points is None and not mark.extra:
            standing = [one for one in standing if set(one.people).isdisjoint(mark.people)]
        else:
            standing.append(mark)
    for_this = [mark for mark in standing if mark.shown == shown]
    for_earlier = [mark for mark in standing if not set(mark.people).isdisjoint(uploaders)]
    return last(for_this or for_earlier)


def _by_step(earned: Mapping[str, float]) -> dict[int, float]:
    sums: dict[int, float] = {}
    for id, points in earned.items():
        if task := ALL_TASKS.get(id):
            sums[task.step] = sums.get(task.step, 0) + points
    return sums


def _shortfalls(
    result: Result,
    points: Mapping[str, float],
    manual: Mapping[str, float],
    earned: Mapping[str, float],
) -> tuple[str, ...]:
    """A mark by hand may lift a lesson from 0 points, or put it there."""
    shortfalls = list(result.shortfalls)
    for step in sorted({TASKS[id].step for id in manual if id in TASKS} & set(CORE)):
        ids = [task.id for task in tasks_of(step)]
        shortfalls = [one for one in shortfalls if one != at_zero_points(step)]
        if any(points.get(id) for id in ids) and sum(earned.get(id, 0) for id in ids) <= 0:
            shortfalls.append(at_zero_points(step))
    return tuple(shortfalls)
