"""The second reading of a step: every statement in order, as Jupyter or Python ran them."""

import ast
from dataclasses import replace

import minne_lab
from minne_lab.notebooks.answers import Answer
from minne_lab.notebooks.cells import Placed
from minne_lab.notebooks.effects import calls_of, root_name
from minne_lab.notebooks.lessons import is_lesson_line
from minne_lab.notebooks.needs import checks_in, end_of, settled_by
from minne_lab.steps import Step

LAB_NAMES = (*minne_lab.__all__, "pictures")


def as_run(
    answer: Answer, step: Step, used: set[Placed], inherited: list[Placed]
) -> list[tuple[Placed, Answer]]:
    """Up to each check, to the end and to each answer, wherever that makes a difference.

    Each comes with the statement that it stops at. Of what follows, it takes only the answers that
    are still missing. `used` is what the first reading runs here, or defines for another step.
    """
    pool, first = answer.everything, set(answer.statements)
    # A file's demonstration is no part of it when it is imported.
    demos = [at for at, placed in enumerate(pool) if "__name__" in placed.statement.reads][-1:]
    homes = [p for p in pool if p.cell.is_answer and p.statement.binds & set(step.names)]
    stops = [*sorted([*checks_in(pool, step).values(), *demos], reverse=True), len(pool)]
    stops += [end_of([placed], pool) for placed in [*answer.definitions[-1:], *homes[:4]]]
    imported = [p for p in answer.definitions if p not in pool]  # from another file
    left_out = [at for at, p in enumerate(pool) if p not in used and _is_own(p)]
    given = {name for p in inherited for name in p.statement.binds} - set(step.names)
    found: dict[tuple[int, int], tuple[Placed, Answer]] = {}
    for stop in filter(None, stops):
        bound = settled_by(p.statement for p in pool[:stop]) | given
        later = [p for p in pool[stop:] if p in first]
        missing = [p for p in later if not p.statement.binds <= bound or not _is_own(p)]
        difference = sum(at < stop for at in left_out), len(later) - len(missing)
        other = replace(answer, statements=pool[:stop] + missing + imported, as_run=True)
        found.setdefault(difference, (pool[stop - 1], other))
    return [reading for difference, reading in found.items() if any(difference)]


def _is_own(placed: Placed) -> bool:
    node, lines = placed.statement.node, placed.statement.source.split("\n")
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    if node is None or is_text or isinstance(node, ast.Pass) or all(map(is_lesson_line, lines)):
        return False
    return not any(root_name(call.func) in LAB_NAMES for call in calls_of(node))
