"""Read minne.toml. Every mistake names its key and the fix."""

import difflib
import math
import re
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from datetime import date, datetime, time, timezone, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import tomli

from minne_grader.errors import UserError
from minne_grader.limits import Limits
from minne_lab.reading.documents import decode
from minne_lab.steps import STEPS, TASKS, WRITTEN

FORMAT = 1
TEMPLATE = """\
# Settings of this class. All are optional: remove the # to use one, then run `minne grade` again.
format = 1

# due = 2027-03-04 23:59:00
# timezone = "Europe/Stockholm"  # of the dates here, and of hand-in times that have no zone

[late]
# percent_per_day = 10  # of the student's total, for each day that has begun
# max_percent = 50
# grace_minutes = 15

[extensions]  # a student's id, as in grades.csv, and their own due date
# "sample-student" = 2027-03-08 23:59:00

[points]
# step1 = 15
# step2 = 10
# step3 = 20
# step4 = 25
# step5 = 15
# step6 = 15
# written = 10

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
class Settings:
    points: dict[str, float]  # by task
    zone: tzinfo = timezone.utc
    due: datetime | None = None
    late: LatePolicy = LatePolicy()
    extensions: dict[str, datetime] = field(default_factory=dict)
    limits: Limits = Limits()
    course: str = "minne"
    exchange: str = ""


def read_settings(path: Path) -> Settings:
    text = decode(path.read_bytes())[0] if path.exists() else ""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    try:
        return _settings(tomli.loads(text))
    except tomli.TOMLDecodeError as error:
        at = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1] if at else text.strip().rpartition("\n")[2]
        raise UserError(
            f"{path}: cannot read `{line.strip()}`: {error}. Write each key once, as "
            'key = 12.5, key = "text" or key = 2027-03-04 23:59:00.'
        ) from None
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _settings(top: dict[str, Any]) -> Settings:
    if top.get("format", FORMAT) != FORMAT:
        raise UserError(f"format must be {FORMAT}. If a newer Minne wrote it, upgrade Minne.")
    _known("", top, (*TOP_KEYS, *SECTIONS))
    for name, keys in SECTIONS.items():
        if not isinstance(top.setdefault(name, {}), dict):
            raise UserError(f"{name} is a section: write [{name}] on a line of its own.")
        _known(f"{name}.", top[name], keys or top[name].keys() - set(TOP_KEYS))
    zone = _zone(top["timezone"]) if "timezone" in top else None
    due = _moment("due", top["due"], zone) if "due" in top else None
    if top["extensions"] and not due:
        raise UserError("[extensions] needs a due date: set due above the first [section].")
    for key, value in top["exchange"].items():
        if not isinstance(value, str) or not value.strip():
            raise UserError(f"exchange.{key} must be a text in double quotes.")
    return Settings(
        points=_points(_numbers("points", top["points"], 0, 10_000)),
        zone=zone or (due and due.tzinfo) or timezone.utc,
        due=due,
        late=LatePolicy(**_numbers("late", top["late"], 0, 100, grace_minutes=10_000)),
        extensions={
            id: _moment(f"extensions.{id}", v, zone) for id, v in top["extensions"].items()
        },
        limits=Limits(**_numbers("limits", top["limits"], 0.1, 1_000_000)),
        course=top["exchange"].get("course", "minne"),
        exchange=top["exchange"].get("folder", ""),
    )


TOP_KEYS = ("format", "due", "timezone")
SECTIONS = {
    "late": [setting.name for setting in fields(LatePolicy)],
    "extensions": [],  # any student
    "points": [*(f"step{number}" for number in STEPS), "written"],
    "limits": [setting.name for setting in fields(Limits)],
    "exchange": ["course", "folder"],
}


def _known(prefix: str, table: dict[str, Any], keys: Collection[str]) -> None:
    for key in table.keys() - set(keys):
        homes = [f"under [{name}]" for name, known in SECTIONS.items() if key in known]
        homes += ["above the first [section]"] if key in TOP_KEYS else []
        close = difflib.get_close_matches(key.lower(), keys, 1)
        fix = f"Did you mean {close[0]}?" if close else f"Use one of {', '.join(keys)}."
        raise UserError(f"{prefix}{key} is no setting. {f'Move it {homes[0]}.' if homes else fix}")


def _numbers(section: str, table: dict[str, Any], low: float, high: float, **highs: float) -> Any:
    for key, value in table.items():
        most = highs.get(key, high)
        if type(value) not in (int, float) or not low <= value <= most:
            raise UserError(f"{section}.{key} must be a number from {low} to {most}, unquoted.")
    return table


def _zone(name: Any) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, TypeError, OSError):
        raise UserError(f'timezone "{name}" is unknown: use one like "Europe/Stockholm".') from None


def _moment(key: str, value: Any, zone: tzinfo | None) -> datetime:
    if isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value := value.strip()):
        try:
            kind = date if len(value) == 10 else datetime
            value = kind.fromisoformat(value.replace("Z", "+00:00"))
        except ValueError:
            value = None
    if isinstance(value, dict):
        raise UserError(f"{key}: put an id that holds a dot in double quotes.")
    if not isinstance(value, date):
        raise UserError(f"{key} must be a date and time, such as 2027-03-04 23:59:00.")
    moment = value if isinstance(value, datetime) else datetime.combine(value, time(23, 59, 59))
    if not (moment.tzinfo or zone):
        raise UserError(f'{key} has no time zone: add timezone = "Europe/Stockholm", or yours.')
    return moment.replace(tzinfo=moment.tzinfo or zone)


def _points(chosen: dict[str, float]) -> dict[str, float]:
    """A step's tasks keep their proportions. Its last task takes what rounding leaves."""
    points = {WRITTEN.id: chosen.get("written", WRITTEN.points)}
    for step in STEPS:
        *tasks, last = (task for task in TASKS.values() if task.step == step)
        usual = sum(task.points for task in (*tasks, last))
        wanted = chosen.get(f"step{step}", usual)
        points |= {task.id: round(task.points * wanted / usual, 2) for task in tasks}
        points[last.id] = max(0, round(wanted - sum(points[task.id] for task in tasks), 2))
    return points
