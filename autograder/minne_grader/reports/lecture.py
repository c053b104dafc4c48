"""What to say in the next lecture: the required rules that most students missed."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from minne_grader.engine.catalogue import MISTAKES
from minne_grader.engine.diagnosis import signatures
from minne_grader.engine.model import CheckResult
from minne_grader.reports.model import Row
from minne_lab.steps import TASKS

MOST = 8


@dataclass(frozen=True)
class Missed:
    task: str
    rule: str
    failed: list[Row]
    not_started: list[Row]
    example: list[str]  # on values that are no secret
    cause: str


def most_missed(rows: list[Row]) -> list[Missed]:
    """Those who have not started a task count under its most missed rule, or else its first."""
    failed: dict[tuple[str, str], list[tuple[Row, CheckResult]]] = defaultdict(list)
    idle: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        required = [check for check in row.result.failures if not TASKS[check.task].stretch]
        unbegun = {c.task for c in required if _is_not_started(c)}
        # Of the tasks that a student has not reached, the first is the one to speak of.
        for task in sorted(unbegun, key=list(TASKS).index)[:1]:
            idle[task].append(row)
        for check in (c for c in required if not c.blocked_by and c.task not in unbegun):
            failed[check.task, check.title].append((row, check))
    found = []
    for (task, rule), who in sorted(failed.items(), key=lambda pair: -len(pair[1])):
        examples = (row.examples.get(check.name) for row, check in who)
        example = min(filter(None, examples), key=len, default=[])
        students = [row for row, _ in who]
        found.append(Missed(task, rule, students, idle.pop(task, []), example, _cause(who)))
    for task, students in idle.items():
        cause = f"They stopped before this task. Its first hint: {TASKS[task].hints[0]}"
        found.append(
            Missed(task, TASKS[task].checks[0].title, [], students, [f'check("{task}")'], cause)
        )
    return sorted(found, key=lambda one: (-len(one.failed + one.not_started), one.task))[:MOST]


def _is_not_started(check: CheckResult) -> bool:
    """What the task asks for is missing. Any other missing name is a mistake in what is there."""
    missing = re.search(r"(\w+) (?:was not found|is not defined)", check.message)
    asked_for = re.findall(r"\w+", TASKS[check.task].names)
    lacks_notebook = check.blocked_by and check.blocked_by.split()[0] not in TASKS
    is_absent = check.failure == "undefined" and (
        lacks_notebook or not missing or missing[1] in asked_for
    )
    return check.not_started or bool(is_absent)


def _cause(who: list[tuple[Row, CheckResult]]) -> str:
    """The known mistake that most of them seem to have made, or else the check's own advice."""
    names = Counter(
        name
        for row, check in who
        for name in row.result.causes
        if any(f" {check.name}:" in sign for sign in signatures().get(name, ()))
    )
    return MISTAKES[names.most_common(1)[0][0]].cause if names else who[0][1].message
