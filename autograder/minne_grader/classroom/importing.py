"""Add hand-ins to a class. Originals are kept, and nothing that was added earlier is lost."""

import posixpath
from dataclasses import replace
from datetime import datetime, timezone

from minne_grader.classroom.enrolling import as_enrolled
from minne_grader.classroom.folder import ClassFolder, new_record
from minne_grader.classroom.records import Origin, Record, Stored, now
from minne_grader.disk import digest
from minne_grader.errors import Refused, UserError
from minne_grader.lms.gradebook_formats import Sheet
from minne_grader.lms.layouts import CANVAS, without_group
from minne_grader.lms.matching import label
from minne_grader.lms.model import WITHOUT_IDENTITY, Attempt, HandIn, Student
from minne_grader.lms.names import own_part
from minne_grader.lms.times import worksheet_times
from minne_grader.submissions.source import Source


def add_download(folder: ClassFolder, source: Source) -> None:
    records, hand_ins = folder.records, list(as_enrolled(folder, source.download.hand_ins))
    if source.download.kind == "folders":
        hand_ins = _with_places(folder, source, hand_ins)
    for hand_in in hand_ins:
        new, known = hand_in.student, records.get(hand_in.student.id)
        sources = {new.source, known.student.source if known else new.source}
        if len(sources) > 1 and sources.isdisjoint(WITHOUT_IDENTITY):
            raise UserError(
                f"The id {new.id} is used by both {' and '.join(sorted(sources))}, and may be two "
                "people. Grade this download into a class folder of its own."
            )
    erased = 0
    for hand_in in hand_ins:
        student = hand_in.student
        is_new = _told_apart(student, records).id not in records
        tokens = {folder.token(student), folder.token(Student(student.id))}
        if source.by_hand and records and is_new:
            folder.news.append(f"{student.id} is new to the class. `minne erase` undoes a typo.")
        if is_new and not source.by_hand and tokens.intersection(folder.state.erased):
            erased += 1
        else:
            add_hand_in(folder, source, hand_in, "hand" if source.by_hand else "download")
    if erased:
        folder.news.append(f"Passed over, since they were erased from this class: {erased}.")
    name, unassigned = source.path.resolve().name, source.download.unassigned
    folder.state.unassigned.pop(name, None)
    folder.state.unassigned |= {name: [list(pair) for pair in unassigned]} if unassigned else {}


def _with_places(folder: ClassFolder, source: Source, hand_ins: list[HandIn]) -> list[HandIn]:
    """Two sections that are graded in turn may each have a folder of the same name."""
    known = {id: record.place for id, record in folder.records.items() if record.attempts}
    again = sum(hand_in.student.id in known for hand_in in hand_ins)
    is_same_people = again > max(1, len(hand_ins) / 2)
    placed = []
    for hand_in in hand_ins:
        place = hand_in.place or own_part(source.path.resolve().name.partition(".")[0])
        before, doubts = known.get(hand_in.student.id), hand_in.doubts
        if before not in (None, place) and not (is_same_people or hand_in.student.ids):
            doubts += (
                f'this came in "{place}", and the earlier work in "{before}": if they are two '
                "people, choose the earlier attempt, and grade this with --student and a new id",
            ) * bool(before and place)
        placed.append(replace(hand_in, place=place, doubts=doubts))
    return placed


