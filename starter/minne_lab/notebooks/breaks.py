"""Find where right code is broken later on, so that nobody is sent to mend what works.

This changes no point.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from textwrap import shorten

from minne_lab.checking.runner import failure_of
from minne_lab.notebooks.cells import Placed
from minne_lab.notebooks.lessons import is_own
from minne_lab.notebooks.loader import program_of
from minne_lab.notebooks.reader import Loaded, Names, Reader, steps_to_run
from minne_lab.notebooks.work import Work
from minne_lab.steps import Task, built_on, tasks_of

SEARCH_SECONDS = 3.0  # after this, the advice names the notebook and no line


@dataclass(frozen=True)
class Break:
    task: Task  # it passes in its own lesson
    step: int  # the first lesson in which it no longer does
    line: str  # the place and the text of the statement that breaks it, if one alone does

    def __str__(self) -> str:
        passes = f"Task {self.task.id} ({self.task.title}) passes in lesson {self.task.step}"
        if self.line:
            return f"{passes}, and {self.line} breaks it."
        return f"{passes}, and fails after your code in lesson {self.step}."


def break_behind(
    task: Task,
    work: Work,
    checked: Mapping[int, Loaded],
    reader: Reader,
    given: Mapping[int, Names],
) -> Break | None:
    """For a task that does not pass: has something that it leans on been right, and then broken?"""
    earlier = [one for step in built_on(task.step) if step in checked for one in tasks_of(step)]
    passing = [one for one in earlier if checked[one.step].verdicts[one.id].has_passed]
    if cause := checked[task.step].verdicts[task.id].outcome.cause:
        suspects = [one for one in passing if one.id == cause]
    elif task.decides_pass:  # it has no code of its own
        suspects = [one for one in passing if not one.wraps]
    else:
        return None
    for step in [*built_on(task.step), task.step]:
        if step not in checked or step not in work.answers:
            continue
        for suspect in (one for one in suspects if one.step <= step):
            wanted = checked[suspect.step].verdicts[suspect.id].held
            if not _holds(suspect, wanted, checked[step].lessons[step]):
                line = line_that_breaks(suspect, wanted, step, work, reader, given)
                return Break(suspect, step, line)
    return None


def line_that_breaks(
    task: Task,
    wanted: frozenset[str],
    step: int,
    work: Work,
    reader: Reader,
    given: Mapping[int, Names],
) -> str:
    """The learner's last statement without which the `wanted` checks hold in this lesson."""
    deadline = time.monotonic() + SEARCH_SECONDS
    for number in reversed(steps_to_run(program_of(work), step, given)):
        if (answer := work.answers.get(number)) is None:
            continue
        for placed in reversed(answer.in_order):
            if not is_own(placed.statement) or time.monotonic() > deadline:
                continue
            names = reader.load(_without(placed, number, work), step, given).lessons[step]
            if _holds(task, wanted, names):
                first_line = placed.statement.source.partition("\n")[0]
                quoted = shorten("".join(filter(str.isprintable, first_line)), 60, placeholder=" …")
                return f"`{quoted}` ({answer.code.document.place(placed.cell)})"
    return ""


def _holds(task: Task, wanted: frozenset[str], names: Names) -> bool:
    return all(failure_of(one, names) is None for one in task.checks if one.name in wanted)


def _without(placed: Placed, step: int, work: Work) -> Work:
    answer = work.answers[step]
    rest = [other for other in answer.in_order if other is not placed]
    return replace(work, answers=work.answers | {step: replace(answer, moments=[rest], moment=0)})
