"""The functions that a student wrote, and small changes to them that a person can see."""

import ast
import re
import textwrap
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from minne_lab.notebooks.lessons import is_lesson_line
from minne_lab.notebooks.loader import Program, chain
from minne_lab.notebooks.statements import PARSE_ERRORS, is_literal

MAX_LINES = 30
# For each kind of syntax: a part of its text, and what a slip would make of that.
SLIPS: dict[type, list[tuple[str, str]]] = {
    ast.Compare: [
        *[(" > ", " >= "), (" >= ", " > "), (" < ", " <= "), (" <= ", " < "), (" > ", " < ")],
        *[(" == ", " != "), (" != ", " == "), (" not in ", " in "), (" is not ", " is ")],
    ],
    ast.BoolOp: [(" and ", " or "), (" or ", " and ")],
    ast.UnaryOp: [("not ", ""), ("-", "")],
    ast.BinOp: [(" & ", " | "), (" + ", " - "), (" - ", " + ")],
    ast.Call: [(".lower()", ""), (".casefold()", ""), ("max(", "min("), ("any(", "all(")],
    ast.keyword: [("reverse=True", "reverse=False")],
    ast.Subscript: [("[0]", "[-1]"), ("[-1]", "[0]"), ("[:k]", "[k:]")],
    ast.AugAssign: [(" += ", " = ")],
    ast.Continue: [("continue", "break")],
}
REMOVABLE = (ast.Expr, ast.Assign, ast.AugAssign, ast.Delete, ast.Continue, ast.Break, ast.Return)


@dataclass(frozen=True)
class Function:
    step: int
    place: int  # of its statement, among the lesson's
    name: str  # a method's starts with a full stop
    first: int  # its first line in that statement, from 0
    lines: tuple[str, ...]

    @property
    def shown(self) -> list[str]:
        return textwrap.dedent("\n".join(self.lines)).split("\n")

    def with_line(self, at: int, text: str) -> "Function":
        return replace(self, lines=(*self.lines[:at], text, *self.lines[at + 1 :]))

    def in_program(self, program: Program) -> Program:
        snippets = list(program[self.step].snippets)
        lines = snippets[self.place].source.split("\n")
        lines[self.first : self.first + len(self.lines)] = self.lines
        snippets[self.place] = replace(snippets[self.place], source="\n".join(lines))
        return program | {self.step: replace(program[self.step], snippets=tuple(snippets))}


def helpers_of(function: Function, program: Program, graded: Collection[str]) -> list[Function]:
    """The student's own functions and constants that it uses. The lessons say what `graded` do."""
    known: dict[str, Function] = {}
    for step in chain(program, function.step):
        known |= {one.name: one for one in _definitions(program, step)}
    found, todo = {function.name: function}, [function]
    while todo:
        for dot, word in re.findall(r"(\.?)\b([^\W\d]\w*)", "\n".join(todo.pop().lines)):
            helper = known.get(name := dot + word)
            is_new = helper and name not in found and name not in graded
            if helper and is_new and not all(map(is_lesson_line, helper.lines)):
                found[name] = helper
                todo.append(helper)
    return list(found.values())[:0:-1]


def _definitions(program: Program, step: int) -> Iterator[Function]:
    """Functions, methods and assignments, in their order."""
    for place, snippet in enumerate(program[step].snippets):
        lines = snippet.source.split("\n")
        with suppress(*PARSE_ERRORS):
            for top in ast.parse(snippet.source).body:
                for node in top.body if isinstance(top, ast.ClassDef) else [top]:
                    own, dot = (
                        tuple(lines[node.lineno - 1 : node.end_lineno]),
                        "" if node is top else ".",
                    )
                    for name in _names_bound_by(node):
                        yield Function(step, place, dot + name, node.lineno - 1, own)


def _names_bound_by(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
    is_assignment = isinstance(node, ast.Assign | ast.AnnAssign)
    return [one.id for one in targets if is_assignment and isinstance(one, ast.Name)]


def own_functions(program: Program, step: int) -> Iterator[Function]:
    """The last definition of each name, unless the lesson gave it or it is too long for a page."""
    functions = (one for one in _definitions(program, step) if one.shown[0].startswith("def "))
    found = {function.name: function for function in functions}
    for function in found.values():
        if len(function.lines) <= MAX_LINES and not all(map(is_lesson_line, function.lines)):
            yield function


def _nodes(function: Function) -> Iterator[tuple[ast.AST, int, str]]:
    """Each piece of syntax that stands on one line, with that line's place and its own text."""
    source = "\n".join(function.shown)
    with suppress(*PARSE_ERRORS):
        for node in ast.walk(ast.parse(source)):
            at = getattr(node, "lineno", 0) - 1
            if at > 0 and at + 1 == getattr(node, "end_lineno", 0):
                yield node, at, ast.get_source_segment(source, node) or ""


def faults(function: Function) -> Iterator[tuple[int, Function]]:
    """The changed line's place, and the function with that fault."""
    for node, at, text in _nodes(function):
        code = re.sub(r"""("[^"]*"|'[^']*')""", lambda quoted: "_" * len(quoted[0]), text)
        for old, new in SLIPS.get(type(node), ()):
            if (start := code.find(old)) >= 0 and not is_lesson_line(line := function.lines[at]):
                slipped = text[:start] + new + text[start + len(old) :]
                yield at, function.with_line(at, line.replace(text, slipped, 1))


def removals(function: Function) -> Iterator[tuple[int, Function]]:
    """Without one line, other than its last return."""
    for node, at, text in _nodes(function):
        line = function.lines[at]
        is_last = isinstance(node, ast.Return) and at == len(function.lines) - 1
        is_whole = isinstance(node, REMOVABLE) and line.strip().startswith(text)
        if is_whole and not (is_last or is_literal(node) or is_lesson_line(line)):
            yield at, function.with_line(at, line.replace(text, "pass", 1))
