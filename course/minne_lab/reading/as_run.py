"""The second reading of a step: every statement in order, as Jupyter or Python ran them."""

import ast
from collections.abc import Iterator
from dataclasses import replace

import minne_lab
from minne_lab.reading.answers import Answer
from minne_lab.reading.cells import Placed
from minne_lab.reading.effects import calls_of, root_name
from minne_lab.reading.lessons import is_lesson_line
from minne_lab.reading.needs import checks_in, end_of
from minne_lab.steps import Step

LAB_NAMES = (*minne_lab.__all__, "pictures")


def as_run(answer: Answer, step: Step, used: set[Placed]) -> Iterator[Answer]:
    """Up to each check, to the answer itself and to the end, wherever that makes a difference.

    `used` is what the first reading runs for this step, and what it defines for any other.
    """
    pool, first = answer.everything, set(answer.statements)
    start = end_of(answer.definitions, pool)
    # A file's demonstration is no part of it when it is imported.
    demos = [at for at, placed in enumerate(pool) if "__name__" in placed.statement.reads][-1:]
    checks = sorted(
        (at for at in [*checks_in(pool, step).values(), *demos] if at > start), reverse=True
    )
    imported = [p for p in answer.definitions if p not in set(pool)]  # from another file
    left_out = [at for at, p in enumerate(pool) if p not in used and _is_own(p)]
    tried = {(0, 0)}
    for stop in [*checks, len(pool), start]:
        bound = {name for p in pool[:stop] for name in p.statement.binds}
        changing = (p for p in pool[stop:] if p in first and p.statement.binds <= bound)
        difference = sum(at < stop for at in left_out), sum(map(_is_own, changing))
        if difference not in tried:
            tried.add(difference)
            yield replace(answer, statements=pool[:stop] + imported, as_run=True)


def _is_own(placed: Placed) -> bool:
    node, lines = placed.statement.node, placed.statement.source.split("\n")
    if node is None or isinstance(node, ast.Pass) or all(map(is_lesson_line, lines)):
        return False
    return not any(root_name(call.func) in LAB_NAMES for call in calls_of(node))
