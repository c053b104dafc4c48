"""Sheets on which assistants mark the written answer, without the class folder."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minne_grader import kit
from minne_grader.classroom.autograded import brief
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.totals import Standing
from minne_grader.disk import digest
from minne_grader.errors import UserError
from minne_grader.lms.table import number, tables
from minne_grader.reports.tables import text_cell
from minne_lab.steps import STEPS, WRITTEN

HEADER = ("code", "mark", "comment", "answer")
# The sheet's format, whose answer it is, and which. No spreadsheet takes it for a number.
CODE = re.compile(r"m(\d+)-([0-9a-f]{8})-([0-9a-f]{6})")
FORMAT = "1"
WIDTHS = (20, 8, 40, 110)  # of a workbook's columns
EXCEL_CELL = 32_000  # characters


@dataclass(frozen=True)
class SheetRow:
    place: str
    code: str
    mark: str
    comment: str
    has_slipped: bool = False


def _code(row: Standing) -> str:
    who, what = digest({}, row.rules.seed, row.record.key), digest({}, row.result.written)
    return f"m{FORMAT}-{who[:8]}-{what[:6]}"


def unmarked(rows: Sequence[Standing]) -> list[Standing]:
    """One for each answer, however many share it."""
    return list({row.work.key: row.lead or row for row in rows if row.awaits_marking}.values())


def sheets(rows: Sequence[Standing], count: int, separator: str) -> list[tuple[int, bytes]]:
    """The unmarked answers in equal shares, each with its number. No separator gives workbooks."""
    if not (waiting := sorted(unmarked(rows), key=_code)):
        raise UserError("No written answer is waiting for a mark.")
    task = f"Give each a mark from 0 to {waiting[0].rules.worth(WRITTEN.id):g}."
    made = []
    for share in (waiting[at::count] for at in range(count)):
        lines = [HEADER, ("rubric", "", "", f"{task}\n\n{brief()}")]
        for row in share:
            if len(answer := text_cell(row.result.written)) > EXCEL_CELL:
                answer = f"{answer[:EXCEL_CELL]}\n[Cut off here. The rest is in formgrader.]"
            lines.append((_code(row), "", "", answer))
        made.append((len(share), _as_file(lines, separator)))
    return made


def _as_file(lines: Sequence[Sequence[str]], separator: str) -> bytes:
    if not separator:
        from minne_grader.lms.workbook import new_workbook  # openpyxl is slow to import

        return new_workbook(lines, WIDTHS)
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=csv.QUOTE_ALL).writerows(lines)
    return text.getvalue().encode("utf-8-sig")


def read_entries(path: Path) -> list[SheetRow]:
    try:
        found = tables(path.read_bytes())
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    for rows, at, header in ((t.rows, *pair) for t in found for pair in enumerate(t.rows)):
        titles = [cell.casefold() for cell in header.cells()]
        if set(HEADER[:3]) <= set(titles):
            code, mark, comment = map(titles.index, HEADER[:3])
            return [
                SheetRow(
                    f"{path.name}, row {n}",
                    row[code].casefold(),
                    row[mark],
                    row[comment],
                    has_slipped=any(row.cells()[len(titles) :]),
                )
                for n, row in enumerate(rows[at + 1 :], at + 2)
                if row[code].casefold() != "rubric" and (row[mark] or row[comment])
            ]
    raise UserError(f"{path} has no row with the headers code, mark and comment. Put them back.")


def write_marks(
    folder: ClassFolder, rows: Sequence[Standing], entries: Sequence[SheetRow], overwrite: bool
) -> tuple[int, list[str]]:
    """How many marks now stand as the sheets give them, and why each of the others does not."""
    from minne_grader.classroom.gradebook import using_gradebook

    by_owner = {_code(row).rpartition("-")[0]: row.lead or row for row in rows}
    given = defaultdict(set)
    for entry in (entry for entry in entries if entry.mark):
        given[entry.code].add(number(entry.mark))
    written, refused = set(), []
    with using_gradebook(folder) as book:
        for entry in entries:
            row = by_owner.get(entry.code.rpartition("-")[0])
            reason = next(_objections(entry, row, given, overwrite), "")
            if reason or not row:
                refused.append(f"{entry.place}{f', {row.label}' if row else ''}: {reason}.")
            else:
                _write(book, row, entry)
                written.add(row.id)
        book.db.commit()
    return len(written), refused


def _objections(
    entry: SheetRow, row: Standing | None, given: Mapping[str, set[Any]], overwrite: bool
) -> Iterator[str]:
    if (code := CODE.fullmatch(entry.code)) and code[1] != FORMAT:
        yield "a newer Minne wrote this sheet; upgrade Minne"
    if row is None:
        yield f'nobody in this class has the code "{entry.code}"'
        return
    mark, most = number(entry.mark), row.rules.worth(WRITTEN.id)
    if entry.has_slipped:
        yield "it has more cells than the header; put a mark such as 7,5 in quotes"
    if entry.code[-6:] != _code(row)[-6:] or not row.result.written:
        yield "the answer has changed since the sheet was made"
    if mark is None or not 0 <= mark <= most or re.search(r"\d\s+\d|[.,].*[.,]", entry.mark):
        yield f'"{entry.mark}" is no mark from 0 to {most:g}'
    if entry.comment.startswith(("#NAME?", "#NAMN?")):
        yield "the spreadsheet took the comment for a formula; start it with a word"
    if len(given[entry.code]) > 1:
        yield "the sheets give this answer different marks"
    may_replace = overwrite or WRITTEN.id in row.marks.stale  # that was for an earlier answer
    if (earlier := row.marks.manual.get(WRITTEN.id, mark)) != mark and not may_replace:
        yield f"it has the mark {earlier:g} already, and the sheet says {mark:g} (see --replace)"


def _write(book: Any, row: Standing, entry: SheetRow) -> None:
    place = WRITTEN.cell_id, STEPS[WRITTEN.step].notebook, kit.ASSIGNMENT, row.record.key
    grade, comment = book.find_grade(*place), book.find_comment(*place)
    if row.marks.manual.get(WRITTEN.id) != number(entry.mark):
        grade.manual_score, grade.extra_credit = number(entry.mark), None
    grade.needs_manual_grade = False
    said, text = comment.manual_comment or "", entry.comment.replace("\r\n", "\n")
    if text not in said:
        comment.manual_comment = f"{said}\n{text}".strip()
