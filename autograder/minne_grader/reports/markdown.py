"""Markdown as HTML that runs nothing and loads nothing."""

import html
import re

import mistune


class _Inert(mistune.HTMLRenderer):
    def link(self, text: str, url: str, title: str | None = None) -> str:
        return f"{text} ({html.escape(url)})"

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f"[a picture: {text}]"

    def heading(self, text: str, level: int, **_: object) -> str:
        return f"<p><b>{text}</b></p>\n"


_render = mistune.create_markdown(renderer=_Inert(escape=True), hard_wrap=True, plugins=["table"])


def rendered(text: str) -> str:
    try:
        return _on_one_line(str(_render(text)).strip())
    except RecursionError:
        return f"<pre>{as_text(text)}</pre>"


def as_text(text: str) -> str:
    return _on_one_line(html.escape(text))


def _on_one_line(page: str) -> str:
    """And without TeX's signs, since formgrader reads it as Markdown once more."""
    page = re.sub(r"[\0-\x08\x0b-\x1f]", "\ufffd", page)
    return re.sub(r"[\n$\\]", lambda sign: f"&#{ord(sign[0])};", page)
