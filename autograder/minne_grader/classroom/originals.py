"""originals/: every attempt as it came, one zip each, in the folder of whoever uploaded it."""

import posixpath
import zipfile
from collections.abc import Mapping
from pathlib import Path

from minne_grader.classroom.edge.copies import SECRET, STAMP
from minne_grader.classroom.ledger.events import Enrolled, Graded, Uploaded
from minne_grader.classroom.standing.attempts import Attempt
from minne_grader.disk import digest, write_file, zipped
from minne_grader.engine.model import Files
from minne_grader.errors import Refused
from minne_grader.submissions.unpacking import unpack

RESCUED = ".copy.zip"  # made from the copy in submitted/, when the original was gone
MOST_NAMES = 12


class Originals:
    def __init__(self, root: Path, people: Mapping[int, Enrolled]) -> None:
        self.root, self.people = root, people

    def name_of(self, event: Uploaded | Graded) -> str:
        """A result has a zip of its own where several attempts were read together."""
        name = event.digest if isinstance(event, Uploaded) else event.together
        return f"originals/{self.people[event.sender].slug}/{name}.zip"

    def path_of(self, event: Uploaded | Graded) -> Path:
        return self.root / self.name_of(event)

    def keep(self, event: Uploaded | Graded, files: Files) -> None:
        if unzipped(path := self.path_of(event)) is None:
            write_file(path, zipped(files))

    def read(self, *events: Uploaded | Graded) -> Files | Refused:
        """The files of the first whose zip is whole."""
        paths = [self.path_of(event) for event in events]
        for path in [*paths, *(path.with_suffix(RESCUED) for path in paths)]:
            if (files := unzipped(path)) is not None:
                return files
        return Refused(f"{self.name_of(events[0])} is gone or damaged: grade the download again")

    def of(self, attempt: Attempt) -> Files | Refused:
        if attempt.first.refused:
            return Refused(attempt.first.refused)
        return self.read(*attempt.uploads)


def unzipped(path: Path) -> Files | None:
    try:
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    except Exception:  # zipfile raises many kinds on damaged input
        return None


def content_of(files: Files) -> str:
    """The same for equal files, whatever they are named or packed in, and whenever they came."""
    try:
        files, _ = unpack(files)
    except Refused:
        return digest(files)
    own = [data for name, data in files.items() if posixpath.basename(name) not in (STAMP, SECRET)]
    return digest({}, sorted(digest({"": data}) for data in own))


def names_of(files: Mapping[str, object]) -> tuple[str, ...]:
    names = [name for name in sorted(files) if name not in (STAMP, SECRET)]
    names.sort(key=lambda name: name.count("/"))
    if len(names) > MOST_NAMES:
        return (*names[:MOST_NAMES], f"and {len(names) - MOST_NAMES} more")
    return tuple(names)
