"""For private checks: seeded words, the statement forms, and lenient readers of results."""

import re
from typing import Any

import pytest

from minne_lab.checking.trial import Remote
from minne_lab.made_up import COLOUR, HOME, LIKES, NAME, PROFILE, Form, Words, owned

__all__ = [
    "COLOUR", "HOME", "LIKES", "NAME", "PROFILE", "Form", "Words", "check", "holds", "holds_only",
    "owned", "tell", "texts", "values",
]  # fmt: skip

check = pytest.mark.check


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
