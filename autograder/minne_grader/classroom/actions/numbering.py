"""Know people across Moodle's assignments, each of which numbers them anew."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Numbered
from minne_grader.classroom.settings import TERM
from minne_grader.errors import UserError
from minne_grader.lms.gradebook_formats import Sheet
from minne_grader.lms.layouts import without_group
from minne_grader.lms.matching import match_rows
from minne_grader.lms.model import Student
from minne_grader.lms.names import spellings

MOODLE = "Moodle"
NAMESAKES = (
    "several people in the class have this name, and Moodle numbers them anew each time: "
    "give its grading worksheet as --times, or this work to its owner with --with"
)


def numbers_in(folder: ClassFolder, assignment: str) -> dict[int, Numbered]:
    own = (event for event in folder.facts.all(Numbered) if event.assignment == assignment)
    return {event.people[0]: event for event in own}


def as_in_assignment(folder: ClassFolder) -> dict[int, Student]:
    """Everyone as this assignment's worksheet knows them. Another's number would only mislead."""
    numbers, found = numbers_in(folder, folder.assignment.name), {}
    for person, enrolled in folder.facts.people.items():
        student = enrolled.student
        if student.source == MOODLE and folder.has_several:
            if person in numbers:
                student = replace(student, id=numbers[person].number)
            else:
                student = replace(student, source="another assignment")
        found[person] = student
    return found


def rows_of(folder: ClassFolder, worksheet: Sheet) -> dict[int, int]:
    """The person in each row. Raises if the worksheet is that of another assignment."""
    people = folder.facts.people
    students = {p: one for p, one in as_in_assignment(folder).items() if not people[p].is_group}
    if folder.assignment.name == TERM:  # its column may be in any worksheet
        students = {p: replace(one, source="any assignment") for p, one in students.items()}
    _refuse_anothers(folder, worksheet)
    matched, _ = match_rows(list(students.values()), worksheet.people)
    return {row: list(students)[at] for row, at in matched.items()}


def _refuse_anothers(folder: ClassFolder, worksheet: Sheet) -> None:
    listed = {row.ids.get(MOODLE): spellings(row.name) for row in worksheet.people}
    fits = Counter[str]()
    for event in folder.facts.all(Numbered):
        name = without_group(folder.facts.people[event.people[0]].student.name)
        fits[event.assignment] += bool(spellings(name) & listed.get(event.number, set()))
    name = folder.assignment.name
    if name in fits and name != TERM and not fits[name] and max(fits.values()):
        other = fits.most_common(1)[0][0]
        raise UserError(f"This is the worksheet of {other}. Give that of {name}.")


def recognise(
    folder: ClassFolder, students: Sequence[Student], worksheet: Sheet | None
) -> tuple[dict[int, int], set[int]]:
    """By their places: who each student in a download is, and those who have a namesake."""
    if not folder.has_several:
        return {}, set()
    numbers, people = numbers_in(folder, folder.assignment.name), folder.facts.people
    by_number = {event.number: person for person, event in numbers.items()}
    if worksheet and MOODLE in worksheet.ids:
        rows = worksheet.people
        by_number |= {rows[at].ids[MOODLE]: p for at, p in rows_of(folder, worksheet).items()}
    by_name = defaultdict(set)
    for person, enrolled in people.items():
        for name in spellings(without_group(enrolled.student.name)):
            by_name[name].add(person)
    named = {
        at: {p for name in spellings(without_group(student.name)) for p in by_name[name]}
        for at, student in enumerate(students)
        if student.source == MOODLE
    }
    found = {
        at: by_number[students[at].id]
        for at in named
        if by_number.get(students[at].id) in named[at]
    }
    taken = {*found.values(), *numbers}
    free = {at: people - taken for at, people in named.items() if at not in found}
    claims = Counter(person for people in free.values() for person in people)
    for at, possible in free.items():
        if len(possible) == 1 and claims[min(possible)] == 1:
            found[at] = min(possible)
    return found, {at for at, possible in free.items() if possible and at not in found}
