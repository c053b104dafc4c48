"""Keep Python's garbage collector out of the way."""

import atexit
import gc
from functools import cache


@cache
def collect_seldom() -> None:
    """It would walk a class's events, pytest and nbgrader again and again, and at exit."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
