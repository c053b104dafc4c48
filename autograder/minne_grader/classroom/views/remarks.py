"""What a command says about the class as a whole."""

from collections import Counter
from collections.abc import Iterator

from minne_grader.classroom import handout
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Identified
from minne_grader.classroom.standing.lateness import class_due
from minne_grader.classroom.views.wording import minute_of
from minne_grader.engine.model import Result
from minne_grader.lms.matching import label
from minne_lab.steps import CORE, TASKS


def remarks(folder: ClassFolder) -> Iterator[str]:
    if folder.options.checks:
        yield f"With the private checks in {folder.options.checks} (--checks none drops them)."
    if folder.rules().may_be_unconfined:
        yield "This class may run hand-ins unconfined (--require-sandbox takes that back)."
    for name in folder.selected:
        with folder.at(name):
            start = f"{name}: " if folder.has_several else ""
            yield from (start + line for line in _of_assignment(folder))
    yield from _strangers(folder)


def _of_assignment(folder: ClassFolder) -> Iterator[str]:
    assignment, facts = folder.assignment, folder.facts
    due = class_due(facts, assignment)
    if assignment.due and due and due != assignment.due:
        yield (
            f"The due date that counts is formgrader's, {minute_of(due.isoformat())} UTC. "
            "A change to the one in minne.toml replaces it."
        )
    yield from if_nobody_scores(folder)
    yield from _private_checks_that_all_fail(folder)
    if handout.is_outdated(folder):
        yield "starter.zip is older than the course or its settings. `minne init` renews it."
    if assignment.steps != CORE and not assignment.is_planned:
        yield f"Lessons graded: {', '.join(map(str, assignment.steps))}."
    if assignment.released and not assignment.is_planned:
        yield f"Released with the starter: lesson {', '.join(map(str, assignment.released))}."
    for id in sorted(assignment.extensions.keys() - facts.by_id.keys()):
        yield f'minne.toml has an extension for "{id}", and no hand-in has that id.'


def _graded_results(folder: ClassFolder) -> list[Result]:
    """One for each team."""
    results = {one.work.members: one.work.result for one in folder.standings()}
    return [result for result in results.values() if result.scores is not None]


def if_nobody_scores(folder: ClassFolder) -> Iterator[str]:
    given = [result.score for result in _graded_results(folder)]
    if len(given) > 1 and not any(given) and any(map(folder.rules().worth, TASKS)):
        yield "No hand-in earns a point. Was it the wrong download? --undo-download takes it back."


def _private_checks_that_all_fail(folder: ClassFolder) -> Iterator[str]:
    """A mistyped expected value looks like this."""
    source = b"\n".join(folder.rules().private_checks.values()).decode(errors="replace")
    graded = _graded_results(folder) if source else []
    failed = Counter((check.name, check.title) for one in graded for check in one.failures)
    for (name, title), times in failed.items():
        if times == len(graded) > 1 and f"def {name}(" in source:
            yield f'Every hand-in fails your check "{title}". Does right code pass it?'


def _strangers(folder: ClassFolder) -> Iterator[str]:
    roster = folder.facts.roster
    answered = {event.people[0] for event in folder.facts.all(Identified)}
    known = roster.keys() | answered
    outside = [one for one in folder.standings() if one.has_row and one.person not in known]
    if roster and outside:
        yield (
            f"Not surely in the roster: {', '.join(label(one.student) for one in outside)}. "
            "They keep their work and their marks. If one of them is in it, say who with "
            "`minne review CLASS ID --is PERSON`."
        )
