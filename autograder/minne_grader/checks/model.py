"""A hidden check: how it is marked, and how it went."""

from dataclasses import dataclass

from minne_grader.sandbox.failures import Failure


@dataclass(frozen=True)
class CheckMark:
    """The arguments of `@check(...)`."""

    task: str
    title: str
    points: float = 1  # a weight, which counts only beside those of the task's other checks
    needs: str | tuple[str, ...] = ()

    @property
    def needed(self) -> tuple[str, ...]:
        return (self.needs,) if isinstance(self.needs, str) else tuple(self.needs)


@dataclass(frozen=True)
class CheckResult:
    name: str
    task: str
    title: str
    points: float  # its weight
    passed: bool
    message: str = ""
    place: str = ""
    line: str = ""
    blocked_by: str = ""
    not_started: bool = False
    calls: tuple[str, ...] = ()  # with seeded values: only for a learner's own terminal
    failure: Failure | None = None
