"""Tell the lessons' own lines from what a student wrote."""

import json
import re
import zlib
from functools import cache
from pathlib import Path

# `minne build` adds to this and never takes away, since students hold earlier wordings too.
LESSON_LINES = Path(__file__).with_name("lesson_lines.json")
POINTS_LINE = re.compile(r"\*+([\d.]+ (minutes|points?)\b.*|Not graded in this class)\*")


def is_lesson_line(line: str) -> bool:
    return fingerprint(line) in lesson_lines() or POINTS_LINE.fullmatch(line.strip()) is not None


def fingerprint(line: str) -> int:
    return zlib.crc32(" ".join(line.split()).encode())


@cache
def lesson_lines() -> frozenset[int]:
    return frozenset(json.loads(LESSON_LINES.read_bytes())["lines"])
