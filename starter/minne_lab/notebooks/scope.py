"""What a learner's work is measured against: the lessons that count, and their points."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from minne_lab.assignments import ENDING, Assignment, Notice, latest_notice
from minne_lab.notebooks.reference import released
from minne_lab.notebooks.work import Work
from minne_lab.steps import ALL_TASKS, CORE

CLASS_POINTS = Path(__file__).parents[1] / "points.json"  # in a class that has points of its own


@dataclass(frozen=True)
class Scope:
    lessons: tuple[int, ...]
    points: dict[str, float]  # by task
    released: Work  # the finished lessons that the grader may put under these
    assignment: Assignment | None = None  # None: there is no plan
    others: tuple[Assignment, ...] = ()  # the term's other assignments so far


def scope_of(name: str | None) -> Scope | None:
    """That of this assignment, or of the current one. If there is none such, it says so."""
    notice = latest_notice()
    name = None if name is None else str(name)
    assignment, handed_out = notice.named(name), released(notice)
    points = {id: task.points for id, task in ALL_TASKS.items()} | _class_points(notice)
    if assignment:
        answers = {n: one for n, one in handed_out.answers.items() if n in assignment.release}
        others = tuple(one for one in notice.assignments if one is not assignment)
        handed_out = replace(handed_out, answers=answers)
        return Scope(assignment.lessons, points, handed_out, assignment, others)
    if name is None:  # a class has gone on past the lessons that it has released
        last = max(handed_out.answers, default=0)
        return Scope(tuple(step for step in CORE if step > last), points, handed_out)
    known = ", ".join(one.name for one in notice.assignments) or "none"
    print(
        f"There is no assignment {name} here. This folder knows {known}. "
        f"For a later one, put your instructor's {ENDING} file beside the notebooks."
    )
    return None


def _class_points(notice: Notice) -> dict[str, float]:
    if notice.points or not CLASS_POINTS.exists():
        return notice.points
    return dict(json.loads(CLASS_POINTS.read_bytes()))
