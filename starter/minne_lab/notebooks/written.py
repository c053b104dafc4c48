"""Gather all that may be a written answer. Which part is the answer is the marker's to see."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import PurePosixPath
from typing import Literal, get_args

import minne_lab
from minne_lab.notebooks.documents import Cell, Document
from minne_lab.notebooks.lessons import is_lesson_line
from minne_lab.notebooks.work import Work
from minne_lab.steps import QUESTIONS, TASKS, WRITTEN, Task

# After the question; in a file that is no lesson; before the question or in another lesson.
Where = Literal["in place", "apart", "elsewhere"]

BLANK = "YOUR ANSWER HERE"
MOST_SHOWN = 100_000  # characters
CUT_OFF = "[Cut off here. The rest is in the hand-in.]"
SENTENCE = 6  # words; a shorter comment or string is taken for a part of the code
QUESTION_OF_CELL = {task.cell_id: id for id, task in QUESTIONS.items()}
HEADING = re.compile(r"(?P<marks>#+ )?Task (?P<id>\d+\.\w+) · ")  # of a task, in a lesson
# How a student says which question a text answers: "Task 6.3", "## 6.3" or "6.3:" begins a line.
LABEL = re.compile(
    r"(?im)^[#*_ ]*(?:(?:task|question|answer to) +|(?<=# )|(?=\d+\.\d+ *(?:[:.)*]|$)))"
    r"(\d+\.\d+)\b"
)
PLACE = re.compile(r"(?m)^\*\*\[(In|In the code of|Elsewhere in) `.*`\]\*\*$")
FENCED = re.compile(r"(?ms)^~~~~~$(.*?)^~~~~~$")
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
    question: str = ""  # the task that it answers; empty if that cannot be told
    is_from_code: bool = False  # comments and strings, which were picked out of a program

    @property
    def is_prose(self) -> bool:
        return not self.is_code or any(_picked_out(self.text)) or "%%markdown" in self.text


def written_answer(work: Work, question: Task = WRITTEN) -> str:
    """Notes in other places are shown only where there is no prose in the answer's place."""
    found = _passages(work, question)
    has_answer = any(p.where == "in place" and not p.is_code for p in found)
    return shown(p for p in found if p.where != "elsewhere" or not has_answer)


def in_its_place(work: Work, question: Task) -> list[Passage]:
    """What a learner has written after the question. An export beside the notebook may be old."""
    home = _home(work, question)
    own = {d.name for d in work.documents if not d.is_script or d is home}
    found = _passages(work, question)
    return [p for p in found if p.where == "in place" and p.file in own and p.is_prose]


def shown(found: Iterable[Passage]) -> str:
    """As one text, which names each place but the answer's own."""
    parts: list[str] = []
    for (file, where, is_from_code), own in groupby(found, _place_of):
        if parts or where != "in place":
            place = "Elsewhere in" if where == "elsewhere" else "In"
            place = "In the code of" if is_from_code else place
            parts.append(f"**[{place} `{PurePosixPath(file).name}`]**")
        parts += [f"~~~~~\n{p.text}\n~~~~~" if p.is_code else p.text for p in own]
    text = "\n\n".join(parts)
    return text if len(text) <= MOST_SHOWN else f"{text[:MOST_SHOWN]}\n\n{CUT_OFF}"


def prose_of(answer: str) -> str:
    """The sentences in what `shown` gave. Those in code count only if there are no others."""
    first, *rest = PLACE.split(answer)
    parts = [("In", first), *zip(rest[::2], rest[1::2], strict=True)]
    prose = "\n".join(text for place, text in parts if place != "In the code of")
    if without_code := FENCED.sub("", prose).strip():
        return without_code
    everything = "\n".join(text for _, text in parts)
    return FENCED.sub(
        lambda code: "\n".join(filter(_is_sentence, code[1].split("\n\n"))), everything
    )


def words_of(answer: str) -> set[str]:
    """The student's own, in what `shown` gave."""
    return set(re.findall(r"\w+", PLACE.sub("", answer)))


def _place_of(passage: Passage) -> tuple[str, Where, bool]:
    return passage.file, passage.where, passage.is_from_code


def _home(work: Work, question: Task) -> Document | None:
    return answer.code.document if (answer := work.answers.get(question.step)) else None


def _passages(work: Work, question: Task) -> list[Passage]:
    """Those of the graded file first. A passage that another file repeats comes once."""
    home, found = _home(work, question), list[Passage]()
    for document in sorted(work.documents, key=lambda document: document is not home):
        is_graded = any(document is answer.code.document for answer in work.answers.values())
        where: Where = "elsewhere" if is_graded or document.step else "apart"
        found += _in_document(document, question, "in place" if document is home else where)
    found += [Passage(name, _own_text(text), "apart") for name, text in work.texts.items()]
    parts = (part for passage in found for part in _by_question(passage))
    distinct: dict[str, Passage] = {}
    for passage in sorted((p for p in parts if p.question in ("", question.id)), key=_turn):
        distinct.setdefault(" ".join(passage.text.split()), passage)
    return [passage for words, passage in distinct.items() if words]


