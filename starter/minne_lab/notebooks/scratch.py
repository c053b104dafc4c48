"""A place in the learner's kernel where saved cells can run, and leave no trace.

It guards against accidents, as a trial cell that deletes a file. It is no sandbox.
"""

import builtins
import getpass
import io
import logging
import os
import site
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import minne_lab
from minne_lab.checking.guarded import WALL_SECONDS, TimeUp
from minne_lab.notebooks import stand_ins

IN_BROWSER = sys.platform == "emscripten"
# Python's audit events: those that change a file, with the places of their paths,
CHANGES_A_FILE = {
    **dict.fromkeys("open sqlite3.connect shutil.rmtree os.chdir os.chmod os.chown".split(), (0,)),
    **dict.fromkeys("os.mkdir os.remove os.rmdir os.truncate os.utime".split(), (0,)),
    **dict.fromkeys("os.rename os.link".split(), (0, 1)),
    "os.symlink": (1,),
}
# and those that reach another program or machine.
REACHES_OUT = """socket.connect socket.getaddrinfo socket.gethostbyname socket.sendto urllib.Request
    subprocess.Popen os.system os.exec os.spawn os.posix_spawn os.fork os.forkpty os.startfile
    os.kill os.killpg webbrowser.open""".split()
WATCHED = frozenset({*CHANGES_A_FILE, *REACHES_OUT, "os.putenv"})
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT


@dataclass
class Scratch:
    folder: Path
    bystanders: set[int | None]  # the threads that were running before
    written: list[Path] = field(default_factory=list)
    variables_set: int = 0  # how often the environment was changed


_current: list[Scratch] = []
_kept: list[Any] = []  # folders that go when Python ends


@contextmanager
def scratch(files: Mapping[str, bytes], is_lasting: bool = False) -> Iterator[Scratch]:
    """A new folder with these files, and no output, input, network or way to the other files.

    If it `is_lasting`, the folder and what the code adds to Python stay, for `build_on`.
    """
    with ExitStack() as undo:
        temporary = tempfile.TemporaryDirectory(prefix="minne-", ignore_cleanup_errors=True)
        if is_lasting:
            _kept.append(temporary)
        else:
            undo.enter_context(temporary)
            _restore_later(undo, os.environ)
            _restore_later(undo, vars(builtins))
        folder = Path(temporary.name).resolve()
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        _forget_modules(undo, folder, files)
        _move_in(undo, folder, is_lasting)
        _silence(undo)
        _stand_in(undo)
        others = {thread.ident for thread in threading.enumerate()} - {threading.get_ident()}
        _current.append(Scratch(folder, others))
        undo.callback(_current.pop)
        yield _current[-1]


def _move_in(undo: ExitStack, folder: Path, is_lasting: bool) -> None:
    """As in the grader, the folder is also the home and the temporary one."""
    home, path = Path.cwd(), list(sys.path)
    inside = [str(folder), *(entry for entry in path if entry not in ("", str(home)))]

    def move_out() -> None:
        added = [entry for entry in sys.path if entry not in inside]
        sys.path[:] = path + added if is_lasting else path
        os.chdir(home)
        _forget_relative_paths()

    undo.callback(move_out)
    os.chdir(folder)
    sys.path[:] = inside
    _forget_relative_paths()
    _replace(undo, os.environ, dict.fromkeys(("HOME", "USERPROFILE"), str(folder)))
    _replace(undo, vars(tempfile), {"tempdir": str(folder)})
    _replace(undo, vars(sys), {"argv": ["student.py"], "dont_write_bytecode": True})


def _forget_relative_paths() -> None:
    """Python remembers which folder "lib" stood for when it first imported from there."""
    for entry in list(sys.path_importer_cache):
        if not Path(entry).is_absolute():
            del sys.path_importer_cache[entry]


