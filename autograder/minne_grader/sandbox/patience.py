"""How long the next call may take. Hangs must not add up, and must not cost right code a point."""

from collections import Counter

from minne_grader.limits import Limits

# More than the variants that a student's test meets, so that each gets its own try.
TRIES = 8


class Patience:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.spent = self.lost = 0.0  # seconds in all, and in what had to be stopped
        self.stopped: dict[str, str] = {}  # a call that hit a limit -> how, the first time
        self.stops: Counter[tuple[str, int]] = Counter()  # by call and step
        self.returned: set[tuple[str, int]] = set()

    @property
    def is_used_up(self) -> bool:
        return self.spent > self.limits.hand_in_seconds

    @property
    def allows_another_reading(self) -> bool:
        return not self.is_used_up and self.lost < 5 * self.limits.call_seconds

    @property
    def _is_short(self) -> bool:
        return self.lost > 4 * self.limits.call_seconds

    def for_call(self, call: str) -> float:
        # Right code needs about a millisecond, so even the short limit is wide.
        return self.limits.call_seconds / (25 if call in self.stopped or self._is_short else 1)

    def for_statement(self, source: str | None) -> float:
        if source and self._is_short:
            return self.limits.call_seconds / 4
        is_import = source and source.startswith(("import ", "from "))
        return self.limits.call_seconds * (3 if is_import else 1)

    def stop(self, call: str, step: int, how: str) -> str:
        self.stops[call, step] += 1
        return self.stopped.setdefault(call, how)

    def has_given_up_on(self, call: str, step: int) -> bool:
        return self.stops.get((call, step), 0) >= TRIES and (call, step) not in self.returned
