"""What a visible check is written with: it calls the learner's code and keeps a transcript."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

from minne_lab.checking.guarded import TimeUp, explain
from minne_lab.checking.plain_data import plain
from minne_lab.checking.variants import Variants


class Mismatch(Exception):
    """The transcript ends with a result that was not the expected one."""


def show(value: Any) -> str:
    """A value as one would type it, with separate accents made visible."""
    if isinstance(value, list):
        return "[" + ", ".join(map(show, value)) + "]"
    if type(value) is dict:
        return "{" + ", ".join(f"{show(key)}: {show(item)}" for key, item in value.items()) + "}"
    if isinstance(value, str) and '"' not in value:
        return re.sub("[\u0300-\u036f]", lambda m: ascii(m[0])[1:-1], f'"{repr(value)[1:-1]}"')
    return repr(value)


class Trial:
    def __init__(self, names: Mapping[str, Any]) -> None:
        self.names = names
        self.lines: list[str] = []

    def call(self, name: str, function: Callable[..., Any], *args: Any, **named: Any) -> Any:
        shown = [*map(show, args), *(f"{key}={show(value)}" for key, value in named.items())]
        self.lines.append(f"{name}({', '.join(shown)})")
        return plain(function(*args, **named))

    def expect(self, got: Any, expected: Any, of: str = "") -> None:
        """`got` came from the last call, or else from the expression `of`."""
        self.require(got == expected, got, show(expected), of)

    def require(self, holds: bool, got: Any, expected: str, of: str = "") -> None:
        if not holds:
            source, result = of or self.lines.pop(), f"gave {show(got)[:300]}"
            if len(source + result + expected) > 70:
                self.fail(source, f"    {result}", f"    expected {expected}")
            self.fail(f"{source}   {result}, expected {expected}")

    def fail(self, *lines: str) -> NoReturn:
        self.lines += lines
        raise Mismatch

    def try_test(self, name: str, variant: Callable[[], Any], what: str, broken: bool) -> None:
        """Run the learner's own test on one variant of their class."""
        made = []

        def make() -> Any:
            made.append(variant())
            return made[-1]

        self.lines = [f"{name}, on {what}"]
        try:
            self.names[name](make)
        except (TimeUp, MemoryError, KeyboardInterrupt):
            raise
        except BaseException as error:  # pytest.fail and sys.exit raise no Exception
            if isinstance(error, NotImplementedError) and not broken:
                raise
            if not (isinstance(error, SystemExit) and error.code in (None, 0)):
                if not broken:
                    self.fail("raised, though nothing is wrong with it:", *explain(error))
                return
        if not made:
            self.fail("never called its argument. Get the object to test from that.")
        if broken:
            self.fail("raised nothing, so this bug would go unnoticed.")

    def try_variants(self, variants: Variants, class_name: str, with_broken: bool) -> None:
        """Run the learner's own test on each variant. A failure is that of its best round."""
        wanted = variants.right | (variants.broken if with_broken else {})
        failures: dict[int, list[str]] = {}
        for made in variants.rounds(self.names[class_name]):
            for reached, (twist, what) in enumerate(wanted.items()):
                try:
                    self.try_test(variants.test, made[twist], what, twist in variants.broken)
                except Mismatch:
                    failures.setdefault(reached, self.lines)
                    break
            else:
                return
        self.lines = failures[max(failures)]
        raise Mismatch


class Spy:
    """A new object of the learner's class, whose calls go into the transcript."""

    def __init__(self, trial: Trial, class_name: str, label: str = "") -> None:
        if trial.lines or label:
            trial.lines.append(f"{label} = {class_name}()" if label else f"{class_name}()")
        self.trial, self.prefix = trial, label and f"{label}."
        self.target = trial.names[class_name]()

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.target, name)
        if callable(found):
            return partial(self.trial.call, self.prefix + name, found)
        return plain(found)


@dataclass(frozen=True)
class Check:
    """The function's name is its title, and its docstring is the nudge shown on failure."""

    run: Callable[[Trial], None]
    needs: tuple[str, ...]  # the earlier tasks that it leans on


CHECKS: defaultdict[str, list[Check]] = defaultdict(list)


def visible(task_id: str, needs: str = "") -> Callable[[Callable[[Trial], None]], None]:
    return lambda run: CHECKS[task_id].append(Check(run, tuple(needs.split())))
