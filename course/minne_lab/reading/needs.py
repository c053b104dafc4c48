"""Choose the other statements that a step's definitions need, and leave the scratch work."""

import ast
import builtins
import sys
from collections import defaultdict
from dataclasses import dataclass

from minne_lab.reading.cells import Placed
from minne_lab.reading.effects import Effects
from minne_lab.reading.statements import Statement, declared_by, nested
from minne_lab.steps import Step

BUILTINS = frozenset(dir(builtins))


@dataclass(frozen=True)
class Context:
    inherited: list[Placed]  # the statements of the steps that this one builds on
    wanted: set[str]  # what the other documents use and do not define
    with_afterthoughts: bool


def needed(
    pool: list[Placed], definitions: list[Placed], step: Step, context: Context
) -> tuple[list[Placed], list[Placed]]:
    """The statements to run, and the afterthoughts among them or left out of them.

    An afterthought comes after the answer and changes or replaces something that it uses. It may
    be a correction or an experiment, so the grader tries the work both with and without.
    """
    pool = _without_shadows(_without_leftover_stubs(pool, definitions), context.inherited)
    chosen = _closure(pool, definitions, step, context)
    late = _afterthoughts(chosen, definitions, context.inherited)
    if late and not context.with_afterthoughts:
        chosen = _closure([p for p in pool if p not in late], definitions, step, context)
    return chosen, late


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


def _closure(
    pool: list[Placed], definitions: list[Placed], step: Step, context: Context
) -> list[Placed]:
    effects = Effects([p.statement for p in pool])
    providers: dict[str, list[Placed]] = defaultdict(list)
    for placed in pool:
        for name in placed.statement.binds | effects.of(placed.statement):
            providers[name].append(placed)
    # What an answer cell defines may be used by a later step, or by a name made at run time.
    answer_cells = {p.cell.number for p in definitions}
    todo = [p for p in pool if p.cell.number in answer_cells and _only_names(p.statement)]
    todo += [p for p in pool if p.statement.source.startswith("sys.path.")]
    roots = (*step.names, *step.helpers, *context.wanted, "*")
    todo += [p for name in roots for p in providers.pop(name, [])]
    chosen: set[Placed] = set()
    while todo:
        chosen.add(placed := todo.pop())
        for name in placed.statement.reads | placed.statement.reads_later:
            todo += providers.pop(name, [])
    return [p for p in pool if p in chosen]


def _only_names(statement: Statement) -> bool:
    node = statement.node
    if isinstance(node, ast.Import | ast.ImportFrom):
        module = getattr(node, "module", None) or node.names[0].name
        return module.partition(".")[0] in sys.stdlib_module_names - {"__future__"}
    if isinstance(node, ast.Assign | ast.AnnAssign):  # an alias or a constant
        return isinstance(node.value, ast.Name) or any(map(str.isupper, statement.binds))
    return statement.is_definition


def _afterthoughts(
    chosen: list[Placed], definitions: list[Placed], inherited: list[Placed]
) -> list[Placed]:
    bound = {name for p in inherited for name in p.statement.binds} | BUILTINS
    answer_cells = {p.cell.number for p in definitions}
    late, to_come = [], len(definitions)
    for placed in chosen:
        statement = placed.statement
        if placed in definitions:
            to_come -= 1
        elif to_come < len(definitions) and not (to_come and placed.cell.number in answer_cells):
            is_import = isinstance(statement.node, ast.Import | ast.ImportFrom)
            late += [placed] if statement.binds <= bound and not is_import else []
        bound |= statement.binds
    return late
