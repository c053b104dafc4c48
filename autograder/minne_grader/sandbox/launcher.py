"""Start and end student processes, one at a time: forked on Linux, under Deno, or unconfined."""

import atexit
import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from minne_grader import kit
from minne_grader.errors import GraderFault, UserError
from minne_grader.limits import FILE_SIZE, MB, Limits
from minne_grader.sandbox.portable import preparing
from minne_grader.sandbox.scratch import Scratch
from minne_grader.sandbox.spawning import APART, PYTHON, Spawner

FILES = "reading and writing files"
OTHERS = "the network, signals, new processes and files' permissions"
TRUNCATION = "emptying Python's own files"
START_SECONDS = 120
NO_CONFINEMENT = "Student code cannot be confined here, so none was run."
WAYS_OUT = (
    "docs/sandbox.md says what the one download needs, and how to bring it from another machine. "
    "`minne grade --unconfined` needs none, and lets the code do all that you can do: "
    "give it only for work that you trust, such as your own."
)


class Launcher:
    """Spawns plain processes. They have time and memory limits, and no confinement."""

    unconfined: tuple[str, ...] = (FILES, OTHERS)
    hides_the_kit = False
    slowness = 1.0  # how much of its CPU time counts as one second

    def __init__(self) -> None:
        self.scratch = Scratch()
        self.usable = True
        self.spawner: Spawner | None = None

    def start(self, limits: Limits) -> tuple[int, socket.socket]:
        self.spawner = self.spawner or Spawner()
        command, variables = self.program(limits)
        channel = self.spawner.start(command, self.scratch.path, variables)
        return self.spawner.process.pid, channel

    def program(self, limits: Limits) -> tuple[list[str], dict[str, str]]:
        return [PYTHON, "-sBm", "minne_grader.sandbox.guest"], self._variables()

    def end(self) -> int:
        """End the process. Returns its exit code, which is negative for a signal."""
        assert self.spawner
        return self.spawner.end()

    def close(self) -> None:
        self.usable = False
        if self.spawner:
            self.spawner.close()
        self.scratch.remove()

    def empty_scratch(self) -> None:
        try:
            self.scratch.empty()
        except OSError:
            self.close()  # the next student gets another folder

    def _variables(self) -> dict[str, str]:
        paths = [kit.PACKAGE.parent, kit.LAB.parent, *_package_folders()]
        environment = {
            "PYTHONPATH": os.pathsep.join(dict.fromkeys(map(str, paths))),
            "PYTHONHASHSEED": "0",  # the order of a set must not change a mark
            "PYTHONIOENCODING": "utf-8:replace",
            "PYTHONUTF8": "1",
            "PYTHONTZPATH": "",  # zones come from the package tzdata, and not from the machine
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
            "MALLOC_ARENA_MAX": "1",
            "LANG": "C.UTF-8",
        }
        homes = "HOME", "USERPROFILE", "TMPDIR", "TEMP"
        environment |= dict.fromkeys(homes, str(self.scratch.path))
        environment |= dict.fromkeys(("USER", "LOGNAME", "USERNAME"), "student")
        # Not UTC, so that local time is wrong. Windows too reads a name of three letters.
        return environment | _needed_to_start() | {"TZ": "JST-9"}


class PortableLauncher(Launcher):
    """Pyodide under Deno, which confines it on any system."""

    unconfined, hides_the_kit, slowness = (), True, 2.0

    def __init__(self) -> None:
        self.python, self.guest = preparing.runtime()
        super().__init__()

    def program(self, limits: Limits) -> tuple[list[str], dict[str, str]]:
        pages = min(int((limits.memory_mb + 64) * 16), 1 << 16)  # of 64 KB, with Python's own
        flags = f"--v8-flags=--liftoff-only,--wasm-max-mem-pages={pages},--max-old-space-size=256"
        own, rights = self.scratch.path, self.scratch.outer / "deno.json"
        command = preparing.command("serve", self.python, self.guest, own, rights, flags)
        return command, preparing.variables(self.python) | _needed_to_start()


