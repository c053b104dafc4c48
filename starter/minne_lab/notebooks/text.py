"""Turn the bytes of any file that a person saved into text."""

import codecs
import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Decoded:
    text: str
    codec: str  # with its byte order, so that the file can be written back as it was
    has_bom: bool


def decoded(data: bytes, legacy: str = "cp1252") -> Decoded:
    from bs4 import UnicodeDammit  # `check` runs without it

    if not data:  # the library would log that it could not decode it
        return Decoded("", "utf-8", False)
    found = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), legacy, "latin-1"])
    codec = codecs.lookup(found.original_encoding or "utf-8").name
    return Decoded(found.unicode_markup or "", codec, found.detector.sniffed_encoding is not None)
