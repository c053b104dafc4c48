"""Show a result as a card in a notebook, and as plain text anywhere else.

Jupyter strips style sheets from a reopened notebook, so every style is inline. Text keeps the
theme's own colour on a see-through tint, and each colour comes with a sign and a word.
"""

import os
import re
import sys
from collections.abc import Iterable
from html import escape

from minne_lab.display.language import with_quotes_marked

GREEN, RED, AMBER, GREY, BLUE = "27,122,62", "192,44,36", "150,94,0", "100,108,120", "32,104,184"
LOOKS = {
    "passed": ("✓", GREEN),
    "written": ("✓", GREEN),
    "failed": ("✗", RED),
    "blocked": ("!", AMBER),
    "not run": ("!", AMBER),
}
MONOSPACE = "font-family:Menlo,Consolas,monospace;font-size:13px;white-space:pre-wrap"


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return bool(ipython and ipython.get_ipython()) and "NBGRADER_EXECUTION" not in os.environ


def present(text: str, html: str) -> None:
    if in_notebook():
        from IPython.display import display

        display({"text/plain": text, "text/html": html}, raw=True)
    else:
        print(text)


def card(colour: str, *parts: str) -> str:
    """The parts are HTML. The class keeps two dollar signs from being set as a formula."""
    style = (
        f"border-left:5px solid rgb({colour});background-color:rgba({colour},0.1);"
        "border-radius:4px;padding:8px 12px;max-width:720px;line-height:1.5;font-size:14px"
    )
    return f'<div class="mathjax_ignore" style="{style}">{"".join(parts)}</div>'


def colour_of(state: str) -> str:
    return LOOKS.get(state, ("", GREY))[1]


def badge(state: str, label: str = "") -> str:
    sign, colour = LOOKS.get(state, ("○", GREY))
    style = f"background-color:rgb({colour});color:#fff;border-radius:4px;padding:1px 7px"
    return f'<b style="{style};white-space:nowrap">{sign} {escape(label or state)}</b>'


def row(*parts: str) -> str:
    """A line of HTML."""
    return f'<div style="margin:3px 0">{" ".join(parts)}</div>'


def headline(*parts: str) -> str:
    """A screen reader reads it out as it appears."""
    return f'<div role="alert">{row(*parts)}</div>'


def prose(*lines: str) -> str:
    html = (with_quotes_marked(escape(line)) for line in lines)
    return "".join(row(re.sub("`(.+?)`", r"<code>\1</code>", line)) for line in html)


def bold(text: str) -> str:
    return f"<b>{escape(text)}</b>"


def transcript(lines: Iterable[str]) -> str:
    """Calls and results. A long line wraps, and hangs under its own start."""
    style = f"{MONOSPACE};padding-left:2em;text-indent:-2em"
    html = (with_quotes_marked(escape(line)) for line in lines)
    return row(*(f'<div style="{style}">{line}</div>' for line in html))


def folded(summary: str, html: str, is_open: bool = False) -> str:
    heading = f'<summary style="cursor:pointer;margin:4px 0">{summary}</summary>'
    return f"<details{' open' * is_open}>{heading}{html}</details>"
