"""Let a learner speak their own language, through patterns that stand for lesson 4's."""

import re
from collections.abc import Mapping

QUESTION_MARKS = ("?", "？", "؟")
BLANK = re.compile(r"(?<![A-Za-zÀ-ɏ])[XY](?![A-Za-zÀ-ɏ])")  # also where words have no spaces


def problem_in(patterns: Mapping[str, str]) -> str:
    for own, swedish in patterns.items():
        blanks = BLANK.findall(own)
        if len(set(blanks)) < len(blanks) or set(blanks) != set(BLANK.findall(swedish)):
            return f'"{own}" and "{swedish}" must have the same blanks, X or Y, once each.'
    return ""


def in_swedish(message: str, patterns: Mapping[str, str]) -> str:
    """By the first pattern that fits. Case and closing punctuation do not matter."""
    for own, swedish in patterns.items():
        pieces = re.split(f"({BLANK.pattern})", _bare(own))
        pattern = "".join(f"(?P<{p}>.+?)" if p in ("X", "Y") else re.escape(p) for p in pieces)
        if found := re.fullmatch(pattern, _bare(message), re.IGNORECASE):
            return found.expand(BLANK.sub(r"\\g<\g<0>>", swedish.replace("\\", "")))
    return message


def begins_as_a_statement(message: str, patterns: Mapping[str, str]) -> bool:
    """Its first word starts one of the patterns for statements, and none of those for questions."""
    first = _first_word(message)
    alike = [swedish for own, swedish in patterns.items() if _first_word(own) == first]
    return bool(alike) and not any(swedish.rstrip().endswith(QUESTION_MARKS) for swedish in alike)


def _first_word(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())[:1]


def _bare(text: str) -> str:
    return " ".join(text.replace("’", "'").split()).strip(" .!?¿¡。？！")
