"""Tell the lessons' own lines from what a student wrote."""

import json
import re
import zlib
from functools import cache
from pathlib import Path

# `minne build` adds to this and never takes away, since students hold earlier wordings too.
LESSON_LINES = Path(__file__).with_name("lesson_lines.json")
POINTS_LINE = re.compile(r"\*+([\d.]+ (minutes|points?)\b.*|Not graded in this class)\*")
NO_SUCH_FILE = "The student handed in no file of this name. What they handed in lies beside it."
README_ROW = re.compile(r"\| \[\w+\]\(\w+\.ipynb\) \|.*\d.*\|")  # it has a class's own points


def is_lesson_line(line: str) -> bool:
    has_points = POINTS_LINE.fullmatch(line.strip()) or README_ROW.fullmatch(line.strip())
    return fingerprint(line) in lesson_lines() or has_points is not None or line == NO_SUCH_FILE


def fingerprint(line: str) -> int:
    return zlib.crc32(" ".join(line.split()).encode())


@cache
def lesson_lines() -> frozenset[int]:
    return frozenset(json.loads(LESSON_LINES.read_bytes())["lines"])
