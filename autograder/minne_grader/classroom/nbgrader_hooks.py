"""Make nbgrader's own commands, and formgrader's buttons, go through the class's records."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from nbgrader.exchange.default import ExchangeCollect
from nbgrader.plugins import ExportPlugin
from nbgrader.preprocessors import NbGraderPreprocessor

from minne_grader.classroom.folder import ClassFolder, open_class
from minne_grader.classroom.history import untold_lines
from minne_grader.classroom.mending import take_in_all
from minne_grader.classroom.session import grade_student, look
from minne_grader.classroom.settings import read_settings
from minne_grader.classroom.totals import Standing
from minne_grader.disk import remove_folder, write_file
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
    c.ExchangeCollect.update = True  # or a resubmission is skipped
    c.ExportApp.plugin_class = f"{__name__}.ExportWithMinne"
    c.GenerateFeedback.force = True  # or old feedback is released
    c.GenerateFeedback.post_convert_hook = partial(_for_student, _use_our_page, root)


def _for_student(
    act: Callable[[ClassFolder, str], Standing], root: Path, notebooks: list[str], **_: str
) -> None:
    """nbgrader gives a hook the pattern of students, not the student, and hides its errors."""
    try:
        with open_class(root) as folder:
            row = act(folder, Path(notebooks[0]).parents[1].name)
            lines = [*folder.news, *untold_lines([row]), *(f"{row.label}: {d}" for d in row.doubts)]
    except UserError as error:
        lines = [f"Minne could not finish: {error}"]
    sys.stderr.writelines(f"{printable(line)}\n" for line in lines)


def _autograde(folder: ClassFolder, key: str) -> Standing:
    remove_folder(folder.root / "autograded" / key)  # nbgrader's, which are empty
    record = next(row.record for row in look(folder) if row.record.key == key)
    return next(row for row in grade_student(folder, record) if row.record is record)


def _use_our_page(folder: ClassFolder, key: str) -> Standing:
    row = next(row for row in look(folder) if row.record.key == key)
    for path in (folder.root / "feedback" / key).glob("*/*.html"):
        write_file(path, (folder.root / row.feedback).read_bytes())
    return row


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
                take_in_all(folder)
                for line in folder.news:
                    self.log.warning("%s", printable(line))
                super().copy_files()
        except UserError as error:
            self.fail(str(error))


class ExportWithMinne(ExportPlugin):  # type: ignore[misc]
    def export(self, gradebook: Any) -> None:
        sys.exit(
            "nbgrader does not know the totals that you gave, nor which marks are settled, so "
            "nothing was written. Use `minne export`, or take the marks from grades.csv."
        )
