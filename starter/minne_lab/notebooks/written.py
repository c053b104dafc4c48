"""Gather all that may be the written answer. Which part is the answer is the marker's to see."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, groupby
from pathlib import PurePosixPath
from typing import Literal, get_args

import minne_lab
from minne_lab.notebooks.documents import Cell, Document
from minne_lab.notebooks.lessons import is_lesson_line
from minne_lab.notebooks.work import Work
from minne_lab.steps import WRITTEN

# After the question; in a file that is no lesson; before the question or in another lesson.
Where = Literal["in place", "apart", "elsewhere"]

BLANK = "YOUR ANSWER HERE"
MOST_SHOWN = 100_000  # characters
CUT_OFF = "[Cut off here. The rest is in the hand-in.]"
SENTENCE = 6  # words; a shorter comment or string is taken for a part of the code
QUESTION = re.compile(rf"Task {re.escape(WRITTEN.id)} · ")
# How nbconvert and jupytext write a notebook's prose and cells in a Python file.
COMMENT = re.compile(r"[ \t]*# ?")
CELL_MARK = re.compile(
    r'"""|# ?(In ?\[.*\]:|%%( .*)?|[+-]( .*=.*)?|!/.*|coding.*)|"""My Minne answers\..*'
)
LAB_CALL = re.compile(rf"({'|'.join(minne_lab.__all__)})\([^()]{{0,40}}\)")
# Not Python's tokenizer, which stops at a syntax error.
COMMENTS_OR_STRING = re.compile(
    r"(?m)(?P<comments>(?:^[ \t]*#.*\n?)+|#.*)"
    r"""|(?P<long>"{3}|'{3})(?P<lines>[\s\S]*?)(?:(?P=long)|\Z)"""
    r"""|(?P<quote>["'])(?P<line>(?:\\.|[^\\\n])*?)(?:(?P=quote)|\\?$)"""
)
# A mend that was made with Minne 1 holds the answer in this form.
WRAPPED = re.compile(r'<pre style="white-space: pre-wrap; word-break: normal">\n([^<]*)\n</pre>')


@dataclass(frozen=True)
class Passage:
    file: str
    text: str  # Markdown, unless it is code
    where: Where
    is_code: bool = False

    @property
    def is_prose(self) -> bool:
        return not self.is_code or bool(_prose_in(self.text)) or "%%markdown" in self.text


def written_answer(work: Work) -> str:
    """Notes in other places are shown only where there is no prose in the answer's place."""
    found = _passages(work)
    has_answer = any(p.where == "in place" and not p.is_code for p in found)
    return shown(p for p in found if p.where != "elsewhere" or not has_answer)


def in_its_place(work: Work) -> list[Passage]:
    """What a learner has written after the question. An export beside the notebook may be old."""
    home = _home(work)
    own = {d.name for d in work.documents if not d.is_script or d is home}
    return [p for p in _passages(work) if p.where == "in place" and p.file in own and p.is_prose]


def shown(found: Iterable[Passage]) -> str:
    """As one text, which names each place but the answer's own."""
    parts: list[str] = []
    for (file, where), own in groupby(found, lambda passage: (passage.file, passage.where)):
        if parts or where != "in place":
            place = "Elsewhere in" if where == "elsewhere" else "In"
            parts.append(f"**[{place} `{PurePosixPath(file).name}`]**")
        parts += [f"~~~~~\n{p.text}\n~~~~~" if p.is_code else p.text for p in own]
    text = "\n\n".join(parts)
    return text if len(text) <= MOST_SHOWN else f"{text[:MOST_SHOWN]}\n\n{CUT_OFF}"


def _home(work: Work) -> Document | None:
    return answer.code.document if (answer := work.answers.get(WRITTEN.step)) else None


