"""Open a download: an LMS's own, any other tree of hand-ins, or one student's work."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from minne_grader.errors import Refused, UserError
from minne_grader.limits import MAX_FILE
from minne_grader.lms.downloads import recognise
from minne_grader.lms.model import Attempt, Download, HandIn, Student
from minne_grader.submissions.entries import Entry, file_entry, folder_entries, zip_entries
from minne_grader.submissions.levels import holds_several
from minne_grader.submissions.owners import Hints, names_several, read_tree
from minne_grader.submissions.tars import is_tar, tar_entries
from minne_grader.submissions.tree import tree_of
from minne_grader.submissions.unpacking import is_zip, try_gather
from minne_lab.notebooks.files import HAND_IN_ZIP

ONE_STUDENT = "one student"


@dataclass(frozen=True)
class Source:
    path: Path
    download: Download
    entries: dict[str, Entry]
    by_hand: bool = False  # a person said whose it is

    def files(self, attempt: Attempt) -> dict[str, bytes] | Refused:
        return try_gather(attempt.files, self.entries)


@contextmanager
def open_source(
    path: Path, student: str | None = None, hints: Hints | None = None
) -> Iterator[Source]:
    hints = hints or Hints()
    with ExitStack() as stack:
        entries = _entries(path, stack)

        def read(name: str) -> bytes:
            files = try_gather({name: name}, entries)
            return b"" if isinstance(files, Refused) else files.get(name, b"")

        download = None if student or hints.patterns else recognise(list(entries), read)
        if not (student or download):
            opened = _with_sections_unpacked(entries, hints)
            if download := read_tree(tree_of(opened), hints):
                entries, download = opened, _with_outsiders(download, opened)
        if download is None:
            if path.is_dir() and not tree_of(entries).has_work:
                raise UserError(f"{path} holds no notebook, .py file or zip.")
            name = path.resolve().name if path.is_dir() else path.name.partition(".")[0]
            attempt = Attempt({name: name for name in entries})
            download = Download(ONE_STUDENT, (HandIn(Student(student or name), (attempt,)),))
        yield Source(path, download, entries, by_hand=bool(student))


def _entries(path: Path, stack: ExitStack) -> dict[str, Entry]:
    if path.is_dir():
        return folder_entries(path)
    if not path.is_file():
        raise UserError(f"There is no file or folder {path}.")
    with path.open("rb") as file:
        head = file.read(512)
    is_zipped = is_zip(path.name, head[:4])
    if not is_zipped and not is_tar(path.name, head):
        return file_entry(path)
    try:
        if is_zipped:
            return zip_entries(stack.enter_context(zipfile.ZipFile(path)))
        return tar_entries(path.name, path.read_bytes())
    except Refused as reason:
        raise UserError(f"{reason}. Unpack it, and give the folder.") from None
    except Exception:  # both libraries raise many kinds on damaged input
        raise UserError(f"{path} is not a whole archive. Download it again.") from None


def _with_sections_unpacked(entries: dict[str, Entry], hints: Hints) -> dict[str, Entry]:
    """A zip that holds several people's work is read as a folder."""
    opened = dict(entries)
    for name, entry in entries.items():
        if name.lower().endswith(".zip") and HAND_IN_ZIP not in name and entry.size <= MAX_FILE:
            with suppress(Exception):  # a damaged one is its owner's, who is told so
                inside = zip_entries(zipfile.ZipFile(io.BytesIO(entry.read())))
                if holds_several(root := tree_of(inside)) or names_several(root, hints):
                    del opened[name]
                    opened |= {f"{name}/{inner}": one for inner, one in inside.items()}
    return opened


def _with_outsiders(download: Download, entries: dict[str, Entry]) -> Download:
    outside = [name for name in entries if name.startswith(("/", "../"))]
    listed = tuple((name, "it points outside the download") for name in outside)
    return replace(download, unassigned=download.unassigned + listed)
