"""Mark a written answer or an oral by its rubric, and change the rubric."""

import math
from dataclasses import dataclass, replace

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import ItemSet, Marked, OralMarked, Remarked
from minne_grader.classroom.standing.model import Standing
from minne_grader.classroom.standing.rubrics import rubrics_of
from minne_grader.classroom.standing.tally import answer_of, shown_for
from minne_grader.disk import digest
from minne_grader.errors import UserError
from minne_grader.questions import ORAL
from minne_lab.steps import QUESTIONS


@dataclass(frozen=True)
class Mark:
    items: tuple[str, ...] = ()
    adjustment: float = 0
    comment: str = ""
    by: str = ""


def questions_of(folder: ClassFolder) -> list[str]:
    """The assignment's written questions that have points, and the oral if it is held there."""
    assignment, points = folder.assignment, folder.settings.points
    found = [id for id, task in QUESTIONS.items() if task.step in assignment.steps and points[id]]
    return [*found, ORAL] if assignment.has_oral else found


def to_mark(folder: ClassFolder, task: str) -> list[Standing]:
    """Everyone for an oral. Else one for each answer, in an order that says nothing of names."""
    standings = [one for one in folder.standings() if one.work.result.scores is not None]
    if task == ORAL:
        return [standing for standing in standings if standing.has_row]
    leads = [one for one in standings if one.person == one.work.lead]
    with_answer = [standing for standing in leads if standing.work.result.answer_to(task)]
    return sorted(with_answer, key=lambda standing: digest({}, folder.seed, standing.person))


def unmarked(folder: ClassFolder, task: str) -> list[Standing]:
    waiting = [one for one in folder.standings() if one.has_row and task in one.to_mark]
    people = {one.person if task == ORAL else one.work.lead for one in waiting}
    return [standing for standing in to_mark(folder, task) if standing.person in people]


def mark_of(standing: Standing, task: str) -> Mark | None:
    if task == ORAL:
        oral = standing.oral
        return Mark(oral.items, oral.points, oral.comment, oral.by) if oral else None
    if (mark := standing.work.tally.marks.get(task)) is None:
        return None
    return Mark(
        mark.items, (mark.points or 0) + (mark.extra or 0), comment_on(standing, task), mark.by
    )


def comment_on(standing: Standing, task: str) -> str:
    if task == ORAL:
        return standing.oral.comment if standing.oral else ""
    return standing.work.comments.get(QUESTIONS[task].cell_id, "")


def give_mark(folder: ClassFolder, standing: Standing, task: str, mark: Mark) -> None:
    """The same mark a second time adds nothing."""
    _refuse_if_wrong(folder, task, mark)
    work, before = standing.work, mark_of(standing, task)
    if task == ORAL:
        if before is None or replace(before, by=mark.by) != mark:
            oral = OralMarked(items=mark.items, points=mark.adjustment, comment=mark.comment)
            folder.ledger.add(replace(oral, people=(standing.person,), by=mark.by))
        return
    is_same = before and (before.items, before.adjustment) == (mark.items, mark.adjustment)
    if not is_same or task in work.tally.open_tasks:
        shown = shown_for(task, work.result, work.points)
        marked = Marked(task=task, points=mark.adjustment, items=mark.items, shown=shown)
        folder.add(replace(marked, people=work.members, by=mark.by))
    cell = QUESTIONS[task].cell_id
    if mark.comment != work.comments.get(cell, ""):
        about = answer_of(cell, work.result)
        folder.add(Remarked(people=work.members, cell=cell, text=mark.comment, shown=about))


def worth_of(folder: ClassFolder, task: str) -> float:
    return folder.settings.oral if task == ORAL else folder.settings.points[task]


def _refuse_if_wrong(folder: ClassFolder, task: str, mark: Mark) -> None:
    rubric, most = rubrics_of(folder.facts, folder.settings)[task], worth_of(folder, task)
    if not set(mark.items) <= rubric.keys():
        raise UserError("One of those items is no longer in the rubric.")
    points = round(sum(rubric[id].points for id in mark.items) + mark.adjustment, 2)
    if mark.adjustment and not 0 <= points <= most:
        raise UserError(f"That gives {points:g}, and a mark is from 0 to {most:g}.")


def set_item(folder: ClassFolder, task: str, id: str | None, text: str, points: float) -> None:
    """Without an id it is a new one. With 0 points it is a comment to use again."""
    rubric, most = rubrics_of(folder.facts, folder.settings)[task], worth_of(folder, task)
    if not text.strip():
        raise UserError("Say what the item is for. Students who get it will read that.")
    if not math.isfinite(points) or abs(points) > most:
        raise UserError(f"An item is worth from {-most:g} to {most:g} points.")
    if id is None:
        used = [
            *rubric,
            *(event.item for event in folder.facts.all(ItemSet) if event.question == task),
        ]
        id = str(max(map(int, used), default=0) + 1)
    elif id not in rubric:
        raise UserError("That item is no longer in the rubric.")
    folder.ledger.add(ItemSet(question=task, item=id, text=text.strip(), points=points))


def remove_item(folder: ClassFolder, task: str, id: str) -> None:
    folder.ledger.add(ItemSet(question=task, item=id, text="", points=0, is_removed=True))
