"""Record what a person decided about a student."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Literal

from minne_grader.classroom.actions.batch import grade_works
from minne_grader.classroom.actions.identifying import NOBODY, identify
from minne_grader.classroom.actions.mending import add_mend
from minne_grader.classroom.actions.teaming import answer_teams, spared_for
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger import events
from minne_grader.classroom.standing.attempts import Attempt
from minne_grader.classroom.standing.decisions import latest_decision, latest_download
from minne_grader.classroom.standing.flags import ABOUT_ATTEMPTS
from minne_grader.classroom.standing.model import Standing, Work
from minne_grader.classroom.views.publishing import Board, publish
from minne_grader.errors import Refused, UserError
from minne_grader.lms.matching import label
from minne_grader.submissions.unpacking import unpack


@dataclass(frozen=True)
class Answer:
    accept: bool = False
    take_new: bool = False
    attempt: int | None = None
    version: str | None = None
    total: float | Literal["none"] | None = None
    passed: bool | None = None
    comment: str | None = None
    partner: str | None = None  # an id, or "none"
    owner: str | None = None  # an id, or "nobody"
    undo: bool = False


def decide(folder: ClassFolder, person: int, answer: Answer) -> Board:
    """If any of it fails, nothing is decided. Returns the class as it then stands."""
    is_about_work = answer.accept or answer.take_new or answer.version or answer.partner
    if is_about_work or answer.attempt is not None:
        folder.require_one("that is about")
    _refuse_if_wrong(folder.standing_of(person), answer)
    with folder.ledger.transaction():
        if answer.undo:
            _undo(folder, person)
        else:
            _Decision(folder, person).make(answer)
        return publish(folder)


def decide_teams(
    folder: ClassFolder, answers: Mapping[bool, Sequence[str] | None], is_graded_now: bool = True
) -> Board:
    """For yes and for no, the names of the teams. None stands for all that wait."""
    with folder.ledger.transaction():
        with _grading_what_changes(folder) if is_graded_now else nullcontext():
            for shares, names in answers.items():
                if names is None or names:
                    answer_teams(folder, shares, names or ())
        return publish(folder)


def undo_download(folder: ClassFolder) -> Board:
    """Take back what the assignment's latest download added. Its files stay in originals/."""
    folder.require_one("that download was for")
    if (batch := latest_download(folder.facts, folder.assignment.name)) is None:
        raise UserError("There is no download to take back.")
    with folder.ledger.transaction():
        with _grading_what_changes(folder, is_undo=True):
            folder.add(events.DownloadUndone(batch=batch))
        folder.news.append("The latest download is taken back. Grading it again brings it back.")
        return publish(folder)


def take_all_new(folder: ClassFolder) -> Board:
    """For everyone whom no person has decided about."""
    with folder.ledger.transaction():
        before = folder.ledger.next_id
        for name in folder.selected:
            with folder.at(name):
                _take_new_in_assignment(folder)
        if folder.ledger.next_id == before:
            raise UserError("Nobody has a new result that is held back.")
        return publish(folder)


def _take_new_in_assignment(folder: ClassFolder) -> None:
    waiting = {one.work.members: one for one in folder.standings() if one.doubts}
    for standing in waiting.values():
        decision, work = _Decision(folder, standing.person), standing.work
        codes = {doubt.code for doubt in standing.doubts}
        if "held" in codes:
            decision.add(_taking_new(work))
        if "replanned" in codes and "unseen" not in codes:
            decision.accept(work, ["replanned"])


def _taking_new(work: Work) -> events.Promised:
    assert work.offer
    return events.Promised(people=work.offer.graded.people, graded=work.offer.graded.id)


