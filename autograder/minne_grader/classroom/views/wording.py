"""The words for each flag, and for why a result is out of date."""

from collections.abc import Iterable, Sequence

from minne_grader.classroom.standing.attempts import Attempt
from minne_grader.classroom.standing.model import Flag
from minne_grader.lms.matching import label
from minne_grader.questions import ORAL
from minne_grader.reports.wording import in_words
from minne_lab.steps import WRITTEN

ABSENT = "nothing was handed in"
ORIGINS = {"download": "handed in", "hand": "added by hand", "mend": "your change to attempt {}"}
PARTS = {
    "work": "the hand-in",
    "kit": "the kit",
    "checks": "the private checks",
    "steps": "the graded lessons",
    "points": "the points",
    "released": "the released lessons",
    "limits": "the limits",
}
OUTDATED = {code: f"a change of {part}" for code, part in PARTS.items()}
OUTDATED |= {"new": "not graded yet", "unconfined": "it ran unconfined"}
FLAGS = {
    "result": "{text}",
    "upload": "{text}",
    "fault": "{text}",
    "unseen": "attempt {number} came after your decision. A total, a verdict or an attempt that "
    "you chose stands until you change it",
    "lost": "lesson {step} earns nothing in this attempt, and had points in the one before",
    "out of": "you gave a total out of {then:g}, and now it is {now:g}",
    "again": "the files of attempt {number} were handed in again after the newest attempt: "
    "--attempt {number} grades them",
    "mends": "another member's copy was changed too, as attempt {number}, and only one can count: "
    "--attempt chooses",
    "disputed": "the members' copies of task {task} were marked {marks}. The highest counts "
    "until you mark or resolve it again",
    "untimed": "it has no time, so no late penalty, and replaced the hand-in of {time}",
    "partial": "your mend was made in a copy that lacked some of the student's cells: "
    "choose attempt {number}, and mend its new copy",
    "lower": "it is lower than the exported result, and both the work and the checks have changed",
    "released": "lesson {step} is nearly the solution that {by} releases, and may have been "
    "handed in after that came out: keep it, or give the total that it has earned",
    "replanned": "the plan has changed since {total:g} of {max_total:g} was exported, and this "
    "is lower",
    "unread": 'it is late, but the LMS may give it longer: "{text}" cannot be read. '
    "Put any extension in minne.toml",
}
MOST_CHECKS = 3


def flag_text(flag: Flag) -> str:
    if flag.code == "held":
        return _held(flag)
    if flag.code == "stale":
        return _stale(**flag.details)
    if flag.code == "whose":
        likely = " or ".join(map(label, flag.details["likely"]))
        return f"the name only resembles that of {likely}: say whose work it is"
    if flag.code == "different":
        return _different(flag.details["attempts"])
    return FLAGS[flag.code].format(**flag.details)


def changes_text(codes: Iterable[str]) -> str:
    return " and ".join(PARTS[code] for code in codes)


def name_of(task: str) -> str:
    """Of something that a person marks."""
    return {WRITTEN.id: "the written answer", ORAL: "the oral"}.get(task, f"task {task}")


def minute_of(time: str) -> str:
    return time[:16].replace("T", " ")


def _held(flag: Flag) -> str:
    details = flag.details
    old, new = (
        in_words(tally.total, details["max_total"], tally.passed)
        for tally in (details["old"], details["new"])
    )
    text = f"the exported result ({old}) stands; after a change of "
    text += f"{changes_text(details['changes'])} it would be: {new}"
    checks = [f'"{check.title}" (task {check.task})' for check in details["checks"]]
    if len(checks) > MOST_CHECKS:
        checks[MOST_CHECKS:] = [f"{len(checks) - MOST_CHECKS} more"]
    return f"{text}, since it now fails {', '.join(checks)}" if checks else text


def _stale(task: str, score: float | None, worth: float, mark: float) -> str:
    now = f"out of {worth:g}" if score is None else f"{score:g} of {worth:g}"
    what = "another answer or maximum" if score is None else "another score or maximum"
    return (
        f"task {task} has changed since it was marked by hand (now {now}). The mark of {mark:g} "
        f"was given for {what}: mark or resolve it again"
    )


def _different(attempts: Sequence[Attempt]) -> str:
    each = [f"attempt {one.number} ({', '.join(one.first.names)})" for one in attempts]
    return (
        f"different work was handed in, and nothing says which is the newest: "
        f"{' and '.join(each)}. --attempt chooses"
    )
