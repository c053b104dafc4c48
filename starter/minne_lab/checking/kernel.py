"""The learner's code in their own kernel, treated as the grader's sandbox would treat it."""

import json
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from minne_lab.checking import unwiped_sqlite
from minne_lab.checking.code import (
    CodeError,
    File,
    Given,
    LentFunction,
    Objects,
    Own,
    Request,
    Verdicts,
    builtin_kind,
    is_clean_exit,
)
from minne_lab.checking.guarded import TimeUp, away_from_utc


class KernelCode:
    spent = 0.0  # each check has a limit of its own here

    def __init__(self, names: Mapping[str, Any], cleanup: ExitStack) -> None:
        self.objects, self.cleanup = Objects(names, self._argument), cleanup
        self.folder: Path | None = None
        self.is_away_from_utc = cleanup.enter_context(away_from_utc())
        cleanup.enter_context(unwiped_sqlite.connections())

    def do(self, subject: str, operation: str, *arguments: Any, owner: str = "") -> Any:
        try:
            return getattr(self.objects, operation)(*arguments)
        except (TimeUp, MemoryError, KeyboardInterrupt):
            raise
        except BaseException as error:  # pytest.fail and sys.exit raise no Exception
            raised = CodeError()
            raised.kind, raised.is_clean_exit = builtin_kind(error), is_clean_exit(error)
            raise raised from error

    def run(self, requests: Sequence[Request]) -> Iterator[Any]:
        for target, name, args, _ in requests:
            yield self.do(name, "one", target, name, args)

    def start_over(self) -> None:
        """A kernel cannot undo what its code has left behind."""

    def close(self) -> None:
        """The files go when the check ends."""

    def restart(self) -> None:
        """Go on from a copy of the files as they are now, which is what a crash would leave."""
        files, folder = self.files(""), self._new_folder()
        for name, data in files.items():
            (folder / name).write_bytes(data)

    def files(self, prefix: str) -> dict[str, bytes]:
        """Windows would refuse to read a -shm file, which is locked and holds no text."""
        paths = self.folder.glob(f"{prefix}*") if self.folder else ()
        return {p.name: p.read_bytes() for p in paths if p.is_file() and p.name[-4:] != "-shm"}

    def right_class(self, name: str) -> Any:
        return self.objects.names[name]

    def run_test(self, test: str, variants: Mapping[str, Callable[[], Any]]) -> Verdicts:
        verdicts: Verdicts = dict.fromkeys(variants)
        for twist, make in variants.items():
            try:
                self.do(test, "call", None, test, [make], {})
            except CodeError as error:
                verdicts[twist] = None if error.is_clean_exit else error
        return verdicts

    def _argument(self, value: Any) -> Any:
        match value:
            case Own(number):
                return self.objects.made[number]
            case LentFunction(function):
                return function
            case Given():
                return value.made()
            case File():
                return str((self.folder or self._new_folder()) / value)
            case str() | int() | list() | dict():  # an equal object, and never the same one
                return json.loads(json.dumps(value))
        return value

    def _new_folder(self) -> Path:
        self.folder = Path(tempfile.mkdtemp(prefix="minne-"))
        self.cleanup.callback(self._remove, self.folder)
        return self.folder

    def _remove(self, folder: Path) -> None:
        for made in self.objects.made:  # Windows cannot delete an open file
            with suppress(Exception):
                made.close()
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def in_kernel(names: Mapping[str, Any]) -> Iterator[KernelCode]:
    with ExitStack() as cleanup:
        yield KernelCode(names, cleanup)