@contextmanager
def _grading_what_changes(folder: ClassFolder, is_undo: bool = False) -> Iterator[None]:
    """Afterwards, grade the teams for which other work counts. An undo takes its old result."""

    before = {name: _candidates_in(folder, name) for name in [one.name for one in folder.plan]}
    yield
    for name in before:
        with folder.at(name):
            todo = {}
            for standing in folder.standings():
                work = standing.work
                is_due = {"work", "new"} & set(work.outdated) if is_undo else work.outdated
                if is_due and _keys(work.candidates) != before[name].get(standing.person):
                    todo[work.members] = work
            if todo:
                grade_works(folder, list(todo.values()))


def _candidates_in(folder: ClassFolder, assignment: str) -> dict[int, tuple[str, ...]]:
    with folder.at(assignment):
        return {one.person: _keys(one.work.candidates) for one in folder.standings()}


def _refuse_if_wrong(standing: Standing, answer: Answer) -> None:
    work, who = standing.work, label(standing.student)
    if answer.undo and answer != Answer(undo=True):
        raise UserError("Give --undo by itself.")
    if answer.owner and answer != Answer(owner=answer.owner):
        raise UserError("Give --is by itself, and then decide on the person's work.")
    is_about_work = answer.take_new or answer.attempt is not None or answer.version
    if is_about_work and answer.partner:
        raise UserError("Give --with first, and then decide on the team's work.")
    if is_about_work and not work.attempts:
        raise UserError(f"{who} has handed in nothing. Give --total, or --with a partner.")
    if answer.take_new and not work.offer:
        raise UserError(f"{who} has no new result that is held back.")
    if isinstance(answer.total, float) and not 0 <= answer.total <= standing.max_total:
        raise UserError(f"--total must be from 0 to {standing.max_total:g}.")
    if answer.attempt is not None and answer.version:
        raise UserError("Choose the attempt first, and then the version in it.")
    if answer.attempt is not None and not 1 <= answer.attempt <= len(work.attempts):
        raise UserError(f"--attempt must be from 1 to {len(work.attempts)} for {who}.")
    if answer.comment is not None and not answer.comment.strip():
        raise UserError("The comment is empty. --undo takes an earlier one back.")


def _undo(folder: ClassFolder, person: int) -> None:
    standing = folder.standing_of(person)
    decision = latest_decision(folder.facts, folder.assignment.name, standing)
    if decision is None:
        raise UserError(f"There is no decision about {label(standing.student)} to take back.")
    with _grading_what_changes(folder, is_undo=True):
        folder.ledger.add(events.Undone(taken_back=decision))


