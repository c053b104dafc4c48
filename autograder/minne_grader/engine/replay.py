"""Run some checks again, and write down each call beside what the reference gives for it."""

import ast
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import pytest

from minne_grader.disk import digest
from minne_grader.engine.grading import _one_at_a_time
from minne_grader.engine.model import Result, Rules
from minne_grader.engine.runner import Run
from minne_grader.engine.scoring import reference_work
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.lending import NOW
from minne_grader.sandbox.proxy import Remote, StudentCode
from minne_lab.notebooks.loader import program_of
from minne_lab.notebooks.work import Work
from minne_lab.steps import TASKS

EXAMPLE_SEED = "examples"  # no class has it, so its values are no secret
SHORT, LONGEST = 8, 30  # calls in an example
MAX_VALUE = 400


@dataclass
class Call:
    source: str
    owner: str = ""  # the variable that it makes or uses
    outcome: str = ""
    wanted: str | None = None  # the reference's outcome, where that is another
    is_runnable: bool = True


Scene = list[Call]  # from one loading of the code to the next
_reference: dict[tuple[str, str], dict[tuple[str, ...], str]] = {}  # by rules and check


def replay(work: Work, rules: Rules, names: Collection[str]) -> dict[str, Scene]:
    """For each of these checks that fails, its calls up to the last wrong result."""
    version = digest(rules.private_checks, rules.seed)
    with _one_at_a_time:
        failed = {n: s for n, (passed, s) in _record(work, rules, names).items() if not passed}
        if unknown := [name for name in failed if (version, name) not in _reference]:
            for name, (_, scenes) in _record(reference_work(), rules, unknown).items():
                _reference[version, name] = {k: c.outcome for s in scenes for k, c in _keyed(s)}
    return {name: _telling(s, _reference.get((version, name), {})) for name, s in failed.items()}


def examples(work: Work, result: Result, rules: Rules) -> dict[str, list[str]]:
    """Lines that a student can run, by check. A private check stays private."""
    names = [
        check.name
        for check in result.failures
        if check.failure in ("wrong", "misshapen", "raised")
        and not (check.blocked_by or TASKS[check.task].decides_pass)
    ]
    found = {}
    public = replace(rules, seed=EXAMPLE_SEED, private_checks={})
    for name, scene in replay(work, public, names).items() if names else ():
        if not scene or scene[-1].wanted is None:
            continue
        if len(scene) > SHORT and scene[-1].owner:
            # The other objects matter only where the fault is that they share something.
            scene = [call for call in scene if call.owner == scene[-1].owner]
        if len(scene) <= LONGEST and all(call.is_runnable for call in scene):
            found[name] = [*(call.source for call in scene[:-1]), *lines_of(scene[-1])]
    return found


def lines_of(call: Call) -> list[str]:
    if call.wanted is None:
        return [call.source + f"  # {call.outcome}" * (call.outcome not in ("", "gave None"))]
    return [call.source, f"# this code {call.outcome}", f"# a right one {call.wanted}"]


def _keyed(scene: Scene) -> Iterator[tuple[tuple[str, ...], Call]]:
    """Two results can be compared only after the same calls."""
    for at, call in enumerate(scene):
        yield tuple(earlier.source for earlier in scene[: at + 1]), call


def _telling(scenes: list[Scene], right: dict[tuple[str, ...], str]) -> Scene:
    for scene in reversed(scenes[-2:]):  # some checks try once more, on a store of their own
        for key, call in _keyed(scene):
            call.wanted = right[key] if right.get(key, call.outcome) != call.outcome else None
        wrong = [at for at, call in enumerate(scene) if call.wanted is not None]
        if wrong and (scene[wrong[-1]].is_runnable or len(scenes) == 1):
            return scene[: wrong[-1] + 1]
    return scenes[-1] if scenes else []


