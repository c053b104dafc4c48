"""What every command begins and ends with. None of it runs a check."""

from collections.abc import Iterator
from contextlib import contextmanager

from minne_grader.classroom.actions.formgrader import take_in_gradebook
from minne_grader.classroom.actions.importing import add_worksheet
from minne_grader.classroom.actions.mending import take_in_copies
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Told
from minne_grader.classroom.views.history import untold_lines
from minne_grader.classroom.views.publishing import Board, publish
from minne_grader.lms.gradebook_formats import Sheet


def take_in(folder: ClassFolder) -> None:
    """Turn what people have saved in formgrader and in submitted/ into events."""
    take_in_gradebook(folder)
    take_in_copies(folder)


def look(folder: ClassFolder, gradebook: Sheet | None = None) -> Board:
    """An LMS's gradebook may be Moodle's worksheet, which has the hand-in times."""
    take_in(folder)
    if gradebook and "Moodle" in gradebook.ids:
        add_worksheet(folder, gradebook)
    return publish(folder)


@contextmanager
def telling_changes(folder: ClassFolder, with_first: bool = True) -> Iterator[list[str]]:
    """The changes of marks that nobody has been told. Afterwards they count as told."""
    untold = untold_lines(folder)
    yield untold if with_first else untold_lines(folder, with_first=False)
    if untold:
        folder.add(Told())
