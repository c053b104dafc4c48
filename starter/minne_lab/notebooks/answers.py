"""Choose a document's definitions of one step's names, where there are several or none."""

import ast
import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from minne_lab.notebooks.cells import Code, Placed
from minne_lab.notebooks.needs import Context, checks_in, needed, wraps
from minne_lab.notebooks.statements import Statement, declared_by, nested, statements_in
from minne_lab.steps import STEPS, Step, tasks_of


@dataclass
class Answer:
    code: Code
    statements: list[Placed] = field(default_factory=list)  # to run, in order
    definitions: list[Placed] = field(default_factory=list)  # those of the contract's names
    choices: list[str] = field(default_factory=list)  # where another definition may be meant
    on_reference: bool = False
    everything: list[Placed] = field(default_factory=list)  # all of the document that could run
    in_order: list[Placed] | None = None  # what the grader runs in place of `statements`


def answer_in(code: Code, step: Step, context: Context) -> Answer:
    """The step's definitions, and every statement that binds or changes a name which they need."""
    answer = Answer(code)
    pool = answer.everything = _without_set_up(answer, step, context)
    for name in step.names:
        chosen = _choose(answer, name, pool, step, context)
        answer.definitions += [p for p in chosen if p not in answer.definitions]
        pool = [
            p
            for p in pool
            if name not in p.statement.binds or p in answer.definitions or wraps(p.statement)
        ]
    answer.statements = needed(pool, answer.definitions, step, context)
    return answer


def _without_set_up(answer: Answer, step: Step, context: Context) -> list[Placed]:
    """The loader does the work of `build_on` itself, always from the student's own steps."""
    pool: list[Placed] = []
    set_ups = {p for p in answer.code.statements if _is_set_up(p.statement)}
    # A kernel has the earlier steps' names only once the set-up cell has brought them.
    absent = {name for p in context.inherited if set_ups for name in p.statement.binds}
    brought = {name for p in set_ups for name in p.statement.binds}
    for placed in answer.code.statements:
        statement = placed.statement
        fails = statement.reads & absent and statement.binds <= brought
        absent -= set() if fails else statement.binds
        if placed not in set_ups:
            pool += [] if fails else [placed]
            continue
        answer.on_reference = re.search(r"reference *= *True", statement.source) is not None
        named = re.search(r"build_on\(\D*(\d+)", statement.source)
        base = STEPS.get(int(named[1]) if named else step.builds_on or 0, step).offers
        absent &= {base} - statement.binds
        # The class may be given any name. The loader has set Base, unless steps share a notebook.
        written = (p.statement for p in pool if p.statement.is_definition)
        is_shared = any(base in own.binds and not own.is_stub for own in written)
        given = {base} if is_shared else {base, "Base"}
        for name in sorted(statement.binds - given) if base else ():
            alias = statements_in(f"{name} = {base}", False)[0]
            pool.append(Placed(replace(alias, line=statement.line), placed.cell))
    return pool


def _is_set_up(statement: Statement) -> bool:
    call = getattr(statement.node, "value", None)
    return isinstance(call, ast.Call) and ast.unparse(call.func).endswith("build_on")


def _choose(
    answer: Answer, name: str, pool: list[Placed], step: Step, context: Context
) -> list[Placed]:
    """One definition of the name, and one of each class that then extends it."""
    generations: list[list[Placed]] = [[]]
    aliases, written, unseen = {name}, set[str](), set[Placed]()
    inherited = not any(mark.partition(".")[0] == name for mark in step.marks)
    if inherited:  # this step only uses it
        written = {name, *(part for p in context.inherited for part in p.statement.methods())}
    checks = checks_in(pool, step)
    checked_at = max(
        (checks.get(t.id, 0) for t in tasks_of(step.number) if name in t.names), default=0
    )
    for at, placed in enumerate(pool):
        if placed.statement.reads & aliases and name not in placed.statement.binds:
            aliases |= placed.statement.binds
        if not _defines(placed.statement, name, generations[-1]):
            continue
        # After its check, a definition counts only where it writes what was still missing.
        parts = {part for part, is_written in placed.statement.methods().items() if is_written}
        parts |= set() if placed.statement.is_stub or placed.statement.node is None else {name}
        if 0 < checked_at < at and written and parts <= written:
            unseen.add(placed)
            if not generations[-1]:
                continue
        if generations[-1] and _bases(placed.statement) & aliases:
            if placed in unseen:
                continue
            generations.append([])
            aliases = {name}
        generations[-1].append(placed)
        written |= parts
    seen = set(pool[:checked_at])
    chosen = [_best(answer, name, rivals, seen, unseen) for rivals in generations if rivals]
    if inherited and all(p.statement.is_stub for p in chosen):
        return []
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
    return any(name in declared_by(part) for part in nested([node]))


def _bases(statement: Statement) -> set[str]:
    heading = re.search(r"(?m)^class +\w+ *\(([^)]*)", statement.source)
    return set(re.findall(r"\w+", heading[1])) if heading and statement.is_definition else set()


def _best(
    answer: Answer, name: str, rivals: list[Placed], seen: set[Placed], unseen: set[Placed]
) -> Placed:
    """The last of the fullest that the check saw. With no check to go by, the answer cell's."""

    def worth(placed: Placed) -> tuple[bool, bool, bool, int]:
        statement, is_home = placed.statement, placed.cell.is_answer and not seen
        written = sum(statement.methods().values())
        return is_home, statement.is_definition, statement.node is not None, written

    written = [p for p in rivals if not p.statement.is_stub and p not in unseen] or rivals[-1:]
    # Inside one cell the last definition counts, as in Python.
    finalists = list({p.cell.number: p for p in written}.values())
    best = max(reversed(finalists), key=worth)
    place = answer.code.document.place
    for rival in (p for p in rivals if p.cell.number != best.cell.number):
        is_replaced = best in seen and rival.cell.number < best.cell.number
        is_same = shape(rival.statement) == shape(best.statement)
        if rival.statement.is_definition and not (
            rival.statement.is_stub or is_replaced or is_same
        ):
            answer.choices.append(
                f"{name} comes from {place(best.cell)}, and not from {place(rival.cell)}"
            )
    return best


@lru_cache(maxsize=256)
def shape(statement: Statement) -> str:
    """Equal for statements that differ only in comments and layout."""
    return statement.source if statement.node is None else ast.dump(statement.node)
