"""Run a learner's code, and put what went wrong with it into plain words."""

import _thread
import linecache
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any

CPU_SECONDS = 1.0
WALL_SECONDS = 5.0  # longer, so that a busy machine does not fail right code
TICK = 0.1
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

if sys.platform == "emscripten":
    sys.setrecursionlimit(1000)  # at the kernel's 3000, the browser's own stack runs out first


class TimeUp(BaseException):
    """Not an Exception, so that the learner's `except Exception` lets it through."""


_cpu_time = getattr(time, "thread_time", lambda: 0.0)  # a browser has only the wall clock


class Limit:
    def __init__(self) -> None:
        self.restart()

    def restart(self, cpu: float = 0, wall: float = 0) -> None:
        self.cpu = _cpu_time() + (cpu or CPU_SECONDS)
        self.wall = time.monotonic() + (wall or WALL_SECONDS)
        self.was_raised = False

    @property
    def is_over(self) -> bool:
        return _cpu_time() > self.cpu or time.monotonic() > self.wall


_limits: list[Limit] = []  # one may lie inside another, and both hold


def more_time() -> None:
    """Start the limit anew, before each of many calls."""
    if _limits:
        _limits[-1].restart()


@contextmanager
def time_limit() -> Iterator[Limit]:
    """Cut off an endless loop. A side thread cannot be interrupted, and so has no limit."""
    limit, tracer = Limit(), sys.gettrace()
    if threading.current_thread() is not threading.main_thread():
        yield limit
        return
    _limits.append(limit)
    try:
        with TICKS.get(sys.platform, _on_alarms)(_look_at_the_clock):
            yield limit
    finally:
        _limits.pop()
        if sys.gettrace() is not tracer:
            sys.settrace(tracer)


def _look_at_the_clock(_: object = None, frame: FrameType | None = None) -> None:
    is_importing = _is_importing_a_library(frame)  # slow the first time, and broken if cut off
    for limit in _limits:
        if is_importing:
            limit.restart()
        elif limit.is_over:
            if limit.was_raised and sys.platform != "emscripten":  # its next jump raises anyway
                _raise_in_any_handler(frame, limit)
            limit.was_raised = True
            raise TimeUp


def _raise_in_any_handler(frame: FrameType | None, limit: Limit) -> None:
    """A bare `except:` in a loop swallows TimeUp, so its own next line must raise it too."""

    def on_line(_: FrameType, event: str, __: object) -> Any:
        if event == "line" and limit.is_over:
            raise TimeUp
        return on_line

    while frame:
        if _is_learners(frame.f_code):
            frame.f_trace = on_line
            sys.settrace(lambda *_: None)
        frame = frame.f_back


@contextmanager
def _on_alarms(look: Callable[..., None]) -> Iterator[None]:
    handler = signal.signal(signal.SIGALRM, look)
    timer = signal.setitimer(signal.ITIMER_REAL, TICK, TICK)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


@contextmanager
def _on_nudges(look: Callable[..., None]) -> Iterator[None]:
    """Windows has no alarm, so a thread stands in for one. Nothing else sends SIGTERM there."""
    handler, done = signal.signal(signal.SIGTERM, look), threading.Event()

    def nudge() -> None:
        while not done.wait(TICK):
            _thread.interrupt_main(signal.SIGTERM)

    threading.Thread(target=nudge, daemon=True).start()
    try:
        yield
    finally:
        done.set()
        signal.signal(signal.SIGTERM, handler)


@contextmanager
def _on_jumps(look: Callable[..., object]) -> Iterator[None]:
    """A browser has neither alarms nor threads, so look at each loop and call of the learner's."""
    monitoring = vars(sys)["monitoring"]  # from Python 3.12
    events = monitoring.events.JUMP, monitoring.events.PY_START

    def on_event(code: CodeType, *_: object) -> object:
        if not _is_learners(code):
            return monitoring.DISABLE
        for limit in _limits:
            if limit.is_over:
                return look(None, sys._getframe(1))
        return None

    tool = next(id for id in range(6) if monitoring.get_tool(id) is None)
    monitoring.use_tool_id(tool, "minne")
    for event in events:
        monitoring.register_callback(tool, event, on_event)
    monitoring.set_events(tool, sum(events))
    try:
        yield
    finally:
        monitoring.set_events(tool, 0)
        monitoring.free_tool_id(tool)


TICKS = {"win32": _on_nudges, "emscripten": _on_jumps}


@contextmanager
def away_from_utc() -> Iterator[bool]:
    """Yields whether local time differs from UTC. Windows and browsers keep the zone they have."""
    if not hasattr(time, "tzset"):
        yield bool(time.localtime().tm_gmtoff)
        return
    zone, os.environ["TZ"] = os.environ.get("TZ"), "EST5"
    time.tzset()
    try:
        yield True
    finally:
        del os.environ["TZ"]
        os.environ.update({} if zone is None else {"TZ": zone})
        time.tzset()


def _is_importing_a_library(frame: FrameType | None) -> bool:
    # "<string>" is code that a library has generated, as for a dataclass.
    while frame and (not _is_learners(frame.f_code) or frame.f_code.co_filename == "<string>"):
        if frame.f_code.co_name == "_load_unlocked":  # where importlib runs a module it has found
            return True
        frame = frame.f_back
    return False


def _is_learners(code: CodeType) -> bool:
    return not code.co_filename.startswith(LIBRARIES) and "site-packages" not in code.co_filename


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
        if _is_learners(trace.tb_frame.f_code):
            code = trace.tb_frame.f_code
            line = linecache.getline(code.co_filename, trace.tb_lineno or 0)
        trace = trace.tb_next
    if isinstance(error, NotImplementedError):
        if code is None:
            return ["An earlier lesson is missing: see what the set-up cell printed."]
        if is_stub(code):
            return [f"{code.co_name} is not written yet."]
        return [f"{code.co_name} still reaches `raise NotImplementedError()`. Remove that line."]
    what = f"{type(error).__name__}: {error}".removesuffix(": ")[:300]
    if isinstance(error, TimeUp):
        what = "Stopped, as it ran for too long. Is there a loop that never ends?"
    return [what, f"in {code.co_name}:  {line.strip()}"] if code and line else [what]
