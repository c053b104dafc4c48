"""Fill marks into a copy of the gradebook that the instructor exported."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from minne_grader.errors import UserError
from minne_grader.lms.columns import Words, choose_column, words_for
from minne_grader.lms.comments import add_comment
from minne_grader.lms.gradebook_formats import ANY_LMS, OURS, Column, Sheet, read_sheet
from minne_grader.lms.matching import label, match_rows
from minne_grader.lms.model import Student
from minne_grader.lms.table import Row, Table, number

EXEMPT = ("ex", "excused", "exempt", "n/a")
NO_GRADE = ("", "-", "Needs Grading", "In Progress")
NO = "no nej nei nein non nee ei não nie ne nem nu hayır όχι нет ні いいえ 否 아니오 لا לא".split()
ENGLISH_DATE = re.compile(r"-?|(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day.*|[\d\W]+([AP]M)?")
OTHER_KIND = re.compile(r"(?i)\b(quiz|exam|tenta\w*|dugga)\b")
MOODLES_MAXIMUM = 100  # of any item, unless the site has raised it


@dataclass(frozen=True)
class Grade:
    student: Student
    total: float | None  # None where the hand-in is not graded
    max_total: float
    passed: bool | None = None  # None where it was not measured
    comment: str = ""
    is_settled: bool = True  # else its cells are left as they are
    is_absent: bool = False  # nothing was handed in


@dataclass(frozen=True)
class Filled:
    data: bytes
    lms: str
    column: str
    owners: tuple[int, ...]  # the places among the marks of those that were written
    notes: tuple[str, ...]
    skipped: int = 0  # of those written, the ones that the LMS will pass over

    @property
    def written(self) -> int:
        return len(self.owners)


def fill_in(
    data: bytes,
    marks: Sequence[Grade],
    *,
    column: str | None = None,
    scale: bool = False,
    out_of: float | None = None,  # the column's maximum, where the file does not give it
    form: str | None = None,  # "points" or "passed", where the file does not show which
    words: Words | None = None,
    prefix: str = "",  # of folders' names, which the gradebook does not have
) -> Filled:
    """Write each mark and its comment in the student's row, and leave all else as it is."""
    table, sheet = read_sheet(data)
    target = choose_column(sheet, column)
    title = sheet.header[target.index]
    words = words_for(sheet, target, form, words)
    if out_of and target.maximum not in (None, out_of):
        raise UserError(f'"{target.title}" is out of {target.maximum:g}; give --scale for that.')
    if out_of:
        target, scale = replace(target, maximum=out_of), True
    if scale and not words and not target.maximum:
        raise UserError(
            f'The gradebook gives no maximum for "{target.title}"; give it as --out-of.'
        )
    students = [replace(m.student, id=m.student.id.removeprefix(prefix)) for m in marks]
    absent = {at for at, mark in enumerate(marks) if mark.is_absent and mark.total is None}
    owners, unsure = match_rows(students, sheet.people, without_work=absent)
    if words:
        notes = [f'"{title}" got {words[1]} for passed and {words[0]} for not passed.', *unsure]
    else:
        notes = _maximum_notes(sheet.lms, target, marks, scale) + unsure
    decimal_mark = _decimal_mark(table, sheet)
    written, skipped, replaced, confirmed = list[int](), 0, 0, 0
    for at, owner in owners.items():
        row, mark = sheet.rows[at], marks[owner]
        old, who = row[target.index], label(mark.student)
        if mark.total is None or not mark.is_settled:
            continue
        if reason := _why_kept(sheet, row, old, unknown=bool(words) and mark.passed is None):
            notes.append(f"{who} {reason}.")
            continue
        total = mark.total
        if scale and target.maximum and mark.max_total:
            total *= target.maximum / mark.max_total
        if not words and (reason := _why_too_high(sheet, target, total)):
            notes.append(f"{who} was left out: {reason}.")
            continue
        new = words[bool(mark.passed)] if words else f"{total:.2f}".replace(".", decimal_mark)
        if old == new or (number(old) is not None and number(old) == number(new)):
            confirmed += 1
        elif words and _is_chosen(old, target, words):
            notes.append(f"{who} would get {new}, and has {old} in the gradebook, which was kept.")
            continue
        else:
            table.set(row, target.index, new)
            if old not in NO_GRADE:
                replaced += 1
                notes.append(f"{who} had the grade {old}, which is now {new}.")
        add_comment(table, sheet, target, row, mark.comment)
        written.append(owner)
        if reason := _why_skipped(sheet, target, row, new):
            skipped += 1
            notes.append(f"Moodle will skip {who}, {reason}.")
    is_guess = column is None and "Moodle" not in sheet.ids and not OURS.search(target.title)
    if (
        is_guess
        and "memory" not in title.lower()
        and (OTHER_KIND.search(title) or replaced > confirmed)
    ):
        raise UserError(
            f'The only grade column, "{title}", looks like another assignment\'s. Export one that '
            f'is named Minne, or give --column "{title}" if it is the right one.'
        )
    for mark in (mark for mark in marks if mark.total is None and mark.is_settled):
        why = "has handed in nothing" if mark.is_absent else "is not graded"
        notes.append(f"{label(mark.student)} {why}, so no mark was written.")
    notes += _upload_notes(table, sheet)
    if sheet.lms == "Canvas":
        filled = _for_canvas(table, sheet, target)
    else:
        filled = table.to_bytes()
        notes += table.losses(filled)
    lines = tuple(" ".join(note.splitlines()) for note in notes)
    return Filled(filled, sheet.lms, title, tuple(written), lines, skipped)


