"""Lesson 4: Swedish consolidation."""

import re
from typing import Any

from minne.episodes import Memory as Base
from minne.episodes import tokenize
from minne.swedish import NEGATIONS, PRONOUNS, STOP_WORDS, clauses, is_plain_value


def fact_in(statement: str) -> tuple[str, str] | None:
    """The (key, value) that one statement gives, or None."""
    ### BEGIN SOLUTION
    statement = statement.strip(" .!")
    for key, opening in [
        ("namn", "jag heter"),
        ("gillar", "jag gillar"),
        ("bor", "jag bor i|nu bor jag i"),
    ]:
        if match := re.fullmatch(f"(?:{opening}) (.+)", statement, re.IGNORECASE):
            return key, match[1]
    # "X är Y" also covers "mitt namn är X" and "min favoritfärg är X".
    if match := re.fullmatch("(?:min |mitt |mina )?(.+?) är (.+)", statement, re.IGNORECASE):
        return match[1].lower(), match[2]
    return None
    ### END SOLUTION


def key_asked_by(question: str) -> str | None:
    """The key that a question asks for, or None."""
    ### BEGIN SOLUTION
    question = " ".join(question.lower().split()).strip(" ?.!")
    if match := re.fullmatch("(?:vad|vilken|vilket) är (?:min |mitt |mina )?(.+)", question):
        return match[1]
    return {"vad heter jag": "namn", "vad gillar jag": "gillar", "var bor jag": "bor"}.get(question)
    ### END SOLUTION


def claims_in(text: str) -> list[tuple[str, str, bool]]:
    """For the stretch task only: (key, value, denied) for each clause that claims something.

    `denied` is True where the clause says that it is not so.
    """
    ### BEGIN SOLUTION
    claims = []
    for clause in clauses(text):
        words = clause.split()
        affirmed = [word for word in words if word.lower() not in NEGATIONS]
        fact = fact_in(" ".join(affirmed))
        if fact is None or clause.endswith("?"):
            continue
        key, value = fact
        if key not in PRONOUNS and value.lower() not in PRONOUNS:
            claims.append((key, value, affirmed != words))
    return claims
    ### END SOLUTION


def still_true(texts: list[str], episodes: list[dict[str, Any]], asked: str | None) -> list[str]:
    """For the stretch task only: the texts that nothing later has replaced or denied."""
    ### BEGIN SOLUTION
    latest = {}  # for each key, the value that was stated last
    denials = set()  # each (key, value) that was denied, and not stated again since
    for episode in episodes:
        for key, value, denied in claims_in(episode["text"].lower()):
            if denied:
                denials.add((key, value))
            else:
                latest[key] = value
                denials.discard((key, value))

    def holds(key: str, value: str, denied: bool) -> bool:
        if denied:
            return (key, value) in denials
        return latest[key] == value and (key, value) not in denials

    true_texts, denying_texts = [], []
    for text in texts:
        claims = claims_in(text.lower())
        if all(holds(*claim) for claim in claims):
            true_texts.append(text)
            if any(denied and key == asked for key, _, denied in claims):
                denying_texts.append(text)
    # A denial of the very thing that was asked for says more than any other episode.
    return denying_texts or true_texts
    ### END SOLUTION


class Memory(Base):
    def consolidate(self) -> None:
        """Bring `self.facts` up to date with `self.episodes`."""
        ### BEGIN SOLUTION
        # Starting afresh means that the facts depend on the episodes and on nothing else.
        self.facts = {}
        for episode in self.episodes:
            source = {"session": episode["session"], "episode": episode["id"]}
            for key, value, denied in claims_in(episode["text"]):
                if not denied:
                    self.facts[key] = {"value": value, **source, "time": episode["time"]}
                elif key in self.facts and self.facts[key]["value"].lower() == value.lower():
                    del self.facts[key]
        # "Jag bor i Lund eller Umeå" (Lund or Umeå) replaces the old home, but names no new one.
        self.facts = {key: new for key, new in self.facts.items() if is_plain_value(new["value"])}
        ### END SOLUTION

    def answer(self, question: str) -> str:
        """The fact, or else the text of the best episode, or else "vet inte" (don't know)."""
        ### BEGIN SOLUTION
        key = key_asked_by(question)
        if key in self.facts:
            return str(self.facts[key]["value"])
        # "Min syster bor i Lund" shares a word with "Var bor jag?" and is no answer to it.
        if key in ("namn", "gillar", "favoritfärg", "bor"):
            return "vet inte"
        topic = " ".join(word for word in tokenize(question) if word not in STOP_WORDS)
        texts = [str(episode["text"]) for episode in self.recall(topic, k=len(self.episodes))]
        texts = still_true(texts, self.episodes, key)  # only the stretch task needs this line
        return texts[0] if texts else "vet inte"
        ### END SOLUTION
