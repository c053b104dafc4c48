"""How far the saved notebooks have come: each task's state, the points, and what to do next."""

import contextlib
import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from minne_lab.checking.runner import LAST_CHECKED, failure_of, run_task, word_for
from minne_lab.notebooks.saved import load_step, on_released, released
from minne_lab.notebooks.work import Work
from minne_lab.notebooks.written import in_its_place, shown
from minne_lab.steps import ALL_TASKS, STEPS, Step, Task, built_on
from minne_lab.tasks import shortfalls

CLASS_POINTS = Path(__file__).parents[1] / "points.json"  # in a class that has points of its own
DONE = ("passed", "written")


@dataclass(frozen=True)
class TaskState:
    task: Task
    state: str
    worth: float
    cause: str = ""  # the earlier task that blocks it

    @property
    def done(self) -> bool:
        return self.state in DONE


@dataclass(frozen=True)
class Lesson:
    step: Step
    file: str  # empty if it is not in the folder
    marks: list[TaskState]
    problems: list[str]  # code that did not run, unless an earlier lesson has told of it


@dataclass(frozen=True)
class Progress:
    core: list[Lesson]
    optional: list[Lesson]  # those that are in the folder
    shortfalls: tuple[str, ...]  # the parts of the pass rule that are not met
    written: str  # what the marker will see after the question

    @property
    def has_passed(self) -> bool:
        return not self.shortfalls

    @property
    def lacking(self) -> list[Task]:
        """The required tasks that are not done, and the written answer if it is not."""
        handed_out = max(released().answers, default=0)  # the class has gone on past these
        marks = (m for lesson in self.core for m in lesson.marks if m.task.step > handed_out)
        return [mark.task for mark in marks if not mark.done and not mark.task.stretch]

    @property
    def unsaved(self) -> list[str]:
        """The tasks that had come further at their last check than they have in the saved file."""
        return [
            mark.task.id
            for lesson in self.core + self.optional
            for mark in lesson.marks
            if (LAST_CHECKED.get(mark.task.id) == "passed" and not mark.done)
            or (LAST_CHECKED.get(mark.task.id) == "failed" and mark.state == "not started")
        ]


def progress_of(work: Work) -> Progress:
    points = json.loads(CLASS_POINTS.read_bytes()) if CLASS_POINTS.exists() else {}
    core, optional, told = list[Lesson](), list[Lesson](), set[str]()
    rates, at_zero, written = (0.0, 0.0), [], shown(in_its_place(work))
    for step in STEPS.values():
        answer = work.answers.get(step.number)
        if step.optional and not answer:
            continue
        names, problems = load_quietly(work, step.number)
        marks = []
        for task in (task for task in ALL_TASKS.values() if task.step == step.number):
            if task.decides_pass:
                rates = _rates(task, names)
            if worth := points.get(task.id, task.points):
                state, cause = "written" if written else "not started", ""
                if not task.by_hand:
                    state, cause = _state(task, work, names, bool(problems))
                marks.append(TaskState(task, state, worth, cause))
        if not step.optional and _is_at_zero(marks, names):
            at_zero.append(step.number)
        file = answer.code.document.name if answer else ""
        lesson = Lesson(step, file, marks, [p for p in problems if p not in told])
        (optional if step.optional else core).append(lesson)
        told.update(problems)
    return Progress(core, optional, shortfalls(*rates, at_zero), written)


def _rates(task: Task, names: dict[str, Any]) -> tuple[float, float]:
    """The accuracy and the abstention. They stay 0 where the memory cannot be run."""
    measured: dict[str, Any] = {}
    failure_of(task.checks[0], names, measured)
    rates = measured.get("rates", {})
    return rates.get("accuracy_with_memory", 0.0), rates.get("abstention", 0.0)


def _is_at_zero(marks: list[TaskState], names: dict[str, Any]) -> bool:
    """The grader gives a part of a task's points for each rule that holds."""
    checked = [mark for mark in marks if not mark.task.by_hand]
    if not checked or any(mark.done for mark in checked):
        return False
    begun = (mark.task for mark in checked if mark.state != "not started")
    return all(failure_of(one, names) for task in begun for one in task.checks if one.weight)


def load_quietly(work: Work, step: int) -> tuple[dict[str, Any], list[str]]:
    """As the grader may load it: on the learner's own earlier steps, or on released ones."""
    with contextlib.redirect_stdout(io.StringIO()):
        return load_step(on_released(work, step), step, allow_reference=False)


def _state(task: Task, work: Work, names: dict[str, Any], is_broken: bool) -> tuple[str, str]:
    outcome = run_task(task.id, names)
    if is_broken and outcome.state == "not started" and _stands_in_the_text(task, work):
        return "blocked", ""
    return word_for(task, outcome.state), outcome.cause


def _stands_in_the_text(task: Task, work: Work) -> bool:
    answers = filter(None, map(work.answers.get, [*built_on(task.step), task.step]))
    statements = [placed.statement for answer in answers for placed in answer.statements]
    return any(
        statement.methods().get(method) if method else not statement.is_stub
        for name, _, method in (dotted.partition(".") for dotted in task.names.split())
        for statement in statements
        if name in statement.binds
    )