def _is_chosen(old: str, column: Column, words: Words) -> bool:
    """Minne writes only its two words, so a person chose any other value of a scale, such as VG."""
    is_value = old in column.options or (old not in NO_GRADE and number(old) is None)
    return is_value and old not in words


def _why_kept(sheet: Sheet, row: Row, old: str, unknown: bool) -> str:
    if old.casefold() in EXEMPT:
        return f"has {old} in the gradebook, which was kept"
    if sheet.changeable is not None and row[sheet.changeable].casefold() in NO:
        return "has a grade that is locked or overridden in Moodle, which skips the row: unlock it"
    if unknown:
        return "has no verdict, since the long-term run was not measured, so nothing was written"
    return ""


def _why_skipped(sheet: Sheet, column: Column, row: Row, new: str) -> str:
    if "Moodle" not in sheet.ids:
        return ""
    if column.maximum and (number(new) or 0) < 0:
        return f"whose {new} is below 0"
    # Moodle compares this date with its own, and reads only English ones.
    if sheet.marked is not None and not ENGLISH_DATE.fullmatch(row[sheet.marked]):
        return (
            'who was marked before, unless you tick "Allow updating records that have been '
            'modified more recently in Moodle than in the spreadsheet" when you upload'
        )
    return ""


def _why_too_high(sheet: Sheet, column: Column, total: float) -> str:
    mark = round(total, 2)
    if column.maximum:
        if mark > round(column.maximum, 2):
            return f"{mark:g} is above the column's maximum of {column.maximum:g}"
    elif sheet.lms == "Moodle" and "Moodle" not in sheet.ids and mark > MOODLES_MAXIMUM:
        return (
            f"{mark:g} is above {MOODLES_MAXIMUM}, and one mark above the maximum aborts Moodle's "
            "import; give the maximum, as in --out-of 100"
        )
    return ""


def _for_canvas(table: Table, sheet: Sheet, column: Column) -> bytes:
    """Canvas reads UTF-8 only, and would undo newer marks in any other column."""
    order = [title.casefold() for title in sheet.header.cells()]
    ids = ("id", "sis user id", "sis login id", "integration id", "root account", "section")
    kept = [*sorted(sheet.names), *(order.index(id) for id in ids if id in order), column.index]
    rows = (row for row in table.rows[table.rows.index(sheet.header) :] if any(row.cells()))
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerows(cells for row in rows if any(cells := [row[at] for at in kept]))
    return text.getvalue().encode()


def _upload_notes(table: Table, sheet: Sheet) -> list[str]:
    notes = []
    if table.is_workbook:
        notes.append(f'The workbook\'s sheet "{table.title}" was used.')
    if table.is_workbook and sheet.lms != "Canvas":
        notes.append("The copy is a workbook. If the LMS takes only CSV, save it as that.")
    if sheet.lms == "Moodle" and (table.separator != "," or table.encoding != "utf-8"):
        separator = {",": "comma", ";": "semicolon", "\t": "tab"}[table.separator]
        encoding = (
            table.encoding.replace("cp", "windows-").replace("-le", "le").replace("-be", "be")
        )
        notes.append(f"In Moodle's upload form, choose {separator} and {encoding.upper()}.")
    if table.rows[0] is not sheet.header and sheet.lms not in ("Canvas", ANY_LMS):
        notes.append(f"The lines above the header were kept; delete them if {sheet.lms} objects.")
    return notes


def _maximum_notes(lms: str, column: Column, marks: Sequence[Grade], scale: bool) -> list[str]:
    notes = []
    for ours in sorted({m.max_total for m in marks if m.total is not None} - {column.maximum}):
        if not column.maximum:
            notes.append(
                f"The marks are out of {ours:g}, and the gradebook gives no maximum. "
                f"If it is another in {lms}, give that, as in --out-of 100."
            )
        elif scale:
            notes.append(f"Marks out of {ours:g} were rescaled to {column.maximum:g}.")
        else:
            effect = f"{lms} shows a full mark as less than full"
            if ours > column.maximum:
                effect = "a higher mark is left out"
            notes.append(
                f"The column's maximum is {column.maximum:g} and the marks are out of {ours:g}: "
                f"{effect}; --scale rescales the marks to the column's maximum."
            )
    return notes


def _decimal_mark(table: Table, sheet: Sheet) -> str:
    """The mark that the file's own numbers use, or else the one that goes with its separator."""
    if sheet.lms == "Canvas":
        return "."
    first = min(column.index for column in sheet.nameable)
    for row in table.rows:
        for cell in row.cells()[first:]:
            if match := re.fullmatch(r"\d+([.,])(?!\d{3}$)\d+", cell):
                return match[1]
    return "," if table.separator == ";" else "."
