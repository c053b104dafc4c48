"""What a step and a task are. Each module of `minne_lab.steps` defines one step and its tasks."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

Rule = TypeVar("Rule", bound=Callable[..., None])

PASS_MARK = 0.8
PASS_RULE = (
    f"an accuracy of {PASS_MARK}, an abstention of {PASS_MARK}, "
    "a memory that never answers with what it was told to forget, "
    "and self-written code that earns something in each graded required lesson"
)
TELLS_FORGOTTEN = "the memory answers with what it was told to forget"
CENTRAL = "This rule is central: while it fails, the task earns at most half of its points."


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
    central: bool = False  # without it, the task earns at most half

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
        central: bool = False,
    ) -> Callable[[Rule], Rule]:
        """Add a shared check. Its docstring is the advice on a failure.

        `each` makes one check for each named case, which fills the title and is given to it.
        """

        def add(rule: Rule) -> Rule:
            cases = {f"[{name}]": (case,) for name, case in each.items()} if each else {"": ()}
            for suffix, case in cases.items():
                name, filled = rule.__name__ + suffix, title.format(*case) if case else title
                self.checks.append(Check(self.id, name, filled, weight, needs, rule, case, central))
            return rule

        return add

    @cached_property
    def step(self) -> int:
        return int(self.id.split(".")[0])

    @property
    def is_code(self) -> bool:
        return not (self.by_hand or self.decides_pass)

    @cached_property
    def cell_id(self) -> str:
        return "task-" + self.id.replace(".", "-")


def share_earned(held: float, total: float, central_fails: bool) -> float:
    """The part of a task's points that is earned, by the weights of its checks."""
    share = held / total if total else 0
    return min(share, 0.5) if central_fails else share


def lessons_unearned(graded: Iterable[tuple[Task, float]]) -> list[int]:
    """The lessons whose code earns nothing, given the points for each graded task.

    The task that measures the memory has no code of its own, so its points do not count.
    """
    own = [(task.step, points) for task, points in graded if task.is_code]
    return sorted({step for step, _ in own} - {step for step, points in own if points > 0})


def shortfalls(
    accuracy: float, abstention: float, unearned: Iterable[int], tells_forgotten: bool = False
) -> tuple[str, ...]:
    """The parts of the pass rule that are not met."""
    rates = {"accuracy": accuracy, "abstention": abstention}
    low = (f"the {name} is {rate:.2f}" for name, rate in rates.items() if rate < PASS_MARK)
    told = [TELLS_FORGOTTEN] if tells_forgotten else []
    return (*low, *told, *map(earns_nothing, unearned))


def earns_nothing(step: int) -> str:
    return f"the code for lesson {step} earns nothing"


def pass_advice(missing: Iterable[str]) -> str:
    return f"To pass you need {PASS_RULE}. Now {' and '.join(missing)}."


class CourseError(Exception):
    """The course is incomplete. The message names the file and what to add."""
