"""Review: those who wait, with the reason, their code and a button for each decision."""

from typing import Any

from minne_grader.classroom.actions import reviewing
from minne_grader.classroom.actions.trying import tried
from minne_grader.classroom.standing.teams import Teams
from minne_grader.classroom.views.publishing import describe
from minne_grader.classroom.views.rows import Describer
from minne_grader.classroom.views.tables import code_of
from minne_grader.classroom.views.teams import proposal_lines
from minne_grader.disk import digest
from minne_grader.errors import UserError
from minne_grader.page.screens import hand_ins
from minne_grader.page.visit import Answer, View, Visit
from minne_grader.reports.model import Row
from minne_grader.reports.review import to_review
from minne_grader.reports.terminal import count

MOST_SHOWN = 25


def show(visit: Visit) -> Answer:
    folder, waiting = visit.folder, []
    for name, board in visit.boards.items():
        people = {row.id: person for person, row in board.described.items()}
        for row in to_review(board.rows):
            if not row.parts or board.standings[people[row.id]].doubts:
                waiting.append((name, people[row.id], row))
    cards = [
        (name, person, row, stamp_of(row), code_of(folder, visit.boards[name].standings[person]))
        for name, person, row in waiting[:MOST_SHOWN]
    ]
    standings = (one for board in visit.boards.values() for one in board.listed)
    held = sum(any(flag.code in ("held", "replanned") for flag in one.doubts) for one in standings)
    values = {"cards": cards, "more": len(waiting) - len(cards), "held": held}
    return View("review.html", values | teams_of(visit))


def teams_of(visit: Visit) -> dict[str, Any]:
    lines = proposal_lines(visit.folder)
    names = [proposal.name for proposal in Teams(visit.folder.facts).waiting]
    return {"proposals": list(zip(names, lines, strict=True)), "teams_seen": digest({}, lines)}


def stamp_of(row: Row) -> str:
    """Of all that a decision about the student goes by."""
    marks = row.total, row.passed, row.comments, row.due
    return digest({}, marks, row.doubts, row.attempt_lines, row.decision_lines, row.version)


def current_person(visit: Visit) -> int:
    person, folder = visit.person(), visit.folder
    if folder.is_at_term:
        row = describe(folder)[folder.assignment.name].described[person]
    else:
        row = Describer(folder).row(folder.standing_of(person))
    visit.require_current(stamp_of(row))
    return person


def decide(visit: Visit) -> Answer:
    person = current_person(visit)
    reviewing.decide(visit.folder, person, _answer(visit))
    person = visit.folder.facts.owners.get(person, person)
    if visit.screen.name == "review":
        return visit.go("review", "Your decision is recorded.")
    return visit.go("student", "Your decision is recorded.", person=person)


def _answer(visit: Visit) -> reviewing.Answer:
    """A button names an option of `minne review`, and its value."""
    option, value = visit.text("option"), visit.text("value")
    if option in ("accept", "take-new", "undo"):
        return reviewing.Answer(
            accept=option == "accept", take_new=option == "take-new", undo=option == "undo"
        )
    if not value:
        raise UserError("Fill in the field first.")
    if option == "attempt" and value.isdecimal():
        return reviewing.Answer(attempt=int(value))
    if option == "total":
        return reviewing.Answer(total="none" if value == "none" else visit.number("value"))
    if option == "passed":
        return reviewing.Answer(passed=value == "yes")
    fields = {"version": "version", "comment": "comment", "with": "partner", "is": "owner"}
    if option not in fields:
        raise UserError("That is no decision that Minne knows.")
    given: dict[str, Any] = {fields[option]: value}
    return reviewing.Answer(**given)


def answer_teams(visit: Visit) -> Answer:
    """Those that are ticked are teams, and the others are not."""
    folder, names = visit.folder, [proposal.name for proposal in Teams(visit.folder.facts).waiting]
    visit.require_current(digest({}, proposal_lines(folder)))
    ticked = [name for name in names if f"={name}" in visit.fields.get("team", [])]
    folder.select(visit.text("from") or None)

    def change() -> int:
        answers = {True: ticked, False: [name for name in names if name not in ticked]}
        reviewing.decide_teams(folder, answers, is_graded_now=False)
        standings = (one for name in folder.selected for one in _standings_in(visit, name))
        return len(
            {one.work.members for one in standings if {"new", "work"} & {*one.work.outdated}}
        )

    to_grade, changes = tried(folder, change)
    notes = list(dict.fromkeys(folder.news))
    folder.news.clear()
    if to_grade:
        notes.append(f"The work of {count(to_grade, 'team')} is then graded again.")
    visit.confirm("Use these teams?", "Use them", changes, notes)
    change()
    if to_grade:
        return hand_ins.grade_changed(visit)
    return visit.go(visit.screen.name, a=visit.text("a") or None)


def _standings_in(visit: Visit, name: str) -> list[Any]:
    with visit.folder.at(name):
        return visit.folder.standings()


def take_all_new(visit: Visit) -> Answer:
    visit.folder.select(None)
    _, changes = tried(visit.folder, lambda: reviewing.take_all_new(visit.folder))
    visit.confirm("Take all the new results?", "Take them", changes)
    reviewing.take_all_new(visit.folder)
    return visit.go("review", "The new results count.", a=None)


ACTIONS = {"decide": decide, "teams": answer_teams, "take-new": take_all_new}
