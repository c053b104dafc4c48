"""Short runs of calls, taken from the shared checks, and what a program gives for them."""

import ast
import random
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Any

from minne_grader.engine.model import Rules
from minne_grader.sandbox.launcher import launcher
from minne_grader.sandbox.patience import Patience
from minne_grader.sandbox.proxy import StudentCode
from minne_lab.checking.code import CodeError
from minne_lab.checking.transcript import Entry, Mismatch, show
from minne_lab.checking.trial import Trial
from minne_lab.made_up import Words
from minne_lab.notebooks.loader import Program, Snippet
from minne_lab.steps import TASKS

MAX_LINES, MAX_WIDTH = 8, 95
# No word begins like another or lies inside one.
NOUNS = """acorn badger cactus dingo elbow fjord gecko hazel igloo jigsaw kayak lemon mango nickel
    olive panda quartz raven sofa tulip umbra violin walnut yacht zebra bison cobra daisy falcon
    ginger husky ivory jumbo koala lilac marble nutmeg orbit pepper rhino salmon tiger velvet wafer
    yogurt basil cedar denim ferret guava kiwi llama moose ocean plum robin sushi turnip""".split()
RUNNER = """def _viva(lines):
    names = dict(globals())
    exec("\\n".join(lines[:-1]), names)
    return eval(lines[-1], names)"""


@dataclass(frozen=True)
class Calls:
    task: str
    lines: tuple[str, ...]  # the last is an expression
    subject: str  # what it calls, as in "answer" or ".recall"


class RealWords(Words):
    """Easier to say aloud than made-up ones."""

    def __init__(self, rng: random.Random) -> None:
        super().__init__(rng)
        self.left = rng.sample(NOUNS, len(NOUNS))

    def __call__(self) -> str:
        return self.left.pop() if self.left else super().__call__()


class Watched(Trial):
    """Keeps the calls that led up to each thing that a check expects."""

    def __init__(self, code: StudentCode, seed: str, name: str) -> None:
        super().__init__(code, seed, name)
        self.word, self.seen = RealWords(self.rng), list[list[Entry]]()

    def require(self, holds: bool, got: Any, expected: str, of: str = "{}") -> None:
        self.seen.append(list(self.entries))
        super().require(holds, got, expected, of)


class Runner:
    """One version of a student's program, loaded for one lesson."""

    def __init__(self, program: Program, files: dict[str, bytes], rules: Rules, step: int) -> None:
        own = (*program[step].snippets, Snippet("the page", 1, RUNNER, ("_viva",)))
        program = program | {step: replace(program[step], snippets=own)}
        starter = launcher(rules.may_be_unconfined)
        self.code = StudentCode(program, files, Patience(rules.limits), starter)
        self.code.begin(step)

    def result(self, calls: Calls) -> str:
        """What the very lines of the page give. An error is given by its kind."""
        try:
            return show(self.code.do("_viva", "call", None, "_viva", [list(calls.lines)], {}))
        except CodeError as error:
            return f"raises {error.kind}" if error.kind else "raises no error, and never ends"

    def close(self) -> None:
        self.code.close()


def is_value(result: str) -> bool:
    """Short enough to say, and the same at any time."""
    return len(result) < 150 and not re.search(r"^raises |\d\d:\d\d:\d\d| at 0x", result)


def calls_for(runner: Runner, task: str, seed: str) -> dict[Calls, str]:
    """With what each gives, where that is a plain value."""
    found = {}
    for check in TASKS[task].checks:
        trial = Watched(runner.code, seed, check.name)
        with suppress(CodeError, Mismatch):
            check.function(trial, *check.case)
        for calls in (calls for entries in trial.seen for calls in _as_calls(task, entries)):
            if calls not in found and is_value(result := runner.result(calls)):
                found[calls] = result
    return found


def _as_calls(task: str, entries: list[Entry]) -> Iterator[Calls]:
    if not entries:
        return
    *earlier, last = entries
    # Earlier questions change nothing, and would only make it longer.
    lines = [str(e) for e in earlier if e.got is None and not str(e).startswith("#")]
    asked = str(last)
    if isinstance(last.got, list) and any(isinstance(x, dict) and "time" in x for x in last.got):
        asked = f'[e["text"] for e in {asked}]'
    elif isinstance(last.got, dict) and any(isinstance(x, dict) for x in last.got.values()):
        asked = f'{{key: fact["value"] for key, fact in {asked}.items()}}'
    lines = [
        re.sub(r'DiskMemory\(".*"\)', 'DiskMemory(":memory:")', one) for one in (*lines, asked)
    ]
    is_restarted = sum("DiskMemory(" in line for line in lines) > 1
    if len(lines) <= MAX_LINES and max(map(len, lines)) <= MAX_WIDTH and not is_restarted:
        with suppress(SyntaxError):
            ast.parse(asked, mode="eval")
            yield Calls(task, tuple(lines), re.sub(r"^\w+\.", ".", last.start))


def running(program: Program, files: dict[str, bytes], rules: Rules, step: int) -> closing[Runner]:
    return closing(Runner(program, files, rules, step))
