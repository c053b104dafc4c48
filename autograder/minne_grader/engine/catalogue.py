"""The known mistakes, read from the mistakes_*.toml beside each step's hidden checks."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import tomli

from minne_grader import kit

Edit = tuple[str, str]  # a text that occurs once, and what replaces it


@dataclass(frozen=True)
class Mistake:
    name: str
    step: int
    cause: str  # shown to the student
    within: tuple[str, ...]  # the reference's functions that it changes
    edits: tuple[Edit, ...]
    file: Path = kit.CHECKS


def _read(path: Path) -> Iterator[Mistake]:
    step = int(path.stem.split("_")[1])
    for name, entry in tomli.loads(path.read_text(encoding="utf-8")).items():
        within, edits = entry.get("within", r"\w+").split(), map(tuple, entry["edits"])
        yield Mistake(name, step, entry["cause"], tuple(within), tuple(edits), path)


MISTAKES = {m.name: m for path in sorted(kit.CHECKS.glob("mistakes_*.toml")) for m in _read(path)}
