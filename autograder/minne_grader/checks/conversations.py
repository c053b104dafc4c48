"""A student's memory and the reference, which hear the same generated Swedish."""

from typing import Any

from minne import Memory
from minne_grader.checks.generating import SESSIONS, any_case, moment
from minne_lab.checking.memory_spy import MemorySpy
from minne_lab.checking.transcript import show
from minne_lab.checking.trial import Trial
from minne_lab.made_up import NAME, PROFILE, Form


class Conversation:
    def __init__(self, trial: Trial, spy: type[MemorySpy] = MemorySpy) -> None:
        self.trial, self.rng, word = trial, trial.rng, trial.word
        self.own, self.right = spy(trial), Memory()
        things = {"": word(), "min ": f"{word()} {word()}", "mitt ": f"min{word()}ö"}
        self.forms = [*PROFILE]
        for owner, key in things.items():
            question = f"{self.rng.choice(['Vad', 'Vilken', 'Vilket'])} är {owner}{key}?"
            self.forms.append(Form(key, f"{owner}{key} är".capitalize(), question))
        self.values = {
            form: [word(), f"{word()}ä {word().title()}", word() + str(self.rng.randint(0, 999))]
            for form in self.forms
        }
        self.chatter = word.many(3)

    def both(self, method: str, *args: Any) -> None:
        getattr(self.own, method)(*args)
        getattr(self.right, method)(*args)

    def hear(self, text: str) -> None:
        self.both("remember", self.rng.choice(SESSIONS), text, moment(self.rng))

    def hear_anything(self) -> None:
        """A statement from lesson 4's table, or talk that states nothing of the user."""
        rng, other = self.rng, self.rng.choice(self.chatter)
        form = rng.choice(self.forms)
        stated = f"{form.statement} {rng.choice(self.values[form])}"
        text = rng.choice(
            [*[stated] * 6, other, f"{other} bor i {other}", f"{other} gillar {other}"]
        )
        self.hear(any_case(rng, text) + rng.choice([".", "!", ""]))

    def expect_facts(self) -> None:
        """Ids are the student's own, so a fact's episode is found by its place."""
        ids = dict(zip((e["id"] for e in self.right.episodes), self.own.kept("id"), strict=False))
        held, facts = self.own.values(), self.own.facts
        for key in (form.key for form in self.forms):
            fact, part = self.right.facts.get(key), f"{{}}.get({show(key)})"
            wanted = fact and fact | {"episode": ids.get(fact["episode"])}
            got = facts[key] | {"value": held[key]} if key in held else None
            if got and wanted:
                got = {field: got.get(field) for field in wanted}
                wanted["value"] = wanted["value"].lower()
            self.trial.expect(got, wanted, of=part)

    def expect_answers(self) -> None:
        for form in self.rng.sample(self.forms, 4):
            question = any_case(self.rng, form.question.rstrip("?")) + self.rng.choice(["?", ""])
            if fact := self.right.facts.get(form.key):
                # An answer may address the user by name.
                own = (v for f in self.forms if f != NAME or form == NAME for v in self.values[f])
                rivals = [value for value in own if value.lower() != fact["value"].lower()]
                self.own.expect_answer(question, fact["value"], *rivals)
            elif form not in PROFILE:  # for those, an episode about someone else is allowed too
                self.trial.expect(self.own.answer(question), "vet inte")
