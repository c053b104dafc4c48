"""The ways in which grading stops."""

from collections.abc import Callable
from functools import wraps
from typing import Any


class UserError(Exception):
    """Bad input from whoever runs the command. The message is one line and names the fix."""


class Refused(Exception):
    """One hand-in cannot be graded as it is. The others go on."""


class GraderFault(Exception):
    """The fault is ours, so the hand-in gets no score and the next run tries it again."""


def refusing_in_words(function: Callable[..., Any]) -> Callable[..., Any]:
    """For programs written against release 1, whose functions gave a refusal as a text."""

    @wraps(function)
    def as_released(*args: Any, **named: Any) -> Any:
        return str(given) if isinstance(given := function(*args, **named), Refused) else given

    return as_released
