"""A student's code, as a check reaches it: in the notebook's kernel, or in the grader's sandbox."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import FunctionType
from typing import Any, NamedTuple, Protocol

from minne_lab.checking.plain_data import plain
from minne_lab.checking.transcript import Argument, show
from minne_lab.reach import reachable_text


class CodeError(Exception):
    """The student's code raised, hung or crashed, or is not there."""

    kind = ""  # the built-in exception, if it raised one
    was_stopped = False  # by a limit or a crash
    is_clean_exit = False  # sys.exit(0), by which a test says that all is well


@dataclass(frozen=True)
class LentFunction:
    """An argument that student code can call with plain data. It runs on the check's side."""

    function: Callable[..., Any]

    def __repr__(self) -> str:
        return str(getattr(self.function, "__name__", self.function))


@dataclass(frozen=True)
class Given(Argument):
    """An argument that is a function or a class of minne_lab, or with `args` an instance of one.

    It is made beside the student's code, so it is quick to call, and can keep no secret.
    """

    thing: Callable[..., Any]
    args: tuple[Any, ...] | None = None

    def __repr__(self) -> str:
        name = self.thing.__name__
        return name if self.args is None else f"{name}({', '.join(map(show, self.args))})"

    def made(self) -> Any:
        return self.thing if self.args is None else self.thing(*self.args)

    def setup(self) -> list[str]:
        module = self.thing.__module__
        return [] if module == "builtins" else [f"from {module} import {self.thing.__name__}"]


@dataclass(frozen=True)
class Own:
    """An argument that is one of the student's own objects."""

    number: int


class File(str, Argument):
    """An argument that names a file in a folder of the check's own."""

    def source(self) -> str:
        return f'folder + "/{self}"'

    def setup(self) -> list[str]:
        return ["import tempfile", "folder = tempfile.mkdtemp()"]


class Request(NamedTuple):
    """One call in a run. Without `args` it reads an attribute."""

    target: int | None  # None for a function
    name: str
    args: list[Any] | None
    owner: str = ""  # the target's class, for an error's words


Verdicts = dict[str, CodeError | None]  # what a student's test raised, by variant


class Code(Protocol):
    @property
    def is_away_from_utc(self) -> bool: ...

    @property
    def spent(self) -> float:
        """The seconds that count against a hand-in's limit so far."""

    def do(self, subject: str, operation: str, *arguments: Any, owner: str = "") -> Any:
        """Run a method of `Objects` beside the code. Errors name the subject and its owner."""

    def run(self, requests: Sequence[Request]) -> Iterator[Any]:
        """Each one's result, up to the first that raises. All may have run before the first."""

    def start_over(self) -> None:
        """No object that was made so far will be used again."""

    def restart(self) -> None:
        """As after a crash: the objects are gone, and the files are as they were left."""

    def close(self) -> None:
        """Neither the objects nor the files will be used again."""

    def files(self, prefix: str) -> dict[str, bytes]: ...

    def right_class(self, name: str) -> Any:
        """A class for the variants to wrap."""

    def run_test(self, test: str, variants: Mapping[str, Callable[[], Any]]) -> Verdicts: ...


class Objects:
    """Lives beside the student's code, and keeps the objects that a check has made."""

    def __init__(self, names: Mapping[str, Any], argument: Callable[[Any], Any]) -> None:
        self.names, self.argument = names, argument
        self.made: list[Any] = []

    def new(self, name: str, args: list[Any], done_with: Sequence[int] = ()) -> Any:
        """The object's number, and its class's methods. Those that are done with go first."""
        for number in (number for number in done_with if number < len(self.made)):
            with suppress(Exception):
                self.made[number].close()  # it may hold a file open
            self.made[number] = None
        self.made.append(made := self.names[name](*map(self.argument, args)))
        kinds = type(made).__mro__[:-1]
        methods = [k for kind in kinds for k, v in vars(kind).items() if type(v) is FunctionType]
        return len(self.made) - 1, methods

    def new_dict(self, items: dict[str, Any], with_default: bool) -> int:
        self.made.append(defaultdict(str, items) if with_default else dict(items))
        return len(self.made) - 1

    def call(self, target: int | None, name: str, args: list[Any], named: dict[str, Any]) -> Any:
        function = self.names[name] if target is None else getattr(self.made[target], name)
        result = function(*map(self.argument, args), **named)
        return None if target is not None and result is self.made[target] else plain(result)

    def get(self, target: int, name: str | None) -> tuple[bool, Any]:
        """Whether it can be called, and else its content."""
        found = getattr(self.made[target], name) if name else self.made[target]
        return (True, None) if name and callable(found) else (False, plain(found))

    def one(self, target: int | None, name: str, args: list[Any] | None) -> Any:
        if args is None and target is not None:
            return self.get(target, name)[1]
        return self.call(target, name, args or [], {})

    def reach(self, target: int) -> list[str]:
        return sorted(reachable_text(self.made[target]))


def builtin_kind(error: BaseException) -> str:
    return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins").__name__


def is_clean_exit(error: BaseException) -> bool:
    return isinstance(error, SystemExit) and error.code in (None, 0)
