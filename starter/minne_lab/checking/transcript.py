"""The calls that a check made, as a learner reads them and as a program to run."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

MAX_VALUE = 300  # characters
MOST_REPEATS = 3  # of one line in an example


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


class Argument:
    """One that is no plain data, and so must say how an example gets hold of it."""

    def source(self) -> str:
        return repr(self)

    def setup(self) -> list[str]:
        """The lines that an example needs first."""
        return []


def _typed(value: Any) -> str:
    return value.source() if isinstance(value, Argument) else show(value)


@dataclass
class Entry:
    """A call, or else an attribute that was read, or a line of the check's own."""

    start: str
    args: tuple[Any, ...] | None = None
    named: dict[str, Any] = field(default_factory=dict)
    is_read: bool = False
    got: Any = None
    shown: str = ""  # stands for arguments that earlier lines have named
    is_for_example: bool = False  # a notebook's own check does not show it

    def __str__(self) -> str:
        return self.written(show)

    def written(self, argument: Callable[[Any], str]) -> str:
        if self.args is None:
            return self.start
        named = (f"{key}={show(value)}" for key, value in self.named.items())
        return f"{self.start}({self.shown or ', '.join([*map(argument, self.args), *named])})"


@dataclass
class Mismatch(Exception):
    """The last entry, or the part `of` it, was not as expected. Notes can say that instead."""

    got: Any = None
    expected: str = ""
    of: str = "{}"


def as_told(entries: list[Entry], error: BaseException) -> list[str]:
    """For a notebook: one object goes unnamed, and the verdict stands beside its call."""
    lines = [str(entry) for entry in _told(entries) if not entry.is_for_example]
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
    """For a feedback page: lines that run in a notebook, and whose last one shows the fault."""
    if isinstance(error, AssertionError):  # it does not say which result was wrong
        return [f"{e}" + f"  # gave {shown_briefly(e.got)}" * (e.got is not None) for e in entries]
    lines = _setup(entries) + _folded(_statements(entries))
    if not (isinstance(error, Mismatch) and error.expected):
        return lines
    try:
        ast.parse(part := error.of.replace("{}", lines[-1]))
        lines[-1] = part
    except SyntaxError:
        lines.append(f"# {error.of.replace('{}', 'that').rstrip(',')}:")
    gave = shown_briefly(error.got)
    return [*lines, f"# this code gave {gave}", f"# a right one gave {error.expected}"]


def _told(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if not entry.is_read or entry is entries[-1]]


def _setup(entries: list[Entry]) -> list[str]:
    arguments = [arg for entry in entries for arg in entry.args or () if isinstance(arg, Argument)]
    return list(dict.fromkeys(line for argument in arguments for line in argument.setup()))


def _statements(entries: list[Entry]) -> list[str]:
    """An object that is made again is dropped first, as it may hold a lock on its file."""
    lines: list[str] = []
    made = set()
    for entry in _told(entries):
        label, is_new, _ = entry.start.partition(" = ")
        if is_new and entry.args:
            if label in made:
                lines.append(f"import gc; del {label}; gc.collect()")
            made.add(label)
        lines.append(entry.written(_typed))
    return lines


def _folded(lines: list[str]) -> list[str]:
    """A call that is made many times in a row becomes a loop. The last line stays as it is."""
    folded = []
    for line, same in groupby(lines[:-1]):
        count = len(list(same))
        if count > MOST_REPEATS and re.match(r"[\w.]+\(", line):
            folded.append(f"for _ in range({count}): {line}")
        else:
            folded += [line] * count
    return folded + lines[-1:]
