"""Record what a person decided about a student."""

from dataclasses import dataclass, replace

from minne_grader.archives.unpacking import unpack
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.importing import add_mend
from minne_grader.classroom.session import Options, grade_class
from minne_grader.errors import Refused, UserError
from minne_grader.intake.records import Record
from minne_grader.reports.standing import Standing


@dataclass(frozen=True)
class Answer:
    accept: bool = False
    attempt: int | None = None
    version: str | None = None
    total: float | None = None
    passed: bool | None = None
    comment: str | None = None
    undo: bool = False


def current(folder: ClassFolder, id: str) -> Standing:
    record = folder.find(id)
    return next(r for r in grade_class(folder, None, Options()).rows if r.id == record.student.id)


def decide(folder: ClassFolder, id: str, answer: Answer) -> Standing:
    row = current(folder, id)
    record, earlier = row.record, len(row.record.decisions)
    if answer == Answer():
        return row
    if answer.undo:
        if answer != Answer(undo=True):
            raise UserError("Give --undo by itself.")
        if not record.decisions:
            raise UserError(f"There is no decision about {row.label} to take back.")
        record.decisions.pop()
        folder.save(record)
        return current(folder, id)
    if answer.total is not None and not 0 <= answer.total <= row.max_total:
        raise UserError(f"--total must be from 0 to {row.max_total:g}.")
    if answer.attempt is not None and answer.version:
        raise UserError("Choose the attempt first, and then the version in it.")
    if answer.attempt is not None or answer.version:
        _choose(folder, row, answer)
        row = current(folder, id)  # what is accepted below is that attempt's result
        record = row.record
    decision, count = record.decision, len(record.attempts)
    if answer.total is not None:
        decision = replace(decision, total=round(answer.total, 2))
    if answer.accept or answer.total is not None:
        decision = replace(decision, looked_at=count, out_of=row.max_total, accepted=(*row.flags,))
    if answer.passed is not None:
        decision = replace(decision, passed=answer.passed, looked_at=decision.looked_at or count)
    if answer.comment is not None:
        decision = replace(decision, comment=answer.comment)
    if decision == record.decision:
        return row
    record.decisions[earlier:] = [decision]  # one command is one step to undo
    folder.save(record)
    return current(folder, id)


def _choose(folder: ClassFolder, row: Standing, answer: Answer) -> None:
    record, number = row.record, answer.attempt
    if number is None:
        add_mend(folder, record, _with_version(folder, record, str(answer.version)))
    elif 1 <= number <= len(record.attempts):
        record.choose(record.attempts[number - 1])
    else:
        raise UserError(f"--attempt must be from 1 to {len(record.attempts)} for {row.label}.")
    # Whoever picks an attempt has seen them all, and a total was for the one before.
    seen = replace(record.decision, looked_at=len(record.attempts), total=None)
    record.decisions[-1] = replace(seen, accepted=tuple(record.attempt_doubts()))
    folder.save(record)


def _with_version(folder: ClassFolder, record: Record, name: str) -> dict[str, bytes]:
    from minne_grader.engine.versions import rivals

    files = folder.files_of(record, record.graded or record.attempts[-1])
    if isinstance(files, Refused) or not record.result or record.result.scores is None:
        raise UserError("--version needs an attempt that can be graded.")
    versions = rivals(files)
    fits = [name] if name in versions else [v for v in versions if v.endswith(f"/{name}")]
    if len(fits) != 1:
        choices = ", ".join(f'"{version}"' for version in versions) or "none"
        raise UserError(f"--version must name a file that has another version. Here: {choices}.")
    return {n: data for n, data in unpack(files)[0].items() if n not in versions[fits[0]]}
