"""Any OpenAI-compatible endpoint as a model."""

import json
import re
import sys
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from getpass import getpass
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError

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


class ModelError(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [str(self)]


def connect(
    url: str, name: str, ask_for_key: bool = False, seconds: float = 60
) -> Callable[[Any], str]:
    """The model of that name at that address. A key is typed in, and so is never saved."""
    if sys.platform == "emscripten":
        raise ModelError("This needs Jupyter on your own machine.")
    if not re.match("https?://", url):
        raise ModelError(f"{url} must start with http:// or https://.")
    headers = {"Content-Type": "application/json", "User-Agent": "minne"}
    if key := getpass("Key: ").strip() if ask_for_key else "":
        headers["Authorization"] = f"Bearer {key}"
    # With these handlers alone, nothing comes from the environment, and no redirect is followed.
    opener = urllib.request.OpenerDirector()
    for handler in ("HTTPHandler", "HTTPSHandler", "HTTPErrorProcessor", "HTTPDefaultErrorHandler"):
        opener.add_handler(getattr(urllib.request, handler)())

    def model(messages: Any) -> str:
        body = json.dumps({"model": name, "messages": messages}).encode()
        request = urllib.request.Request(f"{url.rstrip('/')}/chat/completions", body, headers)
        try:
            with opener.open(request, timeout=seconds) as reply:
                if text := _text_of(json.load(reply)["choices"][0]["message"]):
                    return text
            problem = "gave an empty reply, or only its reasoning. Try again."
        except HTTPError as error:  # its text may quote the key
            usual = (
                REDIRECTED if error.code < 400 else BROKEN if error.code >= 500 else MEANINGS[400]
            )
            problem = f"gave error {error.code}. {MEANINGS.get(error.code, usual)}"
            error.close()
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            problem = f"did not answer ({cause}). Is the server running, and the address right?"
            if isinstance(cause, TimeoutError):
                problem = f"said nothing for {seconds:g} s. For a slow model, add seconds=300."
        except (AttributeError, LookupError, TypeError, ValueError):
            problem = "did not answer as a chat model does. Should the address end in /v1?"
        raise ModelError(f"{url} {problem}")

    return model


def _text_of(message: dict[str, Any]) -> str:
    """Without its reasoning. A tool call in the model's own form is put in the lesson's."""
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content if part["type"] == "text")
    text: str = re.sub(r"(?s)^.*</think(ing)?>|<think(ing)?>.*", "", content).strip()
    calls = [call["function"] for call in message.get("tool_calls") or ()]
    with suppress(ValueError):
        calls += map(json.loads, re.findall(r"(?s)<tool_call>(.*?)</tool_call>", text))
    for call in (call for call in calls if "name" in call):
        arguments: Any = call.get("arguments") or {}
        with suppress(ValueError, TypeError):
            arguments = json.loads(arguments)
        return json.dumps(
            {**(arguments if isinstance(arguments, dict) else {}), "tool": call["name"]}
        )
    return text
