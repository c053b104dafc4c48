"""Choose the other statements that a step's definitions need, and leave the scratch work."""

import ast
import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from minne_lab.notebooks.cells import Placed
from minne_lab.notebooks.effects import Effects
from minne_lab.notebooks.statements import Statement, declared_by, nested
from minne_lab.steps import Step

BUILTINS = frozenset(dir(builtins))


@dataclass(frozen=True)
class Context:
    inherited: list[Placed]  # the statements of the steps that this one builds on
    wanted: set[str]  # what the other documents use and do not define


def needed(
    pool: list[Placed], definitions: list[Placed], step: Step, context: Context
) -> list[Placed]:
    """What comes after the last check is taken only for a name or a method that was missing."""
    pool = _without_shadows(_without_leftover_stubs(pool, definitions), context.inherited)
    end = max(checks_in(pool, step).values(), default=0) or end_of(definitions, pool)
    before = [p.statement for p in [*context.inherited, *pool[:end]] if not p.statement.is_stub]
    settled = settled_by(before)
    own = {name for p in pool[:end] if not p.statement.is_stub for name in p.statement.binds}
    written = {name for s in before for name, is_written in s.methods().items() if is_written}
    effects, late = Effects([p.statement for p in pool]), set(pool[end:])
    providers: dict[str, list[Placed]] = defaultdict(list)
    for placed in pool:
        for name in placed.statement.binds | effects.of(placed.statement):
            providers[name].append(placed)
    # What an answer cell defines may be used by a later step, or by a name made at run time.
    answer_cells = {p.cell.number for p in definitions}
    todo = [p for p in pool[:end] if p.cell.number in answer_cells and _only_names(p.statement)]
    todo += [p for p in pool if p in definitions or p.statement.source.startswith("sys.path.")]
    names = [*step.names, *step.helpers, *context.wanted, "*"]
    chosen = set[Placed]()
    while todo or names:
        if todo:
            chosen.add(placed := todo.pop())
            names += placed.statement.reads | placed.statement.reads_later
            continue
        for placed in providers.pop(name := names.pop(), []):
            # A step's first definition of a helper is its own, whatever it inherited.
            is_new = name not in (own if placed.statement.is_definition else settled)
            if placed not in late or is_new or placed.statement.methods().keys() - written:
                todo.append(placed)
    return [p for p in pool if p in chosen]


def settled_by(statements: Iterable[Statement]) -> frozenset[str]:
    """The names that a later statement can only replace. A star import may replace any."""
    return BUILTINS.union({"*"}, *(statement.binds for statement in statements))


def checks_in(pool: list[Placed], step: Step) -> dict[str, int]:
    """For each task of the step, how many statements come before its last check."""
    return {
        id: at
        for at, placed in enumerate(pool)
        if "check" in placed.statement.reads
        for id in re.findall(rf"""check\(\s*["']?({step.number}\.\d+)""", placed.statement.source)
    }


def end_of(definitions: Iterable[Placed], pool: list[Placed]) -> int:
    """How many statements come up to the last definition, or to the end of its cell."""
    own, cells = set(definitions), {p.cell.number for p in definitions} - {0}
    return max(
        (at for at, p in enumerate(pool, 1) if p in own or p.cell.number in cells), default=0
    )


def wraps(statement: Statement) -> bool:
    """As in `words = cache(words)`."""
    value = getattr(statement.node, "value", None)
    arguments = value.args if isinstance(value, ast.Call) else []
    return any(getattr(argument, "id", "") in statement.binds for argument in arguments)


def _without_leftover_stubs(pool: list[Placed], definitions: list[Placed]) -> list[Placed]:
    """A helper's stub or broken draft never replaces the written one."""
    drafts = {p for p in pool if p.statement.is_stub or p.statement.node is None}
    written = {name for p in pool if p not in drafts for name in p.statement.binds}
    drafts -= set(definitions)
    return [p for p in pool if p not in drafts or not p.statement.binds & written]


def _without_shadows(pool: list[Placed], inherited: list[Placed]) -> list[Placed]:
    """Drop a scratch variable, such as `max = 3`, that hides a module or a called function."""
    nodes = [p.statement.node for p in [*inherited, *pool] if p.statement.node]
    declared = {name for node in nested(nodes) for name in declared_by(node)} | BUILTINS

    def hidden_by(statement: Statement) -> frozenset[str]:
        node = statement.node
        if node is None or not statement.binds & declared or wraps(statement):
            return frozenset()
        is_alias = isinstance(getattr(node, "value", None), ast.Lambda | ast.Name | ast.Attribute)
        return frozenset() if is_alias or any(map(declared_by, nested([node]))) else statement.binds

    suspects = {p: names & declared for p in pool if (names := hidden_by(p.statement))}
    if not suspects:
        return pool
    bodies = [p.statement.node for p in pool if p.statement.node and p.statement.is_definition]
    calls = (node for body in bodies for node in ast.walk(body) if isinstance(node, ast.Call))
    in_use = {getattr(call.func, "id", "") for call in calls}
    in_use |= {name for n in nodes if isinstance(n, ast.Import) for name in declared_by(n)}
    return [p for p in pool if not in_use & suspects.get(p, set())]


def _only_names(statement: Statement) -> bool:
    node = statement.node
    if isinstance(node, ast.Import | ast.ImportFrom):
        module = getattr(node, "module", None) or node.names[0].name
        return module.partition(".")[0] in sys.stdlib_module_names - {"__future__"}
    if isinstance(node, ast.Assign | ast.AnnAssign):  # an alias or a constant
        return isinstance(node.value, ast.Name) or any(map(str.isupper, statement.binds))
    return statement.is_definition
