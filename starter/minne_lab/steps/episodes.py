"""Lesson 3, episodic memory: its tasks, hints and shared checks."""

from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
from time import sleep

from minne_lab.checking.memory_spy import MemorySpy
from minne_lab.checking.transcript import show
from minne_lab.checking.trial import Trial
from minne_lab.tasks import Step, Task

STEP = Step(
    3, "03_episodes", "Episodic memory", minutes=35,
    summary="search over all that was said",
    helpers=("tokenize",),
)  # fmt: skip

OTHERS = """soup for lunch, trains run late, rain all day, call the dentist, buy more milk,
books on loan, keys in drawer, gym at six, bake rye bread"""
CLOCK_STEPS = (0, 0.02, 0.3)  # seconds to wait for a clock: Windows moves it every 16 ms


def amid_others(trial: Trial, *said: str) -> MemorySpy:
    """With these around, no word is common, so overlap and every kind of BM25 agree."""
    first, *others = (text.strip() for text in trial.text(OTHERS).split(",")[: len(said) + 3])
    memory = MemorySpy(trial, first, *said)
    with trial.summed_up(f"for text in {show(others)}: memory.remember(9, text)"):
        memory.remember_each((9, text) for text in others)
    return memory


def expect_first(memory: MemorySpy, query: str, text: str, is_first: bool = True) -> None:
    """Also returning what does not match costs in a check of its own."""
    found = memory.found(query)
    holds = ([str(one).lower() for one in found[:1]] == [text.lower()]) == is_first
    memory.trial.require(holds, found, show([text] * is_first), of="the texts from {}")


REMEMBER = Task(
    "3.1", "remember", 6, names="Memory.remember",
    hints=(
        "An episode is a dict with the four keys named in __init__. Its id comes from next_id.",
        "datetime.now takes a time zone, and a datetime has a method that writes ISO 8601. Call "
        "them inside remember: a default argument is worked out only once.",
    ),
)  # fmt: skip


@REMEMBER.check("an episode keeps its session and its text", 2, central=True)
def episode_is_kept(trial: Trial) -> None:
    """An episode has four keys, and keeps its text unchanged, however long."""
    said, memory = [trial.text("Hello,  World!"), trial.text(" good morning\n")], MemorySpy(trial)
    memory.remember(7, said[0])
    memory.remember(0, said[1])
    kept = memory.kept("text")  # their order counts in another check
    trial.require(sorted(map(str, kept)) == sorted(said), kept, show(said), "the texts in {}")
    memory.expect_kept("session", [7, 0] if kept == said else [0, 7])
    memory.kept("id")
    memory.kept("time")
    memory, part = MemorySpy(trial), trial.text("And so on.")
    with trial.summed_up(f"memory.remember(1, {show(part)} * 500)"):
        memory.remember(1, part * 500)
    trial.expect(len(memory.kept("text")[-1]), len(part) * 500, of='len({}[-1]["text"])')


@REMEMBER.check("two memories share nothing", needs=[episode_is_kept])
def memories_share_nothing(trial: Trial) -> None:
    """Is everything kept on self, and made anew in __init__?"""
    first = trial.new("Memory", label="first")
    first.remember(1, trial.text("a secret"))
    trial.expect(trial.new("Memory", label="second").episodes, [])
    trial.expect(len(first.episodes), 1, of="len({})")


@REMEMBER.check("every episode is kept, with a new, higher id", 1.5, needs=[episode_is_kept])
def ids_rise(trial: Trial) -> None:
    """What happens to next_id once it has been used? A text heard before is a new episode."""
    one, two, three = trial.words("one two three")
    memory = MemorySpy(trial)
    for session, text in [(5, one), (5, two), (2, three), (2, three)]:
        memory.remember(session, text)
    memory.expect_kept("text", [one, two, three, three])
    ids = memory.kept("id")
    rising = all(isinstance(id, int) for id in ids) and ids == sorted(set(ids))
    trial.require(rising, ids, "rising numbers", of="the ids in {}")
    with trial.summed_up(f"for n in range(210): memory.remember(n, {show(one)})"):
        memory.remember_each((session, one) for session in range(210))
    trial.expect(len(set(memory.kept("id"))), 214, of="the number of ids in {}")


@REMEMBER.check("a given time is kept", 0.5, needs=[episode_is_kept])
def time_is_kept(trial: Trial) -> None:
    """Keep it just as it is given, whatever its form."""
    memory, year = MemorySpy(trial), trial.rng.randint(2010, 2024)
    times = [f"{year}-05-01T09:00:00+02:00", f"{year}-01-01"]
    memory.remember(7, trial.text("Hello"), times[0])
    memory.remember(7, trial.text("Again"), time=times[1])
    kept = memory.kept("time")
    trial.require(sorted(map(str, kept)) == sorted(times), kept, show(times), "the times in {}")


