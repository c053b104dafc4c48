"""Choose one student's questions. Each answer comes from a run of their own code."""

import random
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import tomli

from minne_grader.engine.model import Rules
from minne_grader.viva.calls import Calls, calls_for, is_value, running
from minne_grader.viva.edits import Function, faults, helpers_of, own_functions, removals
from minne_lab.notebooks.loader import program_of
from minne_lab.notebooks.work import Work
from minne_lab.steps import TASKS, built_on

GOLDEN = 0.618  # steps of this share of a list land far apart
TRIES = 12  # changed programs that are run, for each question
MAX_SHOWN = 40  # lines of code in a prediction
CHANGES = tomli.loads(Path(__file__).with_name("changes.toml").read_text(encoding="utf-8"))
Edits = Callable[[Function], Iterator[tuple[int, Function]]]


@dataclass(frozen=True)
class Question:
    kind: str  # predict, fault, line or change
    task: str
    code: list[str] = field(default_factory=list)
    calls: tuple[str, ...] = ()
    gives: str = ""  # by the student's own code
    changed_gives: str = ""  # with the fault, or without the line
    line: int = 0  # counted from 1
    own_line: str = ""
    text: str = ""
    listen_for: str = ""


def questions_for(
    work: Work, scores: Mapping[str, float], rules: Rules, seed: str, seat: int
) -> list[Question]:
    """`seat` is the student's place in the class list: each begins with another task."""
    every = [
        id
        for id, task in TASKS.items()
        if rules.worth(id) and not task.wraps and not task.decides_pass
    ]
    start = int(seat * GOLDEN % 1 * len(every))
    tasks = [id for id in every[start:] + every[:start] if scores.get(id) == rules.worth(id)]
    failing = (id for id in every if id not in tasks and not TASKS[id].stretch)
    broken = {(TASKS[id].step, name) for id in failing for name in _names(id)}
    asker = _Asker(work, rules, seed, tasks, broken)
    # The fault comes first, since its function must not be seen whole elsewhere on the page.
    fault, line = (
        asker.first(partial(asker.edited, faults)),
        asker.first(partial(asker.edited, removals)),
    )
    predictions = [asker.first(asker.predicted) for _ in range(2)]
    return [*filter(None, [*predictions, fault, line, asker.changed()])]


def _names(task: str) -> set[str]:
    return {re.sub(r"^\w+\.", ".", name) for name in TASKS[task].names.split()}


class _Asker:
    def __init__(
        self, work: Work, rules: Rules, seed: str, tasks: list[str], broken: set[tuple[int, str]]
    ) -> None:
        self.program, self.seed, self.rng = program_of(work), seed, random.Random(seed)
        self.run = partial(running, files=work.beside.files, rules=rules)
        self.tasks, self.broken, self.used = tasks, broken, set[tuple[str, ...]]()
        self.calls: dict[str, dict[Calls, str]] = {}

    def first(self, ask: Callable[[str], Question | None]) -> Question | None:
        """The next question begins in another lesson, if there is one."""
        for task in self.tasks:
            if question := ask(task):
                self.tasks.sort(key=lambda id: TASKS[id].step == TASKS[question.task].step)
                return question
        return None

    def _calls(self, task: str) -> dict[Calls, str]:
        if task not in self.calls:
            with self.run(self.program, step=TASKS[task].step) as runner:
                found = list(calls_for(runner, task, self.seed).items())
            self.calls[task] = dict(self.rng.sample(found, len(found)))
        return self.calls[task]

    def _functions(self, task: str) -> dict[str, Function]:
        step = TASKS[task].step
        # In one file, a lesson's statements include those of the lessons before it.
        broken = {name for number, name in self.broken if number in (*built_on(step), step)}
        own = (f for f in own_functions(self.program, step) if f.lines not in self.used)
        return {f.name: f for f in own if f.name not in broken and not f.name.startswith("test_")}

    def predicted(self, task: str) -> Question | None:
        """The page must hold all that the result depends on, and not the faulty function."""
        shown = {}
        for name, function in self._functions(task).items():
            helpers = helpers_of(function, self.program, set().union(*map(_names, TASKS)))
            lines = [line for helper in helpers for line in (*helper.shown, "")] + function.shown
            if len(lines) <= MAX_SHOWN and self.used.isdisjoint(one.lines for one in helpers):
                shown[name] = function, lines
        fits = [pair for pair in self._calls(task).items() if pair[0].subject in shown]
        if not fits:
            return None
        calls, result = max(fits[:3], key=lambda pair: len(pair[0].lines))
        function, lines = shown[calls.subject]
        self.used.add(function.lines)
        return Question("predict", task, lines, calls.lines, result)

    def edited(self, edits: Edits, task: str) -> Question | None:
        names, graded = _names(task), set().union(*map(_names, TASKS))
        functions = [
            f for f in self._functions(task).values() if f.name in names or f.name not in graded
        ]
        tries = [(f, *edit) for f in functions for edit in dict.fromkeys(edits(f))]
        known = sorted(self._calls(task).items(), key=lambda pair: len(pair[0].lines))[:40]
        for function, at, changed in self.rng.sample(tries, min(TRIES, len(tries)) * bool(known)):
            with self.run(changed.in_program(self.program), step=function.step) as runner:
                results = ((calls, right, runner.result(calls)) for calls, right in known)
                differs = next((one for one in results if one[1] != one[2]), None)
            # An error would point at the line, and leave nothing to understand.
            if differs and is_value(differs[2]):
                self.used.add(function.lines)
                kind, shown = ("fault", changed) if edits is faults else ("line", function)
                calls, right, wrong = differs
                own_line = function.lines[at].strip()
                return Question(
                    kind, task, shown.shown, calls.lines, right, wrong, at + 1, own_line
                )
        return None

    def changed(self) -> Question | None:
        if not (tasks := [task for task in self.tasks if task in CHANGES]):
            return None
        text, listen_for = self.rng.choice(CHANGES[task := self.rng.choice(tasks)])
        return Question("change", task, text=text, listen_for=listen_for)
