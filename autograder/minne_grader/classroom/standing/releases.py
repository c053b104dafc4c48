"""Flags that only a term has: late work that may be a released answer, and a changed plan."""

from collections.abc import Iterator
from datetime import datetime

from minne_grader.classroom.ledger.events import Graded
from minne_grader.classroom.settings import Assignment
from minne_grader.classroom.standing.attempts import Attempt
from minne_grader.classroom.standing.facts import Facts
from minne_grader.classroom.standing.model import Flag
from minne_grader.classroom.standing.tally import Tally


def about_release(
    facts: Facts, assignment: Assignment, due: datetime | None, graded: Graded, attempt: Attempt
) -> Iterator[Flag]:
    """`due` is the class's. An extension does not keep the next starter from a student."""
    for step in graded.like_reference:
        releasing = assignment.released_in.get(step, ())
        if releasing and _came_after_release(facts, assignment, due, attempt, releasing):
            yield Flag(
                "released", f"{attempt.first.content} {step}", {"step": step, "by": releasing[0]}
            )


def _came_after_release(
    facts: Facts,
    assignment: Assignment,
    due: datetime | None,
    attempt: Attempt,
    releasing: tuple[str, ...],
) -> bool:
    """Without a time, it is late if it came after the assignment's first download."""
    if attempt.moment and due:
        return attempt.moment > due
    upload = attempt.first
    if upload.flagged_late:
        return True
    first = facts.first_uploads
    if upload.batch == first[assignment.name].batch:
        return False
    is_handed_out = any(name in first and first[name].id < upload.id for name in releasing)
    return is_handed_out or due is None or datetime.fromisoformat(upload.at) > due


def about_plan(exported: Graded, old: Tally, graded: Graded, new: Tally) -> Iterator[Flag]:
    """The new result counts, so that no lesson counts twice. It waits if it is lower."""
    if not {"steps", "released"} & set(exported.basis.differences(graded.basis)) or not old.total:
        return
    then, now = (sum(one.basis.points.values()) for one in (exported, graded))
    total = new.total or 0
    if total < old.total or total * then < old.total * now:
        about = f"{graded.basis.steps} {graded.basis.released}"
        yield Flag("replanned", about, {"total": old.total, "max_total": then})
