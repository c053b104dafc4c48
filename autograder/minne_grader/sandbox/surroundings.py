"""Make the guest's Python look like the kernel that the student worked in."""

import builtins
import importlib
import re
import sqlite3
import sys
import threading
from functools import cache
from pathlib import Path
from typing import Any

import minne_lab
from minne_lab.checking import unwiped_sqlite
from minne_lab.notebooks.loader import inherited_class

LAB_NAMES = (*minne_lab.__all__, "pictures")
THREAD_STACK = 256 * 1024  # stacks count against the limit on memory


class Idle:
    """Stands in for the lab's checks and pictures. Whatever is asked, it idles."""

    def __call__(self, *args: Any, **named: Any) -> "Idle":
        return self

    def __getattr__(self, name: str) -> "Idle":
        if name.startswith("_"):
            raise AttributeError(name)
        return self


def install(files: dict[str, bytes]) -> None:
    for name, data in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)
    vars(builtins).update(display=Idle(), get_ipython=get_ipython)
    vars(minne_lab).update(dict.fromkeys(LAB_NAMES, Idle()), build_on=inherited_class)
    vars(sqlite3).update(connect=unwiped_sqlite.connect)
    threading.stack_size(THREAD_STACK)
    sys.argv = ["student.py"]
    sys.path.insert(0, str(Path.cwd()))
    importlib.invalidate_caches()
    # Where nothing is confined, this at least stops importing the reference.
    for name in {"minne", "minne_grader"} - {Path(n).parts[0].removesuffix(".py") for n in files}:
        sys.modules[name] = None  # type: ignore[assignment]


def in_own_folder(source: str) -> str:
    """The code's own folder is its temporary one, even where it spells that "/tmp"."""
    return re.sub(r"""(?<=["'])/tmp(?=(/[^/"']*)?["'])""", ".", source)


def get_ipython() -> Any:
    """IPython itself, on the names of the lesson that is running."""
    notebook = sys.modules["__main__"]
    shell = _shell()
    sys.modules["__main__"] = shell.user_module = notebook
    shell.user_ns = vars(notebook)
    shell.user_ns.setdefault("_oh", {})
    shell.user_ns.setdefault("_dh", [])
    return shell


@cache
def _shell() -> Any:
    from IPython.core.interactiveshell import InteractiveShell  # slow, and seldom needed
    from IPython.core.profiledir import ProfileDir
    from traitlets.config import Config

    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, ipython_dir=".", profile_dir=ProfileDir())
    vars(shell).update(system=Idle(), getoutput=lambda *_, **__: [])
    return shell
