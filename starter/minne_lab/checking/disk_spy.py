"""A DiskMemory in a folder of its own, for the checks and the picture of step 7."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from minne_lab.checking import unwiped_sqlite
from minne_lab.checking.memory_spy import MemorySpy
from minne_lab.checking.trial import Trial

FILE = "memory.db"


class DiskSpy(MemorySpy):
    def __init__(self, trial: Trial, cleanup: ExitStack) -> None:
        self.trial, self.prefix, self.cleanup = trial, "", cleanup
        self.restart("DiskMemory(a new file)", {})

    def files(self) -> dict[str, bytes]:
        """Windows would refuse to read a -shm file, which is locked and holds no text."""
        paths = (path for path in self.folder.glob(f"{FILE}*") if not path.name.endswith("-shm"))
        return {path.name: path.read_bytes() for path in paths}

    def restart(self, told: str = "", files: dict[str, bytes] | None = None) -> None:
        """Go on from a copy of the files as they are now, which is what a crash would leave."""
        files = self.files() if files is None else files
        self.folder = Path(tempfile.mkdtemp(prefix="minne-"))
        self.cleanup.callback(shutil.rmtree, self.folder, ignore_errors=True)
        for name, data in files.items():
            (self.folder / name).write_bytes(data)
        self.trial.lines.append(told or "DiskMemory(the same file), after a crash")
        self.target = self.trial.names["DiskMemory"](str(self.folder / FILE))
        self.cleanup.callback(_close, self.target)  # Windows cannot delete an open file

    def expect_search(self, query: str, expected: list[str], **k: int) -> None:
        got = self.column(self.search(query, **k), "text")
        self.trial.expect(got, expected, of=f"the texts from {self.trial.lines.pop()}")


def _close(memory: Any) -> None:
    with suppress(Exception):
        memory.close()


@contextmanager
def on_disk(trial: Trial, *texts: str) -> Iterator[DiskSpy]:
    """It has heard each of the texts in a session of its own: 1, 2, 3 ..."""
    with unwiped_sqlite.connections(), ExitStack() as cleanup:
        memory = DiskSpy(trial, cleanup)
        for session, text in enumerate(texts, 1):
            memory.remember(session, text)
        yield memory
