"""What crosses to a student's process and back: one line of JSON for each message."""

import json
from typing import Any

text_of = json.JSONEncoder(separators=(",", ":")).encode
_read = json.JSONDecoder().raw_decode


def line_of(message: Any) -> bytes:
    return text_of(message).encode() + b"\n"


def message_in(line: bytes) -> Any:
    """None where the line is no JSON."""
    try:
        return _read(line.decode())[0]
    except (ValueError, RecursionError):
        return None
