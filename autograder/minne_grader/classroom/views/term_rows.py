"""A student's row for the term, made of their rows in the assignments."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from minne_grader.classroom.standing.term import TermStanding
from minne_grader.classroom.views.wording import ABSENT
from minne_grader.reports.model import Answer, Row
from minne_grader.reports.wording import in_words


def term_row(own: Row, standing: TermStanding, parts: Mapping[str, Row]) -> Row:
    """`own` has the sum, and the decisions about the term itself."""

    def of_parts(field: str) -> list[str]:
        return [f"{name}: {text}" for name, row in parts.items() for text in getattr(row, field)]

    is_open = standing.given_total is None
    begun = {name: row for name, row in parts.items() if name not in standing.to_come}
    with_work = [name for name, row in begun.items() if row.attempts or row.total is not None]
    return replace(
        own,
        parts=dict(parts),
        to_come=standing.to_come,
        has_stopped=bool(with_work) and with_work[-1] != list(begun)[-1],
        version=[row.version for row in parts.values()],
        adjustment=round(own.adjustment + sum(row.adjustment for row in parts.values()), 2),
        attempts=sum(row.attempts for row in parts.values()),
        why_not_graded=next((row.why_not_graded for row in parts.values() if row.attempts), ABSENT),
        answers=[_in_term(answer, row) for row in parts.values() for answer in row.answers],
        comments=list(standing.comments),
        flags=of_parts("flags"),
        doubts=own.doubts + (of_parts("doubts") if is_open else []),
        notes=[f"{name}: {ABSENT}" for name in begun if name not in with_work],
        waits_for=own.waits_for[:1] if own.doubts else [*_waits_for(standing, parts)],
        attempt_lines=[f"{name}: {_summary(row, name in begun)}" for name, row in parts.items()],
        choices=[choice for choice in own.choices if choice[0] in ("total", "undo")],
    )


def _in_term(answer: Answer, row: Row) -> Answer:
    """What was not handed in adds 0, and waits for no mark."""
    return replace(answer, points=0) if row.result.scores is None else answer


def _summary(row: Row, has_begun: bool) -> str:
    if row.total is None and not row.attempts:
        return f"{ABSENT}, which adds 0" if has_begun else "still to come"
    return in_words(row.total, row.max_total, row.passed)


def _waits_for(standing: TermStanding, parts: Mapping[str, Row]) -> Iterator[str]:
    if standing.given_total is not None:
        return
    for name, row in parts.items():
        if name in standing.to_come:
            yield f"{name}, to which nobody has handed in yet"
        elif row.waits_for:
            yield f"{name}: {'; '.join(row.waits_for)}"
        elif name in standing.unmarked:
            yield f"{name}: a total for work that could not be graded (--total)"
