"""Find the written answer, wherever in its notebook or file the student put it."""

import re
from collections.abc import Iterable
from itertools import dropwhile, takewhile

from minne_lab.reading.documents import Cell, Document
from minne_lab.reading.lessons import is_lesson_line
from minne_lab.reading.work import Work
from minne_lab.steps import WRITTEN

BLANK = "YOUR ANSWER HERE"
# In a Python file, it is in the comments or the docstring that follow a mention of it.
HEADING = rf"(?im)^(#|\"\"\"\s*).{{0,40}}(\b{re.escape(WRITTEN.id)}\b|written answer).*"
CELL_MARK = re.compile(r"# ?(In ?\[.*\]:|%%.*|[+-]( .*=.*)?)")


def written_answer(work: Work) -> str:
    if WRITTEN.step not in work.answers:
        return ""
    versions = [work.answers[WRITTEN.step], *(r.answer for r in work.others.get(WRITTEN.step, []))]
    return next(filter(None, (_in_document(one.code.document) for one in versions)), "")


def _in_document(document: Document) -> str:
    """Its own cell and new prose right under it. Failing that, any new prose, or comments."""
    if document.is_script and len(document.cells) == 1:
        return _in_comments(document.cells[0].source)
    cells = document.cells
    from_own = dropwhile(lambda cell: cell.id != WRITTEN.cell_id, cells)
    below = takewhile(lambda cell: cell.id == WRITTEN.cell_id or _new_prose(cell), from_own)
    last = dropwhile(lambda cell: f"Task {WRITTEN.id}" not in cell.source, cells)
    code = "\n".join(cell.source for cell in last if cell.kind == "code")
    return _text(below) or _text(cells) or _comments(code)


def _in_comments(script: str) -> str:
    if not (heading := re.search(HEADING, script)):
        return ""
    return _comments(script[heading.start() :])


def _comments(code: str) -> str:
    """New comments and texts in triple quotes that stand by themselves."""
    comments = [
        line for line in code.split("\n") if line[:1] == "#" and not CELL_MARK.fullmatch(line)
    ]
    own = [c[1:].strip() for c in comments if not is_lesson_line(c) and not is_lesson_line(c[1:])]
    own += re.findall(r'(?ms)^"""\s*(.*?)\s*"""', code)
    # A heading of the student's own, with nothing after it, is no answer.
    return "" if sum(len(line.split()) for line in own) < 6 else "\n".join(own)


def _text(cells: Iterable[Cell]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, map(_new_prose, cells))))


def _new_prose(cell: Cell) -> str:
    text = cell.source.replace(BLANK, "").strip()
    if cell.id == WRITTEN.cell_id or cell.kind == "code":
        return text if cell.id == WRITTEN.cell_id else ""
    lines = [line for line in text.split("\n") if line.strip()]
    new = [line for line in lines if not is_lesson_line(line)]
    return text if 2 * len(new) > len(lines) else "\n".join(new)
