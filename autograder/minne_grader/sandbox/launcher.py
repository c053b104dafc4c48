"""Start and end student processes, one at a time: forked and confined on Linux, else spawned."""

import atexit
import contextlib
import json
import os
import signal
import socket
import stat
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import IO

import psutil

from minne_grader import kit
from minne_grader.errors import GraderFault
from minne_grader.limits import FILE_SIZE, MB, Limits

FILES = "reading and writing files"
OTHERS = "the network, signals, new processes and files' permissions"
TRUNCATION = "emptying Python's own files"
START_SECONDS = 120


class Launcher:
    """Spawns plain processes. They have time and memory limits, and no confinement."""

    def __init__(self) -> None:
        self.unconfined: tuple[str, ...] = (FILES, OTHERS)
        self.folder = tempfile.TemporaryDirectory(prefix="minne-", ignore_cleanup_errors=True)
        self.scratch = Path(self.folder.name).resolve()
        self.usable = True

    def start(self, limits: Limits) -> tuple[int, socket.socket]:
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = self._python("guest", theirs)
        return self.process.pid, ours

    def end(self) -> None:
        """End the student process and all that it started."""
        with contextlib.suppress(psutil.Error, OSError):
            for child in psutil.Process(self.process.pid).children(recursive=True):
                child.kill()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.wait()

    def files(self, prefix: str) -> dict[str, bytes]:
        """The scratch folder's plain files whose names start so, up to FILE_SIZE in all."""
        found, room = {}, FILE_SIZE
        for path in sorted(self.scratch.glob(f"{prefix}*")):
            with contextlib.suppress(OSError):
                if stat.S_ISREG(path.lstat().st_mode):
                    with path.open("rb") as file:
                        found[path.name] = file.read(room)
                    room -= len(found[path.name])
        return found

    def close(self) -> None:
        self.usable = False
        with contextlib.suppress(OSError, RecursionError):
            self.folder.cleanup()

    def empty_scratch(self) -> None:
        try:
            for folder, folders, files in os.walk(self.scratch, topdown=False):
                for name in files:
                    Path(folder, name).unlink()
                for path in (Path(folder, name) for name in folders):
                    path.unlink() if path.is_symlink() else path.rmdir()
        except (OSError, RecursionError):
            self.close()  # the next student gets another folder

    def _python(
        self, module: str, channel: socket.socket, *args: str, log: IO[bytes] | None = None
    ) -> "subprocess.Popen[bytes]":
        paths = [kit.PACKAGE.parent, kit.LAB.parent, *_package_folders()]
        environment = {
            "PYTHONPATH": os.pathsep.join(dict.fromkeys(map(str, paths))),
            "PYTHONHASHSEED": "0",  # the order of a set must not change a mark
            "PYTHONIOENCODING": "utf-8:replace",
            "PYTHONUTF8": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
            "MALLOC_ARENA_MAX": "1",
            # Not UTC, so that local time is wrong. Windows too reads a name of three letters.
            "TZ": "JST-9",
        }
        environment |= dict.fromkeys(("HOME", "TMPDIR", "TEMP"), str(self.scratch))
        environment |= dict.fromkeys(("USER", "LOGNAME", "USERNAME"), "student")
        environment |= {"USERPROFILE": str(self.scratch), "LANG": "C.UTF-8"}
        for name in ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE"):  # needed to start
            if name in os.environ:
                environment[name] = os.environ[name]
        command = [sys.executable, "-sBm", f"minne_grader.sandbox.{module}", str(channel.fileno())]
        if sys.platform == "win32":
            # A virtual environment's python.exe only starts this one, whose id the socket needs.
            command[0] = getattr(sys, "_base_executable", sys.executable)
        process = subprocess.Popen(
            [*command, *args],
            cwd=self.scratch,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=log or subprocess.DEVNULL,
            pass_fds=() if sys.platform == "win32" else (channel.fileno(),),
            start_new_session=True,  # Ctrl-C must not look like a student's crash
        )
        assert process.stdin
        if sys.platform == "win32":
            process.stdin.write(channel.share(process.pid))
        process.stdin.close()
        return process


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
            self.warm = self._python("warm", theirs, json.dumps(setup), log=log)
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

    def start(self, limits: Limits) -> tuple[int, socket.socket]:
        ours, theirs = socket.socketpair()
        # The limit on CPU time only matters if the grader is killed and cannot end the process.
        sizes = [int(limits.memory_mb * MB), int(2 * limits.hand_in_seconds) + 10, FILE_SIZE]
        with theirs, contextlib.suppress(OSError):
            socket.send_fds(self.control, [json.dumps(sizes).encode()], [theirs.fileno()])
        return int(self._reply()), ours

    def end(self) -> None:
        with contextlib.suppress(OSError):
            self.control.send(b".")
        self._reply()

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


def launcher() -> Launcher:
    """This process's launcher. MINNE_SANDBOX=off, no-landlock or no-seccomp forces a weaker one."""
    mode = os.environ.get("MINNE_SANDBOX", "") if sys.platform == "linux" else "off"
    if mode not in _launchers or not _launchers[mode].usable:
        _launchers[mode] = Launcher() if mode == "off" else ConfiningLauncher(mode)
    return _launchers[mode]


@atexit.register
def close_launchers() -> None:
    while _launchers:
        _launchers.popitem()[1].close()


def _package_folders() -> list[Path]:
    # Not all of sys.path: it may hold the instructor's folder or an editable kit.
    return [Path(entry) for entry in sys.path if entry.endswith("-packages")]
