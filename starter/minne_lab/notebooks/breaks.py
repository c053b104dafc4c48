"""Find where right code is broken later on, so that nobody is sent to mend what works.

This changes no point.
"""

import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from textwrap import shorten

from minne_lab.checking.runner import failure_of
from minne_lab.notebooks.cells import Placed
from minne_lab.notebooks.lessons import is_own
from minne_lab.notebooks.loader import program_of
from minne_lab.notebooks.mentions import set_by
from minne_lab.notebooks.reader import Loaded, Names, Reader, steps_to_run
from minne_lab.notebooks.work import Work
from minne_lab.steps import Task, built_on, tasks_of

SEARCH_SECONDS = 3.0  # after this, no line is named


@dataclass(frozen=True)
class Break:
    task: Task  # its own code is right
    step: int  # the lesson that breaks it
    line: str = ""  # the text and the place of the statement that does, if one alone does

    def __str__(self) -> str:
        name = f"task {self.task.id} ({self.task.title})"
        if self.line:
            return f"The line {self.line} breaks {name}."
        return f"Your code in lesson {self.step} breaks {name}, which passes in its own lesson."


@dataclass(frozen=True)
class BreakFinder:
    """It runs lessons, so it is used inside `reader.apart`."""

    work: Work
    checked: Mapping[int, Loaded]
    reader: Reader
    given: Mapping[int, Names]

    def behind(self, task: Task) -> Break | None:
        """For a task that does not pass: is the fault in other code than its own?"""
        outcome = self.checked[task.step].verdicts[task.id].outcome
        if outcome.cause or task.decides_pass:
            return self._of_an_earlier_task(task.step, outcome.cause)
        if outcome.state != "failed" or (answer := self.work.answers.get(task.step)) is None:
            return None
        used = {name for placed in answer.essentials for name in placed.statement.uses}
        return self.line_that_breaks(task, {check.name for check in task.checks}, task.step, used)

    def line_that_breaks(
        self, task: Task, wanted: Collection[str], step: int, setting: set[str] | None = None
    ) -> Break | None:
        """The last statement without which the `wanted` checks hold in this lesson.

        With `setting`, it tries only those that set one of these names outside the answer cells.
        """
        deadline = time.monotonic() + SEARCH_SECONDS
        for number, placed in self._own_statements(step):
            if setting is not None and not _sets_one_of(setting, placed):
                continue
            if time.monotonic() > deadline:
                break
            loaded = self.reader.load(_without(placed, number, self.work), step, self.given)
            if _holds(task, wanted, loaded.lessons[step]):
                place = self.work.answers[number].code.document.place(placed.cell)
                return Break(task, number, f"`{_quoted(placed)}` ({place})")
        return None

    def _of_an_earlier_task(self, last: int, cause: str) -> Break | None:
        """`cause`, or else any task, that passes in its own lesson and fails in the `last`."""
        steps = [step for step in [*built_on(last), last] if step in self.checked]
        for task in (task for step in steps if step != last for task in tasks_of(step)):
            at_home = self.checked[task.step].verdicts[task.id]
            is_suspect = task.id == cause if cause else not (task.wraps or task.stretch)
            if not (is_suspect and at_home.has_passed) or self._holds_in(last, task):
                continue
            for step in (n for n in steps if n >= task.step and n in self.work.answers):
                if not self._holds_in(step, task):
                    return self.line_that_breaks(task, at_home.held, step) or Break(task, step)
        return None

    def _holds_in(self, step: int, task: Task) -> bool:
        at_home = self.checked[task.step].verdicts[task.id]
        return _holds(task, at_home.held, self.checked[step].lessons[step])

    def _own_statements(self, step: int) -> Iterator[tuple[int, Placed]]:
        """Those that run for this lesson, the last first, each with its own lesson."""
        for number in reversed(steps_to_run(program_of(self.work), step, self.given)):
            if answer := self.work.answers.get(number):
                yield from ((number, p) for p in reversed(answer.in_order) if is_own(p.statement))


def _holds(task: Task, wanted: Collection[str], names: Names) -> bool:
    return all(failure_of(one, names) is None for one in task.checks if one.name in wanted)


def _sets_one_of(names: set[str], placed: Placed) -> bool:
    return not placed.cell.is_answer and not names.isdisjoint(set_by(placed.statement))


def _without(placed: Placed, step: int, work: Work) -> Work:
    answer = work.answers[step]
    rest = [other for other in answer.in_order if other is not placed]
    return replace(work, answers=work.answers | {step: replace(answer, moments=[rest], moment=0)})


def _quoted(placed: Placed) -> str:
    first_line = placed.statement.source.partition("\n")[0]
    return shorten("".join(filter(str.isprintable, first_line)), 60, placeholder=" …")
