"""Find the written answer, wherever in its notebook the student put it."""

import json
import re
import zlib
from collections.abc import Iterable
from functools import cache
from itertools import dropwhile, takewhile
from pathlib import Path

from minne_lab.reading.documents import Cell
from minne_lab.reading.work import Work
from minne_lab.steps import WRITTEN

BLANK = "YOUR ANSWER HERE"
# `minne build` adds to this and never takes away, since students hold earlier wordings too.
LESSON_LINES = Path(__file__).with_name("lesson_lines.json")
POINTS_LINE = re.compile(r"\*+([\d.]+ (minutes|points?)\b.*|Not graded in this class)\*")


def written_answer(work: Work) -> str:
    """Its own cell and new prose right under it. Failing that, any new prose."""
    if WRITTEN.step not in work.answers:
        return ""
    cells = work.answers[WRITTEN.step].code.document.cells
    from_own = dropwhile(lambda cell: cell.id != WRITTEN.cell_id, cells)
    below = takewhile(lambda cell: cell.id == WRITTEN.cell_id or _new_prose(cell), from_own)
    return _text(below) or _text(cells)


def _text(cells: Iterable[Cell]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, map(_new_prose, cells))))


def _new_prose(cell: Cell) -> str:
    text = cell.source.replace(BLANK, "").strip()
    if cell.id == WRITTEN.cell_id or cell.kind == "code":
        return text if cell.id == WRITTEN.cell_id else ""
    lines = [line for line in text.split("\n") if line.strip()]
    new = [line for line in lines if not is_lesson_line(line)]
    return text if 2 * len(new) > len(lines) else "\n".join(new)


def is_lesson_line(line: str) -> bool:
    return fingerprint(line) in lesson_lines() or POINTS_LINE.fullmatch(line.strip()) is not None


def fingerprint(line: str) -> int:
    return zlib.crc32(" ".join(line.split()).encode())


@cache
def lesson_lines() -> frozenset[int]:
    return frozenset(json.loads(LESSON_LINES.read_bytes())["lines"])
