"""Write scores to nbgrader's gradebook, and read the instructor's marks from it."""

import sys

# jsonschema builds this optional parser when it is imported, which doubles nbgrader's start-up.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]

import os
import re
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any
from unittest import mock

import nbformat
from nbgrader import api
from nbgrader.preprocessors import ComputeChecksums, SaveCells
from sqlalchemy import URL, Engine, event
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import selectinload

from minne_grader import kit
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.records import Record
from minne_grader.disk import digest
from minne_grader.engine.model import Rules
from minne_grader.errors import UserError
from minne_grader.reports.standing import Marks
from minne_lab.steps import STEPS, TASKS, WRITTEN

TASK_OF_CELL = {task.cell_id: task.id for task in (*TASKS.values(), WRITTEN)}
DUE = ""  # stands for the class in `State.applied`
CHUNK = 100  # students in memory at once


def synchronise(folder: ClassFolder, records: dict[str, Record], rules: Rules) -> dict[str, Marks]:
    """One transaction. It never touches a manual mark or a comment. Returns the marks by id."""
    try:
        create_if_missing(folder)
        with api.Gradebook(_url(folder.gradebook), folder.settings.course) as book:
            sync = _Synchroniser(folder, rules, book)
            everyone = list(records.values())
            marks: dict[str, Marks] = {}
            for start in range(0, len(everyone), CHUNK):
                marks |= sync.students(everyone[start : start + CHUNK])
            book.db.commit()
    except (DBAPIError, api.InvalidEntry, api.MissingEntry) as error:
        cause = getattr(error, "orig", error)
        raise UserError(
            f"Cannot use {folder.gradebook}: {cause}. Mend that and run again."
        ) from None
    for record in sync.changed.values():
        folder.save(record)
    folder.state.applied = [DUE, *folder.settings.extensions] if folder.settings.due else []
    return marks


def _url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def create_if_missing(folder: ClassFolder) -> None:
    if folder.gradebook.exists():
        return
    draft = folder.own / "gradebook.part"
    draft.unlink(missing_ok=True)

    def hurry(connection: Any, _: Any) -> None:
        connection.execute("PRAGMA synchronous = OFF")  # a draft that is cut off is thrown away

    event.listen(Engine, "connect", hurry)
    try:
        # nbgrader runs `alembic` from PATH, which lacks it unless the environment is activated.
        with (
            mock.patch.dict(os.environ, PATH=kit.path_with_scripts()),
            api.Gradebook(_url(draft), folder.settings.course) as book,
        ):
            book.add_assignment(kit.ASSIGNMENT)
        for step in STEPS.values():
            notebook = nbformat.read(kit.STARTER / f"{step.notebook}.ipynb", 4)
            place = {"notebook": step.notebook, "assignment": kit.ASSIGNMENT, "db_url": _url(draft)}
            SaveCells().preprocess(*ComputeChecksums().preprocess(notebook, {"nbgrader": place}))
    finally:
        event.remove(Engine, "connect", hurry)
    draft.replace(folder.gradebook)


def _utc(moment: datetime | None) -> datetime | None:
    return moment.astimezone(timezone.utc).replace(tzinfo=None) if moment else None


