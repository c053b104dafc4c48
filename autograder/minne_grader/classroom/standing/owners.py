"""Work under a name that only resembles a person's. It is nobody's until the instructor says."""

from collections.abc import Sequence

from minne_grader.classroom.ledger.events import Identified, Uploaded
from minne_grader.classroom.standing.facts import Facts
from minne_grader.classroom.standing.model import Flag
from minne_grader.classroom.standing.teams import Teams
from minne_grader.lms.matching import resemblances

MOST_LIKELY = 3


def unanswered(facts: Facts, teams: Teams) -> dict[int, list[int]]:
    """Each such name with work in the teams' assignment, and its people, the likeliest first."""
    roster, answered = facts.roster, {event.people[0] for event in facts.all(Identified)}
    outside = [
        person
        for person, enrolled in facts.people.items()
        if person not in roster and person not in answered and not enrolled.is_group
    ]
    open_names = [
        person
        for person in outside
        if facts.about(Uploaded, [person], teams.assignment)
        and not any(member in roster for member in teams.of(person))
    ]
    if not roster or not open_names:
        return {}
    everyone, listed = list(facts.people), list(roster)
    found = resemblances([facts.people[one].student for one in everyone], list(roster.values()))
    return {
        everyone[at]: [listed[row] for row in rows[:MOST_LIKELY]]
        for at, rows in found.items()
        if everyone[at] in open_names
    }


def about_name(facts: Facts, likely: Sequence[int]) -> Flag:
    return Flag("whose", details={"likely": [facts.people[one].student for one in likely]})
