"""Run one task's checks in the notebook, and word the outcome."""

import inspect
import io
import os
import sys
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, replace
from html import escape
from typing import Any, Literal

from minne_lab import steps
from minne_lab.checking.code import CodeError
from minne_lab.checking.glossary import translations
from minne_lab.checking.guarded import TimeUp, advice_on, explain, is_stub, time_limit
from minne_lab.checking.kernel import in_kernel
from minne_lab.checking.transcript import Mismatch, as_told, show
from minne_lab.checking.trial import Trial
from minne_lab.display import cards
from minne_lab.forgotten import RUN_ABOVE, not_known
from minne_lab.tasks import CENTRAL, Check, Task, share_earned

State = Literal["passed", "failed", "not started", "not run", "blocked"]

WAYS_ON = "__ways_on__"  # in a notebook: for each released lesson, how to go on from that
HOW_CLASSES_BREAK = (
    "Does the class say `(Base)`, and does an `__init__` of yours call `super().__init__()`?"
)


@dataclass(frozen=True)
class LastCheck:
    at: float
    cells: list[str]  # those that had run by then
    has_passed: bool


LAST_CHECKED: dict[str, LastCheck] = {}  # in this kernel, by task


@dataclass(frozen=True)
class Failure:
    check: Check
    lines: list[str]
    crash: BaseException | None  # None if the code ran, and gave a wrong result


@dataclass(frozen=True)
class Outcome:
    state: State
    text: str
    title: str = ""
    advice: tuple[str, ...] = ()
    failure: Failure | None = None
    cause: str = ""  # the task that blocks it


@dataclass(frozen=True)
class Verdict:
    """What all the checks of one task say."""

    outcome: Outcome
    held: frozenset[str] = frozenset()  # the names of those that passed
    share: float = 0  # of the task's points
    rates: Mapping[str, float] | None = None  # for the task that decides the pass
    tells_forgotten: bool = False  # likewise

    @property
    def has_passed(self) -> bool:
        return self.outcome.state == "passed"

    def rank(self) -> tuple[float, bool]:
        return self.share, self.has_passed


def check(task_id: str) -> None:
    """Check a task against the notebook's code as it was last run, and show the outcome."""
    task_id, namespace = str(task_id), sys._getframe(1).f_globals
    nbgrader = os.environ.get("NBGRADER_EXECUTION")
    if task_id in steps.QUESTIONS:
        print(f"Task {task_id} has no check: your instructor marks it.")
        return
    if task_id not in steps.TASKS:
        print(text := f"There is no task {task_id}. Try one of {', '.join(steps.TASKS)}.")
        if nbgrader:
            raise AssertionError(text)
        return
    task = steps.TASKS[task_id]
    outcome = _not_run(task, namespace) or run_task(task_id, namespace)
    if task.decides_pass and outcome.state == "passed":
        outcome = _not_yet_earned(task, namespace) or outcome
    cells = list(namespace.get("In", ()))
    LAST_CHECKED[task_id] = LastCheck(time.time(), cells, outcome.state == "passed")
    cards.present(outcome.text, _card(task, outcome, namespace) if cards.in_notebook() else "")
    # nbval and nbgrader see a failure only as an exception. Validate lets a stretch task be.
    if nbgrader and outcome.state != "passed" and not (task.stretch and nbgrader == "validate"):
        raise AssertionError(outcome.text)


def has_passed_here(task_id: str) -> bool:
    return task_id in LAST_CHECKED and LAST_CHECKED[task_id].has_passed


def try_out(function: Callable[[Any], Any], *inputs: Any) -> None:
    """Show what a helper of yours gives for each input."""
    lines, colour = [], cards.BLUE
    try:
        for item in inputs:
            with time_limit():
                lines.append(f"{function.__name__}({show(item)})   gave {function(item)!r}")
    except BaseException as error:
        lines += explain(error)
        colour = cards.GREY if isinstance(error, NotImplementedError) else cards.RED
    cards.present("\n".join(lines), cards.card(colour, cards.transcript(lines)))


def word_for(task: Task, state: State) -> str:
    """A stretch task may be skipped, so it is never called failed."""
    return "not done yet" if task.stretch and state in ("failed", "not started") else state


