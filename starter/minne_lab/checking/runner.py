"""Run one task's visible checks, and word the outcome."""

import io
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any, Literal

from minne_lab import steps  # which imports this package, so its tables are read only in calls
from minne_lab.checking.glossary import translations
from minne_lab.checking.guarded import advice_on, explain, is_stub, time_limit
from minne_lab.checking.trial import CHECKS, Check, Mismatch, Trial, show

State = Literal["passed", "failed", "not started", "blocked"]


@dataclass(frozen=True)
class Outcome:
    state: State
    text: str


@dataclass(frozen=True)
class Failure:
    check: Check
    lines: list[str]
    crash: BaseException | None  # None if the code ran, and gave a wrong result


def check(task_id: str) -> None:
    """Check a task against the notebook's code as it was last run, and print the outcome."""
    task_id = str(task_id)
    if task_id in steps.TASKS:
        outcome = run_task(task_id, sys._getframe(1).f_globals)
    elif task_id == steps.WRITTEN.id:
        outcome = Outcome("passed", f"Task {task_id} has no check: your instructor marks it.")
    else:
        outcome = Outcome(
            "failed", f"There is no task {task_id}. Try one of {', '.join(steps.TASKS)}."
        )
    print(outcome.text)
    # nbval and `nbgrader validate` see a failure only as an exception.
    if outcome.state != "passed" and "NBGRADER_EXECUTION" in os.environ:
        raise AssertionError(outcome.text)


def try_out(function: Callable[[Any], Any], *inputs: Any) -> None:
    """Print what a helper of yours gives for each input."""
    for item in inputs:
        try:
            with time_limit():
                print(f"{function.__name__}({show(item)})   gave {function(item)!r}")
        except BaseException as error:
            print(*explain(error), sep="\n")
            return


def run_task(task_id: str, namespace: Mapping[str, Any]) -> Outcome:
    """The state of one task, with the text that `check` prints for it."""
    task, work = steps.TASKS[task_id], steps.TASKS[task_id].names.split()
    if not any(_is_written(name, namespace) for name in work):
        advice = f"Write {' and '.join(work)}, run that cell, then run this one again."
        if not set(work) & set(steps.STEPS[task.step].marks):
            earlier = ", ".join(map(str, steps.built_on(task.step)))
            advice = f"Finish and save lessons {earlier}, then run this notebook from the top."
        return _outcome(task_id, task.title, "not started", [advice])
    if not CHECKS[task_id]:
        return _outcome(task_id, task.title, "failed", ["It has no check. Tell your instructor."])
    failure = _first_failure(task_id, namespace)
    if failure is None:
        return _outcome(task_id, task.title, "passed", [])
    if cause := _cause(failure.check, namespace):
        advice = f'Get check("{cause}") to pass first.'
        if steps.TASKS[cause].step != task.step:
            notebook = steps.STEPS[steps.TASKS[cause].step].notebook
            advice = f"Mend it in {notebook}.ipynb, save, then run this notebook from the top."
        reason = f"This leans on task {cause} ({steps.TASKS[cause].title}), which does not pass."
        return _outcome(task_id, task.title, "blocked", [reason, advice])
    # The task can be solved without its helper, whose absence counts only until a check passes.
    at_first_check = failure.check is CHECKS[task_id][0]
    if task.helper and at_first_check and not _is_written(task.helper, namespace):
        advice = f"Write {task.helper}, let {work[0]} use it, run both cells, then run this again."
        return _outcome(task_id, task.title, "not started", [advice])
    title, nudge = failure.check.run.__name__.replace("_", " "), failure.check.run.__doc__ or ""
    if failure.crash is not None:  # it seldom has to do with the rule that was being checked
        title, nudge = task.title, advice_on(failure.crash)
    lines = failure.lines + translations(failure.lines)
    return _outcome(
        task_id, title, "failed", [*lines, f'{nudge}   more: hint("{task_id}")'.strip()]
    )


def _is_written(dotted: str, namespace: Mapping[str, Any]) -> bool:
    name, _, method = dotted.partition(".")
    found = getattr(namespace.get(name), method, None) if method else namespace.get(name)
    return found is not None and not (hasattr(found, "__code__") and is_stub(found.__code__))


def _first_failure(task_id: str, namespace: Mapping[str, Any]) -> Failure | None:
    return next(filter(None, (failure_of(one, namespace) for one in CHECKS[task_id])), None)


def failure_of(one: Check, namespace: Mapping[str, Any]) -> Failure | None:
    trial, printed, crash = Trial(namespace), io.StringIO(), None
    try:
        with redirect_stdout(printed), redirect_stderr(printed), time_limit():
            one.run(trial)
        return None
    except Mismatch:
        pass
    except BaseException as error:
        trial.lines += explain(error)
        crash = error
    last_printed = printed.getvalue()[-500:].splitlines()[-5:]
    trial.lines += [f"your code printed: {line}" for line in last_printed]
    return Failure(one, trial.lines, crash)


def _cause(failed: Check, namespace: Mapping[str, Any]) -> str | None:
    """The earliest failing task that this check leans on."""
    for task_id in failed.needs:
        if failure := _first_failure(task_id, namespace):
            return _cause(failure.check, namespace) or task_id
    return None


def _outcome(task_id: str, title: str, state: State, lines: list[str]) -> Outcome:
    title += " (stretch)" if steps.TASKS[task_id].stretch else ""
    return Outcome(state, "\n  ".join([f"Task {task_id}  {title:<58}  {state}", *lines]))