def _turn(passage: Passage) -> tuple[bool, bool, int]:
    """What was written as prose comes before what was picked out of a program."""
    return passage.where == "elsewhere", passage.is_from_code, get_args(Where).index(passage.where)


def _by_question(passage: Passage) -> Iterator[Passage]:
    """A text outside the lessons may name its question, in the file's name or before each part."""
    if passage.question or len(QUESTIONS) == 1:
        yield passage
        return
    numbers = re.findall(r"(?<![\d.])(\d+)[._-](\d+)(?!\d)", PurePosixPath(passage.file).name)
    named = {f"{step}.{task}" for step, task in numbers} & QUESTIONS.keys()
    question, start = named.pop() if len(named) == 1 else "", 0
    for label in (label for label in LABEL.finditer(passage.text) if label[1] in QUESTIONS):
        yield replace(passage, text=passage.text[start : label.start()].strip(), question=question)
        question, start = label[1], label.start()
    yield replace(passage, text=passage.text[start:].strip("\n"), question=question)


def _in_document(document: Document, question: Task, where: Where) -> Iterator[Passage]:
    """`where` is the document's place if it does not hold the question."""
    sections = list(_sections(document))
    after = [cell for id, cell in sections if id == question.id]
    yield from (replace(_passage(document.name, cell), question=question.id) for cell in after)
    where = "elsewhere" if after else where
    for cell in (cell for id, cell in sections if not id):
        if cell.kind != "code":
            yield Passage(document.name, _own_text(cell.source), where)
        elif document.is_script or where != "elsewhere":
            for text, is_code in zip(_picked_out(cell.source), (False, True), strict=True):
                yield Passage(document.name, text, where, is_code, is_from_code=True)


def _sections(document: Document) -> Iterator[tuple[str, Cell]]:
    """Each cell, with the question that it follows. The next task of its lesson ends a question."""
    current = ""
    for cell in document.cells:
        if cell.id in QUESTION_OF_CELL:
            current = QUESTION_OF_CELL[cell.id]
            yield current, cell
            continue
        start = 0
        for heading in HEADING.finditer(cell.source):
            following = _question_after(heading, current)
            if following != current and document.is_script:  # a Python file is one cell
                end = cell.source.rfind("\n", 0, heading.start()) + 1
                yield current, replace(cell, source=cell.source[start:end])
                start = end
            current = following
        yield current, replace(cell, source=cell.source[start:]) if start else cell


def _question_after(heading: re.Match[str], current: str) -> str:
    id = heading["id"]
    if id in QUESTIONS and (heading["marks"] or not current):
        return id
    if current and heading["marks"] and id in TASKS and TASKS[id].step == QUESTIONS[current].step:
        return ""
    return current


def _passage(file: str, cell: Cell) -> Passage:
    if cell.id in QUESTION_OF_CELL:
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


def _picked_out(code: str) -> tuple[str, str]:
    """The comments at the margin, and any other comment or string that is a sentence long.

    First those that read as prose, and then the strings that do not, such as lists of words.
    """
    own = [not _is_given(line) for line in code.split("\n")]
    blocks, strings, number, counted = [], [], 0, 0
    for found in COMMENTS_OR_STRING.finditer(code):
        number, counted = number + code.count("\n", counted, found.start()), found.start()
        lines = (found["comments"] or found["lines"] or found["line"] or "").split("\n")
        lines = [line for at, line in enumerate(lines, number) if own[at]]
        text = _tidy(map(_uncommented, lines) if found["comments"] else lines).replace(BLANK, "")
        is_at_margin = found[0][0] == "#" and code[counted - 1 : counted] in ("", "\n")
        if not is_at_margin and len(text.split()) < SENTENCE:
            continue
        if found["comments"] or _is_sentence(text):
            blocks.append(text)
        else:
            strings.append(text)
    prose = "\n\n".join(filter(None, blocks))
    return prose if len(prose.split()) >= SENTENCE else "", "\n\n".join(strings)


def _is_sentence(text: str) -> bool:
    """A list of words has no full stop, and a pattern has signs that prose has not."""
    has_stop = re.search(r"""[\w)"'][.!?]["')]*(\s|$)""", text) is not None
    return has_stop and not re.search(r"\w\|\w|\\[bdsw]|\(\?|\.[+*]", text)


def _uncommented(line: str) -> str:
    return line[mark.end() :] if (mark := COMMENT.match(line)) else line


def _tidy(lines: Iterable[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip("\n")
