"""Fingerprints of code and prose, by winnowing (Schleimer, Wilkerson and Aiken, 2003).

Each statement is read alone and without its names, so renaming, moving and padding do little.
"""

import ast
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from minne_grader import kit
from minne_lab.notebooks.cells import Code, code_in
from minne_lab.notebooks.documents import Unreadable, read_documents
from minne_lab.notebooks.statements import BUILTINS, Definition, is_literal, nested
from minne_lab.notebooks.work import Work
from minne_lab.steps import STEPS

CODE_RUN, PROSE_RUN, WINDOW = 6, 5, 2  # in syntax nodes, in words, and in runs
MAX_NODES = 50_000  # of a lesson
IGNORED = ("ctx", "annotation")


def code_prints(work: Work) -> dict[str, str]:
    """For each lesson, what it adds to the earlier ones and to the starter, in hexadecimal."""
    found: dict[int, set[int]] = {number: set() for number in work.answers}
    seen = set[str]()
    for first, answer in work.answers.items():
        in_use = set(answer.essentials)  # trial cells would make a copy look less alike
        own = (p.statement for p in answer.statements if p in in_use or p.statement.is_definition)
        new = [statement for statement in own if statement.source not in seen]
        seen |= {statement.source for statement in new}
        tops = [statement.node for statement in new if statement.node]
        for node in (
            n for top in tops for n in (top.body if isinstance(top, ast.ClassDef) else [top])
        ):
            # One file may hold several lessons. A function belongs to the one that asks for it.
            asking = (n for n in found if n >= first and getattr(node, "name", "") in _asked_for(n))
            found[next(asking, first)] |= prints_of([node])
    return {str(n): "".join(f"{one:08x}" for one in sorted(own)) for n, own in found.items()}


@cache
def _asked_for(step: int) -> set[str]:
    reference = (kit.SOLUTION / f"{STEPS[step].module}.py").read_text("utf-8")
    return set(re.findall(r"def (\w+)", reference))


def unpacked(stored: str) -> set[int]:
    return {int(stored[at : at + 8], 16) for at in range(0, len(stored), 8)}


def prints_of(nodes: Iterable[ast.stmt]) -> set[int]:
    return _all_prints(nodes) - _starters()


def prose_prints(text: str) -> set[int]:
    """What is in quotes is left out, since everyone quotes the lessons' phrases."""
    unquoted = re.sub(r'["“][^"”\n]{1,60}["”]|\([^()\n]{1,40}\)', " ", text.lower())
    return _winnowed(re.findall(r"\w+", unquoted)[:2000], PROSE_RUN)


def own_prints(statement: ast.stmt) -> set[int]:
    """Without the statements inside it."""
    return _own(statement) - _starters()


@cache
def _starters() -> set[int]:
    codes = list[Code]()
    for name, data in kit.files_under(kit.STARTER, "*.ipynb").items():
        with suppress(Unreadable):  # `minne build` grades before it remakes a damaged one
            codes += map(code_in, read_documents(name, data))
    nodes = (placed.statement.node for code in codes for placed in code.statements)
    return _all_prints(node for node in nodes if isinstance(node, Definition | ast.Assign))


def _all_prints(nodes: Iterable[ast.stmt]) -> set[int]:
    statements = list(nested(nodes, into_functions=True))[: MAX_NODES // 10]
    return set().union(*map(_own, statements))


def _own(statement: ast.stmt) -> set[int]:
    if is_literal(statement) or isinstance(statement, Definition | ast.Import | ast.ImportFrom):
        return set()
    return _winnowed(list(_tokens(statement)), CODE_RUN)


def _tokens(statement: ast.stmt) -> Iterator[str]:
    todo: list[ast.AST] = [statement]
    for _ in range(MAX_NODES):
        if not todo:
            return
        node = todo.pop()
        if isinstance(node, ast.Constant):
            yield repr(node.value)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") != "self":
            yield f".{node.attr}"
        elif isinstance(node, ast.Name) and node.id in BUILTINS and node.id not in ("id", "type"):
            yield node.id
        else:
            yield type(node).__name__.removeprefix("Ann")
        for field in reversed(node._fields):
            part = None if field in IGNORED else getattr(node, field, None)
            parts = part[::-1] if isinstance(part, list) else [part]
            todo += [p for p in parts if isinstance(p, ast.AST) and not isinstance(p, ast.stmt)]


def _winnowed(tokens: list[str], run: int) -> set[int]:
    """The lowest hash in each window of hashed runs."""
    runs = (" ".join(tokens[at : at + run]) for at in range(len(tokens) - run + 1))
    hashes = [zlib.crc32(one.encode(errors="replace")) for one in runs]
    return {
        min(hashes[at : at + WINDOW]) for at in range(max(len(hashes) - WINDOW, 0) + 1) if hashes
    }
