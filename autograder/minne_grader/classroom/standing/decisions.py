"""Which decision `--undo` takes back, and which download `--undo-download` does."""

from minne_grader.classroom.ledger.events import Identified, Moved, OfWork, Uploaded
from minne_grader.classroom.settings import TERM
from minne_grader.classroom.standing.facts import Facts
from minne_grader.classroom.standing.model import Standing


def latest_decision(facts: Facts, assignment: str, standing: Standing) -> int | None:
    """The latest about this person, or about their team's work."""
    for event in reversed(facts.decided):
        if isinstance(event, Identified) and standing.person in (*event.people, event.owner):
            return event.decision
        is_move_here = isinstance(event, Moved) and assignment not in (TERM, *event.spares)
        if event.assignment != assignment and not is_move_here:
            continue
        concerned = standing.work.members if isinstance(event, OfWork) else (standing.person,)
        if any(person in concerned for person in event.people):
            return event.decision
    return None


def latest_download(facts: Facts, assignment: str) -> int | None:
    uploads = (upload for upload in facts.all(Uploaded) if upload.assignment == assignment)
    return max((upload.batch for upload in uploads if upload.origin == "download"), default=None)
