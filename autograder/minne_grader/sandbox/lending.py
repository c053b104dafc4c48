"""Lend trusted objects to student code, which gets handles to them and never their insides."""

import copy
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from minne_grader.sandbox.guest import builtin_kind
from minne_grader.sandbox.wire import text_of
from minne_lab.steps import ATTRIBUTES, METHODS

MAX_LENT = 500
MAX_CALLBACK = 10_000  # characters of arguments
MAX_TALK = 1000  # calls that are noted
NOW = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d+[\w+:]*")  # no two runs agree on it

DATA = (str, int, float, list, dict, type(None))
Talk = list[tuple[str, str]]  # each call on a lent object, and its reply


@dataclass(frozen=True)
class LentFunction:
    """An argument that student code can call with plain data. It runs on the trusted side."""

    function: Callable[..., Any]


class Lender:
    def __init__(self) -> None:
        self.lent: list[Any] = []
        self.factory: Callable[[], Any] | None = None
        self.talk: Talk = []

    def pack(self, argument: Any) -> Any:
        if callable(argument):
            self.factory = argument
            return {"$factory": True}
        if isinstance(argument, DATA):
            return argument
        self.lent.append(argument)
        kind = "$function" if isinstance(argument, LentFunction) else "$handle"
        return {kind: len(self.lent) - 1}

    def call_back(self, message: list[Any]) -> tuple[str | None, Any]:
        """Student code calls a lent object. Returns an exception's name or None, and a value."""
        call, failed = text_of(message), None
        try:
            if len(call) > MAX_CALLBACK:
                raise ValueError("the arguments are too long")
            reply = text_of(value := self._result(*message[1:]))
        except Exception as error:
            failed, reply = builtin_kind(error), text_of(value := str(error)[:200])
        if len(self.talk) < MAX_TALK:
            self.talk.append((call, reply[:MAX_CALLBACK]))
        return failed, value

    def _result(self, target: Any, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
        if name == "copy" or (target is None and self.factory):
            self.lent.append(self._made(target))
            return len(self.lent) - 1
        if isinstance(lent := self.lent[target], LentFunction):
            return lent.function(*args)
        if name not in (*METHODS, *ATTRIBUTES):
            raise AttributeError(name)
        found = getattr(lent, name)
        return found if args is None else found(*args, **kwargs)

    def _made(self, original: int | None) -> Any:
        if len(self.lent) > MAX_LENT:
            raise MemoryError("too many objects")
        return (
            self.factory()
            if original is None and self.factory
            else copy.deepcopy(self.lent[original or 0])
        )
