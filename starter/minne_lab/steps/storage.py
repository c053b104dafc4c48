"""Lesson 7, a memory that lasts: its tasks, hints and shared checks."""

import random

from minne_lab.checking.memory_spy import (
    AS_IN_A_CHECK,
    DiskSpy,
    bytes_of,
    readable_forms,
    values_for,
)
from minne_lab.checking.transcript import show
from minne_lab.checking.trial import Trial
from minne_lab.made_up import CONSONANTS
from minne_lab.steps import consolidation, episodes, forgetting
from minne_lab.tasks import Step, Task

STEP = Step(
    7, "07_disk", "A memory that lasts", builds_on=5, minutes=60, optional=True,
    summary="a memory in a file, with full-text search",
)  # fmt: skip

SAID = "Bo painted the fence.|The train was late.|I like tea."
FIELDS = ("text", "id", "session", "time")

RESTART = Task(
    "7.1", "survive a restart", 6, names="DiskMemory.remember",
    hints=(
        "self.remember would write the row again. super().remember keeps it in Python alone.",
        "Lesson 3 takes an id from next_id. Set that to the row's id just before each call.",
        "In remember, settle the time first, so that the file and the list get the same one."
        " Insert without an id, and the cursor's lastrowid is the one that SQLite chose.",
    ),
)  # fmt: skip


@RESTART.check(
    "each episode is there after a crash", 2, needs=[episodes.episode_is_kept], central=True
)
def episodes_survive(trial: Trial) -> None:
    """Is every insert committed? Do the file and the list get the same id and time?"""
    fence, train, _ = trial.text(SAID).split("|")
    memory = DiskSpy(trial, fence)
    memory.remember(7, train, time="2024-05-01T12:00:00+00:00")
    memory.remember(7, train)
    memory.expect_kept("text", [fence, train, train])
    memory.expect_kept("session", [1, 7, 7])
    _, given, now = memory.kept("time")
    trial.expect(given, "2024-05-01T12:00:00+00:00", of='{}[1]["time"]')
    trial.require(isinstance(now, str), now, "the time now", of='{}[2]["time"]')
    before = {field: memory.kept(field) for field in FIELDS}
    memory.restart()
    for field, expected in before.items():
        memory.expect_kept(field, expected)


@RESTART.check(
    "the time still defaults to now", 0.5, needs=[episodes_survive, episodes.time_defaults_to_now]
)
def time_on_disk(trial: Trial) -> None:
    """As in lesson 3: read the clock at each call, in UTC, and write it in ISO 8601."""
    episodes.expect_the_time_now(DiskSpy(trial))


@RESTART.check("any text can be kept", 0.5, needs=[episodes_survive])
def any_text_is_kept(trial: Trial) -> None:
    """Give values to execute with ? marks. Never put them into the SQL itself."""
    said = [trial.text("It's Bo's ") + "å.", trial.text(' She said "no"; -- 100%?\n'), "007"]
    memory = DiskSpy(trial, *said)
    memory.restart()
    memory.expect_kept("text", said)


@RESTART.check(
    "opening adds nothing, and ids go on rising", 2, needs=[episodes_survive, episodes.ids_rise]
)
def opening_again(trial: Trial) -> None:
    """Loading must write no row, and a new episode needs an id that the file has not used."""
    said = trial.text(SAID).split("|")
    memory = DiskSpy(trial, *said[:2])
    memory.restart()
    memory.remember(3, said[2])
    ids = memory.kept("id")
    trial.require(ids == sorted(set(ids)), ids, "rising ids", of="the ids in {}")
    memory.close()
    memory.restart()
    memory.expect_kept("text", said)
    memory.expect_kept("id", ids)
    DiskSpy(trial).expect_kept("text", [])


@RESTART.check(
    "after a restart and consolidate, it answers as before",
    needs=[
        episodes_survive,
        episodes.match_is_found,
        consolidation.later_replaces_earlier,
        consolidation.questions,
    ],
)
def answers_as_before(trial: Trial) -> None:
    """Load the episodes oldest first, and so that your earlier methods know of them."""
    form, train = readable_forms(trial)[0], trial.text("train")
    old, new, _ = values_for(trial, form)
    memory = DiskSpy(trial, form.say(old), form.say(new), train)
    memory.restart()
    trial.expect(memory.column(memory.recall(train), "text"), [train], of="the texts from {}")
    memory.consolidate()
    memory.expect_answer(form.question, new, old)


