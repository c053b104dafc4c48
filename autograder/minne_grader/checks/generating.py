"""Awkward values for the hidden checks, which compare long runs of calls with the reference."""

import random
from collections.abc import Iterator
from typing import Any

import pytest

from minne_lab.checking.trial import Trial

# The short rounds come first, so that a failure can be read.
ROUNDS = (3, 8, 30)
SESSIONS = (0, 1, 2, 12, 300, 20250301)
TIMES = (0, 0.25, 0.5, 1, 9.75, 10, 10.5, 11, 100, 1_700_000_000, 1_700_000_000.5)
VERSIONS = (0, 1, 2, 9, 10, 11, 100, 2**40, 2**60, 2**60 + 1)


def generated(task: str, title: str, after: str = "") -> pytest.MarkDecorator:
    """It counts only where no simpler check has failed, so that one fault costs once."""
    return pytest.mark.check(task, title, 0.5, after=after)


def rounds(trial: Trial, *lengths: int) -> Iterator[range]:
    for length in lengths or ROUNDS:
        trial.clear()
        yield range(length)


def names(trial: Trial) -> list[str]:
    """Ones that differ only a little, and ones that run together when they are joined."""
    one, other = trial.word.many(2)
    return [one, one.title(), one[:3], f"{one} ", f"{one}:{other}", other, f"{other}ö"]


def value(trial: Trial, words: list[str]) -> Any:
    text = trial.rng.choice(words)
    return trial.rng.choice([0, "", False, 2.5, 10**12, text, text.upper(), f" {text} ", text * 60])


def any_case(rng: random.Random, text: str) -> str:
    return rng.choice([text, text, text.lower(), text.upper(), text.title()])


def sentence(rng: random.Random, words: list[str]) -> str:
    marks = ("{}", "{}", "{},", "{}.", "{}!", "{}?", "({})", '"{}"', "{};", "{}:", "{}\n", " {}")
    return " ".join(rng.choice(marks).format(any_case(rng, word)) for word in words)


def moment(rng: random.Random) -> str:
    return f"20{rng.randint(10, 30)}-0{rng.randint(1, 9)}-01T09:00:00{rng.choice(['+02:00', 'Z'])}"
