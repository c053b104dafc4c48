"""How long the next call may take. Hangs must not add up, and must not cost right code a point."""

from collections import Counter

from minne_grader.limits import Limits
from minne_grader.sandbox.failures import StudentError
from minne_lab.notebooks.loader import Snippet

# More than the variants that a student's test meets, so that each gets its own try.
TRIES = 8


class Patience:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.spent = self.lost = 0.0  # seconds in all, and in calls that had to be stopped
        self.stopped: dict[str, str] = {}  # a call that hit a limit -> how, the first time
        self.stops: Counter[tuple[str, int]] = Counter()  # by call and step
        self.returned: set[tuple[str, int]] = set()
        self.sends_runs = True  # as one message each, until anything is stopped
        self.dropped: dict[Snippet, StudentError] = {}  # statements that hung or crashed

    @property
    def left(self) -> float:
        return self.limits.hand_in_seconds - self.spent

    @property
    def is_used_up(self) -> bool:
        return self.left < 0

    @property
    def allows_another_reading(self) -> bool:
        return not self.is_used_up and self.lost < 5 * self.limits.call_seconds

    @property
    def _is_short(self) -> bool:
        return self.lost > 4 * self.limits.call_seconds

    def for_call(self, call: str) -> float:
        # Right code needs about a millisecond, so even the short limit is wide.
        return self.limits.call_seconds / (25 if call in self.stopped or self._is_short else 1)

    def for_run(self) -> float:
        """A run that takes longer costs nothing: its calls are then sent and timed one by one."""
        return self.limits.call_seconds / 2

    def for_statement(self, source: str) -> float:
        if not source or source.startswith(("import ", "from ")) or "get_ipython" in source:
            return self.limits.call_seconds * 3
        return self.limits.call_seconds / (1 if len(self.dropped) < 2 else 8)

    def stop(self, call: str, step: int, how: str) -> str:
        self.stops[call, step] += 1
        self.sends_runs = False
        return self.stopped.setdefault(call, how)

    def has_given_up_on(self, call: str, step: int) -> bool:
        return self.stops.get((call, step), 0) >= TRIES and (call, step) not in self.returned