SEARCH = Task(
    "7.2", "search", 6, names="DiskMemory.search",
    hints=(
        "match_query is tokenize, a pair of double quotes around each word, and a join.",
        "An empty query is an error in FTS5, so return [] before you ask.",
        "The lowest rank is the best, so ORDER BY rank is enough. dict(row) makes an episode.",
    ),
)  # fmt: skip


@SEARCH.check("one shared word finds an episode", 2, needs=[episodes_survive], central=True)
def search_finds(trial: Trial) -> None:
    """Join the words with OR. With only spaces between them, FTS5 wants them all."""
    fence, train, tea = trial.text(SAID).split("|")
    memory = DiskSpy(trial, train, fence, tea)
    memory.expect_found(trial.text("fence"), [fence])
    memory.expect_found(trial.text("purple FENCE"), [fence])
    memory.expect_found(trial.text("zebra"), [])
    memory.restart()
    for field in FIELDS:
        memory.expect_found(trial.text("fence"), memory.kept(field)[1:2], field)


@SEARCH.check("a word finds its other forms, and no other word", needs=[search_finds])
def word_forms(trial: Trial) -> None:
    """Let the words table do the matching, and keep å, ä and ö in the query."""
    wal, f, fence, posts = trial.words("wal f fence posts")
    said = f"{wal}ked", f"{f}år", f"{f}ar", fence + posts
    memory = DiskSpy(trial, *said)
    memory.expect_found(f"{wal}king", [said[0]])
    memory.expect_found(fence, [])
    for text in said[1:3]:
        memory.expect_found(text, [text])


@SEARCH.check("any text is a valid query", needs=[search_finds])
def any_query(trial: Trial) -> None:
    """Keep only the words, and put each in double quotes."""
    fence, zebra, tea = trial.words("fence zebra tea")
    memory = DiskSpy(trial, fence, tea)
    for query in ("{0}?", "{1}'s \"{0}", "{0} AND", "NOT {0}", "{1}:{0}-(OR*"):
        memory.expect_found(query.format(fence, zebra), [fence])


@SEARCH.check("a query with nothing to search for finds nothing", 0.5, needs=[search_finds])
def empty_query(trial: Trial) -> None:
    """An empty query is an error in FTS5."""
    memory = DiskSpy(trial, fence := trial.text("fence"))
    memory.expect_found(fence, [fence])
    for query in ("", " ?! ", '"', "AND"):
        memory.expect_found(query, [])


@SEARCH.check("the best come first, and at most k", 1.5, needs=[search_finds])
def search_order(trial: Trial) -> None:
    """Sort by rank before you cut to k. In FTS5 the lowest rank is the best."""
    one, three, two = trial.text("red old barn,red wooden boat,red wooden door").split(",")
    memory, trains = DiskSpy(trial, one, three, two), trial.text("trains run late")
    with trial.summed_up(f"for n in range(4, 16): memory.remember(n, {show(trains)})"):
        memory.remember_each((session, trains) for session in range(4, 16))
    memory.expect_found(three, [three, two, one])
    memory.expect_found(three, [three], k=1)
    for k, count in [({}, 10), ({"k": 11}, 11), ({"k": 0}, 0)]:
        trial.expect(len(memory.found(trains, **k)), count, of="len({})")


DELETE = Task(
    "7.3", "delete for real", 5, names="DiskMemory.forget",
    hints=(
        "There are three copies: lesson 5's, the row, and the words in the index.",
        "Delete and optimize first, and commit. VACUUM comes last, as both leave bytes behind.",
        "If ids go wrong after a restart, look at 7.1: does SQLite choose them, and does"
        " load_episodes keep them?",
    ),
)  # fmt: skip


@DELETE.check(
    "the session goes at once, and stays gone",
    1.5,
    needs=[episodes_survive, forgetting.episodes_are_gone, forgetting.facts_are_gone],
    central=True,
)
def forgotten_stays_gone(trial: Trial) -> None:
    """Forget it both in Python, as lesson 5 does, and in the file."""
    kept, doomed, *_ = readable_forms(trial)
    (fence, train, _), value = trial.text(SAID).split("|"), values_for(trial, kept)[0]
    memory = DiskSpy(trial, kept.say(value), doomed.say(values_for(trial, doomed)[0]), train)
    memory.tell(fence, session=2)
    memory.forget(99)
    memory.forget(2)
    memory.expect_kept("text", [kept.say(value), train])
    memory.expect_no_fact(doomed.key)
    memory.expect_fact(kept.key, value)
    memory.restart()
    memory.expect_kept("text", [kept.say(value), train])


