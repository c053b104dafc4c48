"""The fixtures of every check, private ones too."""

import contextlib
import random
from types import SimpleNamespace
from typing import Any

import pytest

from minne_grader.checks.support import PROFILE, Form, Words, holds, tell, values
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.proxy import Remote, StudentCode
from minne_lab.steps import TASKS

# The engine's run and pytest's item. Asking `request` for them would slow grading by a twentieth.
current = SimpleNamespace(run=None, item=None)


@pytest.fixture
def student() -> Any:
    run = current.run
    run.code.begin(TASKS[run.marks[current.item.nodeid].task].step)
    return run.code


@pytest.fixture
def seed() -> Any:
    return current.run.rules.seed


@pytest.fixture
def shared() -> Any:
    """For what several checks need, and is worked out once for each student."""
    return current.run.found


@pytest.fixture
def rng() -> random.Random:
    """Seeded by the check's name too, so that a new check changes no other check's values."""
    return random.Random(f"{current.run.rules.seed} {current.item.name}")


@pytest.fixture
def word(rng: random.Random) -> Words:
    return Words(rng)


@pytest.fixture
def store(student: StudentCode) -> Remote:
    return student.new("RecordStore")


@pytest.fixture
def memory(student: StudentCode) -> Remote:
    return student.new("Memory")


def pytest_fixture_setup(fixturedef: Any, request: pytest.FixtureRequest) -> None:
    """A hook, since a fixture that asks for `request` is slow."""
    if fixturedef.argname == "memory" and "forms" in request.fixturenames:
        request.getfixturevalue("forms")  # it reloads the student's code, so it goes first


@pytest.fixture
def forms(student: StudentCode, word: Words, shared: dict[str, Any]) -> list[Form]:
    """Two or more statement forms that this student can read: one bad pattern costs once."""
    key, samples = f"forms {student.step}", word.many(len(PROFILE))
    if key not in shared:
        shared[key] = []
        for form, value in zip(PROFILE, samples, strict=True):
            with contextlib.suppress(StudentError, LookupError, TypeError, AttributeError):
                memory = student.new("Memory")
                tell(memory, form.say(value))
                shared[key] += [form] if holds(values(memory)[form.key], value) else []
            student.begin(student.step)
    return list(shared[key] if len(shared[key]) >= 2 else PROFILE)
