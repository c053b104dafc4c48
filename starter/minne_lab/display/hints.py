"""Hints, given one at a time."""

import textwrap

from minne_lab.display import cards
from minne_lab.steps import ALL_TASKS


def hint(task_id: str, count: int = 1) -> None:
    """Show a task's first `count` hints. In a notebook the others are a click away."""
    task_id = str(task_id)
    if task_id not in ALL_TASKS:
        print(f"There is no task {task_id}. Try one of {', '.join(ALL_TASKS)}.")
        return
    hints, count = ALL_TASKS[task_id].hints, max(count, 1)
    lines = [f'For the next one: hint("{task_id}", {count + 1})'] if count < len(hints) else []
    html = ""
    for number, text in reversed(list(enumerate(hints, 1))):
        label = f"Hint {number} of {len(hints)}"
        if number > count:
            html = cards.folded(cards.bold(label), cards.prose(text) + html)
        else:
            html = cards.row(cards.bold(label)) + cards.prose(text) + html
            lines.insert(0, textwrap.fill(f"{label}: {text}", 88, subsequent_indent="  "))
    cards.present("\n".join(lines), cards.card(cards.BLUE, html))
