"""Open a download with all that the class knows of its students."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from minne_grader.classroom.folder import ClassFolder
from minne_grader.errors import UserError
from minne_grader.lms.model import Person
from minne_grader.submissions.owners import Hints
from minne_grader.submissions.source import ONE_STUDENT, Source, open_source


@dataclass(frozen=True)
class Download:
    path: Path
    student: str | None = None  # all of it is this student's
    patterns: tuple[str, ...] = ()  # of --students


@contextmanager
def opened_download(
    download: Download, folder: ClassFolder | None, roster: list[Person] | None = None
) -> Iterator[Source]:
    """`roster` is one that comes with it. There is no folder yet where it begins a class."""
    if roster is None:
        roster = list(folder.facts.roster.values()) if folder else []
    hints = Hints(roster, download.patterns, folder.options.patterns if folder else ())
    with open_source(download.path, download.student, hints) as source:
        if source.download.kind == ONE_STUDENT and source.path.is_file():
            from minne_grader.engine.grading import why_no_work

            if reason := why_no_work(source.files(source.download.hand_ins[0].attempts[0])):
                raise UserError(f"{source.path} is no hand-in: {reason}.")
        yield source
