"""Tell the lessons' own lines from what a student wrote."""

import re
import zlib
from functools import cache, lru_cache
from pathlib import Path

import minne_lab
from minne_lab.notebooks.statements import Statement, is_filler

# `minne build` adds to these and never takes away, since students hold earlier wordings too.
LESSON_LINES = Path(__file__).with_name("lesson_lines")
POINTS_LINE = re.compile(r"\*+([\d.]+ (minutes|points?)\b.*|Not graded in this class)\*")
NO_SUCH_FILE = "The student handed in no file of this name. What they handed in lies beside it."
LAB_CALL = re.compile(rf"({'|'.join(minne_lab.__all__)}|pictures\.\w+)\(")
README_ROW = re.compile(r"\| \[\w+\]\(\w+\.ipynb\) \|.*\d.*\|")  # it has a class's own points


def is_lesson_line(line: str) -> bool:
    has_points = POINTS_LINE.fullmatch(line.strip()) or README_ROW.fullmatch(line.strip())
    return fingerprint(line) in lesson_lines() or has_points is not None or line == NO_SUCH_FILE


@lru_cache(maxsize=2048)
def is_own(statement: Statement) -> bool:
    """The student wrote it, and it is more than a call of the lab."""
    if statement.node is not None and is_filler(statement.node):
        return False
    lines = [line for line in statement.source.split("\n") if line.strip()]
    return not LAB_CALL.match(statement.source) and not all(map(is_lesson_line, lines))


def fingerprint(line: str) -> str:
    return f"{zlib.crc32(' '.join(line.split()).encode()):08x}"


def fingerprints_in(path: Path) -> list[str]:
    """Git's conflict markers do no harm, since both sides are wanted."""
    return re.findall(r"(?m)^[0-9a-f]{8}$", path.read_text(errors="replace"))


@cache
def lesson_lines() -> frozenset[str]:
    return frozenset(one for path in LESSON_LINES.glob("*.txt") for one in fingerprints_in(path))