def _record(
    work: Work, rules: Rules, names: Collection[str]
) -> dict[str, tuple[bool, list[Scene]]]:
    code = _Recorder(program_of(work), work.modules, rules.limits)
    run = _Replay(code, rules, names)
    try:
        run.run(rules.private_checks)
    finally:
        code.close()
    return {check.name: (check.passed, run.scenes[check.name]) for check in run.checks.values()}


class _Replay(Run):
    def __init__(self, code: "_Recorder", rules: Rules, names: Collection[str]) -> None:
        super().__init__(code, rules)
        self.recorder, self.names = code, names
        self.scenes: dict[str, list[Scene]] = {}

    def wants(self, item: pytest.Item) -> bool:
        return super().wants(item) and item.name in self.names

    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Any:
        if call.when == "teardown":
            self.scenes[item.name] = [scene for scene in self.recorder.scenes if scene]
            self.recorder.scenes = [[]]
        return super().pytest_runtest_makereport(item, call)


class _Recorder(StudentCode):
    """Writes down what a check asks of the code, as Python."""

    def __init__(self, *arguments: Any) -> None:
        self.scenes: list[Scene] = []
        super().__init__(*arguments)

    def begin(self, step: int, new_process: bool = False) -> None:
        super().begin(step, new_process)
        self.scenes.append([])
        self.variables: dict[int | None, str] = {}

    def new(self, name: str, *args: Any) -> Remote:
        source = f"{name}({', '.join(map(_literal, args))})"
        made = self._named(super().new(name, *args), re.findall("[A-Z]?[^A-Z]+", name)[-1], source)
        self.scenes[-1][-1].is_runnable = not args  # a second run would find the first one's file
        return made

    def restart(self) -> None:
        super().restart()
        self.scenes[-1].append(Call("# the process is killed here", is_runnable=False))

    def new_dict(self, items: dict[str, Any], with_default: bool = False) -> Remote:
        kind = "__import__('collections').defaultdict(str, {})" if with_default else "{}"
        return self._named(super().new_dict(items, with_default), "held", kind.format(items))

    def _named(self, made: Remote, noun: str, source: str) -> Remote:
        name = self.variables[made._number] = f"{noun.lower()}{len(self.variables) + 1}"
        self.scenes[-1].append(Call(f"{name} = {source}", name))
        return made

    def invoke(
        self, target: int | None, name: str, args: Any, kwargs: dict[str, Any], owner: str = ""
    ) -> Any:
        own = [
            self.variables.get(arg._number, "") if isinstance(arg, Remote) else "" for arg in args
        ]
        written = [variable or _literal(arg) for variable, arg in zip(own, args, strict=True)]
        written += [f"{key}={_literal(value)}" for key, value in kwargs.items()]
        variable = self.variables.get(target, "")
        source = f"{variable}.{name}({', '.join(written)})".removeprefix(".")
        call = Call(source, variable or max(own, default=""), is_runnable="..." not in written)
        return self._noted(call, super().invoke, target, name, args, kwargs, owner)

    def ask(self, subject: str, message: list[Any], owner: str = "") -> Any:
        if message[0] != "get":
            return super().ask(subject, message, owner)
        variable = self.variables.get(message[1], "")
        call = Call(".".join(filter(None, (variable, message[2]))), variable)
        answer = self._noted(call, super().ask, subject, message, owner)
        call.outcome = _gave(answer[1])
        return answer

    def _noted(self, call: Call, function: Any, *arguments: Any) -> Any:
        self.scenes[-1].append(call)
        try:
            value = function(*arguments)
        except StudentError as error:
            call.outcome = f"raised {error.kind}: {error.private}" if error.kind else error.cause
            raise
        call.outcome = _gave(value)
        return value


def _gave(value: Any) -> str:
    text = NOW.sub("…", repr(value))
    return f"gave {text[:MAX_VALUE]}{'…' * (len(text) > MAX_VALUE)}"


def _literal(value: Any) -> str:
    try:
        ast.literal_eval(repr(value))
    except (ValueError, SyntaxError):
        return "..."
    return repr(value)
