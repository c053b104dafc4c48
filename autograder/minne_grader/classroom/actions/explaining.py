"""Answer "why did I lose that point?": a student's failed checks, on the class's own values."""

from collections.abc import Iterator
from dataclasses import replace

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.standing.model import Standing
from minne_grader.engine.grading import grade_attempts
from minne_grader.errors import UserError
from minne_grader.lms.matching import label
from minne_grader.reports.wording import failure_lines, sandbox_lines
from minne_grader.sandbox.launcher import launcher
from minne_lab.steps import TASKS


def explain(folder: ClassFolder, standing: Standing, task: str | None) -> Iterator[str]:
    who, stored = label(standing.student), standing.work
    rules = replace(folder.rules_to_run(), attempts_add_up=stored.adds_up)
    if not stored.attempts:
        raise UserError(f"{who} has handed in nothing.")
    graded = [id for id in TASKS if rules.worth(id)]
    if task and task not in graded:
        raise UserError(f"{task} is no task that checks grade here. Use {', '.join(graded)}.")
    launcher(rules.may_be_unconfined)
    result, work = grade_attempts([folder.originals.of(one) for one in stored.candidates], rules)
    if work is None or result.scores is None:
        raise UserError(f"{who} is not graded: {result.doubts[0]}.")
    yield from sandbox_lines(result.unconfined)
    if result.scores != stored.result.scores:
        yield f"Run now, the checks give {result.score:g}. The stored result is another, and stays."
    failures = [check for check in result.failures if task in (None, check.task)]
    # A blocked check is shown in full only when its task is asked for.
    shown = [c for c in failures if not c.not_started and (task or not c.blocked_by)]
    for id in dict.fromkeys(check.task for check in failures):
        yield f"Task {id}  {TASKS[id].title}  {result.scores[id]:g} / {rules.worth(id):g}"
        own = [check for check in failures if check.task == id]
        whole = [replace(check, blocked_by="") for check in own if check in shown]
        lines = failure_lines(whole, True) + failure_lines([c for c in own if c not in shown])
        yield from (f"  {line}" for line in lines)
    if failures:
        yield "These are the class's own values. Students get other ones on their page."
    else:
        yield f"{who} passed every check{f' of task {task}' if task else ''}."
