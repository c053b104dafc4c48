"""Whether a student's result is up to date, and what may replace it."""

from dataclasses import astuple
from datetime import tzinfo

from minne_grader.classroom.job import kit_version
from minne_grader.classroom.records import Basis, Finding, Record
from minne_grader.disk import digest
from minne_grader.engine.model import Rules
from minne_lab.steps import ALL_TASKS


def basis_of(record: Record, rules: Rules, zone: tzinfo) -> Basis:
    return Basis(
        attempts=digest({}, [(one.digest, one.refused) for one in record.candidates(zone)]),
        kit=kit_version(),
        checks=digest(rules.private_checks),
        limits=digest({}, *map(float, astuple(rules.limits))),
        points={id: rules.points[id] for id, task in ALL_TASKS.items() if task.step in rules.steps},
    )


def outdated(record: Record, rules: Rules, zone: tzinfo) -> list[str]:
    """Why the checks must run again."""
    if record.found is None or record.found.result.is_fault:
        return ["not graded yet"]
    reasons = record.found.basis.differences(basis_of(record, rules, zone))
    unconfined = ["it ran unconfined"] * bool(
        rules.require_sandbox and record.found.result.unconfined
    )
    return [f"a change of {reason}" for reason in reasons] + unconfined


def take(record: Record, new: Finding) -> None:
    """A new kit or new checks never lower an exported mark by themselves."""
    old, changes = record.counting, record.counting.basis.differences(new.basis)
    is_same_work = old.attempt == new.attempt or "the hand-in" not in changes
    is_ours = "the kit" in changes or "the private checks" in changes
    is_lower = _sum(record, new) < _sum(record, old) or (
        old.result.passed and not new.result.passed
    )
    is_exported = any(event.is_export for event in record.history)
    record.held = old if is_exported and is_same_work and is_ours and is_lower else None
    record.found = new


def _sum(record: Record, finding: Finding) -> float:
    """With the marks that a person gave, which count only for a task that is still graded."""
    if finding.result.scores is None:
        return -1
    manual = {id: mark for id, mark in record.parts.manual.items() if id in finding.basis.points}
    return round(sum((finding.result.scores | manual).values()), 2)
