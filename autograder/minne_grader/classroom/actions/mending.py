"""Take in what was saved in submitted/: an instructor's mend, or what nbgrader has collected."""

import time
from dataclasses import replace
from pathlib import Path

from minne_grader.classroom.actions.enrolling import Register, token_of
from minne_grader.classroom.actions.importing import Importer
from minne_grader.classroom.cache import Listing, listing
from minne_grader.classroom.edge import copies
from minne_grader.classroom.edge.copies import Seal
from minne_grader.classroom.edge.submitted import rescue
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Chosen, Erased, Graded, Uploaded
from minne_grader.classroom.originals import content_of, names_of
from minne_grader.classroom.standing.attempts import Attempt
from minne_grader.classroom.standing.model import Standing, Work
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

CLOCK_STEP = 3e9  # nanoseconds; the coarsest file systems count a file's time in steps of 2 s


def take_in_copies(folder: ClassFolder) -> None:
    people = {one.slug: person for person, one in folder.facts.people.items()}
    erased = {token for event in folder.facts.all(Erased) for token in event.tokens}
    collected = []
    for own in sorted(folder.root.glob("submitted/*")):
        slug, path = own.name, folder.part_of("submitted", own.name)
        folder.copies_read[path] = files = listing(path)
        name, stamp = f"read/{slug}/{path.name}", digest({}, files)
        if not files or folder.cache.has(name, stamp):
            continue
        seal = copies.read_seal(path, folder.sign(slug))
        if slug not in people and token_of(folder.seed, Student(slug)) in erased:
            remove_folder(own)
        elif seal is None:
            collected.append(path)
        elif slug in people:
            _take_mend(folder, people[slug], path, seal)
            if _would_show_a_save(files):
                folder.cache.keep(name, stamp)
    if collected:
        _take_collected(folder, collected, people)
    _rescue_what_is_gone(folder)


def _would_show_a_save(files: Listing) -> bool:
    """A second save within the same step of the clock would leave the listing as it is."""
    return max(changed for _, _, changed in files) < time.time_ns() - CLOCK_STEP


def _take_collected(folder: ClassFolder, paths: list[Path], people: dict[str, int]) -> None:
    """A folder without a time was put there by hand."""
    withdrawn = {(upload.people[0], upload.digest) for upload in folder.facts.withdrawn}
    importer = Importer(folder, Register(folder))
    with folder.ledger.transaction():
        for path in paths:
            if (source := _as_download(path)) is None:
                continue
            (hand_in,) = source.download.hand_ins
            if (person := people.get(path.parent.name)) is None:
                importer.add(source, hand_in, importer.register.add(hand_in.student), "download")
            elif hand_in.attempts[0].time:
                importer.add(source, hand_in, person, "download")
            else:
                files = source.files(hand_in.attempts[0])
                if isinstance(files, Refused) or (person, digest(files)) not in withdrawn:
                    importer.add(source, hand_in, person, "hand", is_quiet=True)


def _as_download(path: Path) -> Source | None:
    prefix = f"submitted/{path.parent.name}/{path.name}/"
    listed = folder_entries(path) if path.is_dir() else {}
    entries = {prefix + name: entry for name, entry in listed.items()}
    found = recognise_submitted(list(entries), lambda name: entries[name].read())
    return Source(path, found[1], entries) if found else None


