"""Tell whose files are whose: an LMS download, a folder for each student, or one student's work."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from minne_grader.errors import Refused, UserError
from minne_grader.lms.downloads import recognise
from minne_grader.lms.model import Attempt, Download, HandIn, Student
from minne_grader.submissions.entries import Entry, file_entry, folder_entries, zip_entries
from minne_grader.submissions.tars import is_tar, tar_entries
from minne_grader.submissions.unpacking import is_zip, try_gather
from minne_lab.notebooks.files import HAND_IN_ZIP, TAR_ENDINGS
from minne_lab.steps import STEPS

ONE_STUDENT = "one student"
ARCHIVE = re.compile(rf"(?i)({'|'.join(map(re.escape, ('.zip', *TAR_ENDINGS)))})$")
WORK = re.compile(rf"{ARCHIVE.pattern}|\.(ipynb(\.\w+)?|py(\.txt)?)$")
STEP = "|".join(map(str, STEPS))
PART_OF_COURSE = re.compile(
    rf"(?i)(step|steg|lab+|lesson|part|del|week|vecka)\W?_?0?({STEP})\b|0({STEP})_[a-z]"
)


@dataclass(frozen=True)
class Source:
    path: Path
    download: Download
    entries: dict[str, Entry]
    by_hand: bool = False  # a person said whose it is

    def files(self, attempt: Attempt) -> dict[str, bytes] | Refused:
        return try_gather(attempt.files, self.entries)


@contextmanager
def open_source(path: Path, student: str | None = None) -> Iterator[Source]:
    with ExitStack() as stack:
        entries = _entries(path, stack)

        def read(name: str) -> bytes:
            files = try_gather({name: name}, entries)
            return b"" if isinstance(files, Refused) else files.get(name, b"")

        names = list(entries)
        label = student or (path.resolve().name if path.is_dir() else path.name.partition(".")[0])
        download = None if student else recognise(names, read) or _by_folder(names)
        if download is None:
            if path.is_dir() and not any(WORK.search(name) for name in names):
                raise UserError(f"{path} holds no notebook, .py file or zip.")
            attempt = Attempt({name: name for name in names})
            download = Download(ONE_STUDENT, (HandIn(Student(label), (attempt,)),))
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


def _by_folder(names: Sequence[str], prefix: str = "") -> Download | None:
    """One folder or zip for each student. None if it is all one student's."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    loose = []
    for name in names:
        top, slash, rest = name.removeprefix(prefix).partition("/")
        if slash and top not in ("", ".."):
            groups[top][rest] = name
        elif ARCHIVE.search(top) and top != HAND_IN_ZIP:
            groups[ARCHIVE.sub("", top)][top] = name
        else:
            loose.append(name)
    with_work = [top for top, files in groups.items() if any(map(WORK.search, files))]
    beside = [name for name in loose if WORK.search(name)]
    is_course = sum(bool(PART_OF_COURSE.match(n.removeprefix(prefix))) for n in beside) > 1
    if not groups or (beside and len(with_work) < 2) or (is_course and len(with_work) < 4):
        return None
    if not with_work and not any(n.lower().endswith((".pdf", ".html")) for n in names):
        return None
    parts = {re.sub(r"\D", "", part[0]) for part in map(PART_OF_COURSE.match, with_work) if part}
    if len(parts) == len(with_work) > 1:  # step1/ and step2/, but not lab1-alva/ and lab1-bo/
        return None
    unassigned = tuple((name, "it is in no student's folder") for name in loose)
    # A wrapper around the class, or sections: folders that each hold other students.
    inner = [
        _by_folder(list(files.values()), f"{prefix}{top}/")
        if all(name.startswith(f"{prefix}{top}/") for name in files.values())
        else None
        for top, files in groups.items()
    ]
    sections = [section for section in inner if section and len(section.hand_ins) > 1]
    everyone = tuple(hand_in for section in sections for hand_in in section.hand_ins)
    if len(sections) == len(groups) and len({h.student for h in everyone}) == len(everyone):
        return Download("folders", everyone, sum((s.unassigned for s in sections), unassigned))
    hand_ins = (HandIn(Student(top), (Attempt(files),)) for top, files in sorted(groups.items()))
    return Download("folders", tuple(hand_ins), unassigned)
