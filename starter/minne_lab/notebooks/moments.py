"""A lesson's code as it stands at a check, and at the end."""

import re

from minne_lab.notebooks.answers import GRADED, Answer
from minne_lab.notebooks.cells import Placed
from minne_lab.notebooks.lessons import is_own
from minne_lab.notebooks.mentions import set_by, with_what_they_mention
from minne_lab.notebooks.statements import BUILTINS, Statement
from minne_lab.steps import Step

MOST_STOPS = 8  # twice the checks of the longest lesson


def moments_in(
    answer: Answer, step: Step, inherited: set[str], wanted: set[str]
) -> list[list[Placed]]:
    """The statements to run: up to the last check, up to the end, and up to each earlier check.

    Most notebooks have one moment, since nothing that the student wrote changes between those.
    `inherited` names come from earlier lessons, and `wanted` ones are used by other files.
    """
    lesson = answer.lesson
    stops = _checks(lesson, step) or _places_for_a_check(answer, step)
    if answer.code.document.is_export:  # it was written from one moment
        stops = stops[:1]
    definitions = [placed for placed in lesson if placed.statement.is_definition]
    if any(_is_another_steps(placed.statement, step) for placed in definitions):
        definitions = answer.definitions  # one file holds several lessons
    in_use = with_what_they_mention(lesson, definitions, {*step.names, *step.helpers, *wanted})
    found: dict[tuple[Placed, ...], list[Placed]] = {}
    for stop in [stops[0], len(lesson), *stops[1:MOST_STOPS]]:
        moment = lesson[:stop] + _still_missing(lesson[:stop], in_use, inherited)
        own = tuple(placed for placed in moment if is_own(placed.statement))
        found.setdefault(own, moment)
    return list(found.values())


def _checks(lesson: list[Placed], step: Step) -> list[int]:
    """How many statements come before each check of the lesson, the last one first."""
    call = re.compile(rf"""check\(\s*["']?{step.number}\.\d""")
    return [
        at
        for at, placed in reversed(list(enumerate(lesson)))
        if not placed.statement.is_definition and call.search(placed.statement.source)
    ]


def _places_for_a_check(answer: Answer, step: Step) -> list[int]:
    """For a file without checks: before the next lesson, its demonstration or a replaced answer."""
    next_lesson, demonstrations, replacing = list[int](), list[int](), list[int]()
    definitions, bound = set(answer.definitions), set[str]()
    for at, placed in enumerate(answer.lesson):
        statement = placed.statement
        if placed in definitions:
            next_lesson.clear()
        elif _is_another_steps(statement, step):
            next_lesson.append(at)
        if "__name__" in statement.reads:
            demonstrations.append(at)
        if set_by(statement) & bound:
            replacing.append(at)
        bound |= statement.binds & set(step.names)
    whole = demonstrations[-1] if demonstrations else len(answer.lesson)
    return [*next_lesson[:1], whole, *reversed(replacing)]


def _is_another_steps(statement: Statement, step: Step) -> bool:
    return statement.is_definition and bool(statement.binds & GRADED - set(step.names))


def _still_missing(before: list[Placed], in_use: list[Placed], inherited: set[str]) -> list[Placed]:
    """The later statements that only add something, such as a helper in the last cell."""
    taken = {*BUILTINS, *inherited, "*"}
    for placed in before:
        taken |= placed.statement.binds | placed.statement.methods().keys()
    if any("*" in placed.statement.binds for placed in before):  # it may have bound any name
        taken |= {name for placed in before for name in placed.statement.uses}
    ran = set(before)
    return [p for p in in_use if p not in ran and not _replaced_by(p.statement) & taken]


def _replaced_by(statement: Statement) -> set[str]:
    """`Memory.more = f` and `class Memory(Memory)` replace only the methods that they name."""
    is_extension = statement.binds <= statement.reads
    if is_extension and statement.methods():
        return set(statement.methods())
    return set_by(statement) or set(statement.reads)