def add_hand_in(folder: ClassFolder, source: Source, hand_in: HandIn, origin: Origin) -> None:
    records = folder.records
    student = _told_apart(hand_in.student, records)
    record = records.get(student.id) or new_record(student, records)
    before, times = record.to_json(), [attempt.time for attempt in record.attempts]
    _order_by_names(record)
    is_lost = not record.attempts and record.key in folder.lost
    given = [_keep(folder, record, source, attempt, origin) for attempt in hand_in.attempts]
    if origin == "download":
        record.team = hand_in.team
    if [attempt.time for attempt in record.attempts] != times:
        record.place = hand_in.place if source.download.kind == "folders" else record.place
        record.doubts = list(hand_in.doubts)
        record.doubts += ["its record was lost; originals/ may hold later work"] * is_lost
        if student.source not in WITHOUT_IDENTITY:
            record.student = student
        if origin == "hand":
            record.choose(given[-1])
    elif given[-1] not in record.candidates(folder.settings.zone) and (
        origin == "hand" or not (record.decisions or given[-1].time)
    ):
        number = record.attempts.index(given[-1]) + 1
        folder.news.append(
            f"{label(student)} has this already, as attempt {number}, and another one counts. "
            f"`minne review` with --attempt {number} goes back to it."
        )
    records[student.id] = record
    if record.to_json() != before:
        folder.save(record)


def _order_by_names(record: Record) -> None:
    """An attempt of format 1 has no number, but the class kept its files' names."""
    downloaded = [attempt for attempt in record.attempts if attempt.origin == "download"]
    if record.student.source == "Canvas" and downloaded and not downloaded[-1].order:
        names = (posixpath.basename(name) for own in record.filed_as for name in own)
        numbers = (int(m["attachment"] or 0) for m in map(CANVAS.fullmatch, names) if m)
        record.update(downloaded[-1], order=max(numbers, default=0))


def _told_apart(student: Student, records: dict[str, Record]) -> Student:
    """Moodle's groups and other assignments use the same numbers for other people."""
    other, known = f"{student.id} {student.name}", records.get(student.id)
    if student.source != "Moodle" or not (known or other in records):
        return student
    is_same = known and (
        known.student.source != "Moodle"
        or without_group(known.student.name) == without_group(student.name)
    )
    return student if is_same else replace(student, id=other)


def _keep(
    folder: ClassFolder, record: Record, source: Source, attempt: Attempt, origin: Origin
) -> Stored:
    files = source.files(attempt)
    time = attempt.time.isoformat() if attempt.time else None
    new = Stored("", time, attempt.flagged_late, origin=origin, added=now(), order=attempt.order)
    if isinstance(files, Refused):
        new = replace(new, refused=str(files))
    else:
        new = replace(new, digest=digest(files))
        folder.keep_original(record, new, files)
    names = sorted(attempt.files.values())
    if source.download.kind in ("Canvas", "Brightspace") and names not in record.filed_as:
        record.filed_as.append(names)
    same = [a for a in record.attempts if (a.digest, a.refused) == (new.digest, new.refused)]
    if known := [a for a in same if time in (None, a.time)]:
        return record.update(known[-1], order=max(known[-1].order, new.order))
    if time and (untimed := [a for a in same if not a.time]):
        return record.update(untimed[-1], time=time)
    record.attempts.append(new)
    return new


def add_times(folder: ClassFolder, worksheet: Sheet) -> None:
    """A worksheet's time is that of the latest hand-in, which the class may not have yet."""
    records = folder.records
    times, notes = worksheet_times(worksheet, [record.student for record in records.values()])
    folder.news += notes
    for id, own in times.items():
        record, time = records[id], own.handed_in
        dues = own.due.isoformat() if own.due else "", own.unread_due
        if dues != (record.due, record.unread_due):
            record.due, record.unread_due = dues
            folder.save(record)
        downloaded = [attempt for attempt in record.attempts if attempt.origin == "download"]
        if not (time and downloaded) or (latest := downloaded[-1]).time == time.isoformat():
            continue
        moment = time.replace(tzinfo=time.tzinfo or folder.settings.zone)
        known = [m for attempt in downloaded if (m := attempt.moment(folder.settings.zone))]
        if known and moment <= max(known):  # an old worksheet
            continue
        added = datetime.fromisoformat(latest.added) if latest.added else moment
        if latest.time or added < moment <= datetime.now(timezone.utc):
            folder.news.append(
                f"{label(record.student)} handed in again, at {time:%Y-%m-%d %H:%M}. "
                "Grade a new download."
            )
        else:
            record.update(latest, time=time.isoformat())
            folder.save(record)
