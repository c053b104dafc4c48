"""The written answer, as formgrader is given it and as it is read back from that copy."""

import html

from minne_lab.reading import written
from minne_lab.reading.work import Work

BLANK = written.BLANK
# Formgrader renders Markdown and HTML unfiltered. Inside this, a student's text stays text.
OPENING, CLOSING = '<pre style="white-space: pre-wrap; word-break: normal">\n', "\n</pre>"


def written_answer(work: Work) -> str:
    parts = written.written_answer(work).removeprefix(OPENING).partition(CLOSING)
    is_copy = parts[1] and "<" not in parts[0]
    return html.unescape(parts[0]) + parts[2] if is_copy else written.written_answer(work)


def as_markdown(text: str) -> str:
    return OPENING + html.escape(text) + CLOSING if text else BLANK
