"""Write a student's answers as one Python module."""

import ast
import sys
from collections.abc import Iterable
from importlib.metadata import packages_distributions
from itertools import pairwise

from minne_lab.notebooks.documents import (
    BORROWED_MARKER,
    EXPORT_HEADER,
    STEP_MARKER,
    WRITTEN_MARKER,
)
from minne_lab.notebooks.loader import program_of
from minne_lab.notebooks.statements import BUILTINS, Function, Statement, statements_in
from minne_lab.notebooks.work import Work
from minne_lab.notebooks.written import in_its_place, shown
from minne_lab.steps import QUESTIONS, STEPS, WRITTEN, base_of

# Without what IPython adds, since the module runs outside it.
PYTHONS_OWN = {name for name in BUILTINS if name[0] != "_"} - {"display", "get_ipython"}


def as_module(
    work: Work, chosen: dict[int, list[Statement]], lazy_annotations: bool = False
) -> str:
    program = program_of(work)
    steps = {n: _with_base(own, n) if program[n].builds_on else own for n, own in chosen.items()}
    blocks, bound = [EXPORT_HEADER], set(PYTHONS_OWN)
    if lazy_annotations:
        blocks.append("from __future__ import annotations")
    if any("display" in statement.uses for own in steps.values() for statement in own):
        blocks.append("display = print")
    for number, statements in steps.items():
        later = [s for n, others in steps.items() if n > number for s in others]
        whose = BORROWED_MARKER if number in work.borrowed else ""
        blocks.append(f"{STEP_MARKER}{number}: {STEPS[number].title}{whose}")
        blocks += _kept_apart(statements, later, bound, f"_step{number}")
        bound |= _bound(statements)
    for question in QUESTIONS.values():
        if written := shown(in_its_place(work, question)):
            marker = WRITTEN_MARKER if question is WRITTEN else f"{WRITTEN_MARKER} {question.id}"
            blocks.append("\n# ".join([marker, *written.split("\n")]))
    # Blank lines set off the longer blocks. Each step keeps its imports, so that it reads alone.
    gaps = ["\n\n\n" if "\n" in a + b or b[0] == "#" else "\n" for a, b in pairwise(blocks)]
    return "".join(block + gap for block, gap in zip(blocks, [*gaps, "\n"], strict=True))


def _with_base(statements: list[Statement], step: int) -> list[Statement]:
    """`Base` is the earlier lesson's class. A line that only names it so again is left out."""
    base, kept = base_of(step), list[Statement]()
    for statement in statements:
        is_idle = statement.source in ("Base = Base", f"{base} = Base")
        if not is_idle or statement.binds & _bound(kept):
            kept.append(statement)
    if any("Base" in statement.uses for statement in kept):
        return [*statements_in(f"Base = {base}", False), *kept]
    return kept


def without_stars(statement: Statement, work: Work, step: int) -> tuple[Statement, ...]:
    """`from numpy import *` would take `sum` from every lesson, so it names what is used of it."""
    node = statement.node
    if not isinstance(node, ast.ImportFrom) or "*" not in statement.binds:
        return (statement,)
    is_own = f"{node.module}.py" in work.beside.modules
    if is_own or (module := sys.modules.get(node.module or "")) is None:
        return (statement,)
    offered = set(getattr(module, "__all__", None) or (n for n in vars(module) if n[0] != "_"))
    if offered.isdisjoint(PYTHONS_OWN):
        return (statement,)
    used = set[str]()
    for number, answer in work.answers.items():
        names = {name for placed in answer.in_order for name in placed.statement.uses}
        if number >= step:
            used |= names if number == step else names - PYTHONS_OWN
    lines = (f"from {node.module} import {name}" for name in sorted(offered & used))
    return statements_in("\n".join(lines), False)


def packages_for(module: str, work: Work) -> list[str]:
    """What the module imports that is neither Python's nor the student's own, by pip's names."""
    sources = [module, *work.beside.modules.values()]
    roots = (s.node for source in sources for s in statements_in(source, False) if s.node)
    imported: set[str] = set()
    for node in (node for root in roots for node in ast.walk(root)):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            imported.add(node.module)
    own = {
        "minne_lab",
        *(path.partition("/")[0].removesuffix(".py") for path in work.beside.modules),
    }
    foreign = {name.partition(".")[0] for name in imported} - own - sys.stdlib_module_names
    known = packages_distributions() if foreign else {}
    return sorted({known.get(name, [name])[0] for name in foreign})


def _bound(statements: Iterable[Statement]) -> set[str]:
    return {name for statement in statements for name in statement.binds}


def _kept_apart(
    statements: list[Statement], later: list[Statement], bound: set[str], suffix: str
) -> list[str]:
    """In one module a later step's helper would replace this step's, so this one is renamed."""
    same = {s.shape for s in statements if isinstance(s.node, ast.Import | ast.ImportFrom)}
    rebound = _bound(s for s in later if s.shape not in same)
    clashes = {name for s in statements for name in s.reads_later} & rebound
    clashes &= bound | _bound(statements)
    # After `sum = 3`, the other lessons still have Python's own, as in their notebooks.
    kept_here = _bound(s for s in statements if not s.is_definition) & PYTHONS_OWN
    clashes = (clashes | kept_here) - {"*"}
    blocks = [f"{name}{suffix} = {name}" for name in sorted(clashes & bound)]
    for statement in statements:
        if clashes & (statement.binds | statement.uses):
            renamed = _Rename(clashes, suffix).visit(ast.parse(statement.source))
            blocks.append(ast.unparse(renamed))
        else:
            blocks.append(statement.source)
    return blocks + [f"{name} = {name}{suffix}" for name in sorted(clashes - kept_here)]


class _Rename(ast.NodeTransformer):
    def __init__(self, names: set[str], suffix: str) -> None:
        self.names, self.suffix = names, suffix

    def new(self, name: str) -> str:
        return name + self.suffix if name in self.names else name

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Name):
            node.id = self.new(node.id)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            node.names = [self.new(name) for name in node.names]
        elif isinstance(node, ast.alias) and (node.asname or node.name) in self.names:
            node.asname = self.new(node.asname or node.name)
        elif isinstance(node, Function | ast.ClassDef) and node.col_offset == 0:
            node.name = self.new(node.name)
        if isinstance(node, Function | ast.Lambda):  # a parameter keeps its name
            parameters = {arg.arg for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
            return _Rename(self.names - parameters, self.suffix).generic_visit(node)
        return self.generic_visit(node)