@DELETE.check("search forgets too", 0.5, needs=[forgotten_stays_gone, search_finds])
def search_forgets(trial: Trial) -> None:
    """The index should lose this session's words, and keep the others."""
    fence, train = trial.words("fence train")
    memory = DiskSpy(trial, fence, train)
    memory.expect_found(fence, [fence])
    memory.forget(1)
    memory.expect_found(fence, [])
    memory.expect_found(train, [train])


@DELETE.check("no id changes, or is used again", needs=[forgotten_stays_gone, opening_again])
def ids_across_restarts(trial: Trial) -> None:
    """The highest id may be a forgotten one. Let SQLite choose ids, and load them as they are."""
    forgetting.expect_new_ids(DiskSpy(trial, *trial.words("one two three")), across_restart=True)


def long_texts(seed: str) -> list[str]:
    """18 texts, each of 30 long words in capitals."""
    rng = random.Random(seed)
    words = ["".join(rng.choices(CONSONANTS, k=20)).upper() for _ in range(18 * 30)]
    return [" ".join(words[start : start + 30]) for start in range(0, len(words), 30)]


@DELETE.check(
    "no word of the session is in the file's bytes", 2, needs=[forgotten_stays_gone], central=True
)
def no_trace_in_the_bytes(trial: Trial) -> None:
    """Capitals come from the row, and small letters from the index. Is VACUUM your last step?"""
    # So much that the index merges its parts, and leaves old copies in free pages.
    said, memory = long_texts(seed := trial.text("secret")), DiskSpy(trial)
    trial.for_example(AS_IN_A_CHECK)
    with trial.summed_up(
        "from minne_lab.steps.storage import long_texts",
        f"said = long_texts({show(seed)})",
        "for turn, text in enumerate(said): memory.remember(turn % 2 + 1, text)",
    ):
        memory.remember_each((turn % 2 + 1, text) for turn, text in enumerate(said))
    memory.restart()
    trial.for_example(AS_IN_A_CHECK)
    memory.forget(2)
    data = bytes_of(trial, memory.path)
    # The index cuts a word's ends.
    trial.write('parts = [word[6:18] for word in " ".join(said[1::2]).split()]  # of session 2')
    parts = [word[6:18] for word in " ".join(said[1::2]).split()]
    for case in ("upper", "lower"):
        is_left = any(part.encode() in data for part in map(getattr(str, case), parts))
        source = f"any(part.{case}().encode() in data for part in parts)"
        trial.expect(trial.look(source, is_left), False)
    is_kept = said[0][:20].encode() in data
    trial.expect(trial.look("said[0][:20].encode() in data", is_kept), True)


NEIGHBOURS = Task(
    "7.4", "neighbours", 3, stretch=True, names="DiskMemory.search",
    helpers=("with_neighbours",),
    hints=(
        "id + 1 may belong to another session. Ask for the session's lowest id above this one.",
        "Keep a dict from id to score. A hit adds its score, -rank, to itself, and half of it to"
        " each neighbour. Then sort, and cut to k.",
    ),
)  # fmt: skip


@NEIGHBOURS.check(
    "the episodes on both sides follow the match", 2, [search_finds, search_order], central=True
)
def neighbours_are_found(trial: Trial) -> None:
    """Add the one before and the one after, once each, with less than the match's score."""
    said = trial.text("Good morning!|Any summer plans?|Sailing, mostly.").split("|")
    memory = DiskSpy(trial, *trial.words("one two three four"))
    for text in said:
        memory.remember(5, text)
    for query in ("summer", "summer sailing"):
        found = memory.found(trial.text(query))
        trial.require(sorted(found) == sorted(said), found, show(said), of="the texts from {}")
    memory.expect_found(trial.text("summer"), [said[1]], k=1)


@NEIGHBOURS.check("a neighbour is of the same session", needs=[neighbours_are_found])
def neighbours_share_a_session(trial: Trial) -> None:
    """Sessions can take turns, so the next id may belong to another one."""
    asked, reply = trial.text("Any summer plans?|Sailing, mostly.").split("|")
    memory = DiskSpy(trial, trial.text("one"), asked, *trial.words("three four five"))
    memory.remember(2, reply)
    memory.restart()
    memory.expect_found(trial.text("summer"), [asked, reply])
    memory.expect_found(trial.text("sailing"), [reply, asked])
