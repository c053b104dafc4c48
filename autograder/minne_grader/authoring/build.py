"""Bring the derived files up to date, unless the course is incomplete."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from minne_grader import kit
from minne_grader.authoring.completeness import gaps, wrong_marks
from minne_grader.authoring.signatures import signature_files
from minne_grader.disk import write_file
from minne_grader.engine.model import Files
from minne_grader.starter import starter_files
from minne_lab.notebooks.documents import read_documents
from minne_lab.notebooks.lessons import LESSON_LINES, fingerprint, fingerprints_in
from minne_lab.tasks import CourseError


def build(check_only: bool) -> list[str]:
    """Returns the names of the files that were out of date."""
    _refuse(gaps())
    files = starter_files()
    _refuse(wrong_marks({name: data for name, data in files.items() if name.endswith(".ipynb")}))
    wanted = {kit.STARTER / name: data for name, data in files.items()}
    wanted |= dict(_lesson_lines(files)) | signature_files()
    stale = [
        path for path, data in wanted.items() if not path.exists() or path.read_bytes() != data
    ]
    left_over = sorted({*kit.STARTER.glob("*.ipynb")} - wanted.keys())
    if not check_only:
        for path in stale:
            write_file(path, wanted[path])
        for path in left_over:
            path.unlink()
    return [path.name for path in (*stale, *left_over)]


def _refuse(problems: Iterable[str]) -> None:
    if found := list(problems):
        raise CourseError(*found)


def _lesson_lines(starter: Files) -> Iterator[tuple[Path, bytes]]:
    """A file for each lesson and a line for each line, so that branches merge."""
    for name, data in starter.items():
        cells = [cell.source for document in read_documents(name, data) for cell in document.cells]
        lines = "\n".join(cells or [data.decode()]).split("\n")
        path = LESSON_LINES / f"{Path(name).stem}.txt"
        known = {*map(fingerprint, lines), *(fingerprints_in(path) if path.exists() else ())}
        yield path, "".join(f"{one}\n" for one in sorted(known)).encode()
