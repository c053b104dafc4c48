"""Lesson 10, search by meaning: its tasks, hints and shared checks."""

from collections.abc import Mapping, Sequence
from typing import Any

from minne_lab.checking.code import Given
from minne_lab.checking.memory_spy import MemorySpy, readable_forms, values_for
from minne_lab.checking.transcript import Mismatch, show
from minne_lab.checking.trial import FRIENDLY, Trial
from minne_lab.made_up_vectors import Embedder, Scorer
from minne_lab.steps import episodes, forgetting
from minne_lab.tasks import Step, Task

STEP = Step(
    10, "10_meaning", "Search by meaning", builds_on=5, minutes=60, optional=True,
    summary="search with vectors: a threshold, rank fusion and reranking",
)  # fmt: skip

Vectors = Mapping[str, list[float]]
TOLERANCE = 1e-4  # room for NumPy's 32-bit numbers


class MeaningSpy(MemorySpy):
    """A new MeaningMemory whose embedder knows these vectors. Its `found` is what is nearest."""

    def __init__(
        self, trial: Trial, vectors: Vectors, *texts: str, once: Sequence[str] = ()
    ) -> None:
        self.embedder = Given(Embedder, (vectors, list(once)) if once else (vectors,))
        super().__init__(trial, *texts)

    def open(self) -> None:
        self.target = self.trial.new("MeaningMemory", self.embedder, label="memory")

    def found(self, query: str, field: str = "text", /, **k: int) -> list[Any]:
        return self.column(self.nearest(query, **k), field)

    def expect_texts(self, got: Any, expected: list[str]) -> None:
        self.trial.expect(self.column(got, "text"), expected, "the texts from {}")

    def expect_vectors_for(self, ids: list[int]) -> None:
        if not isinstance(vectors := self.vectors, dict):
            raise Mismatch(vectors, "a dict from an episode's id to its vector")
        got = [int(id) if id.isdigit() else id for id in vectors]  # plain data has texts as keys
        self.trial.expect(sorted(got, key=str), sorted(ids, key=str), "the keys of {}")


def is_near(got: Any, expected: float) -> bool:
    return isinstance(got, int | float) and abs(got - expected) < TOLERANCE


def expect_near(trial: Trial, got: Any, expected: float, of: str = "{}") -> None:
    trial.require(is_near(got, expected), got, f"{expected:.4g}", of)


def pets(trial: Trial) -> tuple[MeaningSpy, str, list[str]]:
    """A memory, a query, and the memory's texts from the nearest to the farthest."""
    dog, puppy, cat, tax, snow = trial.words("dog Puppy. Cat. Tax. Snow.")
    vectors: Vectors = {dog: [2, 0], puppy: [1, 0], cat: [30, 40], tax: [0, 5], snow: [-4, 3]}
    return MeaningSpy(trial, vectors, tax, puppy, snow, cat), dog, [puppy, cat, tax, snow]


NEARNESS = Task(
    "10.1", "nearness", 6, names="cosine MeaningMemory.nearest MeaningMemory.switch_to",
    hints=(
        "An embedder takes a list and gives a list, so one vector is self.embed([text])[0].",
        "Begin nearest with the episodes whose id is not in self.vectors yet. Embed their texts,"
        " and store each vector under its episode's id.",
        '{**episode, "score": 0.5} is a copy with a score. Sort such copies by (score, id), with'
        " reverse=True.",
    ),
)  # fmt: skip


@NEARNESS.check("cosine measures the angle, whatever the lengths")
def cosine_of_two(trial: Trial) -> None:
    """Divide the sum of the products by both lengths. A vector may hold any count of numbers."""
    size = len(trial.text("two"))
    cases: list[tuple[list[float], list[float], float]] = [
        ([1, 0], [3 * size, 4 * size], 0.6),
        ([0.3, 0.4], [size, 0], 0.6),
        ([2, 0], [0, size], 0),
        ([1, 2, 2], [-size, -2 * size, -2 * size], -1),
        ([1, 1, 1, 1], [0, 0, 0, size], 0.5),
    ]
    for one, other, expected in cases:
        expect_near(trial, trial.call("cosine", one, other), expected)


