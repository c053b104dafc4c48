"""Fill marks into a copy of the gradebook that the instructor exported."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from minne_grader.errors import UserError
from minne_grader.lms.matching import label, match_rows
from minne_grader.lms.model import Student
from minne_grader.lms.sheets import Column, Sheet, number, read_sheet
from minne_grader.lms.table import Table

EXEMPT = ("ex", "excused", "exempt", "n/a")
OVER_MAXIMUM = {
    "Canvas": "Canvas counts a higher mark as extra credit",
    "Moodle": "Moodle skips a higher mark",
    "Blackboard": "Blackboard counts a higher mark as extra credit",
    "Brightspace": "Brightspace caps a higher mark unless the item allows more",
}


@dataclass(frozen=True)
class Mark:
    student: Student
    total: float | None  # None where the hand-in is not graded
    max_total: float


@dataclass(frozen=True)
class Filled:
    data: bytes
    lms: str
    column: str
    written: int
    notes: tuple[str, ...]


def fill_in(
    data: bytes, marks: Sequence[Mark], *, column: str | None = None, scale: bool = False
) -> Filled:
    """Write each mark in its student's row, and leave every other byte as it is."""
    table, sheet = read_sheet(data)
    target = _choose_column(sheet, column)
    if scale and not target.maximum:
        raise UserError(f'The gradebook gives no maximum for "{target.title}"; leave out --scale.')
    owners, unsure = match_rows([mark.student for mark in marks], sheet)
    notes = _maximum_notes(sheet.lms, target, marks, scale) + unsure
    decimal_mark = _decimal_mark(table, sheet)
    written = 0
    for at, owner in owners.items():
        row, mark = sheet.rows[at], marks[owner]
        old, who = row[target.index], label(mark.student)
        if mark.total is None:
            continue
        if old.casefold() in EXEMPT:
            notes.append(f"{who} has {old} in the gradebook, which was kept.")
            continue
        total = mark.total
        if scale and target.maximum and mark.max_total:
            total *= target.maximum / mark.max_total
        new = f"{total:.2f}".replace(".", decimal_mark)
        if number(old) != number(new):
            table.set(row, target.index, new)
            if old not in ("", "-", "Needs Grading"):
                notes.append(f"{who} had the grade {old}, which is now {new}.")
        written += 1
    ungraded = (label(mark.student) for mark in marks if mark.total is None)
    notes += [f"{who} is not graded, so no mark was written." for who in ungraded]
    if table.rows[0] is not sheet.header:
        notes.append(f"The lines above the header were kept; delete them if {sheet.lms} objects.")
    lines = tuple(" ".join(note.splitlines()) for note in notes)
    return Filled(table.to_bytes(), sheet.lms, sheet.header[target.index], written, lines)


def _choose_column(sheet: Sheet, wanted: str | None) -> Column:
    columns, header = sheet.columns, sheet.header
    if not columns:
        raise UserError(
            f"The {sheet.lms} gradebook has no column for points, so --column cannot name one; "
            "add an assignment that is graded in points, and export again."
        )
    if wanted is None:
        fits = [c for c in columns if len(columns) == 1 or re.search(r"(?i)\bminne\b", c.title)]
        problem = "The gradebook has several grade columns"
    else:
        fits = [c for c in columns if header[c.index] == wanted] or [
            c
            for c in columns
            if wanted.strip().lower() in (c.title.lower(), header[c.index].lower())
        ]
        problem = f'No single grade column is named "{wanted}"'
    if len(fits) != 1:
        choices = ", ".join(f'"{header[c.index]}"' for c in columns)
        raise UserError(f"{problem}; give --column one of {choices}.")
    return fits[0]


def _maximum_notes(lms: str, column: Column, marks: Sequence[Mark], scale: bool) -> list[str]:
    notes = []
    for ours in sorted({m.max_total for m in marks if m.total is not None} - {column.maximum}):
        if column.maximum is None:
            notes.append(f"The gradebook gives no maximum; check that it is {ours:g} in {lms}.")
        elif scale:
            notes.append(f"Marks out of {ours:g} were rescaled to {column.maximum:g}.")
        else:
            higher = ours > column.maximum
            effect = OVER_MAXIMUM[lms] if higher else f"{lms} shows a full mark as less than full"
            notes.append(
                f"The column's maximum is {column.maximum:g} and the marks are out of {ours:g}: "
                f"{effect}; --scale rescales the marks to the column's maximum."
            )
    return notes


def _decimal_mark(table: Table, sheet: Sheet) -> str:
    """The mark that the file's own numbers use, or else the one that goes with its separator."""
    first = min(column.index for column in sheet.columns)
    for row in table.rows:
        for cell in row.cells()[first:]:
            if match := re.fullmatch(r"\d+([.,])(?!\d{3}$)\d+", cell):
                return match[1]
    return "," if table.separator == ";" else "."
