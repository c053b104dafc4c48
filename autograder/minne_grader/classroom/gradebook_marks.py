"""One student in the gradebook: write the scores, and read the instructor's marks."""

from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from typing import Any

from minne_grader.classroom.folder import ClassFolder
from minne_grader.disk import digest
from minne_grader.engine.model import Rules
from minne_grader.intake.records import Record
from minne_grader.reports.standing import Marks
from minne_lab.steps import ALL_TASKS, WRITTEN


def utc(moment: datetime | None) -> datetime | None:
    return moment.astimezone(timezone.utc).replace(tzinfo=None) if moment else None


class Marker:
    def __init__(self, folder: ClassFolder, rules: Rules, task_of: dict[str, str]) -> None:
        self.settings, self.applied, self.rules = folder.settings, folder.state.applied, rules
        self.task_of = task_of  # by the id of its cell
        self.changed: dict[str, Record] = {}

    def update(self, record: Record, submission: Any) -> Marks:
        seconds_late = self._seconds_late(record, submission)
        manual: dict[str, float] = {}
        comments, stale, penalty = [], [], 0.0
        for notebook in submission.notebooks:
            earned = 0.0
            for grade in notebook.grades:
                if not (task := self.task_of.get(grade.cell_id)):  # the course no longer has it
                    grade.auto_score, grade.needs_manual_grade = 0, False
                    continue
                stale += [task] if self._set_grade(record, task, grade) else []
                if ALL_TASKS[task].step in self.rules.steps:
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
        due, id = submission.assignment.duedate, record.student.id
        submission.timestamp = utc(
            record.graded.moment(self.settings.zone) if record.graded else None
        )
        if id in self.settings.extensions:
            submission.extension = utc(self.settings.extensions[id]) - due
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
        is_graded = ALL_TASKS[task].step in self.rules.steps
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
