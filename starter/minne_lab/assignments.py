"""What is due in a class that has a plan, and which lessons its instructor has released.

A starter carries one notice. The student adds each later one to their folder, as a single file.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

FORMAT = 1
ENDING = ".minne"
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


def latest_notice() -> Notice:
    """The one that has come furthest in the term. Of two that are level, the newer file."""
    own = [path for path in [Path(__file__).with_name(IN_STARTER)] if path.exists()]
    added = sorted(Path().glob(f"*{ENDING}*"), key=lambda path: path.stat().st_mtime)
    latest = Notice()
    for path in (path for path in [*own, *added] if path.is_file()):
        notice = _read(path)
        if len(notice.assignments) >= len(latest.assignments):
            latest = notice
    return latest


def _read(path: Path) -> Notice:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            print(f"{path.name} is for a newer starter. Ask your instructor for that.")
            return Notice()
        assignments = tuple(
            Assignment(one["name"], tuple(one["lessons"]), tuple(one["release"]), one["due"])
            for one in stored["assignments"]
        )
        released = {name: text.encode() for name, text in stored["released"].items()}
        return Notice(assignments, stored["points"], released)
    except (ValueError, LookupError, TypeError, AttributeError):
        print(f"{path.name} is damaged, and is passed over. Download it again.")
        return Notice()
