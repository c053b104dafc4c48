"""Make nbgrader's own commands, and formgrader's buttons, go through the class's ledger."""

import sys
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any

from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.plugins import ExportPlugin
from nbgrader.preprocessors import NbGraderPreprocessor

from minne_grader.classroom.actions.batch import grade_works
from minne_grader.classroom.actions.exporting import note_exports
from minne_grader.classroom.actions.looking import look, take_in
from minne_grader.classroom.edge.submitted import remove_part
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.opening import open_class
from minne_grader.classroom.settings import read_settings
from minne_grader.classroom.standing.model import Standing
from minne_grader.classroom.views.history import untold_lines
from minne_grader.classroom.views.publishing import Board, publish
from minne_grader.disk import write_file
from minne_grader.errors import UserError
from minne_grader.reports.wording import printable


def configure(c: Any, config_file: str) -> None:
    root = Path(config_file).resolve().parent
    settings = read_settings(root / "minne.toml")
    c.CourseDirectory.root = str(root)
    c.CourseDirectory.course_id = settings.course
    if settings.exchange:
        c.Exchange.root = settings.exchange
    c.Autograde.force = True  # or a mend is skipped
    c.Autograde.sanitize_preprocessors = [f"{__name__}.RunNothing"]
    c.Autograde.autograde_preprocessors = []
    c.Autograde.post_convert_hook = partial(_for_student, _autograde, root)
    c.ExchangeFactory.collect = f"{__name__}.CollectAfterMends"
    c.ExchangeFactory.release_feedback = f"{__name__}.ReleaseSettled"
    c.ExchangeCollect.update = True  # or a resubmission is skipped
    c.ExportApp.plugin_class = f"{__name__}.ExportWithMinne"
    c.GenerateFeedback.force = True  # or old feedback is released
    c.GenerateFeedback.post_convert_hook = partial(_for_student, _use_our_page, root)


def _for_student(
    act: Callable[[ClassFolder, str], Board], root: Path, notebooks: list[str], **_: str
) -> None:
    """nbgrader gives a hook the pattern of students, not the student, and hides its errors."""
    try:
        with open_class(root, assignment=Path(notebooks[0]).parent.name) as folder:
            slug = Path(notebooks[0]).parents[1].name
            row = act(folder, slug).described[_standing(folder, slug).person]
            own = [line for line in untold_lines(folder) if line.startswith(row.label)]
            lines = [*folder.news, *own, *(f"{row.label}: {doubt}" for doubt in row.doubts)]
    except UserError as error:
        lines = [f"Minne could not finish: {error}"]
    sys.stderr.writelines(f"{printable(line)}\n" for line in lines)


def _standing(folder: ClassFolder, slug: str) -> Standing:
    for standing in folder.standings():
        if standing.slug == slug:
            return standing
    raise UserError(f"submitted/{slug} holds no work of anyone in the class.")


def _autograde(folder: ClassFolder, slug: str) -> Board:
    remove_part(folder.part_of("autograded", slug))  # nbgrader's, which are empty
    take_in(folder)
    if (work := _standing(folder, slug).work).outdated:
        grade_works(folder, [work])
    return publish(folder)


def _use_our_page(folder: ClassFolder, slug: str) -> Board:
    board = look(folder)
    row = board.described[_standing(folder, slug).person]
    for path in folder.part_of("feedback", slug).glob("*.html"):
        write_file(path, (folder.root / row.feedback).read_bytes())
    return board


class RunNothing(NbGraderPreprocessor):  # type: ignore[misc]
    """Minne grades the whole hand-in afterwards, and writes these notebooks anew."""

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        nb.cells = []
        return nb, resources


class CollectAfterMends(ExchangeCollect):  # type: ignore[misc]
    def copy_files(self) -> None:
        """It replaces a student's folder, so a mend in it is kept first."""
        try:
            with open_class(Path(self.coursedir.root)) as folder:
                take_in(folder)
                for line in folder.news:
                    self.log.warning("%s", printable(line))
                super().copy_files()
        except UserError as error:
            self.fail(str(error))


class ReleaseSettled(ExchangeReleaseFeedback):  # type: ignore[misc]
    def copy_files(self) -> None:
        """A page that is released has left the class, as an exported mark has."""
        try:
            root, name = Path(self.coursedir.root), self.coursedir.assignment_id
            with open_class(root, assignment=name) as folder:
                folder.require_one("to release")
                released = self._settled(folder, look(folder))
                with folder.ledger.transaction():
                    note_exports(folder, released, "nbgrader's exchange")
                    super().copy_files()
        except UserError as error:
            self.fail(str(error))

    def _settled(self, folder: ClassFolder, board: Board) -> list[Standing]:
        """Of those who were asked for. The others' pages are taken out of nbgrader's way."""
        wanted, excluded = self.coursedir.student_id or "*", self.coursedir.student_id_exclude
        settled = []
        for standing in board.listed:
            pages, row = folder.part_of("feedback", standing.slug), board.described[standing.person]
            is_asked_for = fnmatch(standing.slug, wanted) and standing.slug not in excluded.split(
                ","
            )
            if not standing.is_settled:
                remove_part(pages)
                line = f"{row.label} is held back, and waits for {'; '.join(row.waits_for)}."
                self.log.warning("%s", printable(line))
            elif is_asked_for and pages.is_dir():
                settled.append(standing)
        return settled


class ExportWithMinne(ExportPlugin):  # type: ignore[misc]
    def export(self, gradebook: Any) -> None:
        sys.exit(
            "nbgrader does not know the totals that you gave, nor which marks are settled, so "
            "nothing was written. Use `minne export`, or take the marks from grades.csv."
        )
