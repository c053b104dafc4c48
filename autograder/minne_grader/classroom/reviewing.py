"""Record what a person decided about a student."""

from dataclasses import dataclass, replace
from typing import Literal

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.groups import groups_of
from minne_grader.classroom.mending import add_mend
from minne_grader.classroom.publishing import publish
from minne_grader.classroom.records import Record
from minne_grader.classroom.session import grade_student
from minne_grader.classroom.totals import Standing
from minne_grader.errors import Refused, UserError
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
    undo: bool = False


def row_of(record: Record, rows: list[Standing]) -> Standing:
    return next(row for row in rows if row.record is record)


def decide(folder: ClassFolder, row: Standing, answer: Answer) -> list[Standing]:
    """If it fails, nothing is decided. Returns the class as it then stands."""
    _refuse_if_wrong(row, answer)
    record = row.record
    before = list(record.decisions), record.found, record.held
    try:
        return _undo(folder, record) if answer.undo else _decide(folder, row, answer)
    except (UserError, OSError):
        if before != (record.decisions, record.found, record.held):
            record.decisions, record.found, record.held = before
            folder.save(record)
        raise


def take_all_new(folder: ClassFolder, rows: list[Standing]) -> list[Standing]:
    """For everyone whom no person has decided about."""
    if not (held := [row.record for row in rows if row.withheld in row.doubts]):
        raise UserError("Nobody has a new result that is held back.")
    for record in held:
        record.decisions.append(replace(record.decision, took=record.offer))
        folder.save(record)
    return publish(folder)


def _refuse_if_wrong(row: Standing, answer: Answer) -> None:
    record = row.record
    if answer.undo and answer != Answer(undo=True):
        raise UserError("Give --undo by itself.")
    if answer.undo and not record.decisions:
        raise UserError(f"There is no decision about {row.label} to take back.")
    is_about_work = answer.take_new or answer.attempt is not None or answer.version
    if row.lead and (is_about_work or (answer.accept and not record.unseen)):
        raise UserError(f"The work that counts is that of {row.lead.label}. Decide on it there.")
    if is_about_work and not record.attempts:
        raise UserError(f"{row.label} has handed in nothing. Give --total, or --with a partner.")
    if answer.take_new and not record.is_held:
        raise UserError(f"{row.label} has no new result that is held back.")
    if isinstance(answer.total, float) and not 0 <= answer.total <= row.max_total:
        raise UserError(f"--total must be from 0 to {row.max_total:g}.")
    if answer.attempt is not None and answer.version:
        raise UserError("Choose the attempt first, and then the version in it.")
    if answer.attempt is not None and not 1 <= answer.attempt <= len(record.attempts):
        raise UserError(f"--attempt must be from 1 to {len(record.attempts)} for {row.label}.")
    if answer.comment is not None and not answer.comment.strip():
        raise UserError("The comment is empty. --undo takes an earlier one back.")


def _undo(folder: ClassFolder, record: Record) -> list[Standing]:
    undone = record.decisions.pop()
    folder.save(record)
    is_other_work = undone.attempt != record.decision.attempt
    return grade_student(folder, record) if is_other_work else publish(folder)


def _decide(folder: ClassFolder, row: Standing, answer: Answer) -> list[Standing]:
    record, earlier = row.record, len(row.record.decisions)
    # These come first, since what is accepted below is the result that they give.
    if answer.partner:
        partner, count = _partner(folder, record, answer.partner), len(record.attempts)
        record.decisions.append(replace(record.decision, partner=partner, looked_at=count))
        row = row_of(record, publish(folder))
    if answer.take_new:
        record.decisions.append(replace(record.decision, took=record.offer))
        row = row_of(record, publish(folder))
    if answer.attempt is not None or answer.version:
        _choose(folder, record, answer)
        row = row_of(record, grade_student(folder, record))
    decision, count = record.decision, len(record.attempts)
    if answer.total == "none":
        decision = replace(decision, total=None, accepted=())
    elif answer.total is not None:
        decision = replace(decision, total=round(answer.total, 2))
    if answer.accept or isinstance(answer.total, float):
        decision = replace(decision, looked_at=count, out_of=row.max_total, accepted=(*row.flags,))
    if answer.passed is not None:
        decision = replace(decision, passed=answer.passed, looked_at=decision.looked_at or count)
    if answer.comment and answer.comment not in decision.comments:
        decision = replace(decision, comments=(*decision.comments, answer.comment))
    if decision != record.decision or len(record.decisions) > earlier:
        record.decisions[earlier:] = [decision]  # one command is one step to undo
        folder.save(record)
    return publish(folder)


def _partner(folder: ClassFolder, record: Record, id: str) -> str:
    if id == "none":
        return record.key
    leads, other = groups_of(folder).leads, folder.find(id)
    if not other.attempts:
        other = leads.get(other.key, other)
    if other is record or not other.attempts:
        raise UserError("--with names another student, who has handed in the work that counts.")
    if other.decision.partner not in ("", other.key):
        raise UserError(f"You have let another's work count for {id}. Name that student.")
    for one in (r for r in folder.records.values() if r is not record):
        if one.decision.partner == record.key:
            raise UserError(f"This work counts for {one.student.id} too. Change that first.")
    return other.key


def _choose(folder: ClassFolder, record: Record, answer: Answer) -> None:
    if answer.attempt is None:
        _choose_version(folder, record, str(answer.version))
    else:
        record.choose(record.attempts[answer.attempt - 1])
    # Whoever picks an attempt has seen them all, and a total was for the one before.
    seen = replace(record.decision, looked_at=len(record.attempts), total=None)
    record.decisions[-1] = replace(seen, accepted=tuple(record.attempt_doubts()))
    folder.save(record)


def _choose_version(folder: ClassFolder, record: Record, name: str) -> None:
    from minne_grader.engine.versions import rivals

    candidates = record.candidates(folder.settings.zone)
    base = record.graded if record.graded and record.graded in candidates else candidates[0]
    files = folder.files_of(record, base)
    if isinstance(files, Refused) or record.counting.result.scores is None:
        raise UserError("--version needs an attempt that can be graded.")
    versions = rivals(files)
    fits = [name] if name in versions else [v for v in versions if v.endswith(f"/{name}")]
    if len(fits) != 1:
        choices = ", ".join(f'"{version}"' for version in versions) or "none"
        raise UserError(f"--version must name a file that has another version. Here: {choices}.")
    kept = {n: data for n, data in unpack(files)[0].items() if n not in versions[fits[0]]}
    add_mend(folder, record, base, kept)
