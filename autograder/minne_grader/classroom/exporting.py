"""Write the files that go back to the LMS."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from minne_grader.classroom.folder import ClassFolder
from minne_grader.disk import write_file
from minne_grader.errors import UserError
from minne_grader.lms.feedback import Feedback, feedback_zip
from minne_grader.lms.gradebook import Mark, fill_in
from minne_grader.lms.sheets import Sheet
from minne_grader.reports.standing import Standing
from minne_grader.reports.terminal import count, feedback_lines, summary_comment


def export_marks(
    rows: Sequence[Standing], gradebook: bytes, out: Path, comments: bool, **choices: Any
) -> Iterator[str]:
    marks = [
        Mark(r.record.student, r.total, r.max_total, r.passed, summary_comment(r) * comments)
        for r in rows
    ]
    filled = fill_in(gradebook, marks, **choices)
    yield from filled.notes
    if not filled.written:
        raise UserError("No mark could be written, so no file was. The lines above say why.")
    write_file(out, filled.data)
    wrote = f'Wrote {filled.written} marks to "{filled.column}" in {out}.'
    skips = f" As it stands, {filled.lms} skips {filled.skipped} of them: see above."
    yield f"{wrote} Upload it to {filled.lms}.{skips if filled.skipped else ''}"


def export_feedback(
    folder: ClassFolder, rows: Sequence[Standing], gradebook: Sheet | None, out: Path
) -> Iterator[str]:
    everyone = []
    for row in rows:
        page, text = (folder.root / row.feedback).read_bytes(), "\n".join(feedback_lines(row))
        record = row.record
        everyone.append(Feedback(record.student, record.key, page, text, record.filed_as))
    packed = feedback_zip(everyone, gradebook)
    yield from packed.notes
    if not packed.written:
        raise UserError("Nobody can be reached, so no zip was written. The lines above say why.")
    write_file(out, packed.data)
    yield f"Wrote feedback for {count(packed.written, 'student')} to {out}. {packed.advice}"
