"""One zip of everyone's feedback, with each file named as its LMS takes it back."""

import json
import posixpath
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from minne_grader.disk import zipped
from minne_grader.errors import UserError
from minne_grader.lms.gradebook_formats import Sheet
from minne_grader.lms.layouts import BRIGHTSPACE, CANVAS, CANVAS_QUIZ
from minne_grader.lms.matching import label, match_rows
from minne_grader.lms.model import Student

PAGE = "minne-feedback.html"
UPLOAD = {
    "Canvas": "In Canvas, open the assignment and choose Re-Upload Submissions.",
    "Moodle": "In Moodle, upload the worksheet first, then choose Upload multiple feedback files.",
    "Brightspace": "In Brightspace, choose Add Feedback Files, then publish the drafts.",
}
NO_UPLOAD = "It holds a page for each student, to send on: only {} take such a zip."
NO_NAMES = "the class does not have the download's names; grade the download again to add them"
MAY_BE_A_GROUP = (
    "the number may be a group's, and Moodle would take it for a student's; "
    "add --into with Moodle's grading worksheet"
)
NO_OWN_FILE = "they uploaded nothing to answer, though a group in the LMS shares its feedback"


@dataclass(frozen=True)
class Feedback:
    student: Student
    key: str  # the id as a safe file name
    page: bytes
    text: str  # the page in plain words
    filed_as: Sequence[Sequence[str]] = ()  # for each attempt, its files' names in the download
    is_settled: bool = True  # else it is left out
    has_own_work: bool = True
    number: str = ""  # from a Moodle worksheet that the class was given earlier
    is_in_roster: bool = False
    page_name: str = ""  # in the class folder, if it is not feedback/KEY.html


@dataclass(frozen=True)
class Packed:
    data: bytes
    keys: tuple[str, ...]  # of the students in it
    advice: str
    notes: tuple[str, ...]

    @property
    def written(self) -> int:
        return len(self.keys)


class Unreachable(Exception):
    """Why the LMS cannot be given this student's feedback."""


def feedback_zip(everyone: Sequence[Feedback], gradebook: Sheet | None = None) -> Packed:
    """A Moodle worksheet, if given, says whose each participant number is."""
    students = [feedback.student for feedback in everyone]
    kinds = sorted({student.source for student in students} & UPLOAD.keys())
    numbers = None
    if gradebook and "Moodle" in gradebook.ids:
        owners = match_rows(students, people := gradebook.people)[0].items()
        numbers = {students[owner]: people[at].ids["Moodle"] for at, owner in owners}
        kinds = ["Moodle"]
    if len(kinds) > 1:
        raise UserError(f"The class has hand-ins from {' and '.join(kinds)}; a zip fits only one.")
    lms, files, keys, notes = "".join(kinds), {}, [], []
    for feedback in (feedback for feedback in everyone if feedback.is_settled):
        try:
            name, data = _entry(lms, feedback, numbers)
            files[name] = data
            keys.append(feedback.key)
        except Unreachable as why:
            who = label(feedback.student)
            page = feedback.page_name or f"feedback/{feedback.key}.html"
            notes.append(f"{who} is not in the zip: {why}. Or send {page}.")
    advice = UPLOAD.get(lms, NO_UPLOAD.format(", ".join(UPLOAD)))
    return Packed(zipped(files), tuple(keys), advice, tuple(notes))


def _entry(lms: str, feedback: Feedback, numbers: dict[Student, str] | None) -> tuple[str, bytes]:
    if not lms:
        return f"{feedback.key}.html", feedback.page
    if feedback.student.source != lms and numbers is None and not feedback.number:
        raise Unreachable(f"the hand-in did not come through {lms}")
    if lms == "Canvas":
        return _canvas(feedback)
    folder = _moodle(feedback, numbers) if lms == "Moodle" else _brightspace(feedback)
    return f"{folder}/{PAGE}", feedback.page


def _moodle(feedback: Feedback, numbers: dict[Student, str] | None) -> str:
    """Moodle goes by the number alone, and a group's number is some participant's too."""
    student = feedback.student
    if numbers is not None and student not in numbers:
        raise Unreachable("no row of the worksheet is surely theirs")
    number = numbers[student] if numbers else feedback.number
    if not number and feedback.is_in_roster and feedback.has_own_work and student.id.isdigit():
        number = student.id
    if not number:
        raise Unreachable(MAY_BE_A_GROUP)
    name = re.sub(r"^\W+|[_/\\]", " ", student.name or student.id).strip()
    # Old Moodles need the last underscore, and new ones allow it.
    return f"{name}_{number}_assignsubmission_file_"


def _matches(pattern: re.Pattern[str], names: Sequence[str]) -> list[re.Match[str]]:
    """Each name is matched past its wrapper folders."""
    tails = ([name.split("/", n)[-1] for n in range(name.count("/") + 1)] for name in names)
    found = (next(filter(None, map(pattern.fullmatch, tail)), None) for tail in tails)
    return [match for match in found if match]


def _brightspace(feedback: Feedback) -> str:
    for names in reversed(feedback.filed_as):
        for match in _matches(BRIGHTSPACE, names):
            return match.string[: match.end("when")]
    raise Unreachable(NO_NAMES if feedback.has_own_work else NO_OWN_FILE)


def _canvas(feedback: Feedback) -> tuple[str, bytes]:
    """Canvas shows the file under the name of the student's own, so it must be of that type."""
    if not feedback.filed_as:
        raise Unreachable(NO_NAMES if feedback.has_own_work else NO_OWN_FILE)
    attempts = [
        [m for m in _matches(CANVAS, list(map(posixpath.basename, names))) if m["attachment"]]
        for names in feedback.filed_as
    ]
    # Only the files of the latest hand-in can be answered, and their numbers are the highest.
    latest = max(attempts, key=lambda files: max((int(m["attachment"]) for m in files), default=0))
    names = sorted(match.string for match in latest if not CANVAS_QUIZ.fullmatch(match.string))
    for ending, convert in FORMS.items():
        for name in (name for name in names if name.lower().endswith(ending)):
            # Canvas ignores a name whose last part starts with "link".
            return re.sub(r"_(link[^_]*)$", r"_-\1", name), convert(feedback)
    raise Unreachable(f"Canvas needs an uploaded assignment file ({', '.join(FORMS)}) to answer")


def _notebook(feedback: Feedback) -> bytes:
    shown = {
        "text/html": feedback.page.decode().partition("<body>")[2],
        "text/plain": feedback.text,
    }
    output = {"output_type": "display_data", "metadata": {}, "data": shown}
    source = "# This is your feedback. Do not save it over your own notebook."
    cell = {"cell_type": "code", "execution_count": None, "source": source, "outputs": [output]}
    cells: list[object] = [{"metadata": {}, **cell}]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()


FORMS: dict[str, Callable[[Feedback], bytes]] = {  # the easiest to read first
    ".html": lambda feedback: feedback.page,
    ".zip": lambda feedback: zipped({PAGE: feedback.page}),
    ".ipynb": _notebook,
    ".py": lambda feedback: "".join(f"# {line}\n" for line in feedback.text.splitlines()).encode(),
    ".txt": lambda feedback: feedback.text.encode(),
}
