"""One team's work: which attempt and which result count, and what they add up to."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from minne_grader.classroom.ledger.events import (
    Accepted,
    Basis,
    Chosen,
    Extended,
    Faulted,
    Graded,
    Marked,
    Promised,
    Remarked,
    Stood,
    Uploaded,
)
from minne_grader.classroom.settings import Assignment, Settings
from minne_grader.classroom.standing import flags, lateness, releases, results
from minne_grader.classroom.standing.attempts import Attempt, attempts_from, candidates_among
from minne_grader.classroom.standing.facts import E, Facts, last
from minne_grader.classroom.standing.model import Flag, Offer, Work
from minne_grader.classroom.standing.rubrics import rubrics_of
from minne_grader.classroom.standing.tally import Tally, answer_of, for_this_work, tally
from minne_grader.engine.model import Result

NOT_GRADED = Result(None)


@dataclass(frozen=True)
class _Team:
    members: tuple[int, ...]
    attempts: dict[str, Attempt]  # by key
    due: datetime | None


@dataclass(frozen=True)
class _Outcome:
    graded: Graded | None = None
    result: Result = NOT_GRADED
    tally: Tally = Tally()
    offer: Offer | None = None
    flag: Flag | None = None


class Assessor:
    def __init__(
        self, facts: Facts, settings: Settings, assignment: Assignment, basis: Basis
    ) -> None:
        self.facts, self.settings = facts, settings
        self.assignment, self.basis = assignment, basis
        self.rubrics = rubrics_of(facts, settings)
        self.due = lateness.class_due(facts, assignment)
        self.extensions = lateness.extensions_in_settings(facts, assignment)

    def _events(self, kind: type[E], members: Sequence[int]) -> list[E]:
        return self.facts.about(kind, members, self.assignment.name)

    def work_of(self, members: tuple[int, ...]) -> Work:
        zone = self.settings.zone
        uploads = self._events(Uploaded, members)
        attempts = attempts_from(uploads, zone)
        extensions = lateness.other_extensions(self._events(Extended, members), members)
        in_settings = [self.extensions[one] for one in members if one in self.extensions]
        due = lateness.team_due(self.due, in_settings, extensions, zone)
        team = _Team(members, {attempt.key: attempt for attempt in attempts}, due)

        choices = [one for one in self._events(Chosen, members) if one.attempt in team.attempts]
        chosen = team.attempts[choices[-1].attempt] if choices else None
        candidates = [chosen] if chosen else candidates_among(attempts)
        keys = tuple(attempt.key for attempt in candidates)

        stored = [one for one in self._events(Graded, members) if one.attempt in team.attempts]
        stood = last(self._events(Stood, members))
        latest = results.latest_result(stored, keys, self.basis, stood.parts.graded if stood else 0)
        outcome = self._outcome(team, latest, stored) if latest else _Outcome()
        graded, result = outcome.graded, outcome.result
        points = graded.basis.points if graded else self.basis.points

        found = [outcome.flag] if outcome.flag else []
        found += flags.about_uploads(uploads, members)
        found += flags.about_order(candidates)
        if choices:
            found += flags.about_mends(attempts, choices[-1])
        if graded:
            found += flags.about_attempt(team.attempts[graded.attempt], attempts, result)
            found += flags.about_result(team.attempts[graded.attempt], result)
            found += flags.about_loss(graded, stored) if chosen is None else ()
            found += self._flags_of_term(team, outcome, stored)
        elif fault := last(self._events(Faulted, members) if attempts else []):
            found.append(Flag("fault", str(fault.id), {"text": fault.cause}))
        found += flags.about_marks(outcome.tally, result, points)
        found += flags.about_lateness(outcome.tally, extensions)

        acceptances = self._events(Accepted, members)
        decisions: list[Chosen | Accepted] = [*choices, *acceptances]
        seen = {key for decision in decisions for key in decision.seen}
        sandbox = self.facts.options.require_sandbox
        return Work(
            members=members,
            attempts=attempts,
            withdrawn=self._withdrawn(team),
            candidates=candidates,
            chosen=chosen,
            graded=graded,
            attempt=team.attempts[graded.attempt] if graded else None,
            result=result,
            points=points,
            tally=outcome.tally,
            offer=outcome.offer,
            outdated=results.why_outdated(latest, keys, self.basis, sandbox),
            due=due,
            comments=self._comments(members, result),
            flags=found,
            accepted=frozenset(key for accepted in acceptances for key in accepted.flags),
            unseen=unseen_among(attempts, seen, chosen) if seen else [],
        )

    def _withdrawn(self, team: _Team) -> list[Uploaded]:
        return [
            upload
            for upload in self.facts.withdrawn
            if upload.assignment == self.assignment.name
            and upload.people[0] in team.members
            and upload.key not in team.attempts
        ]

    def _outcome(self, team: _Team, latest: Graded, stored: Sequence[Graded]) -> _Outcome:
        """A new kit or new checks never lower an exported mark by themselves."""
        new = self._added_up(team, latest, latest)
        promised = self._promised(team, stored)
        of_this_work = [one for one in promised if results.is_same_work(one, latest, team.attempts)]
        exported = last(of_this_work or promised)
        if exported is None or not {"kit", "checks"} & {*exported.basis.differences(latest.basis)}:
            return new
        rescaled = results.on_points_of(latest, exported)
        old = self._added_up(team, rescaled, latest)
        if not _is_lower(new.tally, old.tally):
            return new
        if not of_this_work:
            return _Outcome(latest, new.result, new.tally, flag=Flag("lower", latest.attempt))
        offer = Offer(latest, new.tally)
        flag = flags.about_offer(rescaled, old.tally, offer)
        return _Outcome(rescaled, old.result, old.tally, offer, flag)

    def _promised(self, team: _Team, stored: Sequence[Graded]) -> list[Graded]:
        by_id = {graded.id: graded for graded in stored}
        promises = self._events(Promised, team.members)
        return [by_id[promise.graded] for promise in promises if promise.graded in by_id]

    def _flags_of_term(
        self, team: _Team, outcome: _Outcome, stored: Sequence[Graded]
    ) -> Iterator[Flag]:
        graded, assignment = outcome.graded, self.assignment
        if graded is None or not (assignment.is_planned or assignment.is_one_of_several):
            return
        attempt = team.attempts[graded.attempt]
        handed_in = team.attempts.get(attempt.first.base, attempt)  # a mend hides nothing
        due = self.due and self.due + timedelta(minutes=self.settings.late.grace_minutes)
        yield from releases.about_release(self.facts, assignment, due, graded, handed_in)
        if exported := last(self._promised(team, stored)):
            old = self._added_up(team, exported, graded).tally
            yield from releases.about_plan(exported, old, graded, outcome.tally)

    def _added_up(self, team: _Team, graded: Graded, latest: Graded) -> _Outcome:
        attempt, result = team.attempts[graded.attempt], results.in_todays_terms(graded, latest)
        late = lateness.seconds_late(attempt.moment, team.due, self.settings.zone)
        marks = self._events(Marked, team.members)
        result = results.as_it_was_marked(result, graded, self._events(Graded, team.members), marks)
        added = tally(
            result,
            graded.basis.points,
            marks,
            self.rubrics,
            team.members,
            attempt.people,
            self.settings.late,
            late,
        )
        return _Outcome(graded, result, added)

    def _comments(self, members: Sequence[int], result: Result) -> dict[str, str]:
        remarks, comments = self._events(Remarked, members), {}
        for cell in sorted({remark.cell for remark in remarks}):
            own = [remark for remark in remarks if remark.cell == cell]
            latest = for_this_work(own, answer_of(cell, result), members, members)
            if texts := dict.fromkeys(remark.text for remark in latest if remark.text):
                comments[cell] = "\n".join(texts)
        return comments


def _is_lower(new: Tally, old: Tally) -> bool:
    if old.total is None:
        return False
    return new.total is None or new.total < old.total or bool(old.passed and not new.passed)


def unseen_among(
    attempts: Sequence[Attempt], seen: Collection[str], chosen: Attempt | None
) -> list[Attempt]:
    """Files that were seen are not new under another name, and a mend only while it counts."""
    contents = {attempt.first.content for attempt in attempts if attempt.key in seen}
    new = [attempt for attempt in attempts if attempt.first.content not in contents]
    return [attempt for attempt in new if attempt.origin != "mend" or attempt is chosen]
