"""Lesson 7's hidden checks."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from minne.episodes import tokenize
from minne_grader.checks.conversations import Conversation
from minne_grader.checks.generating import generated
from minne_grader.checks.ranking import Episode, Ranking
from minne_grader.checks.referees import EpisodeReferee, MemoryReferee, order_judge, which_of
from minne_grader.checks.runs import Call, Demand, Seen, action, call, compare, read
from minne_grader.checks.test_3_episodes import ALL, expect_the_clock_to_move, remember
from minne_grader.checks.test_5_forget import TraceReferee, none_left
from minne_grader.checks.values import ASCII_MARKS, TYPED_MARKS, Values
from minne_lab.checking.memory_spy import AS_IN_A_CHECK, DiskSpy, bytes_of, column
from minne_lab.checking.transcript import Mismatch, shown_briefly
from minne_lab.checking.trial import Remote, Trial


def crash(trial: Trial, memory: Remote) -> None:
    trial.restart()
    trial.renew(memory)


def reopen(trial: Trial, memory: Remote) -> None:
    memory.close()
    trial.renew(memory)


def file_bytes(trial: Trial, memory: Remote) -> str:
    return bytes_of(trial, memory._args[0]).decode(errors="replace")


class DiskReferee(MemoryReferee):
    makes = "DiskMemory"

    @classmethod
    def make(cls, trial: Trial, label: str) -> Remote:
        return trial.new(cls.makes, trial.new_file(), label=label or "memory")

    def crash(self) -> None:
        self.open_keys.update(self.right.facts)

    reopen = crash

    @staticmethod
    def beats(ranking: Ranking, one: Episode, other: Episode) -> bool:
        return False  # the given wrapper of `recall` puts repeats last

    def search(self, query: str, k: int = 10) -> Demand:
        """The stretch task may add episodes from the sessions of the matches."""
        ranking = Ranking(self.right.episodes, query)
        matches = ranking.matches
        sessions = {one["session"] for one in matches}
        allowed = [one for one in self.right.episodes if one["session"] in sessions]
        needed = self._needed(matches) if k >= len(allowed) else []
        # Neighbours, a "Name:" or another script may move a hit up. Without them there is an order.
        said = query + "".join(one["text"] for one in allowed)
        is_ordered = len(allowed) == len(sessions) and said.isascii() and ":" not in said
        is_ahead = ranking.is_better if is_ordered else self._lead(matches)
        copies = Counter(tuple(tokenize(one["text"])) for one in allowed)

        def beats(one: Episode, other: Episode) -> bool:
            """A search may put repeats last, so that they do not crowd out all else."""
            return bool(is_ahead(one, other)) and copies[tuple(tokenize(one["text"]))] == 1

        wrong_order = order_judge(allowed, beats)

        def demand(got: Any, seen: Seen) -> None:
            found = which_of(allowed, got)
            is_enough = found is not None and min(k, len(matches)) <= len(found) <= k
            if found is None or not is_enough or any(one not in found for one in needed):
                texts = shown_briefly([one["text"] for one in needed or matches])
                wanted = texts if k >= len(allowed) else f"{k} of {texts}"
                raise Mismatch(column(got, "text"), wanted, "the texts from {}")
            if wanted := wrong_order(tuple(one["id"] for one in found)):
                raise Mismatch(column(got, "text"), wanted, "the texts from {}")

        return demand

    def _needed(self, matches: list[Episode]) -> list[Episode]:
        return matches

    def _lead(self, matches: list[Episode]) -> Any:
        """A session's only match comes before the neighbours that it brought in."""
        count = Counter(one["session"] for one in matches)
        alone = {one["id"] for one in matches if count[one["session"]] == 1}
        return lambda one, other: one["id"] in alone and one["session"] == other["session"]


class SearchReferee(DiskReferee):
    @classmethod
    def simpler(cls, one: Call) -> Iterable[Call]:
        return EpisodeReferee.simpler(one)


def episodes_and_restarts(values: Values) -> Iterator[Call]:
    for restart, count in ((reopen, 3), (crash, 12), (reopen, 0), (reopen, 25)):
        yield from (remember(values, values.again("text", values.text())) for _ in range(count))
        yield from [read("episodes"), action(restart), read("episodes")]


def a_long_file(values: Values) -> Iterator[Call]:
    yield from [remember(values, values.word())] * 260
    yield from [action(crash), read("episodes")]


@generated("7.1", "any number of episodes outlive several crashes", after="3.1")
def test_many_episodes_on_disk(student: Trial) -> None:
    """A text may be empty, long, or said before, and a session's number may be 0."""
    compare(student, SearchReferee, episodes_and_restarts, runs=2)
    compare(student, SearchReferee, a_long_file)
    expect_the_clock_to_move(DiskSpy(student))


