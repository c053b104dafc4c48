"""What crosses to a student's process and back: one line of JSON for each message."""

import json
from typing import Any

# `json.dumps` would build this encoder anew for each of a hand-in's thousands of messages.
_encode = json.encoder.c_make_encoder(  # type: ignore[attr-defined]
    None, json.JSONEncoder().default, json.encoder.encode_basestring_ascii,
    None, ":", ",", False, False, True,
)  # fmt: skip
_decode = json.JSONDecoder().raw_decode


def text_of(message: Any) -> str:
    return "".join(_encode(message, 0))


def line_of(message: Any) -> bytes:
    return text_of(message).encode() + b"\n"


def message_in(line: bytes) -> Any:
    """None where the line is no JSON."""
    try:
        return _decode(line.decode())[0]
    except (ValueError, RecursionError):
        return None
