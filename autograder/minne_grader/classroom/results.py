"""Whether a student's result is up to date, and what may replace it."""

from dataclasses import astuple, replace
from datetime import tzinfo

from minne_grader.classroom.job import kit_version
from minne_grader.classroom.records import Basis, Finding, Record
from minne_grader.disk import digest
from minne_grader.engine.model import Rules
from minne_lab.steps import ALL_TASKS

BOTH_CHANGED = "it is lower than the exported result, and both the work and the checks have changed"


def basis_of(record: Record, rules: Rules, zone: tzinfo) -> Basis:
    return Basis(
        attempts=digest({}, [(one.digest, one.refused) for one in record.candidates(zone)]),
        kit=kit_version(),
        checks=digest(rules.private_checks),
        limits=digest({}, *map(float, astuple(rules.limits))),
        points={id: rules.points[id] for id, task in ALL_TASKS.items() if task.step in rules.steps},
        released=rules.released,
    )


def outdated(record: Record, rules: Rules, zone: tzinfo) -> list[str]:
    """Why the checks must run again."""
    if not record.attempts:
        return []
    if record.found is None or record.found.result.is_fault:
        return ["not graded yet"]
    reasons = record.found.basis.differences(basis_of(record, rules, zone))
    unconfined = ["it ran unconfined"] * bool(
        rules.require_sandbox and record.found.result.unconfined
    )
    return [f"a change of {reason}" for reason in reasons] + unconfined


def take(record: Record, new: Finding) -> None:
    """A new kit or new checks never lower an exported mark by themselves."""
    old, is_exported = record.counting, any(event.is_export for event in record.history)
    if is_exported and old.attempt != new.attempt:  # other work counts now, and this may come back
        record.set_aside[old.attempt] = old
        old = record.set_aside.get(new.attempt, old)
    changes, old = old.basis.differences(new.basis), _on_points_of(new, old)
    is_same_work = old.attempt == new.attempt or "the hand-in" not in changes
    is_ours = "the kit" in changes or "the private checks" in changes
    is_lower = _sum(record, new) < _sum(record, old) or (
        old.result.passed and not new.result.passed
    )
    is_at_risk = is_ours and is_lower and is_exported
    record.held = old if is_at_risk and is_same_work else None
    if not record.held and (BOTH_CHANGED in old.result.doubts if is_same_work else is_at_risk):
        new = replace(new, result=replace(new.result, doubts=(*new.result.doubts, BOTH_CHANGED)))
    record.found = new


def _on_points_of(new: Finding, old: Finding) -> Finding:
    """What a task is worth is the instructor's choice, and holds for an exported result too."""
    before, points = old.basis.points, new.basis.points
    if old.result.scores is None or new.result.scores is None or not before:
        return old
    scores = {
        id: round(old.result.scores[id] * points[id] / before[id], 2) if before.get(id) else score
        for id, score in new.result.scores.items()
    }
    failures = tuple(check for check in old.result.failures if points.get(check.task))
    result = replace(old.result, scores=scores, failures=failures)
    return replace(old, result=result, basis=replace(old.basis, points=points))


def _sum(record: Record, finding: Finding) -> float:
    """With the marks that a person gave, which count only for a task that is still graded."""
    if finding.result.scores is None:
        return -1
    manual = {id: mark for id, mark in record.parts.manual.items() if id in finding.basis.points}
    return round(sum((finding.result.scores | manual).values()), 2)
