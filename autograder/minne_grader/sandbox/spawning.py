"""Start a program whose standard input and output are one socket, and see that it ends."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import psutil

NEEDS_PIPES = sys.platform == "win32"  # a socket is no file there
# A virtual environment's python.exe only starts this one, whose time is the one to count.
PYTHON = getattr(sys, "_base_executable", "") if sys.platform == "win32" else sys.executable
# Ctrl-C must not look like a student's crash, and a closed terminal must not end the lifeline.
APART: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}


class Spawner:
    """One program at a time."""

    def __init__(self) -> None:
        command = [PYTHON, "-IS", str(Path(__file__).with_name("lifeline.py"))]
        quiet: Any = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        self.lifeline = subprocess.Popen(
            command, stdin=subprocess.PIPE, bufsize=0, **quiet, **APART
        )

    def start(self, command: list[str], folder: Path, variables: dict[str, str]) -> socket.socket:
        ours, theirs = socket.socketpair()
        end: Any = subprocess.PIPE if NEEDS_PIPES else theirs
        self.process = process = subprocess.Popen(
            command, 0, stdin=end, stdout=end, stderr=subprocess.DEVNULL, cwd=folder,
            env=variables, **APART,
        )  # fmt: skip
        self._tell_lifeline(process.pid)
        if process.stdin and process.stdout:
            _pump(theirs.recv, process.stdin.write, process.stdin)
            _pump(process.stdout.read, theirs.sendall, process.stdout, theirs)
        else:
            theirs.close()
        return ours

    def end(self) -> int:
        """End the program and all that it started. Returns its exit code."""
        with contextlib.suppress(psutil.Error, OSError):
            for child in psutil.Process(self.process.pid).children(recursive=True):
                child.kill()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self._tell_lifeline(0)  # before the id is free for another process
        return self.process.wait()

    def close(self) -> None:
        self.lifeline.communicate()

    def _tell_lifeline(self, pid: int) -> None:
        assert self.lifeline.stdin
        self.lifeline.stdin.write(f"{pid}\n".encode())


def _pump(
    read: Callable[[int], bytes], write: Callable[[bytes], Any], *ends: IO[bytes] | socket.socket
) -> None:
    def run() -> None:
        with contextlib.suppress(OSError, ValueError):
            while data := read(1 << 16):
                write(data)
        for end in ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR) if isinstance(end, socket.socket) else None
            end.close()

    threading.Thread(target=run, daemon=True).start()
