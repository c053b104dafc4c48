"""Keep a process that has the student's code loaded, through its hangs and crashes."""

from binascii import b2a_base64
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from minne_grader.sandbox.failures import Sources, StudentError
from minne_grader.sandbox.launcher import Launcher
from minne_grader.sandbox.patience import Patience
from minne_grader.sandbox.process import Process, Stopped
from minne_lab.notebooks.loader import Program, Snippet, chain

MAX_DROPPED = 100


class Loader:
    def __init__(
        self, program: Program, files: dict[str, bytes], patience: Patience, starter: Launcher
    ) -> None:
        self.starter = starter
        self.program, self.files, self.patience = program, files, patience
        self.sources = Sources(program, files)
        self.process: Process | None = None
        self.used: Launcher | None = None  # the one whose folder still holds this student's files
        self.step = 0
        self.last_spent = 0.0
        self.names: list[str] | None = None  # None until the step is loaded
        self.load_errors: dict[Snippet, StudentError] = {}
        self.sent: set[int] = set()  # the steps that the process has

    def close(self, keep_files: bool = False) -> None:
        process, self.process, self.names = self.process, None, None
        try:
            if process:
                self.used = process.launcher
                process.end()
        finally:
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
            self.close()
            raise
        finally:
            self.patience.spent += process.spent
            self.last_spent = process.spent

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
            self._try_to_load()
        return self.names

    def _try_to_load(self) -> None:
        """A statement that hangs or crashes is left out, and the next try goes on without it."""
        dropped, running, started = self.patience.dropped, list[Snippet](), 0.0
        kept = {}
        for step in chain(self.program, self.step):
            own = self.program[step].snippets
            self.load_errors |= {s: dropped[s] for s in own if s in dropped}
            kept[step] = [snippet for snippet in own if snippet not in dropped]

        def snippet_at(step: Any, index: Any) -> Snippet:
            try:
                return kept[step][int(index)]
            except (LookupError, TypeError, ValueError):
                raise Stopped("disturbed the connection to the grader") from None

        def seconds() -> float:
            limit = started + self.patience.for_statement(running[0].source if running else "")
            return min(limit, self.patience.left)

        def note(message: list[Any]) -> str:
            nonlocal started
            running[:] = [snippet_at(*[*message, None, None][1:3])]
            started = self.process.spent if self.process else 0
            return "go on"

        try:
            if self.process is None and not self.patience.is_used_up:
                self.process = Process(self.patience.limits, self.starter)
                self.sent.clear()
                files = {name: b2a_base64(data).decode() for name, data in self.files.items()}
                self.request(["install", files], seconds, note)
            new_parts = {
                step: [[[s.place, s.line, s.source, s.binds] for s in own], part.builds_on]
                for step, own in kept.items()
                if step not in self.sent
                for part in [self.program[step]]
            }
            self.sent |= new_parts.keys()
            _, loaded = self.request(["load", self.step, new_parts], seconds, note)
            self._accept(loaded, snippet_at)
        except Stopped as stop:
            self.close()
            if not running or len(dropped) >= MAX_DROPPED:
                raise StudentError(f"loading the code {stop}") from None
            place, line = self.sources.locate([running[0].place, running[0].line])
            dropped[running[0]] = StudentError(f"a statement {stop}", place, line)

    def _accept(self, loaded: Any, snippet_at: Callable[[Any, Any], Snippet]) -> None:
        try:
            for step, index, report in loaded["errors"]:
                snippet = snippet_at(step, index)
                if snippet not in self.load_errors:
                    subject = ", ".join(snippet.binds[:3]) or "a statement"
                    self.load_errors[snippet] = self.sources.error(subject, report)
            self.names = str(loaded["names"]).split()
        except (LookupError, TypeError, ValueError):
            raise Stopped("disturbed the connection to the grader") from None
        errors = self.load_errors.items()
        greedy = {s: e for s, e in errors if e.was_stopped and s not in self.patience.dropped}
        if greedy:  # what it took is still taken
            self.patience.dropped |= greedy
            self.close()
