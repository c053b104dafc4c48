"""The term: the plain sum of its assignments, and one verdict over all of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from minne_grader.classroom.settings import TERM
from minne_grader.classroom.standing.derive import standing_on
from minne_grader.classroom.standing.facts import Facts
from minne_grader.classroom.standing.model import Standing, Work
from minne_grader.classroom.standing.tally import DECIDE_PASS, Tally
from minne_grader.engine.model import Result
from minne_lab.steps import CORE, TASKS
from minne_lab.tasks import earns_nothing

Parts = Mapping[str, Standing]  # one person's, by assignment


@dataclass(frozen=True)
class TermStanding(Standing):
    """Its work is the parts' points side by side. It has no attempts of its own."""

    parts: Parts
    to_come: tuple[str, ...]  # the assignments to which nobody has handed in yet

    @property
    def unmarked(self) -> list[str]:
        """Work that came and has no mark is no 0, so the term waits for a total there."""
        return [name for name, one in self.parts.items() if one.work.attempts and one.total is None]

    @property
    def to_mark(self) -> list[str]:
        if self.given_total is not None:
            return []
        return [question for part in self.parts.values() for question in part.to_mark]

    @property
    def is_settled(self) -> bool:
        if self.given_total is not None:
            return not self.doubts
        are_parts_settled = all(part.is_settled for part in self.parts.values())
        return are_parts_settled and not (self.to_come or self.unmarked or self.doubts)


def term_standings(facts: Facts, by_assignment: Mapping[str, Sequence[Standing]]) -> list[Standing]:
    """Every assignment has the same people, in the same order."""
    begun = facts.assignments_in_use
    to_come = tuple(name for name in by_assignment if name not in begun)
    found: list[Standing] = []
    for each in zip(*by_assignment.values(), strict=True):
        parts = dict(zip(by_assignment, each, strict=True))
        oral = each[-1].oral, 0, each[-1].oral_worth  # its points are in the last one's total
        own = standing_on(facts, TERM, each[0].person, _added_up(parts, to_come), oral)
        has_row = any(part.has_row for part in each) or own.given_total is not None
        if facts.people[own.person].is_group:
            has_row = any(part.has_row and part.work.attempts for part in each)
        fields = vars(replace(own, has_row=has_row))
        found.append(TermStanding(**fields, parts=parts, to_come=to_come))
    return found


def _added_up(parts: Parts, to_come: Sequence[str]) -> Work:
    """An assignment without a hand-in adds 0."""
    works = [part.work for part in parts.values()]
    totals = [part.total for part in parts.values() if part.total is not None]
    points = {task: worth for work in works for task, worth in work.points.items()}
    scores = {task: 0.0 for task in points if task in TASKS}
    for work in works:
        scores |= work.result.scores or {}
    rates = next((work.result.rates for work in works if work.result.rates), None)
    passed, shortfalls = _verdict(parts, to_come)
    tally = Tally(
        total=round(sum(totals), 2) if totals else None,
        passed=passed if totals else None,
        shortfalls=shortfalls,
        manual={task: mark for work in works for task, mark in work.tally.manual.items()},
        days_late=sum(work.tally.days_late for work in works),
        penalties={step: cost for work in works for step, cost in work.tally.penalties.items()},
    )
    person = next(iter(parts.values())).person
    return replace(
        works[0],
        members=(person,),
        attempts=[],
        withdrawn=[],
        candidates=[],
        chosen=None,
        graded=None,
        attempt=None,
        result=Result(scores if totals else None, rates=rates),
        points=points,
        tally=tally,
        offer=None,
        outdated=tuple(dict.fromkeys(code for work in works for code in work.outdated)),
        due=None,
        comments={},
        flags=[],
        unseen=[],
    )


def _verdict(parts: Parts, to_come: Sequence[str]) -> tuple[bool | None, tuple[str, ...]]:
    """The pass rule over all lessons. A verdict given for one assignment stands for its share."""
    measuring = [part for part in parts.values() if DECIDE_PASS & part.work.points.keys()]
    if to_come or not measuring:
        return None, ()
    shortfalls = []
    for name, part in parts.items():
        if part.given_verdict is False:
            shortfalls.append(f"{name} is not passed, as the instructor decided")
        elif part.given_verdict is None:
            shortfalls += [*part.work.tally.shortfalls, *map(earns_nothing, _at_zero(part))]
    if shortfalls:
        return False, tuple(dict.fromkeys(shortfalls))
    return measuring[0].passed, ()


def _at_zero(part: Standing) -> list[int]:
    """Its required lessons without a point. A total above 0 that was given stands for them all."""
    work = part.work
    if part.given_total:
        return []
    earned = (work.result.scores or {}) | work.tally.manual
    graded = {TASKS[id].step for id, worth in work.points.items() if id in TASKS and worth}
    with_points = {TASKS[id].step for id, points in earned.items() if id in TASKS and points > 0}
    return sorted(graded & set(CORE) - with_points)
