"""The calls that a check made, as a learner reads them and as a program to run."""

import ast
import re
from dataclasses import dataclass, field
from typing import Any

MAX_VALUE = 300  # characters


def show(value: Any) -> str:
    """A value as one would type it, with separate accents made visible."""
    if isinstance(value, list):
        return "[" + ", ".join(map(show, value)) + "]"
    if type(value) is dict:
        return "{" + ", ".join(f"{show(key)}: {show(item)}" for key, item in value.items()) + "}"
    if isinstance(value, str) and '"' not in value:
        return re.sub("[\u0300-\u036f]", lambda m: ascii(m[0])[1:-1], f'"{repr(value)[1:-1]}"')
    return repr(value)


def shown_briefly(value: Any) -> str:
    text = show(value)
    return text[:MAX_VALUE] + "…" * (len(text) > MAX_VALUE)


@dataclass
class Entry:
    """A call, or else an attribute that was read, or a line of the check's own."""

    start: str
    args: tuple[Any, ...] | None = None
    named: dict[str, Any] = field(default_factory=dict)
    is_read: bool = False
    got: Any = None

    def __str__(self) -> str:
        if self.args is None:
            return self.start
        named = (f"{key}={show(value)}" for key, value in self.named.items())
        return f"{self.start}({', '.join([*map(show, self.args), *named])})"


@dataclass
class Mismatch(Exception):
    """The last entry, or the part `of` it, was not as expected. Notes can say that instead."""

    got: Any = None
    expected: str = ""
    of: str = "{}"


def as_told(entries: list[Entry], error: BaseException) -> list[str]:
    """For a notebook: one object goes unnamed, and the verdict stands beside its call."""
    lines = _sources(entries)
    if isinstance(error, Mismatch) and error.expected:
        lines[-1] = error.of.replace("{}", lines[-1])
    made = [found[1] for line in lines if (found := re.match(r"(\w+) = [A-Z]\w+\(", line))]
    if len(made) == 1 and not any(re.search(rf"[( ]{made[0]},", line) for line in lines):
        lines = [line for line in lines if not re.fullmatch(rf"{made[0]} = \w+\(\)", line)]
        lines = [re.sub(rf"\b{made[0]}\.(?=\w)", "", line) for line in lines]
    if isinstance(error, Mismatch) and error.expected:
        gave, expected = f"gave {shown_briefly(error.got)}", f"expected {error.expected}"
        if len(lines[-1] + gave + error.expected) > 70:
            lines += [f"    {gave}", f"    {expected}"]
        else:
            lines[-1] += f"   {gave}, {expected}"
    return [line.removeprefix("# ") for line in lines]


def as_program(entries: list[Entry], error: BaseException) -> list[str]:
    if isinstance(error, AssertionError):  # it does not say which result was wrong
        return [f"{e}" + f"  # gave {shown_briefly(e.got)}" * (e.got is not None) for e in entries]
    lines = _sources(entries)
    if not (isinstance(error, Mismatch) and error.expected):
        return lines
    try:
        ast.parse(part := error.of.replace("{}", lines[-1]))
        lines[-1] = part
    except SyntaxError:
        lines.append(f"# {error.of.replace('{}', 'that')}:")
    gave = shown_briefly(error.got)
    return [*lines, f"# this code gave {gave}", f"# a right one gave {error.expected}"]


def _sources(entries: list[Entry]) -> list[str]:
    return [str(entry) for entry in entries if not entry.is_read or entry is entries[-1]]