def verdict_on(task: Task, namespace: Mapping[str, Any]) -> Verdict:
    if not task.checks or not any(_is_written(name, namespace) for name in task.names.split()):
        return Verdict(run_task(task.id, namespace))
    shared: dict[str, Any] = {}
    held, failures = [], []
    for one in task.checks:
        if (failure := failure_of(one, namespace, shared)) is None:
            held.append(one)
            continue
        failures.append(failure)
        if isinstance(failure.crash, TimeUp):  # each further loop would be a wait
            break
    names = frozenset(one.name for one in held)
    return Verdict(
        _outcome_of(task, next(iter(failures), None), namespace),
        names,
        share_of_shared(task, names),
        shared.get("rates"),
        shared.get("tells_forgotten", False),
    )


def share_of_shared(task: Task, held: Collection[str]) -> float:
    """What the task earns if only the checks with these names hold."""
    return share_earned(
        sum(one.weight for one in task.checks if one.name in held),
        sum(one.weight for one in task.checks),
        any(one.central and one.name not in held for one in task.checks),
    )


def run_task(task_id: str, namespace: Mapping[str, Any]) -> Outcome:
    """The state of one task, with the text that `check` prints for it."""
    task, work = steps.TASKS[task_id], steps.TASKS[task_id].names.split()
    if not any(_is_written(name, namespace) for name in work):
        advice = f"Write {' and '.join(work)}, run that cell, then run this one again."
        if not set(work) & set(steps.STEPS[task.step].marks):
            earlier = ", ".join(map(str, steps.built_on(task.step)))
            advice = f"Finish and save lessons {earlier}, then run this notebook from the top."
            advice += " The set-up cell says what they lack."
        return _outcome(task_id, task.title, "not started", [advice])
    if not task.checks:
        return _outcome(task_id, task.title, "failed", ["It has no check. Tell your instructor."])
    return _outcome_of(task, _first_failure(task.checks, namespace), namespace)


def _outcome_of(task: Task, failure: Failure | None, namespace: Mapping[str, Any]) -> Outcome:
    task_id, work = task.id, task.names.split()
    if failure is None:
        return _outcome(task_id, task.title, "passed", [])
    if earlier := _earlier_failure(failure.check, namespace):
        reason = _why_blocked(task, earlier.check, namespace)
        return replace(_outcome(task_id, task.title, "blocked", reason), cause=earlier.check.task)
    # The task can be solved without its helper, whose absence counts only until a check passes.
    at_first_check = failure.check is task.checks[0]
    if task.helpers and at_first_check and not _is_written(task.helpers[0], namespace):
        advice = f"Write {task.helpers[0]}, let {work[0]} use it, run both, then run this again."
        return _outcome(task_id, task.title, "not started", [advice])
    title, nudge = failure.check.title, failure.check.nudge
    if failure.crash is not None:  # it seldom has to do with the rule that was being checked
        title, nudge = task.title, advice_on(failure.crash)
    advice = f'{nudge}   more: hint("{task_id}")'.strip()
    half = [CENTRAL] if failure.check.central and failure.crash is None else []
    return _outcome(task_id, title, "failed", [*half, advice], failure)


def _why_blocked(task: Task, failed: Check, namespace: Mapping[str, Any]) -> list[str]:
    cause = steps.TASKS[failed.task]
    leans = f"This leans on task {cause.id} ({cause.title})"
    if cause.step == task.step and has_passed_here(cause.id):
        return [
            f"{leans}. That passed, and code that has run since breaks it.",
            f'Run check("{cause.id}") to see how. If a trial cell has taken a name that was in '
            "use, choose another name, and run this notebook from the top.",
        ]
    if cause.step == task.step:
        return [f"{leans}, which does not pass.", f'Get check("{cause.id}") to pass first.']
    brought = namespace.get("__built_on__")
    if brought and failure_of(failed, {**namespace, **brought}) is None:
        return [
            f"{leans}. That works in what build_on gave you, and this notebook breaks it.",
            f"{HOW_CLASSES_BREAK} Has a trial cell taken a name that was in use?",
        ]
    notebook = steps.STEPS[cause.step].notebook
    return [
        f"{leans}, which does not pass.",
        f"Mend it in {notebook}.ipynb, save, then run this notebook from the top.",
        "If it passes there, later code breaks it: save, and `progress()` says where.",
        *filter(None, [namespace.get(WAYS_ON, {}).get(cause.step)]),
    ]


def _not_run(task: Task, namespace: Mapping[str, Any]) -> Outcome | None:
    """Even a stub defines its name, so an unknown name means that its cell has not been run."""
    name = task.names.split()[0].partition(".")[0]
    if name in namespace:
        return None
    return _outcome(task.id, task.title, "not run", [not_known(name), RUN_ABOVE])


