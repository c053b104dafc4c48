"""Word a standing, as plain text and as a card."""

from html import escape
from textwrap import shorten

from minne_lab.assignments import ENDING
from minne_lab.checking.runner import HOW_CLASSES_BREAK, has_passed_here
from minne_lab.display import cards
from minne_lab.notebooks.breaks import Break
from minne_lab.notebooks.progress import Detour, Lesson, Progress, TaskState
from minne_lab.steps import ALL_TASKS, QUESTIONS, STEPS
from minne_lab.tasks import earns_nothing, lessons_unearned, pass_advice, shortfalls

PASSED = "You have passed the project."
NEXT = "Next: "
SOLUTIONS = (
    "On your own? With the whole Minne kit installed, `minne solution 4` shows lesson 4's "
    "solution, and `minne solution 6` has a model written answer too."
)


def as_text(standing: Progress) -> str:
    lines = [line for lesson in standing.counted for line in _lines(lesson)]
    if standing.others:
        lines += ["", _heading_of_others(standing)]
        lines += [line for lesson in standing.others for line in _lines(lesson)]
        lines += ["", f"{_lessons([lesson.step.number for lesson in standing.counted])}:"]
    else:
        lines.append("")
    lines += [*_what_is_due(standing), _tally(standing)]
    lines.append(f"{_points(standing.counted)} {_so_far(standing)}.")
    if _has_passed(standing):
        lines.append(PASSED)
    return "\n".join(lines + _advice(standing))


def as_card(standing: Progress, is_folded: bool = False) -> str:
    """The verdict comes first. Only the lesson that needs work next is open."""
    has_passed = _has_passed(standing)
    parts = [cards.row(cards.badge("passed"), cards.bold(PASSED))] if has_passed else []
    points = (
        f'<b style="font-size:18px">{_points(standing.counted)}</b> {escape(_so_far(standing))}'
    )
    current = 0 if is_folded or not standing.lacking else standing.lacking[0].task.step
    parts.append(cards.headline(points))
    for line in [*_what_is_due(standing), _tally(standing), *_advice(standing)]:
        parts.append(f"<b>{cards.prose(line)}</b>" if line.startswith(NEXT) else cards.prose(line))
    parts += [_details(lesson, lesson.step.number == current) for lesson in standing.counted]
    if standing.others:
        parts.append(cards.prose(_heading_of_others(standing)))
        parts += [_details(lesson, False) for lesson in standing.others]
    is_green = _is_done(standing) if standing.scope.assignment else has_passed
    return cards.card(cards.GREEN if is_green else cards.BLUE, *parts)


def _is_done(standing: Progress) -> bool:
    return not standing.unsaved and all(m.done for one in standing.counted for m in one.marks)


def _so_far(standing: Progress) -> str:
    if (assignment := standing.scope.assignment) is None:
        return "so far"
    if _is_done(standing):
        return f"in {assignment.name}, which is done"
    return f"in {assignment.name} so far"


def _what_is_due(standing: Progress) -> list[str]:
    if (assignment := standing.scope.assignment) is None:
        return []
    line = f"Assignment {assignment.name} is {_lessons(list(assignment.lessons)).lower()}."
    return [f"{line} Due: {assignment.due}." if assignment.due else line]


def _heading_of_others(standing: Progress) -> str:
    if assignment := standing.scope.assignment:
        return (
            f"Not part of {assignment.name}: {_points(standing.others)}. If your instructor has "
            f"given you a `{ENDING}` file for this, put it beside the notebooks."
        )
    if all(lesson.step.optional for lesson in standing.others):
        return f"Part two, which is optional: {_points(standing.others)}"
    return f"The other lessons: {_points(standing.others)}"


def _lessons(steps: list[int]) -> str:
    """As in "Lessons 4, 5 and 6"."""
    *first, last = [str(step) for step in steps] or [""]
    return f"Lessons {', '.join(first)} and {last}" if first else f"Lesson {last}"


def _checked(lessons: list[Lesson]) -> list[TaskState]:
    return [mark for lesson in lessons for mark in lesson.marks if not mark.task.by_hand]


