"""Draw an SVG card that a notebook can show, and describe it in words."""

from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from html import escape
from typing import ParamSpec

from minne_lab.checking.guarded import explain, time_limit

Arguments = ParamSpec("Arguments")

DRAWINGS: dict[str, Callable[..., "Picture"]] = {}
WIDTH = 500  # what a notebook has room for in a window 900 px wide
LETTER = 7.8  # the width of one letter of the monospace font

# The card brings its own background, so it is legible even where it misreads the theme.
STYLE = """
svg{--card:#fbfaf7;--ink:#1f2430;--dim:#5f6673;--edge:#c9ccd3;--blue:#17599f;--sky:#dbeafb;
--gold:#fde9a8;--mint:#d3f0dc;--green:#166b3a;--red:#b3261e}
@media(prefers-color-scheme:dark){svg{--card:#1d2129;--ink:#e9ebf0;--dim:#a4abb8;--edge:#4b5260;
--blue:#8fc1fa;--sky:#223c5c;--gold:#5c4a12;--mint:#1c4a30;--green:#7fdba2;--red:#ff9d94}}
text{font:13px Menlo,Consolas,'DejaVu Sans Mono',monospace;white-space:pre}
.title{font:600 16px system-ui,sans-serif}.label{font:13px system-ui,sans-serif}
.struck{text-decoration:line-through}
"""


@dataclass(frozen=True, repr=False)
class Picture:
    description: str
    svg: str = ""  # empty when there was nothing to draw

    def __repr__(self) -> str:
        return self.description

    def _repr_html_(self) -> str | None:
        if not self.svg:
            return None
        # An <img> keeps the styles to itself, and an untrusted notebook still shows its alt text.
        source = "data:image/svg+xml;base64," + b64encode(self.svg.encode()).decode()
        size = "width:100%;max-width:600px"
        return f'<img src="{source}" alt="{escape(self.description)}" style="{size}">'


class Canvas:
    def __init__(self, title: str) -> None:
        self.shapes: list[str] = []
        self.words = [title if title.endswith("?") else f"{title}."]
        self.text(16, 32, title, style="title")

    def text(
        self, x: float, y: float, text: str, colour: str = "ink", style: str = "", room: float = 0
    ) -> None:
        fits = int((room or WIDTH - 12 - x) / LETTER)
        if len(text) > fits and style not in ("title", "label"):
            text = text[: fits - 1] + "…"
        text = escape("".join(letter if letter.isprintable() else " " for letter in text))
        paint = f'class="{style}" style="fill:var(--{colour})"'
        self.shapes.append(f'<text x="{x:g}" y="{y:g}" {paint}>{text}</text>')

    def label(self, x: float, y: float, text: str, colour: str = "dim") -> None:
        self.text(x, y, text, colour, "label")

    def box(self, x: float, y: float, width: float, fill: str = "", height: float = 24) -> None:
        """A filled box, or with no fill a dashed outline."""
        outline = "fill:none;stroke:var(--dim);stroke-dasharray:4 3"
        place = f'x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="4"'
        self.shapes.append(f'<rect {place} style="{f"fill:var(--{fill})" if fill else outline}"/>')

    def chip(self, x: float, y: float, width: float, text: str, fill: str = "") -> None:
        """A box with a text in it, whose baseline is y."""
        self.box(x, y - 17, width, fill)
        self.text(x + 8, y, text, "ink" if fill else "dim", room=max(width - 10, 2 * LETTER))

    def line(self, path: str, colour: str = "edge", dashed: bool = False) -> None:
        paint = f"fill:none;stroke:var(--{colour});stroke-width:1.5;stroke-dasharray:{5 * dashed}"
        self.shapes.append(f'<path d="{path}" style="{paint}"/>')

    def picture(self, height: float) -> Picture:
        card = f'x="1" y="1" width="{WIDTH - 2}" height="{height - 2}" rx="10"'
        return Picture(
            "\n".join(self.words),
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            f'viewBox="0 0 {WIDTH} {height}"><style>{STYLE}</style>'
            f'<rect {card} style="fill:var(--card);stroke:var(--edge)"/>'
            f"{''.join(self.shapes)}</svg>",
        )


def drawing(draw: Callable[Arguments, Picture]) -> Callable[Arguments, Picture]:
    """Make a picture say what is missing, where the learner's code is unfinished or fails."""

    @wraps(draw)
    def guarded(*args: Arguments.args, **named: Arguments.kwargs) -> Picture:
        try:
            with time_limit():
                return draw(*args, **named)
        except BaseException as error:
            lines = ["No picture yet. Get the check above to pass first.", *explain(error)]
            return Picture("\n  ".join(lines))

    DRAWINGS[draw.__name__] = guarded
    return guarded
