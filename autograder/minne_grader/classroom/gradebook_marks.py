"""One student in the gradebook: write the scores, and read the instructor's marks."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta, timezone, tzinfo
from itertools import product
from typing import Any

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.groups import Groups
from minne_grader.classroom.records import Record
from minne_grader.classroom.totals import Marks
from minne_grader.disk import digest
from minne_lab.steps import WRITTEN

MARKS = ["manual_score", "extra_credit"]


def utc(moment: datetime | None) -> datetime | None:
    return moment.astimezone(timezone.utc).replace(tzinfo=None) if moment else None


def _local(moment: datetime, zone: tzinfo) -> datetime:
    return moment.replace(tzinfo=timezone.utc).astimezone(zone).replace(tzinfo=None)


def _seconds_late(time: datetime | None, due: datetime | None, zone: tzinfo) -> float:
    """By the clock on the wall, so that the day on which it changes is one day like any other."""
    if not (time and due) or time <= due:
        return 0
    on_the_wall = _local(time, zone) - _local(due, zone)
    return (on_the_wall if time - due > timedelta(hours=12) else time - due).total_seconds()


class Marker:
    def __init__(self, folder: ClassFolder, names: dict[str, str], groups: Groups) -> None:
        self.groups = groups
        self.folder, self.names = folder, names  # of the cells, by id
        self.settings, self.applied = folder.settings, folder.state.applied
        self.changed: dict[str, Record] = {}

    def _by_hand(self, submission: Any) -> Iterator[tuple[str, Any, str]]:
        """Each thing that a person can set: a name for it, its row and its column."""
        for notebook in submission.notebooks:
            for rows, columns in (
                (notebook.grades, MARKS),
                (notebook.comments, ["manual_comment"]),
            ):
                for row, column in product(rows, columns):
                    yield f"{self.names[row.cell_id]} {column}", row, column

    def restore(self, record: Record, submission: Any) -> None:
        """A student whom the gradebook has lost gets back what a person had set."""
        if not (marked := record.marked):
            return
        for name, row, column in self._by_hand(submission):
            setattr(row, column, marked.get(name))
            row.needs_manual_grade = True  # so that a stale mark stays stale
        if marked.get("extension"):
            submission.extension = timedelta(seconds=marked["extension"])
        self.folder.news.append(
            "gradebook.db had lost marks, which are back as they were at Minne's last run. "
            "Give again any that you gave in formgrader after that."
        )

    def update(self, record: Record, submission: Any) -> Marks:
        due = self._due(record, submission)
        seconds_late = _seconds_late(submission.timestamp, due, self.settings.zone)
        marked = {name: getattr(row, column) for name, row, column in self._by_hand(submission)}
        if submission.extension and record.key not in self.groups.extensions:
            marked["extension"] = submission.extension.total_seconds()
        marked = {name: value for name, value in marked.items() if value is not None}
        if marked != record.marked:
            record.marked, self.changed[record.key] = marked, record
        manual: dict[str, float] = {}
        comments, stale, penalty = [], [], 0.0
        for notebook in submission.notebooks:
            earned = 0.0
            for grade in notebook.grades:
                task = self.names[grade.cell_id].removeprefix("task-").replace("-", ".")
                stale += [task] if self._set_grade(record, task, grade) else []
                if task in record.counting.basis.points:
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
        shown = f"{_local(due, self.settings.zone):%Y-%m-%d %H:%M}" if due else ""
        return Marks(
            manual, tuple(sorted(comments)), round(penalty, 2), days, tuple(sorted(stale)), shown
        )

    def _due(self, record: Record, submission: Any) -> datetime | None:
        """An extension that the instructor gave here goes before the LMS's. All are in UTC."""
        due, graded = submission.assignment.duedate, record.graded
        submission.timestamp = utc(graded.moment(self.settings.zone) if graded else None)
        if record.key in self.groups.extensions:
            submission.extension = utc(self.groups.extensions[record.key]) - due
        elif record.student.id in self.applied:
            submission.extension = None
        if due and submission.extension is None:
            return max(filter(None, (due, utc(self.groups.lms_dues.get(record.key)))))
        return due + submission.extension if due else None

    def _set_grade(self, record: Record, task: str, grade: Any) -> bool:
        """Returns whether a manual mark was given before the work or its points changed."""
        result, points = record.counting.result, record.counting.basis.points
        worth, is_graded = points.get(task, 0), task in points
        if result.scores is None:
            grade.auto_score, grade.needs_manual_grade = None, True
            return False
        is_written = task == WRITTEN.id
        grade.auto_score = (
            None if is_written and record.written and worth else result.scores.get(task, 0)
        )
        shown = digest({}, float(worth), record.written if is_written else grade.auto_score)
        if is_graded and shown != record.shown.get(task):
            if task in record.shown and grade.manual_score is not None:
                record.stale[task], grade.needs_manual_grade = grade.manual_score, True
            record.shown[task] = shown
            self.changed[record.key] = record
        if task in record.stale:
            if grade.needs_manual_grade and grade.manual_score == record.stale[task]:
                return is_graded
            del record.stale[task]  # it was marked again, or resolved
            self.changed[record.key] = record
        grade.needs_manual_grade = grade.auto_score is None and grade.manual_score is None
        return False


def _comments(comments: Iterable[Any]) -> list[str]:
    return [comment.manual_comment for comment in comments if comment.manual_comment]
