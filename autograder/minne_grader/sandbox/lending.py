"""Lend trusted objects to student code, which gets handles to them and never their insides."""

import copy
import re
from collections.abc import Callable
from typing import Any

from minne_grader.sandbox.wire import text_of
from minne_lab.checking.code import Given, Own, builtin_kind
from minne_lab.checking.code import LentFunction as LentFunction

MAX_LENT = 500
MAX_CALLBACK = 10_000  # characters of arguments
MAX_TALK = 1000  # calls that are noted
NOW = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\.\d+[\w+:]*")  # no two runs agree on it

DATA = (str, int, float, list, dict, type(None))
Talk = list[tuple[str, str]]  # each call on a lent object, and its reply


class Lender:
    def __init__(self) -> None:
        self.lent: list[Any] = []
        self.factory: Callable[[], Any] | None = None
        self.talk: Talk = []

    def pack(self, argument: Any) -> Any:
        if isinstance(argument, DATA):
            return argument
        if isinstance(argument, Own):
            return {"$object": argument.number}
        if isinstance(argument, Given):
            return {"$given": [argument.thing.__module__, argument.thing.__name__, argument.args]}
        if callable(argument):
            self.factory = argument
            return {"$factory": True}
        if isinstance(argument, LentFunction):
            return {"$function": self._lend(argument)[0]}
        return {"$handle": self._lend(argument)}

    def call_back(self, message: list[Any]) -> tuple[str | None, Any]:
        """Student code calls a lent object. Returns an exception's name or None, and a value."""
        call, failed = repr(message), None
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
        if target is None and self.factory:
            return self._lend(self.factory())
        if isinstance(lent := self.lent[target], LentFunction):
            return lent.function(*args)
        if name == "copy":
            return self._lend(copy.deepcopy(lent))
        if name.startswith("_"):
            raise AttributeError(name)
        found = getattr(lent, name)
        return found if args is None else found(*args, **kwargs)

    def _lend(self, thing: Any) -> tuple[int, dict[str, bool]]:
        """Its number, and for each public name whether that is a method."""
        if len(self.lent) > MAX_LENT:
            raise MemoryError("too many objects")
        self.lent.append(thing)
        public = (name for name in dir(thing) if not name.startswith("_"))
        return len(self.lent) - 1, {n: callable(getattr(type(thing), n, None)) for n in public}


def part_on_a_reply(one: Talk, other: Talk) -> bool:
    """Whether the first difference between two runs is another reply to the same call."""
    for (call, reply), (other_call, other_reply) in zip(one, other, strict=False):
        if call != other_call or NOW.sub("", reply) != NOW.sub("", other_reply):
            return call == other_call
    return False
