"""Lesson 10's hidden checks."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from minne import meaning
from minne_grader.checks.generating import generated
from minne_grader.checks.runs import Call, Demand, Referee, Seen, call, compare, exactly, function
from minne_grader.checks.values import Values
from minne_lab.checking.code import Given
from minne_lab.checking.transcript import Mismatch, shown_briefly
from minne_lab.checking.trial import Remote, Trial
from minne_lab.made_up_vectors import SeededEmbedder, SeededScorer
from minne_lab.steps.meaning import is_near

FIRST_EMBEDDER = Given(SeededEmbedder, (0, 5))
SIZES_OF_K = (0, 1, 2, 3, 5, 11, 99)


def column(got: Any, field: str) -> list[Any]:
    if not isinstance(got, list) or not all(isinstance(o, dict) and field in o for o in got):
        raise Mismatch(got, f'a list of dicts, each with "{field}"')
    return [one[field] for one in got]


def near(*allowed: float) -> Demand:
    def demand(got: Any, seen: Seen) -> None:
        if not any(is_near(got, one) for one in allowed):
            raise Mismatch(got, " or ".join(f"{one:.6g}" for one in allowed))

    return demand


def texts_of(episodes: list[dict[str, Any]]) -> Demand:
    wanted = [episode["text"] for episode in episodes]
    return exactly(wanted, lambda got: column(got, "text"), "the texts from {}")


def scored_like(wanted: list[dict[str, Any]], score_of: dict[str, float]) -> Demand:
    """Rounding may part two equal scores, or swap two close ones. Either order is then right."""

    def demand(got: Any, seen: Seen) -> None:
        texts, scores, ids = (column(got, field) for field in ("text", "score", "id"))
        true_scores = [score_of.get(str(text), 9) for text in texts]
        best = [hit["score"] for hit in wanted]
        if len(got) != len(wanted) or not all(map(is_near, true_scores, best)):
            expected = shown_briefly([hit["text"] for hit in wanted])
            raise Mismatch(texts, expected, "the texts from {}")
        if not all(map(is_near, scores, best)):
            raise Mismatch(scores, shown_briefly(best), "the scores from {}")
        for one, other in pairwise(got):
            if one["score"] == other["score"] and one["id"] <= other["id"]:
                raise Mismatch(ids, "the newest first among equal scores", "the ids from {}")

    return demand


class MeaningReferee(Referee):
    makes = "MeaningMemory"

    @classmethod
    def make(cls, trial: Trial, label: str) -> Remote:
        return trial.new(cls.makes, FIRST_EMBEDDER, label=label or "memory")

    def __init__(self) -> None:
        self.right = meaning.MeaningMemory(FIRST_EMBEDDER.made())

    def remember(self, session: int, text: str) -> None:
        self.right.remember(session, text)

    def switch_to(self, embedder: Given) -> None:
        self.right.switch_to(embedder.made())

    def forget(self, session: int) -> None:
        self.right.forget(session)

    def nearest(self, query: str, k: int) -> Demand:
        return scored_like(self.right.nearest(query, k), self._scores(query))

    def relevant(self, query: str, threshold: float, k: int) -> Demand | None:
        scores = self._scores(query)
        if any(is_near(score, threshold) for score in scores.values()):
            return None  # rounding decides
        return scored_like(self.right.relevant(query, threshold, k), scores)

    def hybrid(self, query: str, k: int) -> Demand | None:
        return texts_of(self.right.hybrid(query, k)) if self._is_clear(query) else None

    def reranked(self, query: str, scorer: Given, k: int) -> Demand | None:
        wanted = self.right.reranked(query, scorer.made(), k)
        return texts_of(wanted) if self._is_clear(query) else None

    def vectors(self) -> Demand:
        """An episode may get its vector in remember or in a search, so only too many is wrong."""
        most = len(self.right.episodes)

        def demand(got: Any, seen: Seen) -> None:
            if not isinstance(got, dict) or len(got) > most:
                raise Mismatch(got, f"a dict with at most {most} vectors, one for each episode")

        return demand

    def _scores(self, query: str) -> dict[str, float]:
        hits = self.right.nearest(query, len(self.right.episodes))
        return {hit["text"]: hit["score"] for hit in hits}

    def _is_clear(self, query: str) -> bool:
        """No two episodes are so close that rounding could swap them."""
        return not any(is_near(*pair) for pair in pairwise(self._scores(query).values()))


class FunctionReferee(Referee):
    def cosine(self, one: list[float], other: list[float]) -> Demand:
        return near(meaning.cosine(one, other))

    def choose_threshold(self, right: list[float], wrong: list[float]) -> Demand:
        mistakes = {}
        for low, high in pairwise(sorted({*right, *wrong})):
            lost, let_in = sum(s <= low for s in right), sum(s >= high for s in wrong)
            mistakes[(low + high) / 2] = lost + let_in
        return near(*(one for one in mistakes if mistakes[one] == min(mistakes.values())))

    def fused(self, one: list[Any], other: list[Any]) -> Demand:
        return exactly(meaning.fused(one, other))

    def guess(self, vector: list[float], candidates: list[str], embedder: Given) -> Demand:
        scores = [meaning.cosine(vector, own) for own in embedder.made()(candidates)]
        best = [t for t, s in zip(candidates, scores, strict=True) if is_near(s, max(scores))]

        def demand(got: Any, seen: Seen) -> None:
            if got not in best:
                raise Mismatch(got, shown_briefly(best[0]))

        return demand


def embedder(values: Values) -> Given:
    return Given(SeededEmbedder, (values.rng.randint(1, 99), values.pick([2, 5, 5, 24])))


def memory_calls(values: Values, **weights: float) -> Iterator[Call]:
    for method in values.methods(50, "", **weights):
        query = values.again("query", values.pick([values.text(), values.word(), ""]))
        if method == "remember":
            yield call(method, values.session(), values.pick([values.text(), values.text(), ""]))
        elif method == "switch_to":
            yield call(method, embedder(values))
        elif method == "forget":
            yield call(method, values.session())
            yield Call("vectors", None)
        elif method == "relevant":
            threshold = values.pick([-0.95, -0.2, 0, 0.1, 0.45, 0.8])
            yield call(method, query, threshold, values.pick(SIZES_OF_K))
        else:
            yield call(method, query, values.pick(SIZES_OF_K))


def searches(values: Values) -> Iterator[Call]:
    return memory_calls(values, remember=5, nearest=4, switch_to=1)


def searches_with_a_threshold(values: Values) -> Iterator[Call]:
    return memory_calls(values, remember=1, relevant=1)


def searches_and_forgetting(values: Values) -> Iterator[Call]:
    return memory_calls(values, remember=5, nearest=3, forget=2, switch_to=0.5)


def fused_searches(values: Values) -> Iterator[Call]:
    """A query shares a word with one episode at most, so that every right recall agrees."""
    said = [values.new_word()]
    for method in values.methods(50, remember=3, hybrid=1, reranked=1):
        query = values.again("query", f"{values.pick(said)} {values.new_word()}")
        if method == "remember":
            said.append(values.new_word())
            yield call(method, values.session(), said[-1])
        elif method == "hybrid":
            yield call(method, query, values.pick(SIZES_OF_K))
        else:
            scorer = Given(SeededScorer, (values.rng.randint(1, 99),))
            yield call(method, query, scorer, values.pick(SIZES_OF_K))


def cosines(values: Values) -> Iterator[Call]:
    for size in (1, 2, 3, 3, 24, 384):
        texts = [values.pick(["", *values.words]) for _ in range(2)]
        yield function("cosine", *SeededEmbedder(values.number, size)(texts))


def thresholds(values: Values) -> Iterator[Call]:
    """Scores repeat, within a list and between the two, and one list may be empty."""
    for count in (2, 2, 3, 5, 8, 8, 30):
        pool = [n / 1000 for n in values.rng.sample(range(-400, 1001), count)]
        scores = [*pool, *values.some(pool, 0, count)]
        values.rng.shuffle(scores)
        cut = values.rng.randint(0, len(scores))
        yield function("choose_threshold", scores[:cut], scores[cut:])


def fusions(values: Values) -> Iterator[Call]:
    for count in (1, 3, 6, 12, 12, 20):
        pool: list[Any] = values.in_turn([list(range(count)), values.new_word.many(count)])
        lengths = (values.rng.randint(0, min(count, 12)) for _ in range(2))
        yield function("fused", *(values.rng.sample(pool, length) for length in lengths))


def far_down(values: Values) -> Iterator[Call]:
    """Two places so low that together they just beat a first place, or just lose to it."""
    for rank in (61, 62):
        shared, *ids = values.rng.sample(range(1000), 2 * rank)
        yield function("fused", [*ids[: rank - 1], shared], [*ids[rank - 1 :], shared])


def guesses(values: Values) -> Iterator[Call]:
    for count in (1, 2, 5, 12):
        given, candidates = embedder(values), [values.text() for _ in range(count)]
        (vector,) = given.made()([values.pick([*candidates, values.new_word()])])
        yield function("guess", vector, candidates, given)


@generated("10.1", "nearest is right through a long run of calls", after="3.1")
def test_many_vectors(student: Trial) -> None:
    """A vector may be tiny, long or all zeros, and a text may be empty or said before."""
    compare(student, FunctionReferee, cosines, runs=4)
    compare(student, MeaningReferee, searches, runs=4)


@generated("10.2", "the threshold is right for any scores", after="3.1 10.1")
def test_many_thresholds(student: Trial) -> None:
    """A score may be below 0, or come several times. One of the two lists may be empty."""
    compare(student, FunctionReferee, thresholds, runs=4)
    compare(student, MeaningReferee, searches_with_a_threshold, runs=2)


@generated("10.3", "fusion and reranking are right for any rankings", after="3.1 3.2 10.1")
def test_many_rankings(student: Trial) -> None:
    """Ranks begin at 1, and the rankings may differ in length. A scorer's numbers may be equal."""
    compare(student, FunctionReferee, fusions, runs=4)
    compare(student, FunctionReferee, far_down)
    compare(student, MeaningReferee, fused_searches, runs=3)


@generated("10.4", "guess and forget are right for any vectors", after="3.1 5.1 10.1")
def test_many_vectors_forgotten(student: Trial) -> None:
    """A session may have several episodes, of which only some have a vector yet."""
    compare(student, FunctionReferee, guesses, runs=4)
    compare(student, MeaningReferee, searches_and_forgetting, runs=4)
