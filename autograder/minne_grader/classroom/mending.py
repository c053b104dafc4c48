"""Keep submitted/ and the records in step: take in what was saved there, and lay out copies."""

from dataclasses import replace
from pathlib import Path

from minne_grader import kit
from minne_grader.classroom import copies, migration
from minne_grader.classroom.copies import Seal
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.importing import add_hand_in
from minne_grader.classroom.records import Origin, Record, Stored
from minne_grader.disk import digest, remove_folder
from minne_grader.engine.model import Files
from minne_grader.errors import Refused, UserError
from minne_grader.lms.matching import label
from minne_grader.lms.model import Student
from minne_grader.lms.submitted import recognise_submitted
from minne_grader.submissions.entries import folder_entries
from minne_grader.submissions.source import Source
from minne_grader.submissions.unpacking import try_gather
from minne_lab.notebooks.documents import Unreadable


def take_in_all(folder: ClassFolder) -> None:
    by_key = {record.key: record for record in folder.records.values()}
    for path in sorted(folder.root.glob(f"submitted/*/{kit.ASSIGNMENT}")):
        if record := by_key.get(key := path.parent.name):
            take_in(folder, record)
        elif folder.token(Student(key)) in folder.state.erased:
            remove_folder(path.parent)
        elif not folder.seal_of(key) and (source := _collected(path)):
            add_hand_in(folder, source, source.download.hand_ins[0], "download")


def take_in(folder: ClassFolder, record: Record) -> None:
    """What the instructor has changed in a student's copy, or `nbgrader collect` has put there."""
    path, _ = folder.copies_of(record)
    if seal := folder.seal_of(record.key):
        _take_mend(folder, record, seal)
        return
    if not (source := _collected(path)):
        return
    (hand_in,) = source.download.hand_ins
    files = source.files(hand_in.attempts[0])
    content = digest({}, files) if isinstance(files, Refused) else digest(files)
    if record.seen.get("submitted") != content:
        record.seen["submitted"] = content
        origin: Origin = "download" if hand_in.attempts[0].time else "hand"
        add_hand_in(folder, source, replace(hand_in, student=record.student), origin)
        folder.save(record)


def _collected(path: Path) -> Source | None:
    prefix = f"submitted/{path.parent.name}/{kit.ASSIGNMENT}/"
    listed = folder_entries(path) if path.is_dir() else {}
    entries = {prefix + name: entry for name, entry in listed.items()}
    found = recognise_submitted(list(entries), lambda name: entries[name].read())
    return Source(path, found[1], entries) if found else None


def _take_mend(folder: ClassFolder, record: Record, seal: Seal) -> None:
    path, autograded = folder.copies_of(record)
    entries = folder_entries(path)
    if isinstance(files := try_gather({name: name for name in entries}, entries), Refused):
        raise UserError(f"{path} cannot be graded: {files}. Mend that, or delete the folder.")
    seen = copies.digests(files)
    touched = {name: data for name, data in files.items() if seal.files.get(name) != seen[name]}
    if not touched and seal.original:
        return
    base, is_partial = _copied(record, seal), not seal.original
    try:
        if is_partial:
            written = record.counting.result.written
            mend = files if migration.is_mended(touched, autograded, written) else None
        else:
            original = folder.files_of(record, replace(base, digest=seal.original))
            mend = (
                copies.mended({}, files)
                if isinstance(original, Refused)
                else copies.mended(original, touched)
            )
    except Unreadable as name:
        raise UserError(
            f"{path / str(name)} is no longer a notebook. Mend it, or delete it to get it back "
            "as it was graded."
        ) from None
    if mend:
        base = add_mend(
            folder, record, replace(base, is_partial=base.is_partial or is_partial), mend
        )
        folder.news.append(
            f"{label(record.student)}: your change in submitted/ is kept as attempt "
            f"{record.decision.attempt}, which counts. `minne review` with --undo takes it back."
        )
    if is_partial:
        folder.rescue(record)
        lay_copy(folder, record, base, {})
    else:
        original_now = base.digest if mend else seal.original
        replace(seal, attempt=base.digest, original=original_now, files=seal.files | seen).write(
            path
        )


def _copied(record: Record, seal: Seal) -> Stored:
    fits = (a for a in (record.graded, *record.attempts[::-1]) if a and a.digest == seal.attempt)
    return next(fits, record.attempts[-1])


def add_mend(folder: ClassFolder, record: Record, base: Stored, files: Files) -> Stored:
    """An attempt as the instructor changed it. It keeps that attempt's time."""
    number = [(a.digest, a.time) for a in record.attempts].index((base.digest, base.time)) + 1
    mend = replace(
        base, digest=digest(files), refused="", origin="mend", mends=base.mends or number
    )
    # A newer attempt may have come since the copy was made.
    is_newest = record.attempts[number - 1] in record.candidates(folder.settings.zone)[:1]
    is_seen = is_newest or not any(a.added > record.counting.when for a in record.attempts)
    folder.keep_original(record, mend, files)
    record.attempts += [] if mend in record.attempts else [mend]
    record.choose(mend, seen=None if is_seen else number)
    folder.save(record)
    return mend


def lay_copy(folder: ClassFolder, record: Record, attempt: Stored, together: Files) -> None:
    """Call `take_in` first. A copy that is whole and of this attempt stays, as it may be open."""
    path, _ = folder.copies_of(record)
    original = replace(attempt, digest=digest(together)) if together else attempt
    if together:
        folder.keep_original(record, original, together)
    seal = folder.seal_of(record.key)
    if seal and seal.original == original.digest and has_copy(folder, record, attempt):
        return
    if not isinstance(files := folder.files_of(record, original), Refused):
        seal = Seal(folder.sign(record.key), attempt.digest, original.digest, {})
        copies.write_copy(path, files, folder.stamp(attempt), folder.steps, seal)
        record.seen.clear()


def has_copy(folder: ClassFolder, record: Record, attempt: Stored) -> bool:
    path, seal = folder.copies_of(record)[0], folder.seal_of(record.key)
    return bool(seal and seal.attempt == attempt.digest) and all(
        (path / name).exists() for name in (seal.files if seal else ())
    )
