"""What `minne grade` prints."""

import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from minne_grader.engine.model import Result, Rules
from minne_grader.lms.model import Download
from minne_grader.reports.model import Row
from minne_grader.reports.review import outdated_lines
from minne_grader.reports.tables import unconfined
from minne_grader.reports.wording import (
    VERDICTS,
    failure_lines,
    in_words,
    printable,
    sandbox_lines,
    summary_lines,
)
from minne_grader.submissions.source import ONE_STUDENT
from minne_lab.steps import QUESTIONS, STEPS, TASKS, tasks_of
from minne_lab.tasks import pass_advice

SMALL_CLASS = 12  # up to this many, every student gets a line
KINDS = {
    "folders": "a folder or a file for each student",
    "nbgrader": "nbgrader's submitted/",
    ONE_STUDENT: "one student's work",
}


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def download_lines(download: Download) -> Iterator[str]:
    kind = KINDS.get(download.kind, f"a {download.kind} download")
    yield f"Found {kind}: {count(len(download.hand_ins), 'hand-in')}."
    for name, reason in download.unassigned:
        yield f"Not assigned to anyone: {name} ({reason})"


def untimed_lines(rows: list[Row], kind: str) -> Iterator[str]:
    """After a download, once any worksheet has given its times."""
    if untimed := len({row.team for row in rows if row.attempt and not row.handed_in}):
        yield f"There is no hand-in time for {untimed} of them, so they get no late penalty."
        if kind == "Moodle":
            yield "Moodle's grading worksheet has the times: give it as --times, or to export."


def class_lines(everyone: list[Row], graded_now: int, shown: Path) -> Iterator[str]:
    absent = [row for row in everyone if row.is_absent and not row.doubts]
    rows = [row for row in everyone if not row.is_absent or row.doubts]
    for row in rows:
        if len(rows) <= SMALL_CLASS or row.doubts:
            score = "-" if row.result.score is None else f"{row.result.score:g}"
            verdict = VERDICTS[row.passed]
            yield f"  {row.label:<24} {score:>5} / {row.max_score:g}  {verdict:<11}{_state(row)}"
    statuses = Counter(row.status for row in rows)
    yield (
        f"{count(len(rows), 'hand-in')}: {statuses['graded']} graded, "
        f"{statuses['needs_review']} to review, {statuses['not_graded']} not graded. "
        f"{len({row.team for row in rows if row.attempts}) - graded_now} were unchanged."
    )
    if absent:
        yield f"Handed in nothing: {', '.join(row.label for row in absent)}."
        yield "`minne review` can give them a mark with --total, or a partner's with --with."
    if any(row.doubts for row in rows):
        yield f"To decide them: minne review {shlex.quote(str(shown))}"
    yield from late_lines(rows)
    if waiting := len({row.team for row in rows if row.awaits_marking}):
        yield f"Hand-ins to mark by hand: {waiting}."
    yield from outdated_lines(rows, str(shown))
    yield from sandbox_lines(unconfined(rows))


def file_lines(home: Path) -> Iterator[str]:
    yield f"Report: {home / 'report.html'}"
    yield f"Marks: {home / 'grades.csv'}    Feedback: {home / 'feedback'}"


def _state(row: Row) -> str:
    if row.doubts:
        return f"{row.status}: {row.doubts[0]}"
    if row.adjustment:
        return f"total {row.total:g}, by hand"
    if row.late_penalty:
        return f"total {row.total:g}, late"
    return f"with {', '.join(row.partners)}" if row.partners else ""


def late_lines(rows: list[Row]) -> Iterator[str]:
    if late := [row for row in rows if row.days_late]:
        yield f"Late: {len(late)}."
    for row in (row for row in late if row.late_penalty):
        cost = f"costs {row.late_penalty:g}"
        if row.given_total is not None or any(part.adjustment for part in row.parts.values()):
            cost += ", but the total that you gave counts"
        past = f"past {row.due}" if row.due else "late in all"
        yield f"  {row.label} is {count(row.days_late, 'day')} {past}, which {cost}"


