"""Mend a document's cells, and list the statements in them."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from minne_lab.notebooks.documents import Cell, Document
from minne_lab.notebooks.magics import as_python
from minne_lab.notebooks.statements import (
    DEFINITION,
    Function,
    Statement,
    nested,
    parses,
    statements_in,
)

MAX_JOINS = 30
CODE_LINE = re.compile(r"(?m)^([ \t]*)[^\s#]")


@dataclass(frozen=True, eq=False)
class Placed:
    """A statement, and the cell that it stands in."""

    statement: Statement
    cell: Cell


@dataclass(frozen=True)
class Code:
    document: Document
    statements: tuple[Placed, ...]
    repairs: tuple[str, ...]


def code_in(document: Document) -> Code:
    cells, repairs = _join_split_cells(document)
    placed = [each for cell in cells for each in _statements(cell, document.is_script)]
    written = {name for p in placed if not p.statement.is_stub for name in p.statement.binds}
    for cell in document.cells:
        if cell.kind != "code" and _is_code_in_disguise(cell):
            disguised = _statements(replace(cell, source=re.sub(r"(?m)^```.*", "", cell.source)))
            definitions = [p.statement for p in disguised if p.statement.is_definition]
            if any(not d.is_stub and d.binds - written for d in definitions):
                placed += disguised
    placed = [_absolute(each, document) for each in placed]
    placed.sort(key=lambda p: p.cell.number)
    return Code(document, tuple(placed), tuple(repairs))


def _absolute(placed: Placed, document: Document) -> Placed:
    """A step does not run as part of its package, so `from .text import x` names the package."""
    node = placed.statement.node
    if not isinstance(node, ast.ImportFrom) or not node.level:
        return placed
    package = PurePosixPath(document.name).parts[: -node.level][-1:]
    module = ".".join([*filter(str.isidentifier, package), *filter(None, [node.module])])
    node = ast.ImportFrom(module, node.names, 0) if module else ast.Import(node.names)
    return Placed(replace(placed.statement, source=ast.unparse(node), node=node), placed.cell)


def _statements(cell: Cell, salvage: bool = False) -> list[Placed]:
    # A broken definition must be reported. Any other such cell is kept for a newer Python.
    found = statements_in(cell.source, False)
    if not found and (salvage or cell.is_answer or DEFINITION.search(as_python(cell.source))):
        found = statements_in(cell.source, True)
    elif not found and CODE_LINE.search(cell.source):
        found = (Statement(as_python(cell.source), 1, None, frozenset()),)
    return [Placed(statement, cell) for statement in found]


def _is_code_in_disguise(cell: Cell) -> bool:
    if cell.is_answer:
        return True
    if cell.id.startswith("task-"):  # a written answer may quote code
        return False
    return "```" not in cell.source and DEFINITION.search(cell.source) is not None


def _join_split_cells(document: Document) -> tuple[list[Cell], list[str]]:
    cells: list[Cell] = []
    repairs: list[str] = []
    for cell in (cell for cell in document.cells if cell.kind == "code"):
        joined = _joined(cells[-1], cell) if cells and len(repairs) < MAX_JOINS else None
        if joined is None:
            cells.append(cell)
        else:
            cells[-1] = joined
            repairs.append(f"{document.place(cell)} was joined to the cell that it was split from")
    return cells, repairs


def _joined(first: Cell, second: Cell) -> Cell | None:
    if not DEFINITION.search(first.source) or not CODE_LINE.search(second.source):
        return None
    if parses(second.source) and not _is_fragment(second.source, parses(first.source)):
        return None
    source = f"{first.source}\n{second.source}"
    statements = statements_in(source, False)
    if not statements:
        # Cut in the middle of a block, perhaps twice: the next part may complete it.
        is_open = not parses(first.source) and second.source.lstrip("\n")[:1] in " \t"
        defines = any(s.is_definition for s in statements_in(second.source, False))
        stands_alone = defines and not _is_fragment(second.source, True)
        return replace(first, source=source) if is_open and not stands_alone else None
    # An indented scratch line also parses, as a statement of the class above it.
    start = first.source.count("\n") + 1
    if not any(s.line <= start < (s.node and s.node.end_lineno or 0) for s in statements):
        return None
    if any(_loose_lines(statement, start) for statement in statements):
        return None
    return replace(first, source=source, id=first.id or second.id)


def _is_fragment(source: str, follows_whole_cell: bool) -> bool:
    """IPython runs an indented cell by itself, unless it makes sense only inside a definition."""
    if not (first := CODE_LINE.search(source)) or not first[1]:
        return False
    statements = statements_in(source, False)
    return not follows_whole_cell or any(
        "self" in s.reads
        or re.search(r"(?m)^def \w+\(\s*self\b", s.source)
        or any(isinstance(node, ast.Return) for node in nested([s.node] if s.node else []))
        for s in statements
    )


def _loose_lines(statement: Statement, after: int) -> bool:
    def added(node: ast.ClassDef) -> Iterator[ast.stmt]:
        return (part for part in node.body if part.lineno > after)

    node = statement.node
    if not isinstance(node, ast.ClassDef):
        return False
    return any(added(node)) and not any(isinstance(part, Function) for part in added(node))
