"""Read minne.toml. Every mistake names its key and the fix."""

import difflib
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timezone, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

import tomli
from pydantic import (
    BeforeValidator,
    Field,
    TypeAdapter,
    ValidationError,
    WrapValidator,
    with_config,
)
from pydantic_core import ErrorDetails, PydanticCustomError
from typing_extensions import TypedDict

from minne_grader import kit, lessons
from minne_grader.errors import UserError
from minne_grader.limits import Limits
from minne_grader.questions import ORAL, question
from minne_lab.notebooks.text import decoded
from minne_lab.steps import ALL_TASKS, QUESTIONS, STEPS, WRITTEN, tasks_of

FORMAT = 1
TERM = "term"  # names all assignments together
DUE_LINES = "# due = 2027-03-04 23:59:00\n"
EXTENSION_LINES = """\
[extensions]  # a student's id, as in grades.csv, and their own due date
# "sample-student" = 2027-03-08 23:59:00

"""
POINT_KEYS = {f"step{step}": sum(task.points for task in tasks_of(step)) for step in STEPS}
POINT_KEYS |= {"written": WRITTEN.points, ORAL: 0}
POINT_KEYS |= {f'"{task.id}"': task.points for step in STEPS for task in tasks_of(step)}
POINT_LINES = "\n".join(f"# {key} = {points:g}" for key, points in POINT_KEYS.items())
TEMPLATE = f"""\
# Settings of this class. All are optional: remove the # to use one, then run `minne grade` again.
format = 1

{DUE_LINES}\
# timezone = "Europe/Stockholm"  # of the dates here, and of hand-in times that have no zone

[late]
# percent_per_day = 10  # of the student's total, for each day that has begun
# max_percent = 50
# grace_minutes = 15

{EXTENSION_LINES}\
[points]  # of a whole lesson, or of one task; 0 drops it. Then `minne init` renews the starter.
{POINT_LINES}

[limits]
# call_seconds = 2  # time that the code computes or sleeps; waiting for a core does not count
# hand_in_seconds = 60
# memory_mb = 512

[exchange]  # for nbgrader on JupyterHub
# course = "minne"
# folder = "/usr/local/share/nbgrader/exchange"
"""


@dataclass(frozen=True)
class LatePolicy:
    percent_per_day: float = 0
    max_percent: float = 100
    grace_minutes: float = 0

    def days(self, seconds_late: float) -> int:
        return math.ceil(seconds_late / 86400) if seconds_late > 60 * self.grace_minutes else 0

    def penalty(self, score: float, seconds_late: float) -> float:
        percent = min(self.days(seconds_late) * self.percent_per_day, self.max_percent)
        return round(max(score, 0) * percent / 100, 2)


