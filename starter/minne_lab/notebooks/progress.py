"""How far the saved notebooks have come: each task's state, the points, and what to do next."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from minne_lab.checking.runner import Verdict, word_for
from minne_lab.notebooks.problems import Problem, problems_in
from minne_lab.notebooks.reader import Loaded, Names, Reader
from minne_lab.notebooks.reference import on_reference, released
from minne_lab.notebooks.unsaved import unsaved_tasks
from minne_lab.notebooks.work import Work
from minne_lab.notebooks.written import in_its_place, shown
from minne_lab.steps import ALL_TASKS, CORE, STEPS, TASKS, Step, Task, built_on

CLASS_POINTS = Path(__file__).parents[1] / "points.json"  # in a class that has points of its own
DONE = ("passed", "written")


def lessons_that_count() -> list[int]:
    """The required ones. A class has gone on past those that it has released."""
    handed_out = max(released().answers, default=0)
    return [step for step in CORE if step > handed_out]


@dataclass(frozen=True)
class TaskState:
    task: Task
    state: str
    worth: float
    share: float = 0  # of its points
    cause: str = ""  # the earlier task that blocks it

    @property
    def done(self) -> bool:
        return self.state in DONE


@dataclass(frozen=True)
class Lesson:
    step: Step
    file: str  # empty if it is not in the folder
    marks: list[TaskState]
    problems: list[Problem]  # code that did not run
    rates: tuple[float, float] | None  # the accuracy and the abstention, where they are measured
    tells_forgotten: bool = False

    @property
    def points(self) -> float:
        return sum(round(mark.worth * mark.share, 2) for mark in self.marks)


@dataclass(frozen=True)
class Detour:
    """Later lessons do better on the reference for one lesson than on the learner's own."""

    step: int
    is_released: bool  # then the better points count
    later: list[int]  # the lessons that gain
    on_own: float
    on_reference: float


@dataclass(frozen=True)
class Progress:
    counted: list[Lesson]
    others: list[Lesson]  # those that are in the folder
    detour: Detour | None
    unsaved: list[str]  # tasks
    written: str  # what the marker will see after the question

    @property
    def lacking(self) -> list[TaskState]:
        """The required tasks that are not done, and the written answer if it is not."""
        marks = (mark for lesson in self.counted for mark in lesson.marks)
        return [mark for mark in marks if not mark.done and not mark.task.stretch]


def progress_of(work: Work) -> Progress:
    counted = lessons_that_count()
    steps = [step for step in STEPS if step in counted or step in work.answers]
    written, reader = shown(in_its_place(work)), Reader()
    lessons = _checked(reader, work, steps, {}, bool(written))
    lessons, detour = _with_the_reference(reader, work, lessons, bool(written))
    return Progress(
        [lessons[step] for step in steps if step in counted],
        [lessons[step] for step in steps if step not in counted],
        detour,
        unsaved_tasks(work),
        written,
    )


def _with_the_reference(
    reader: Reader, work: Work, own: dict[int, Lesson], is_written: bool
) -> tuple[dict[int, Lesson], Detour | None]:
    """The grader takes a released lesson where that scores higher, and no other reference."""
    lessons, detour, handed_out = own, None, released().answers
    asked_for = {answer.on_reference for answer in work.answers.values()} - {0}
    for skipped in [*sorted(handed_out), *sorted(asked_for - handed_out.keys())]:
        later = [step for step in own if skipped in built_on(step) and step not in handed_out]
        marks = [m for step in work.begun.intersection(later) for m in lessons[step].marks]
        if all(m.done or m.task.by_hand for m in marks):
            continue
        if (reference := on_reference(work, skipped)) is None:
            continue
        tried = _checked(reader, reference[0], later, reference[1], is_written)
        gaining = [step for step in later if tried[step].points > lessons[step].points]
        if not gaining or _points(tried, later) <= _points(lessons, later):
            continue
        own = own | {step: _with_its_tests(own[step], tried[step]) for step in later}
        if skipped in handed_out:
            lessons = lessons | tried
            detour = Detour(skipped, True, gaining, _points(own, gaining), _points(tried, gaining))
        else:
            lessons = lessons | {n: _with_its_tests(lessons[n], tried[n]) for n in later}
            points = _points(lessons, gaining), _points(tried, gaining)
            detour = Detour(skipped, False, gaining, *points)
    return lessons, detour


def _points(lessons: dict[int, Lesson], steps: list[int]) -> float:
    return sum(lessons[step].points for step in steps)


def _with_its_tests(own: Lesson, on_reference: Lesson) -> Lesson:
    """The grader tries a learner's test on its own classes, so a broken base costs that nothing."""
    pairs = zip(own.marks, on_reference.marks, strict=True)
    marks = [b if b.task.wraps and b.share > a.share else a for a, b in pairs]
    return replace(own, marks=marks)


def _checked(
    reader: Reader, work: Work, steps: list[int], given: dict[int, Names], is_written: bool
) -> dict[int, Lesson]:
    points = json.loads(CLASS_POINTS.read_bytes()) if CLASS_POINTS.exists() else {}
    with reader.apart(work.beside.files):
        work, checked = reader.check(work, steps, given)
    problems = {step: problems_in(work, step, loaded) for step, loaded in checked.items()}
    lessons = {}
    for step, loaded in checked.items():
        is_broken = any(p.is_fatal for n in (*built_on(step), step) for p in problems.get(n, []))
        marks = []
        for task in (task for task in ALL_TASKS.values() if task.step == step):
            worth = points.get(task.id, task.points)
            if worth and task.by_hand:
                marks.append(TaskState(task, "written" if is_written else "not started", worth))
            elif worth:
                marks.append(_state(task, worth, loaded.verdicts[task.id], work, is_broken))
        is_whole = all(mark.done or mark.task.by_hand for mark in marks)
        told = [problem for problem in problems[step] if problem.is_fatal or not is_whole]
        file = work.answers[step].code.document.name if step in work.answers else ""
        tells = any(verdict.tells_forgotten for verdict in loaded.verdicts.values())
        lessons[step] = Lesson(STEPS[step], file, marks, told, _rates(loaded), tells)
    return lessons


def _rates(loaded: Loaded) -> tuple[float, float] | None:
    """They are 0 where the memory cannot be run."""
    for id, verdict in loaded.verdicts.items():
        if TASKS[id].decides_pass:
            rates = verdict.rates or {}
            return rates.get("accuracy_with_memory", 0.0), rates.get("abstention", 0.0)
    return None


def _state(task: Task, worth: float, verdict: Verdict, work: Work, is_broken: bool) -> TaskState:
    outcome = verdict.outcome
    if is_broken and outcome.state == "not started" and _stands_in_the_text(task, work):
        return TaskState(task, "blocked", worth)
    return TaskState(task, word_for(task, outcome.state), worth, verdict.share, outcome.cause)


def _stands_in_the_text(task: Task, work: Work) -> bool:
    answers = filter(None, map(work.answers.get, [*built_on(task.step), task.step]))
    statements = [placed.statement for answer in answers for placed in answer.definitions]
    return any(
        statement.methods().get(method) if method else not statement.is_stub
        for name, _, method in (dotted.partition(".") for dotted in task.names.split())
        for statement in statements
        if name in statement.binds
    )
