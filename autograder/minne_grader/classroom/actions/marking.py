"""Sheets on which assistants mark the written answer, without the class folder."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minne_grader.classroom.edge.autograded import brief
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Marked, Remarked
from minne_grader.classroom.standing.model import Standing, Work
from minne_grader.classroom.standing.tally import answer_of, shown_for
from minne_grader.disk import digest
from minne_grader.errors import UserError
from minne_grader.lms.matching import label
from minne_grader.lms.table import number, tables
from minne_grader.reports.tables import text_cell
from minne_lab.steps import WRITTEN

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


def _code(seed: str, standing: Standing) -> str:
    who, what = digest({}, seed, standing.slug), digest({}, standing.work.result.written)
    return f"m{FORMAT}-{who[:8]}-{what[:6]}"


def unmarked(standings: Sequence[Standing]) -> list[Standing]:
    """One for each answer, however many share it."""
    waiting = {one.work.lead for one in standings if one.has_row and one.awaits_marking}
    return [standing for standing in standings if standing.person in waiting]


def sheets(folder: ClassFolder, count: int, separator: str) -> list[tuple[int, bytes]]:
    """The unmarked answers in equal shares, each with its number. No separator gives workbooks."""
    waiting = sorted(unmarked(folder.standings()), key=lambda one: _code(folder.seed, one))
    if not waiting:
        raise UserError("No written answer is waiting for a mark.")
    task = f"Give each a mark from 0 to {waiting[0].work.points[WRITTEN.id]:g}."
    made = []
    for share in (waiting[at::count] for at in range(count)):
        lines = [HEADER, ("rubric", "", "", f"{task}\n\n{brief()}")]
        for standing in share:
            if len(answer := text_cell(standing.work.result.written)) > EXCEL_CELL:
                answer = f"{answer[:EXCEL_CELL]}\n[Cut off here. The rest is in formgrader.]"
            lines.append((_code(folder.seed, standing), "", "", answer))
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
    folder: ClassFolder, entries: Sequence[SheetRow], overwrite: bool
) -> tuple[int, list[str]]:
    """How many marks now stand as the sheets give them, and why each of the others does not."""
    owners = {_code(folder.seed, one).rpartition("-")[0]: one for one in folder.standings()}
    given = defaultdict(set)
    for entry in (entry for entry in entries if entry.mark):
        given[entry.code].add(number(entry.mark))
    accepted: dict[tuple[int, ...], tuple[Work, list[SheetRow]]] = {}
    refused = []
    for entry in entries:
        owner = owners.get(entry.code.rpartition("-")[0])
        reason = next(_objections(entry, owner.work if owner else None, given, overwrite), "")
        if reason or not owner:
            whose = f", {label(owner.student)}" if owner else ""
            refused.append(f"{entry.place}{whose}: {reason}.")
        else:
            accepted.setdefault(owner.work.members, (owner.work, []))[1].append(entry)
    with folder.ledger.transaction():
        for work, own in accepted.values():
            _write(folder, work, own)
    return len(accepted), refused


def _objections(
    entry: SheetRow, work: Work | None, given: Mapping[str, set[Any]], overwrite: bool
) -> Iterator[str]:
    if (code := CODE.fullmatch(entry.code)) and code[1] != FORMAT:
        yield "a newer Minne wrote this sheet; upgrade Minne"
    if work is None:
        yield f'nobody in this class has the code "{entry.code}"'
        return
    mark, most = number(entry.mark), work.points.get(WRITTEN.id, 0)
    if entry.has_slipped:
        yield "it has more cells than the header; put a mark such as 7,5 in quotes"
    if entry.code[-6:] != digest({}, work.result.written)[:6] or not work.result.written:
        yield "the answer has changed since the sheet was made"
    if mark is None or not 0 <= mark <= most or re.search(r"\d\s+\d|[.,].*[.,]", entry.mark):
        yield f'"{entry.mark}" is no mark from 0 to {most:g}'
    if entry.comment.startswith(("#NAME?", "#NAMN?")):
        yield "the spreadsheet took the comment for a formula; start it with a word"
    if len(given[entry.code]) > 1:
        yield "the sheets give this answer different marks"
    may_replace = overwrite or WRITTEN.id in work.tally.open_tasks  # that was for an earlier answer
    if (earlier := work.tally.manual.get(WRITTEN.id, mark)) != mark and not may_replace:
        yield f"it has the mark {earlier:g} already, and the sheet says {mark:g} (see --replace)"


def _write(folder: ClassFolder, work: Work, entries: Sequence[SheetRow]) -> None:
    """A sheet that is read a second time adds nothing."""
    points = number(entries[0].mark)
    if work.tally.manual.get(WRITTEN.id) != points or WRITTEN.id in work.tally.open_tasks:
        shown = shown_for(WRITTEN.id, work.result, work.points)
        folder.add(Marked(people=work.members, task=WRITTEN.id, points=points, shown=shown))
    said = before = work.comments.get(WRITTEN.cell_id, "")
    for text in (entry.comment.replace("\r\n", "\n") for entry in entries if entry.comment):
        if f"\n{text}\n" not in f"\n{said}\n":
            said = f"{said}\n{text}".strip()
    if said != before:
        about = answer_of(WRITTEN.cell_id, work.result)
        folder.add(Remarked(people=work.members, cell=WRITTEN.cell_id, text=said, shown=about))
