"""How far the saved notebooks have come: each task's state, the points, and what to do next."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from minne_lab.checking.guarded import explain
from minne_lab.checking.runner import Verdict, word_for
from minne_lab.notebooks.breaks import Break, BreakFinder
from minne_lab.notebooks.problems import Problem, problems_in
from minne_lab.notebooks.reader import Loaded, Names, Reader
from minne_lab.notebooks.reference import on_reference
from minne_lab.notebooks.scope import Scope
from minne_lab.notebooks.unsaved import unsaved_tasks
from minne_lab.notebooks.work import Work
from minne_lab.notebooks.written import in_its_place, shown
from minne_lab.steps import ALL_TASKS, QUESTIONS, STEPS, TASKS, Step, Task, built_on, to_earn_first

DONE = ("passed", "written")


@dataclass(frozen=True)
class TaskState:
    task: Task
    state: str
    worth: float
    share: float = 0  # of its points
    cause: str = ""  # the earlier task that blocks it
    error: str = ""  # what its code raised in the first check that fails
    broken: Break | None = None  # sought only for the first task that does not pass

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
    scope: Scope
    lessons: dict[int, Lesson]  # those that count, and those that are in the folder
    others: list[Lesson]  # those that do not count, and are shown all the same
    detour: Detour | None
    unsaved: list[str]  # tasks
    written: dict[str, str]  # by question, what the marker will see after it

    @property
    def counted(self) -> list[Lesson]:
        return [lesson for step, lesson in self.lessons.items() if step in self.scope.lessons]

    @property
    def lacking(self) -> list[TaskState]:
        """The required tasks that are not done, and the written answers that are not."""
        marks = (mark for lesson in self.counted for mark in lesson.marks)
        return [mark for mark in marks if not mark.done and not mark.task.stretch]


def progress_of(work: Work, scope: Scope) -> Progress:
    steps = [step for step in STEPS if step in scope.lessons or step in work.answers]
    others = [step for step in steps if step not in scope.lessons]
    if scope.assignment:  # only where they work ahead of the term
        known = {*scope.released.answers, *(n for one in scope.others for n in one.lessons)}
        others = [step for step in others if step in work.begun - known]
    asked = (task for task in QUESTIONS.values() if task.step in (*scope.lessons, *others))
    written = {task.id: text for task in asked if (text := shown(in_its_place(work, task)))}
    reader = Reader()
    own = _checked(reader, work, steps, {}, scope, written)
    lessons, detour = _with_the_reference(reader, work, own, scope, written)
    if scope.assignment and others:  # they will be graded on the released lessons too
        ahead, _ = _with_the_reference(
            reader, work, own, replace(scope, lessons=(*others,)), written
        )
        lessons = lessons | {step: ahead[step] for step in others}
    shown_too = [lessons[step] for step in others]
    return Progress(scope, lessons, shown_too, detour, unsaved_tasks(work), written)


def _with_the_reference(
    reader: Reader, work: Work, own: dict[int, Lesson], scope: Scope, written: Collection[str]
) -> tuple[dict[int, Lesson], Detour | None]:
    """The grader takes a released lesson where that scores higher, and no other reference."""
    lessons, detour, handed_out = own, None, scope.released.answers
    asked_for = {answer.on_reference for answer in work.answers.values()} - {0}
    for skipped in [*sorted(handed_out), *sorted(asked_for - handed_out.keys())]:
        later = [step for step in own if skipped in built_on(step) and step not in handed_out]
        if scope.assignment:
            later = [step for step in later if step in scope.lessons]
        marks = [m for step in work.begun.intersection(later) for m in lessons[step].marks]
        if all(m.done or m.task.by_hand for m in marks):
            continue
        if (reference := on_reference(work, skipped, scope.released)) is None:
            continue
        tried = _checked(reader, reference[0], later, reference[1], scope, written)
        gaining = [step for step in later if tried[step].points > lessons[step].points]
        gain = _points(tried, later) - _points(lessons, later)
        if (
            gain == 0
            and skipped in handed_out
            and _blocked(tried, later) < _blocked(lessons, later)
        ):
            lessons = lessons | tried  # so that the next step is no lesson that they may skip
        if not gaining or gain <= 0:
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


def _blocked(lessons: dict[int, Lesson], steps: list[int]) -> int:
    """How many tasks wait for another lesson."""
    marks = (mark for step in steps for mark in lessons[step].marks if mark.state == "blocked")
    return sum(not mark.cause or TASKS[mark.cause].step not in steps for mark in marks)


def _with_its_tests(own: Lesson, on_reference: Lesson) -> Lesson:
    """The grader tries a learner's test on its own classes, so a broken base costs that nothing."""
    pairs = zip(own.marks, on_reference.marks, strict=True)
    marks = [b if b.task.wraps and b.share > a.share else a for a, b in pairs]
    return replace(own, marks=marks)


