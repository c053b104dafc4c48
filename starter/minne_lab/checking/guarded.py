"""Run a learner's code, and put what went wrong with it into plain words."""

import linecache
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType

CPU_SECONDS = 1.0
WALL_SECONDS = 5.0  # longer, so that a busy machine does not fail right code
LIBRARIES = (__file__.rpartition("checking")[0], os.__file__.rpartition("os.py")[0], "<frozen")

# What to try after the errors that beginners meet most, by a part of the error's text.
ADVICE = {
    "NameError": "Check the spelling, any `self.`, and that the cell which defines it has run.",
    "UnboundLocalError": "That name has no value yet. Set it earlier, or add `self.`.",
    "NoneType": "Something was None there. What should happen when nothing is found?",
    "KeyError": "The dict has no such key. Is it misspelt, or can it be absent?",
    "ZeroDivisionError": "What should happen when there is nothing to count or to rank?",
    "changed size during iteration": "Loop over a copy, or build a new dict.",
    "instances of 'dict' and 'dict'": "Dicts have no order. Say what to compare them by.",
    "can only concatenate str": "+ joins only strings. An f-string takes any value.",
}


class TimeUp(BaseException):
    """Not an Exception, so that the learner's `except Exception` lets it through."""


@contextmanager
def time_limit() -> Iterator[None]:
    """Cut off an endless loop. Windows and side threads have no alarm to do that with."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    cpu, wall = time.thread_time() + CPU_SECONDS, time.monotonic() + WALL_SECONDS

    def look_at_the_clock(*_: object) -> None:
        if time.thread_time() > cpu or time.monotonic() > wall:
            raise TimeUp

    handler = signal.signal(signal.SIGALRM, look_at_the_clock)
    timer = signal.setitimer(signal.ITIMER_REAL, 0.1, 0.1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


@contextmanager
def away_from_utc() -> Iterator[None]:
    """So that local time cannot pass for UTC, as it would on most servers."""
    zone, apply = os.environ.get("TZ"), getattr(time, "tzset", lambda: None)
    os.environ["TZ"] = "EST5"
    apply()
    try:
        yield
    finally:
        del os.environ["TZ"]
        os.environ.update({} if zone is None else {"TZ": zone})
        apply()


def is_stub(code: CodeType) -> bool:
    return code.co_names == ("NotImplementedError",)


def advice_on(error: BaseException) -> str:
    told = f"{type(error).__name__}: {error}"
    return next((advice for sign, advice in ADVICE.items() if sign in told), "")


def explain(error: BaseException) -> list[str]:
    """What happened, and the learner's own line where it did."""
    if isinstance(error, KeyboardInterrupt):
        raise error
    code, line = None, ""
    trace = error.__traceback__
    while trace:
        file = trace.tb_frame.f_code.co_filename
        if not file.startswith(LIBRARIES) and "site-packages" not in file:
            code, line = trace.tb_frame.f_code, linecache.getline(file, trace.tb_lineno or 0)
        trace = trace.tb_next
    if isinstance(error, NotImplementedError):
        if code is None:
            return ["An earlier step is missing: see what the set-up cell printed."]
        if is_stub(code):
            return [f"{code.co_name} is not written yet."]
        return [f"{code.co_name} still reaches `raise NotImplementedError()`. Remove that line."]
    what = f"{type(error).__name__}: {error}".removesuffix(": ")[:300]
    if isinstance(error, TimeUp):
        what = "Stopped, as it ran for too long. Is there a loop that never ends?"
    return [what, f"in {code.co_name}:  {line.strip()}"] if code and line else [what]
