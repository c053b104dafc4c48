"""Hand-in times from Moodle's grading worksheet, since its download has none."""

from collections.abc import Sequence
from datetime import datetime

from minne_grader.lms.dates import local_time
from minne_grader.lms.gradebook_formats import Sheet
from minne_grader.lms.matching import label, match_rows
from minne_grader.lms.model import Student


def hand_in_times(
    sheet: Sheet, students: Sequence[Student]
) -> tuple[dict[str, datetime], list[str]]:
    """The times by student id, and a note on each that cannot be read."""
    times: dict[str, datetime] = {}
    notes: list[str] = []
    if sheet.handed_in is None:
        return times, notes
    for at, owner in match_rows(students, sheet)[0].items():
        student, cell = students[owner], sheet.rows[at][sheet.handed_in]
        if time := local_time(cell):
            times[student.id] = time
        elif cell.strip("-"):
            notes.append(
                f'{label(student)} has the hand-in time "{cell}", which cannot be read for sure; '
                "use the worksheet as Moodle wrote it, or write it as 2027-03-04 13:05."
            )
    return times, notes
