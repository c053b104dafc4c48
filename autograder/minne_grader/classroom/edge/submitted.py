"""Lay out the copies in submitted/ that an instructor may mend."""

from pathlib import Path

from minne_grader import kit
from minne_grader.classroom.cache import listing
from minne_grader.classroom.edge.copies import STAMP, Seal, read_seal, write_copy
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.originals import RESCUED, Originals, unzipped
from minne_grader.classroom.standing.attempts import Attempt
from minne_grader.classroom.standing.model import Standing, Work
from minne_grader.disk import digest, remove_folder, write_file, zipped
from minne_grader.engine.model import Files
from minne_grader.errors import Refused


def timestamp_of(attempt: Attempt) -> Files:
    if attempt.moment is None:
        return {}
    return {STAMP: f"{attempt.moment:%Y-%m-%d %H:%M:%S.%f} UTC".encode()}


def lay_copy(folder: ClassFolder, originals: Originals, standing: Standing) -> None:
    """A copy that is whole and of the graded attempt stays, since it may be open."""
    work, path = standing.work, folder.part_of("submitted", standing.slug)
    if not (work.graded and work.attempt) or "work" in work.outdated:
        return
    copied = work.attempt.first.digest, work.graded.together or work.attempt.first.digest
    name, read = f"submitted/{standing.slug}/{path.name}", folder.copies_read.get(path, [])
    if folder.cache.has(name, digest({}, copied, read)) or _is_unread(folder, path):
        return
    seal = read_seal(path, folder.sign(standing.slug))
    is_whole = seal and all((path / file).exists() for file in seal.files)
    if not (seal and is_whole and (seal.attempt, seal.original) == copied):
        files = originals.read(work.graded) if work.graded.together else originals.of(work.attempt)
        if isinstance(files, Refused):
            folder.news.append(f"{files}.")
            return
        seal = Seal(folder.sign(standing.slug), *copied, {})
        write_copy(path, files, timestamp_of(work.attempt), folder.assignment.steps, seal)
        folder.copies_read[path] = read = listing(path)
    folder.cache.keep(name, digest({}, copied, read))


def remove_copy(folder: ClassFolder, slug: str) -> None:
    """Only Minne's own. A folder that `nbgrader collect` has put there stays."""
    path = folder.part_of("submitted", slug)
    if read_seal(path, folder.sign(slug)) and not _is_unread(folder, path):
        remove_part(path)


def remove_part(path: Path) -> None:
    """With the student's folder around it, if that holds no other assignment."""
    remove_folder(path)
    if path.parent.is_dir() and not any(path.parent.iterdir()):
        path.parent.rmdir()


def _is_unread(folder: ClassFolder, path: Path) -> bool:
    """Someone has saved there since this command looked, and the next one takes that in."""
    now = listing(path)
    return bool(now) and now != folder.copies_read.get(path)


def rescue(folder: ClassFolder, originals: Originals, work: Work) -> None:
    """Where the graded original is gone, its copy in submitted/ is the last one: keep that."""
    attempt = work.attempt
    if attempt is None or attempt.first.refused:
        return
    original = originals.path_of(attempt.first)
    if unzipped(original) is not None:
        return
    for slug in (originals.people[person].slug for person in work.members):
        path = folder.part_of("submitted", slug)
        seal = read_seal(path, folder.sign(slug))
        if seal and seal.attempt == attempt.first.digest:
            files = kit.files_under(path)
            if files.keys() >= seal.files.keys():
                write_file(original.with_suffix(RESCUED), zipped(files))