@REMEMBER.check("the time defaults to now, in UTC and ISO 8601", needs=[episode_is_kept])
def time_defaults_to_now(trial: Trial) -> None:
    """Read the clock at each call, in UTC, and keep it as an ISO 8601 string with its zone."""
    expect_the_time_now(MemorySpy(trial))


def expect_the_time_now(memory: MemorySpy) -> None:
    """The code's clock may lag or lead ours, and move in steps. So it only has to move."""
    for text, given in (("Hello", []), ("Again", [None])):
        first = _time_now(memory, text, given)
        if not first.microsecond:
            continue  # in whole seconds, which would take too long to wait for
        for count, pause in enumerate(CLOCK_STEPS, 2):
            sleep(pause)
            if _time_now(memory, f"{text} {count}", given) != first:
                break
        else:
            memory.trial.require(False, first.isoformat(), "a later time", of='{}[-1]["time"]')


def _time_now(memory: MemorySpy, text: str, given: Sequence[None]) -> datetime:
    """The time of a new episode, which must be about now."""
    trial, now = memory.trial, datetime.now(timezone.utc)
    memory.remember(1, trial.text(text), *given)
    time = max(zip(memory.kept("id"), memory.kept("time"), strict=True), key=_by_id)[1]
    try:
        moment = datetime.fromisoformat(time.replace("Z", "+00:00"))
        apart = abs(moment.replace(tzinfo=timezone.utc) - now)
        right = not moment.utcoffset() and apart < timedelta(minutes=2)
        # Where local time is UTC, only the zone shows that the code is right elsewhere too.
        right = right and (trial.code.is_away_from_utc or moment.tzinfo is not None)
    except (AttributeError, TypeError, ValueError):
        right = False
    trial.require(right, time, f'about "{now.isoformat()}"', of='{}[-1]["time"]')
    return moment


def _by_id(pair: tuple[object, object]) -> tuple[object, str]:
    return pair[0], str(pair[1])


RECALL = Task(
    "3.2", "recall", 12, names="Memory.recall",
    hints=(
        "In tokenize, turn each character that is no letter or digit into a space (see "
        "str.isalnum). Or see re.findall, where \\w matches å, ä and ö, and [a-z] does not.",
        "Sets have an operator for what they share. Drop the episodes that share nothing.",
        "Tuples sort by their first item, then their second. Which two things decide the order?",
    ),
)  # fmt: skip


@RECALL.check(
    "recall finds an episode that shares a word", 1.5, needs=[episode_is_kept], central=True
)
def match_is_found(trial: Trial) -> None:
    """Return the episodes themselves, in a list. One shared word makes a match."""
    memory = amid_others(trial, text := trial.text("my cat sleeps"))
    expect_first(memory, query := trial.text("black cat"), text)
    for field in ("id", "session", "time"):
        memory.found(query, field)


@RECALL.check("an episode that shares no word is never returned", 1.5, needs=[match_is_found])
def no_shared_word(trial: Trial) -> None:
    """A score cannot tell a match from a miss. Only shared words can."""
    memory = amid_others(trial, text := trial.text("my cat sleeps"))
    memory.expect_found(trial.text("cat"), [text])
    for query in (trial.text("dog"), "", "?"):
        memory.expect_found(query, [])


@RECALL.check("an empty memory gives []", 0.5, needs=[match_is_found])
def empty_memory(trial: Trial) -> None:
    """What if there is nothing to rank?"""
    cat = trial.text("cat")
    MemorySpy(trial).expect_found(cat, [])
    MemorySpy(trial, "...").found(cat)
    expect_first(amid_others(trial, cat), cat, cat)


@RECALL.check("recall works with one or two episodes", needs=[match_is_found])
def small_memories(trial: Trial) -> None:
    """A shared word makes a match, whatever its score: a score > 0 is no test for one."""
    said = trial.words("one two three four five")
    for text in said[::4]:
        expect_first(MemorySpy(trial, *said), text, text)
    cats = trial.text("my cat sleeps, a cat eats, no cat swims").split(", ")
    for said in ([cats[0]], [cats[0], trial.text("trains run late")], cats):
        found, wanted = MemorySpy(trial, *said).found(trial.text("cat"), k=9), set(cats) & set(said)
        trial.require(wanted <= set(found), found, show(sorted(wanted)), of="the texts from {}")


@RECALL.check("the best match comes first", 2, needs=[match_is_found], central=True)
def best_first(trial: Trial) -> None:
    """Sort by score, highest first, then cut to k. With BM25, get_scores takes a list of words."""
    best, second, third = trial.text("red bicycle bell,red bicycle lock,red winter coat").split(",")
    memory = amid_others(trial, second, best, third)
    memory.expect_found(best, [best, second, third])
    found = memory.found(best, k=1)
    trial.require(found[:1] == [best], found, show([best]), of="the texts from {}")
    both, repeated = trial.text("green tea cup,tea tea tea").split(",")
    expect_first(amid_others(trial, both, repeated), trial.text("green tea"), both)


