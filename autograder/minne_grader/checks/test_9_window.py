"""Lesson 9's hidden checks."""

import re
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from minne.claims import MONTHS
from minne.window import WindowMemory
from minne_grader.checks.generating import generated
from minne_grader.checks.referees import EpisodeReferee
from minne_grader.checks.runs import Call, Demand, Seen, action, call, compare, exactly, read
from minne_grader.checks.values import Values
from minne_lab.checking.code import Given
from minne_lab.checking.memory_spy import column, fact_values
from minne_lab.checking.transcript import Mismatch, shown_briefly
from minne_lab.checking.trial import Remote, Trial
from minne_lab.steps import window as lesson

OTHER_SOURCES = ("web", "tool", "User", "user ", "", "superuser", "users", "assistant", "unknown")


def note_of_the_last(trial: Trial, memory: Remote) -> Any:
    episodes = memory.episodes
    return [memory.note_of(episodes[-1])] if episodes else []


class WindowReferee(EpisodeReferee):
    makes = "WindowMemory"
    right: WindowMemory

    def __init__(self) -> None:
        self.right = WindowMemory()

    @classmethod
    def make(cls, trial: Trial, label: str) -> Remote:
        return trial.new(cls.makes, label=label or "memory")

    def hear(self, *said: Any) -> None:
        self.right.hear(*said)

    def forget(self, session: int) -> None:
        self.right.forget(session)

    def consolidate(self) -> None:
        self.right.consolidate()

    def facts(self) -> Demand:
        """Once every episode is forgotten, no fact is left. Lesson 5 judges the rest."""
        if self.right.episodes:
            return lambda got, seen: None
        return exactly({}, fact_values)

    def compact(self, keep: int, summarise: Given) -> None:
        self.right.compact(keep, summarise.made())

    def trusted(self) -> Demand:
        texts = [episode["text"] for episode in self.right.trusted()]
        return exactly(texts, lambda got: column(got, "text"), "the texts from {}")

    def note_of_the_last(self) -> Demand:
        return _notes([self.right.note_of(episode) for episode in self.right.episodes[-1:]])

    def window(self, budget: int) -> Demand:
        return _notes(self.right.window(budget))

    def summaries(self) -> Demand:
        return _notes(self.right.summaries)

    def fact_at(self, key: str, day: str) -> Demand:
        return exactly(self.right.fact_at(key, day))


def _notes(notes: list[dict[str, Any]]) -> Demand:
    wanted = deepcopy(notes)
    texts = [_unescaped(note["text"]) for note in wanted]

    def demand(got: Any, seen: Seen) -> None:
        if [_unescaped(text) for text in column(got, "text")] != texts:
            raise Mismatch(column(got, "text"), shown_briefly(texts), "the texts from {}")
        known = seen.get("ids", {})
        if all(id in known for note in wanted for id in note["ids"]):
            ids = [[known[id] for id in note["ids"]] for note in wanted]
            if column(got, "ids") != ids:
                raise Mismatch(column(got, "ids"), shown_briefly(ids), "the ids from {}")

    return demand


def _unescaped(text: Any) -> Any:
    """The lesson allows json.dumps with ensure_ascii and without."""
    if not isinstance(text, str):
        return text
    return re.sub(r"\\u([0-9a-f]{4})", lambda found: chr(int(found[1], 16)), text)


def hear(values: Values, text: str, day: str = lesson.DAY, trusted: float = 0.6) -> Call:
    if values.chance(trusted):
        return call("hear", values.session(), text, day, "user")
    if values.chance(0.2):
        return call("remember", values.session(), text, day)
    return call("hear", values.session(), text, day, values.pick(OTHER_SOURCES))


def sources(values: Values) -> Iterator[Call]:
    """The same text comes from the user and from others, in the same session."""
    for _ in range(24):
        yield hear(values, values.again("text", values.text()), trusted=0.35)
        yield from [read("episodes"), action(note_of_the_last)]
        yield from [call("trusted")] if values.chance(0.4) else []
    yield call("trusted")


