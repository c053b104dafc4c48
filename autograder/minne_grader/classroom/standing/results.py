"""Which stored result is a team's, whether it is up to date, and which one was promised."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from minne_grader.classroom.ledger.events import Basis, Graded, Marked
from minne_grader.classroom.standing.attempts import Attempt
from minne_grader.classroom.standing.facts import last
from minne_grader.classroom.standing.tally import shown_for
from minne_grader.engine.catalogue import MISTAKES
from minne_grader.engine.model import Result
from minne_lab.notebooks.written import words_of
from minne_lab.steps import QUESTIONS, STEPS, TASKS, WRITTEN, tasks_of


def latest_result(
    results: Sequence[Graded], candidates: tuple[str, ...], basis: Basis, shown_last: int
) -> Graded | None:
    """The one for this work and these rules. Until there is one, the nearest stands in."""
    of_this_work = [one for one in results if one.candidates == candidates]
    up_to_date = [one for one in of_this_work if one.basis == basis]
    if up_to_date:
        return up_to_date[-1]
    nearest = of_this_work or results
    return last([one for one in nearest if one.id == shown_last] or nearest)


def why_outdated(
    latest: Graded | None, candidates: tuple[str, ...], basis: Basis, require_sandbox: bool
) -> tuple[str, ...]:
    if not candidates:
        return ()
    if latest is None:
        return ("new",)
    reasons = latest.basis.differences(basis)
    if latest.candidates != candidates:
        reasons.insert(0, "work")
    if require_sandbox and latest.result.unconfined:
        reasons.append("unconfined")
    return tuple(reasons)


def is_same_work(one: Graded, other: Graded, attempts: Mapping[str, Attempt]) -> bool:
    contents = {attempts[graded.attempt].first.content for graded in (one, other)}
    is_one_attempt = len(contents) == 1 and not (one.together or other.together)
    return is_one_attempt or one.candidates == other.candidates


def on_points_of(new: Graded, old: Graded) -> Graded:
    """What a task is worth is the instructor's choice, and holds for an exported result too."""
    before, points = old.basis.points, new.basis.points
    if old.result.scores is None or new.result.scores is None or before == points:
        return old
    scores = dict(new.result.scores)
    for id in scores.keys() & old.result.scores.keys():
        if before.get(id):
            scores[id] = round(old.result.scores[id] * points[id] / before[id], 2)
    failures = tuple(check for check in old.result.failures if points.get(check.task))
    result = replace(old.result, scores=scores, failures=failures)
    return replace(old, result=result, basis=replace(old.basis, points=points))


def as_it_was_marked(
    result: Result, graded: Graded, stored: Sequence[Graded], marks: Sequence[Marked]
) -> Result:
    """A newer kit may lay out an answer in another way. Its mark holds, unless more was found."""
    points, earlier = graded.basis.points, [one for one in stored if one.attempt == graded.attempt]
    for id in QUESTIONS.keys() & {mark.task for mark in marks}:
        marked = {mark.shown for mark in marks if mark.task == id}
        if shown_for(id, result, points) in marked:
            continue
        for old in (one.result for one in earlier if shown_for(id, one.result, points) in marked):
            text = old.answer_to(id)
            if not words_of(result.answer_to(id)) <= words_of(text):
                continue
            if id == WRITTEN.id:
                result = replace(result, written=text)
            else:
                result = replace(result, answers=result.answers | {id: text})
    return result


def in_todays_terms(graded: Graded, latest: Graded) -> Result:
    """A result may come from a kit with other tasks. A newer kit may find more of the answer."""
    result, scores = graded.result, graded.result.scores
    if scores is not None:
        steps = (step for step in graded.basis.steps if step in STEPS)
        scores = {task.id: 0.0 for step in steps for task in tasks_of(step)} | scores
    return replace(
        result,
        scores=scores,
        failures=tuple(check for check in result.failures if check.task in TASKS),
        causes=tuple(name for name in result.causes if name in MISTAKES),
        written=latest.result.written or result.written,
        answers=result.answers | latest.result.answers,
    )
