"""Mark: one answer at a time, without the name, by the items of its rubric."""

from collections.abc import Callable, Sequence
from typing import Any

from minne_grader.classroom.actions import marking, marking_sheets
from minne_grader.classroom.actions.trying import tried
from minne_grader.classroom.standing.model import Standing
from minne_grader.classroom.standing.rubrics import rubrics_of
from minne_grader.classroom.views.publishing import publish
from minne_grader.disk import digest, zipped
from minne_grader.errors import UserError
from minne_grader.lms.names import words
from minne_grader.page.visit import Answer, File, View, Visit
from minne_grader.questions import ORAL, question, sample_answers
from minne_grader.reports.terminal import count


def show(visit: Visit) -> Answer:
    folder, task = visit.folder, _task(visit)
    answers, waiting = marking.to_mark(folder, task), marking.unmarked(folder, task)
    if task == ORAL:
        waiting = [standing for standing in answers if standing.oral is None]
    here = next((one for one in answers if str(one.person) == visit.text("person")), None)
    if here is None and task != ORAL:
        here = next(iter(waiting), None)
    values: dict[str, Any] = {
        "question": question(task),
        "questions": [question(id) for id in _assignments_of(visit)],
        "worth": marking.worth_of(folder, task),
        "rubric": list(rubrics_of(folder.facts, folder.settings)[task].values()),
        "rubric_seen": _rubric_stamp(visit, task),
        "samples": sample_answers(task),
        "answers": answers,
        "waiting": {standing.person for standing in waiting},
        "here": here,
    }
    if here:
        place = answers.index(here)
        values |= {
            "place": place + 1,
            "before": answers[place - 1],
            "seen": _stamp(visit, here, task),
        }
        values |= {"mark": marking.mark_of(here, task), "row": visit.board.described[here.person]}
        values["comment"] = marking.comment_on(here, task)
    return View("mark.html", values)


def _assignments_of(visit: Visit) -> dict[str, str]:
    """By question."""
    found: dict[str, str] = {}
    for assignment in visit.folder.plan:
        with visit.folder.at(assignment.name):
            found |= dict.fromkeys(marking.questions_of(visit.folder), assignment.name)
    return found


def _task(visit: Visit) -> str:
    """A question is in one assignment, which it selects. Without one, the first that waits."""
    homes, task = _assignments_of(visit), visit.text("question")
    if task not in homes:
        standings = (one for board in visit.boards.values() for one in board.listed)
        waiting = {id for standing in standings for id in standing.to_mark}
        task = next((id for id in homes if id in waiting), next(iter(homes)))
    visit.folder.select(homes[task])
    return task


def _rubric_stamp(visit: Visit, task: str) -> str:
    return digest({}, rubrics_of(visit.folder.facts, visit.folder.settings)[task])


def _stamp(visit: Visit, standing: Standing, task: str) -> str:
    given = marking.mark_of(standing, task), marking.comment_on(standing, task)
    return digest({}, standing.work.result.answer_to(task), given, _rubric_stamp(visit, task))


def mark(visit: Visit) -> Answer:
    """With nothing chosen it only goes on, so that no answer gets 0 by a stray key."""
    folder, task = visit.folder, _task(visit)
    standing = folder.standing_of(visit.person())
    visit.require_current(_stamp(visit, standing, task))
    items, adjustment = tuple(visit.fields.get("item", [])), visit.number("adjustment")
    comment = visit.text("comment")
    if items or adjustment is not None or visit.text("nothing"):
        with folder.ledger.transaction():
            given = marking.Mark(items, adjustment or 0, comment, visit.user)
            marking.give_mark(folder, standing, task, given)
            publish(folder)
    elif comment != marking.comment_on(standing, task):
        raise UserError("Choose an item or “No points” too, so that the comment comes with a mark.")
    following = None if task == ORAL else _following(visit, task, standing.person)
    return visit.go("mark", question=task, person=following)


def _following(visit: Visit, task: str, person: int) -> int | None:
    """The next that waits. When none does, simply the next, until the last."""
    people = [standing.person for standing in marking.to_mark(visit.folder, task)]
    waiting = {standing.person for standing in marking.unmarked(visit.folder, task)}
    place = people.index(person) if person in people else -1
    later = people[place + 1 :]
    if waiting:
        return next(one for one in (*later, *people) if one in waiting)
    return later[0] if later and visit.text("was_marked") else None


def set_item(visit: Visit) -> Answer:
    task, id = _task(visit), visit.text("id") or None
    text, points = " ".join(visit.text("text").split()), visit.number("points") or 0
    return _change_rubric(
        visit, task, lambda: marking.set_item(visit.folder, task, id, text, points)
    )


def remove_item(visit: Visit) -> Answer:
    task = _task(visit)
    return _change_rubric(
        visit, task, lambda: marking.remove_item(visit.folder, task, visit.text("id"))
    )


def _change_rubric(visit: Visit, task: str, change: Callable[[], None]) -> Answer:
    folder = visit.folder
    visit.require_current(_rubric_stamp(visit, task))
    marks = (marking.mark_of(standing, task) for standing in marking.to_mark(folder, task))
    having = sum(visit.text("id") in mark.items for mark in marks if mark)
    if having:
        _, changes = tried(folder, change)
        notes = [f"This item was given to {count(having, 'answer')}."]
        visit.confirm("Change the rubric for everyone?", "Change it", changes, notes)
    with folder.ledger.transaction():
        change()
        publish(folder)
    return visit.go(
        "mark", "The rubric is changed.", question=task, person=visit.text("person") or None
    )


def write_sheets(visit: Visit) -> Answer:
    names = [
        name for part in visit.text("assistants").split(",") if (name := "-".join(words(part)))
    ]
    if not names:
        raise UserError("Name at least one assistant.")
    visit.folder.select(None)
    made = marking_sheets.sheets(visit.folder, list(dict.fromkeys(names)), "")
    return File(zipped({sheet.name: sheet.data for sheet in made}), "application/zip", "sheets.zip")


def read_sheet(visit: Visit) -> Answer:
    folder, path = visit.folder, visit.required_upload("sheet")
    entries = marking_sheets.read_entries(path.name, path.read_bytes())

    def change() -> tuple[int, Sequence[str]]:
        return marking_sheets.write_marks(folder, entries, bool(visit.text("replace")))

    (written, refused), changes = tried(folder, change)
    notes = [f"Marks that can be read: {written}.", *refused]
    visit.confirm(f"Read the marks in {path.name}?", "Read them", changes, notes)
    with folder.ledger.transaction():
        change()
        publish(folder)
    return visit.go("mark", f"Marks read: {written}.", *refused, question=visit.text("question"))


ACTIONS = {
    "mark": mark,
    "item": set_item,
    "remove-item": remove_item,
    "sheets": write_sheets,
    "sheet": read_sheet,
}