def _take_mend(folder: ClassFolder, person: int, path: Path, seal: Seal) -> None:
    entries = folder_entries(path)
    if isinstance(files := try_gather({name: name for name in entries}, entries), Refused):
        raise UserError(f"{path} cannot be graded: {files}. Mend that, or delete the folder.")
    seen = copies.digests(files)
    touched = {name: data for name, data in files.items() if seal.files.get(name) != seen[name]}
    if not touched:
        return
    standing = folder.standing_of(person)
    if not standing.work.attempts:
        raise UserError(f"{path} has changed, and is a copy of no attempt. Move it away.")
    base = _copied(standing.work, seal)
    original = _original(folder, standing, base, seal)
    try:
        if isinstance(original, Refused):
            mend = copies.mended({}, files)
        else:
            mend = copies.mended(original, touched)
    except Unreadable as name:
        raise UserError(
            f"{path / str(name)} is no longer a notebook. Mend it, or delete it to get it back "
            "as it was graded."
        ) from None
    if mend:
        with folder.ledger.transaction():
            seen_then = _seen_when_copied(folder, standing.work, base)
            upload = add_mend(folder, standing.work, base, mend, seen_then, folder.ledger.next_id)
        seal = replace(seal, attempt=upload.digest, original=upload.digest)
        chosen = folder.standing_of(person).work.chosen
        folder.news.append(
            f"{label(standing.student)}: your change in submitted/ is kept as attempt "
            f"{chosen and chosen.number}, which counts. `minne review` with --undo takes it back."
        )
    replace(seal, files=seal.files | seen).write(path)
    others = [file for file in folder.copies_read[path] if file[0] != copies.SEAL]
    now = listing(path)
    if others == [file for file in now if file[0] != copies.SEAL]:
        folder.copies_read[path] = now


def _copied(work: Work, seal: Seal) -> Attempt:
    attempts = [*filter(None, [work.attempt]), *reversed(work.attempts)]
    return next((one for one in attempts if one.first.digest == seal.attempt), attempts[0])


def _original(
    folder: ClassFolder, standing: Standing, base: Attempt, seal: Seal
) -> Files | Refused:
    """What the copy was made from, which may be several attempts that were read together."""
    if seal.original == base.first.digest:
        return folder.originals.of(base)
    results = folder.facts.about(Graded, standing.work.members, folder.assignment.name)
    together = [graded for graded in results if graded.together == seal.original]
    return folder.originals.read(*together) if together else Refused("it is of no known attempt")


def _seen_when_copied(folder: ClassFolder, work: Work, base: Attempt) -> list[Attempt]:
    """Whoever mends a copy knows of the attempts before it was made, unless a look is owed."""
    own = work.members, folder.assignment.name
    events: list[Graded | Chosen] = [
        *folder.facts.about(Graded, *own),
        *folder.facts.about(Chosen, *own),
    ]
    made = max((one.id for one in events if one.attempt == base.key), default=base.first.id)
    return [one for one in work.attempts if one.first.id <= made and one not in work.unseen]


def add_mend(
    folder: ClassFolder, work: Work, base: Attempt, files: Files, seen: list[Attempt], decision: int
) -> Uploaded:
    """An attempt as the instructor changed it. It counts from now on."""
    upload = Uploaded(
        people=base.people,
        decision=decision,
        digest=digest(files),
        content=content_of(files),
        names=names_of(files),
        origin="mend",
        base=base.first.base or base.key,
        is_partial=base.first.is_partial,
        flagged_late=base.first.flagged_late,
    )
    folder.originals.keep(upload, files)
    folder.add(upload)
    keys = (*(attempt.key for attempt in seen), upload.key)
    folder.add(Chosen(people=work.members, decision=decision, attempt=upload.key, seen=keys))
    return upload


def _rescue_what_is_gone(folder: ClassFolder) -> None:
    originals = folder.originals
    uploads = (upload for upload in folder.facts.all(Uploaded) if not upload.refused)
    gone = {upload.id for upload in uploads if not originals.path_of(upload).exists()}
    works = {one.work.members: one.work for one in folder.standings()} if gone else {}
    lost = [work for work in works.values() if work.attempt and work.attempt.first.id in gone]
    for work in lost:
        rescue(folder, originals, work)
    if lost:
        folder.news.append(
            f"Hand-ins that are gone from originals/: {len(lost)}. Their copies in submitted/ "
            "stand in until you grade the download again."
        )
