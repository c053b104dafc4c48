"""Hints, given one at a time."""

import textwrap
from collections import Counter

from minne_lab.steps import ALL_TASKS

HINTS = {id: task.hints for id, task in ALL_TASKS.items()}

_asked: Counter[str] = Counter()


def hint(task_id: str) -> None:
    """Print one more hint for a task, after those that were shown before."""
    task_id = str(task_id)
    if task_id not in HINTS:
        print(f"There is no task {task_id}. Try one of {', '.join(HINTS)}.")
        return
    hints = HINTS[task_id]
    _asked[task_id] += 1
    for number, text in enumerate(hints[: _asked[task_id]], 1):
        print(textwrap.fill(f"Hint {number} of {len(hints)}: {text}", 88, subsequent_indent="  "))
    if _asked[task_id] < len(hints):
        print("Run this again for the next one.")