class _Decision:
    """The events of one command, which one `--undo` takes back."""

    def __init__(self, folder: ClassFolder, person: int) -> None:
        self.folder, self.person, self.number = folder, person, folder.ledger.next_id

    @property
    def standing(self) -> Standing:
        return self.folder.standing_of(self.person)

    def add(self, event: events.Event) -> None:
        """It is about this person alone, unless it names others."""
        self.folder.add(replace(event, decision=self.number, people=event.people or (self.person,)))

    def make(self, answer: Answer) -> None:
        if answer.owner:
            with _grading_what_changes(self.folder):
                identify(self.folder, self.person, answer.owner, self.number)
            return
        if answer.accept and any(flag.code == "whose" for flag in self.standing.doubts):
            identify(self.folder, self.person, NOBODY, self.number)
        # These come first, since what is accepted below is the result that they give.
        if answer.take_new:
            self.add(_taking_new(self.standing.work))
        if answer.partner:
            with _grading_what_changes(self.folder):
                self._move(answer.partner)
        if answer.attempt is not None or answer.version:
            with _grading_what_changes(self.folder):
                self._choose(answer)
            self.accept(self.standing.work, ABOUT_ATTEMPTS)
        self._judge(self.standing, answer)

    def _judge(self, standing: Standing, answer: Answer) -> None:
        work, is_choice = standing.work, answer.attempt is not None or answer.version
        total = standing.given_total
        if isinstance(answer.total, float):
            total = round(answer.total, 2)
        elif answer.total == "none" or is_choice:  # a total was for the attempt before
            total = None
        is_confirmed = answer.accept or isinstance(answer.total, float)
        if total != standing.given_total or (
            total is not None and is_confirmed and standing.doubts
        ):
            self.add(events.TotalGiven(total=total, out_of=standing.max_total))
        if answer.accept and total is None and standing.doubts:
            self.accept(work)
        if answer.passed is not None and answer.passed != standing.given_verdict:
            self.add(events.VerdictGiven(passed=answer.passed))
        if answer.comment and answer.comment not in standing.comments:
            self.add(events.Commented(text=answer.comment))
        is_owed = any(doubt.code == "unseen" for doubt in standing.doubts)
        has_looked = is_confirmed or is_choice or (answer.passed is not None and not is_owed)
        if has_looked and self.folder.ledger.next_id > self.number:
            self.add(events.Looked(seen=_keys(work.attempts)))

    def accept(self, work: Work, only: Sequence[str] | None = None) -> None:
        flags = tuple(flag.key for flag in work.flags if only is None or flag.code in only)
        self.add(events.Accepted(people=work.members, flags=flags, seen=_keys(work.attempts)))

    def _move(self, id: str) -> None:
        """The partner's work counts afterwards, whatever this person brings along."""
        if id == "none":
            self.folder.ledger.add(self._moving(None))
            return
        partner = self.folder.standing_of(self.folder.find(id))
        if partner.person == self.person or not partner.work.candidates:
            raise UserError("--with names another student, who has handed in the work that counts.")
        theirs = _work_of(partner)
        if self.person not in partner.work.members:
            self.folder.ledger.add(self._moving(partner.person))
        work = self.standing.work
        is_unsure = any(flag.code in ("different", "again") for flag in work.flags)
        is_newest = work.candidates[0].key == theirs.key
        if is_unsure or work.unseen or not (is_newest or _is_as_before(work, partner)):
            self.add(
                events.Chosen(people=work.members, attempt=theirs.key, seen=_keys(work.attempts))
            )

    def _moving(self, partner: int | None) -> events.Moved:
        spares = spared_for(self.folder, [self.person])
        return events.Moved(
            people=(self.person,), decision=self.number, partner=partner, spares=spares
        )

    def _choose(self, answer: Answer) -> None:
        work = self.standing.work
        if answer.attempt is not None:
            key = work.attempts[answer.attempt - 1].key
            self.add(events.Chosen(people=work.members, attempt=key, seen=_keys(work.attempts)))
            return
        from minne_grader.engine.versions import rivals

        base = work.attempt if work.attempt in work.candidates else work.candidates[0]
        assert base
        files = self.folder.originals.of(base)
        if isinstance(files, Refused) or work.result.scores is None:
            raise UserError("--version needs an attempt that can be graded.")
        versions, name = rivals(files), str(answer.version)
        fits = [name] if name in versions else [v for v in versions if v.endswith(f"/{name}")]
        if len(fits) != 1:
            choices = ", ".join(f'"{version}"' for version in versions) or "none"
            raise UserError(
                f"--version must name a file that has another version. Here: {choices}."
            )
        kept = {n: data for n, data in unpack(files)[0].items() if n not in versions[fits[0]]}
        add_mend(self.folder, work, base, kept, work.attempts, self.number)


def _work_of(partner: Standing) -> Attempt:
    """What counts for them if they uploaded it, or else their own latest upload."""
    work = partner.work
    counting = work.attempt if work.attempt and work.attempt in work.candidates else None
    in_order = [*filter(None, [counting]), *work.candidates, *reversed(work.attempts)]
    return next((one for one in in_order if partner.person in one.people), in_order[0])


def _is_as_before(work: Work, partner: Standing) -> bool:
    """Someone who brings no work along changes nothing for the team that they join."""
    is_new_team = work.members != partner.work.members
    return is_new_team and _keys(work.candidates) == _keys(partner.work.candidates)


def _keys(attempts: Sequence[Attempt]) -> tuple[str, ...]:
    return tuple(attempt.key for attempt in attempts)
