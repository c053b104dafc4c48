"""Mark Swedish as Swedish, so that a screen reader changes its voice."""

import re

from minne_lab.checking.glossary import ENGLISH

# The lessons' grammar words, and the glossary's words that are not English ones too.
WORDS = "jag min mitt mina inte vet vad var vilken vilket namn gillar bor heter minnet jobbat"
SWEDISH = {*WORDS.split(), *ENGLISH} - {
    "glass",
    "men",
    "till",
    "den",
    "en",
    "de",
    "er",
    "min",
    "var",
}
PLACES = ("malmö", "umeå")


def is_swedish(text: str) -> bool:
    words = set(re.findall(r"\w+", text.lower())) - {*PLACES}
    return bool(words & SWEDISH) or any(re.search("[åäö]", word) for word in words)


def marked(html: str) -> str:
    return f'<span lang="sv">{html}</span>' if is_swedish(html) else html


def with_quotes_marked(html: str) -> str:
    """The text is escaped already."""
    return re.sub(r"(&quot;|&#34;|`).+?\1", lambda quoted: marked(quoted[0]), html)


def in_markdown(text: str) -> str:
    """Whatever is Swedish in italics, in bold, in quotes or as code."""
    span = r'(?s:```.*?```)|(\*\*|\*|`|(?<![=\w])")(?=\S)(?:(?!\1)[^\n<|]){1,60}\1'

    def mark(found: re.Match[str]) -> str:
        is_english = re.search(r"\b(the|is|of|to|and|you|an?)\b", found[0])
        return found[0] if not found[1] or is_english else marked(found[0])

    return re.sub(span, mark, text)