def _points(lessons: list[Lesson]) -> str:
    points = round(sum(lesson.points for lesson in lessons), 1)
    return f"{points:g} of {sum(mark.worth for mark in _checked(lessons)):g} points"


def _tally(standing: Progress) -> str:
    required, stretch = (
        [mark.done for mark in _checked(standing.counted) if mark.task.stretch == kind]
        for kind in (False, True)
    )
    tally = f"As last saved, {sum(required)} of {len(required)} tasks pass"
    return (
        f"{tally}, and {sum(stretch)} of {len(stretch)} stretch tasks." if stretch else f"{tally}."
    )


def _shortfalls(standing: Progress) -> list[str] | None:
    """The parts of the pass rule that are not met. None, before the lesson that measures it."""
    for lesson in standing.counted:
        if lesson.rates is None:
            continue
        # The deciding task has no code of its own, so it says nothing of whether they have begun.
        own = [mark for mark in lesson.marks if not mark.task.decides_pass]
        is_reached = not own or any(mark.state != "not started" for mark in own)
        required = _checked([one for one in standing.counted if not one.step.optional])
        at_zero = lessons_unearned((m.task, round(m.worth * m.share, 2)) for m in required)
        missing = list(shortfalls(*lesson.rates, [], lesson.tells_forgotten))
        if missing:  # they have not passed anyway, so name no lesson that a test may rescue
            untried = {mark.task.step for mark in _untried_tests(standing)}
            at_zero = [step for step in at_zero if step not in untried]
        if len(at_zero) > 1:
            missing.append(f"the code for {_lessons(at_zero).lower()} earns nothing")
        elif at_zero:
            missing.append(earns_nothing(at_zero[0]))
        return missing if is_reached or not missing else None
    return None


def _untried_tests(standing: Progress) -> list[TaskState]:
    return [m for m in _checked(standing.counted) if m.task.wraps and m.state == "blocked"]


def _has_passed(standing: Progress) -> bool:
    return _shortfalls(standing) == [] and not _graded_elsewhere(standing)


def _graded_elsewhere(standing: Progress) -> list[int]:
    """The required lessons of other assignments. Only the class knows what they earned."""
    steps = (step for one in standing.scope.others for step in one.lessons)
    return sorted(step for step in steps if not STEPS[step].optional)


def _advice(standing: Progress) -> list[str]:
    lines = []
    checked = _checked(standing.counted)
    if any(mark.share and not mark.done for mark in checked):
        lines.append("A task that fails has points for the rules that hold. Its mark may differ.")
    for mark in _untried_tests(standing):
        left = round(mark.worth * (1 - mark.share), 1)
        lines.append(
            f"Task {mark.task.id} is a test, and cannot be tried here in full while the code that "
            f"it tests fails. The grader can try it, and may give up to {left:g} more for it."
        )
    if standing.detour:
        lines.append(_on_the_reference(standing.detour, standing.scope.assignment is not None))
    if missing := _shortfalls(standing):
        lines.append(pass_advice(missing))
    elif missing is not None and (elsewhere := _graded_elsewhere(standing)):
        lines.append(
            "Your memory reaches the pass mark. To pass the project, your hand-ins must also have "
            f"earned points in {_lessons(elsewhere).lower()}."
        )
    if standing.scope.assignment:
        lines += _further_points(standing)
    for id, text in standing.written.items():
        which = f" for task {id}" if len(QUESTIONS) > 1 else ""
        lines.append(f"The marker will read{which}: {shorten(text, 100, placeholder=' …')}")
    lines.append(NEXT + _next(standing))
    has_gone_on = any(lesson.points for lesson in standing.others)
    if _has_passed(standing) and not (standing.scope.assignment or has_gone_on):
        lines.append(SOLUTIONS)
    return lines


