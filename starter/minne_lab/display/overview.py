"""Word a standing, as plain text and as a card."""

from html import escape
from textwrap import shorten

from minne_lab.display import cards
from minne_lab.notebooks.progress import Lesson, Progress, TaskState
from minne_lab.tasks import pass_advice

PASSED = "You have passed the project."
PART_TWO = "Part two, which is optional"
SOLUTIONS = (
    "On your own? With the whole Minne kit installed, `minne solution 4` shows lesson 4's "
    "solution, and `minne solution 6` has a model written answer too."
)


def as_text(standing: Progress) -> str:
    lines = [line for lesson in standing.core for line in _lines(lesson)]
    if standing.optional:
        lines += ["", f"{PART_TWO}: {_points(standing.optional)}"]
        lines += [line for lesson in standing.optional for line in _lines(lesson)]
    lines += [
        "",
        *["Part one:"] * bool(standing.optional),
        _tally(standing),
        f"{_points(standing.core)} so far.",
    ]
    return "\n".join(lines + [PASSED] * standing.has_passed + _advice(standing))


def as_card(standing: Progress, is_folded: bool = False) -> str:
    """The verdict comes first. Only the lesson that needs work next is open."""
    verdict = cards.row(cards.badge("passed"), cards.bold(PASSED)) * standing.has_passed
    points = f'<b style="font-size:18px">{_points(standing.core)}</b> so far'
    current = 0 if is_folded or not standing.lacking else standing.lacking[0].step
    parts = [verdict, cards.headline(points), cards.prose(_tally(standing), *_advice(standing))]
    parts += [_details(lesson, lesson.step.number == current) for lesson in standing.core]
    if standing.optional:
        parts.append(cards.prose(f"{PART_TWO}: {_points(standing.optional)}"))
        parts += [_details(lesson, False) for lesson in standing.optional]
    return cards.card(cards.GREEN if standing.has_passed else cards.BLUE, *parts)


def _checked(lessons: list[Lesson]) -> list[TaskState]:
    return [mark for lesson in lessons for mark in lesson.marks if not mark.task.by_hand]


def _points(lessons: list[Lesson]) -> str:
    marks = _checked(lessons)
    return f"{sum(m.worth for m in marks if m.done):g} of {sum(m.worth for m in marks):g} points"


def _tally(standing: Progress) -> str:
    required, stretch = (
        [mark.done for mark in _checked(standing.core) if mark.task.stretch == kind]
        for kind in (False, True)
    )
    return (
        f"As last saved, {sum(required)} of {len(required)} tasks pass, "
        f"and {sum(stretch)} of {len(stretch)} stretch tasks."
    )


def _advice(standing: Progress) -> list[str]:
    lines = [f"Next: {_next(standing)}"]
    if standing.written:
        lines.insert(0, f"The marker will read: {shorten(standing.written, 100, placeholder=' …')}")
    return (
        [*lines, SOLUTIONS] if standing.has_passed else [pass_advice(standing.shortfalls), *lines]
    )


def _next(standing: Progress) -> str:
    if ids := ", ".join(standing.unsaved):
        return f"save this notebook and run this again. The saved file lacks your work on {ids}."
    for lesson in standing.core:
        if lesson.problems:
            return f"mend the error in {lesson.file}, and save it."
        for task in (task for task in standing.lacking if task.step == lesson.step.number):
            if not lesson.file:
                return f"put {lesson.step.notebook}.ipynb in this folder."
            return f"task {task.id} ({task.title}), in {lesson.file}."
    return "hand in your work. All that is required is done."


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
    inside = f'<div style="margin:0 0 8px 16px">{"".join(rows)}{cards.transcript(lesson.problems)}'
    return cards.folded(f"{signs} {title}", f"{inside}</div>", is_open or bool(lesson.problems))