@generated("9.1", "any text from any source is trusted or quoted", after="3.1")
def test_many_sources(student: Trial) -> None:
    """A text may be empty, or hold quotes and line breaks."""
    compare(student, WindowReferee, sources, runs=3)


def windows(values: Values) -> Iterator[Call]:
    changes = {"hear": 7, "compact": values.in_turn([2, 5]), "forget": 1.2}
    probes = {"window": 4, "summaries": 1, "episodes": 1, "trusted": 0.5}
    for step, method in enumerate(values.methods(70, "summaries", **changes, **probes)):
        if step == 40 and values.number < 4:
            yield from [hear(values, values.word())] * values.gap()
        if method == "hear":
            text = values.sentence(values.some(values.words, 0, 4))
            yield hear(values, values.again("text", text), trusted=0.7)
        elif method == "compact":
            summarise = Given(values.pick([lesson.joined, lesson.joined, lesson.counted]))
            yield call(method, values.pick([0, 0, 1, 1, 2, 5, 50]), summarise)
        elif method == "forget":
            yield call(method, values.any_session())
        elif method == "window":
            yield call(method, values.again("budget", values.pick([0, 1, 3, 6, 9, 20, 999, 999])))
        else:
            yield call(method) if method == "trusted" else read(method)


def a_forgotten_fact(values: Values) -> Iterator[Call]:
    session = values.session()
    yield call("hear", session, f"Jag bor i {values.word()}.", lesson.DAY, "user")
    yield from [call("consolidate"), call("forget", session), read("facts")]


@generated("9.2", "the window is right through a long run of calls", after="3.1 5.1 9.1")
def test_many_windows(student: Trial) -> None:
    """After forget, a summary's other episodes are in no summary, and can be summed up again."""
    compare(student, WindowReferee, windows, runs=24)
    compare(student, WindowReferee, a_forgotten_fact)


def claims(values: Values) -> Iterator[Call]:
    one, other, third, *_ = (word.title() for word in values.words)
    said = values.in_turn([[one, other, third], [one, other, one.lower(), f"{one}s"]])
    months = values.rng.sample(MONTHS, 3)
    days = [f"2027-{MONTHS.index(month) + 1:02}-{day}" for month in months for day in ("01", "02")]
    weights = {"hear": 5, "compact": 0.3, "forget": 0.5, "fact_at": 5}
    for step, method in enumerate(values.methods(70, "fact_at", **weights)):
        if step == 40 and values.number < 4:
            yield from [hear(values, values.word())] * values.gap()
        if method == "hear":
            (new, old), when = values.rng.sample(said, 2), values.pick(months)
            changes = [
                f"I moved to {new} in {when}",
                f"I live in {new}",
                f"I joined {new} in {when}",
            ]
            others = [f"I meant {new}, not {old}"] * 2 + [f"Bo moved to {new}"]
            yield hear(values, values.pick(changes + others) + ".", values.pick(days), trusted=0.85)
        elif method == "compact":
            yield call(method, 0, lesson.JOINED)
        elif method == "forget":
            yield call(method, values.any_session())
        else:
            asked = values.pick(["city", "city", "job"]), values.pick([*days, "2028-01-01"])
            yield call(method, *values.again("asked", asked))


@generated("9.3", "the facts are right for any run of changes and corrections", "3.1 5.1 9.1 9.2")
def test_many_claims(student: Trial) -> None:
    """A value may come back, be corrected twice, or be held under two keys."""
    compare(student, WindowReferee, claims, runs=18)


@generated("9.4", "half of the questions count in another conversation too", after="9.1 9.3")
def test_another_conversation(student: Trial) -> None:
    """Its wording, its months and its values are other ones."""
    lesson.expect_the_goal(student, student.word())
