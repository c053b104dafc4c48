"""Find the written answer, wherever in the last notebook the student put it."""

import html
from collections.abc import Iterable
from functools import cache
from itertools import dropwhile, takewhile

from minne_grader import kit
from minne_lab.reading.documents import Cell, read_documents
from minne_lab.reading.work import Work
from minne_lab.steps import STEPS, WRITTEN

BLANK = "YOUR ANSWER HERE"
# Formgrader renders Markdown and HTML unfiltered. Inside this, a student's text stays text.
OPENING, CLOSING = '<pre style="white-space: pre-wrap; word-break: normal">\n', "\n</pre>"


def written_answer(work: Work) -> str:
    """Its own cell and new prose right under it. Failing that, any new prose."""
    if WRITTEN.step not in work.answers:
        return ""
    cells = work.answers[WRITTEN.step].code.document.cells
    from_own = dropwhile(lambda cell: cell.id != WRITTEN.cell_id, cells)
    return _text(takewhile(_is_students, from_own)) or _text(filter(_is_students, cells))


def _is_students(cell: Cell) -> bool:
    is_new_prose = cell.kind != "code" and cell.source.strip() not in _lesson_prose()
    return cell.id == WRITTEN.cell_id or is_new_prose


def _text(cells: Iterable[Cell]) -> str:
    parts = []
    for text in (cell.source.strip() for cell in cells):
        if text.startswith(OPENING) and text.endswith(CLOSING):
            parts.append(html.unescape(text[len(OPENING) : -len(CLOSING)]))
        else:
            parts.append(text.replace(BLANK, "").strip())
    return "\n\n".join(dict.fromkeys(filter(None, parts)))


def as_markdown(text: str) -> str:
    return OPENING + html.escape(text) + CLOSING if text else BLANK


@cache
def _lesson_prose() -> set[str]:
    names = [f"{step.notebook}.ipynb" for step in STEPS.values()]
    documents = [d for n in names for d in read_documents(n, (kit.STARTER / n).read_bytes())]
    return {cell.source.strip() for document in documents for cell in document.cells}
