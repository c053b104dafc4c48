"""A question's rubric as the class has it. A mark names its items, so its points are derived."""

from collections.abc import Mapping
from dataclasses import dataclass

from minne_grader.classroom.ledger.events import ItemSet, Marked, OralMarked
from minne_grader.classroom.settings import Settings
from minne_grader.classroom.standing.facts import Facts


@dataclass(frozen=True)
class Item:
    id: str
    text: str
    points: float  # 0 for a comment that can be used again


Rubric = dict[str, Item]  # by id


def rubrics_of(facts: Facts, settings: Settings) -> dict[str, Rubric]:
    """By question: the course's items, with what the instructor has changed and added."""
    rubrics: dict[str, Rubric] = {}
    for question, items in settings.course_rubrics.items():
        worth = settings.points.get(question, settings.oral)
        rubrics[question], left = {}, worth
        for number, (share, text) in enumerate(items, 1):
            points = round(left if number == len(items) else share * worth, 2)
            rubrics[question][str(number)], left = Item(str(number), text, points), left - points
    for event in facts.all(ItemSet):
        rubric = rubrics.setdefault(event.question, {})
        if event.is_removed:
            rubric.pop(event.item, None)
        else:
            rubric[event.item] = Item(event.item, event.text, event.points)
    return rubrics


def items_of(mark: Marked | OralMarked, rubric: Mapping[str, Item]) -> list[Item]:
    return [item for item in rubric.values() if item.id in mark.items]


def points_of(mark: Marked | OralMarked, rubric: Mapping[str, Item], worth: float) -> float | None:
    """With items, the number in the mark is an adjustment. The sum stays from 0 to `worth`."""
    if not mark.items:
        return mark.points
    points = sum(item.points for item in items_of(mark, rubric)) + (mark.points or 0)
    return round(min(max(points, 0), worth), 2)
