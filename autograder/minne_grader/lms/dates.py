"""Times as an LMS writes them for people, in any language."""

import re
from datetime import datetime
from functools import lru_cache
from typing import Any

# A folder's name cannot hold the colon of "1:05 PM", and some languages write 13.05 or 13h05.
CLOCK = re.compile(r"(?<=\s)(\d\d?)(?:[:_.h]| h )?(\d\d)(?:[:_.](\d\d))?(?=\D*$)")
YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")


def local_time(text: str) -> datetime | None:
    """None unless the text surely gives a year, a month, a day and a time of day."""
    text = re.sub(r"(?i)\b([ap])\. ?m\b\.?", r"\1m", " ".join(text.split()))
    clock = CLOCK.search(text)
    if not clock or not YEAR.search(text, endpos=clock.start()):
        return None
    text = text[: clock.start()] + ":".join(filter(None, clock.groups())) + text[clock.end() :]
    # Words that no language has cost a try in every language, so try them once for all dates.
    if not _parsed(re.sub(r"(?<!\d)\d\d?(?!\d)", "11", text), "DMY"):
        return None
    readings = {_parsed(text, order) for order in (["YMD"] if YEAR.match(text) else ["DMY", "MDY"])}
    return readings.pop() if len(readings) == 1 else None


@lru_cache(maxsize=4096)
def _parsed(text: str, order: str) -> datetime | None:
    import dateparser  # slow to import

    settings: Any = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"], "DATE_ORDER": order}
    return dateparser.parse(text, settings=settings)
