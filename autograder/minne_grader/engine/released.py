"""A released lesson is the instructor's answer, and earns nothing by itself."""

from dataclasses import replace

from minne_grader.engine.model import Result, Rules
from minne_lab.steps import TASKS, to_earn_first

NOT_EARNED = (
    "task {} measures lessons that were released, so it counts only when the student's own code "
    "earns something in lesson {}"
)


def without_unearned(result: Result, rules: Rules) -> Result:
    """The task that measures the memory has no code of its own, and the reference would pass it."""
    for task in TASKS.values():
        scores = result.scores or {}
        own = to_earn_first(task, rules.released, rules.points)
        if own and scores.get(task.id) and not any(scores.get(one.id) for one in own):
            result = replace(
                result,
                scores=scores | {task.id: 0.0},
                notes=(*result.notes, NOT_EARNED.format(task.id, task.step)),
            )
    return result
