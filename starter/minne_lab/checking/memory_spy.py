"""What the checks of steps 3 to 6 expect of a Memory."""

from typing import Any

from minne_lab.checking.trial import Spy, Trial, show


class MemorySpy(Spy):
    """A new Memory that has heard each of the texts in a session of its own: 1, 2, 3 ..."""

    def __init__(self, trial: Trial, *texts: str) -> None:
        trial.lines.clear()  # what an earlier memory did right is of no interest
        super().__init__(trial, "Memory")
        for session, text in enumerate(texts, 1):
            self.remember(session, text)

    def column(self, episodes: Any, field: str, of: str = "") -> list[Any]:
        shaped = isinstance(episodes, list)
        shaped = shaped and all(isinstance(item, dict) and field in item for item in episodes)
        self.trial.require(shaped, episodes, f"a list of dicts, each with {show(field)}", of)
        return [episode[field] for episode in episodes]

    def kept(self, field: str) -> list[Any]:
        return self.column(self.episodes, field, of="episodes")

    def expect_kept(self, field: str, expected: list[Any]) -> None:
        self.trial.expect(self.kept(field), expected, of=f"the {field} of each episode")

    def expect_recall(self, query: str, expected: list[Any], field: str = "text", **k: int) -> None:
        got = self.column(self.recall(query, **k), field)
        self.trial.expect(got, expected, of=f"the {field}s from {self.trial.lines.pop()}")

    def expect_fact(self, key: str, expected: Any, field: str = "value") -> None:
        facts = self.facts
        held = isinstance(facts, dict) and key in facts
        keys = list(facts or ())
        self.trial.require(held, keys, f"{show(key)} among them", of="the keys of facts")
        fact, source = facts[key], f"facts[{show(key)}]"
        shaped = isinstance(fact, dict) and field in fact
        self.trial.require(shaped, fact, f"a dict with {show(field)}", source)
        got = fact[field]
        same = str(got).lower() == expected.lower() if field == "value" else got == expected
        self.trial.require(same, got, show(expected), f"{source}[{show(field)}]")

    def expect_no_fact(self, key: str) -> None:
        self.trial.expect(self.facts.get(key), None, of=f"facts.get({show(key)})")

    def expect_answer(self, question: str, value: str, *rivals: str) -> None:
        reply = self.answer(question)
        wanted = show(value) + "".join(f" without {show(rival)}" for rival in rivals)
        self.trial.require(mentioned(reply, value, *rivals) == [value], reply, wanted)


def mentioned(reply: Any, *values: str) -> list[str]:
    """A rough match, which will do only because no value in these checks is part of another."""
    return [value for value in values if isinstance(reply, str) and value.lower() in reply.lower()]


def consolidated(trial: Trial, *texts: str) -> MemorySpy:
    memory = MemorySpy(trial, *texts)
    memory.consolidate()
    return memory
