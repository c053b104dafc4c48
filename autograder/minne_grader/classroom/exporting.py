"""Write the files that go back to the LMS."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.history import note_export
from minne_grader.classroom.totals import Standing
from minne_grader.disk import write_file
from minne_grader.errors import UserError
from minne_grader.lms.columns import choose_column
from minne_grader.lms.feedback import Feedback, feedback_zip
from minne_grader.lms.gradebook import Grade, fill_in
from minne_grader.lms.gradebook_formats import Sheet, read_sheet
from minne_grader.reports.terminal import count, feedback_lines, summary_comment


def export_marks(
    folder: ClassFolder,
    rows: Sequence[Standing],
    gradebook: bytes,
    out: Path,
    provisional: bool,
    column: str | None,
    **given: Any,
) -> Iterator[str]:
    """An option that is None stays as it was at the last export to that column."""
    title = choose_column(read_sheet(gradebook)[1], column).title
    given = {name: value for name, value in given.items() if value is not None}
    earlier = dict(folder.state.exports.get(title, {}))
    for pair in ({"form", "words"}, {"scale", "out_of"}):  # each says one thing together
        if given.keys() & pair:
            earlier = {name: value for name, value in earlier.items() if name not in pair}
    if kept := [_as_flag(name, value) for name, value in earlier.items() if name not in given]:
        yield f"As at the last export to this column: {' '.join(kept)}."
    choices = dict(options := earlier | given)
    comments = choices.pop("comments", True)
    marks = [
        Grade(
            row.record.student,
            row.total,
            row.max_total,
            row.passed,
            summary_comment(row) * comments,
            provisional or not row.waits_for,
            row.is_absent,
        )
        for row in rows
    ]
    filled = fill_in(gradebook, marks, column=column, **choices)
    yield from filled.notes
    if not filled.written:
        raise UserError("No mark could be written, so no file was. The lines above say why.")
    write_file(out, filled.data)
    folder.state.exports[title] = options
    folder.save_state()
    _note(folder, [rows[at] for at in filled.owners], out)
    wrote = f'Wrote {filled.written} marks to "{filled.column}" in {out}.'
    skips = f" As it stands, {filled.lms} skips {filled.skipped} of them: see above."
    yield f"{wrote} Upload it to {filled.lms}.{skips if filled.skipped else ''}"


def _as_flag(name: str, value: Any) -> str:
    if name == "words":
        return f"--fail-as {value[0]} --pass-as {value[1]}"
    if name == "out_of":
        return f"--out-of {value:g}"
    if isinstance(value, bool):
        return f"--{'' if value else 'no-'}{name}"
    return f"--{'as' if name == 'form' else 'drop-prefix'} {shlex.quote(value)}"


def export_feedback(
    folder: ClassFolder,
    rows: Sequence[Standing],
    gradebook: Sheet | None,
    out: Path,
    provisional: bool,
) -> Iterator[str]:
    everyone = []
    for row in (row for row in rows if not row.is_absent or row.total is not None):
        page, text = (folder.root / row.feedback).read_bytes(), "\n".join(feedback_lines(row))
        record, is_settled = row.record, provisional or not row.waits_for
        everyone.append(
            Feedback(
                record.student,
                record.key,
                page,
                text,
                record.filed_as,
                is_settled,
                bool(record.attempts),
            )
        )
    packed = feedback_zip(everyone, gradebook)
    yield from packed.notes
    if not packed.written:
        raise UserError("Nobody can be reached, so no zip was written. The lines above say why.")
    write_file(out, packed.data)
    _note(folder, [row for row in rows if row.record.key in packed.keys], out)
    yield f"Wrote feedback for {count(packed.written, 'student')} to {out}. {packed.advice}"


def _note(folder: ClassFolder, rows: Sequence[Standing], out: Path) -> None:
    for row in rows:
        note_export(row.record, out.name + " (provisional)" * bool(row.waits_for))
        folder.save(row.record)
        if row.lead and not any(event.is_export for event in row.work.history):
            note_export(row.work, f"{out.name}, for another member")  # so that it is not lowered
            folder.save(row.work)
