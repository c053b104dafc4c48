"""Hand-in times and personal due dates from Moodle's grading worksheet. Its download has none."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from minne_grader.lms.dates import local_time
from minne_grader.lms.gradebook_formats import Sheet
from minne_grader.lms.matching import label
from minne_grader.lms.model import Student
from minne_grader.lms.table import Row

YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)|\d/\d\d?/\d")
DUE = re.compile(r"(?i)due date|förfallodatum|fälligkeitsdatum")


@dataclass(frozen=True)
class Times:
    handed_in: datetime | None
    due: datetime | None  # an extension, or else the student's own due date
    unread_due: str = ""


def worksheet_times(
    sheet: Sheet, students: Mapping[int, Student]
) -> tuple[dict[int, Times], list[str]]:
    """Both are by row. There is a note on each hand-in time that cannot be read."""
    times: dict[int, Times] = {}
    notes: list[str] = []
    if sheet.handed_in is None:
        return times, _unread_dates(sheet)
    # Between the student and the grade stand the status, and with overrides three dates.
    between = set(range(sheet.columns[0].index)) - {*sheet.ids.values(), *sheet.names}
    dates = [at for at in sorted(between) if all(_is_date_or_blank(r[at]) for r in sheet.rows)]
    titled = [at for at in between if DUE.fullmatch(sheet.header[at])]
    due = titled or (dates[len(dates) // 2 :][:1] if len(dates) in (1, 3) else [])
    for at, student in students.items():
        row = sheet.rows[at]
        if not (time := local_time(cell := row[sheet.handed_in])) and cell.strip("-"):
            notes.append(
                f'{label(student)} has the hand-in time "{cell}", which cannot be read for sure; '
                "use the worksheet as Moodle wrote it, or write it as 2027-03-04 13:05."
            )
        text = next(iter(_dated(row, [*sorted(between - {*dates, *due})[:1], *due])), "")
        own = _time_at_end(text)
        times[at] = Times(time, own, "" if own else text)
    return times, notes


def _unread_dates(sheet: Sheet) -> list[str]:
    """A worksheet whose column of hand-in times was not found must not pass for one without."""
    if "Moodle" not in sheet.ids:
        return []
    grade = sheet.columns[0]
    for at in range(grade.index + 2, len(sheet.header.raw)):
        if at not in (sheet.marked, grade.comment) and any(YEAR.search(r[at]) for r in sheet.rows):
            return [
                f'The dates under "{sheet.header[at]}" were not used. If they are the hand-in '
                'times, name that column "Last modified (submission)" in a copy, and give it as '
                "--times."
            ]
    return []


def _dated(row: Row, columns: list[int]) -> list[str]:
    """A status ends in its extension, as in "Graded - Extension granted until: Monday, ..."."""
    parts = (part for at in columns for part in re.split(r" - |\n", row[at]))
    return [part.strip() for part in parts if YEAR.search(part)]


@cache
def _is_date_or_blank(cell: str) -> bool:
    return not cell.strip("-") or bool(YEAR.search(cell) and local_time(cell))


@cache
def _time_at_end(text: str) -> datetime | None:
    words = text.split()
    return next(filter(None, (local_time(" ".join(words[at:])) for at in range(len(words)))), None)