def _forget_modules(undo: ExitStack, folder: Path, files: Mapping[str, bytes]) -> None:
    """The learner's modules are read anew, and the reference is as absent as in the grader."""
    own = {Path(name).parts[0].removesuffix(".py") for name in files if name.endswith(".py")}
    # This kernel may also have imported one that is not among the files.
    home = Path.cwd()
    for name, module in list(sys.modules.items()):
        if "." not in name and _file_of(module).startswith(f"{home}{os.sep}{name}"):
            own.add(name)
    own.discard("minne_lab")
    hidden = {*own, "minne", "__main__"}
    before = {name: m for name, m in sys.modules.items() if name.partition(".")[0] in hidden}
    for name in before.keys() - {"__main__"}:
        del sys.modules[name]
    if "minne" not in own:
        sys.modules["minne"] = None  # type: ignore[assignment]
    known = set(sys.modules)

    def restore() -> None:
        sys.modules.pop("minne", None)
        for name in sys.modules.keys() - known:
            is_from_here = _file_of(sys.modules[name]).startswith(str(folder))
            if is_from_here or name.partition(".")[0] in own:
                del sys.modules[name]
        sys.modules.update(before)

    undo.callback(restore)


def _file_of(module: Any) -> str:
    return str(getattr(module, "__dict__", {}).get("__file__"))


class _Nowhere(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _silence(undo: ExitStack) -> None:
    _replace(undo, vars(sys), {"stdin": io.StringIO(), "stdout": _Nowhere(), "stderr": _Nowhere()})
    _replace(undo, vars(logging.root), {"handlers": []})
    undo.callback(logging.root.setLevel, logging.root.level)
    undo.enter_context(warnings.catch_warnings())
    if "IPython" in sys.modules:
        from IPython.utils.capture import capture_output

        undo.enter_context(capture_output(stdout=False, stderr=False))


def _stand_in(undo: ExitStack) -> None:
    _replace(undo, vars(minne_lab), stand_ins.for_the_lab())
    _replace(undo, vars(builtins), stand_ins.for_builtins())
    replaced: list[tuple[Any, str, Callable[..., Any]]] = [
        (builtins, "input", _no_input),
        (builtins, "breakpoint", _no_input),
        (getpass, "getpass", _no_input),
        (os, "_exit", sys.exit),
        (time, "sleep", _short_sleep),
    ]
    for module, name, stand_in in replaced:
        _replace(undo, vars(module), {name: _while_inside(module, name, stand_in)})
    if endpoint := sys.modules.get("minne_lab.endpoint"):  # it holds the kernel's own prompt
        _replace(undo, vars(endpoint), {"getpass": _no_input})


def _while_inside(module: Any, name: str, stand_in: Callable[..., Any]) -> Callable[..., Any]:
    """After `from time import sleep`, code keeps what it got. So that must work afterwards too."""

    def call(*args: Any, **named: Any) -> Any:
        return (stand_in if _current else getattr(module, name))(*args, **named)

    return call


def _no_input(*args: Any, **named: Any) -> str:
    raise EOFError("there is no input while a saved lesson is run")


def _short_sleep(seconds: float, sleep: Callable[[float], None] = time.sleep) -> None:
    """A browser cannot cut a sleep off."""
    if seconds > WALL_SECONDS:
        raise TimeUp
    sleep(seconds)


def _replace(undo: ExitStack, names: MutableMapping[str, Any], new: Mapping[str, Any]) -> None:
    for name, value in new.items():
        if name in names:
            undo.callback(names.__setitem__, name, names[name])
        else:
            undo.callback(names.pop, name, None)
        names[name] = value


def _restore_later(undo: ExitStack, names: MutableMapping[str, Any]) -> None:
    before = dict(names)

    def restore() -> None:
        names.update({k: value for k, value in before.items() if names.get(k) is not value})
        for name in names.keys() - before.keys():
            del names[name]

    undo.callback(restore)


def _watch(event: str, arguments: tuple[Any, ...]) -> None:
    if not _current or event not in WATCHED or threading.get_ident() in _current[-1].bystanders:
        return
    here = _current[-1]
    if event in REACHES_OUT:
        raise PermissionError("a saved lesson is run without the network and other programs")
    if event == "os.putenv":
        here.variables_set += 1
    elif event != "open" or arguments[2] & WRITING:
        for given in (arguments[place] for place in CHANGES_A_FILE[event]):
            if not isinstance(given, int) and given != os.devnull:
                here.written.append(_inside(here.folder, os.fsdecode(given)))


def _inside(folder: Path, name: str) -> Path:
    path = Path(name.removeprefix("file:")).resolve()  # SQLite also takes a URI
    # The site unpacks a package when it is first imported.
    allowed = [folder, *map(Path, site.getsitepackages())] if IN_BROWSER else [folder]
    if not any(map(path.is_relative_to, allowed)):
        raise PermissionError(f"a saved lesson is run in a folder of its own, apart from {name}")
    return path


sys.addaudithook(_watch)
