"""The known mistakes, read from catalogue.toml."""

from dataclasses import dataclass
from pathlib import Path

import tomli

Edit = tuple[str, str]  # a text that occurs once, and what replaces it


@dataclass(frozen=True)
class Mistake:
    name: str
    step: int
    cause: str  # shown to the student
    edits: tuple[Edit, ...]  # to the reference


def _read() -> dict[str, Mistake]:
    entries = tomli.loads(Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8"))
    return {
        name: Mistake(name, entry["step"], entry["cause"], tuple(map(tuple, entry["edits"])))
        for name, entry in entries.items()
    }


MISTAKES = _read()
