"""What student code gets in place of a lent object, which lives in the trusted process."""

import builtins
import threading
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from fractions import Fraction
from typing import Any

from minne_lab.checking.plain_data import plain


class Borrower:
    """Carries each use of a lent object across, and brings the reply back."""

    current: "Borrower"

    def __init__(self, exchange: Callable[[list[Any]], Any]) -> None:
        self.exchange, self.turn = exchange, threading.RLock()
        self.originals: dict[Any, Any] = {}  # by what crosses in their place
        Borrower.current = self

    def argument(self, lent: dict[str, Any]) -> Any:
        if "$function" in lent:
            return lambda *args: self.ask(lent["$function"], "", plain(args), {})
        return Handle if "$factory" in lent else _handle(*lent["$handle"])

    def use(self, target: int | None, name: str, args: Any, named: dict[str, Any]) -> Any:
        with self.turn:
            packed = args if args is None else [self._pack(value) for value in args]
            return self.ask(target, name, packed, {k: self._pack(v) for k, v in named.items()})

    def ask(self, *message: Any) -> Any:
        with self.turn:
            failed, value = self.exchange(["call", *message])
        if failed:
            raise getattr(builtins, failed)(value)
        return self._unpack(value) if message[1] not in ("make", "copy") else value

    def _pack(self, value: Any) -> Any:
        """A test may store any object. A token crosses in its place, and keeps its order."""
        if value is None or isinstance(value, str | int | float):
            return value
        if type(value).__module__ == "numpy" and not value.shape:
            return self._pack(value.item())
        if isinstance(value, Decimal | Fraction):
            token: Any = float(value)
        else:
            held = self.originals.items()
            equal = (t for t, one in held if type(one) is type(value) and (one == value) is True)
            order = value.isoformat() if isinstance(value, date) else len(self.originals)
            token = next(equal, f"\0{order}")
        self.originals[token] = value
        return token

    def _unpack(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._unpack(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._unpack(item) for item in value]
        return self.originals.get(value, value) if isinstance(value, str | float) else value


class Handle:
    """It has the lent object's public methods and attributes."""

    _number: int
    _is_method: dict[str, bool]

    def __init__(self) -> None:
        self._number, self._is_method = Borrower.current.ask(None, "make", [], {})

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle holds the object as it is now."""
        return _copy_of, (Borrower.current.ask(self._number, "copy", [], {})[0],)

    def __dir__(self) -> list[str]:
        return list(self._is_method)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._is_method:
            raise AttributeError(f"the object has no {name}", name=name)
        use = Borrower.current.use
        if self._is_method[name]:
            return lambda *args, **named: use(self._number, name, args, named)
        return use(self._number, name, None, {})


def _handle(number: int, is_method: dict[str, bool]) -> Handle:
    handle = Handle.__new__(Handle)
    handle._number, handle._is_method = number, is_method
    return handle


def _copy_of(number: int) -> Handle:
    return _handle(*Borrower.current.ask(number, "copy", [], {}))


# pickle looks this up, and the guest's own package cannot be imported.
_copy_of.__module__, _copy_of.__qualname__ = "builtins", "_minne_copy_of"
vars(builtins)["_minne_copy_of"] = _copy_of
