"""The moments at which a lesson's code can be judged: every statement in order, up to a point."""

from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache

from minne_grader.sandbox.surroundings import LAB_NAMES
from minne_lab.notebooks.answers import Answer
from minne_lab.notebooks.effects import calls_of, root_name
from minne_lab.notebooks.lessons import is_lesson_line
from minne_lab.notebooks.needs import checks_in, end_of, settled_by
from minne_lab.notebooks.statements import Statement, is_filler
from minne_lab.notebooks.work import Work
from minne_lab.steps import STEPS, built_on


def moments(work: Work, step: int) -> list[Answer]:
    """At its last check, at each earlier one, at the end, and as `build_on` would read it.

    Of what follows a moment, it takes only the answers that are still missing then.
    """
    answer, names = work.answers[step], set(STEPS[step].names)
    chosen = set(answer.statements)
    # One file may hold several steps, and a later one's definitions are no part of this one.
    others = [a for n, a in work.answers.items() if n > step and a.code is answer.code]
    set_ups = {p for other in others for p in other.statements if p.statement.binds == {"Base"}}
    later_steps = {p for other in others for p in other.definitions}.union(set_ups) - chosen
    pool = [p for p in answer.everything if p not in later_steps]
    # A file's demonstration is no part of it when it is imported.
    demos = [at for at, placed in enumerate(pool) if "__name__" in placed.statement.reads][-1:]
    homes = [p for p in pool if p.cell.is_answer and p.statement.binds & names]
    stops = [*(sorted(checks_in(pool, STEPS[step]).values(), reverse=True) or demos), len(pool)]
    stops += [end_of([placed], pool) for placed in [*answer.definitions[-1:], *homes[:4]]]
    imported = [p for p in answer.definitions if p not in answer.everything]  # from another file
    earlier = (work.answers[n] for n in built_on(step) if n in work.answers)
    given = {name for a in earlier for p in a.statements for name in p.statement.binds} - names
    found: dict[Hashable, Answer] = {}
    for stop in filter(None, stops):
        bound = settled_by(p.statement for p in pool[:stop]) | given
        later = (p for p in pool[stop:] if p in chosen)
        missing = [p for p in later if not p.statement.binds <= bound or not is_own(p.statement)]
        moment = replace(answer, in_order=pool[:stop] + missing + imported)
        found.setdefault(what_matters(moment), moment)
    found.setdefault(what_matters(answer), answer)
    return list(found.values())


def what_matters(answer: Answer) -> Hashable:
    """Equal for two moments that differ only in the lesson's own demonstrations."""
    used = {name for placed in answer.statements for name in placed.statement.binds}
    run = answer.in_order or answer.statements
    return tuple(p for p in run if is_own(p.statement) or p.statement.binds & used)


@lru_cache(maxsize=1024)
def is_own(statement: Statement) -> bool:
    node, lines = statement.node, statement.source.split("\n")
    if node is None or is_filler(node) or all(map(is_lesson_line, lines)):
        return False
    return not any(root_name(call.func) in LAB_NAMES for call in calls_of(node))
