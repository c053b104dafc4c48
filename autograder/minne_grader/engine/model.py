"""What goes into grading and what comes out."""

from dataclasses import dataclass, field

from minne_grader.checks.model import CheckResult as CheckResult
from minne_grader.limits import Limits
from minne_lab.steps import ALL_TASKS, CORE, TASKS, WRITTEN

Files = dict[str, bytes]


@dataclass(frozen=True)
class Rules:
    seed: str
    steps: tuple[int, ...] = CORE
    points: dict[str, float] = field(
        default_factory=lambda: {id: t.points for id, t in ALL_TASKS.items()}
    )
    limits: Limits = Limits()
    private_checks: Files = field(default_factory=dict)
    require_sandbox: bool = False  # even where MINNE_SANDBOX=off says otherwise
    may_be_unconfined: bool = False  # then the portable runtime is never used
    released: tuple[int, ...] = ()  # steps that are not graded, and whose reference students have
    attempts_add_up: bool = False  # as on Canvas, where a download has only the latest upload

    def worth(self, task_id: str) -> float:
        """A task's points, or 0 if its step is not graded."""
        return self.points[task_id] if ALL_TASKS[task_id].step in self.steps else 0

    @property
    def max_score(self) -> float:
        return round(sum(map(self.worth, TASKS)), 2)


@dataclass(frozen=True)
class Result:
    scores: dict[str, float] | None  # by task; None: not graded
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()  # why a person should look, or why there is no score
    failures: tuple[CheckResult, ...] = ()
    rates: dict[str, float] | None = None
    causes: tuple[str, ...] = ()  # the known mistakes that the failures match
    written: str = ""
    attempt: int = 0  # which of the given attempts was graded
    prints: dict[str, str] = field(default_factory=dict)  # by step, to find work that is alike
    unconfined: tuple[str, ...] = ()
    is_portable: bool = False  # it ran in Pyodide
    is_fault: bool = False  # the grader's own, so it is tried again
    shortfalls: tuple[str, ...] = ()  # the parts of the pass rule that are not met
    answers: dict[str, str] = field(default_factory=dict)  # to any further written questions

    def answer_to(self, task: str) -> str:
        return self.written if task == WRITTEN.id else self.answers.get(task, "")

    @property
    def score(self) -> float | None:
        return None if self.scores is None else round(sum(self.scores.values()), 2)

    @property
    def passed(self) -> bool | None:
        return not self.shortfalls if self.rates else None


def fault(cause: object) -> Result:
    return Result(None, doubts=(f"a fault in the grader, not in the work: {cause}",), is_fault=True)
