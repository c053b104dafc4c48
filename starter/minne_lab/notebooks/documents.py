"""Read a notebook or a Python file into cells, whatever its name and encoding."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from minne_lab.notebooks.magics import with_colabs_magics
from minne_lab.notebooks.text import decoded
from minne_lab.steps import STEPS, WRITTEN

NOTEBOOK_FORMAT = 1
MAX_CELLS = 2000
MAX_PARTS = 5_000_000  # brackets and commas in a notebook, its outputs included
MAX_TEXT = 1_000_000  # characters of source in one file; outputs do not count

# `export()` writes these lines, so that its file is read as the notebooks were.
EXPORT_HEADER = '"""My Minne answers. Made by export(), format 1."""'
STEP_MARKER = "# %% Minne step "
BORROWED_MARKER = " (as it was released, and not my work)"  # at the end of a step's marker
WRITTEN_MARKER = "# %% Minne written answer"  # a further question's id follows it

GRADED_NAME = "|".join(name for step in STEPS.values() for name in step.names)
CONFLICT = re.compile(r"(?m)^<{7} ")  # where git could not merge two versions


class Unreadable(Exception):
    """The file is damaged. The message completes a sentence that starts with its name."""


class TooLarge(Exception):
    """The work is past a stated limit."""


@dataclass(frozen=True)
class Cell:
    number: int  # from 1, as a person counts; 0 in a Python file
    kind: str
    source: str
    id: str = ""
    passed: tuple[str, ...] = ()  # the tasks that its saved output shows as passed

    @property
    def is_answer(self) -> bool:
        return self.id.startswith("answer-")


@dataclass(frozen=True)
class Document:
    name: str
    cells: tuple[Cell, ...]
    is_script: bool = False
    step: int | None = None  # what its metadata claims
    repairs: tuple[str, ...] = ()
    is_unicode: bool = True  # else its encoding is a guess

    @property
    def is_export(self) -> bool:
        """One step of a file that `export()` wrote."""
        return self.is_script and self.step is not None

    def place(self, cell: Cell) -> str:
        return f"{self.name}, cell {cell.number}" if cell.number else self.name


def looks_like_notebook(name: str, head: bytes) -> bool:
    if ".ipynb" in name.lower():
        return not name.endswith(".icloud")
    start = decode(head[:4096])[0].lstrip()
    has_keys = re.search(r'"(cells|nbformat|kernelspec|colab)"\s*:', start)
    return start.startswith("{") and has_keys is not None


def is_script(name: str) -> bool:
    return name.lower().endswith((".py", ".py.txt"))


def is_export(data: bytes) -> bool:
    return data.startswith(EXPORT_HEADER.partition(",")[0].encode())


def read_documents(name: str, data: bytes) -> list[Document]:
    """The documents in one file: none for a file of another kind, six for an export."""
    # nbconvert ends a script in .txt when the notebook does not name its language.
    is_text = name.lower().endswith(".txt") and len(data) <= MAX_TEXT
    is_python = is_script(name) or (
        is_text and re.search(rf"(?m)^(def|class) ({GRADED_NAME})\b", decode(data)[0])
    )
    if not is_python and not looks_like_notebook(name, data):
        return []
    text, encoding = decode(data)
    repairs: tuple[str, ...] = () if encoding == "UTF-8" else (f"{name} was read as {encoding}",)
    if "a\u0308" in text and "ä" not in text:  # every ä was taken apart, so no one meant it
        text = unicodedata.normalize("NFC", text)
        repairs += (f"{name} had å, ä and ö as two characters each, which were joined",)
    if is_python and not text.lstrip().startswith("{"):
        found = _script(name, _clean(text), repairs)
        return [replace(document, is_unicode=encoding[:3] == "UTF") for document in found]
    return [_notebook(name, text, repairs)] if looks_like_notebook(name, data) else []


def decode(data: bytes) -> tuple[str, str]:
    """The text, and the name of the encoding that it was in."""
    found = decoded(data)
    name = re.sub("-[lb]e", "", found.codec).upper().replace("CP", "Windows-")
    return found.text, name + " with a BOM" * found.has_bom


def _clean(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.encode("utf-8", "replace").decode()  # JSON allows lone surrogates


def _script(name: str, text: str, repairs: tuple[str, ...]) -> list[Document]:
    if len(text) > MAX_TEXT:
        raise TooLarge(f"{name} holds more than {MAX_TEXT:,} characters")
    if re.search(r"(?m)^app = marimo\.App\(", text):
        raise Unreadable("is a marimo notebook, which `marimo export ipynb` makes readable")
    if text.startswith("# Databricks notebook source"):
        return [Document(name, tuple(_databricks_cells(text)), False, None, repairs)]
    text, *written = re.split(rf"{WRITTEN_MARKER}(?: (\d+\.\w+))?\n", with_colabs_magics(text))
    prose = []
    for id, answer in zip(written[::2], written[1::2], strict=True):
        cell_id = "task-" + (id or WRITTEN.id).replace(".", "-")
        prose.append(Cell(0, "markdown", re.sub(r"(?m)^# ?", "", answer), cell_id))
    marks = list(re.finditer(rf"(?m)^{STEP_MARKER}(\d+)\b.*", text))
    if not marks or len({mark[1] for mark in marks}) < len(marks):
        return [Document(name, (Cell(0, "code", text), *prose), True, None, repairs)]
    header = text[: marks[0].start()]  # an import added at the top serves every step
    documents = []
    for mark, end in zip(marks, [m.start() for m in marks[1:]] + [len(text)], strict=True):
        if BORROWED_MARKER in mark[0]:
            continue
        # Blank lines in place of the other steps keep the file's line numbers.
        gap = "\n" * text.count("\n", len(header), mark.start())
        code = Cell(0, "code", header + gap + text[mark.start() : end])
        documents.append(Document(name, (code, *prose), True, int(mark[1]), repairs))
    return documents


def _databricks_cells(text: str) -> Iterator[Cell]:
    """Its export keeps a cell of prose, or one with a magic, behind "# MAGIC"."""
    for number, part in enumerate(re.split(r"(?m)^# COMMAND -+$", text.partition("\n")[2]), 1):
        source = re.sub(r"(?m)^# (?:MAGIC ?|DBTITLE .*\n)", "", part).strip("\n")
        prose = re.match(r"%md\s*", source)
        yield (
            Cell(number, "markdown", source[prose.end() :])
            if prose
            else Cell(number, "code", source)
        )


def _notebook(name: str, text: str, repairs: tuple[str, ...]) -> Document:
    if not text.strip():
        raise Unreadable("is empty")
    # Each of these becomes an object, some thirty times its size.
    if sum(map(text.count, "[{,")) > MAX_PARTS:
        raise TooLarge(f"{name} has more than {MAX_PARTS:,} parts: clear its outputs")
    try:
        notebook = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        if CONFLICT.search(text):
            raise Unreadable("has git's conflict markers (<<<<<<<) in it") from None
        raise Unreadable("is cut off, or is not a notebook") from None
    sheets = _at(notebook, "worksheets")  # notebook format 3
    listed = _at(sheets[0] if isinstance(sheets, list) and sheets else notebook, "cells")
    if not isinstance(listed, list):
        raise Unreadable("has no cells")
    if len(listed) > MAX_CELLS:
        raise TooLarge(f"{name} has more than {MAX_CELLS:,} cells")
    cells = tuple(_cell(number, cell) for number, cell in enumerate(listed, 1))
    if sum(len(cell.source) for cell in cells) > MAX_TEXT:
        raise TooLarge(f"{name} holds more than {MAX_TEXT:,} characters in its cells")
    # JupyterLite calls its kernel "python".
    if _at(notebook, "metadata", "kernelspec", "name") not in ("python3", "python"):
        repairs += (f"{name} names another kernel or none, and was run as Python 3",)
    step = _at(notebook, "metadata", "minne", "step")
    return Document(name, cells, False, step if isinstance(step, int) else None, repairs)


def _cell(number: int, cell: Any) -> Cell:
    source = _at(cell, "source") or _at(cell, "input")
    if isinstance(source, list):
        source = "".join(line for line in source if isinstance(line, str))
    ids = (
        _at(cell, "metadata", "nbgrader", "grade_id"),
        _at(cell, "id"),
        _at(cell, "metadata", "id"),  # where Colab keeps it
    )
    ours = [id for id in ids if isinstance(id, str) and id.startswith(("answer-", "task-"))]
    kind = _at(cell, "cell_type")
    shown = str(_at(cell, "outputs")) if "check(" in str(source) else ""
    return Cell(
        number,
        kind if kind in ("markdown", "raw", "heading") else "code",
        _clean(source) if isinstance(source, str) else "",
        ours[0] if ours else "",
        tuple(re.findall(r"Task (\d+\.\d+)  [^\\]{1,90}  passed", shown)),
    )


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
