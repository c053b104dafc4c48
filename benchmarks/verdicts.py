"""What the notebook and the grader each say of one program, task by task."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from minne_grader.engine.grading import grade
from minne_grader.engine.model import Result, Rules
from minne_lab.checking.runner import failure_of, run_task
from minne_lab.steps import CORE_TASKS, TASKS
from minne_lab.tasks import TELLS_FORGOTTEN, shortfalls

PASS_TASK = next(task.id for task in TASKS.values() if task.decides_pass)
PASS_MARK = "pass mark"


@dataclass(frozen=True)
class Verdict:
    notebook: str  # the state that `check` prints
    is_full: bool  # whether the grader gives all of the task's points

    @property
    def disagrees(self) -> bool:
        """A blocked task is not judged: the notebook points to an earlier one that fails."""
        return self.notebook != "blocked" and (self.notebook == "passed") != self.is_full


def names_of(source: str) -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": __name__}
    exec(compile(source, "memory.py", "exec"), names)
    return names


def verdicts(
    source: str,
    tasks: Collection[str] = CORE_TASKS,
    seed: str = "agreement",
) -> dict[str, Verdict]:
    """By task, and for the pass mark."""
    points = dict.fromkeys(Rules(seed).points, 0.0)
    points |= {id: TASKS[id].points for id in tasks}
    rules = Rules(seed, tuple(sorted({TASKS[id].step for id in tasks})), points)
    return compared(source, grade({"memory.py": source.encode()}, rules), tasks)


def compared(source: str, result: Result, tasks: Collection[str] = ()) -> dict[str, Verdict]:
    if result.scores is None:
        raise RuntimeError(f"It was not graded: {result.doubts}")
    tasks = tasks or result.scores
    losing = {check.task for check in result.failures}
    found = {id: Verdict(run_task(id, names_of(source)).state, id not in losing) for id in tasks}
    if PASS_TASK in tasks:
        failure = any(failure_of(one, names_of(source)) for one in TASKS[PASS_TASK].checks)
        rates = result.rates or {"accuracy_with_memory": 0, "abstention": 0}
        tells = TELLS_FORGOTTEN in result.shortfalls
        is_met = not shortfalls(rates["accuracy_with_memory"], rates["abstention"], (), tells)
        found[PASS_MARK] = Verdict("failed" if failure else "passed", is_met)
    return found