def _not_yet_earned(task: Task, namespace: Mapping[str, Any]) -> Outcome | None:
    """As in the grader, released lessons pass this task only beside some work of one's own."""
    from minne_lab.notebooks.scope import scope_of  # it imports this module

    scope = scope_of(None)
    own = steps.to_earn_first(task, scope.released.answers, scope.points) if scope else []
    if not own or any(verdict_on(one, namespace).share for one in own):
        return None
    reason = f"This measures released lessons, so it counts once task {own[0].id} earns something."
    return replace(_outcome(task.id, task.title, "blocked", [reason]), cause=own[0].id)


def _is_written(dotted: str, namespace: Mapping[str, Any]) -> bool:
    name, _, method = dotted.partition(".")
    found = getattr(namespace.get(name), method, None) if method else namespace.get(name)
    code = getattr(inspect.unwrap(found), "__code__", None) if callable(found) else None
    return found is not None and not (code and is_stub(code))


def _first_failure(checks: Iterable[Check], namespace: Mapping[str, Any]) -> Failure | None:
    return next(filter(None, (failure_of(one, namespace) for one in checks)), None)


def failure_of(
    one: Check, namespace: Mapping[str, Any], shared: dict[str, Any] | None = None
) -> Failure | None:
    printed = io.StringIO()
    with in_kernel(namespace) as code:
        trial = Trial(code, name=f"test_{one.name}", shared=shared)
        try:
            with redirect_stdout(printed), redirect_stderr(printed), time_limit():
                one.function(trial, *one.case)
            return None
        except BaseException as caught:
            error = caught
    raised: BaseException | None = error
    while isinstance(raised, Mismatch | CodeError):
        raised = raised.__cause__
    lines = as_told(trial.entries, error) + (explain(raised) if raised else [])
    lines += [f"your code printed: {line}" for line in printed.getvalue()[-500:].splitlines()[-5:]]
    return Failure(one, lines, None if isinstance(error, Mismatch) else raised)


def _earlier_failure(failed: Check, namespace: Mapping[str, Any]) -> Failure | None:
    """The first failure among the checks of other tasks that this one leans on."""
    wrapped = steps.TASKS[failed.task].wraps.split()
    needed = {*failed.needs, *(one.function for one in steps.CHECKS if one.task in wrapped)}
    for one in reversed(steps.CHECKS):
        needed.update(one.needs if one.function in needed else ())
    earlier = (one for one in steps.CHECKS if one.function in needed and one.task != failed.task)
    return _first_failure(earlier, namespace)


def _outcome(
    task_id: str, title: str, state: State, advice: list[str], failure: Failure | None = None
) -> Outcome:
    task = steps.TASKS[task_id]
    title += " (stretch)" * task.stretch
    lines = failure.lines + translations(failure.lines) if failure else []
    heading = f"Task {task_id}  {title:<58}  {word_for(task, state)}"
    return Outcome(state, "\n  ".join([heading, *lines, *advice]), title, tuple(advice), failure)


def _card(task: Task, outcome: Outcome, namespace: Mapping[str, Any]) -> str:
    word, name = word_for(task, outcome.state), task.title + " (stretch)" * task.stretch
    heading = [cards.badge(word), cards.bold(f"Task {task.id} · {name}")]
    if outcome.state == "passed" or outcome.failure:
        held = _rules_held(task, outcome.failure, namespace)
        heading.append(f'<span style="white-space:nowrap">({held})</span>')
    parts = [cards.headline(*heading)]
    if failure := outcome.failure:
        if failure.crash is None:
            parts.append(cards.row("First rule to mend:", f"<i>{escape(outcome.title)}</i>"))
        parts += [
            cards.transcript(failure.lines),
            cards.prose(" ".join(translations(failure.lines))),
        ]
    advice = [part for line in outcome.advice for part in line.split("   ")]
    return cards.card(cards.colour_of(word), *parts, cards.prose(*advice))


def _rules_held(task: Task, failure: Failure | None, namespace: Mapping[str, Any]) -> str:
    checks = task.checks
    held = checks.index(failure.check) if failure else len(checks)
    for later in checks[held + 1 :]:
        if failure and isinstance(failure.crash, TimeUp):  # each further loop would be a wait
            return f"{held} of {len(checks)} rules hold so far"
        failure = failure_of(later, namespace)
        held += failure is None
    return f"{held} of {len(checks)} rules hold"
