"""Any OpenAI-compatible endpoint as a model."""

import json
import re
import sys
import threading
import time
import urllib.request
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from getpass import getpass
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError

from minne_lab.models import Messages, ModelError

HANDLERS = ("HTTPHandler", "HTTPSHandler", "HTTPErrorProcessor", "HTTPDefaultErrorHandler")
MEANINGS = {
    400: "It refused the request. The model's name may be wrong, or the conversation too long.",
    401: "It wants a key, or another one. Add ask_for_key=True.",
    402: "The account has no credit left.",
    403: "The key may not use this model.",
    404: "It has no such model, or the address should end in /v1.",
    429: "Too many calls, or the quota is used up. Wait a minute, and try again.",
    503: "It is overloaded, or still loading the model. Wait a little, and try again.",
}
REDIRECTED = "It has moved. Give its new address, which may start with https://."
BROKEN = "The fault is the server's. Try again, or look in its log."


def connect(
    url: str, name: str, ask_for_key: bool = False, seconds: float = 60
) -> Callable[[Any], str]:
    """The model of that name at that address. A key is typed in, and so is never saved."""
    if sys.platform == "emscripten":
        raise ModelError("This needs Jupyter on your own machine.")
    if not re.match("https?://", url):
        raise ModelError(f"{url} must start with http:// or https://.")
    return Endpoint(url, name, getpass("Key: ").strip() if ask_for_key else "", seconds)


class Endpoint:
    """A reply may hold several tool calls, and the lesson's loop carries out one at a time.

    So the first call lists the others under "then", and each is handed out after the one before.
    """

    def __init__(self, url: str, name: str, key: str, seconds: float) -> None:
        self.url, self.name, self._key, self.seconds = url, name, key, seconds

    def has_calls_left(self, messages: Messages) -> bool:
        return len(messages) > 1 and bool(_split(messages[-2])[1])

    def __call__(self, messages: Messages) -> str:
        if self.has_calls_left(messages):
            return _joined(_split(messages[-2])[1])
        try:
            reply = json.loads(self._ask([_split(message)[0] for message in messages]))
            if isinstance(reply, dict) and reply.get("error"):
                problem = f"gave an error: {self._words_of(reply['error'])}"
            elif text := _text_of(reply["choices"][0]["message"]):
                return text
            else:
                problem = "gave an empty reply, or only its reasoning. Try again."
        except HTTPError as error:  # its text may quote the key
            usual = (
                REDIRECTED if error.code < 400 else BROKEN if error.code >= 500 else MEANINGS[400]
            )
            problem = f"gave error {error.code}. {MEANINGS.get(error.code, usual)}"
            error.close()
        except (OSError, HTTPException, futures.TimeoutError) as error:
            cause = getattr(error, "reason", error)
            problem = f"did not answer ({cause}). Is the server running, and the address right?"
            if isinstance(cause, TimeoutError | futures.TimeoutError):
                problem = f"said nothing for {self.seconds:g} s. For a slow model, add seconds=300."
        except (AttributeError, LookupError, TypeError, ValueError):
            problem = "did not answer as a chat model does. Should the address end in /v1?"
        raise ModelError(f"{self.url} {problem}")

    def _ask(self, messages: Messages) -> bytes:
        """A socket's timeout starts anew with each byte, so the waiting is done from outside."""
        reply: futures.Future[bytes] = futures.Future()

        def fetch() -> None:
            try:
                reply.set_result(self._post(messages))
            except Exception as error:
                reply.set_exception(error)

        threading.Thread(target=fetch, daemon=True).start()
        return reply.result(self.seconds)

    def _post(self, messages: Messages) -> bytes:
        headers = {"Content-Type": "application/json", "User-Agent": "minne"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        body = json.dumps({"model": self.name, "messages": messages}).encode()
        request = urllib.request.Request(f"{self.url.rstrip('/')}/chat/completions", body, headers)
        # With these handlers alone, nothing comes from the environment, and no redirect is taken.
        opener = urllib.request.OpenerDirector()
        for handler in HANDLERS:
            opener.add_handler(getattr(urllib.request, handler)())
        deadline, parts = time.monotonic() + self.seconds, []
        with opener.open(request, timeout=self.seconds) as reply:
            while part := reply.read1():
                if time.monotonic() > deadline:
                    raise TimeoutError
                parts.append(part)
        return b"".join(parts)

    def _words_of(self, error: Any) -> str:
        words = str(error.get("message", error) if isinstance(error, dict) else error)
        return (words.replace(self._key, "[your key]") if self._key else words)[:300]


def _joined(calls: list[dict[str, Any]]) -> str:
    first, *others = calls
    return json.dumps({**first, "then": others} if others else first)


def _split(message: dict[str, str]) -> tuple[dict[str, str], list[dict[str, Any]]]:
    """A message without the calls that wait in it, and those calls."""
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        call = json.loads(message["content"])
        waiting = call.pop("then")
        if message["role"] == "assistant" and all(map(_is_call, [call, *waiting])):
            return {**message, "content": json.dumps(call)}, waiting
    return message, []


def _is_call(value: Any) -> bool:
    return isinstance(value, dict) and "tool" in value


def _text_of(message: dict[str, Any]) -> str:
    """Without its reasoning. Tool calls in the model's own form are put in the lesson's."""
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content if part["type"] == "text")
    text: str = re.sub(r"(?s)^.*</think(ing)?>|<think(ing)?>.*", "", content).strip()
    native = [call["function"] for call in message.get("tool_calls") or ()]
    if not native:
        tagged = re.findall(r"(?s)<tool_call>(.*?)</tool_call>", text)
        native = _objects_in(" ".join(tagged))
    if calls := [_in_lessons_form(call) for call in native if "name" in call]:
        return _joined(calls)
    written = [value for value in _objects_in(text) if _is_call(value)]
    return _joined(written) if len(written) > 1 else text


def _in_lessons_form(call: dict[str, Any]) -> dict[str, Any]:
    arguments: Any = call.get("arguments") or {}
    with suppress(ValueError, TypeError):
        arguments = json.loads(arguments)
    return {**(arguments if isinstance(arguments, dict) else {}), "tool": call["name"]}


def _objects_in(text: str) -> list[dict[str, Any]]:
    """Each JSON object that lies in no other."""
    objects, end = [], 0
    for brace in re.finditer(r"\{", text):
        if brace.start() >= end:
            with suppress(ValueError, RecursionError):
                value, end = json.JSONDecoder().raw_decode(text, brace.start())
                objects.append(value)
    return objects
