"""Lesson 6: long-term evaluation."""

import re
from collections.abc import Callable
from typing import Any

from minne.forgetting import Memory


def is_right(reply: str, ask: dict[str, Any]) -> bool:
    """Whether a reply is right for one ask: {"question", "expected", "wrong"}."""
    ### BEGIN SOLUTION
    if ask["expected"] is None:
        return reply == "vet inte"

    def holds(phrase: str) -> bool:
        return re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", reply, re.IGNORECASE) is not None

    return holds(ask["expected"]) and not any(holds(rival) for rival in ask["wrong"])
    ### END SOLUTION


def evaluate(make_memory: Callable[[], Memory], script: list[dict[str, Any]]) -> dict[str, float]:
    """Play the script. Rate "accuracy_with_memory", "accuracy_without_memory", "abstention"."""
    ### BEGIN SOLUTION
    with_memory, without_memory, abstention = [], [], []
    memory = make_memory()
    for session in script:
        # A session asks before it speaks, so a new memory has heard nothing when it is asked.
        blank = make_memory()
        for ask in session["asks"]:
            right = is_right(memory.answer(ask["question"]), ask)
            if ask["expected"] is None:
                abstention.append(right)
            else:
                with_memory.append(right)
                without_memory.append(is_right(blank.answer(ask["question"]), ask))
        for text in session["says"]:
            memory.remember(session["session"], text)
        for forgotten in session["forgets"]:
            memory.forget(forgotten)
        memory.consolidate()

    def rate(marks: list[bool]) -> float:
        return sum(marks) / len(marks) if marks else 0.0

    return {
        "accuracy_with_memory": rate(with_memory),
        "accuracy_without_memory": rate(without_memory),
        "abstention": rate(abstention),
    }
    ### END SOLUTION
