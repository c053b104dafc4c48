"""Turn a result into plain data, so that only its content is judged and never its `__eq__`."""

import dataclasses
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

MAX_DEPTH = 12
MAX_ITEMS = 100_000
SIMPLE = frozenset({str, int, type(None), float, bool})


def plain(value: Any, parents: tuple[int, ...] = ()) -> Any:
    """None, a bool, number or string, or lists and string-keyed dicts of those."""
    if type(value) in SIMPLE:
        return value
    if type(value) is dict and SIMPLE.issuperset(map(type, value.values())):
        return {str(key): item for key, item in value.items()}  # an episode or a fact, quickly
    for kind in (str, int, float):
        if isinstance(value, kind):
            return kind(value.__getnewargs__()[0])
    if id(value) in parents or len(parents) > MAX_DEPTH:
        return "..."
    parents = (*parents, id(value))
    if isinstance(value, dict):
        return {str(key): plain(item, parents) for key, item in value.items()}
    if isinstance(value, Fraction | Decimal):
        return float(value)
    if isinstance(value, date):
        return value.isoformat()
    if hasattr(value, "tolist") and not isinstance(value, Mapping):  # numpy
        return plain(value.tolist(), parents)
    fields = _fields(value)
    if fields is not None:
        return {str(key): plain(item, parents) for key, item in fields.items()}
    if isinstance(value, Iterable):
        return [plain(item, parents) for item in islice(value, MAX_ITEMS)]
    return {"object": type(value).__name__}


def _fields(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value, strict=False))
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "__dict__") and not isinstance(value, Iterable) and not callable(value):
        return {key: item for key, item in vars(value).items() if not key.startswith("_")}
    return None
