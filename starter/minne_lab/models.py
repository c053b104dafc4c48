"""Stand-ins for a language model: scripted ones for the checks, and a recorded one."""

import json
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from textwrap import fill
from typing import Any

Messages = list[dict[str, str]]


class ModelError(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [str(self)]


class Scripted:
    """Gives its replies in turn, and keeps what it was sent."""

    def __init__(self, *replies: Any) -> None:
        self.replies = [as_reply(reply) for reply in replies]
        self.heard: list[Messages] = []

    def __repr__(self) -> str:
        return "model"

    def __call__(self, messages: Messages, /) -> str:
        self.heard.append(deepcopy(messages))
        if len(self.heard) > len(self.replies):
            raise ValueError("the model was called again after its last reply")
        return self.replies[len(self.heard) - 1]


class Replayed:
    """Gives the reply that it has for the last message."""

    def __init__(self, replies: Mapping[str, Any]) -> None:
        self.replies = replies

    def __repr__(self) -> str:
        return "model"

    def __call__(self, messages: Messages, /) -> str:
        if (text := messages[-1]["content"]) not in self.replies:
            raise ValueError(f"this is only a recording, and it has no reply to {text!r}")
        return as_reply(self.replies[text])


def as_reply(reply: Any) -> str:
    return reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)


def proposing(*pairs: tuple[Any, Any]) -> list[dict[str, Any]]:
    return [{"key": key, "value": value} for key, value in pairs]


def entries_in(prompt: Any) -> list[dict[str, Any]] | None:
    """A prompt's lines, or None unless each is a JSON object."""
    try:
        entries = [json.loads(line) for line in prompt.strip().split("\n")]
    except (AttributeError, ValueError, RecursionError):
        return None
    return entries if all(isinstance(entry, dict) for entry in entries) else None


@cache
def recording() -> Any:
    return json.loads(Path(__file__).with_name("recordings.json").read_bytes())


def recorded(messages: Messages) -> str:
    """What SmolLM2-360M-Instruct replied to the last of these messages."""
    return Replayed(recording()["replies"])(messages)


def replay_tools(run_tool_loop: Callable[..., Any], make_memory: Callable[[], Any]) -> None:
    """Run the learner's loop on the recorded model's moves, and print what passes between them."""
    from minne_lab.agent import explained, print_step

    with explained():
        memory = make_memory()
        memory.remember(1, recording()["told"])
        for message, replies in recording()["tool_loops"].items():
            model = Scripted(*replies)
            answer = run_tool_loop(model, memory, 2, message)
            print(message)
            for reply, messages in zip(replies, model.heard[1:], strict=False):
                print_step("act", reply)
                print_step("observe", messages[-1]["content"])
            print_step("answer", fill(str(answer), 72, subsequent_indent=" " * 11))
        print("In the memory:", [episode["text"] for episode in memory.episodes])
