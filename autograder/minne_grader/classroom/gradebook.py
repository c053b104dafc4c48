"""Bring the students and submissions in nbgrader's gradebook up to date with the results."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from nbgrader import api
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import selectinload
from sqlalchemy.orm.attributes import set_committed_value

from minne_grader import kit
from minne_grader.classroom import gradebook_stamps
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.gradebook_cells import (
    TASK_OF_CELL,
    add_cells,
    create_if_missing,
    open_gradebook,
)
from minne_grader.classroom.gradebook_marks import Marker, utc
from minne_grader.classroom.groups import Groups
from minne_grader.classroom.records import Record
from minne_grader.classroom.totals import Marks
from minne_grader.engine.model import Rules

DUE = ""  # stands for the class in `State.applied`
CHUNK = 100  # students in memory at once


@contextmanager
def using_gradebook(folder: ClassFolder) -> Iterator[Any]:
    try:
        create_if_missing(folder)
        with open_gradebook(folder) as book:
            yield book
    except (DBAPIError, api.InvalidEntry, api.MissingEntry) as error:
        raise gradebook_stamps.unusable(folder.gradebook, getattr(error, "orig", error)) from None


def synchronise(
    folder: ClassFolder, records: list[Record], rules: Rules, groups: Groups
) -> tuple[dict[str, Marks], dict[str, str]]:
    """It never touches a manual mark or a comment.

    Returns the marks by key, and the rows that they were read from. Nobody can save in between.
    """
    marks: dict[str, Marks] = {}
    rows: dict[str, str] = {}
    with using_gradebook(folder) as book:
        add_cells(book)
        sync = _Synchroniser(folder, rules, book, groups)
        book.db.commit()
        for start in range(0, len(records) or 1, CHUNK):
            chunk, connection = records[start : start + CHUNK], book.db.connection()
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            marks |= sync.students(chunk)
            now = dict(connection.exec_driver_sql(gradebook_stamps.ROWS).all())
            rows = {key: now[key] for key in ("", *(r.key for r in chunk)) if key in now} | rows
            book.db.commit()
        due = sync.assignment.duedate
    folder.state.due, folder.state.due_in_gradebook = _due(folder), due.isoformat() if due else ""
    for record in sync.marker.changed.values():
        folder.save(record)
    extended = (id for id, record in folder.records.items() if record.key in groups.extensions)
    folder.state.applied = [DUE, *extended] if folder.settings.due else []
    folder.save_state()
    return marks, rows


def _due(folder: ClassFolder) -> str:
    return folder.settings.due.isoformat() if folder.settings.due else ""


class _Synchroniser:
    def __init__(self, folder: ClassFolder, rules: Rules, book: Any, groups: Groups) -> None:
        self.db, self.leads = book.db, groups.leads
        self.assignment = book.find_assignment(kit.ASSIGNMENT)
        # A date that was set in formgrader stays, until the one in minne.toml changes.
        due, theirs = utc(folder.settings.due), self.assignment.duedate
        is_changed = _due(folder) != folder.state.due or not theirs
        if is_changed and (due or DUE in folder.state.applied):
            self.assignment.duedate = due
            if due != theirs and (theirs or folder.state.due_in_gradebook):
                folder.news.append("The due date is now as minne.toml has it.")
        self.cells = {
            notebook.id: (list(notebook.grade_cells), list(notebook.solution_cells))
            for notebook in self.assignment.notebooks
        }
        cells = [cell for graded, _ in self.cells.values() for cell in graded]
        for cell in cells:
            cell.max_score = rules.worth(task) if (task := TASK_OF_CELL.get(cell.name)) else 0
        names = {cell.id: cell.name for both in self.cells.values() for own in both for cell in own}
        self.marker = Marker(folder, names, groups)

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
        marks, new_rows = {}, list[Any]()
        with self.db.no_autoflush:
            for record in records:
                submission = submissions.get(record.key)
                # nbgrader exports 0 for any student that it knows, so the ungraded stay out.
                # So do those whose group's work is marked under another member.
                is_scored = record.counting.result.scores is not None
                is_scored = is_scored and record.key not in self.leads
                if is_new := submission is None and (is_scored or record.marked):
                    submission = self._new_submission(record, known.get(record.key))
                if submission is not None:
                    new_rows += self._add_rows(submission)
                    if is_new:
                        self.marker.restore(record, submission)
                    marks[record.key] = self.marker.update(record, submission)
        self.db.flush()
        self.db.bulk_save_objects(new_rows, preserve_order=False)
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
        submission = api.SubmittedAssignment(assignment=self.assignment, student_id=record.key)
        self.db.add(submission)
        return submission

    def _add_rows(self, submission: Any) -> list[Any]:
        """For a new student, and for a task or a step that the course has gained.

        The session does not follow these thousands of rows, which is slow. The caller saves them.
        """
        own = {notebook.notebook_id: notebook for notebook in submission.notebooks}
        added = []
        for id, (graded, commented) in self.cells.items():
            notebook = own.get(id) or api.SubmittedNotebook(
                id=api.new_uuid(), notebook_id=id, assignment=submission
            )
            self.db.add(notebook)
            for name, kind, cells in (
                ("grades", api.Grade, graded),
                ("comments", api.Comment, commented),
            ):
                rows = getattr(notebook, name)
                lacking = {cell.id for cell in cells} - {row.cell_id for row in rows}
                new = [kind(cell_id=cell, notebook_id=notebook.id) for cell in lacking]
                set_committed_value(notebook, name, [*rows, *new])
                added += new
        return added