@NEARNESS.check("a vector of only zeros has the cosine 0", 0.5, needs=[cosine_of_two])
def cosine_of_zeros(trial: Trial) -> None:
    """Look at both lengths before you divide. Numbers that only add up to 0 are no such vector."""
    for one, other in [([0, 0], [1, 2]), ([1, 2], [0, 0]), ([0, 0], [0, 0])]:
        expect_near(trial, trial.call("cosine", one, other), 0)
    expect_near(trial, trial.call("cosine", [1, -1], [2, -2]), 1)


@NEARNESS.check(
    "the nearest episodes come first, and at most k",
    2,
    [cosine_of_two, episodes.episode_is_kept],
    central=True,
)
def nearest_first(trial: Trial) -> None:
    """Sort by cosine, highest first. A score of 0 or less comes back too."""
    memory, dog, ranked = pets(trial)
    memory.expect_found(dog, ranked[:3])
    for k in (1, 9, 0):
        memory.expect_found(dog, ranked[:k], k=k)
    MeaningSpy(trial, {dog: [1, 0]}).expect_found(dog, [])


@NEARNESS.check("a hit is a copy of its episode, with a score", needs=[nearest_first])
def hits_have_scores(trial: Trial) -> None:
    """Put the score in a new dict, so that the episodes stay as they were."""
    memory, dog, _ = pets(trial)
    before = memory.episodes
    hits = memory.nearest(dog, 4)
    for at, score in enumerate((1, 0.6, 0, -0.8)):
        expect_near(trial, memory.column(hits, "score")[at], score, f'{{}}[{at}]["score"]')
    for field in ("id", "session", "time"):
        trial.expect(hits[0].get(field), before[1][field], f"{{}}[0].get({show(field)})")
    trial.expect(memory.episodes, before)


@NEARNESS.check("of equal scores the newest comes first", 0.5, needs=[nearest_first])
def ties_go_to_the_newest(trial: Trial) -> None:
    """The higher id is the newer episode."""
    dog, one, two, three = trial.words("dog Hound. Pup. Mutt.")
    memory = MeaningSpy(trial, dict.fromkeys((dog, one, two, three), [3, 0]), one, two, three)
    memory.expect_found(dog, [three, two], k=2)


@NEARNESS.check("each episode is embedded once, a later one too", needs=[nearest_first])
def embedded_once(trial: Trial) -> None:
    """Keep each vector in self.vectors, and embed only the episodes that have none."""
    dog, puppy, tax = trial.words("dog Puppy. Tax.")
    vectors: Vectors = {dog: [1, 0], puppy: [4, 3], tax: [0, 1]}
    memory = MeaningSpy(trial, vectors, tax, once=[puppy, tax])
    memory.expect_found(dog, [tax])
    memory.remember(1, puppy)
    for _ in range(2):
        memory.expect_found(dog, [puppy, tax])
    memory.expect_vectors_for(memory.kept("id"))


@NEARNESS.check("another embedder makes new vectors", needs=[nearest_first])
def another_embedder(trial: Trial) -> None:
    """No vector of the earlier embedder may be compared with one of the new."""
    dog, puppy, tax = trial.words("dog Puppy. Tax.")
    memory = MeaningSpy(trial, {dog: [1, 0], puppy: [4, 3], tax: [0, 1]}, puppy, tax)
    memory.expect_found(dog, [puppy, tax])
    memory.switch_to(Given(Embedder, ({dog: [1, 0], puppy: [0, 1], tax: [4, 3]},)))
    memory.expect_found(dog, [tax, puppy])


STOPPING = Task(
    "10.2", "know when to stop", 4, names="choose_threshold MeaningMemory.relevant",
    hints=(
        "scores = sorted(set(right + wrong)) has each score once. zip(scores, scores[1:]) then"
        " gives the neighbouring pairs.",
        "Write a small function that counts the mistakes of one threshold, and give it to min as"
        " its key.",
    ),
)  # fmt: skip


def expect_threshold(trial: Trial, right: list[float], wrong: list[float], best: float) -> None:
    """One more right score, above all others, changes no answer and cannot be recited."""
    top = 0.95 if trial.seed == FRIENDLY else trial.rng.randint(910, 999) / 1000
    expect_near(trial, trial.call("choose_threshold", [*right, top], wrong), best)


