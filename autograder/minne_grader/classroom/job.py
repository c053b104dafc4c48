"""What a worker does with one student's attempts. It needs nothing of the class folder."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache

from minne_grader import kit
from minne_grader.classroom.autograded import notebooks
from minne_grader.disk import digest
from minne_grader.engine.model import Files, Result, Rules, fault
from minne_grader.errors import Refused

SECRET = "submission_secret.txt"  # nbgrader's exchange returns feedback by it


@dataclass(frozen=True)
class Graded:
    result: Result
    autograded: Files = field(default_factory=dict)
    together: Files = field(default_factory=dict)  # what was graded, if it was no single attempt
    examples: dict[str, list[str]] = field(default_factory=dict)
    versions: list[str] = field(default_factory=list)


def grade_job(attempts: Sequence[Files | Refused], rules: Rules, version: str) -> Graded:
    from minne_grader.engine.attempts import READ_TOGETHER, choose
    from minne_grader.engine.grading import examples, grade_attempts  # only workers need pytest
    from minne_grader.engine.versions import rivals

    if version != kit_version():
        return Graded(fault("a worker has another version of Minne"))
    result, work = grade_attempts(attempts, rules)
    files = attempts[result.attempt]
    if work is None or isinstance(files, Refused):
        return Graded(result)
    # The calls hold the class's values, and are not stored.
    result = replace(result, failures=tuple(replace(c, calls=()) for c in result.failures))
    secret = {SECRET: files[SECRET]} if SECRET in files else {}
    together = (
        choose(attempts, set(rules.steps), True).files if READ_TOGETHER in result.doubts else {}
    )
    graded = Graded(result, notebooks(work, result, rules) | secret, together)
    with suppress(Exception):  # these only help a reader, and must never cost the result
        graded.examples.update(examples(work, result, rules))
        graded.versions.extend(rivals(files) if result.doubts else ())
    return graded


@cache
def kit_version() -> str:
    """Changes with any file that can change a result, an edited check among them."""
    parts = kit.grader_files(), kit.files_under(kit.LAB), kit.files_under(kit.SOLUTION)
    return digest({}, [digest(part) for part in parts])
