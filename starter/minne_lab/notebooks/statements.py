"""Split a cell into top-level statements, and say which names each binds and uses."""

import ast
import builtins
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from minne_lab.notebooks.documents import TooLarge
from minne_lab.notebooks.magics import as_python

BUILTINS = frozenset(dir(builtins))
MAX_STATEMENTS = 5000
DEFINITION = re.compile(r"(?m)^(?:def|class) +(\w+)")
# Where a top-level part surely starts. The last two are the marks of a cell in a notebook's .py.
PART = re.compile(r"(?m)^(?=(?:def|class|import|from) |@|[A-Za-z_]\w* *=|# In ?\[|# %%)")
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)

BLOCKS = {"body", "orelse", "handlers", "finalbody", "cases"}

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef


@dataclass(frozen=True)
class Statement:
    source: str
    line: int
    node: ast.stmt | None  # None: it has a syntax error
    binds: frozenset[str]
    reads: frozenset[str] = frozenset()  # as it runs
    reads_later: frozenset[str] = frozenset()  # when its functions are called

    @property
    def is_definition(self) -> bool:
        return self.node is None or isinstance(self.node, Definition)

    @property
    def uses(self) -> frozenset[str]:
        return self.reads | self.reads_later

    @cached_property
    def shape(self) -> str:
        """Equal for statements that differ only in comments and layout."""
        return self.source if self.node is None else ast.dump(self.node)

    @cached_property
    def is_stub(self) -> bool:
        """A function or class in which nothing has been written yet."""
        if isinstance(self.node, Function):
            return _is_empty(self.node)
        return (
            isinstance(self.node, ast.ClassDef)
            and all(
                isinstance(part, Function) and (part.name == "__init__" or _is_empty(part))
                for part in self.node.body
                if not is_filler(part)
            )
            and all(ast.unparse(base) in ("Base", "object") for base in self.node.bases)
        )

    def methods(self) -> dict[str, bool]:
        """The methods that it gives to a class, and whether each has been written."""
        if self.node is None:
            return dict.fromkeys(re.findall(r"(?m)^[ \t]+def +(\w+)", self.source), True)
        if isinstance(self.node, ast.ClassDef):
            return {f.name: not _is_empty(f) for f in self.node.body if isinstance(f, Function)}
        if isinstance(self.node, ast.Assign):
            return {t.attr: True for t in self.node.targets if isinstance(t, ast.Attribute)}
        return {}


def is_literal(node: ast.AST | None) -> bool:
    """A docstring, or another constant that stands alone."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


@lru_cache(maxsize=512)  # most cells are the same for a whole class
def statements_in(source: str, salvage: bool) -> tuple[Statement, ...]:
    """A cell with a syntax error has no statements, unless its sound parts are to be salvaged."""
    with suppress(*PARSE_ERRORS):
        if "get_ipython" not in source:
            return tuple(_parse(source, 0))
    try:
        return tuple(_parse(as_python(source), 0))
    except PARSE_ERRORS:
        return tuple(_salvage(as_python(source))) if salvage else ()


def parses(source: str) -> bool:
    return bool(statements_in(source, False))


def declared_by(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    return [node.name] if isinstance(node, Definition) else []


def nested(statements: Iterable[ast.AST], into_functions: bool = False) -> Iterator[ast.stmt]:
    for node in statements:
        if isinstance(node, ast.stmt):
            yield node
        if into_functions or not isinstance(node, Definition):
            for block in filter(BLOCKS.__contains__, node._fields):
                yield from nested(getattr(node, block), into_functions)


def _parse(source: str, offset: int) -> list[Statement]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        lines, body = source.split("\n"), ast.parse(source).body
        if len(body) > MAX_STATEMENTS:
            raise TooLarge(f"a cell or file has more than {MAX_STATEMENTS:,} statements")
        found = []
        for node, following in zip(body, [*body[1:], None], strict=False):
            if isinstance(node, ast.Import) and len(node.names) > 1:  # one may be missing here
                imports = [ast.Import([alias]) for alias in node.names]
                found += [_statement(ast.unparse(i), offset + node.lineno, i) for i in imports]
                continue
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            shares_line = node.col_offset or (following and following.lineno == node.end_lineno)
            last = node.end_lineno or first
            while last < len(lines) and re.match(r"\s+#", lines[last]):  # comments that end a block
                last += 1
            text = "\n".join(lines[first - 1 : last])
            found.append(
                _statement(ast.unparse(node) if shares_line else text, offset + first, node)
            )
        return found


def _salvage(source: str) -> Iterator[Statement]:
    """Read each top-level part by itself, so that a syntax error costs only its own."""
    parts = PART.split(source)
    if len(parts) > MAX_STATEMENTS:
        raise TooLarge(f"a cell or file has more than {MAX_STATEMENTS:,} statements")
    offset, held = 0, ""
    for part in parts:
        held += part
        if part.startswith("@"):
            continue
        try:
            yield from _parse(held, offset)
        except PARSE_ERRORS:
            yield from _broken(held, offset)
        offset, held = offset + held.count("\n"), ""


def _broken(part: str, offset: int) -> list[Statement]:
    # The error may be in a stray line after a sound definition.
    stray = re.search(r"\n(?=[^\s#)\]}@])(?!def |class )", part)
    if stray and parses(part[: stray.start()]):
        return _parse(as_python(part[: stray.start()]), offset)
    names = DEFINITION.findall(part) or re.findall(r"^(\w+) *=", part)
    return [Statement(part, offset + 1, None, frozenset(names))]


def _statement(source: str, line: int, node: ast.stmt) -> Statement:
    table = symtable.symtable(source, "cell", "exec")
    symbols = table.get_symbols()
    binds = {
        symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()
    }
    reads = {symbol.get_name() for symbol in symbols if symbol.is_referenced()}
    if isinstance(node, ast.AugAssign):
        reads |= binds
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        binds.add("*")
    later, scopes = set(), table.get_children()
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        if isinstance(scope, symtable.Function):
            later |= set(scope.get_globals())
        else:
            later |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_referenced()}
    return Statement(source, line, node, frozenset(binds), frozenset(reads), frozenset(later))


def is_filler(node: ast.stmt) -> bool:
    return is_literal(node) or isinstance(node, ast.Pass)


def _is_placeholder(raised: ast.expr | None) -> bool:
    return getattr(getattr(raised, "func", raised), "id", "").startswith("NotImplemented")


def _is_empty(function: Function) -> bool:
    return all(
        is_filler(node) or (isinstance(node, ast.Raise) and _is_placeholder(node.exc))
        for node in function.body
    )