class _Synchroniser:
    def __init__(self, folder: ClassFolder, rules: Rules, book: Any) -> None:
        self.settings, self.applied, self.rules = folder.settings, folder.state.applied, rules
        self.db = book.db
        self.changed: dict[str, Record] = {}
        self.assignment = book.find_assignment(kit.ASSIGNMENT)
        # A date that was set in formgrader stays, unless minne.toml has one.
        if self.settings.due or DUE in self.applied:
            self.assignment.duedate = _utc(self.settings.due)
        self.cells = {
            notebook.id: (list(notebook.grade_cells), list(notebook.solution_cells))
            for notebook in self.assignment.notebooks
        }
        self.task_of = {}
        for cell in (cell for graded, _ in self.cells.values() for cell in graded):
            if task := TASK_OF_CELL.get(cell.name):
                self.task_of[cell.id] = task
                cell.max_score = rules.worth(task)

    def students(self, records: list[Record]) -> dict[str, Marks]:
        keys = [record.key for record in records]
        known = {s.id: s for s in self.db.query(api.Student).filter(api.Student.id.in_(keys))}
        notebooks = selectinload(api.SubmittedAssignment.notebooks)
        query = self.db.query(api.SubmittedAssignment).filter(
            api.SubmittedAssignment.assignment_id == self.assignment.id,
            api.SubmittedAssignment.student_id.in_(keys),
        )
        query = query.options(notebooks.selectinload(api.SubmittedNotebook.grades))
        query = query.options(notebooks.selectinload(api.SubmittedNotebook.comments))
        submissions = {submission.student_id: submission for submission in query}
        marks = {}
        with self.db.no_autoflush:
            for record in records:
                submission = submissions.get(record.key)
                # nbgrader exports 0 for any student that it knows, so the ungraded stay out.
                if submission is None and record.result and record.result.scores is not None:
                    submission = self._new_submission(record, known.get(record.key))
                if submission is not None:
                    marks[record.student.id] = self._update(record, submission)
        self.db.flush()
        return marks

    def _new_submission(self, record: Record, student: Any) -> Any:
        """`Gradebook.add_submission`, without its commit for each student."""
        if student is None:
            # nbgrader puts names in its CSV and pages as they are.
            name = re.sub(r"^\W+|[^\w .'-]", " ", record.student.name).strip()[:128]
            first, _, last = name.rpartition(" ")
            self.db.add(
                api.Student(id=record.key, first_name=first or None, last_name=last or None)
            )
        submission = api.SubmittedAssignment(
            assignment_id=self.assignment.id, student_id=record.key
        )
        for notebook_id, (graded, commented) in self.cells.items():
            notebook = api.SubmittedNotebook(notebook_id=notebook_id, assignment=submission)
            notebook.grades = [api.Grade(cell_id=cell.id) for cell in graded]
            notebook.comments = [api.Comment(cell_id=cell.id) for cell in commented]
        self.db.add(submission)
        return submission

    def _update(self, record: Record, submission: Any) -> Marks:
        seconds_late = self._seconds_late(record, submission)
        manual: dict[str, float] = {}
        comments, stale, penalty = [], [], 0.0
        for notebook in submission.notebooks:
            earned = 0.0
            for grade in (grade for grade in notebook.grades if grade.cell_id in self.task_of):
                task = self.task_of[grade.cell_id]
                stale += [task] if self._set_grade(record, task, grade) else []
                if int(task[0]) in self.rules.steps:
                    mark = grade.auto_score if grade.manual_score is None else grade.manual_score
                    earned += (mark or 0) + (grade.extra_credit or 0)
                    if grade.manual_score is not None or grade.extra_credit:
                        manual[task] = (mark or 0) + (grade.extra_credit or 0)
            notebook.late_submission_penalty = (
                self.settings.late.penalty(earned, seconds_late) or None
            )
            penalty += notebook.late_submission_penalty or 0
            comments += _comments(notebook.comments)
        days = self.settings.late.days(seconds_late)
        return Marks(manual, tuple(sorted(comments)), round(penalty, 2), days, tuple(sorted(stale)))

    def _seconds_late(self, record: Record, submission: Any) -> float:
        due, id = self.assignment.duedate, record.student.id
        submission.timestamp = _utc(
            record.graded.moment(self.settings.zone) if record.graded else None
        )
        if id in self.settings.extensions:
            submission.extension = _utc(self.settings.extensions[id]) - due
        elif id in self.applied:
            submission.extension = None
        if not (due and submission.timestamp):
            return 0
        due += submission.extension or timedelta()
        return float(max(0, (submission.timestamp - due).total_seconds()))

    def _set_grade(self, record: Record, task: str, grade: Any) -> bool:
        """Returns whether a manual mark was given before the work or its points changed."""
        result, worth = record.result, self.rules.worth(task)
        if result is None or result.scores is None:
            grade.auto_score, grade.needs_manual_grade = None, True
            return False
        is_written = task == WRITTEN.id
        grade.auto_score = (
            None if is_written and result.written and worth else result.scores.get(task, 0)
        )
        shown = digest({}, float(worth), result.written if is_written else grade.auto_score)
        if worth and shown != record.shown.get(task):
            if task in record.shown and grade.manual_score is not None:
                record.stale[task], grade.needs_manual_grade = grade.manual_score, True
            record.shown[task] = shown
            self.changed[record.key] = record
        if task in record.stale:
            if grade.needs_manual_grade and grade.manual_score == record.stale[task]:
                return bool(worth)
            del record.stale[task]  # it was marked again, or resolved
            self.changed[record.key] = record
        grade.needs_manual_grade = grade.auto_score is None and grade.manual_score is None
        return False


def _comments(comments: Iterable[Any]) -> list[str]:
    return [comment.manual_comment for comment in comments if comment.manual_comment]
