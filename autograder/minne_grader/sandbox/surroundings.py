"""Make the guest's Python look like the kernel that the student worked in."""

import builtins
import importlib
import sqlite3
import sys
import threading
from pathlib import Path

import minne_lab
from minne_lab.checking import unwiped_sqlite
from minne_lab.notebooks import stand_ins

THREAD_STACK = 256 * 1024  # stacks count against the limit on memory


def install(files: dict[str, bytes]) -> None:
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)
    vars(builtins).update(stand_ins.for_builtins())
    vars(minne_lab).update(stand_ins.for_the_lab())
    vars(sqlite3).update(connect=unwiped_sqlite.connect)
    threading.stack_size(THREAD_STACK)
    sys.argv = ["student.py"]
    sys.path.insert(0, str(Path.cwd()))
    importlib.invalidate_caches()
    # Where nothing is confined, this at least stops importing the reference.
    for name in {"minne", "minne_grader"} - {Path(n).parts[0].removesuffix(".py") for n in files}:
        sys.modules[name] = None  # type: ignore[assignment]
