"""What the checks expect of a Memory."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from minne_lab.checking.code import CodeError, File
from minne_lab.checking.transcript import Mismatch, show
from minne_lab.checking.trial import Planned, Trial
from minne_lab.made_up import COLOUR, HOME, LIKES, NAME, Form

FORMS = (COLOUR, HOME, LIKES, NAME)
VALUES = {
    "bor": "Lund Kiruna Visby",
    "gillar": "kaffe choklad glass",
    "favoritfärg": "blå grön gul",
    "namn": "Astrid Gustav Ingrid",
}


class MemorySpy:
    """A new Memory that has heard each of the texts in a session of its own: 1, 2, 3 ..."""

    def __init__(self, trial: Trial, *texts: str) -> None:
        trial.clear()
        trial.code.start_over()
        self.trial = trial
        self.open()
        self.remember_each(enumerate(texts, 1))

    def open(self) -> None:
        self.target = self.trial.new("Memory")

    def __getattr__(self, name: str) -> Any:
        return getattr(self.target, name)

    def remember_each(self, said: Iterable[Sequence[Any]]) -> None:
        self.trial.call_each(self.target, "remember", said)

    def tell(self, *texts: str, session: int = 1) -> None:
        said: list[Planned] = [(self.target, "remember", (session, text)) for text in texts]
        list(self.trial.run([*said, (self.target, "consolidate", ())]))

    def column(self, episodes: Any, field: str) -> list[Any]:
        return column(episodes, field)

    def kept(self, field: str) -> list[Any]:
        return self.column(self.episodes, field)

    def expect_kept(self, field: str, expected: list[Any]) -> None:
        self.trial.expect(self.kept(field), expected, of=f"the {field}s in {{}}")

    def found(self, query: str, field: str = "text", /, **k: int) -> list[Any]:
        return self.column(self.recall(query, **k), field)

    def expect_found(self, query: str, expected: list[Any], field: str = "text", **k: int) -> None:
        self.trial.expect(self.found(query, field, **k), expected, of=f"the {field}s from {{}}")

    def values(self) -> dict[str, str]:
        return fact_values(self.facts)

    def value_of(self, key: str) -> str:
        held = self.values()
        self.trial.require(key in held, list(held), f"{show(key)} among them", "the keys of {}")
        return held[key]

    def expect_fact(self, key: str, value: str, *rivals: str) -> None:
        """Anything else that clings to the value costs in a check of its own."""
        self.expect_mention(self.value_of(key), value, *rivals, of=f'{{}}[{show(key)}]["value"]')

    def expect_no_fact(self, key: str) -> None:
        part = f"the value of {show(key)} in {{}}, in lower case,"
        self.trial.expect(self.values().get(key), None, of=part)

    def expect_answer(self, question: str, value: str, *rivals: str) -> None:
        self.expect_mention(self.answer(question), value, *rivals)

    def expect_mention(self, got: Any, value: str, *rivals: str, of: str = "{}") -> None:
        found = mentioned(got, value, *rivals)
        without = "".join(f" without {show(rival)}" for rival in found[1:] if found[0] == value)
        self.trial.require(found == [value], got, show(value) + without, of)


class DiskSpy(MemorySpy):
    """The same in a file that no other check uses. Its `found` is what `search` finds."""

    def __init__(self, trial: Trial, *texts: str) -> None:
        self.path = trial.new_file()
        super().__init__(trial, *texts)

    def open(self) -> None:
        self.target = self.trial.new("DiskMemory", self.path, label="memory")

    def restart(self) -> None:
        self.trial.restart()
        self.open()

    def found(self, query: str, field: str = "text", /, **k: int) -> list[Any]:
        return self.column(self.search(query, **k), field)


# In a check, SQLite leaves deleted bytes in the file. Some builds do not, unless they are told to.
AS_IN_A_CHECK = 'memory.db.execute("PRAGMA secure_delete = OFF")  # as some SQLite builds have it'


def bytes_of(trial: Trial, path: File) -> bytes:
    """The file and its journals, as a crash would leave them. The memory cannot be used again."""
    trial.write(
        "from pathlib import Path",
        f'data = b"".join(file.read_bytes() for file in Path(folder).glob("{path}*"))',
    )
    data = b"".join(trial.files(path).values())
    trial.look("data", data)
    return data


def column(episodes: Any, field: str) -> list[Any]:
    if isinstance(episodes, list):
        with suppress(KeyError, TypeError):
            return [episode[field] for episode in episodes]
    raise Mismatch(episodes, f"a list of dicts, each with {show(field)}")


def fact_values(facts: Any) -> dict[str, str]:
    """Each fact's value in lower case, by key."""
    try:
        held = {key: fact["value"] for key, fact in facts.items()}
    except (AttributeError, KeyError, TypeError):
        raise Mismatch(facts, 'a dict of dicts, each with "value"') from None
    return {key: str(value).lower() for key, value in held.items() if value is not None}


def mentioned(reply: Any, *values: str) -> list[str]:
    """A rough match, which will do only because no value in these checks is part of another."""
    return [value for value in values if isinstance(reply, str) and value.lower() in reply.lower()]


def consolidated(trial: Trial, *texts: str) -> MemorySpy:
    memory = MemorySpy(trial)
    said: list[Planned] = [(memory.target, "remember", one) for one in enumerate(texts, 1)]
    list(trial.run([*said, (memory.target, "consolidate", ())]))
    return memory


def values_for(trial: Trial, form: Form) -> list[str]:
    return trial.words(VALUES[form.key])


def readable_forms(trial: Trial) -> list[Form]:
    """Two or more kinds of statement that this student can read: one bad pattern costs once."""
    if "forms" not in trial.shared:
        aside, found = Trial(trial.code, trial.seed, "forms"), []
        for form in FORMS:
            with suppress(CodeError, Mismatch):
                value = values_for(aside, form)[0]
                consolidated(aside, form.say(value)).expect_fact(form.key, value)
                found.append(form)
        trial.shared["forms"] = found if len(found) >= 2 else FORMS
    return list(trial.shared["forms"])
