"""A team's attempts, and which of them may count."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timezone, tzinfo

from minne_grader.classroom.ledger.events import Origin, Uploaded

NEVER = datetime.min.replace(tzinfo=timezone.utc)


@dataclass(frozen=True)
class Attempt:
    """The uploads of the same files, by any members and at any times."""

    number: int  # counted from 1, in the order in which they came to the class
    uploads: tuple[Uploaded, ...]
    time: str | None = None  # the earliest at which the team handed in this content
    moment: datetime | None = None  # the same, in UTC
    latest: datetime | None = None
    mends: int = 0  # the number of the attempt that it is a mend of

    @property
    def first(self) -> Uploaded:
        return self.uploads[0]

    @property
    def key(self) -> str:
        return self.first.key

    @property
    def people(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(person for one in self.uploads for person in one.people))

    @property
    def origin(self) -> Origin:
        is_downloaded = any(upload.origin == "download" for upload in self.uploads)
        return "download" if is_downloaded else self.first.origin

    @property
    def batch(self) -> int:
        return min(upload.batch for upload in self.uploads if upload.origin == self.origin)

    @property
    def order(self) -> int:
        return max(upload.order for upload in self.uploads)


def in_utc(time: str, zone: tzinfo) -> datetime:
    moment = datetime.fromisoformat(time)
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(timezone.utc)


def attempts_from(uploads: Sequence[Uploaded], zone: tzinfo) -> list[Attempt]:
    """Equal files count once, at their earliest time. A mend has the time of what it mends."""
    by_key: dict[str, list[Uploaded]] = {}
    times: dict[str, dict[datetime, str]] = {}
    for upload in uploads:
        by_key.setdefault(upload.key, []).append(upload)
        if upload.time:
            times.setdefault(upload.content, {})[in_utc(upload.time, zone)] = upload.time
    attempts: dict[str, Attempt] = {}
    for key, same in by_key.items():
        attempt = Attempt(len(attempts) + 1, tuple(same))
        if attempt.origin == "mend":
            if (base := attempts.get(attempt.first.base)) is None:
                continue
            attempt = replace(attempt, time=base.time, moment=base.moment, mends=base.number)
        elif own := times.get(attempt.first.content):
            attempt = replace(attempt, time=own[min(own)], moment=min(own), latest=max(own))
        attempts[key] = attempt
    return list(attempts.values())


def candidates_among(attempts: Sequence[Attempt]) -> list[Attempt]:
    """Newest first. The grader takes the newest of them that has every lesson."""
    downloaded = [attempt for attempt in attempts if attempt.origin == "download"]
    theirs = downloaded or [attempt for attempt in attempts if attempt.origin == "hand"]
    if not theirs:
        return []
    last_batch = max(attempt.batch for attempt in theirs)
    came_last = [attempt for attempt in theirs if attempt.batch == last_batch]
    if all(attempt.order for attempt in came_last):
        return sorted(theirs, key=lambda attempt: attempt.order, reverse=True)
    if all(attempt.moment for attempt in came_last):
        return sorted((one for one in theirs if one.moment), key=_recency, reverse=True)
    return sorted(came_last, key=_recency, reverse=True)


def _recency(attempt: Attempt) -> tuple[datetime, str, str]:
    """Where no time decides, the content does, so that no name or order of rows can."""
    own_time = max(upload.time or "" for upload in attempt.uploads)
    return attempt.moment or NEVER, attempt.first.content, own_time


def rivals_of_newest(candidates: Sequence[Attempt]) -> list[Attempt]:
    """Other members' different work, of which nothing says whether it is older or newer."""
    newest = candidates[0]
    rivals = []
    for other in candidates[1:]:
        if newest.order or other.first.content == newest.first.content:
            continue
        is_unordered = not (newest.moment and other.moment) or newest.moment == other.moment
        if is_unordered and _senders(other) != _senders(newest):
            rivals.append(other)
    return rivals


def _senders(attempt: Attempt) -> tuple[object, ...]:
    """One person's two names count as two, since no download orders their uploads."""
    return attempt.people, {upload.came_as for upload in attempt.uploads}
