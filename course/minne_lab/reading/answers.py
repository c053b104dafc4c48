"""Choose the statements of a document that make up one step's answer."""

import ast
import builtins
import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field, replace

from minne_lab.reading.cells import Code, Placed
from minne_lab.reading.statements import (
    Function,
    Statement,
    calls_of,
    changed_by,
    nested,
    root_name,
    statements_in,
)
from minne_lab.steps import Step


@dataclass
class Answer:
    code: Code
    statements: list[Placed] = field(default_factory=list)  # to run, in order
    definitions: list[Placed] = field(default_factory=list)  # those of the contract's names
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    on_reference: bool = False


def answer_in(code: Code, step: Step, inherited: list[Placed]) -> Answer:
    """The step's definitions, and every statement that binds or changes a name which they need."""
    answer = Answer(code)
    pool = _without_set_up(answer)
    for name in step.names:
        binders = [p for p in pool if name in p.statement.binds]
        chosen = _choose(answer, name, pool, step)
        answer.definitions += [p for p in chosen if p not in answer.definitions]
        pool = [p for p in pool if p not in binders or p in answer.definitions]
    pool = _without_shadows(_without_leftover_stubs(pool, answer.definitions), inherited)
    needed = _needed(pool, answer.definitions, step)
    answer.statements = [p for p in pool if p in needed]
    for cell in dict.fromkeys(p.cell for p in answer.statements if p.cell.kind != "code"):
        answer.doubts.append(
            f"{code.document.place(cell)} is a {cell.kind} cell, and was run as code"
        )
    return answer


def _without_set_up(answer: Answer) -> list[Placed]:
    """The loader does the work of `build_on` itself, always from the student's own steps."""
    pool: list[Placed] = []
    for placed in answer.code.statements:
        statement = placed.statement
        if "build_on" not in statement.reads or statement.is_definition:
            pool.append(placed)
            continue
        answer.on_reference = re.search(r"reference *= *True", statement.source) is not None
        if "Base" in statement.binds and any("Memory" in p.statement.binds for p in pool):
            alias = statements_in("Base = Memory", False)[0]  # several steps in one notebook
            pool.append(Placed(replace(alias, line=statement.line), placed.cell))
    return pool


def _choose(answer: Answer, name: str, pool: list[Placed], step: Step) -> list[Placed]:
    """One definition of the name, and one of each class that then extends it."""
    generations: list[list[Placed]] = [[]]
    aliases = {name}
    for placed in pool:
        if placed.statement.reads & aliases and name not in placed.statement.binds:
            aliases |= placed.statement.binds
        if not _defines(placed.statement, name, generations[-1]):
            continue
        if generations[-1] and _bases(placed.statement) & aliases:
            generations.append([])
            aliases = {name}
        generations[-1].append(placed)
    chosen = [_best(answer, name, rivals) for rivals in generations if rivals]
    inherited = not any(mark.partition(".")[0] == name for mark in step.marks)
    if inherited and all(p.statement.is_stub for p in chosen):
        return []
    for earlier, later in zip(chosen, chosen[1:], strict=False):
        overridden = earlier.statement.methods().keys() & later.statement.methods().keys()
        if overridden and name in _bases(later.statement) and later.cell != earlier.cell:
            place = answer.code.document.place(later.cell)
            answer.doubts.append(f"{place} replaces part of {name}, and was graded with it")
    # An earlier definition in the same cell runs too, as in Python: the later one may wrap it.
    return [
        rival
        for best, rivals in zip(chosen, filter(None, generations), strict=True)
        for rival in rivals[: rivals.index(best) + 1]
        if rival is best or (rival.cell == best.cell and not rival.statement.is_stub)
    ]


def _defines(statement: Statement, name: str, earlier: list[Placed]) -> bool:
    """`answer = answer(...)`, `Memory = None` and `for answer in ...` only try things out."""
    node = statement.node
    if name not in statement.binds:
        return False
    if node is None:
        return re.search(rf"(?m)^(def|class) +{name}\b", statement.source) is not None
    if isinstance(node, ast.Assign | ast.AnnAssign):
        if any(not p.statement.is_stub for p in earlier):
            return False
        return isinstance(node.value, ast.Name | ast.Attribute | ast.Lambda | ast.Call)
    return any(name in _declared(part) for part in nested([node]))


