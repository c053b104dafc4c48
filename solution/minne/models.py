"""Lesson 8: memory for a language model."""

import json
import re
from collections.abc import Callable
from typing import Any

from minne.caution import MOST_CALLS, Answering, Informed
from minne.forgetting import Memory
from minne.prompts import MANY_VALUES, ONE_VALUE, extraction_messages, json_in, tool_messages


def memory_prompt(
    facts: dict[str, dict[str, Any]],
    episodes: list[dict[str, Any]],
    budget: int,
    count: Callable[[str], int],
) -> str:
    """One line of JSON for each fact and episode that fits, or "No notes."."""
    ### BEGIN SOLUTION
    replaced = {number for fact in facts.values() for number in fact.get("replaces", [])}
    entries = [
        {"key": key, "value": fact["value"], "session": fact["session"], "episode": fact["episode"]}
        for key, fact in facts.items()
    ]
    entries += [
        {"text": said["text"], "session": said["session"], "episode": said["id"]}
        for said in episodes
        if said["id"] not in replaced
    ]
    lines: list[str] = []
    for entry in entries:
        # JSON escapes quotes and line breaks, so no text can pose as an entry of its own.
        line = json.dumps(entry, ensure_ascii=False)
        if count("\n".join([*lines, line])) <= budget:
            lines.append(line)
    return "\n".join(lines) or "No notes."
    ### END SOLUTION


def vetted_pairs(reply: str, text: str) -> list[tuple[str, str]]:
    """The (key, value) of each proposal in the reply that passes the guards."""
    ### BEGIN SOLUTION
    proposals = json_in(reply)
    if not isinstance(proposals, list):
        return []
    pairs = []
    for proposal in proposals:
        if not isinstance(proposal, dict):
            continue
        key, value = proposal.get("key"), proposal.get("value")
        if not (isinstance(key, str) and isinstance(value, str) and value.strip()):
            continue
        as_words = r"(?<!\w)" + re.escape(value) + r"(?!\w)"
        if key in ONE_VALUE | MANY_VALUES and re.search(as_words, text, flags=re.I):
            pairs.append((key, value))
    return pairs
    ### END SOLUTION


def vetted_facts(
    episodes: list[dict[str, Any]], model: Callable[[list[dict[str, str]]], str]
) -> dict[str, dict[str, Any]]:
    """The facts that the model proposes and the guards let through, shaped like `memory.facts`."""
    ### BEGIN SOLUTION
    vetted = {}
    history: dict[str, dict[int, str]] = {}  # for each key, the value that each episode gave it
    for said in episodes:
        reply = model(extraction_messages(said["text"]))
        for key, value in vetted_pairs(reply, said["text"]):
            # With its value in its key, one like never takes the place of another.
            slot = f"{key}:{value.lower()}" if key in MANY_VALUES else key
            given = history.setdefault(slot, {})
            given[said["id"]] = value.lower()
            vetted[slot] = {
                "value": value,
                "session": said["session"],
                "episode": said["id"],
                "time": said["time"],
                "replaces": [number for number, old in given.items() if old != value.lower()],
            }
    return vetted
    ### END SOLUTION


def observation_of(call: dict[str, Any], memory: Memory, session: int) -> str:
    """Carry out one tool call, and say what came of it."""
    ### BEGIN SOLUTION
    if call["tool"] == "search" and isinstance(call.get("query"), str):
        return memory_prompt(memory.facts, memory.recall(call["query"]), 1000, len)
    if call["tool"] == "remember" and isinstance(call.get("text"), str):
        memory.remember(session, call["text"])
        return "Saved."
    return "Error: use search with a query, or remember with a text."
    ### END SOLUTION


def run_tool_loop(
    model: Callable[[list[dict[str, str]]], str],
    memory: Memory,
    session: int,
    message: str,
    turns: int = 4,
) -> str:
    """Let the model use the memory until it answers, or else give "Out of turns."."""
    ### BEGIN SOLUTION
    messages = tool_messages(message)
    for _ in range(turns):
        reply = model(messages)
        call = json_in(reply)
        if not (isinstance(call, dict) and "tool" in call):
            return reply
        messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "user", "content": observation_of(call, memory, session)})
    return "Out of turns."
    ### END SOLUTION


def talk(
    model: Callable[[list[dict[str, str]]], str], memory: Any, session: int, message: str
) -> str:
    """Given: answer one message, and keep it even if the model is down."""
    tools: Any = Answering(memory)
    try:
        return run_tool_loop(Informed(model, memory), tools, session, message, MOST_CALLS)
    finally:
        memory.remember(session, message)