def _further_points(standing: Progress) -> list[str]:
    lines = []
    for mark in (mark for lesson in standing.counted for mark in lesson.marks):
        if mark.task.by_hand:
            lines.append(
                f"Your instructor marks task {mark.task.id}, for up to {mark.worth:g} more."
            )
        elif mark.task.stretch and not mark.done and not standing.lacking:
            left = round(mark.worth * (1 - mark.share), 1)
            lines.append(f"Stretch task {mark.task.id} counts too, and can give {left:g} more.")
    return lines


def _on_the_reference(detour: Detour, has_plan: bool) -> str:
    later, step = _lessons(detour.later).lower(), detour.step
    own, on_reference = f"{round(detour.on_own, 1):g}", f"{round(detour.on_reference, 1):g}"
    if detour.is_released and has_plan:  # a lesson is then graded only once
        return f"Your work in {later} does better on the released lessons, and is graded on those."
    if detour.is_released:
        return (
            f"Your work in {later} earns {on_reference} points on the released lesson {step}, "
            f"and those count here. If a later hand-in grades lesson {step} too, it runs on your "
            f"own, and as that stands it earns {own}."
        )
    return (
        f"You went on from the reference for lesson {step}, but the grader uses your own. So your "
        f"work in {later} earns {own} points now, and {on_reference} once lesson {step} works."
    )


def _next(standing: Progress) -> str:
    if ids := ", ".join(standing.unsaved):
        return f"save this notebook and run this again. The saved file lacks your work on {ids}."
    if not standing.lacking:
        return "hand in your work. All that is required is done."
    first = standing.lacking[0]
    if first.broken:
        return _mend(first.broken, standing.lessons[first.broken.step])
    task = ALL_TASKS[first.cause] if first.cause else first.task
    lesson = standing.lessons.get(task.step)
    if lesson is None or not lesson.file:
        return f"put {STEPS[task.step].notebook}.ipynb in this folder."
    why = _mend_the_error(lesson) or _as_saved(first)
    return f"task {task.id} ({task.title}), in {lesson.file}.{why}"


def _as_saved(mark: TaskState) -> str:
    """A kernel still holds what a cell made, after that cell is changed or deleted."""
    error = f" As saved, it stops with: {mark.error}" if mark.error else ""
    if not has_passed_here(mark.task.id):
        return error
    return f" Its check passed on older code, so restart the kernel and run all cells.{error}"


def _mend(broken: Break, lesson: Lesson) -> str:
    advice = f"mend {lesson.file}. {broken}"
    return advice if broken.line else advice + (_mend_the_error(lesson) or f" {HOW_CLASSES_BREAK}")


def _mend_the_error(lesson: Lesson) -> str:
    for problem in lesson.problems:
        if problem.is_fatal:
            return f" Mend the error in {problem.place.removeprefix(f'{lesson.file}, ')}."
    return ""


def _title(mark: TaskState) -> str:
    return mark.task.title + " (stretch)" * mark.task.stretch


def _cause(mark: TaskState) -> str:
    return f" by task {mark.cause}" if mark.cause else ""


def _absence(lesson: Lesson) -> str:
    return "" if lesson.file else f"  ({lesson.step.notebook}.ipynb is not here)"


def _lines(lesson: Lesson) -> list[str]:
    return [
        f"Lesson {lesson.step.number}  {lesson.step.title}{_absence(lesson)}",
        *(
            f"  {mark.task.id}  {_title(mark):<33} {mark.state}{_cause(mark)}"
            for mark in lesson.marks
        ),
        *(f"  {problem}" for problem in lesson.problems),
    ]


def _details(lesson: Lesson, is_open: bool) -> str:
    signs = " ".join(cards.badge(mark.state, mark.task.id) for mark in lesson.marks)
    title = escape(f"{lesson.step.number}. {lesson.step.title}{_absence(lesson)}")
    rows = [
        cards.row(
            cards.badge(mark.state, mark.state + _cause(mark)), mark.task.id, escape(_title(mark))
        )
        for mark in lesson.marks
    ]
    problems = cards.transcript(map(str, lesson.problems))
    inside = f'<div style="margin:0 0 8px 16px">{"".join(rows)}{problems}'
    return cards.folded(f"{signs} {title}", f"{inside}</div>", is_open or bool(lesson.problems))