def _declared(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    return [node.name] if isinstance(node, Function | ast.ClassDef) else []


def _bases(statement: Statement) -> set[str]:
    heading = re.search(r"(?m)^class +\w+ *\(([^)]*)", statement.source)
    return set(re.findall(r"\w+", heading[1])) if heading and statement.is_definition else set()


def _best(answer: Answer, name: str, rivals: list[Placed]) -> Placed:
    def worth(placed: Placed) -> tuple[bool, bool, bool, int]:
        statement = placed.statement
        written = sum(statement.methods().values())
        return placed.cell.is_answer, statement.is_definition, statement.node is not None, written

    written = [p for p in rivals if not p.statement.is_stub] or rivals[-1:]
    # Inside one cell the last definition counts, as in Python.
    finalists = list({p.cell.number: p for p in written}.values())
    best = max(reversed(finalists), key=worth)
    place = answer.code.document.place
    for rival in rivals:
        if rival.cell.number == best.cell.number:
            continue
        if rival.statement.is_stub:
            answer.notes.append(f"an unfinished {name} in {place(rival.cell)} was left out")
        elif shape(rival.statement) == shape(best.statement):
            answer.notes.append(f"a duplicate of {name} in {place(rival.cell)} was left out")
        else:
            could_be_meant = rival.cell.is_answer or worth(rival)[1:] >= worth(best)[1:]
            unsure = could_be_meant or not best.cell.is_answer and rival.statement.is_definition
            (answer.doubts if unsure else answer.notes).append(
                f"{name} in {place(best.cell)} was graded, not the other one in {place(rival.cell)}"
            )
    return best


def shape(statement: Statement) -> str:
    """Equal for statements that differ only in comments and layout."""
    return statement.source if statement.node is None else ast.dump(statement.node)


def _without_leftover_stubs(pool: list[Placed], definitions: list[Placed]) -> list[Placed]:
    """A helper's stub or broken draft never replaces the written one."""
    drafts = {p for p in pool if p.statement.is_stub or p.statement.node is None}
    written = {name for p in pool if p not in drafts for name in p.statement.binds}
    drafts -= set(definitions)
    return [p for p in pool if p not in drafts or not p.statement.binds & written]


def _without_shadows(pool: list[Placed], inherited: list[Placed]) -> list[Placed]:
    """Drop a scratch variable, such as `max = 3`, that hides a module or a called function."""
    nodes = [p.statement.node for p in [*inherited, *pool] if p.statement.node]
    declared = {name for node in nested(nodes) for name in _declared(node)} | set(dir(builtins))
    bodies = "\n".join(p.statement.source for p in pool if p.statement.is_definition)
    in_use = declared & set(re.findall(r"(?<![\w.])(?<!def )(\w+)\(", bodies))
    in_use |= {name for n in nodes if isinstance(n, ast.Import) for name in _declared(n)}

    def is_shadow(statement: Statement) -> bool:
        node = statement.node
        if node is None or not statement.binds & in_use or any(map(_declared, nested([node]))):
            return False
        value = getattr(node, "value", None)
        if isinstance(value, ast.Call):  # `words = cache(words)` is meant
            return not statement.binds & {getattr(argument, "id", "") for argument in value.args}
        return not isinstance(value, ast.Lambda | ast.Name | ast.Attribute)

    return [p for p in pool if not is_shadow(p.statement)]


def _needed(pool: list[Placed], definitions: list[Placed], step: Step) -> set[Placed]:
    functions = {n.name: n for p in pool if isinstance(n := p.statement.node, Function)}
    modules = {
        name for p in pool if isinstance(p.statement.node, ast.Import) for name in p.statement.binds
    }
    providers: dict[str, list[Placed]] = defaultdict(list)
    for placed in pool:
        for name in placed.statement.binds | _changes(placed.statement, functions, modules):
            providers[name].append(placed)
    # What an answer cell defines may be used by a later step, or by a name made at run time.
    answer_cells = {p.cell.number for p in definitions}
    todo = [p for p in pool if p.cell.number in answer_cells and _only_names(p.statement)]
    todo += [p for name in (*step.names, *step.helpers, "*") for p in providers.pop(name, [])]
    needed: set[Placed] = set()
    while todo:
        placed = todo.pop()
        needed.add(placed)
        for name in placed.statement.reads | placed.statement.reads_later:
            todo += providers.pop(name, [])
    return needed


def _only_names(statement: Statement) -> bool:
    node = statement.node
    if isinstance(node, ast.Import | ast.ImportFrom):
        module = getattr(node, "module", None) or node.names[0].name
        return module.partition(".")[0] in sys.stdlib_module_names - {"__future__"}
    if isinstance(node, ast.Assign | ast.AnnAssign):  # an alias or a constant
        return isinstance(node.value, ast.Name) or any(map(str.isupper, statement.binds))
    return statement.is_definition


def _changes(statement: Statement, functions: dict[str, Function], modules: set[str]) -> set[str]:
    """What a statement alters in place, itself or through one of the student's functions."""
    if statement.node is None:
        return set()
    changed = changed_by([statement.node])
    for call in (call for node in nested([statement.node]) for call in calls_of(node)):
        if isinstance(call.func, ast.Attribute) and getattr(call.func.value, "id", "") in modules:
            changed.discard(root_name(call.func) or "")  # `sys.exit()` does not change `sys`
        elif isinstance(call.func, ast.Name) and (function := functions.get(call.func.id)):
            inside = changed_by(nested(function.body, into_functions=True))
            changed |= inside - modules
            if inside & {argument.arg for argument in function.args.args}:
                changed |= {name for argument in call.args if (name := root_name(argument))}
    return changed
