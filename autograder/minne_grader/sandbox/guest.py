"""Runs beside the student's code and does as it is asked. Nothing here is trusted."""

import builtins
import importlib
import marshal
import os
import socket
import sqlite3
import sys
import time
import traceback
from binascii import a2b_base64
from collections import defaultdict
from datetime import date
from pathlib import Path
from types import FunctionType
from typing import Any

import minne_lab
from minne_grader.sandbox.wire import line_of, message_in
from minne_lab.checking import unwiped_sqlite
from minne_lab.checking.plain_data import plain
from minne_lab.notebooks import loader
from minne_lab.notebooks.as_run import LAB_NAMES
from minne_lab.reach import reachable_text
from minne_lab.steps import ATTRIBUTES, METHODS

SLOW_LOAD = 0.05  # seconds; a slower step is not loaded afresh for every check
# What solutions import, paid for before any clock starts: numpy can take seconds the first time.
PRELOADED = "rank_bm25 collections dataclasses datetime math re string typing unicodedata"


class Guest:
    def __init__(self, channel: socket.socket) -> None:
        self.channel = channel
        # Where a socket is a file, it is read without `makefile`'s layer of Python.
        is_file = sys.platform != "win32"
        self.lines = os.fdopen(channel.fileno(), "rb") if is_file else channel.makefile("rb")
        self.program: loader.Program = {}
        self.code: dict[int, list[Any]] = {}
        self.modules: dict[str, str] = {}
        self.announced: set[tuple[int, int]] = set()
        self.slow: dict[int, tuple[dict[str, Any], list[Any]]] = {}
        self.names: dict[str, Any] = {}
        self.objects: list[Any] = []
        self.tokens: dict[str, Any] = {}
        self.factory = type("Handle", (Handle,), {"_guest": self})

    def send(self, *message: Any) -> None:
        self.channel.sendall(line_of(message))

    def receive(self) -> Any:
        if line := self.lines.readline():
            return message_in(line)
        os._exit(0)

    def do_install(self, modules: dict[str, str]) -> None:
        self.modules = modules
        for name, source in modules.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(source, encoding="utf-8-sig" if name.endswith(".py") else "utf-8")
        vars(builtins).update(display=print, get_ipython=Idle())  # a kernel has these
        vars(minne_lab).update(dict.fromkeys(LAB_NAMES, Idle()), build_on=loader.inherited_class)
        vars(sqlite3).update(connect=unwiped_sqlite.connect)
        sys.argv = ["student.py"]
        sys.path.insert(0, str(Path.cwd()))
        importlib.invalidate_caches()
        # Where nothing is confined, this at least stops importing the reference.
        for name in {"minne", "minne_grader"} - {
            Path(name).parts[0].removesuffix(".py") for name in modules
        }:
            sys.modules[name] = None  # type: ignore[assignment]

    def do_load(self, step: int, new_parts: dict[str, Any]) -> Any:
        """Fresh classes and globals, so that no check depends on the one before."""
        for number, (snippets, *rest) in new_parts.items():
            loaded = [loader.Snippet(at, line, text, tuple(b)) for at, line, text, b, _ in snippets]
            self.program[int(number)] = loader.Part(tuple(loaded), *rest)
            self.code[int(number)] = [s[-1] and marshal.loads(a2b_base64(s[-1])) for s in snippets]
        self.objects.clear()
        self.tokens.clear()
        if step in self.slow:
            self.names, errors = self.slow[step]
        else:
            self.names, errors = self._load(step)
        return {"names": " ".join(self.names), "errors": errors}

    def _load(self, step: int) -> tuple[dict[str, Any], list[Any]]:
        for path in self.modules:
            sys.modules.pop(path.removesuffix(".py").removesuffix("/__init__").replace("/", "."), 0)
        names: dict[str, Any] = {}
        errors, started, known = [], time.process_time(), len(self.announced)
        for number in (steps := loader.chain(self.program, step)):
            names = loader.new_namespace(number, names)
            for index, snippet in enumerate(self.program[number].snippets):
                if (number, index) not in self.announced:
                    self.announced.add((number, index))
                    self.send("running", number, index)
                if (error := loader.run(snippet, names, self.code[number][index])) is not None:
                    errors.append([number, index, self.describe(error)])
        is_slow = known == len(self.announced) and time.process_time() - started > SLOW_LOAD
        if is_slow or any(self.program[n].once for n in steps):
            self.slow[step] = names, errors
        return names, errors

    def do_new(self, name: str, *args: Any) -> tuple[int, list[str]]:
        """The object's number, and its class's methods."""
        self.objects.append(made := self.names[name](*args))
        kinds = type(made).__mro__[:-1]
        methods = [k for kind in kinds for k, v in vars(kind).items() if type(v) is FunctionType]
        return len(self.objects) - 1, methods

    def do_dict(self, items: dict[str, Any], with_default: bool) -> int:
        self.objects.append(defaultdict(str, items) if with_default else items)
        return len(self.objects) - 1

    def do_call(
        self, target: int | None, name: str, args: list[Any], kwargs: dict[str, Any]
    ) -> Any:
        function = self.names[name] if target is None else getattr(self.objects[target], name)
        result = function(*map(self.argument, args), **kwargs)
        return None if target is not None and result is self.objects[target] else plain(result)

    def do_calls(self, target: int, calls: list[list[Any]]) -> Any:
        """Each has a reply of its own, and the first that raises is the last."""
        *earlier, (last, last_args) = calls
        for name, args in earlier:
            self.send("done", self.do_call(target, name, args, {}))
        return self.do_call(target, last, last_args, {})

    def do_get(self, target: int, name: str | None) -> tuple[bool, Any]:
        """Whether it can be called, and else its content."""
        found = getattr(self.objects[target], name) if name else self.objects[target]
        return (True, None) if name and callable(found) else (False, plain(found))

    def do_reach(self, target: int) -> list[str]:
        return sorted(reachable_text(self.objects[target]))

    def argument(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if "$object" in value:
            return self.objects[value["$object"]]
        if "$factory" in value:
            return self.factory
        if "$handle" in value:
            return self.factory(value["$handle"])
        if "$function" in value:
            return lambda *args: self._ask("call", value["$function"], "", plain(args), {})
        return value

    def call_back(self, target: int | None, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
        packed = args if args is None else [self.pack(value) for value in args]
        return self._ask("call", target, name, packed, {k: self.pack(v) for k, v in kwargs.items()})

    def _ask(self, *message: Any) -> Any:
        self.send(*message)
        failed, value = self.receive()
        if failed:
            raise getattr(builtins, failed)(value)
        return self.unpack(value)

    def pack(self, value: Any) -> Any:
        """A student's test may store any object. A token crosses in its place."""
        if value is None or isinstance(value, str | int | float):
            return value
        equal = (
            t for t, held in self.tokens.items() if type(held) is type(value) and held == value
        )
        order = value.isoformat() if isinstance(value, date) else len(self.tokens)
        token = next(equal, f"\0{order}")
        self.tokens[token] = value
        return token

    def unpack(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.unpack(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.unpack(item) for item in value]
        return self.tokens.get(value, value) if isinstance(value, str) else value

    def describe(self, error: BaseException) -> dict[str, Any]:
        places = {snippet.place for part in self.program.values() for snippet in part.snippets}
        frames = [
            (f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)
        ]
        if isinstance(error, SyntaxError):
            frames.append((error.filename or "", error.lineno or 0))
        frames = [(name.removeprefix(os.path.join(sys.path[0], "")), line) for name, line in frames]  # noqa: PTH118
        own = [frame for frame in frames if frame[0] in places or frame[0] in self.modules]
        name = getattr(error, "name", None)
        return {
            "kind": builtin_kind(error),
            "at": own[-1] if own else None,
            "name": name if isinstance(name, str) else None,
            "message": str(error.msg if isinstance(error, SyntaxError) else error)[:300],
            "clean_exit": isinstance(error, SystemExit) and error.code in (None, 0),
        }


class Idle:
    """Stands in for the lab's checks and pictures, and for IPython. Whatever is asked, it idles."""

    def __call__(self, *args: Any, **named: Any) -> "Idle":
        return self

    def __getattr__(self, name: str) -> "Idle":
        if name.startswith("_"):
            raise AttributeError(name)
        return self


class Handle:
    """What student code is lent. The real object lives in the trusted process."""

    _guest: Guest

    def __init__(self, number: int | None = None) -> None:
        self._number = self._guest.call_back(None, "make", (), {}) if number is None else number

    def __deepcopy__(self, memo: Any) -> "Handle":
        return type(self)(self._guest.call_back(self._number, "copy", (), {}))

    def __getattr__(self, name: str) -> Any:
        if name in METHODS:
            return lambda *args, **kwargs: self._guest.call_back(self._number, name, args, kwargs)
        if name in ATTRIBUTES:
            return self._guest.call_back(self._number, name, None, {})
        raise AttributeError(f"the contract has no {name}", name=name)


def builtin_kind(error: BaseException) -> str:
    return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins").__name__


def serve(channel: socket.socket) -> None:
    # Output costs nothing and is never read, whatever its characters.
    silence = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(silence, descriptor)
    guest = Guest(channel)
    guest.send("done", None)
    while True:
        operation, *arguments = guest.receive()
        try:
            reply = "done", getattr(guest, f"do_{operation}")(*arguments)
        except BaseException as error:
            reply = "raised", guest.describe(error)
        guest.send(*reply)


if __name__ == "__main__":
    for name in PRELOADED.split():
        importlib.import_module(name)
    if sys.platform == "win32":
        serve(socket.fromshare(sys.stdin.buffer.read()))
    else:
        serve(socket.socket(fileno=int(sys.argv[1])))
