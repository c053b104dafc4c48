"""Cut a failing run down to what the failure needs."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from minne_lab.checking.code import CodeError
from minne_lab.checking.transcript import Entry, Mismatch
from minne_lab.checking.trial import Trial

T = TypeVar("T")
MOST_TRIES = 400
MOST_SECONDS = 3  # of the hand-in's own, since slow code needs the rest for its other checks
LONGEST_WAIT = 30  # seconds, since a restart can take one and is not the hand-in's time


def without_some(items: Sequence[T]) -> Iterator[list[T]]:
    """The items less one stretch of them: a half, then a quarter, and at last a single one."""
    size = len(items)
    while size > 1:
        size = (size + 1) // 2
        for start in range(0, len(items), size):
            yield [*items[:start], *items[start + size :]]


def shrunk(
    items: list[T], fails: Callable[[list[T]], bool], simpler: Callable[[T], Iterable[T]]
) -> list[T]:
    """A list that still fails, and from which no item can be dropped or made simpler."""
    before = None
    while items != before:
        before = items
        items = _fewer(items, fails)
        for place in range(len(items)):
            items = _simplest_at(place, items, fails, simpler)
    return items


def _fewer(items: list[T], fails: Callable[[list[T]], bool]) -> list[T]:
    size = len(items)
    while size > 1:
        size, start = (min(size, len(items)) + 1) // 2, 0
        while start < len(items):
            rest = items[:start] + items[start + size :]
            if rest and fails(rest):
                items = rest
            else:
                start += size
    return items


def _simplest_at(
    place: int,
    items: list[T],
    fails: Callable[[list[T]], bool],
    simpler: Callable[[T], Iterable[T]],
) -> list[T]:
    while True:
        tries = ([*items[:place], one, *items[place + 1 :]] for one in simpler(items[place]))
        if (better := next(filter(fails, tries), None)) is None:
            return items
        items = better


def expect_run(
    trial: Trial,
    items: list[T],
    play: Callable[[list[T]], None],
    simpler: Callable[[T], Iterable[T]] = lambda _: (),
) -> None:
    """Play the items. If that fails, the check fails as the fewest of them do.

    `play` must be right for any part of the items, and make its own objects.
    """
    held = trial.held
    if (whole := _failure(trial, play, items, start_over=True)) is None:
        return
    least, files = whole, trial.shared.get("files")
    if trial.wants_example and not whole.was_stopped:
        search = _Search(trial, play, whole, start_over=False)
        fewest = shrunk(items, search.fails, simpler)
        # State that all objects share may have helped. An example must fail by itself.
        if _failure(trial, play, fewest, start_over=True) is None:
            search = _Search(trial, play, whole, start_over=True)
            shrunk(items, search.fails, simpler)
        least = search.least
        if trial.shared.get("files") != files:  # the tries must not fill the student's folder
            trial.code.close()
    trial.entries, trial.held = least.entries, held
    raise least.error


@dataclass(frozen=True)
class _Failure:
    error: Mismatch | CodeError
    entries: list[Entry]

    @property
    def was_stopped(self) -> bool:
        return isinstance(self.error, CodeError) and self.error.was_stopped

    @property
    def kind(self) -> str:
        return self.error.kind if isinstance(self.error, CodeError) else "wrong"


def _failure(
    trial: Trial, play: Callable[[list[T]], None], items: list[T], start_over: bool
) -> _Failure | None:
    if start_over:
        trial.code.start_over()
    trial.clear()
    try:
        play(items)
    except (Mismatch, CodeError) as error:
        return _Failure(error, list(trial.entries))
    return None


class _Search:
    """Keeps the last failure that is of the first one's kind, so that it stays the same fault."""

    def __init__(
        self, trial: Trial, play: Callable[[list[Any]], None], first: _Failure, start_over: bool
    ) -> None:
        self.trial, self.play, self.least, self.start_over = trial, play, first, start_over
        self.tries_left, self.deadline = MOST_TRIES, time.monotonic() + LONGEST_WAIT
        self.most_spent = trial.code.spent + MOST_SECONDS

    def fails(self, items: list[Any]) -> bool:
        is_late = self.trial.code.spent > self.most_spent or time.monotonic() > self.deadline
        if self.tries_left <= 0 or is_late:
            return False
        self.tries_left -= 1
        failure = _failure(self.trial, self.play, items, self.start_over)
        if failure is not None and failure.was_stopped:
            self.tries_left = 0
            return False
        if failure is None or failure.kind != self.least.kind:
            return False
        self.least = failure
        return True
