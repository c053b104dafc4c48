"""What every command begins and ends with. None of it runs a check."""

from collections.abc import Iterator
from contextlib import contextmanager

from minne_grader.classroom import plan
from minne_grader.classroom.actions.formgrader import take_in_gradebook
from minne_grader.classroom.actions.importing import add_worksheet
from minne_grader.classroom.actions.mending import take_in_copies
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Planned, Told
from minne_grader.classroom.settings import LatePolicy
from minne_grader.classroom.standing.facts import last
from minne_grader.classroom.standing.lateness import class_due
from minne_grader.classroom.views.history import untold_lines
from minne_grader.classroom.views.publishing import Board, publish
from minne_grader.errors import UserError
from minne_grader.lms.gradebook_formats import Sheet


def take_in(folder: ClassFolder) -> None:
    """Turn what people have saved in formgrader and in submitted/ into events."""
    for name in [assignment.name for assignment in folder.plan]:
        with folder.at(name):
            take_in_gradebook(folder)
            take_in_copies(folder)
    refuse_late_without_due(folder)
    planned = last(folder.facts.all(Planned))
    moves = "; ".join(plan.moves(planned.lessons, plan.lessons_of(folder.plan))) if planned else ""
    if moves and folder.settings.assignments and folder.facts.assignments_in_use:
        folder.news.append(f"The plan has changed: {moves}.")


def refuse_late_without_due(folder: ClassFolder) -> None:
    has_due = any(class_due(folder.facts, assignment) for assignment in folder.plan)
    if folder.settings.late != LatePolicy() and not has_due:
        where = "in an [[assignment]]" if folder.has_several else "above the first [section]"
        raise UserError(
            f"{folder.root / 'minne.toml'}: [late] needs a due date. Add due = 2027-03-04 23:59:00 "
            f"{where}, or put a # before the lines of [late]."
        )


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
        folder.ledger.add(Told())
