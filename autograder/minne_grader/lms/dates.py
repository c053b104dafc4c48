"""Times as an LMS writes them for people, in any language."""

import re
from datetime import datetime
from functools import cache
from typing import Any

# A folder's name cannot hold the colon of "1:05 PM", so Brightspace writes "105 PM" or "105 p. m.".
CLOCK = re.compile(
    r"(?<=\s)(\d\d?)(?:[:_.h]| h )?(\d\d)(?:[:_.](\d\d))?(?: ([ap])\. ?m\.?)?(?=\D*$)"
)


def local_time(text: str) -> datetime | None:
    """None unless the text surely gives a year, a month, a day and a time of day."""
    text = CLOCK.sub(_with_colon, " ".join(text.split()))
    readings = [_parser(order).get_date_data(text) for order in ("DMY", "MDY")]
    times = {found.date_obj if found.period == "time" else None for found in readings}
    return times.pop() if len(times) == 1 else None


def _with_colon(clock: re.Match[str]) -> str:
    return ":".join(filter(None, clock.group(1, 2, 3))) + (f" {clock[4]}m" if clock[4] else "")


@cache
def _parser(order: str) -> Any:
    from dateparser.date import DateDataParser  # slow to import

    settings: Any = {"STRICT_PARSING": True, "RETURN_TIME_AS_PERIOD": True, "DATE_ORDER": order}
    return DateDataParser(settings=settings | {"PARSERS": ["absolute-time"]})
