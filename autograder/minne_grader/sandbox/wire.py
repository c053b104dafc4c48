"""What crosses to a student's process and back: one line of JSON for each message."""

import json
from typing import Any

text_of = json.JSONEncoder(separators=(",", ":")).encode


def line_of(message: Any) -> bytes:
    return text_of(message).encode() + b"\n"


def message_in(line: bytes) -> Any:
    """None where the line is no JSON."""
    try:
        return json.loads(line.decode())
    except (ValueError, RecursionError):
        return None
