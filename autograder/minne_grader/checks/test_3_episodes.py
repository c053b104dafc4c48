"""Lesson 3's hidden checks."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace
from time import sleep
from typing import Literal

from minne_grader.checks.generating import generated
from minne_grader.checks.referees import EpisodeReferee
from minne_grader.checks.runs import Call, call, compare, read
from minne_grader.checks.values import ASCII_MARKS, JOINERS, MARKS, TYPED_MARKS, Values
from minne_lab.checking.memory_spy import MemorySpy
from minne_lab.checking.trial import Trial

ALL = 1000  # as k
PAUSE, MOST_PAUSES = 0.05, 30  # seconds, and how often to wait that long for a clock


def remember(values: Values, text: str) -> Call:
    return call("remember", values.session(), text, values.again("time", values.moment()))


def any_episodes(values: Values) -> Iterator[Call]:
    for method in values.methods(40, remember=12, episodes=1):
        if method == "remember":
            yield remember(values, values.again("text", values.text()))
        else:
            yield read("episodes")
    yield read("episodes")


def a_long_life(values: Values) -> Iterator[Call]:
    yield from [remember(values, "")] * 520
    yield read("episodes")


def expect_the_clock_to_move(memory: MemorySpy) -> None:
    """The notebook's check does not wait for a time in whole seconds. Only such code waits here."""
    trial = memory.trial
    memory.remember(1, "")
    first = memory.kept("time")[-1]
    if not re.search(r"\d\d:\d\d:\d\d(?![.,]\d)", str(first)):
        return
    for _ in range(MOST_PAUSES):
        with trial.summed_up():
            sleep(PAUSE)
            memory.remember(1, "")
            if memory.kept("time")[-1] != first:
                return
    trial.write(f"import time; time.sleep({PAUSE * MOST_PAUSES:g})")
    memory.remember(1, "")
    last = memory.kept("time")[-1]
    trial.require(last != first, False, "True", '{}[0]["time"] != {}[-1]["time"]')


@generated("3.1", "any number of episodes are kept as they were given")
def test_many_episodes(student: Trial) -> None:
    """A text may be empty, long or said before. Nothing of it is tidied, and the clock moves."""
    compare(student, EpisodeReferee, any_episodes, runs=3)
    compare(student, EpisodeReferee, a_long_life)
    expect_the_clock_to_move(MemorySpy(student))


def near_misses(values: Values) -> Iterator[Call]:
    """Two memories take turns, and each gets the questions that the other has just had."""
    words, owner = values.near_words(), ""
    for method in values.methods(36, remember=3, recall=2, episodes=0.2, switch=0.4):
        if method == "switch":
            owner = "" if owner else "other"
            continue
        one = read("episodes")
        if method == "remember":
            one = remember(values, values.wild_sentence(values.some(words, 0, 3)))
        elif method == "recall":
            query = values.again("query", values.wild_sentence(values.some(words, 1, 2)))
            one = call("recall", query, values.pick([0, 1, 2, 5, ALL]))
        yield replace(one, on=owner)


def each_word_alone(values: Values) -> Iterator[Call]:
    words = values.near_words()
    yield from (remember(values, word) for word in words)
    yield from (call("recall", word.upper(), ALL) for word in words)


def rankings(values: Values) -> Iterator[Call]:
    """Most episodes share no word with any query, so that no word that is asked for is common."""
    asked, others = values.new_word.many(4), values.new_word.many(6)
    for _ in range(4):
        for _ in range(8):
            shared = values.rng.sample(asked, values.pick([0, 0, 1, 1, 2, 3]))
            words = [*shared, *values.rng.sample(others, 3 - len(shared))]
            yield remember(values, values.sentence(values.rng.sample(words, 3)))
        query = values.sentence(values.rng.sample(asked, values.pick([1, 2, 3, 4])))
        yield from (call("recall", query, k) for k in (values.pick([1, 2, 4]), ALL))
    yield read("episodes")


def every_mark(values: Values) -> Iterator[Call]:
    """Each mark stands between two words: first in an episode, and then in a query."""
    one, other, *_ = values.words
    if values.number == 0:
        for start in range(0, len(MARKS), 40):
            marks = MARKS[start : start + 40]
            yield from (remember(values, f"{other}{mark}{one}{mark}") for mark in marks)
            yield call("recall", one, ALL)
            one = values.new_word()
        return
    words = {mark: values.new_word() for mark in ASCII_MARKS + TYPED_MARKS}
    yield from (remember(values, word) for word in words.values())
    yield call("recall", "".join(word + mark for mark, word in words.items()), ALL)


def joiners(values: Values) -> Iterator[Call]:
    """Whether a hyphen ends a word or is dropped, "e-post" shares a word with "e epost"."""
    for joiner in JOINERS:
        one, other = values.new_word.many(2)
        yield remember(values, f"{one}{joiner}{other}")
        yield call("recall", f"{one} {one}{other}", ALL)


def far_ends(values: Values) -> Iterator[Call]:
    """The match is the oldest episode, or the last word of a long text, or of a long query."""
    oldest, last, filler, unknown = values.new_word.many(4)
    yield remember(values, oldest)
    yield remember(values, f"{filler} " * 1100 + last)
    yield call("recall", f"{unknown} " * 70 + last, ALL)
    yield from [remember(values, filler)] * 260
    yield call("recall", oldest, 1)


@generated("3.2", "recall is right through a long run of calls", after="3.1")
def test_many_queries(student: Trial) -> None:
    """Any punctuation mark ends a word. Every episode that shares a word is a match."""
    compare(student, EpisodeReferee, each_word_alone, runs=4)
    compare(student, EpisodeReferee, near_misses, runs=4)
    compare(student, EpisodeReferee, rankings, runs=3)
    compare(student, EpisodeReferee, every_mark, runs=2)
    compare(student, EpisodeReferee, joiners)
    compare(student, EpisodeReferee, far_ends)


def accents(values: Values) -> Iterator[Call]:
    forms: list[tuple[Literal["NFC", "NFD"], Literal["NFC", "NFD"]]]
    forms = [("NFD", "NFC"), ("NFC", "NFD"), ("NFD", "NFD")]
    (said, asked), stem = values.in_turn(forms), values.word()
    words = [f"{stem}{letter}{end}" for letter in "éåäöea" for end in ("", "s")]
    for word in words:
        yield remember(values, unicodedata.normalize(said, values.sentence([word])))
    for word in words[:8] + words[-2:]:
        yield call("recall", unicodedata.normalize(asked, values.any_case(word)), ALL)
    yield read("episodes")


@generated("3.3", "either spelling of any accent finds the other", after="3.1 3.2")
def test_many_accents(student: Trial) -> None:
    """å, ä and ö can come decomposed too, and so can capitals."""
    compare(student, EpisodeReferee, accents, runs=3)