def _passages(work: Work) -> list[Passage]:
    """Those of the graded file first. A passage that another file repeats comes once."""
    home, found = _home(work), list[Passage]()
    for document in sorted(work.documents, key=lambda document: document is not home):
        is_graded = any(document is answer.code.document for answer in work.answers.values())
        where: Where = "elsewhere" if is_graded or document.step else "apart"
        found += _in_document(document, "in place" if document is home else where)
    found += [Passage(name, _own_text(text), "apart") for name, text in work.texts.items()]
    distinct: dict[str, Passage] = {}
    for passage in sorted(found, key=lambda passage: get_args(Where).index(passage.where)):
        distinct.setdefault(" ".join(passage.text.split()), passage)
    return [passage for words, passage in distinct.items() if words]


def _in_document(document: Document, where: Where) -> Iterator[Passage]:
    """`where` is the document's place if it does not hold the question."""
    cells = list(_split_at_question(document))
    after = list(dropwhile(lambda cell: not _is_question(cell), cells))
    yield from (_passage(document.name, cell) for cell in after)
    where = "elsewhere" if after else where
    for cell in cells[: len(cells) - len(after)]:
        if cell.kind != "code":
            yield Passage(document.name, _own_text(cell.source), where)
        elif document.is_script or where != "elsewhere":
            yield Passage(document.name, _prose_in(cell.source), where)


def _split_at_question(document: Document) -> Iterator[Cell]:
    """A Python file is one cell."""
    for cell in document.cells:
        if document.is_script and not cell.id and (found := QUESTION.search(cell.source)):
            at = cell.source.rfind("\n", 0, found.start()) + 1
            yield from (Cell(0, "code", part) for part in (cell.source[:at], cell.source[at:]))
        else:
            yield cell


def _is_question(cell: Cell) -> bool:
    return cell.id == WRITTEN.cell_id or QUESTION.search(cell.source) is not None


def _passage(file: str, cell: Cell) -> Passage:
    if cell.id == WRITTEN.cell_id:
        return Passage(file, unwrapped(cell.source), "in place")
    if cell.kind != "code":
        return Passage(file, _own_text(cell.source), "in place")
    lines = [line for line in cell.source.replace(BLANK, "").split("\n") if not _is_given(line)]
    if all(COMMENT.match(line) for line in lines if line.strip()):
        return Passage(file, _tidy(map(_uncommented, lines)), "in place")
    return Passage(file, _tidy(lines), "in place", is_code=True)


def unwrapped(own_cell: str) -> str:
    return WRAPPED.sub(lambda found: html.unescape(found[1]), own_cell).replace(BLANK, "").strip()


def _own_text(prose: str) -> str:
    text = prose.replace(BLANK, "").strip()
    lines = [line for line in text.split("\n") if line.strip()]
    new = [line for line in lines if not is_lesson_line(line)]
    return text if 2 * len(new) > len(lines) else "\n".join(new)


def _is_given(line: str) -> bool:
    """A line of the lesson, perhaps with its # added or taken away, or a call of the lab."""
    bare = _uncommented(line).strip()
    is_lessons = any(map(is_lesson_line, (line, bare, f"# {bare}")))
    is_ours = CELL_MARK.fullmatch(line.strip()) or LAB_CALL.fullmatch(bare)
    return bool(bare and (is_lessons or is_ours))


def _prose_in(code: str) -> str:
    """The comments at the margin, and any other comment or string that is a sentence long."""
    own = [not _is_given(line) for line in code.split("\n")]
    blocks, number, counted = [], 0, 0
    for found in COMMENTS_OR_STRING.finditer(code):
        number, counted = number + code.count("\n", counted, found.start()), found.start()
        lines = (found["comments"] or found["lines"] or found["line"] or "").split("\n")
        lines = [line for at, line in enumerate(lines, number) if own[at]]
        text = _tidy(map(_uncommented, lines) if found["comments"] else lines).replace(BLANK, "")
        is_at_margin = found[0][0] == "#" and code[counted - 1 : counted] in ("", "\n")
        blocks += [text] if is_at_margin or len(text.split()) >= SENTENCE else []
    prose = "\n\n".join(filter(None, blocks))
    return prose if len(prose.split()) >= SENTENCE else ""


def _uncommented(line: str) -> str:
    return line[mark.end() :] if (mark := COMMENT.match(line)) else line


def _tidy(lines: Iterable[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip("\n")
