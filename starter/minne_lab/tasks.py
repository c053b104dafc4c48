"""What a step and a task are. Each module of `minne_lab.steps` defines one step and its tasks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

Rule = TypeVar("Rule", bound=Callable[..., None])

PASS_MARK = 0.8
PASS_RULE = (
    f"an accuracy of {PASS_MARK}, an abstention of {PASS_MARK}, "
    "and no graded required lesson at 0 points"
)


@dataclass(frozen=True)
class Step:
    number: int
    notebook: str
    title: str
    names: tuple[str, ...] = ()  # derived: the classes and functions that its checks call
    marks: tuple[str, ...] = ()  # derived: the definitions that no earlier step asks for
    builds_on: int | None = None
    helpers: tuple[str, ...] = ()  # what its lesson offers to later steps
    minutes: int = 0
    summary: str = ""  # what one builds in it, for the README
    optional: bool = False  # it counts only where `--steps` names it
    module: str = ""  # derived: its file's name here, and in the solution
    offers: str = ""  # derived: the class that a later step builds on


@dataclass(frozen=True)
class Check:
    """One rule, which the notebook and the grader both run."""

    task: str
    name: str
    title: str
    weight: float  # it counts only beside those of the task's other checks
    needs: Sequence[Callable[..., None]]
    function: Callable[..., None]  # of a Trial, and then the case if there is one
    case: tuple[Any, ...] = ()

    @property
    def nudge(self) -> str:
        return self.function.__doc__ or ""


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    points: float
    stretch: bool = False
    names: str = ""  # what is graded, as in "Memory.forget test_forget"
    hints: tuple[str, ...] = ()
    # What only a stretch task needs of the reference. A learner begins with the first.
    helpers: tuple[str, ...] = ()
    wraps: str = ""  # for a test: the tasks whose code its variants run in the notebook
    by_hand: bool = False  # a written question
    decides_pass: bool = False  # its checks measure the pass mark
    checks: list[Check] = field(default_factory=list, compare=False, repr=False)

    def check(
        self,
        title: str,
        weight: float = 1,
        needs: Sequence[Callable[..., None]] = (),
        each: Mapping[str, Any] | None = None,
    ) -> Callable[[Rule], Rule]:
        """Add a shared check. Its docstring is the advice on a failure.

        `each` makes one check for each named case, which fills the title and is given to it.
        """

        def add(rule: Rule) -> Rule:
            cases = {f"[{name}]": (case,) for name, case in each.items()} if each else {"": ()}
            for suffix, case in cases.items():
                name, filled = rule.__name__ + suffix, title.format(*case) if case else title
                self.checks.append(Check(self.id, name, filled, weight, needs, rule, case))
            return rule

        return add

    @cached_property
    def step(self) -> int:
        return int(self.id.split(".")[0])

    @cached_property
    def cell_id(self) -> str:
        return "task-" + self.id.replace(".", "-")


def shortfalls(accuracy: float, abstention: float, at_zero: Iterable[int]) -> tuple[str, ...]:
    """The parts of the pass rule that are not met."""
    rates = {"accuracy": accuracy, "abstention": abstention}
    low = (f"the {name} is {rate:.2f}" for name, rate in rates.items() if rate < PASS_MARK)
    return (*low, *map(at_zero_points, at_zero))


def at_zero_points(step: int) -> str:
    return f"lesson {step} is at 0 points"


def pass_advice(missing: Iterable[str]) -> str:
    return f"To pass you need {PASS_RULE}. Now {' and '.join(missing)}."


class CourseError(Exception):
    """The course is incomplete. The message names the file and what to add."""
