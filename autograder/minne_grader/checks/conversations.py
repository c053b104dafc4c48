"""Generated Swedish from lesson 4's table, and runs of calls on a memory that hears it."""

from collections import Counter
from collections.abc import Iterator

from minne_grader.checks.runs import Call, call, read
from minne_grader.checks.values import Values
from minne_lab.made_up import PROFILE, Form

OWNERS = ("", "min ", "mitt ", "mina ")


class Conversation:
    """With `is_awkward`, keys and values hold the table's own words, and marks inside a word."""

    def __init__(self, values: Values, is_awkward: bool = False) -> None:
        self.values = values
        self.keys = self._keys(is_awkward)
        self.fixed = values.rng.sample(PROFILE, values.pick([1, 2, 4]))
        self.said = self._values(is_awkward)
        self.topics = values.new_word.many(4)
        self.heard: Counter[int] = Counter()  # episodes by session

    def _keys(self, is_awkward: bool) -> list[str]:
        one, other = self.values.new_word.many(2)
        if not is_awkward:
            return [one, self.values.pick([other, f"{other} {one}"])]
        families = [
            [one, f"{one}ar", f"{other} {one}", f"{one} {other}"],
            [one, f"min{one}", f"mitt{one}", f"mina{one}"],
            [f"{one}är", f"är{one}", f"{one}är {other}", f"{one}min {other}"],
            [f"{one}namn", f"favoritfärg{one}", f"bor{one}", f"gillar{one}"],
            [f"{one}ö", f"{one}o", f"å{one}", f"{one} {other} {one}"],
            [f"{one}-{other}", f"{one}1", f"{one}2"],
        ]
        return self.values.in_turn(families)

    def _values(self, is_awkward: bool) -> list[str]:
        one, other, third, *_ = self.values.words
        plain = [one, other.title(), f"{third}ä {one.title()}"]
        if not is_awkward:
            return [*plain, f"{other} {third}"]
        left, right = self.values.new_word.many(2)
        families = [
            [f"{left}@{right}.se", "3.14", f"{left}-{right}", f"{left}'{right}", f"{left}/{right}"],
            [f"{one} och {other}", f"{one}, {other} och {third}", f"{one} {other} {third} {left}"],
            [f"{left}är", f"{left}är {one}", f"{left}inte", f"min {one}", f"en {one}", f"i{left}"],
            ["0", "4711", "007", "x", f"{left}7", f"ö{left}", left * 12],
            [f"{left}gillar", f"{left}och", f"men{left}", f"{one} {left}men", f"det{left}"],
        ]
        return [*plain[:2], *self.values.in_turn(families)]

    def form(self) -> Form:
        """One of the fixed four, or "X är Y" with any of its owners and question words."""
        values = self.values
        key = values.again("key", values.pick([*self.keys, *(form.key for form in self.fixed)]))
        general = key not in ("bor", "gillar")
        if key not in self.keys and not (general and values.chance(0.25)):
            return next(form for form in self.fixed if form.key == key)
        asked = f"{values.pick(['Vad', 'Vilken', 'Vilket'])} är {values.pick(OWNERS)}{key}?"
        return Form(key, f"{values.pick(OWNERS)}{key} är".capitalize(), asked)

    def statement(self) -> str:
        text = f"{self.form().statement} {self.values.pick(self.said)}"
        return self.values.any_case(text) + self.values.pick([".", ".", "!", ""])

    def other_talk(self) -> str:
        """It states nothing of the user, though it may look as if it did."""
        values = self.values
        who, what = values.pick(self.topics), values.pick(self.said[:2])
        talk = " ".join(values.rng.sample(self.topics, values.rng.randint(1, 3)))
        lookalikes = [
            f"Min {who} bor i {what}",
            f"{who.title()} gillar {what}",
            f"{who.title()}jag gillar {what}",
            f"Min systers favoritfärg är {what}",
            f"Hundens namn är {what}",
            f"Jag bor intill {what}",
            f"Min {self.keys[0]} och en {who}",
        ]
        return values.any_case(values.pick([talk, talk, values.pick(lookalikes)])) + "."

    def question(self) -> str:
        values = self.values
        topic = " ".join(values.rng.sample(self.topics, values.pick([1, 2])))
        others = [f"{topic}?", f"Var i en {topic}?", f"Vad är min {topic}?", "Var är jag?"]
        asked = self.form().question if values.chance(0.75) else values.pick(others)
        return values.any_case(asked if values.chance(0.7) else asked.rstrip("?"))

    def hear(self, text: str = "", session: int | None = None) -> Call:
        values = self.values
        session = values.session() if session is None else session
        text = text or (self.statement() if values.chance(0.7) else self.other_talk())
        self.heard[session] += 1
        return call("remember", session, text, values.moment())

    def probe(self, method: str) -> Call:
        """A call that changes nothing."""
        values = self.values
        if method == "answer":
            return call(method, values.again("question", self.question()))
        if method in ("recall", "search"):
            query = values.pick([*self.topics, *self.said[:2], self.keys[0]])
            return call(method, values.again("query", query), 50)
        return read(method)

    def calls(self, count: int, watch: str = "", **weights: float) -> Iterator[Call]:
        """The methods in any order. "swap" forgets a session, and hears as much as that held."""
        probes = [name for name in weights if name in ("answer", "recall", "search", "facts")]
        for method in self.values.methods(count, watch, **weights):
            if method == "remember":
                yield self.hear()
            elif method == "consolidate":
                yield call(method)
            elif method == "forget":
                self.heard.pop(session := self.values.any_session(), 0)
                yield call(method, session)
            elif method == "swap":
                yield from self._swap(self.probe(self.values.pick(probes)))
            else:
                yield self.probe(method)

    def _swap(self, probe: Call) -> Iterator[Call]:
        """A cache that goes by the number of episodes sees no change."""
        session = self.values.pick(list(self.heard) or self.values.sessions)
        settle = [] if probe.name in ("recall", "search") else [call("consolidate")]
        yield from [*settle, probe, call("forget", session)]
        for _ in range(self.heard.pop(session, 0)):
            yield self.hear()
        yield from [*settle, probe]
