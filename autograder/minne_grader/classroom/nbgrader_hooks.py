"""The second way into the engine: `nbgrader autograde` and formgrader's button."""

from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import compute_checksum
from traitlets import Unicode

from minne_grader import kit
from minne_grader.archives.entries import folder_entries
from minne_grader.archives.unpacking import gather
from minne_grader.classroom.copies import notebook
from minne_grader.classroom.folder import ClassFolder, open_class
from minne_grader.classroom.settings import read_settings
from minne_grader.disk import digest, write_file
from minne_grader.engine.model import Result
from minne_grader.errors import Refused
from minne_lab.reading.work import Work
from minne_lab.steps import STEPS, WRITTEN

_latest: dict[str, tuple[Result, Work | None]] = {}  # nbgrader asks once for each notebook
_published: set[tuple[Path, int]] = set()


def configure(c: Any, config_file: str) -> None:
    root = Path(config_file).resolve().parent
    settings = read_settings(root / "minne.toml")
    c.CourseDirectory.root = c.GradeWithMinne.root = c.MinneLatePolicy.root = str(root)
    c.CourseDirectory.course_id = settings.course
    if settings.exchange:
        c.Exchange.root = settings.exchange
    c.Autograde.sanitize_preprocessors = []  # GradeWithMinne makes the whole notebook anew
    c.Autograde.autograde_preprocessors = [
        f"{__name__}.GradeWithMinne",
        "nbgrader.preprocessors.SaveAutoGrades",
        "nbgrader.preprocessors.AssignLatePenalties",
    ]
    c.AssignLatePenalties.plugin_class = f"{__name__}.MinneLatePolicy"
    c.ExchangeCollect.update = True  # or a resubmission is skipped
    c.GenerateFeedback.force = True  # or old feedback is released
    c.GenerateFeedback.post_convert_hook = partial(_use_our_page, root)


def _use_our_page(root: Path, assignment: str, student: str, notebooks: list[str]) -> None:
    """Brought up to date first, since a mark may have been given a moment ago."""
    from minne_grader.classroom.session import Options, grade_class

    with open_class(root) as folder:
        if (stamp := (root, folder.gradebook.stat().st_mtime_ns)) not in _published:
            grade_class(folder, None, Options(workers=1))
            _published.update({stamp, (root, folder.gradebook.stat().st_mtime_ns)})
    page = (root / "feedback" / f"{student}.html").read_bytes()
    for path in (root / "feedback" / student / assignment).glob("*.html"):
        write_file(path, page)


class GradeWithMinne(NbGraderPreprocessor):  # type: ignore[misc]
    """In place of a kernel: grade the student's whole folder, and return one step's notebook."""

    root = Unicode().tag(config=True)

    def preprocess(self, nb: Any, resources: Any) -> tuple[Any, Any]:
        from minne_grader.engine.grading import grade_attempts  # pytest is slow to import

        student, name = resources["nbgrader"]["student"], resources["nbgrader"]["notebook"]
        rules = ClassFolder(Path(self.root)).rules()
        entries = folder_entries(Path(self.root, "submitted", student, kit.ASSIGNMENT))
        files = gather({name: name for name in entries}, entries)
        if (key := digest(files, rules)) not in _latest:
            _latest.clear()
            _latest[key] = grade_attempts([files], rules)
        result, work = _latest[key]
        if work is None:
            _latest.clear()
            raise Refused(f"{student} is not graded: {result.doubts[0]}")
        step = next(step for step in STEPS.values() if step.notebook == name)
        graded = nbformat.from_dict(notebook(step, work, result, rules, graded=True))
        for cell in graded.cells:
            if cell.id == WRITTEN.cell_id and not (result.written and rules.worth(WRITTEN.id)):
                cell.metadata.nbgrader.checksum = compute_checksum(cell)  # "unchanged", so 0
        return graded, resources


class MinneLatePolicy(LateSubmissionPlugin):  # type: ignore[misc]
    root = Unicode().tag(config=True)

    def late_submission_penalty(self, student_id: str, score: float, seconds: float) -> float:
        return read_settings(Path(self.root, "minne.toml")).late.penalty(score, seconds)