@STOPPING.check("the threshold lies midway between the wrong and the right")
def threshold_in_the_gap(trial: Trial) -> None:
    """The scores come in any order. Take the midpoint of two neighbours, and no score itself."""
    expect_threshold(trial, [0.9, 0.5, 0.6], [0.1, 0.3], 0.4)
    expect_threshold(trial, [0.1], [-0.3, -0.7], -0.1)


@STOPPING.check(
    "where they overlap, it makes the fewest mistakes", 1.5, [threshold_in_the_gap], central=True
)
def fewest_mistakes(trial: Trial) -> None:
    """Count both kinds: right scores below the threshold, and wrong ones at or above it."""
    expect_threshold(trial, [0.8, 0.1, 0.6, 0.7], [0.2, 0.4, 0.3], 0.5)
    expect_threshold(trial, [0.4, 0.5, 0.6], [0.1, 0.9, 0.2], 0.3)
    expect_threshold(trial, [0.4, 0.4, 0.4, 0.8], [0.2, 0.5, 0.6], 0.3)
    expect_threshold(trial, [0.4, 0.8], [0.2, 0.4, 0.4], 0.6)


@STOPPING.check(
    "relevant keeps the hits that reach the threshold", 1.5, needs=[hits_have_scores], central=True
)
def relevant_hits(trial: Trial) -> None:
    """Exactly the threshold is enough. With no such hit, the result is []."""
    memory, dog, ranked = pets(trial)
    for threshold, count in {0.5: 2, 0.7: 1, 1: 1, 1.5: 0, 0: 3, -0.9: 3}.items():
        memory.expect_texts(memory.relevant(dog, threshold), ranked[:count])
    for k in (1, 4):
        memory.expect_texts(memory.relevant(dog, -0.9, k), ranked[:k])


TOGETHER = Task(
    "10.3", "two searches together", 6, names="fused MeaningMemory.hybrid MeaningMemory.reranked",
    hints=(
        "In fused, keep a dict from each item to its sum. enumerate(ranking, 1) gives the ranks,"
        " and Python's sort keeps equal sums in the dict's order.",
        "In hybrid, fuse two lists of ids, since two episodes may have one text. A dict from id to"
        " episode takes you back.",
        "In reranked, zip the scores with the short list, and sort by the score alone.",
    ),
)  # fmt: skip


@TOGETHER.check("fused puts first what both rankings like", 1.5)
def rankings_are_fused(trial: Trial) -> None:
    """Add 1 / (60 + rank) from each ranking. An item that only one ranking has stays in."""
    a, b, c, d, e = trial.words("ash birch cedar date elm")
    trial.expect(trial.call("fused", [a, b, c], [b]), [b, a, c])
    trial.expect(trial.call("fused", [a, b, c], [c, d, e, a, b]), [c, a, b, d, e])
    trial.expect(trial.call("fused", [a, b, c, d], [b, c, e, d]), [b, c, d, a, e])
    trial.expect(trial.call("fused", [], [7, 3]), [7, 3])


@TOGETHER.check("equal sums keep the order in which they were met", 0.5, [rankings_are_fused])
def fused_ties(trial: Trial) -> None:
    """Read the first ranking and then the second, and sort by the sum alone."""
    trial.expect(trial.call("fused", [5, 1], [3, 9]), [5, 3, 1, 9])
    trial.expect(trial.call("fused", [2, 8], [8, 2]), [2, 8])


def fan(trial: Trial, others: int, lockers: int = 1) -> tuple[MeaningSpy, str, list[str]]:
    """A memory, a query, and its texts from the nearest on. Only the last have the query's word."""
    query, note = trial.words("locker Note")
    texts = [f"{note} {number}." for number in range(1, others + 1)]
    texts += [f"{query} {417 + number}." for number in range(lockers)]
    vectors: Vectors = {query: [1, 0], **{text: [20, at] for at, text in enumerate(texts)}}
    return MeaningSpy(trial, vectors, *texts), query, texts


