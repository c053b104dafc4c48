"""Answer the teams that a roster or a download proposes."""

from collections.abc import Sequence
from dataclasses import replace

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import TeamAnswered
from minne_grader.classroom.standing.teams import Proposal, Teams, has_exported
from minne_grader.errors import UserError


def answer_teams(folder: ClassFolder, shares: bool, names: Sequence[str] = ()) -> None:
    """For the named teams, or else for all that wait. If none waits, the last answer changes."""
    teams, answers = Teams(folder.facts), folder.facts.all(TeamAnswered)
    answered = {one.name: _as_proposal(one) for one in answers}
    if names:
        known = answered | {proposal.name: proposal for proposal in teams.waiting}
        if unknown := [name for name in names if name not in known]:
            choices = ", ".join(f'"{name}"' for name in known if name) or "none"
            raise UserError(f'No team is named "{unknown[0]}". The class has: {choices}.')
        waiting = [proposal for proposal in teams.waiting if proposal.name in names]
        earlier = set(names) - {proposal.name for proposal in waiting}
        proposals = waiting + [known[name] for name in sorted(earlier)]
    elif teams.waiting:
        proposals = teams.waiting
    else:
        latest = [one for one in answers if one.batch == answers[-1].batch]
        proposals = [_as_proposal(one) for one in latest if one.shares != shares]
    if not proposals:
        folder.news.append("No team waits for an answer.")
        return
    answer = TeamAnswered(name="", proposed=(), shares=shares, batch=folder.ledger.next_id)
    for proposal in proposals:
        folder.ledger.add(
            replace(
                answer,
                people=tuple(one for one in proposal.people if one not in teams.moved),
                name=proposal.name,
                proposed=proposal.people,
                is_from_roster=proposal.is_from_roster,
                spares=spared_for(folder, proposal.people),
            )
        )
    listed = ", ".join(dict.fromkeys(one.name or "those who now work alone" for one in proposals))
    folder.news.append(f"{'Confirmed as teams' if shares else 'Not taken as teams'}: {listed}.")
    spared = {name for one in proposals for name in spared_for(folder, one.people)}
    if names_spared := [one.name for one in folder.plan if one.name in spared]:
        folder.news.append(f"The teams of {', '.join(names_spared)} stay as they were.")


def spared_for(folder: ClassFolder, people: Sequence[int]) -> tuple[str, ...]:
    """A change holds from the named assignment on. Without one, it spares what was exported."""
    names = [assignment.name for assignment in folder.plan]
    if folder.is_at_term:
        return tuple(name for name in names if has_exported(folder.facts, people, name))
    return tuple(names[: names.index(folder.assignment.name)])


def _as_proposal(answer: TeamAnswered) -> Proposal:
    return Proposal(answer.name, answer.proposed, answer.is_from_roster)
