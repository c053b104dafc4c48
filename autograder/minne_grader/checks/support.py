"""What the checks share: seeded words, the statement forms, and lenient readers of results."""

import random
import re
from dataclasses import dataclass
from typing import Any

import pytest

from minne_grader.sandbox.proxy import Remote

check = pytest.mark.check


class Words:
    """Each call gives a made-up word. No two begin alike, so none is part of another."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.openings: set[str] = set()

    def __call__(self) -> str:
        word = "".join(self.rng.choice("aeiouy" if i % 2 else "bfgklprstv") for i in range(7))
        if word[:3] in self.openings:
            return self()
        self.openings.add(word[:3])
        return word

    def many(self, count: int) -> list[str]:
        return [self() for _ in range(count)]


@dataclass(frozen=True)
class Form:
    key: str
    statement: str
    question: str

    def say(self, value: str) -> str:
        return f"{self.statement} {value}."


NAME = Form("namn", "Mitt namn är", "Vad heter jag?")
LIKES = Form("gillar", "Jag gillar", "Vad gillar jag?")
COLOUR = Form("favoritfärg", "Min favoritfärg är", "Vilken är min favoritfärg?")
HOME = Form("bor", "Jag bor i", "Var bor jag?")
PROFILE = (HOME, LIKES, COLOUR, NAME)


def owned(thing: str) -> Form:
    return Form(thing, f"Min {thing} är", f"Vad är min {thing}?")


def tell(memory: Remote, *texts: str, session: int = 1) -> None:
    for text in texts:
        memory.remember(session, text)
    memory.consolidate()


def holds(text: Any, phrase: str) -> bool:
    pattern = rf"(?<!\w){re.escape(phrase)}(?!\w)"
    return isinstance(text, str) and re.search(pattern, text, re.IGNORECASE) is not None


def holds_only(text: Any, phrase: str, *rivals: str) -> bool:
    return holds(text, phrase) and not any(holds(text, rival) for rival in rivals)


def values(memory: Remote) -> dict[str, str]:
    """Each fact's value in lower case, by key."""
    facts = memory.facts.items()
    return {key: str(fact["value"]).lower() for key, fact in facts if fact["value"] is not None}


def texts(episodes: Any) -> list[str]:
    assert isinstance(episodes, list), "The result was not a list of episodes."
    return [episode["text"] for episode in episodes]
