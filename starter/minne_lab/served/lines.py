"""Notes as the assistant gets them: one line of JSON each."""

import json
import re
from typing import Any

Note = dict[str, Any]

SHOWN = 700  # characters of a long note
AROUND_A_TEXT = 130  # about what the rest of a line takes


def size_of(note: Note) -> int:
    return min(len(note["text"]), SHOWN) + AROUND_A_TEXT


def cut(note: Note, start: int = 0) -> Note:
    """A long note with only a part of its text."""
    if len(note["text"]) <= SHOWN:
        return note
    return note | {"text": note["text"][start : start + SHOWN], "cut": "read(id) gives all of it"}


def start_around(query: str, text: str) -> int:
    """Where to cut, so as to show that word of the query which is rarest in the text."""
    lower = text.lower()
    held = [word for word in re.findall(r"\w+", query.lower()) if word in lower]
    if not held:
        return 0
    rarest = min(held, key=lambda word: (lower.count(word), -len(word)))
    return max(lower.find(rarest) - SHOWN // 2, 0)


def as_lines(notes: list[Note], last: Note | None = None, mark_newest: bool = False) -> str:
    """`last` is a line about the result as a whole."""
    lines = [{"id": note["id"], "episode": note["id"], **note} for note in notes]
    if lines and mark_newest:
        max(lines, key=lambda line: line["id"])["newest"] = True
    if last:
        lines.append(last)
    return "\n".join(json.dumps(line, ensure_ascii=False) for line in lines) or "No notes."
