"""What a worker does with one student's attempts. It needs nothing of the class folder."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from minne_grader.classroom.edge.autograded import graded_code
from minne_grader.classroom.ledger.store import Code
from minne_grader.classroom.versions import exact_version
from minne_grader.engine.model import Files, Result, Rules, fault
from minne_grader.errors import Refused
from minne_grader.reports.likeness import like_reference


@dataclass(frozen=True)
class Outcome:
    result: Result
    code: Code = field(default_factory=dict)
    together: Files = field(default_factory=dict)  # what was graded, if it was no single attempt
    examples: dict[str, list[str]] = field(default_factory=dict)
    versions: list[str] = field(default_factory=list)
    like_reference: tuple[int, ...] = ()


def grade_job(attempts: Sequence[Files | Refused], rules: Rules, version: str) -> Outcome:
    """Python 3.11's `ast.parse` can fail while another thread parses, and Dask has threads."""
    from minne_grader.engine.grading import one_at_a_time

    with one_at_a_time:
        return _graded(attempts, rules, version)


def _graded(attempts: Sequence[Files | Refused], rules: Rules, version: str) -> Outcome:
    from minne_grader.engine.attempts import READ_TOGETHER, choose
    from minne_grader.engine.grading import examples, grade_attempts  # only workers need pytest
    from minne_grader.engine.versions import rivals

    if version != exact_version():
        return Outcome(fault("a worker has another version of Minne"))
    result, work = grade_attempts(attempts, rules)
    files = attempts[result.attempt]
    if work is None or isinstance(files, Refused):
        return Outcome(result)
    # The calls hold the class's values, and are not stored.
    result = replace(result, failures=tuple(replace(c, calls=()) for c in result.failures))
    together = {}
    if READ_TOGETHER in result.doubts:
        together = choose(attempts, set(rules.steps), True).files
    outcome = Outcome(result, graded_code(work), together, like_reference=like_reference(result))
    with suppress(Exception):  # these only help a reader, and must never cost the result
        outcome.examples.update(examples(work, result, rules))
        outcome.versions.extend(rivals(files) if result.doubts else ())
    return outcome
