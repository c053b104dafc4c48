"""What a check is written with: it draws values, calls the student's code and notes each call."""

import math
import random
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

from minne_lab.checking.code import Code, File, Given, Own, Request
from minne_lab.checking.transcript import Entry, Mismatch, show, shown_briefly
from minne_lab.made_up import Words
from minne_lab.reach import reachable_text

FRIENDLY = "friendly values"  # the seed on which a check keeps its own words
MAX_GIST = 160  # characters
WORD = re.compile(r"[^\W\d_]+")

# Two right ways to add up floats differ in their last few digits, and no more.
FLOAT_TOLERANCE = 1e-12

# An object, or None for a function; a name; and the arguments, or None to read an attribute.
Planned = tuple["Remote | None", str, Sequence[Any] | None]


def is_same(got: Any, expected: Any) -> bool:
    """`==`, but floats may differ by rounding, inside lists and dicts too."""
    if got == expected:
        return True
    if isinstance(got, list) and isinstance(expected, list):
        return len(got) == len(expected) and all(map(is_same, got, expected))
    if isinstance(got, dict) and isinstance(expected, dict):
        return got.keys() == expected.keys() and all(is_same(got[k], expected[k]) for k in got)
    if not (isinstance(got, int | float) and isinstance(expected, int | float)):
        return False
    if not (isinstance(got, float) or isinstance(expected, float)):
        return False
    return math.isclose(got, expected, rel_tol=FLOAT_TOLERANCE, abs_tol=FLOAT_TOLERANCE)


class Trial:
    def __init__(
        self, code: Code, seed: str = FRIENDLY, name: str = "", shared: dict[str, Any] | None = None
    ) -> None:
        self.code, self.seed = code, seed
        # Seeded by the check's name too, so that a new check changes no other check's values.
        self.rng = random.Random(f"{seed} {name}")
        self.word = Words(self.rng)
        self.shared = {} if shared is None else shared  # what several checks need, worked out once
        self.entries: list[Entry] = []
        self.stand_ins: dict[str, str] = {}
        self.held = 0  # expectations so far
        self.wants_example = True  # False where a failure will be tried again anyway
        self._done_with: list[int] = []

    def text(self, text: str) -> str:
        """The text itself in a notebook. In the grader, each word is a made-up one in its case."""
        return text if self.seed == FRIENDLY else WORD.sub(self._stand_in, text)

    def words(self, text: str) -> list[str]:
        return self.text(text).split()

    def _stand_in(self, found: re.Match[str]) -> str:
        word = found[0]
        new = self.stand_ins.get(word.lower()) or self.word()
        self.stand_ins[word.lower()] = new
        return new.title() if word.istitle() else new.upper() if word.isupper() else new

    def new(self, name: str, *args: Any, label: str = "") -> "Remote":
        """An instance of one of the student's classes."""
        label = label or self._unused(re.findall("[A-Z]?[^A-Z]*", name)[-2].lower())
        self.entries.append(Entry(f"{label} = {name}", args))
        done_with, self._done_with = self._done_with, []
        number, methods = self.code.do(name, "new", name, list(args), done_with)
        return Remote(self, number, label, methods, name, args)

    def drop(self, made: "Remote") -> None:
        """It will not be used again. A long check would otherwise run out of open files."""
        self._done_with.append(made._number)

    def new_file(self) -> File:
        """The name of a file that no other check uses."""
        self.shared["files"] = self.shared.get("files", 0) + 1
        return File(f"memory-{self.shared['files']}.db")

    def renew(self, made: "Remote") -> None:
        """Make the object again with the same arguments, as after a restart."""
        made._number = self.new(made._kind, *made._args, label=made._label)._number

    def new_dict(self, items: dict[str, Any], with_default: bool = False) -> "Remote":
        label = self._unused("held")
        kind = "collections.defaultdict(str, {})" if with_default else "{}"
        self.write(f"{label} = {kind.format(show(items))}")
        return Remote(self, self.code.do("dict", "new_dict", items, with_default), label)

    def _unused(self, noun: str) -> str:
        taken = sum(bool(re.match(rf"{noun}\d* = ", entry.start)) for entry in self.entries)
        return f"{noun}{taken + 1}" if taken else noun

    def call(self, name: str, *args: Any, shown: str = "") -> Any:
        """Call one of the student's functions. `shown` stands for arguments that are too long."""
        return self.invoke(Entry(name, args, shown=shown), None, name, args)

    def invoke(self, entry: Entry, owner: "Remote | None", name: str, args: Any) -> Any:
        self.entries.append(entry)
        target, kind, named = (owner._number, owner._kind, entry.named) if owner else (None, "", {})
        entry.got = self.code.do(name, "call", target, name, _sent(args), named, owner=kind)
        return entry.got

    def run(self, calls: Sequence[Planned]) -> Iterator[Any]:
        """Each call's result. They cross to the sandbox together, and are noted one by one."""
        requests = []
        for owner, name, args in calls:
            target, kind = (owner._number, owner._kind) if owner else (None, "")
            requests.append(Request(target, name, None if args is None else _sent(args), kind))
        results = self.code.run(requests)
        for owner, name, args in calls:
            start = f"{owner._label}.{name}" if owner else name
            entry = Entry(start, None if args is None else tuple(args), is_read=args is None)
            self.entries.append(entry)
            entry.got = next(results)
            yield entry.got

    def call_each(self, owner: "Remote", method: str, arguments: Iterable[Sequence[Any]]) -> None:
        """Call one method many times, where its results are of no interest."""
        list(self.run([(owner, method, args) for args in arguments]))

    def look(self, source: str, got: Any) -> Any:
        """Note the expression that gives `got`, so that an example can end with it."""
        self.entries.append(Entry(source, is_read=True, got=got))
        return got

    def restart(self) -> None:
        """End the student's program without warning. The next one finds the files that it left."""
        self.note("The program crashes here, and starts again.")
        self.code.restart()

    def files(self, prefix: str) -> dict[str, bytes]:
        return self.code.files(prefix)

    def write(self, *lines: str) -> None:
        self.entries += map(Entry, lines)

    def for_example(self, *lines: str) -> None:
        """Lines that a feedback page's example needs in order to run."""
        self.entries += (Entry(line, is_for_example=True) for line in lines)

    def note(self, *lines: str) -> None:
        self.write(*(f"# {line}" for line in lines))

    def clear(self) -> None:
        """What went right so far is of no interest to the reader."""
        self.entries.clear()

    @contextmanager
    def summed_up(self, *lines: str) -> Iterator[None]:
        """These lines stand for the calls in the block, if none of them fails."""
        start = len(self.entries)
        yield
        self.entries[start:] = map(Entry, lines)

    def expect(self, got: Any, expected: Any, of: str = "{}") -> None:
        """`got` came from the last call or attribute. `of` names a part of it, as in "len({})"."""
        if not is_same(got, expected):
            self.require(False, got, shown_briefly(expected), of)
        self.require(True, got, "", of)

    def require(self, holds: bool, got: Any, expected: str, of: str = "{}") -> None:
        if not holds:
            raise Mismatch(got, expected, of)
        self.held += 1

    def fail(self, *notes: str) -> NoReturn:
        self.note(*notes)
        raise Mismatch

    def gist(self, got: Any) -> str:
        """How far the check came, and what it got then, in words that are the same on any seed."""
        meant = {new: word for word, new in self.stand_ins.items()}
        # Of a time only the form is kept.
        text = re.sub(r"(?<=\d)\.\d{3,}", "", repr(got).lower())
        text = re.sub(r"\d{4}-\d\d-\d\d[\d t:+-]*|\d{5,}", lambda m: re.sub(r"\d", "9", m[0]), text)
        if meant:
            text = re.sub("|".join(meant), lambda found: meant[found[0]], text)
        return f"{self.held}: {text[:MAX_GIST]}"


