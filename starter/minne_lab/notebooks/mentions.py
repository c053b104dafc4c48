"""Which statements mention which names. It can only add to what is run, shown or exported."""

import ast
from collections import defaultdict
from collections.abc import Iterable

from minne_lab.notebooks.cells import Placed
from minne_lab.notebooks.statements import Statement, nested


def with_what_they_mention(
    pool: list[Placed], first: Iterable[Placed], names: Iterable[str] = ()
) -> list[Placed]:
    """`first`, and each statement of the pool that sets one of `names` or a name that those use."""
    data = {name for p in pool if _is_assignment(p.statement) for name in p.statement.binds}
    setters: dict[str, list[Placed]] = defaultdict(list)
    for placed in pool:
        for name in set_by(placed.statement) | (_called_on(placed.statement) & data):
            setters[name].append(placed)
    todo = [*first, *(placed for name in {*names, "*"} for placed in setters.pop(name, []))]
    found = set[Placed]()
    while todo:
        found.add(placed := todo.pop())
        for name in placed.statement.uses:
            todo += setters.pop(name, [])
    return [placed for placed in pool if placed in found]


def set_by(statement: Statement) -> set[str]:
    """The names that it binds, the X of `X[k] = v`, and both the X and the a of `X.a = v`."""
    names = set(statement.binds)
    for node in nested([statement.node] if statement.node else []):
        if isinstance(node, ast.Assign):
            targets = node.targets
        elif isinstance(node, ast.AugAssign):
            targets = [node.target]
        else:
            continue
        names |= {root_name(target) for target in targets}
        names |= {target.attr for target in targets if isinstance(target, ast.Attribute)}
    return names - {""}


def root_name(node: ast.expr) -> str:
    """`X` of `X.a[0].setdefault(k, []).append`. What `X()` returns is new, and has none."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        if isinstance(node, ast.Call) and not isinstance(node.func, ast.Attribute):
            return ""
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def _is_assignment(statement: Statement) -> bool:
    return isinstance(statement.node, ast.Assign | ast.AnnAssign)


def _called_on(statement: Statement) -> set[str]:
    """The X of a line such as `X.add(v)`."""
    lines = nested([statement.node] if statement.node else [])
    calls = (line.value for line in lines if isinstance(line, ast.Expr))
    return {root_name(call) for call in calls if isinstance(call, ast.Call)}
