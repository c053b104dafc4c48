"""Runs beside the student's code and does as it is asked. Nothing here is trusted."""

import importlib
import os
import sys
import traceback
from binascii import a2b_base64
from typing import IO, Any

from minne_grader.sandbox import surroundings
from minne_grader.sandbox.handles import Borrower
from minne_grader.sandbox.wire import line_of, message_in
from minne_lab.checking.code import Given, Objects, builtin_kind, is_clean_exit
from minne_lab.checking.runner import run_task
from minne_lab.notebooks import loader
from minne_lab.notebooks.files import with_tmp_at

# What solutions import, paid for before any clock starts: numpy can take seconds the first time.
PRELOADED = """rank_bm25 collections dataclasses datetime difflib math re string typing
    unicodedata"""


class Guest(Objects):
    """Each public method is an operation that the grader can ask for."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        super().__init__({}, self._argument)
        self.incoming, self.outgoing = incoming, outgoing
        self.borrower = Borrower(self.exchange)
        self.program: loader.Program = {}
        self.modules: list[str] = []

    def exchange(self, message: list[Any]) -> Any:
        self.outgoing.write(line_of(message))
        self.outgoing.flush()
        if line := self.incoming.readline():
            return message_in(line)
        os._exit(0)

    def install(self, files: dict[str, str]) -> None:
        self.modules = [name for name in files if name.endswith(".py")]
        surroundings.install({name: a2b_base64(data) for name, data in files.items()})

    def load(self, step: int, new_parts: dict[str, Any]) -> Any:
        """Run the step's statements, after those of the steps that it builds on."""
        for key, (snippets, builds_on) in new_parts.items():
            own = (
                loader.Snippet(place, line, with_tmp_at(".", source), tuple(binds))
                for place, line, source, binds in snippets
            )
            self.program[int(key)] = loader.Part(tuple(own), builds_on)
        for path in self.modules:
            sys.modules.pop(path.removesuffix(".py").removesuffix("/__init__").replace("/", "."), 0)
        self.made.clear()
        names: dict[str, Any] = {}
        errors = []
        for number in loader.chain(self.program, step):
            self.names = names = loader.new_namespace(number, names)
            for index, snippet in enumerate(self.program[number].snippets):
                # It waits for the reply, so that a full folder is blamed on the right statement.
                self.exchange(["running", number, index])
                if (error := loader.run(snippet, names)) is not None:
                    errors.append([number, index, self.describe(error)])
        return {"names": " ".join(names), "errors": errors}

    def run(self, requests: list[list[Any]]) -> Any:
        """The results up to the first call that raises, and then what it raised."""
        results = []
        try:
            for request in requests:
                results.append(self.one(*request))
        except BaseException as error:
            return [results, self.describe(error)]
        return [results, None]

    def passes(self, task: str) -> bool:
        """What the notebook's own check says, where nothing is lent."""
        return run_task(task, self.names).state == "passed"

    def _argument(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if "$object" in value:
            return self.made[value["$object"]]
        if "$given" in value:
            module, name, args = value["$given"]
            return Given(getattr(importlib.import_module(module), name), args).made()
        is_lent = value.keys() & {"$factory", "$handle", "$function"}
        return self.borrower.argument(value) if is_lent else value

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
            "clean_exit": is_clean_exit(error),
        }


def preload() -> None:
    for name in PRELOADED.split():
        importlib.import_module(name)


def main(incoming: IO[bytes], outgoing: IO[bytes]) -> None:
    preload()
    # Output costs nothing and is never read, whatever its characters.
    silence = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(silence, descriptor)
    guest = Guest(incoming, outgoing)
    reply: list[Any] = ["done", None]
    while True:
        operation, *arguments = guest.exchange(reply)
        try:
            reply = ["done", getattr(guest, operation)(*arguments)]
        except BaseException as error:
            reply = ["raised", guest.describe(error)]


if __name__ == "__main__":
    main(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
