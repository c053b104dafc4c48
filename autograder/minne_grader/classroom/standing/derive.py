"""From the events and the settings to everyone's standing.

1. People form the teams that the instructor has confirmed.
2. Every member's upload is an attempt of the team. The chosen one counts, or else the newest.
3. Its stored result is the team's, unless an exported result is higher and only our checks changed.
4. Marks by hand replace the checks' points, and the late penalty is taken off.
5. The oral is added. A total or a verdict that the instructor gave one person goes before all that.
"""

from collections.abc import Sequence
from dataclasses import replace

from minne_grader.classroom.ledger.events import (
    Basis,
    Commented,
    Looked,
    OralMarked,
    Stood,
    TotalGiven,
    VerdictGiven,
)
from minne_grader.classroom.settings import Assignment, Settings
from minne_grader.classroom.standing import owners
from minne_grader.classroom.standing.attempts import Attempt
from minne_grader.classroom.standing.facts import Facts, last
from minne_grader.classroom.standing.model import Flag, Standing, Work
from minne_grader.classroom.standing.rubrics import Rubric, points_of
from minne_grader.classroom.standing.teams import Teams, has_exported
from minne_grader.classroom.standing.work import Assessor, unseen_among
from minne_grader.questions import ORAL

Oral = tuple[OralMarked | None, float, float]  # the mark, its points and the most that it can give


def standings(
    facts: Facts, settings: Settings, assignment: Assignment, basis: Basis, only: Sequence[int] = ()
) -> list[Standing]:
    """By id. A result is up to date if it was graded on `basis`."""
    teams = Teams(facts, assignment.name)
    assessor = Assessor(facts, settings, assignment, basis)
    proposed = _proposed_teams(facts, assignment)
    unsure = owners.unanswered(facts, teams)
    works: dict[tuple[int, ...], Work] = {}
    found = []
    for person in only or facts.people:
        if (team := teams.of(person)) not in works:
            works[team] = assessor.work_of(team)
        oral = _oral(facts, assignment, person, assessor.rubrics[ORAL], settings.oral)
        own = standing_on(facts, assignment.name, person, works[team], oral)
        own = _with_open_names(facts, own, unsure)
        found.append(replace(own, proposed_team=proposed[person]) if person in proposed else own)
    return sorted(found, key=lambda standing: standing.student.id)


def _with_open_names(facts: Facts, own: Standing, unsure: dict[int, list[int]]) -> Standing:
    """The name waits for an answer, and so does anyone who would otherwise have no work."""
    if own.person in unsure:
        return replace(own, doubts=[owners.about_name(facts, unsure[own.person]), *own.doubts])
    names = [entry for entry, likely in unsure.items() if own.person in likely]
    if names and not own.work.attempts and own.given_total is None:
        return replace(own, may_be=tuple(facts.people[entry].student for entry in names))
    return own


def _proposed_teams(facts: Facts, assignment: Assignment) -> dict[int, str]:
    """By person. In a term, a new team leaves alone what was exported before it."""
    proposed: dict[int, str] = {}
    for team in Teams(facts).waiting:
        if not (assignment.is_one_of_several and has_exported(facts, team.people, assignment.name)):
            proposed |= dict.fromkeys(team.people, team.name)
    return proposed


def _oral(facts: Facts, assignment: Assignment, person: int, rubric: Rubric, worth: float) -> Oral:
    if not assignment.has_oral:
        return None, 0, 0
    mark = last(facts.about(OralMarked, [person]))
    return mark, min(points_of(mark, rubric, worth) or 0, worth) if mark else 0, worth


def standing_on(facts: Facts, assignment: str, person: int, work: Work, oral: Oral) -> Standing:
    own = [person], assignment
    max_total = round(work.max_total + oral[2], 2)
    total = last(facts.about(TotalGiven, *own))
    verdict = last(facts.about(VerdictGiven, *own))
    looked_at = {key for look in facts.about(Looked, *own) for key in look.seen}
    unseen_here = unseen_among(work.attempts, looked_at, work.chosen)
    if total is None or total.total is None:
        unseen = work.unseen + (unseen_here if verdict else [])
        doubts = _after_decision(unseen, work) or work.open_flags
    elif unseen_here:
        doubts = _after_decision(unseen_here, work)
    elif total.out_of != max_total:
        doubts = [Flag("out of", details={"then": total.out_of, "now": max_total})]
    else:
        doubts = []
    enrolled = facts.people[person]
    return Standing(
        person=person,
        student=enrolled.student,
        slug=enrolled.slug,
        work=work,
        given_total=total.total if total else None,
        given_verdict=verdict.passed if verdict else None,
        comments=tuple(comment.text for comment in facts.about(Commented, *own)),
        doubts=doubts,
        proposed_team=None,
        oral=oral[0],
        oral_points=oral[1],
        oral_worth=oral[2],
        has_row=_has_row(facts, assignment, person, work),
        may_be=(),
    )


def _after_decision(unseen: Sequence[Attempt], work: Work) -> list[Flag]:
    """New work opens the question again, with all its flags."""
    if not unseen:
        return []
    others = [attempt for attempt in unseen if attempt is not work.chosen]
    number = max(attempt.number for attempt in others or unseen)
    return [Flag("unseen", details={"number": number}), *work.flags]


def _has_row(facts: Facts, assignment: str, person: int, work: Work) -> bool:
    """A group has its members' rows. One who has left the roster without a trace has none."""
    if person in facts.owners:
        return False
    if facts.people[person].is_group:
        return all(facts.people[member].is_group for member in work.members)
    if person in facts.roster or work.attempts or work.withdrawn or len(work.members) > 1:
        return True
    traces = Stood, Commented, TotalGiven, VerdictGiven
    return any(facts.about(kind, [person], assignment) for kind in traces)
