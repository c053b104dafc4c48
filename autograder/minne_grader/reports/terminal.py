"""What `minne grade` prints."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from minne_grader.engine.model import Result, Rules
from minne_grader.intake.source import ONE_STUDENT
from minne_grader.lms.model import Download
from minne_grader.reports.standing import Outcome, Standing
from minne_grader.reports.tables import unconfined
from minne_grader.reports.wording import failure_lines, sandbox_lines, summary_lines
from minne_lab.steps import STEPS, WRITTEN, tasks_of

SMALL_CLASS = 12  # up to this many, every student gets a line
KINDS = {
    "folders": "a folder for each student",
    "nbgrader": "nbgrader's submitted/",
    ONE_STUDENT: "one student's work",
}


class ClassFolder(Protocol):
    def remarks(self, ids: set[str]) -> Iterator[str]:
        """What an instructor should know of the class's settings and its course."""


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def download_lines(download: Download) -> Iterator[str]:
    kind = KINDS.get(download.kind, f"a {download.kind} download")
    yield f"Found {kind}: {count(len(download.hand_ins), 'hand-in')}."
    if untimed := sum(not hand_in.attempts[-1].time for hand_in in download.hand_ins):
        yield f"There is no hand-in time for {untimed} of them, so they get no late penalty."
    for name, reason in download.unassigned:
        yield f"Not assigned to anyone: {name} ({reason})"


def class_lines(outcome: Outcome, folder: ClassFolder, shown: Path) -> Iterator[str]:
    rows = outcome.rows
    for row in rows:
        if len(rows) <= SMALL_CLASS or row.status != "graded":
            score = "-" if row.result.score is None else f"{row.result.score:g}"
            verdict = {True: "passed", False: "not passed", None: ""}[row.result.passed]
            status = "" if row.status == "graded" else f"{row.status}: {row.doubts[0]}"
            yield f"  {row.label:<24} {score:>5} / {row.rules.max_score:g}  {verdict:<11}{status}"
    statuses = Counter(row.status for row in rows)
    yield (
        f"{count(len(rows), 'hand-in')}: {statuses['graded']} graded, "
        f"{statuses['needs_review']} to review, {statuses['not_graded']} not graded. "
        f"{len(rows) - outcome.graded_now} were unchanged."
    )
    if late := sum(row.marks.days_late > 0 for row in rows):
        yield f"Late: {late}."
    if waiting := sum(row.awaits_marking for row in rows):
        yield f"Written answers to mark in formgrader: {waiting}."
    yield from folder.remarks({row.id for row in rows})
    yield from sandbox_lines(unconfined(rows))
    yield f"Report: {shown / 'report.html'}"
    yield f"Marks: {shown / 'grades.csv'}    Feedback: {shown / 'feedback'}"


def export_warnings(rows: list[Standing], folder: ClassFolder) -> Iterator[str]:
    for row in rows:
        if row.status == "needs_review":
            yield f"{row.label} is exported, and needs review: {row.doubts[0]}."
    if waiting := [row.label for row in rows if row.awaits_marking]:
        yield f"The written answer is not marked yet, and counts as 0, for: {', '.join(waiting)}."
    yield from folder.remarks({row.id for row in rows})


def learner_lines(result: Result, rules: Rules) -> Iterator[str]:
    for step in (STEPS[number] for number in rules.steps):
        yield f"Step {step.number}  {step.title}"
        for task in (task for task in tasks_of(step.number) if rules.worth(task.id)):
            failures = [check for check in result.failures if check.task == task.id]
            points = f"{(result.scores or {})[task.id]:g} / {rules.worth(task.id):g}"
            heading = f"  {task.id}  {task.title + ' (stretch)' * task.stretch:<34}{points:>9}"
            if failures and all(check.not_started for check in failures):
                yield f"{heading}  not started"
                continue
            if task.stretch and not (result.scores or {})[task.id]:
                yield f'{heading}  optional: check("{task.id}") shows where to begin'
                continue
            yield heading
            yield from (f"       {line}" for line in failure_lines(failures, with_calls=True))
    if WRITTEN.step in rules.steps:
        state = "an instructor marks it" if result.written else "not started"
        yield f"  {WRITTEN.id}  {WRITTEN.title:<45}{state}"
    yield from summary_lines(result, rules)