def _checked(
    reader: Reader,
    work: Work,
    steps: list[int],
    given: dict[int, Names],
    scope: Scope,
    written: Collection[str],
) -> dict[int, Lesson]:
    with reader.apart(work.beside.files):
        work, checked = reader.check(work, steps, given)
        first = _first_to_mend(checked, scope)
        broken = BreakFinder(work, checked, reader, given).behind(first) if first else None
    problems = {step: problems_in(work, step, loaded) for step, loaded in checked.items()}
    lessons = {}
    for step, loaded in checked.items():
        is_broken = any(p.is_fatal for n in (*built_on(step), step) for p in problems.get(n, []))
        marks = []
        for task in (task for task in ALL_TASKS.values() if task.step == step):
            worth = scope.points[task.id]
            if worth and task.by_hand:
                state = "written" if task.id in written else "not started"
                marks.append(TaskState(task, state, worth))
            elif worth:
                marks.append(_state(task, worth, loaded.verdicts[task.id], work, is_broken))
        marks = [_if_earned(_with_true_cause(mark, checked), marks, scope) for mark in marks]
        marks = [replace(mark, broken=broken) if mark.task is first else mark for mark in marks]
        is_whole = all(mark.done or mark.task.by_hand for mark in marks)
        told = [problem for problem in problems[step] if problem.is_fatal or not is_whole]
        file = work.answers[step].code.document.name if step in work.answers else ""
        tells = any(verdict.tells_forgotten for verdict in loaded.verdicts.values())
        lessons[step] = Lesson(STEPS[step], file, marks, told, _rates(loaded), tells)
    return lessons


def _first_to_mend(checked: dict[int, Loaded], scope: Scope) -> Task | None:
    for step in (step for step in checked if step in scope.lessons):
        for id in checked[step].failing:
            if scope.points[id]:
                return TASKS[id]
    return None


def _with_true_cause(mark: TaskState, checked: dict[int, Loaded]) -> TaskState:
    """A task that passes in its own lesson is not the one to blame."""
    home = checked.get(TASKS[mark.cause].step) if mark.cause else None
    return replace(mark, cause="") if home and home.verdicts[mark.cause].has_passed else mark


def _if_earned(mark: TaskState, marks: list[TaskState], scope: Scope) -> TaskState:
    own = to_earn_first(mark.task, scope.released.answers, scope.points)
    if own and mark.share and not any(other.share for other in marks if other.task in own):
        return replace(mark, state="blocked", share=0, cause=own[0].id)
    return mark


def _rates(loaded: Loaded) -> tuple[float, float] | None:
    """They are 0 where the memory cannot be run."""
    for id, verdict in loaded.verdicts.items():
        if TASKS[id].decides_pass:
            rates = verdict.rates or {}
            return rates.get("accuracy_with_memory", 0.0), rates.get("abstention", 0.0)
    return None


def _state(task: Task, worth: float, verdict: Verdict, work: Work, is_broken: bool) -> TaskState:
    outcome = verdict.outcome
    if task.decides_pass and outcome.state == "blocked" and task.step not in work.begun:
        return TaskState(task, "not started", worth, verdict.share)  # they have not come so far
    if is_broken and outcome.state == "not started" and _stands_in_the_text(task, work):
        return TaskState(task, "blocked", worth)
    crash = outcome.failure.crash if outcome.failure else None
    error = explain(crash)[0] if crash else ""
    state = word_for(task, outcome.state)
    return TaskState(task, state, worth, verdict.share, outcome.cause, error)


def _stands_in_the_text(task: Task, work: Work) -> bool:
    answers = filter(None, map(work.answers.get, [*built_on(task.step), task.step]))
    statements = [placed.statement for answer in answers for placed in answer.definitions]
    return any(
        statement.methods().get(method) if method else not statement.is_stub
        for name, _, method in (dotted.partition(".") for dotted in task.names.split())
        for statement in statements
        if name in statement.binds
    )
