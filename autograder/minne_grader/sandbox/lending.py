"""Lend trusted objects to student code, which gets handles to them and never their insides."""

import copy
import json
from collections.abc import Callable
from typing import Any

from minne_grader.sandbox.guest import builtin_kind
from minne_lab.steps import ATTRIBUTES, METHODS

MAX_LENT = 500
MAX_CALLBACK = 10_000  # characters of arguments


class Lender:
    def __init__(self) -> None:
        self.lent: list[Any] = []
        self.factory: Callable[[], Any] | None = None

    def pack(self, argument: Any) -> Any:
        if callable(argument):
            self.factory = argument
            return {"$factory": True}
        if isinstance(argument, str | int | float | list | dict | None):
            return argument
        self.lent.append(argument)
        return {"$handle": len(self.lent) - 1}

    def call_back(self, message: list[Any]) -> tuple[str | None, Any]:
        """Student code calls a lent object. Returns an exception's name or None, and a value."""
        try:
            _, target, name, args, kwargs = message
            if len(json.dumps(message)) > MAX_CALLBACK:
                raise ValueError("the arguments are too long")
            if name == "copy" or (target is None and self.factory):
                self.lent.append(self._made(target))
                return None, len(self.lent) - 1
            if name not in (*METHODS, *ATTRIBUTES):
                raise AttributeError(name)
            found = getattr(self.lent[target], name)
            value = found if args is None else found(*args, **kwargs)
            return None, json.loads(json.dumps(value))
        except Exception as error:
            return builtin_kind(error), str(error)[:200]

    def _made(self, original: int | None) -> Any:
        if len(self.lent) > MAX_LENT:
            raise MemoryError("too many objects")
        return (
            self.factory()
            if original is None and self.factory
            else copy.deepcopy(self.lent[original or 0])
        )
