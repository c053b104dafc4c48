"""A released lesson is the instructor's answer, and earns nothing by itself."""

from dataclasses import replace

from minne_grader.engine.model import Result, Rules
from minne_lab.steps import TASKS, built_on, tasks_of

NOT_EARNED = (
    "task {} measures lessons that were released, so it counts only when the student's own code "
    "earns something in lesson {}"
)


def without_unearned(result: Result, rules: Rules) -> Result:
    """The task that measures the memory has no code of its own, and the reference would pass it."""
    for task in (task for task in TASKS.values() if task.decides_pass):
        scores = result.scores or {}
        own = [one.id for one in tasks_of(task.step) if one is not task and rules.worth(one.id)]
        is_on_released = not set(rules.released).isdisjoint(built_on(task.step))
        if is_on_released and scores.get(task.id) and own and not any(map(scores.get, own)):
            result = replace(
                result,
                scores=scores | {task.id: 0.0},
                notes=(*result.notes, NOT_EARNED.format(task.id, task.step)),
            )
    return result
