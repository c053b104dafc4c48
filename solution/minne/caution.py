"""Given: what a real conversation needs around your three functions."""

import json
import re
from collections.abc import Callable
from typing import Any

MOST_CALLS = 100  # of tools, for one message
MOST_QUOTES = 5  # later episodes, for one fact
QUOTE_LENGTH = 300  # characters


class Answering:
    """A memory as the model's tools see it. Its recall gives every match, each text once.

    The user's earlier questions match too, so the best three might hold no answer.
    """

    def __init__(self, memory: Any) -> None:
        self.memory, self.remember = memory, memory.remember

    @property
    def facts(self) -> Any:
        return self.memory.facts

    def recall(self, query: str, k: int | None = None) -> list[dict[str, Any]]:
        find = getattr(self.memory, "search_widely", self.memory.recall)
        firsts: dict[str, Any] = {}
        for episode in find(query, len(self.memory.episodes)):
            firsts.setdefault(episode["text"], episode)
        return list(firsts.values())[:k]


class Informed:
    """A model that sees the user's own words beside each fact, and so can judge it."""

    def __init__(self, model: Callable[[Any], str], memory: Any, turns: int = 4) -> None:
        self.model, self.memory, self.turns_left = model, memory, turns
        self.opening = 0  # how many messages came before the first observation

    def __call__(self, messages: list[dict[str, str]]) -> str:
        self.opening = self.opening or len(messages)
        # `connect` hands out the calls of one reply one by one. Together they are one turn.
        is_same_turn = getattr(self.model, "has_calls_left", lambda _: False)(messages)
        if not is_same_turn:
            if self.turns_left == 0:
                return "Out of turns."
            self.turns_left -= 1
        later = [self._with_quotes(message) for message in messages[self.opening :]]
        return self.model(messages[: self.opening] + later)

    def _with_quotes(self, message: dict[str, str]) -> dict[str, str]:
        if message["role"] != "user":
            return message
        lines = []
        for line in message["content"].split("\n"):
            entry = json.loads(line) if line.startswith("{") else {}
            if fact := self.memory.facts.get(entry.get("key")):
                entry |= quotes_for(fact, self.memory.episodes)
                line = json.dumps(entry, ensure_ascii=False)
            lines.append(line)
        return {"role": "user", "content": "\n".join(lines)}


def quotes_for(fact: dict[str, Any], episodes: list[dict[str, Any]]) -> dict[str, Any]:
    """What the user said: for this fact, for the value before it, and of its value since."""
    value = re.compile(rf"(?<!\w){re.escape(str(fact['value']))}(?!\w)", re.IGNORECASE)
    quotes: dict[str, Any] = {}
    later: list[str] = []
    for episode in episodes:
        if episode["id"] in fact.get("replaces", []):
            quotes["said_before"] = _around(value, episode["text"])
        elif episode["id"] == fact["episode"]:
            quotes["said"] = _around(value, episode["text"])
        elif episode["id"] > fact["episode"] and value.search(episode["text"]):
            quote = _around(value, episode["text"])
            later = [other for other in later if other != quote] + [quote]
    if later:
        quotes["said_later"] = later[-MOST_QUOTES:]
    if len(later) > MOST_QUOTES:
        quotes["later_ones_left_out"] = len(later) - MOST_QUOTES
    return quotes


def _around(value: re.Pattern[str], text: str) -> str:
    """A short text whole, and of a long one the part where the value last stands."""
    if len(text) <= QUOTE_LENGTH:
        return text
    places = [found.start() for found in value.finditer(text)]
    start = max(max(places, default=0) - QUOTE_LENGTH // 2, 0)
    return f"…{text[start : start + QUOTE_LENGTH]}…"
