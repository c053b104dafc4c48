"""The teams, and those that wait for an answer, in words."""

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.standing.teams import Teams
from minne_grader.lms.matching import label


def confirmed_lines(folder: ClassFolder) -> list[str]:
    people, teams = folder.facts.people, Teams(folder.facts)
    found = {teams.of(person) for person in people if len(teams.of(person)) > 1}
    names = (
        [label(people[one].student) for one in team if not people[one].is_group] for team in found
    )
    return sorted(", ".join(sorted(own)) for own in names)


def proposal_lines(folder: ClassFolder) -> list[str]:
    people, teams, lines = folder.facts.people, Teams(folder.facts), []
    for proposal in teams.waiting:
        members = []
        for person in (one for one in proposal.people if not people[one].is_group):
            placed = " (stays as your --with has it)" if person in teams.moved else ""
            members.append(label(people[person].student) + placed)
        lines.append(f"{proposal.name or 'Alone from now on'}: {', '.join(sorted(members))}")
    return lines