@dataclass(frozen=True)
class Assignment:
    name: str  # also its name in nbgrader
    steps: tuple[int, ...]
    released: tuple[int, ...] = ()  # lessons whose reference is in its starter
    due: datetime | None = None
    extensions: dict[str, datetime] = field(default_factory=dict)  # by any id of the student's
    is_planned: bool = False  # it is an [[assignment]] of minne.toml
    is_one_of_several: bool = False
    has_oral: bool = False  # the last one has
    # For each of its lessons that is released, the assignments that release it.
    released_in: dict[int, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings:
    points: dict[str, float]  # by task
    zone: tzinfo = timezone.utc
    due: datetime | None = None
    late: LatePolicy = LatePolicy()
    extensions: dict[str, datetime] = field(default_factory=dict)
    limits: Limits = Limits()
    course: str = "minne"
    exchange: str = ""
    assignments: tuple[Assignment, ...] = ()
    oral: float = 0  # its points
    course_rubrics: dict[str, tuple[tuple[float, str], ...]] = field(default_factory=dict)


def _or(fix: str) -> WrapValidator:
    """Say how to mend a value, in place of what pydantic says is wrong with it."""

    def validate(value: Any, handler: Any) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise PydanticCustomError("fix", fix, {"value": str(value)}) from None

    return WrapValidator(validate)


def _from(low: float, high: float) -> Any:
    number = Annotated[float, Field(strict=True, ge=low, le=high)]
    return Annotated[number, _or(f"must be a number from {low} to {high}, unquoted.")]


def _end_of_day(value: Any) -> str:
    return (text := str(value).strip()) + "T23:59:59" * (len(text) <= 10)


Percent, Amount, Limit = _from(0, 100), _from(0, 10_000), _from(0.1, 1_000_000)
Moment = Annotated[
    datetime,
    BeforeValidator(_end_of_day),
    _or("must be a date and time, such as 2027-03-04 23:59:00. Put an id in double quotes."),
]
Text = Annotated[str, Field(pattern=r"\S"), _or("must be a text in double quotes.")]
Zone = Annotated[ZoneInfo, _or('"{value}" is unknown: use one like "Europe/Stockholm".')]
Name = Annotated[
    str,
    Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$"),
    _or('must be letters and digits without a space, in double quotes, such as "week1".'),
]


def _lessons(value: Any) -> tuple[int, ...]:
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return () if text in ("", "none") else lessons.from_text(text)


Lessons = Annotated[
    tuple[int, ...], BeforeValidator(_lessons), _or(f"must be in double quotes: {lessons.ADVICE}")
]


def _section(**keys: Any) -> Any:
    return TypedDict("Section", keys, total=False)  # type: ignore[operator]


SECTIONS = {
    "late": {"percent_per_day": Percent, "max_percent": Percent, "grace_minutes": Amount},
    "points": dict.fromkeys([*(key.strip('"') for key in POINT_KEYS), *QUESTIONS], Amount),
    "limits": dict.fromkeys(vars(Limits()), Limit),
    "exchange": {"course": Text, "folder": Text},
}
TOP_KEYS = {
    "format": Annotated[Literal[1], _or("must be 1. If a newer Minne wrote it, upgrade Minne.")],
    "due": Moment,
    "timezone": Zone,
}
_sections = {name: _section(**keys) for name, keys in SECTIONS.items()}
Extensions = dict[str, Moment]
ASSIGNMENT_KEYS = {"name": Name, "lessons": Lessons, "release": Lessons, "due": Moment}
ASSIGNMENT_KEYS |= {"extensions": Extensions}
_Assignment = _section(**ASSIGNMENT_KEYS)
_File = _section(
    **TOP_KEYS,
    **_sections,
    extensions=Extensions,
    assignment=list[_Assignment],  # type: ignore[valid-type]
)
FILE = TypeAdapter(with_config(extra="forbid")(_File))


def read_settings(path: Path) -> Settings:
    try:
        return parse_settings(decoded(path.read_bytes()).text if path.exists() else "")
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def as_toml(text: str) -> str:
    lines = text.replace("\xa0", " ").replace("\r\n", "\n").replace("\r", "\n").split("\n")
    # Unquoted, TOML takes the task 5.2 for a table 5 with a key 2.
    return "\n".join(re.sub(r"^\s*(\d+\.\d+)(?=\s*=)", r'"\1"', line) for line in lines)


def parse_settings(text: str) -> Settings:
    text = as_toml(text)
    try:
        return _settings(FILE.validate_python(tomli.loads(text)))
    except tomli.TOMLDecodeError as error:
        line = text.split("\n")[error.lineno - 1].strip()
        raise UserError(
            f"cannot read `{line}`: {error}. Write each key "
            'once, as key = 12.5, key = "text" or key = 2027-03-04 23:59:00.'
        ) from None
    except ValidationError as error:
        raise UserError(_explained(error.errors()[0])) from None


def _explained(error: ErrorDetails) -> str:
    *section, key = (part for part in error["loc"] if isinstance(part, str))
    name = ".".join([*section, key])
    if name == "assignment":
        return "assignment is a list of sections: start each with [[assignment]], in two brackets."
    if error["type"] == "dict_type":
        return f"{name} is a section: write [{name}] on a line of its own."
    if error["type"] == "fix":
        return f"{name} {error['msg']}"
    sections = SECTIONS | {"assignment": ASSIGNMENT_KEYS}
    keys = sections[section[0]] if section else _File.__annotations__
    homes = [f"under [{name}]" for name, known in SECTIONS.items() if key in known]
    homes += ["above the first [section]"] if key in TOP_KEYS else []
    close = difflib.get_close_matches(key.lower(), keys, 1)
    fix = f"Did you mean {close[0]}?" if close else f"Use one of {', '.join(keys)}."
    return f"{name} is no setting. {f'Move it {homes[0]}.' if homes else fix}"


def _settings(top: dict[str, Any]) -> Settings:
    zone, extensions = top.get("timezone"), top.get("extensions", {})

    def placed(key: str, moment: datetime) -> datetime:
        if not (moment.tzinfo or zone):
            raise UserError(f'{key} has no time zone: add timezone = "Europe/Stockholm", or yours.')
        return moment.replace(tzinfo=moment.tzinfo or zone)

    due = placed("due", top["due"]) if "due" in top else None
    assignments = tuple(_assignment(table, placed) for table in top.get("assignment", []))
    _refuse_equal_names(assignments)
    first = next((one for one in assignments if one.name == kit.ASSIGNMENT), None)
    if extensions and assignments and not (first or due):
        raise UserError("Put each extension under [assignment.extensions], below its assignment.")
    if extensions and (not (due or (first and first.due)) or "due" in extensions):
        raise UserError("[extensions] needs a due date. Move it above the first [section].")
    dues = [moment for moment in (due, *(one.due for one in assignments)) if moment]
    return Settings(
        points=_points(top.get("points", {})),
        zone=zone or (dues[0].tzinfo if dues else None) or timezone.utc,
        due=due,
        late=LatePolicy(**top.get("late", {})),
        extensions={id: placed(f"extensions.{id}", moment) for id, moment in extensions.items()},
        limits=Limits(**top.get("limits", {})),
        course=top.get("exchange", {}).get("course", "minne"),
        exchange=top.get("exchange", {}).get("folder", ""),
        assignments=assignments,
        oral=top.get("points", {}).get(ORAL, 0),
        course_rubrics={id: question(id).rubric for id in (*QUESTIONS, ORAL)},
    )


def _assignment(table: dict[str, Any], placed: Callable[[str, datetime], datetime]) -> Assignment:
    if not (table.get("name") and table.get("lessons")):
        raise UserError('Each [[assignment]] needs a name and lessons, such as lessons = "1-3".')
    name, extensions = table["name"], table.get("extensions", {})
    if misplaced := extensions.keys() & ASSIGNMENT_KEYS.keys():
        raise UserError(f"{name}: move {min(misplaced)} above [assignment.extensions].")
    if extensions and "due" not in table:
        raise UserError(f"{name} has extensions, so it needs a due date.")
    return Assignment(
        name,
        table["lessons"],
        table.get("release", ()),
        placed(f"{name}'s due", table["due"]) if "due" in table else None,
        {id: placed(f"extensions.{id}", moment) for id, moment in extensions.items()},
        is_planned=True,
    )


def _refuse_equal_names(assignments: Sequence[Assignment]) -> None:
    taken = {TERM}
    for name in (assignment.name for assignment in assignments):
        if name.casefold() in taken:
            raise UserError(f'The name "{name}" is taken. Give that [[assignment]] another.')
        taken.add(name.casefold())


def _points(chosen: dict[str, float]) -> dict[str, float]:
    """A task's own number counts first. Its step's other tasks share the rest, in proportion."""
    points = {id: chosen.get(id, task.points) for id, task in ALL_TASKS.items()}
    points[WRITTEN.id] = chosen.get("written", points[WRITTEN.id])
    for step in (step for step in STEPS if f"step{step}" in chosen):
        free = [task for task in tasks_of(step) if task.id not in chosen]
        left = round(chosen[f"step{step}"] - sum(chosen.get(t.id, 0) for t in tasks_of(step)), 2)
        if left < 0 or (left and not free):
            raise UserError(f"points.step{step} is not the sum of its tasks. Remove or change it.")
        share = left / (sum(task.points for task in free) or 1)
        for task in free:  # the last takes what rounding leaves
            points[task.id] = max(0, round(left if task is free[-1] else task.points * share, 2))
            left -= points[task.id]
    return points
