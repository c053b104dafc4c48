"""Keep the class's records in step with its roster: everyone has one, and only one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from minne_grader.classroom.folder import ClassFolder, new_record
from minne_grader.classroom.records import Record
from minne_grader.lms.layouts import GROUP_DOUBT
from minne_grader.lms.matching import label, match_rows
from minne_grader.lms.model import WITHOUT_IDENTITY, HandIn, Person, Student
from minne_grader.lms.names import spellings
from minne_grader.lms.roster import MAX_TEAM, as_student, first_members, teams


def keep_roster(folder: ClassFolder, people: list[Person]) -> None:
    erased = set(folder.state.erased)
    kept = [p for p in people if erased.isdisjoint(folder.tokens(as_student(p, "Moodle")))]
    folder.state.roster = kept
    if large := sorted({person.group for person in kept} - {"", *teams(kept)}):
        folder.news.append(
            f"Groups of more than {MAX_TEAM} are taken for sections, and share no work: "
            f"{', '.join(large)}."
        )


def _identified(
    students: Sequence[Student], people: list[Person]
) -> dict[int, tuple[int, Student]]:
    """By their place: the place in the roster, and the student with what the roster adds."""
    found = {}
    for row, at in match_rows(students, people)[0].items():
        student, known = students[at], as_student(people[row])
        # Canvas runs a name together, or gives the group's in its place.
        name = student.name if student.source == "Moodle" else known.name or student.name
        found[at] = row, replace(student, name=name, ids=known.ids, group=known.group)
    by_name = first_members(people)
    for at, student in enumerate(students):
        for name in spellings(student.name or student.id) & by_name.keys():
            found.setdefault(at, (by_name[name], as_student(people[by_name[name]], student.source)))
    return found


def _records_by_row(folder: ClassFolder) -> dict[int, tuple[Record, Student]]:
    """A record with work goes before one without."""
    found: dict[int, tuple[Record, Student]] = {}
    for has_work in (False, True):
        records = [r for r in folder.records.values() if bool(r.attempts) == has_work]
        known = _identified([record.student for record in records], folder.state.roster)
        found |= {row: (records[at], student) for at, (row, student) in known.items()}
    return found


def as_enrolled(folder: ClassFolder, hand_ins: Sequence[HandIn]) -> Iterator[HandIn]:
    """Each hand-in under the id of its student's record, whatever the download calls them."""
    if not folder.state.roster:
        yield from hand_ins
        return
    known = _identified([hand_in.student for hand_in in hand_ins], folder.state.roster)
    by_row = _records_by_row(folder)
    for at, hand_in in enumerate(hand_ins):
        row, student = known.get(at, (-1, hand_in.student))
        record, holder = by_row.get(row, [None])[0], folder.records.get(student.id)
        is_other = holder is not record and (row >= 0 or student.source not in WITHOUT_IDENTITY)
        if holder and is_other and not holder.attempts:  # the same id, but of another kind
            _rename(
                folder, holder, replace(holder.student, id=f"{student.id} {holder.student.name}")
            )
            holder = None
        if record and not (holder and holder.attempts):
            if student.source in WITHOUT_IDENTITY:
                student = record.student
            elif not record.attempts or record.student.source in WITHOUT_IDENTITY:
                _rename(folder, record, student)
        doubts = tuple(d for d in hand_in.doubts if not (d == GROUP_DOUBT and student.group))
        yield replace(hand_in, student=student, doubts=doubts)


def enrol(folder: ClassFolder) -> None:
    """Those who have handed in nothing get a record too."""
    people, records = folder.state.roster, folder.records
    if not people and not any(r.student.ids or not r.attempts for r in records.values()):
        return
    by_row = _records_by_row(folder)
    enrolled = {record.key: student for record, student in by_row.values()}
    for record in list(records.values()):
        if record.key not in enrolled and not (record.attempts or record.decisions):
            folder.remove(record)
    for record in list(records.values()):
        student = enrolled.get(record.key) or replace(record.student, ids=(), group="")
        if student != record.student and records.get(student.id, record) is record:
            record.doubts = [d for d in record.doubts if not (d == GROUP_DOUBT and student.group)]
            _rename(folder, record, student)
    sources = {record.student.source for record in records.values()} - {*WITHOUT_IDENTITY}
    for person in (person for row, person in enumerate(people) if row not in by_row):
        student = as_student(person, min(sources, default=""))
        if student.id in records:
            student = replace(student, id=f"{student.id} {student.name}", source="folders")
        if student.id not in records:
            records[student.id] = record = new_record(student, records)
            folder.save(record)
    if people and (
        strangers := [r for r in records.values() if r.key not in enrolled and r.attempts]
    ):
        folder.news.append(
            f"Not surely in the roster: {', '.join(label(r.student) for r in strangers)}. "
            "If one of them is, give their work to that row with `minne review ID --with OTHER`."
        )


def _rename(folder: ClassFolder, record: Record, student: Student) -> None:
    del folder.records[record.student.id]
    record.student, folder.records[student.id] = student, record
    folder.save(record)