def _sent(args: Iterable[Any]) -> list[Any]:
    return [Own(arg._number) if type(arg) is Remote else arg for arg in args]


class Remote:
    """One of the student's objects. Call its methods and read its attributes as if it were here."""

    def __init__(
        self,
        code: Trial,
        number: int,
        label: str,
        methods: Collection[str] = (),
        kind: str = "",
        args: tuple[Any, ...] = (),
    ) -> None:
        self.code, self._number, self._label = code, number, label
        self._methods, self._kind, self._args = methods, kind, args

    def __repr__(self) -> str:
        return self._label

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return Method(self, name) if name in self._methods else self.attribute(name)

    def attribute(self, name: str | None = None) -> Any:
        """A copy of an attribute's content, or of the whole object's."""
        entry = Entry(f"{self!r}.{name}" if name else repr(self), is_read=True)
        self.code.entries.append(entry)
        is_method, entry.got = self.code.code.do(name or "the object", "get", self._number, name)
        return Method(self, str(name)) if is_method else entry.got

    def reachable_text(self) -> str:
        shown = Entry("reachable_text", (Given(reachable_text),), is_read=True, shown=repr(self))
        self.code.entries.append(shown)
        return " ".join(self.code.code.do("the object", "reach", self._number))


class Method:
    """It can only be called. A function would be true, and so pass a check that wants a value."""

    def __init__(self, owner: Remote, name: str) -> None:
        self.owner, self.name = owner, name

    def __call__(self, *args: Any, **named: Any) -> Any:
        entry = Entry(f"{self.owner!r}.{self.name}", args, named)
        return self.owner.code.invoke(entry, self.owner, self.name, args)

    def __bool__(self, *_: object) -> NoReturn:
        self.owner.code.fail(f"{self.name} is a method, and not a value.")

    __eq__ = __ne__ = __len__ = __iter__ = __contains__ = __bool__
