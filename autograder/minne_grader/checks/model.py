"""A check, as pytest runs it: how it is marked, and how it went."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from minne_grader.sandbox.failures import Failure

Need = str | Callable[..., None]


@dataclass(frozen=True)
class CheckMark:
    """The arguments of `@check(...)`."""

    task: str
    title: str
    points: float = 1  # a weight, which counts only beside those of the task's other checks
    needs: Need | Sequence[Need] = ()
    # With this, it counts only if these tasks and its own have lost nothing before it.
    after: str | None = None
    central: bool = False  # if it fails, the task earns at most half

    @property
    def needed(self) -> tuple[str, ...]:
        needs = [self.needs] if isinstance(self.needs, str) or callable(self.needs) else self.needs
        names = (need if isinstance(need, str) else need.__name__ for need in needs)
        return tuple(f"test_{name.removeprefix('test_')}" for name in names)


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
    gist: str = ""  # what went wrong, in a form that known mistakes are told apart by
    central: bool = False
