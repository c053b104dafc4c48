"""Single files whose owner is known, and how they add up to hand-ins."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from dateutil import parser, tz

from minne_grader.lms.model import Attempt, HandIn, Student
from minne_lab.notebooks.files import TAR_ENDINGS
from minne_lab.notebooks.text import decoded

Read = Callable[[str], bytes]
WORK = (".ipynb", ".py", ".zip", *TAR_ENDINGS)


@dataclass(frozen=True)
class OwnedFile:
    path: str  # in the download
    file: str  # as the student named it
    student: Student
    attempt: str = ""  # shared by the files that were handed in together
    time: datetime | None = None
    late: bool = False
    doubt: str = ""
    telling: bool = True  # False where an ordinary file could have this name by chance
    order: int = 0
    team: str = ""


def hand_ins(entries: Sequence[OwnedFile]) -> tuple[HandIn, ...]:
    owners: dict[tuple[str, str], list[OwnedFile]] = defaultdict(list)
    for entry in entries:
        owners[entry.student.id, entry.student.name].append(entry)
    names_with_id = Counter(id_ for id_, _ in owners)
    result = []
    for (id_, name), own in sorted(owners.items()):
        student, attempts = own[0].student, _attempts(own)
        doubts = [entry.doubt for entry in own if entry.doubt]
        if names_with_id[id_] > 1:
            student = replace(student, id=f"{id_} {name}")
            doubts.append(f"the download has the id {id_} under more than one name")
        if len(attempts) > 1 and any(attempt.time is None for attempt in attempts):
            doubts.append("the order of the attempts is unknown")
        result.append(HandIn(student, attempts, tuple(dict.fromkeys(doubts)), own[0].team))
    return tuple(result)


def _attempts(entries: list[OwnedFile]) -> tuple[Attempt, ...]:
    attempts: dict[str, Attempt] = {}
    late, order = any(entry.late for entry in entries), max(entry.order for entry in entries)
    for entry in entries:
        files = attempts.setdefault(entry.attempt, Attempt({}, entry.time, late, order)).files
        files[entry.path if entry.file in files else entry.file] = entry.path
    return tuple(sorted(attempts.values(), key=lambda a: (a.time is not None, a.time or 0)))


def read_text(read: Read, path: str) -> str:
    """The text of a metadata file, or "" if it cannot be had."""
    try:
        return decoded(read(path)).text
    except Exception:  # a damaged zip member raises many kinds, and must not cost the batch
        return ""


def aware_time(text: str) -> datetime | None:
    """Read a time as nbgrader, Gradescope and Sakai write it. All mean UTC by no zone."""
    text = re.sub(r"^\s*(\d{8})(\d{6})\d{3}\s*$", r"\1T\2", text)

    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        return tz.gettz(name or "UTC") if offset is None else tz.tzoffset(name, offset)

    try:
        parser.isoparse(text.strip()[:19])  # the next line would guess what a text leaves out
        time = parser.parse(text, tzinfos=zone)
    except (ValueError, OverflowError):
        return None
    return time if time.tzinfo else None
