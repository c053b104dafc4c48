"""The picture of lesson 7."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from minne_lab.checking.plain_data import plain
from minne_lab.pictures.canvas import Canvas, Picture, drawing
from minne_lab.pictures.conversation import QUESTIONS, TURNS

COLUMNS = {"recall": 344, "search": 418}


@drawing
def evidence(disk_memory: Any, k: int = 3) -> Picture:
    """For each question on the conversation, whether recall and search bring up its answer."""
    canvas, y = Canvas(f"Is the answer among your top {k}?"), 32
    totals = dict.fromkeys(COLUMNS, 0)
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        closing(disk_memory(str(Path(folder, "memory.db")))) as memory,
    ):
        for session, text in TURNS:
            memory.remember(session, text)
        for kind, questions in QUESTIONS.items():
            canvas.label(16, y := y + 32, kind, "blue")
            before = dict(totals)
            for question, sign in questions.items():
                canvas.text(16, y := y + 26, question, room=324)
                for method, x in COLUMNS.items():
                    hits = plain(getattr(memory, method)(question, k))
                    found = any(sign in one["text"] for one in hits)
                    totals[method] += found
                    canvas.chip(x, y, 66, "found" if found else "missed", "mint" * found)
            gains = (f"{method} {totals[method] - before[method]}" for method in COLUMNS)
            canvas.words.append(f"{kind}: {', '.join(gains)}, of {len(questions)}.")
    canvas.line(f"M16 {y + 16}H484")
    canvas.label(16, y + 66, "The conversation and its questions are model-written.")
    for method, x in COLUMNS.items():
        total = f"{totals[method]} of {sum(map(len, QUESTIONS.values()))}"
        canvas.text(x + 8, 62, method, "blue")
        canvas.label(x + 8, y + 38, total, "ink")
        canvas.words.append(f"{method} found {total}.")
    return canvas.picture(y + 84)
