"""The course, as the modules of this package define it. Every table of tasks comes from here."""

import pkgutil
from collections.abc import Collection, Mapping
from dataclasses import replace
from importlib import import_module

from minne_lab.tasks import PASS_MARK, CourseError, Step, Task

__all__ = ["CHECKS", "PASS_MARK", "QUESTIONS", "STEPS", "TASKS", "WRITTEN", "Step", "Task"]


def _read() -> tuple[dict[int, Step], dict[str, Task]]:
    steps: dict[int, Step] = {}
    tasks: dict[str, Task] = {}
    modules = [import_module(f"{__name__}.{m.name}") for m in pkgutil.iter_modules(__path__)]
    for module in sorted(modules, key=lambda module: module.STEP.number):
        step, name = module.STEP, module.__name__.rpartition(".")[2]
        own = [value for value in vars(module).values() if isinstance(value, Task)]
        if step.number in steps or step.builds_on not in (None, *steps):
            raise CourseError(
                f"steps/{name}.py: use a new number, and build on an earlier step. Minne keeps "
                f"1 to 99 for its own lessons, so number those of a fork from 101."
            )
        for task in own:
            if task.id in tasks or not task.id.startswith(f"{step.number}."):
                raise CourseError(f"steps/{name}.py: give {task.id} a new id, {step.number}.N.")
            tasks[task.id] = task
        graded = dict.fromkeys(name for task in own for name in task.names.split())
        classes = [name.partition(".")[0] for name in graded if "." in name]
        classes += filter(None, [steps[step.builds_on].offers] if step.builds_on else [])
        steps[step.number] = replace(
            step,
            names=tuple(dict.fromkeys([*(name.partition(".")[0] for name in graded), *classes])),
            marks=tuple(n for n in graded if all(n not in s.marks for s in steps.values())),
            module=name,
            offers=next(iter(classes), ""),
        )
    return steps, tasks


STEPS, ALL_TASKS = _read()
TASKS = {id: task for id, task in ALL_TASKS.items() if not task.by_hand}
QUESTIONS = {id: task for id, task in ALL_TASKS.items() if task.by_hand}
if not QUESTIONS:
    raise CourseError("steps/: keep a task with by_hand=True. A class can give it 0 points.")
WRITTEN = QUESTIONS.get("6.3") or next(iter(QUESTIONS.values()))  # what `written` means alone
CORE = tuple(number for number, step in STEPS.items() if not step.optional)
CORE_TASKS = {id: task for id, task in TASKS.items() if task.step in CORE}

CHECKS = [check for task in TASKS.values() for check in task.checks]


def tasks_of(step: int) -> list[Task]:
    return [task for task in TASKS.values() if task.step == step]


def built_on(step: int) -> list[int]:
    """The steps that this one builds on, earliest first."""
    earlier = STEPS[step].builds_on
    return [*built_on(earlier), earlier] if earlier else []


def to_earn_first(task: Task, released: Collection[int], points: Mapping[str, float]) -> list[Task]:
    """Released lessons would pass the task that measures them. Then it needs one of these."""
    if not task.decides_pass or set(released).isdisjoint(built_on(task.step)):
        return []
    return [one for one in tasks_of(task.step) if one is not task and points[one.id]]


def base_of(step: int) -> str:
    """The class that `Base` stands for in a step."""
    earlier = STEPS[step].builds_on
    return STEPS[earlier].offers if earlier else ""
