"""Find every piece of text that can still be reached from an object."""

import gc
import sys
from types import FunctionType, ModuleType
from typing import Any


def reachable_text(memory: Any) -> set[str]:
    """The strings behind a memory's attributes, its class's, and any cache on its methods."""
    found: set[str] = set()
    seen: dict[int, Any] = {}  # holds each object, so that no id is used twice
    todo = [memory, getattr(memory, "episodes", None), getattr(memory, "facts", None)]
    own_classes = type(memory).__mro__[:-1]
    while todo:
        item = todo.pop()
        if id(item) in seen:
            continue
        seen[id(item)] = item
        if isinstance(item, str):
            found.add(str(item))
        elif isinstance(item, bytes | bytearray):
            found.add(item.decode(errors="replace"))
        elif isinstance(item, type):
            todo += vars(item).values() if item in own_classes else ()
            todo += item.__bases__
        else:
            todo += _contents(item)
    return found


def _contents(item: Any) -> list[Any]:
    # Modules, a function's globals and loggers lead to the whole interpreter, not to this object.
    if isinstance(item, ModuleType) or type(item).__module__ == "logging":
        return []
    if isinstance(item, FunctionType):
        return [item.__closure__, item.__defaults__, item.__kwdefaults__, vars(item)]
    if isinstance(item, dict):  # the collector does not report string keys
        return [] if "__builtins__" in item else [*item, *gc.get_referents(item)]
    if "numpy" in sys.modules and isinstance(item, sys.modules["numpy"].ndarray):
        return [item.tolist()]
    return gc.get_referents(item)