class ConfiningLauncher(Launcher):
    def __init__(self, mode: str) -> None:
        super().__init__()
        setup = {
            "mode": mode,
            "packages": [str(folder) for folder in _package_folders()],
            "kit": [str(kit.PACKAGE), str(kit.SOLUTION)],
            "lab": str(kit.LAB),
        }
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.control.settimeout(START_SECONDS)
        with theirs, tempfile.TemporaryFile() as log:
            self.warm = subprocess.Popen(
                [
                    PYTHON,
                    "-sBm",
                    "minne_grader.sandbox.warm",
                    str(theirs.fileno()),
                    json.dumps(setup),
                ],
                cwd=self.scratch.path,
                env=self._variables(),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                pass_fds=(theirs.fileno(),),
                **APART,
            )
            theirs.close()
            try:
                has = json.loads(self._reply())
            except GraderFault as fault:
                log.seek(0)
                cause = log.read().decode(errors="replace").strip().rpartition("\n")[2]
                raise GraderFault(f"{fault}: {cause}") from None
        gaps = {FILES: not has["landlock"], TRUNCATION: has["landlock"] in (1, 2)}
        gaps[OTHERS] = not has["seccomp"]
        self.unconfined = tuple(gap for gap, is_open in gaps.items() if is_open)
        self.hides_the_kit = bool(has["landlock"] or has["nobody"])

    def start(self, limits: Limits) -> tuple[int, socket.socket]:
        ours, theirs = socket.socketpair()
        # The limit on CPU time only matters if the grader is killed and cannot end the process.
        sizes = [int(limits.memory_mb * MB), int(2 * limits.hand_in_seconds) + 10, FILE_SIZE]
        with theirs, contextlib.suppress(OSError):
            socket.send_fds(self.control, [json.dumps(sizes).encode()], [theirs.fileno()])
        pid = int(self._reply())
        self.scratch.open_files = Path(f"/proc/{pid}/fd")
        return pid, ours

    def end(self) -> int:
        self.scratch.open_files = None
        with contextlib.suppress(OSError):
            self.control.send(b".")
        return int(self._reply())

    def close(self) -> None:
        self.control.close()
        self.warm.wait()
        super().close()

    def _reply(self) -> bytes:
        with contextlib.suppress(OSError):
            if reply := self.control.recv(1024):
                return reply
        self.warm.kill()
        self.close()
        raise GraderFault("the process that runs student code stopped")


_launchers: dict[str, Launcher] = {}


def launcher(may_be_unconfined: bool = False) -> Launcher:
    """Linux's own confinement where that is whole, and else the portable one."""
    best = native()
    if not best.unconfined or may_be_unconfined or os.environ.get("MINNE_SANDBOX") == "off":
        return best
    try:
        return portable()
    except (UserError, OSError) as reason:
        raise UserError(NO_CONFINEMENT, str(reason), WAYS_OUT) from None


def native() -> Launcher:
    """MINNE_SANDBOX=off, no-landlock or no-seccomp takes something away from it."""
    mode = os.environ.get("MINNE_SANDBOX", "") if sys.platform == "linux" else "off"
    return _kept(mode, Launcher if mode == "off" else partial(ConfiningLauncher, mode))


def portable() -> Launcher:
    return _kept("portable", PortableLauncher)


def _kept(name: str, make: Callable[[], Launcher]) -> Launcher:
    kept = _launchers.get(name)
    if kept and kept.usable and not kept.scratch.path.is_dir():
        kept.close()  # something has cleaned the temporary folder
    if not (kept and kept.usable):
        _launchers[name] = make()
    return _launchers[name]


@atexit.register
def close_launchers() -> None:
    while _launchers:
        _launchers.popitem()[1].close()


def _needed_to_start() -> dict[str, str]:
    names = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE")
    return {name: os.environ[name] for name in names if name in os.environ}


def _package_folders() -> list[Path]:
    # Not all of sys.path: it may hold the instructor's folder or an editable kit.
    return [Path(entry) for entry in sys.path if entry.endswith("-packages")]
