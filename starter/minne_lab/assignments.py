"""What is due in a class that has a plan, and which lessons its instructor has released.

A starter carries one notice. The student adds each later one to their folder, as a single file.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from minne_lab.notebooks.files import NOTICE_ENDING, is_clutter, is_notice
from minne_lab.steps import STEPS

FORMAT = 1
ENDING = NOTICE_ENDING
IN_STARTER = "assignment.json"


@dataclass(frozen=True)
class Assignment:
    name: str
    lessons: tuple[int, ...]
    release: tuple[int, ...]
    due: str  # in words; empty if it has no date


@dataclass(frozen=True)
class Notice:
    assignments: tuple[Assignment, ...] = ()  # so far, with the current one last
    points: dict[str, float] = field(default_factory=dict)
    released: dict[str, bytes] = field(default_factory=dict)  # notebooks, by name

    def named(self, name: str | None) -> Assignment | None:
        """Without a name, the current one."""
        for assignment in reversed(self.assignments):
            if name is None or assignment.name.casefold() == name.casefold():
                return assignment
        return None


def latest_notice() -> Notice:
    """The one that has come furthest in the term. Of two that are level, the newer file."""
    added = [p for p in Path().iterdir() if is_notice(p.name) and not is_clutter(p.name)]
    added = sorted(filter(Path.is_file, added), key=lambda path: path.stat().st_mtime)
    own = Path(__file__).with_name(IN_STARTER)
    latest = _read(own) if own.exists() else Notice()
    for notice in map(_read, added):
        if len(notice.assignments) >= len(latest.assignments):
            latest = notice
    return latest


def _read(path: Path) -> Notice:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] <= FORMAT:
            notice = _notice_in(stored)
            if all(step in STEPS for one in notice.assignments for step in one.lessons):
                return notice
        print(f"{path.name} is for a newer starter. Ask your instructor for that.")
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        print(f"{path.name} is damaged, and is passed over. Download it again.")
    return Notice()


def _notice_in(stored: dict[str, Any]) -> Notice:
    assignments = tuple(
        Assignment(str(one["name"]), tuple(one["lessons"]), tuple(one["release"]), str(one["due"]))
        for one in stored["assignments"]
    )
    points = {id: float(worth) for id, worth in stored["points"].items()}
    released = {name: text.encode() for name, text in stored["released"].items()}
    return Notice(assignments, points, released)
