"""Add up one result: the checks' points, the marks by hand, and the late penalty."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from minne_grader.classroom.ledger.events import Marked, Remarked
from minne_grader.classroom.settings import LatePolicy
from minne_grader.classroom.standing.facts import latest_of_each
from minne_grader.classroom.standing.rubrics import Rubric, points_of
from minne_grader.disk import digest
from minne_grader.engine.model import Result
from minne_lab.steps import ALL_TASKS, CORE, QUESTIONS, TASKS, tasks_of
from minne_lab.tasks import earns_nothing, lessons_unearned

DECIDE_PASS = {id for id, task in TASKS.items() if task.decides_pass}
Given = TypeVar("Given", Marked, Remarked)


@dataclass(frozen=True)
class Tally:
    total: float | None = None
    passed: bool | None = None
    shortfalls: tuple[str, ...] = ()  # the parts of the pass rule that are not met
    marks: dict[str, Marked] = field(default_factory=dict)  # by task
    manual: dict[str, float] = field(default_factory=dict)  # what those make each task worth
    stale: tuple[str, ...] = ()  # tasks that have changed since they were marked
    disputed: dict[str, list[float]] = field(default_factory=dict)  # copies were marked differently
    days_late: int = 0
    penalties: dict[int, float] = field(default_factory=dict)  # by lesson, as nbgrader keeps them

    @property
    def open_tasks(self) -> list[str]:
        """Those whose mark by hand should be given again."""
        return [*self.stale, *self.disputed]

    @property
    def late_penalty(self) -> float:
        return round(sum(self.penalties.values()), 2)


def shown_for(task: str, result: Result, points: Mapping[str, float]) -> str:
    """A digest of what a marker goes by: the answer or the automatic score, and the maximum."""
    if task in QUESTIONS:
        return digest({}, float(points.get(task, 0)), result.answer_to(task))
    return digest({}, float(points.get(task, 0)), float((result.scores or {}).get(task, 0)))


def tally(
    result: Result,
    points: Mapping[str, float],
    given: Sequence[Marked],
    rubrics: Mapping[str, Rubric],
    members: Sequence[int],
    uploaders: Sequence[int],
    late: LatePolicy,
    seconds_late: float,
) -> Tally:
    if result.scores is None:
        return Tally()
    marks, manual, stale, disputed = {}, {}, [], {}
    for task in sorted({mark.task for mark in given}):
        shown = shown_for(task, result, points)
        own = _not_taken_away([mark for mark in given if mark.task == task])
        if not (rivals := for_this_work(own, shown, members, uploaders)):
            continue
        rubric, most = rubrics.get(task, {}), points.get(task, 0)
        worth = partial(_worth, automatic=result.scores.get(task, 0), rubric=rubric, most=most)
        marks[task] = mark = max(rivals, key=worth)
        if task in points:
            manual[task] = worth(mark)
            if len(different := sorted(set(map(worth, rivals)))) > 1:
                disputed[task] = different
            if mark.points is not None and mark.shown != shown:
                stale.append(task)
    earned = result.scores | manual
    by_step = _by_step(earned)
    penalties = {step: late.penalty(own, seconds_late) for step, own in by_step.items()}
    shortfalls = _shortfalls(result, points, manual, earned)
    return Tally(
        total=round(sum(earned.values()) - round(sum(penalties.values()), 2), 2),
        passed=not shortfalls if result.rates or shortfalls else None,
        shortfalls=shortfalls,
        marks=marks,
        manual=manual,
        stale=tuple(stale),
        disputed=disputed,
        days_late=late.days(seconds_late),
        penalties={step: penalty for step, penalty in penalties.items() if penalty},
    )


def _worth(mark: Marked, automatic: float, rubric: Rubric, most: float) -> float:
    points = points_of(mark, rubric, most)
    return (automatic if points is None else points) + (mark.extra or 0)


def _not_taken_away(marks: Sequence[Marked]) -> list[Marked]:
    standing: list[Marked] = []
    for mark in marks:
        if mark.points is None and not mark.extra:
            standing = [one for one in standing if set(one.people).isdisjoint(mark.people)]
        else:
            standing.append(mark)
    return standing


def for_this_work(
    given: Sequence[Given], shown: str, members: Sequence[int], uploaders: Sequence[int]
) -> list[Given]:
    """The marks or comments for this very answer, or else the latest for the uploaders' other one.

    There are several where members' copies were marked apart.
    """
    for_this = [one for one in given if one.shown == shown]
    if for_this:
        return latest_of_each(for_this, members)
    return [one for one in given if not set(one.people).isdisjoint(uploaders)][-1:]


def answer_of(cell: str, result: Result) -> str:
    """What a comment beside this cell is about."""
    asked = [id for id, task in QUESTIONS.items() if task.cell_id == cell]
    return digest({}, result.answer_to(asked[0])) if asked else ""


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
    """A mark by hand may give the code of a lesson its only points, or take them away."""
    if DECIDE_PASS.isdisjoint(points):
        return ()
    shortfalls = list(result.shortfalls)
    # Without rates, as when a lesson is missing, the grader has not looked at the lessons at all.
    unsure = manual if result.rates else points
    for step in sorted({TASKS[id].step for id in unsure if id in TASKS} & set(CORE)):
        tasks = tasks_of(step)
        shortfalls = [one for one in shortfalls if one != earns_nothing(step)]
        graded = ((task, earned.get(task.id, 0)) for task in tasks if points.get(task.id))
        if lessons_unearned(graded) and not any(manual.get(task.id, 0) > 0 for task in tasks):
            shortfalls.append(earns_nothing(step))
    return tuple(shortfalls)
