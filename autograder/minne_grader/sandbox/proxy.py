"""The student's code as the checks see it: calls go out, plain data comes back."""

import copy
import json
import marshal
from binascii import b2a_base64
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from minne_grader.limits import Limits
from minne_grader.sandbox.failures import Sources, StudentError
from minne_grader.sandbox.guest import ATTRIBUTES, METHODS, builtin_kind
from minne_grader.sandbox.patience import Patience
from minne_grader.sandbox.process import Process, Stopped
from minne_lab.reading.loader import Program, Snippet, chain, compiled
from minne_lab.reading.statements import PARSE_ERRORS

MAX_LENT = 500
MAX_DROPPED = 20
MAX_CALLBACK = 10_000  # characters of arguments


class StudentCode:
    def __init__(
        self,
        program: Program,
        modules: dict[str, str],
        limits: Limits,
        patience: Patience | None = None,
    ) -> None:
        self.program, self.modules, self.limits = program, modules, limits
        self.sources = Sources(program, modules)
        self.process: Process | None = None
        self.step = 1
        self.names: list[str] | None = None  # None until the step is loaded
        self.load_errors: dict[Snippet, StudentError] = {}
        self.dropped: set[Snippet] = set()  # top-level statements that hung or crashed
        self.packed: dict[Snippet, list[Any]] = {}
        self.sent: set[int] = set()  # the steps that the process has
        self.patience = patience or Patience(limits)
        self.transcript: list[str] = []
        self.lent: list[Any] = []  # trusted objects that student code holds handles to
        self.factory: Callable[[], Any] | None = None

    def begin(self, step: int, new_process: bool = False) -> None:
        """Start from newly loaded code, which shares nothing with what ran before."""
        if new_process:
            self.close()
        self.step, self.names, self.lent, self.transcript = step, None, [], []

    def new(self, name: str) -> "Remote":
        """An instance of one of the student's classes."""
        self._require(name)
        return Remote(self, self.ask(f"{name}()", ["new", name]), name)

    def new_dict(self, items: dict[str, Any], with_default: bool = False) -> "Remote":
        self._load()
        return Remote(self, self.ask("dict", ["dict", items, with_default]), repr(items))

    def call(self, name: str, *args: Any) -> Any:
        """Call one of the student's functions. A callable argument becomes a factory of handles."""
        self._require(name)
        return self.invoke(None, name, args, {})

    def close(self) -> None:
        process, self.process, self.names = self.process, None, None
        if process:
            process.end()

    def invoke(self, target: int | None, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
        shown = ["factory" if callable(arg) else repr(arg) for arg in args]
        shown += [f"{key}={value!r}" for key, value in kwargs.items()]
        self.transcript.append(f"{name}({', '.join(shown)})")
        result = self.ask(name, ["call", target, name, [self._pack(arg) for arg in args], kwargs])
        self.transcript[-1] += "" if result is None else f"  gave {result!r}"
        return result

    def ask(self, subject: str, message: list[Any]) -> Any:
        call = f"Memory.{subject}" if self.step >= 3 else subject
        if self.patience.has_given_up_on(call, self.step):
            raise StudentError(f"{subject} {self.patience.stopped[call]}")
        seconds = self.patience.for_call(call)
        try:
            outcome, value = self._request(message, lambda: seconds, self._call_back)
        except Stopped as stop:
            raise StudentError(
                f"{subject} {self.patience.stop(call, self.step, str(stop))}"
            ) from None
        if outcome == "done":
            self.patience.returned.add((call, self.step))
            return value
        error = self.sources.error(subject, value)
        if error.kind == "MemoryError":
            self.patience.stop(call, self.step, "used too much memory")
        if error.kind == "NameError":
            error = self._load_error(value.get("name")) or error
        raise error

    def _request(
        self, message: list[Any], seconds: Callable[[], float], aside: Callable[[list[Any]], Any]
    ) -> tuple[str, Any]:
        if self.patience.is_used_up:
            raise StudentError("the hand-in had used up its time")
        if (process := self.process) is None:
            raise StudentError("an earlier call ended the Python process")
        try:
            return process.request(message, seconds, aside)
        except Stopped:
            self.patience.lost += process.spent
            self.close()
            raise
        finally:
            self.patience.spent += process.spent

    def _require(self, name: str) -> None:
        if name not in self._load():
            # A copy: the stored error is raised in many checks, and would gather their tracebacks.
            raise replace(self._load_error(name) or StudentError(f"{name} is not defined"))

    def _load_error(self, name: Any) -> StudentError | None:
        """Why a name is missing: the first error on the way to it."""
        steps = chain(self.program, self.step)
        loaded = [snippet for step in steps for snippet in self.program[step].snippets]
        failed = [s for s in loaded if name in s.binds and s in self.load_errors]
        return self.load_errors[failed[0]] if failed else None

    def _load(self) -> list[str]:
        while self.names is None:
            if len(self.dropped) > MAX_DROPPED:
                raise StudentError("too many statements hung or crashed")
            self._try_to_load()
        return self.names

    def _try_to_load(self) -> None:
        """A statement that hangs or crashes is left out, and the next try goes on without it."""
        running: list[Snippet] = []

        def kept(step: int) -> list[Snippet]:
            return [s for s in self.program[step].snippets if s not in self.dropped]

        def snippet_at(step: Any, index: Any) -> Snippet:
            try:
                return kept(step)[int(index)]
            except (LookupError, TypeError, ValueError):
                raise Stopped("disturbed the connection to the grader") from None

        def seconds() -> float:
            return self.patience.for_statement(running[-1].source if running else None)

        def note(message: list[Any]) -> None:
            running.append(snippet_at(*[*message, None, None][1:3]))

        try:
            if self.process is None and not self.patience.is_used_up:
                self.process = Process(self.limits)
                self.sent.clear()
                self._request(["install", self.modules], seconds, note)
            new_parts = {
                step: [[self._packed(s) for s in kept(step)], self.program[step].builds_on]
                for step in set(chain(self.program, self.step)) - self.sent
            }
            self.sent |= new_parts.keys()
            _, loaded = self._request(["load", self.step, new_parts], seconds, note)
            self._accept(loaded, snippet_at)
        except Stopped as stop:
            self.close()
            if not running or running[-1] in self.dropped:
                raise StudentError(f"loading the code {stop}") from None
            place, line = self.sources.locate([running[-1].place, running[-1].line])
            self.dropped.add(running[-1])
            self.load_errors[running[-1]] = StudentError(f"a statement {stop}", place, line)

    def _packed(self, snippet: Snippet) -> list[Any]:
        """Compiled once, here, and not in each of a hand-in's processes. Nothing runs here."""
        if snippet not in self.packed:
            try:
                text, code = "", b2a_base64(marshal.dumps(compiled(snippet))).decode()
            except PARSE_ERRORS:
                text, code = snippet.source, None  # the student's process meets the error too
            self.packed[snippet] = [snippet.place, snippet.line, text, snippet.binds, code]
        return self.packed[snippet]

    def _accept(self, loaded: Any, snippet_at: Callable[[Any, Any], Snippet]) -> None:
        try:
            for step, index, report in loaded["errors"]:
                snippet = snippet_at(step, index)
                if snippet not in self.load_errors:
                    subject = ", ".join(snippet.binds[:3]) or "a statement"
                    self.load_errors[snippet] = self.sources.error(subject, report)
            self.names = list(loaded["names"])
            greedy = {s for s, error in self.load_errors.items() if error.kind == "MemoryError"}
            if greedy - self.dropped:
                self.dropped |= greedy
                self.close()
        except (LookupError, TypeError, ValueError):
            raise Stopped("disturbed the connection to the grader") from None

    def _pack(self, argument: Any) -> Any:
        if isinstance(argument, Remote):
            return {"$object": argument.number}
        if callable(argument):
            self.factory = argument
            return {"$factory": True}
        if isinstance(argument, str | int | float | list | dict | None):
            return argument
        self.lent.append(argument)
        return {"$handle": len(self.lent) - 1}

    def _call_back(self, message: list[Any]) -> tuple[str | None, Any]:
        """Student code calls a lent object. Returns an exception's name or None, and a value."""
        try:
            _, target, name, args, kwargs = message
            if len(json.dumps(message)) > MAX_CALLBACK:
                raise ValueError("the arguments are too long")
            if name == "copy" or (target is None and self.factory):
                self.lent.append(self._made(target))
                return None, len(self.lent) - 1
            if name not in (*METHODS, *ATTRIBUTES):
                raise AttributeError(name)
            found = getattr(self.lent[target], name)
            value = found if args is None else found(*args, **kwargs)
            return None, json.loads(json.dumps(value))
        except Exception as error:
            return builtin_kind(error), str(error)[:200]

    def _made(self, original: int | None) -> Any:
        if len(self.lent) > MAX_LENT:
            raise MemoryError("too many objects")
        return (
            self.factory()
            if original is None and self.factory
            else copy.deepcopy(self.lent[original or 0])
        )


class Remote:
    """One of the student's objects. Call its methods as if it were here."""

    def __init__(self, code: StudentCode, number: int, label: str) -> None:
        self.code, self.number, self.label = code, number, label

    def __repr__(self) -> str:
        return self.label

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in ATTRIBUTES:
            return self.attribute(name)
        return lambda *args, **kwargs: self.code.invoke(self.number, name, args, kwargs)

    def attribute(self, name: str | None = None) -> Any:
        """A copy of an attribute's content, or of the whole object's."""
        value = self.code.ask(name or "the object", ["get", self.number, name])
        self.code.transcript.append(f"{name or self.label}  was {value!r}")
        return value

    def reachable_text(self) -> str:
        return " ".join(self.code.ask("the memory", ["reach", self.number]))
