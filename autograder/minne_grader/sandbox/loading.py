"""Keep a process that has the student's code loaded, through its hangs and crashes."""

import marshal
from binascii import b2a_base64
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from minne_grader.sandbox.failures import Sources, StudentError
from minne_grader.sandbox.launcher import Launcher
from minne_grader.sandbox.patience import Patience
from minne_grader.sandbox.process import Process, Stopped
from minne_lab.notebooks.loader import Program, Snippet, chain, compiled
from minne_lab.notebooks.statements import PARSE_ERRORS

MAX_DROPPED = 20


class Loader:
    def __init__(self, program: Program, modules: dict[str, str], patience: Patience) -> None:
        self.program, self.modules, self.patience = program, modules, patience
        self.sources = Sources(program, modules)
        self.process: Process | None = None
        self.used: Launcher | None = None  # the one whose folder still holds this student's files
        self.step = 1
        self.names: list[str] | None = None  # None until the step is loaded
        self.load_errors: dict[Snippet, StudentError] = {}
        self.dropped: set[Snippet] = set()  # top-level statements that hung or crashed
        self.sent: set[int] = set()  # the steps that the process has

    def close(self, keep_files: bool = False) -> None:
        process, self.process, self.names = self.process, None, None
        if process:
            process.end()
            self.used = process.launcher
        if self.used and not keep_files:
            self.used.empty_scratch()
            self.used = None

    def request(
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

    def require(self, name: str) -> None:
        if name not in self.load():
            undefined = StudentError(f"{name} is not defined", failure="undefined", missing=name)
            # A copy: the stored error is raised in many checks, and would gather their tracebacks.
            raise replace(self.load_error(name) or undefined)

    def load_error(self, name: Any) -> StudentError | None:
        """Why a name is missing: the first error on the way to it."""
        steps = chain(self.program, self.step)
        loaded = [snippet for step in steps for snippet in self.program[step].snippets]
        failed = [s for s in loaded if name in s.binds and s in self.load_errors]
        return self.load_errors[failed[0]] if failed else None

    def load(self) -> list[str]:
        while self.names is None:
            if len(self.dropped) > MAX_DROPPED:
                raise StudentError("too many statements hung or crashed")
            self._try_to_load()
        return self.names

    def _try_to_load(self) -> None:
        """A statement that hangs or crashes is left out, and the next try goes on without it."""
        running: list[Snippet] = []
        kept = {step: self.program[step].snippets for step in chain(self.program, self.step)}
        if self.dropped:
            kept = {n: tuple(s for s in own if s not in self.dropped) for n, own in kept.items()}

        def snippet_at(step: Any, index: Any) -> Snippet:
            try:
                return kept[step][int(index)]
            except (LookupError, TypeError, ValueError):
                raise Stopped("disturbed the connection to the grader") from None

        def seconds() -> float:
            return self.patience.for_statement(running[-1].source if running else None)

        def note(message: list[Any]) -> None:
            running.append(snippet_at(*[*message, None, None][1:3]))

        try:
            if self.process is None and not self.patience.is_used_up:
                self.process = Process(self.patience.limits)
                self.sent.clear()
                self.request(["install", self.modules], seconds, note)
            new_parts = {
                step: [[_packed(s) for s in kept[step]], part.builds_on, part.once]
                for step, part in self.program.items()
                if step in kept and step not in self.sent
            }
            self.sent |= new_parts.keys()
            _, loaded = self.request(["load", self.step, new_parts], seconds, note)
            self._accept(loaded, snippet_at)
        except Stopped as stop:
            self.close()
            if not running or running[-1] in self.dropped:
                raise StudentError(f"loading the code {stop}") from None
            place, line = self.sources.locate([running[-1].place, running[-1].line])
            self.dropped.add(running[-1])
            self.load_errors[running[-1]] = StudentError(f"a statement {stop}", place, line)

    def _accept(self, loaded: Any, snippet_at: Callable[[Any, Any], Snippet]) -> None:
        try:
            for step, index, report in loaded["errors"]:
                snippet = snippet_at(step, index)
                if snippet not in self.load_errors:
                    subject = ", ".join(snippet.binds[:3]) or "a statement"
                    self.load_errors[snippet] = self.sources.error(subject, report)
            self.names = str(loaded["names"]).split()
            greedy = {s for s, error in self.load_errors.items() if error.kind == "MemoryError"}
            if greedy - self.dropped:
                self.dropped |= greedy
                self.close()
        except (LookupError, TypeError, ValueError):
            raise Stopped("disturbed the connection to the grader") from None


@lru_cache(maxsize=256)  # the given code is the same for a whole class
def _packed(snippet: Snippet) -> list[Any]:
    """Compiled once, here, and not in each of a hand-in's processes. Nothing runs here."""
    try:
        text, code = "", b2a_base64(marshal.dumps(compiled(snippet))).decode()
    except PARSE_ERRORS:
        text, code = snippet.source, None  # the student's process meets the error too
    return [snippet.place, snippet.line, text, snippet.binds, code]
