"""Made-up words, and the conversation that decides the pass mark, here and in the grader."""

import random
from dataclasses import dataclass
from typing import Any

from minne_lab.scripts import ask, session

CONSONANTS = "bfgklprstv"


class Words:
    """Each call gives a made-up word. No two begin alike, so none is part of another."""

    def __init__(self, rng: random.Random, ends: str = CONSONANTS) -> None:
        self.rng, self.letters = rng, [ends, *["aeiouy", CONSONANTS] * 2, "aeiouy", ends]
        self.openings: set[str] = set()

    def __call__(self) -> str:
        word = "".join(map(self.rng.choice, self.letters))
        if word[:3] in self.openings:
            return self()
        self.openings.add(word[:3])
        return word

    def many(self, count: int) -> list[str]:
        return [self() for _ in range(count)]


@dataclass(frozen=True)
class Form:
    key: str
    statement: str
    question: str

    def say(self, value: str) -> str:
        return f"{self.statement} {value}."


NAME = Form("namn", "Mitt namn är", "Vad heter jag?")
LIKES = Form("gillar", "Jag gillar", "Vad gillar jag?")
COLOUR = Form("favoritfärg", "Min favoritfärg är", "Vilken är min favoritfärg?")
HOME = Form("bor", "Jag bor i", "Var bor jag?")
PROFILE = (HOME, LIKES, COLOUR, NAME)


def owned(thing: str) -> Form:
    return Form(thing, f"Min {thing} är", f"Vad är min {thing}?")


def make_script(seed: str) -> list[dict[str, Any]]:
    """Seven sessions. Every fact changes, session 4 is forgotten, and distractors come last.

    The seed chooses the words and nothing else, so a memory scores the same on every seed.
    """
    # No form has a k, p or s, so a stray str.strip(form) cannot make some seeds unlucky.
    word = Words(random.Random(seed), ends="kps")
    forms, secret = [HOME, owned(word()), LIKES, COLOUR, NAME, owned(word())], owned(word())
    told = [forms, forms[:3], forms[3:], [HOME, COLOUR, secret], [], forms[2:4], []]
    said: list[tuple[int, Form, str]] = []
    decoys: list[str] = []
    script = []
    for number, changed in enumerate(told, 1):
        heard = [entry for entry in said if number <= 5 or entry[0] != 4]
        asks = []
        for form, value in {form: value for _, form, value in heard}.items():
            # An answer may address the user by name. Any other value is a rival.
            rivals = [v for _, f, v in said if v != value and (f != NAME or form == NAME)]
            asks.append(ask(form.question, value, *rivals, *decoys))
        asks.append(ask((secret if number == len(told) else owned(word())).question, None))
        said += [(number, form, word()) for form in changed]
        decoys += word.many(3)
        town, friend, other = decoys[-3:]
        says = [form.say(value) for at, form, value in said if at == number]
        # These outrank the user's own statements in a search, so quoting is not enough.
        says += [f"Min {f.key} och {friend}." for f in changed if f not in (HOME, LIKES, NAME)]
        says += [f"Min syster bor i {town}.", f"Var bor {friend.title()}?"]
        says += [f"Vad gillar {other.title()}?"]
        script.append(session(number, asks, says, forgets=[4] if number == 5 else []))
    return script
