"""Bring the derived files up to date, unless the course is incomplete."""

import json
from collections.abc import Iterable

from minne_grader.authoring import starter
from minne_grader.building.completeness import gaps, wrong_marks
from minne_grader.building.signing import signed
from minne_grader.engine.model import Files
from minne_grader.mistakes.diagnosis import SIGNATURES
from minne_lab.reading.documents import read_documents
from minne_lab.reading.lessons import LESSON_LINES, fingerprint, lesson_lines
from minne_lab.tasks import CourseError


def build(check_only: bool) -> list[str]:
    """Returns the names of the files that were out of date."""
    _refuse(gaps())
    files = starter.starter_files()
    lessons = {name: data for name, data in files.items() if name.endswith(".ipynb")}
    _refuse(wrong_marks(lessons))
    stale, lines = [], _lesson_lines(lessons, files["README.md"].decode())
    for path, data in {SIGNATURES: signed(), LESSON_LINES: lines}.items():
        if not path.exists() or path.read_bytes() != data:
            stale.append(path.name)
            if not check_only:
                path.write_bytes(data)
    return stale + starter.build(check_only)


def _refuse(problems: Iterable[str]) -> None:
    if found := list(problems):
        raise CourseError(*found)


def _lesson_lines(lessons: Files, readme: str) -> bytes:
    cells = (c for name, data in lessons.items() for c in read_documents(name, data)[0].cells)
    texts = [readme, *(cell.source for cell in cells)]
    lines = {fingerprint(line) for text in texts for line in text.split("\n")}
    return json.dumps({"format": 1, "lines": sorted(lines | lesson_lines())}).encode() + b"\n"
