"""The reasons for a person to look at a team's work."""

from collections.abc import Iterator, Sequence

from minne_grader.classroom.ledger.events import Chosen, Extended, Graded, Uploaded
from minne_grader.classroom.standing.attempts import Attempt, rivals_of_newest
from minne_grader.classroom.standing.facts import latest_of_each
from minne_grader.classroom.standing.model import Flag, Offer
from minne_grader.classroom.standing.tally import Tally, shown_for
from minne_grader.disk import digest
from minne_grader.engine.model import Result

# Whoever chooses an attempt has looked at these.
ABOUT_ATTEMPTS = ("upload", "untimed", "partial")


def about_uploads(uploads: Sequence[Uploaded], members: Sequence[int]) -> Iterator[Flag]:
    """What the download left unsure about each member's latest upload."""
    theirs = (upload for upload in uploads if upload.origin != "mend")
    for upload in latest_of_each(theirs, members):
        for number, text in enumerate(upload.doubts):
            yield Flag("upload", f"{upload.digest} {number}", {"text": text})


def about_order(candidates: Sequence[Attempt]) -> Iterator[Flag]:
    """Where the newest attempt may not be the one that the team meant."""
    if len(candidates) < 2:
        return
    newest = candidates[0]
    if rivals := rivals_of_newest(candidates):
        different = sorted([newest, *rivals], key=lambda attempt: attempt.number)
        about = " ".join(sorted(attempt.key for attempt in different))
        yield Flag("different", about, {"attempts": different})
    for older in candidates[1:]:
        is_other = older.first.content != newest.first.content
        if is_other and older.latest and newest.latest and older.latest > newest.latest:
            yield Flag("again", f"{older.key} {newest.key}", {"number": older.number})


def about_mends(attempts: Sequence[Attempt], choice: Chosen) -> Iterator[Flag]:
    """Two members' copies were changed at once, and only one of them can count."""
    known = (*choice.seen, choice.attempt)
    for other in (one for one in attempts if one.mends and one.key not in known):
        if len(choice.people) > 1:
            yield Flag("mends", f"{other.key} {choice.attempt}", {"number": other.number})


def about_attempt(attempt: Attempt, attempts: Sequence[Attempt], result: Result) -> Iterator[Flag]:
    times = [other.time for other in attempts if other.time]
    if times and not attempt.time:
        yield Flag("untimed", attempt.key, {"time": times[-1]})
    is_lacking = any(check.failure == "undefined" for check in result.failures)
    if attempt.first.is_partial and is_lacking:
        yield Flag("partial", attempt.key, {"number": attempt.mends})


def about_loss(graded: Graded, stored: Sequence[Graded]) -> Iterator[Flag]:
    """Without times a later download replaces the work, so the grader never saw the earlier."""
    replaced = [one for one in stored if one.id < graded.id]
    replaced = [one for one in replaced if one.attempt not in graded.candidates]
    if replaced and graded.result.scores is not None:
        lost = _steps_with_points(replaced[-1].result) - _steps_with_points(graded.result)
        for step in sorted(lost & set(graded.basis.steps))[:1]:
            yield Flag("lost", graded.attempt, {"step": step})


def _steps_with_points(result: Result) -> set[int]:
    return {int(task.partition(".")[0]) for task, score in (result.scores or {}).items() if score}


def about_result(attempt: Attempt, result: Result) -> Iterator[Flag]:
    """The grader's own doubts stay accepted while the same work fails the same checks."""
    if result.doubts:
        failed = sorted(check.name for check in result.failures)
        about = digest({}, attempt.first.content, failed, len(result.doubts))
        yield from (Flag("result", about, {"text": text}) for text in result.doubts)


def about_marks(tally: Tally, result: Result, points: dict[str, float]) -> Iterator[Flag]:
    for task in tally.stale:
        details = {"task": task, "score": (result.scores or {}).get(task), "worth": points[task]}
        details["mark"] = tally.manual[task]
        yield Flag("stale", f"{task} {shown_for(task, result, points)}", details)
    for task, marks in tally.disputed.items():
        listed = " and ".join(f"{mark:g}" for mark in marks)
        yield Flag("disputed", f"{task} {marks}", {"task": task, "marks": listed})


def about_lateness(tally: Tally, extensions: Sequence[Extended]) -> Iterator[Flag]:
    for extension in extensions:
        if tally.late_penalty and extension.unread:
            yield Flag("unread", digest({}, extension.unread), {"text": extension.unread})


def about_offer(exported: Graded, tally: Tally, offer: Offer) -> Flag:
    old, new = exported.result, offer.graded.result
    failed_before = {check.name for check in old.failures}
    details = {
        "old": tally,
        "new": offer.tally,
        "max_total": round(sum(offer.graded.basis.points.values()), 2),
        "changes": exported.basis.differences(offer.graded.basis),
        "checks": [check for check in new.failures if check.name not in failed_before],
    }
    return Flag("held", f"{old.score} {old.passed} {new.score} {new.passed}", details)
