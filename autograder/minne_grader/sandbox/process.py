"""One student process, seen from the trusted side: send, wait within the limits, receive."""

import signal
import socket
import struct
import sys
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import psutil

from minne_grader.errors import GraderFault
from minne_grader.limits import MB, REPLY_SIZE, SCRATCH_SIZE, Limits
from minne_grader.sandbox.launcher import START_SECONDS, Launcher
from minne_grader.sandbox.wire import line_of, message_in

POLL = 0.02
STALL_SECONDS = 600  # neither running nor asleep for this long: the machine is at fault
DYING_SECONDS = 1  # for which a process may outlast its connection
OVERFULL = f"put more than {SCRATCH_SIZE // MB} MB into its folder"
# Confined code can send no signal. These come from a machine that is short of memory, or a person.
FROM_OUTSIDE = ("SIGKILL", "SIGTERM")


class Stopped(Exception):
    """The process is gone. The message completes a sentence that starts with the call's name."""


class Clock:
    """Counts the time that the student's code computes or sleeps, not its wait for a core."""

    spent = 0.0

    def __init__(self, process: psutil.Process, memory: float, slowness: float) -> None:
        self.process, self.memory, self.slowness = process, memory, slowness
        self.started = self.checked = time.monotonic()
        self.first_cpu: float | None = None
        self.cpu = self.asleep = 0.0
        self.idle: float | None = None

    def tick(self, waited: bool) -> None:
        now = time.monotonic()
        elapsed, self.checked = now - self.checked, now
        try:
            with self.process.oneshot():
                times, status = self.process.cpu_times(), self.process.status()
                resident = self.process.memory_info().rss
        except psutil.Error:
            raise ConnectionError from None
        # Our own time counts too, since a student's test can keep us busy with calls.
        total = times.user + times.system + time.thread_time()
        self.first_cpu = total if self.first_cpu is None else self.first_cpu
        stood_still = total - self.first_cpu - self.cpu < POLL / 10
        self.cpu = total - self.first_cpu
        if waited and stood_still and self._could_have_run(status, elapsed):
            self.asleep += min(elapsed, 2 * POLL)
        self.spent = max(self.cpu / self.slowness, self.asleep)
        if resident > self.memory:
            raise Stopped("used too much memory")
        if now - self.started > STALL_SECONDS + 20 * self.spent:
            raise GraderFault("the machine was too busy to run the hand-in")

    def _could_have_run(self, status: str, elapsed: float) -> bool:
        """Only Linux says whether a process is asleep. Elsewhere, an idle core shows it."""
        if sys.platform == "linux":
            return status in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED)
        before, self.idle = self.idle, psutil.cpu_times().idle
        return before is not None and self.idle - before > elapsed / 2


class Process:
    def __init__(self, limits: Limits, launcher: Launcher) -> None:
        self.launcher = launcher
        pid, self.channel = self.launcher.start(limits)
        self.room = bytearray(1 << 16)
        self.lines, self.unfinished = deque[bytes](), b""
        self.spent = 0.0  # by the request that runs, or else the last one
        self.ended_first = False  # before we ended it
        try:
            self.channel.settimeout(START_SECONDS)
            if not self.channel.recv(1024):
                raise OSError("it ended at once")
            self.process = psutil.Process(pid)
            self.memory = self.process.memory_info().rss + limits.memory_mb * MB
        except (OSError, psutil.Error) as error:
            self.end()
            raise GraderFault(f"a process for student code did not start: {error}") from None
        _wait_briefly(self.channel)

    def end(self) -> None:
        self.channel.close()
        code = self.launcher.end()
        if self.ended_first and not self.launcher.unconfined:
            for name in FROM_OUTSIDE:
                if -code == getattr(signal, name, None):
                    raise GraderFault(f"the machine ended the student's process with {name}")

    def request(
        self, message: list[Any], seconds: Callable[[], float], aside: Callable[[list[Any]], Any]
    ) -> tuple[str, Any]:
        """Send a message, and return its reply. `aside` answers what is sent in the meantime."""
        clock = Clock(self.process, self.memory, self.launcher.slowness)
        outgoing, received = line_of(message), 0
        last_reply = clock.started
        self.spent = 0.0
        try:
            while True:
                waited = False
                try:
                    if outgoing:
                        outgoing = outgoing[self.channel.send(outgoing) :]
                    if not (outgoing or self.lines):
                        received += self._read()
                except (TimeoutError, BlockingIOError):
                    waited = True
                has_reply = bool(self.lines) and not outgoing
                # What a long call has written must be seen now, or the next one gets the blame.
                ends_long_wait = has_reply and time.monotonic() - last_reply >= POLL
                if self.launcher.scratch.is_overfull(at_once=ends_long_wait):
                    raise Stopped(OVERFULL)
                if has_reply:
                    reply = _decode(self.lines.popleft())
                    if reply[0] in ("done", "raised") and len(reply) == 2:
                        return reply[0], reply[1]
                    outgoing = line_of(aside(reply))
                    last_reply = time.monotonic()
                if received > REPLY_SIZE:
                    raise Stopped(f"sent more than {REPLY_SIZE // MB} MB of data")
                # Nearly every call is over before the first poll, and then no time is measured.
                if time.monotonic() - clock.checked >= POLL:
                    clock.tick(waited)
                    self.spent = clock.spent
                    if clock.spent > seconds():
                        raise Stopped("did not finish in time")
        except ConnectionError:
            self.ended_first = self._dies()
            raise Stopped("ended the Python process") from None
        finally:
            self.spent = clock.spent

    def _dies(self) -> bool:
        """Whether the process is gone, and has not just closed its connection."""
        deadline = time.monotonic() + DYING_SECONDS
        try:
            while self.process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    return False
                time.sleep(POLL / 10)
        except psutil.NoSuchProcess:
            pass
        return True

    def _read(self) -> int:
        if not (size := self.channel.recv_into(self.room)):
            raise ConnectionError
        self.lines += (self.unfinished + self.room[:size]).split(b"\n")
        self.unfinished = self.lines.pop()
        return size


def _wait_briefly(channel: socket.socket) -> None:
    """Python's own time-out costs a second system call for each read and write."""
    if sys.platform == "linux":
        channel.settimeout(None)
        for option in (socket.SO_RCVTIMEO, socket.SO_SNDTIMEO):
            channel.setsockopt(socket.SOL_SOCKET, option, struct.pack("ll", 0, int(POLL * 1e6)))
    else:
        channel.settimeout(POLL)


def _decode(line: bytes) -> list[Any]:
    message = message_in(line)
    if not (isinstance(message, list) and message):
        raise Stopped("disturbed the connection to the grader")
    return message