def searches(values: Values) -> Iterator[Call]:
    """Each episode has a session of its own. No word is another's stem, or an English stop word."""
    one = values.word()
    near = [f"{one}{letter}" for letter in "åäöo"] + ["ö", "x", "4711", "47"]
    plain = values.new_word.many(12)
    kinds = [(plain, values.sentence), (plain, values.wild_sentence), (near, values.wild_sentence)]
    words, sentence = values.in_turn(kinds)
    for session, method in enumerate(values.methods(60, remember=3, search=3, reopen=0.1)):
        if method == "remember":
            text = values.again("text", sentence(values.rng.sample(words, 3)))
            yield call("remember", session, text, values.moment())
        elif method == "search":
            query = values.again("query", sentence(values.some(words, 1, 4)))
            yield call("search", query, values.pick([0, 1, 2, 11, ALL, ALL]))
        else:
            yield action(reopen)


def far_ends(values: Values) -> Iterator[Call]:
    """A long query with every mark and FTS5's own words, a long text, and very many matches."""
    words = {mark: values.new_word() for mark in ASCII_MARKS + TYPED_MARKS}
    common, last = values.new_word.many(2)
    for session, word in enumerate([*words.values(), f"{common} " * 1100 + last]):
        yield call("remember", session, word, values.moment())
    yield call("search", "".join(word + mark for mark, word in words.items()), ALL)
    yield call("search", " ".join(["NEAR", *values.new_word.many(130), "OR", last]), ALL)
    yield from [call("remember", 999, common, values.moment())] * 130
    yield call("search", common, ALL)


@generated("7.2", "search finds every match, and nothing else", after="3.2 7.1")
def test_many_searches(student: Trial) -> None:
    """Each word of the query can find an episode, whatever stands around it."""
    compare(student, SearchReferee, searches, runs=6)
    compare(student, SearchReferee, far_ends)


def forgetting_and_restarts(values: Values) -> Iterator[Call]:
    talk = Conversation(values)
    changes = {"remember": 7, "consolidate": 2, "forget": 2, "swap": 0.7}
    for restart in (reopen, crash if values.number == 0 else reopen, reopen):
        yield from talk.calls(
            16, "search", **changes, answer=1, recall=1, search=2, facts=2, episodes=2
        )
        yield from [read("episodes"), call("forget", values.any_session()), action(restart)]
        yield from [talk.hear(), read("episodes"), call("consolidate"), read("facts")]


class BytesReferee(DiskReferee, TraceReferee):
    @classmethod
    def make(cls, trial: Trial, label: str) -> Remote:
        memory = super().make(trial, label)
        trial.for_example(AS_IN_A_CHECK)
        return memory

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        super().remember(session, text, time)
        self.heard.update(text.split())

    def file_bytes(self) -> Demand:
        """The index cuts a word's ends, so the middle is looked for."""
        left = " ".join(one["text"] for one in self.right.episodes)
        gone = [word[2:-3] for word in self.gone() if word[2:-3] not in left]
        return none_left(gone, "{}.lower()", "word.encode()")


def secrets(values: Values) -> Iterator[Call]:
    """Small sessions, forgotten one after the other.

    The words are long, since SQLite's own bytes hold short ones, such as "esepi".
    """
    for _ in range(values.in_turn([1, 3])):
        sessions = values.some(values.sessions, 2, 6)
        for session in sessions:
            text = " ".join("".join(values.new_word.many(2)) for _ in range(3))
            yield call("remember", session, text, values.moment())
        yield call("forget", values.pick(sessions))
    yield action(file_bytes)


@generated("7.3", "forget is right across several crashes", after="3.1 3.2 4.1 4.2 5.1 7.1 7.2")
def test_many_sessions_forgotten_on_disk(student: Trial) -> None:
    """Any call may come between any two others, and a forgotten session may be heard again."""
    compare(student, DiskReferee, forgetting_and_restarts, runs=6)
    compare(student, BytesReferee, secrets, runs=2)


class NeighbourReferee(DiskReferee):
    def _needed(self, matches: list[Episode]) -> list[Episode]:
        needed: list[Episode] = []
        for match in matches:
            own = [one for one in self.right.episodes if one["session"] == match["session"]]
            place = own.index(match)
            needed += [one for one in own[max(place - 1, 0) : place + 2] if one not in needed]
        return needed


def neighbours(values: Values) -> Iterator[Call]:
    said: list[str] = []
    for step, method in enumerate(values.methods(45, remember=4, search=3, reopen=0.1)):
        if step == 15:
            yield from [call("remember", 99, "", values.moment())] * values.gap()
        if method == "remember" or not said:
            said.append(values.pick(said) if said and values.chance(0.2) else values.new_word())
            yield call("remember", values.session(), said[-1], values.moment())
        elif method == "search":
            query = values.again("query", " ".join(values.some(said, 1, 2)))
            yield call("search", query, values.pick([1, 2, ALL, ALL]))
        else:
            yield action(reopen)
    yield from (call("search", text, ALL) for text in dict.fromkeys(said))


@generated("7.4", "each match brings its neighbours, from its own session", after="7.1 7.2")
def test_many_neighbours(student: Trial) -> None:
    """The first and the last episode of a session have one neighbour each."""
    compare(student, NeighbourReferee, neighbours, runs=4)
