"""Write everyone's standing into nbgrader's gradebook, which formgrader shows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from typing import Any

from nbgrader import api
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import selectinload
from sqlalchemy.orm.attributes import set_committed_value

from minne_grader.classroom.edge import gradebook_rows
from minne_grader.classroom.edge.gradebook_cells import add_cells, create_if_missing, open_gradebook
from minne_grader.classroom.edge.gradebook_rows import CLASS, Written, task_of
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.standing.model import Standing
from minne_grader.classroom.standing.tally import answer_of, shown_for
from minne_lab.steps import ALL_TASKS, QUESTIONS, STEPS

CHUNK = 100  # students in memory at once
STEP_OF_NOTEBOOK = {step.notebook: number for number, step in STEPS.items()}


@contextmanager
def using_gradebook(folder: ClassFolder) -> Iterator[Any]:
    path, course = folder.gradebook, folder.settings.course
    try:
        create_if_missing(path, folder.own / "gradebook.part", course)
        with open_gradebook(path, course) as book:
            yield book
    except (DBAPIError, api.InvalidEntry, api.MissingEntry) as error:
        raise gradebook_rows.unusable(path, getattr(error, "orig", error)) from None


def write(
    folder: ClassFolder,
    due: datetime | None,
    standings: Sequence[Standing],
    stamps: Mapping[str, str],
    gone: Sequence[str],
) -> None:
    """A row that a person has changed since this command read it is left for the next one."""
    with using_gradebook(folder) as book:
        add_cells(book, folder.assignment.name)
        writer = _Writer(folder, book, due, stamps)
        writer.write_class()
        for start in range(0, len(standings), CHUNK):
            writer.write_students(standings[start : start + CHUNK])
        for slug in gone:
            writer.remove(slug)


def erase(folder: ClassFolder, slugs: Sequence[str]) -> None:
    if not folder.gradebook.exists():
        return
    with using_gradebook(folder) as book:
        for slug in slugs:
            with suppress(api.MissingEntry):
                book.remove_student(slug)
    with gradebook_rows.connected(folder.gradebook) as database:
        database.execute(gradebook_rows.WRITTEN_TABLE)
        database.executemany("DELETE FROM minne_written WHERE student = ?", [(s,) for s in slugs])
        database.commit()
        database.execute("VACUUM")  # deleted rows stay in the file's free pages until then


def _naive(moment: datetime | None) -> datetime | None:
    return moment.astimezone(timezone.utc).replace(tzinfo=None) if moment else None


class _Writer:
    def __init__(
        self, folder: ClassFolder, book: Any, due: datetime | None, stamps: Mapping[str, str]
    ) -> None:
        self.folder, self.book, self.db, self.due, self.stamps = folder, book, book.db, due, stamps
        self.name = folder.assignment.name
        self.assignment = book.find_assignment(self.name)
        self.cells = {
            notebook.id: (list(notebook.grade_cells), list(notebook.solution_cells))
            for notebook in self.assignment.notebooks
        }
        self.steps = {one.id: STEP_OF_NOTEBOOK.get(one.name) for one in self.assignment.notebooks}
        self.names = {c.id: c.name for both in self.cells.values() for own in both for c in own}

    @contextmanager
    def _rows_of(self, slugs: Sequence[str]) -> Iterator[dict[str, dict[str, str]]]:
        """Nobody can save meanwhile. Gives those that may be written, to note what each shows."""
        self.db.commit()
        self.db.connection().exec_driver_sql("BEGIN IMMEDIATE")
        database = self.db.connection().connection.driver_connection
        now, read = gradebook_rows.entries(database, self.name, slugs), self.folder.entries_read
        shown: dict[str, dict[str, str]] = {}
        for slug in slugs:
            before = read.get((self.name, slug), gradebook_rows.Entry())
            if slug not in now or now[slug].by_hand == before.by_hand:
                shown[slug] = {}
        yield shown
        self.db.flush()
        now = gradebook_rows.entries(database, self.name, slugs)
        written = {slug: Written(now[slug], self.stamps[slug], shown[slug]) for slug in shown}
        gradebook_rows.note_written(database, self.name, written)
        self.db.commit()
        read |= {(self.name, slug): now[slug] for slug in shown}

    def write_class(self) -> None:
        rules = self.folder.rules()
        with self._rows_of([CLASS]) as free:
            if CLASS in free:
                self.assignment.duedate = _naive(self.due)
            for cell in (cell for graded, _ in self.cells.values() for cell in graded):
                task = task_of(cell.name)
                cell.max_score = rules.worth(task) if task in ALL_TASKS else 0

    def write_students(self, standings: Sequence[Standing]) -> None:
        with self._rows_of([standing.slug for standing in standings]) as free:
            students = self.db.query(api.Student).filter(api.Student.id.in_(free))
            known, submissions = {student.id for student in students}, self._submissions([*free])
            new_rows = []
            with self.db.no_autoflush:
                for standing in (one for one in standings if one.slug in free):
                    if standing.slug not in known:
                        self._add_student(standing)
                    submission = submissions.get(standing.slug) or self._add_submission(standing)
                    new_rows += self._add_rows(submission)
                    self._fill(submission, standing)
                    result, points = standing.work.result, standing.work.points
                    free[standing.slug] = {id: shown_for(id, result, points) for id in points}
                    cells = (task.cell_id for task in QUESTIONS.values())
                    free[standing.slug] |= {cell: answer_of(cell, result) for cell in cells}
            self.db.flush()
            self.db.bulk_save_objects(new_rows, preserve_order=False)

    def remove(self, slug: str) -> None:
        """nbgrader gives 0 to any student that it knows, so those without a result stay out."""
        database = self.db.connection().connection.driver_connection
        now = gradebook_rows.entries(database, self.name, [slug]).get(slug)
        if now == self.folder.entries_read.get((self.name, slug)):
            self.book.remove_submission(self.name, slug)
            del self.folder.entries_read[self.name, slug]
            if not self.book.find_student(slug).submissions:
                self.book.remove_student(slug)

    def _submissions(self, slugs: Sequence[str]) -> dict[str, Any]:
        notebooks = selectinload(api.SubmittedAssignment.notebooks)
        query = self.db.query(api.SubmittedAssignment).filter(
            api.SubmittedAssignment.assignment_id == self.assignment.id,
            api.SubmittedAssignment.student_id.in_(slugs),
        )
        query = query.options(notebooks.selectinload(api.SubmittedNotebook.grades))
        query = query.options(notebooks.selectinload(api.SubmittedNotebook.comments))
        return {submission.student_id: submission for submission in query}

    def _add_student(self, standing: Standing) -> None:
        # nbgrader puts names in its CSV and pages as they are.
        name = re.sub(r"^\W+|[^\w .'-]", " ", standing.student.name).strip()[:128]
        first, _, last = name.rpartition(" ")
        self.db.add(api.Student(id=standing.slug, first_name=first or None, last_name=last or None))

    def _add_submission(self, standing: Standing) -> Any:
        """`Gradebook.add_submission`, without its commit for each student."""
        submission = api.SubmittedAssignment(assignment=self.assignment, student_id=standing.slug)
        self.db.add(submission)
        return submission

    def _add_rows(self, submission: Any) -> list[Any]:
        """For a new student, and for a task or a lesson that the course has gained.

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

    def _fill(self, submission: Any, standing: Standing) -> None:
        work = standing.work
        submission.timestamp = _naive(work.attempt.moment if work.attempt else None)
        submission.extension = (work.due - self.due or None) if work.due and self.due else None
        for notebook in submission.notebooks:
            step = self.steps[notebook.notebook_id]
            notebook.late_submission_penalty = work.tally.penalties.get(step or 0)
            for grade in notebook.grades:
                _fill_grade(grade, task_of(self.names[grade.cell_id]), standing)
            for comment in notebook.comments:
                comment.manual_comment = work.comments.get(self.names[comment.cell_id])


def _fill_grade(grade: Any, task: str, standing: Standing) -> None:
    work = standing.work
    is_by_hand = work.result.answer_to(task) and work.points.get(task)
    grade.auto_score = None if is_by_hand else (work.result.scores or {}).get(task, 0)
    mark = work.tally.marks.get(task)
    grade.manual_score, grade.extra_credit = (mark.points, mark.extra) if mark else (None, None)
    if mark and mark.items:
        grade.manual_score = work.tally.manual.get(task, 0)
    is_unmarked = grade.auto_score is None and grade.manual_score is None
    # Every member's copy can be marked, but only one asks for it.
    is_asked_here = standing.person == work.lead
    grade.needs_manual_grade = is_asked_here and (is_unmarked or task in work.tally.open_tasks)