def waiting_lines(rows: list[Row], is_provisional: bool) -> Iterator[str]:
    waiting = [row for row in rows if row.waits_for]
    for row in waiting:
        state = "is provisional, and waits" if is_provisional else "waits"
        yield f"{row.label} {state} for {'; '.join(row.waits_for)}."
    if waiting and is_provisional and any(row.written is None for row in waiting if row.total):
        yield "A written answer that is not marked yet counts as 0."
    elif waiting and not is_provisional:
        yield f"Not settled, so left out: {len(waiting)}. --provisional writes them as they stand."


def summary_comment(row: Row) -> str:
    """For a gradebook's comment column."""
    if row.total is None:
        return ""
    if row.parts:
        return _term_comment(row)
    parts = [
        f"lesson {step}: {points:g}/{row.step_score(step)[1]:g}"
        for step in row.rules.steps
        if (points := row.step_points(step)) is not None
    ]
    for answer in row.answers if parts else ():
        mark = "not marked" if answer.points is None else f"{answer.points:g}"
        parts.append(f"{answer.title}: {mark}/{answer.worth:g}")
    parts += [f"late: -{row.late_penalty:g}"] if row.late_penalty else []
    parts += [f"set by your instructor: {row.adjustment:+g}"] if row.adjustment else []
    total = f"{row.total:g} of {row.max_total:g}, {VERDICTS[row.passed]}".rstrip(", ")
    return "\n".join(filter(None, [f"{total}.", ", ".join(parts), *row.comments]))


def _term_comment(row: Row) -> str:
    parts = [f"{name}: {one.total or 0:g}/{one.max_total:g}" for name, one in row.parts.items()]
    if row.given_total is not None:
        parts.append("the total is set by your instructor")
    total = in_words(row.total, row.max_total, row.passed)
    return "\n".join([f"{total}.", ", ".join(parts), *row.comments])


def feedback_lines(row: Row) -> Iterator[str]:
    """A student's page, for where only text will do."""
    yield f"Minne feedback: {printable(row.label)}"
    summary = summary_comment(row)
    summary = (
        summary or f"Not graded: {row.why_not_graded}. It is not a zero: talk to your instructor."
    )
    yield from map(printable, [*summary.splitlines(), *filter(None, [row.attempt_in_words])])
    if row.passed is False and row.given_verdict is None:
        yield pass_advice(row.shortfalls)
    for answer in row.answers:
        yield from (printable(f"{answer.title}: {text} ({n:+g})") for text, n in answer.items)
    for task in dict.fromkeys(check.task for check in row.result.failures):
        points = row.overrides.get(task, (row.result.scores or {})[task])
        yield ""
        yield f"Task {task} in {STEPS[TASKS[task].step].notebook}.ipynb: {points:g} points"
        failures = [check for check in row.result.failures if check.task == task]
        for check in (check for check in failures if not check.blocked_by):
            yield from failure_lines([check])
            yield from (f"        {printable(t)}" for t in row.examples.get(check.name, ()))
        yield from failure_lines([check for check in failures if check.blocked_by])


def learner_lines(result: Result, rules: Rules) -> Iterator[str]:
    for step in (STEPS[number] for number in rules.steps):
        yield f"Lesson {step.number}  {step.title}"
        for task in (task for task in tasks_of(step.number) if rules.worth(task.id)):
            failures = [check for check in result.failures if check.task == task.id]
            points = f"{(result.scores or {})[task.id]:g} / {rules.worth(task.id):g}"
            heading = f"  {task.id}  {task.title + ' (stretch)' * task.stretch:<34}{points:>9}"
            causes = [c.blocked_by for c in failures if not c.blocked_by.startswith(f"{task.id} ")]
            if causes and all(causes):
                yield f"{heading}  blocked by {' and '.join(dict.fromkeys(causes))}"
                continue
            if failures and all(check.not_started for check in failures):
                yield f"{heading}  not started"
                continue
            if task.stretch and not (result.scores or {})[task.id]:
                yield f'{heading}  optional: check("{task.id}") shows where to begin'
                continue
            yield heading
            yield from (f"       {line}" for line in failure_lines(failures, with_calls=True))
    for task in (task for task in QUESTIONS.values() if task.step in rules.steps):
        state = "an instructor marks it" if result.answer_to(task.id) else "not started"
        yield f"  {task.id}  {task.title:<45}{state}"
    # How the files were read matters to a learner only if it may have cost something.
    yield from summary_lines(result if result.failures else replace(result, notes=()), rules)
