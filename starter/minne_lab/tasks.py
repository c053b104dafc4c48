"""What a step and a task are. Each module of `minne_lab.steps` defines one step and its tasks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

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
    attributes: tuple[str, ...] = ()  # of its class, which a student's test may read
    minutes: int = 0
    summary: str = ""  # what one builds in it, for the README
    optional: bool = False  # it counts only where `--steps` names it
    module: str = ""  # derived: its file's name here, and in the solution
    offers: str = ""  # derived: the class that a later step builds on


@dataclass(frozen=True)
class Task:
    id: str
    title: str
    points: float
    stretch: bool = False
    names: str = ""  # what is graded, as in "Memory.forget test_forget"
    hints: tuple[str, ...] = ()
    helper: str = ""  # where to begin, for a task that only improves on earlier code
    by_hand: bool = False  # the written answer
    decides_pass: bool = False  # its hidden checks measure the pass mark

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
