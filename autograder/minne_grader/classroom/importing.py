"""Add hand-ins to a class. Originals are kept, and nothing that was added earlier is lost."""

from dataclasses import replace

from minne_grader import kit
from minne_grader.archives.entries import folder_entries
from minne_grader.classroom.copies import is_our_copy
from minne_grader.classroom.folder import ClassFolder, new_record
from minne_grader.disk import digest
from minne_grader.errors import Refused, UserError
from minne_grader.intake.records import Record, Stored
from minne_grader.intake.source import Source
from minne_grader.lms.model import HandIn
from minne_grader.lms.submitted import recognise_submitted

WITHOUT_IDENTITY = ("folders", "nbgrader")


def add_download(folder: ClassFolder, records: dict[str, Record], source: Source) -> None:
    for hand_in in source.download.hand_ins:
        new, known = hand_in.student, records.get(hand_in.student.id)
        sources = {new.source, known.student.source if known else new.source}
        if len(sources) > 1 and sources.isdisjoint(WITHOUT_IDENTITY):
            raise UserError(
                f"The id {new.id} is used by both {' and '.join(sorted(sources))}, and may be two "
                "people. Grade this download into a class folder of its own."
            )
    for hand_in in source.download.hand_ins:
        _add(folder, records, source, hand_in)
    unassigned = [list(pair) for pair in source.download.unassigned]
    folder.state.unassigned[source.path.resolve().name] = unassigned


def add_collected(folder: ClassFolder, records: dict[str, Record]) -> None:
    """Take in what `nbgrader collect` or the instructor has put in submitted/."""
    ids = {record.key: record.student.id for record in records.values()}
    for path in sorted(folder.root.glob(f"submitted/*/{kit.ASSIGNMENT}")):
        if not path.is_dir() or is_our_copy(path, folder.state.seed):
            continue
        prefix = f"submitted/{path.parent.name}/{kit.ASSIGNMENT}/"
        entries = {prefix + name: entry for name, entry in folder_entries(path).items()}
        found = recognise_submitted(list(entries), lambda name: entries[name].read())  # noqa: B023
        if found:
            source, (hand_in,) = Source(path, found[1], entries), found[1].hand_ins
            student = replace(hand_in.student, id=ids.get(path.parent.name, path.parent.name))
            _add(folder, records, source, replace(hand_in, student=student))
            if (record := records[student.id]).result and record.result.scores is not None:
                record.fingerprint = ""  # so that the repaired copy takes its place


def _add(folder: ClassFolder, records: dict[str, Record], source: Source, hand_in: HandIn) -> None:
    student, known = hand_in.student, records.get(hand_in.student.id)
    if known and known.student.source == student.source == "Moodle":
        # Groups and other assignments use the same numbers for other people.
        is_other = known.student.name != student.name
        student = replace(student, id=f"{student.id} {student.name}") if is_other else student
    record = records.get(student.id) or new_record(student, records)
    given = []
    for attempt in hand_in.attempts:
        files = source.files(attempt)
        time = attempt.time.isoformat() if attempt.time else None
        if isinstance(files, Refused):
            given.append(Stored("", time, attempt.flagged_late, refused=str(files)))
        else:
            given.append(Stored(digest(files), time, attempt.flagged_late))
            folder.keep_original(record, given[-1], files)
    # The same download given again must not undo a later one.
    origin, content = digest({}, str(source.path.resolve())), digest({}, given, hand_in.doubts)
    if record.seen.get(origin) == content:
        return
    doubts = [*hand_in.doubts, *_replacement_doubts(record, given[-1], origin in record.seen)]
    record.seen[origin] = content
    record.attempts = [attempt for attempt in record.attempts if attempt not in given] + given
    record.doubts = doubts
    if student.source not in WITHOUT_IDENTITY:
        record.student = student
    records[student.id] = record
    folder.save(record)


def _replacement_doubts(record: Record, new: Stored, is_same_download: bool) -> list[str]:
    """Without a time, nothing shows that the hand-in which now counts is the later one."""
    if new.time or not record.attempts:
        return []
    if timed := [attempt.time for attempt in record.attempts if attempt.time]:
        return [f"it has no time, so no late penalty, and replaced the hand-in of {timed[-1]}"]
    if new in record.attempts[:-1] and not is_same_download:
        return ["it is an earlier hand-in again, and replaced a later one"]
    return []
