"""Which names a top-level statement may change in place. In doubt, more."""

import ast
from collections.abc import Iterable

from minne_lab.notebooks.statements import Function, Statement, nested
from minne_lab.steps import STEPS

GRADED = frozenset({"Base", *(name for step in STEPS.values() for name in step.names)})
MAX_REACH = 200
PARAMETER = "(a parameter)"


class Effects:
    def __init__(self, statements: list[Statement]) -> None:
        self.binders = {name: s for s in statements for name in s.binds}
        self.modules = {n for n, s in self.binders.items() if isinstance(s.node, ast.Import)}
        imports = [s for s in statements if isinstance(s.node, ast.Import | ast.ImportFrom)]
        lab = {name for s in imports if "minne_lab" in s.source for name in s.binds}
        self.trials = GRADED | lab  # a statement that uses one of these tries something out
        self.inside: dict[str, set[str]] = {}

    def of(self, statement: Statement) -> set[str]:
        node = statement.node
        if node is None:
            return set()
        changed = changed_by([node])
        for call in (call for part in nested([node]) for call in calls_of(part)):
            if getattr(getattr(call.func, "value", None), "id", "") in self.modules:
                changed.discard(root_name(call.func) or "")  # `sys.exit()` does not change `sys`
            elif isinstance(call.func, ast.Name) and call.func.id not in GRADED:
                changed |= (inside := self._changed_inside(call.func.id)) - self.modules
                if PARAMETER in inside:
                    changed |= {name for argument in call.args if (name := root_name(argument))}
        # `set_up_rules()` may fill a table through any number of calls.
        reach = self._reach(statement)
        is_set_up = changed or _is_for_effect(node) or any(map(self._changed_inside, reach))
        if is_set_up and not reach & self.trials and not _only_shows(node):
            data = (name for name in reach - self.modules if name in self.binders)
            changed |= {name for name in data if not isinstance(self.binders[name].node, Function)}
        return changed

    def _reach(self, statement: Statement) -> set[str]:
        todo = list(statement.reads | (set() if statement.is_definition else statement.reads_later))
        if isinstance(statement.node, Function):  # its annotations do nothing
            todo = [name for call in calls_of(statement.node) if (name := root_name(call.func))]
        reach: set[str] = set()
        while todo and len(reach) < MAX_REACH:
            if (name := todo.pop()) not in reach:
                reach.add(name)
                if (binder := self.binders.get(name)) and name not in GRADED:
                    todo += sorted(binder.reads | binder.reads_later)
        return reach

    def _changed_inside(self, name: str) -> set[str]:
        """The globals that calling a student's function or class changes, and PARAMETER."""
        binder = self.binders.get(name)
        if binder is None or not isinstance(binder.node, Function | ast.ClassDef):
            return set()
        if name not in self.inside:
            parts = list(nested([binder.node], into_functions=True))
            changed = changed_by(parts[1:])
            parameters = {a.arg for f in parts if isinstance(f, Function) for a in f.args.args}
            self.inside[name] = changed & binder.reads_later
            self.inside[name] |= {PARAMETER} if changed & parameters else set()
        return self.inside[name]


def _is_for_effect(node: ast.stmt) -> bool:
    is_subclass = isinstance(node, ast.ClassDef) and bool(node.bases)  # its base may register it
    return is_subclass or isinstance(node, ast.Expr) and isinstance(node.value, ast.ListComp)


def _only_shows(node: ast.stmt) -> bool:
    return any(root_name(call.func) in ("print", "display") for call in calls_of(node))


def changed_by(statements: Iterable[ast.stmt]) -> set[str]:
    """What these alter in place: `X[k] = v`, `X.a = v`, `X.add(v)` and `setattr(X, ...)`."""
    targets: list[ast.expr] = []
    for node in nested(statements):
        if isinstance(node, ast.Assign | ast.Delete):
            targets += [target for target in node.targets if not isinstance(target, ast.Name)]
        elif isinstance(node, ast.AugAssign | ast.AnnAssign):
            targets += [] if isinstance(node.target, ast.Name) else [node.target]
        elif isinstance(node, ast.Global):
            targets += [ast.Name(name) for name in node.names]
        for call in calls_of(node):
            if isinstance(call.func, ast.Attribute):
                targets.append(call.func)
            elif isinstance(call.func, ast.Name) and call.func.id == "setattr":
                targets += call.args[:1]
    return {name for target in targets if (name := root_name(target))}


def calls_of(node: ast.stmt) -> list[ast.Call]:
    """The calls that a statement makes for their effect. A decorator is one."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return [node.value]
    decorators = getattr(node, "decorator_list", [])
    return [d if isinstance(d, ast.Call) else ast.Call(d, [], []) for d in decorators]


def root_name(node: ast.expr) -> str | None:
    """`X` of `X.a[0].setdefault(k, []).append`. What `X()` returns is new, and has none."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        if isinstance(node, ast.Call) and not isinstance(node.func, ast.Attribute):
            return None
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None