@RECALL.check("of equal matches, the newest comes first", 1.5, needs=[match_is_found, ids_rise])
def ties_newest_first(trial: Trial) -> None:
    """The id alone says what is newer: not the time, nor the session."""
    memory, text = amid_others(trial, *trial.words("one two")), trial.text("tea time")
    for session, year in [(2, 2023), (3, 2025), (1, 2024)]:
        memory.remember(session, text, f"{year}-01-01T00:00:00+00:00")
    memory.remember(9, trial.text("three"))
    memory.expect_found(text, [1, 3, 2], "session")
    trial.expect(memory.found(text, "session", k=1)[:1], [1], of="the sessions from {}")


@RECALL.check("at most k episodes come back, and 3 by default", needs=[match_is_found])
def at_most_k(trial: Trial) -> None:
    """k is 3 unless the caller says otherwise, and may be 0."""
    tea, *kinds = trial.words("tea green black mint iced white")
    memory = amid_others(trial, *(f"{kind} {tea}" for kind in kinds))
    for k, count in [({}, 3), ({"k": 2}, 2), ({"k": 0}, 0), ({"k": 4}, 4)]:
        trial.expect(len(found := memory.found(tea, **k)), count, of="len({})")
    trial.require(tea in found[0], found, f"only those with {show(tea)}", of="the texts from {}")


@RECALL.check("case and punctuation do not matter", needs=[episode_is_kept, match_is_found])
def case_and_punctuation(trial: Trial) -> None:
    """Give both query and episode to tokenize, and let it split at every kind of mark."""
    for text, queries in {
        "LUND is nice": "lund Nice",
        'Say, ("tea"): twice please!': "say tea please twice?",
        "Hello,Lund; [one] 'two'\nthree.": "(hello) (lund) (one) (two) (three)",
    }.items():
        memory = amid_others(trial, text := trial.text(text))
        for query in trial.words(queries):
            expect_first(memory, query, text)


@RECALL.check("only whole words match, and å, ä and ö are letters", needs=[match_is_found])
def whole_swedish_words(trial: Trial) -> None:
    """får (sheep) is not far (father), and ö (island) is a word. A part of a word is no match."""
    start, end, whole = trial.words("f r catalogue")
    spellings = [f"{start}{letter}{end}" for letter in "åäöao"]
    memory = amid_others(trial, *spellings, whole)
    for spelling in spellings:
        found = [text for text in memory.found(spelling, k=50) if text in spellings]
        trial.require(found[:1] == [spelling], found, show([spelling]), of="the texts from {}")
    for query, text in [(whole[:4], whole), (f"{whole}s", whole)]:
        expect_first(memory, query, text, is_first=False)
    for text in spellings[:3]:
        expect_first(memory, start, text, is_first=False)
    memory.remember(9, "ö")
    expect_first(memory, "ö", "ö")


@RECALL.check("recall sees new episodes, and changes none", needs=[match_is_found])
def recall_is_up_to_date(trial: Trial) -> None:
    """Do you sort self.episodes itself, write into an episode, or keep an old index?"""
    cat, dog = trial.words("cat dog")
    memory = amid_others(trial, cat)
    before = memory.episodes
    expect_first(memory, cat, cat)
    trial.expect(memory.episodes, before)
    memory.recall(dog)
    memory.remember(9, dog)
    expect_first(memory, dog, dog)


ACCENTS = Task(
    "3.3", "accents and Unicode", 2, stretch=True, names="Memory.recall",
    hints=(
        'Compare len("é") with len("e\\u0301"). The separate accent counts as no letter.',
        "Read about unicodedata.normalize. Which form joins letter and accent, and must that "
        "happen before or after the split into words?",
    ),
)  # fmt: skip


@ACCENTS.check("é does not break a word", needs=[match_is_found, whole_swedish_words])
def accents(trial: Trial) -> None:
    """idéer (ideas) is one word."""
    start, end = trial.words("id er")
    memory = amid_others(trial, text := f"{start}é{end}")
    expect_first(memory, text, text)
    expect_first(memory, f"{start} {end}", text, is_first=False)


@ACCENTS.check(
    "decomposed Unicode matches composed Unicode",
    needs=[match_is_found, whole_swedish_words],
    central=True,
)
def decomposed_unicode(trial: Trial) -> None:
    """idé (idea) is one word, however its é was typed. The episode's own text stays as it is."""
    for stem, *endings in [("id", "é", "e\u0301"), ("bl", "å", "a\u030a")]:
        for stored, asked in (endings, endings[::-1]):
            memory = amid_others(trial, text := trial.text(f"en {stem}") + stored)
            found = memory.found(trial.text(stem) + asked)
            trial.require(found[:1] == [text], found, show([text]), of="the texts from {}")
            expect_first(memory, trial.text(stem), text, is_first=False)
