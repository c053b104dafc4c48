"""The process that student processes fork from. It never sees a check, the seed or a hand-in."""

import contextlib
import gc
import json
import os
import signal
import socket
import sys
from pathlib import Path
from typing import Any

import psutil

from minne_grader.sandbox import confine, guest


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    setup = json.loads(sys.argv[2])
    guest.preload()
    own_size = psutil.Process().memory_info().vms
    calls = None if setup["mode"] == "no-seccomp" else confine.system_call_filter()
    packages, kit = ([Path(path) for path in setup[key]] for key in ("packages", "kit"))
    landlock = 0
    if setup["mode"] != "no-landlock":
        landlock = confine.restrict_files(Path.cwd(), packages, kit, Path(setup["lab"]))
    layer = confine.own_layer() if landlock else None
    # Half-confined, root could do much harm. Gradescope runs graders as root.
    as_nobody = not (landlock >= 3 and calls) and confine.can_leave_root(packages)
    gc.freeze()  # or each child's collector would touch, and so copy, every page
    has = {"landlock": landlock, "seccomp": calls is not None, "nobody": as_nobody}
    control.send(json.dumps(has).encode())
    while True:
        message, descriptors, _, _ = socket.recv_fds(control, 1024, 1)
        if not message:
            return
        memory, *limits = json.loads(message)
        if (pid := os.fork()) == 0:
            try:
                control.close()
                if as_nobody:
                    confine.leave_root()
                _become_guest(descriptors[0], [own_size + memory, *limits], layer, calls)
            finally:
                os._exit(1)
        os.close(descriptors[0])
        try:
            control.send(str(pid).encode())
            control.recv(1)  # "end it", or the grader is gone
        finally:
            for kill in (os.kill, os.killpg):
                with contextlib.suppress(ProcessLookupError):
                    kill(pid, signal.SIGKILL)
            _, status = os.waitpid(pid, 0)
        control.send(str(os.waitstatus_to_exitcode(status)).encode())


def _become_guest(descriptor: int, limits: list[int], layer: Any, load_filter: Any) -> None:
    os.setsid()
    confine.limit_resources(*limits)
    if layer:
        confine.enforce(layer)
    if load_filter:
        load_filter()
    guest.main(os.fdopen(descriptor, "rb"), os.fdopen(descriptor, "wb"))


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):
        main()
