"""Find the written answer, wherever in the last notebook the student put it."""

import html
from functools import cache

from minne_grader import kit
from minne_lab.reading.documents import read_documents
from minne_lab.reading.work import Work
from minne_lab.steps import STEPS, WRITTEN

BLANK = "YOUR ANSWER HERE"
# Formgrader renders Markdown and HTML unfiltered. Inside this, a student's text stays text.
OPENING, CLOSING = '<pre style="white-space: pre-wrap">\n', "\n</pre>"


def written_answer(work: Work) -> str:
    """Its own cell, and any prose that the lesson does not have."""
    if WRITTEN.step not in work.answers:
        return ""
    parts = []
    for cell in work.answers[WRITTEN.step].code.document.cells:
        if cell.id != WRITTEN.cell_id and cell.kind == "code":
            continue
        text = cell.source.strip()
        if text.startswith(OPENING) and text.endswith(CLOSING):
            parts.append(html.unescape(text[len(OPENING) : -len(CLOSING)]))
        elif text not in _lesson_prose():
            parts.append(text.replace(BLANK, "").strip())
    return "\n\n".join(dict.fromkeys(filter(None, parts)))


def as_markdown(text: str) -> str:
    return OPENING + html.escape(text) + CLOSING if text else BLANK


@cache
def _lesson_prose() -> set[str]:
    names = [f"{step.notebook}.ipynb" for step in STEPS.values()]
    documents = [d for n in names for d in read_documents(n, (kit.STARTER / n).read_bytes())]
    return {cell.source.strip() for document in documents for cell in document.cells}
