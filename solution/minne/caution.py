"""Given: what a real conversation needs around your three functions."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any

Facts = dict[str, dict[str, Any]]

# For each key, how a user says that its value holds. The last word of each is Swedish.
SAYS = {
    "likes": "likes?|love|enjoy|fan of|into|gillar",
    "allergy": "allergic|allergy|allergisk",
    "city": "live|living|bor",
    "job": "work|working|am|m|jobbar",
    "name": "called|name|heter",
}
DENIES = r"\b(not(?! only| just| mind)|never|no longer|stopped|used to|inte|aldrig)\b|n['’]t\b"


def takes_back(text: str, key: str, value: str) -> bool:
    """Whether the user, in one clause, says that this is not so or no longer so."""
    for clause in re.split(r"[.!;,]|\b(?:but|because|so|and (?=I\b)|men)\b", text):
        own = re.search(r"(?i)\b(I|my name|jag)\b(?! think| know| did)(.*)", clause)
        if own and "?" not in clause and re.search(rf"(?i)(?<!\w){re.escape(value)}(?!\w)", own[0]):
            is_denied = re.search(f"(?i){DENIES}", own[0])
            is_said = re.search(rf"(?i)\b({SAYS.get(key, 'am')})\b", own[0])
            is_disliked = key == "likes" and re.search(r"(?i)\b(hate|dislike|hatar)\b", own[0])
            if (is_denied and is_said) or (is_disliked and not is_denied):
                return True
    return False


def heeds_denials(vet: Callable[..., Facts]) -> Callable[..., Facts]:
    """A small model seldom notices a "not", so the code drops what the user has taken back."""

    @wraps(vet)
    def heeding(episodes: list[dict[str, Any]], model: Any) -> Facts:
        def stands(key: str, fact: dict[str, Any]) -> bool:
            since = (one["text"] for one in episodes if one["id"] >= fact["episode"])
            return not any(takes_back(text, key.split(":")[0], fact["value"]) for text in since)

        facts = vet(episodes, model)
        try:
            return {key: fact for key, fact in facts.items() if stands(key, fact)}
        except (AttributeError, KeyError, TypeError):  # the check explains a result's wrong form
            return facts

    return heeding


class Answering:
    """A memory as the model's tools see it: what the user has said goes before what they asked."""

    def __init__(self, memory: Any) -> None:
        self.memory, self.facts, self.remember = memory, memory.facts, memory.remember

    def recall(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        find = getattr(self.memory, "search", self.memory.recall)
        firsts: dict[str, Any] = {}
        for one in find(query, len(self.memory.episodes)):
            firsts.setdefault(one["text"], one)
        asks = r"(?is)[^.!]*\?\s*|(what|who|where|when|why|how|which|tell me)\b[^.!]*\W*"
        return sorted(firsts.values(), key=lambda one: bool(re.fullmatch(asks, one["text"])))[:k]
