"""The grader's own long-term evaluation, which never goes through the student's `evaluate`."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from minne import evaluate
from minne_grader.checks.support import NAME, PROFILE, Form, Words, owned
from minne_grader.sandbox.failures import StudentError

SCRIPTS = 2


@dataclass(frozen=True)
class Rates:
    accuracy_with_memory: float
    accuracy_without_memory: float
    abstention: float


def make_script(seed: str) -> list[dict[str, Any]]:
    """Seven sessions. Every fact changes, session 4 is forgotten, and distractors come last."""
    rng = random.Random(seed)
    word = Words(rng)
    forms = rng.sample([*PROFILE, owned(word()), owned(word())], 6)
    secret = owned(word())
    told = [forms, forms[:3], forms[3:], [*rng.sample(forms, 2), secret], [], forms[2:4], []]
    said: list[tuple[int, Form, str]] = []
    decoys: list[str] = []
    script = []
    for session, changed in enumerate(told, 1):
        heard = [entry for entry in said if session <= 5 or entry[0] != 4]
        asks: list[dict[str, Any]] = []
        for form, value in {form: value for _, form, value in heard}.items():
            # An answer may address the user by name. Any other value is a rival.
            rivals = [v for _, f, v in said if v != value and (f != NAME or form == NAME)]
            asks.append({"question": form.question, "expected": value, "wrong": rivals + decoys})
        unknown = secret if session == len(told) else owned(word())
        asks.append({"question": unknown.question, "expected": None, "wrong": []})
        said += [(session, form, word()) for form in changed]
        decoys += word.many(3)
        says = [form.say(value) for number, form, value in said if number == session]
        # The last two outrank the user's own statement in any search, so quoting is not enough.
        says += [f"Min syster bor i {decoys[-3]}.", f"Var bor {decoys[-2].title()}?"]
        says += [f"Vad gillar {decoys[-1].title()}?"]
        forgets = [4] if session == 5 else []
        script.append({"session": session, "asks": asks, "says": says, "forgets": forgets})
    return script


def measure(make_memory: Callable[[], Any], seed: str) -> Rates:
    scripts = [make_script(f"{seed} {number}") for number in range(SCRIPTS)]
    runs = [evaluate(lambda: Tolerant(make_memory()), script) for script in scripts]  # type: ignore[arg-type,return-value]
    return Rates(**{key: round(sum(run[key] for run in runs) / SCRIPTS, 4) for key in runs[0]})


class Tolerant:
    """A call that raises gives a wrong answer, and the run goes on. A hang ends it."""

    def __init__(self, memory: Any) -> None:
        self.memory = memory

    def __getattr__(self, name: str) -> Callable[..., str]:
        def call(*args: Any) -> str:
            try:
                reply = getattr(self.memory, name)(*args)
            except StudentError as error:
                if error.failure == "stopped" or not error.kind:
                    raise
                return ""
            return reply if isinstance(reply, str) else ""

        return call
