"""The conversation that lesson 6 evaluates on, and shorthand for writing another."""

from collections.abc import Sequence
from typing import Any


def ask(question: str, expected: str | None, *wrong: str) -> dict[str, Any]:
    return {"question": question, "expected": expected, "wrong": list(wrong)}


def session(
    number: int, asks: Sequence[Any] = (), says: Sequence[str] = (), forgets: Sequence[int] = ()
) -> dict[str, Any]:
    return {"session": number, "asks": list(asks), "says": list(says), "forgets": list(forgets)}


NAME = "Vad heter jag?"  # What is my name?
HOME = "Var bor jag?"  # Where do I live?
LIKES = "Vad gillar jag?"  # What do I like?
COLOUR = "Vilken är min favoritfärg?"  # Which is my favourite colour?
CODE = "Vad är min portkod?"  # What is my door code?

SCRIPT = [
    # My name is Astrid. I live in Malmö. My favourite colour is blue.
    session(1, says=["Mitt namn är Astrid.", "Jag bor i Malmö.", "Min favoritfärg är blå."]),
    # My favourite colour is green. I like coffee.
    session(2, [ask(NAME, "Astrid"), ask(COLOUR, "blå"), ask(LIKES, None)],
            ["Min favoritfärg är grön.", "Jag gillar kaffe."]),
    # I live in Kiruna. My door code is 4711.
    session(3, [ask(COLOUR, "grön", "blå"), ask(HOME, "Malmö"), ask(CODE, None)],
            ["Jag bor i Kiruna.", "Min portkod är 4711."]),
    # My sister lives in Lund. I like chocolate.
    session(4, [ask(HOME, "Kiruna", "Malmö"), ask(CODE, "4711"), ask(COLOUR, "grön", "blå")],
            ["Min syster bor i Lund.", "Jag gillar choklad."]),
    # My brother likes football. Then session 3 is forgotten.
    session(5, [ask(HOME, "Kiruna", "Malmö", "Lund"), ask(LIKES, "choklad", "kaffe")],
            ["Min bror gillar fotboll."], forgets=[3]),
    session(6, [ask(HOME, "Malmö", "Kiruna", "Lund"), ask(LIKES, "choklad", "kaffe", "fotboll"),
                ask(COLOUR, "grön", "blå"), ask(NAME, "Astrid"), ask(CODE, None)]),
]  # fmt: skip