@TOGETHER.check(
    "hybrid finds by words and by meaning",
    2,
    needs=[rankings_are_fused, fused_ties, nearest_first, episodes.match_is_found],
    central=True,
)
def hybrid_finds_both(trial: Trial) -> None:
    """Fuse ten ids from recall with ten from nearest, in that order, and only then cut to k."""
    memory, query, texts = fan(trial, 4)
    memory.expect_texts(memory.hybrid(query), [texts[4], *texts[:2]])
    memory, query, texts = fan(trial, 11)
    memory.expect_texts(memory.hybrid(query, 99), [texts[11], *texts[:10]])
    memory, query, _ = fan(trial, 10, lockers=11)
    trial.expect(len(memory.column(memory.hybrid(query, 99), "text")), 20, "len({})")
    memory.expect_texts(MeaningSpy(trial, {query: [1, 0]}).hybrid(query), [])


@TOGETHER.check("two episodes with one text stay two", 0.5, needs=[hybrid_finds_both])
def hybrid_keeps_twins(trial: Trial) -> None:
    """Fuse the ids, and not the texts."""
    dog, puppy = trial.words("dog Puppy.")
    memory = MeaningSpy(trial, {dog: [1, 0], puppy: [4, 3]}, puppy, puppy)
    sessions = memory.column(memory.hybrid(dog), "session")
    trial.expect(sorted(sessions), [1, 2], "the sessions from {}, sorted,")


@TOGETHER.check("the scorer orders a short list, in one call", 1.5, needs=[hybrid_finds_both])
def scorer_decides(trial: Trial) -> None:
    """Send it the texts of hybrid's first ten. The highest score wins, even if it is below 0."""
    memory, query, texts = fan(trial, 11)
    short_list = [texts[11], *texts[:9]]
    scores = dict.fromkeys(short_list, -5) | {texts[8]: 2, texts[2]: -1, texts[0]: -9}
    scorer = Given(Scorer, (query, scores))
    wanted = [texts[8], texts[2], texts[11], texts[1], texts[3]]
    memory.expect_texts(memory.reranked(query, scorer), wanted[:3])
    memory.expect_texts(memory.reranked(query, scorer, 5), wanted)


FORGETTING = Task(
    "10.4", "a vector betrays its text", 4, names="guess MeaningMemory.forget",
    hints=(
        "guess is a search in which the candidates are the episodes. max takes a key.",
        "In forget, find the session's ids before you call super().forget. An episode that no"
        " search has met has no vector yet, so use self.vectors.pop(id, None).",
    ),
)  # fmt: skip


@FORGETTING.check("guess picks the candidate with the nearest vector", 1.5, needs=[cosine_of_two])
def guess_is_nearest(trial: Trial) -> None:
    """Compare by cosine, and return the text. The nearest may be no exact match."""
    tea, code, tax = texts = trial.words("Tea. Code. Tax.")
    embed = Given(Embedder, ({tea: [30, 40], code: [1, 0], tax: [0, 2]},))
    for vector, text in [([1, 0], code), ([3, 5], tea), ([1, 9], tax), ([-1, -2], code)]:
        trial.expect(trial.call("guess", vector, texts, embed), text)


@FORGETTING.check(
    "forget takes the session's vectors, and no others",
    2,
    needs=[embedded_once, forgetting.episodes_are_gone],
    central=True,
)
def vectors_are_forgotten(trial: Trial) -> None:
    """Look at self.vectors straight after forget. The other episodes must not need new ones."""
    memory, dog, (puppy, cat, tax, snow) = pets(trial)
    memory.remember(2, snow)
    memory.expect_found(dog, [puppy], k=1)
    memory.forget(99)
    memory.forget(2)
    memory.expect_kept("text", [tax, snow, cat])
    memory.expect_vectors_for(memory.kept("id"))
    memory.expect_found(dog, [cat, tax, snow])


@FORGETTING.check(
    "forget keeps lesson 5's promises, also before any search",
    0.5,
    needs=[vectors_are_forgotten, forgetting.facts_are_gone],
)
def forget_before_a_search(trial: Trial) -> None:
    """An episode may have no vector yet. super().forget sees to the episodes and the facts."""
    form = readable_forms(trial)[0]
    said = form.say(values_for(trial, form)[0])
    memory = MeaningSpy(trial, {said: [1, 0]}, said)
    memory.consolidate()
    memory.forget(1)
    memory.expect_kept("text", [])
    memory.expect_no_fact(form.key)
