"""Step 3: episodic memory. Order is checked only where overlap, BM25Okapi and BM25Plus agree.

PYTEST_DONT_REWRITE: students are shown the messages as they are written.
"""

import random
import unicodedata
from datetime import datetime, timedelta, timezone

from minne_grader.checks.support import Words, check, texts
from minne_grader.sandbox.proxy import Remote, StudentCode, in_a_row

KEPT, FOUND, LETTERS = "test_episode_is_kept", "test_match_is_found", "test_whole_swedish_words"


def fill(memory: Remote, word: Words, *said: str) -> None:
    """Amid unrelated episodes: no word is common enough to confuse BM25, and no end is a match."""
    before, *after = (" ".join(word.many(4)) for _ in range(len(said) + 3))
    in_a_row(memory, [("remember", [1, text]) for text in [before, *said, *after]])


def finds(memory: Remote, query: str, text: str) -> bool:
    """Whether it comes first. Also returning what does not match costs in a check of its own."""
    return [found.lower() for found in texts(memory.recall(query))[:1]] == [text.lower()]


@check("3.1", "an episode keeps its session and its text", 2)
def test_episode_is_kept(memory: Remote, word: Words, rng: random.Random) -> None:
    said = {f"{word().title()},  {word()}!": rng.randint(1, 40) for _ in range(2)}
    for text, session in said.items():
        memory.remember(session, text)
    episodes = memory.episodes
    assert len(texts(episodes)) == 2, "Two calls did not give two episodes."
    openings = {str(text)[:3].title() for text in texts(episodes)}
    assert openings == {text[:3] for text in said}, "An episode did not hold its text."
    assert sorted(texts(episodes)) == sorted(said), "A text was changed."
    assert all(said[e["text"]] == e["session"] for e in episodes), "A session was not kept."
    assert all({"id", "time"} <= set(e) for e in episodes), "An episode has no id or no time."


@check("3.1", "every episode gets a new, higher id", 1.5, needs=KEPT)
def test_ids_rise(memory: Remote, word: Words) -> None:
    said = word.many(3)
    for session, text in zip((5, 5, 2, 2), [*said, said[2]], strict=True):
        memory.remember(session, text)
    episodes = sorted(memory.episodes, key=lambda episode: episode["id"])
    assert len(episodes) == 4 or sorted(texts(episodes)) == sorted(said), "An episode was lost."
    assert len(episodes) == 4, "A repeated text did not become an episode of its own."
    assert episodes[0]["id"] != episodes[-1]["id"], "Every episode got the same id."
    assert len({episode["id"] for episode in episodes}) == 4, "An id was used twice."
    assert [text[:3].lower() for text in texts(episodes)[:3]] == [t[:3] for t in said], "Ids fell."
    assert all(isinstance(episode["id"], int) for episode in episodes), "An id was no number."
    assert memory.episodes == episodes, "An episode was not added at the end."


@check("3.1", "a given time is kept", 0.5, needs=KEPT)
def test_time_is_kept(memory: Remote, word: Words, rng: random.Random) -> None:
    times = [f"20{rng.randint(10, 24)}-03-04T10:00:00+02:00", f"20{rng.randint(10, 24)}-05-06"]
    memory.remember(1, word(), times[0])
    memory.remember(1, word(), time=times[1])
    kept, year = [e["time"] for e in memory.episodes], str(datetime.now(timezone.utc).year)
    assert not all(str(time).startswith(year) for time in kept), "The present time replaced it."
    assert sorted(kept) == sorted(times), "A time was changed."


@check("3.1", "the time defaults to now, in UTC and ISO 8601", 1, needs=KEPT)
def test_time_defaults_to_now(memory: Remote, word: Words) -> None:
    for given in ((), (None,)):
        before = datetime.now(timezone.utc)
        memory.remember(1, word(), *given)
        kept = max(memory.episodes[::-1], key=lambda episode: episode["id"])["time"]
        assert kept is not None, "The time was None."
        try:
            time = datetime.fromisoformat(kept.replace("Z", "+00:00"))
        except (ValueError, AttributeError):
            raise AssertionError("The time was not text in ISO 8601.") from None
        assert not time.utcoffset(), "The time was not in UTC."
        late, is_rounded = time.replace(tzinfo=timezone.utc) - before, time.microsecond % 1000 == 0
        assert abs(late) < timedelta(minutes=2), "It was not now in UTC."
        assert is_rounded or late >= timedelta(0), "The clock was read before the call."


@check("3.1", "two memories share nothing", 1, needs=KEPT)
def test_memories_share_nothing(student: StudentCode, memory: Remote, word: Words) -> None:
    memory.remember(1, word())
    assert student.new("Memory").episodes == [], "A new memory held another's episode."
    assert len(memory.episodes) == 1, "The first memory does not hold its episode."


@check("3.2", "recall finds an episode that shares a word", 1.5, needs=KEPT)
def test_match_is_found(memory: Remote, word: Words) -> None:
    a, b, c = word.many(3)
    fill(memory, word, text := f"{a} {b} {c}")
    found = memory.recall(f"{word()} {b}")
    assert texts(found)[:1] == [text], "The one matching episode did not come first."
    assert {"id", "session", "time"} <= set(found[0]), "The result was not the whole episode."


@check("3.2", "an episode that shares no word is never returned", 1.5, needs=FOUND)
def test_no_shared_word(memory: Remote, word: Words) -> None:
    shared = word()
    fill(memory, word, text := f"{shared} {word()}")
    found, unmatched = texts(memory.recall(shared)), memory.recall(word())
    assert len(found) < 2 or not unmatched, "Episodes came back whether they matched or not."
    assert found == [text], "The result was not the matching episode alone."
    assert unmatched == [], "A query that matches nothing did not give []."
    assert memory.recall("") == memory.recall("?") == [], "A query without words did not give []."


@check("3.2", "an empty memory gives []", 0.5, needs=FOUND)
def test_empty_memory(student: StudentCode, memory: Remote, word: Words) -> None:
    assert memory.recall(word()) == [], "The result was not []."
    memory.remember(1, "...")
    texts(memory.recall(word()))  # nor is there anything to rank now
    fill(other := student.new("Memory"), word, text := word())
    assert finds(other, text, text), "A memory with episodes found nothing either."


@check("3.2", "recall works with one or two episodes", 1, needs=FOUND)
def test_small_memories(student: StudentCode, word: Words) -> None:
    memory, ends = student.new("Memory"), word.many(5)
    for text in ends:
        memory.remember(1, text)
    assert all(finds(memory, end, end) for end in ends[::4]), "The first or last one was not found."
    for size, shared_by in ((1, 1), (2, 1), (3, 3)):
        memory, shared = student.new("Memory"), word()
        said = [f"{shared if i < shared_by else word()} {word()}" for i in range(size)]
        for text in said:
            memory.remember(1, text)
        found = set(texts(memory.recall(shared, 50)))
        assert found >= set(said[:shared_by]), "A match was lost. A score > 0 is no test for one."


@check("3.2", "the best match comes first", 2, needs=FOUND)
def test_best_first(memory: Remote, word: Words) -> None:
    query = word.many(3)
    first, second, third = (" ".join(query[:n] + word.many(4 - n)) for n in (3, 2, 1))
    fill(memory, word, second, first, third)
    found = texts(memory.recall(" ".join(query), 3))
    assert found != [third, second, first], "The worst match came first."
    assert found == [first, second, third], "The order did not follow the shared words."
    assert texts(memory.recall(" ".join(query), 1))[0] == first, "The cut to k came before ranking."


@check(
    "3.2", "of equal matches, the highest id comes first", 1.5, needs=(KEPT, FOUND, "test_ids_rise")
)
def test_ties_newest_first(memory: Remote, word: Words) -> None:
    text = f"{word()} {word()}"
    for session, year in ((2, 2021), (3, 2022), (1, 2020)):
        memory.remember(session, text, f"{year}-01-01T00:00:00+00:00")
    fill(memory, word, word(), word())
    sessions = [episode["session"] for episode in memory.recall(text, 3)]
    assert sessions != [2, 3, 1], "The oldest came first."
    assert sessions == [1, 3, 2], "Only the ids say what is newer."
    assert memory.recall(text, 1)[0]["session"] == 1, "The cut to k came before the order."


@check("3.2", "at most k episodes come back, and 3 by default", 1, needs=FOUND)
def test_at_most_k(memory: Remote, word: Words) -> None:
    shared = word()
    fill(memory, word, *(f"{shared} {word()}" for _ in range(5)))
    assert len(memory.recall(shared, k=2)) != 5, "Every match came back, whatever k was."
    assert len(memory.recall(shared)) == 3, "Without k, the result did not have 3 episodes."
    assert shared in texts(memory.recall(shared))[0], "The first episode was no match."
    for k in (1, 4):
        assert len(memory.recall(shared, k=k)) == k, "The result did not have k episodes."


@check("3.2", "case and punctuation do not matter", 1, needs=(KEPT, FOUND))
def test_case_and_punctuation(memory: Remote, word: Words) -> None:
    upper, lower, stopped, quoted, bare = word.many(5)
    fill(memory, word, text := f'{upper.upper()} {lower} {stopped}, ("{quoted}"): {bare} {word()}!')
    cased = finds(memory, upper, text), finds(memory, lower.title(), text)
    assert any(cased), "Case mattered, in the episode and in the query."
    assert cased[0], "Case in the episode mattered."
    assert cased[1], "Case in the query mattered."
    beside = [finds(memory, query, text) for query in (stopped, quoted, f"{bare}?")]
    assert any(beside), "Punctuation stuck to its word, in the episode and in the query."
    assert all(beside[:2]), "Punctuation in the episode mattered."
    assert beside[2], "Punctuation in the query mattered."
    marked = word.many(5)
    memory.remember(1, text := "{},{}; [{}] '{}' {}.".format(*marked))
    assert all(finds(memory, f"({one})", text) for one in marked), "Some kinds of mark mattered."


@check("3.2", "only whole words match, and å, ä and ö are letters", 1, needs=FOUND)
def test_whole_swedish_words(memory: Remote, word: Words) -> None:
    start, end, whole = word.many(3)
    spellings = [f"{start}{letter}{end}" for letter in "åäöao"]
    fill(memory, word, *spellings, whole)
    by_start = set(texts(memory.recall(start, 50)))
    assert by_start != set(spellings[:3]), "å, ä and ö split a word."
    for spelling in spellings:
        found = [text for text in texts(memory.recall(spelling, 50)) if text in spellings]
        assert found[:1] == [spelling], "Words that differ in å, ä or ö were taken for the same."
    for other in (whole[:4], f"{whole}s"):
        assert not finds(memory, other, whole), "A part of a word matched."
    assert not any(finds(memory, start, text) for text in spellings[:3]), "å, ä or ö split a word."
    memory.remember(1, "ö")
    assert finds(memory, "ö", "ö"), "A word of one letter was not found."


@check("3.2", "recall sees new episodes, and changes none", 1, needs=FOUND)
def test_recall_is_up_to_date(memory: Remote, word: Words) -> None:
    first, second, later = word.many(3)
    fill(memory, word, second, first)
    before = memory.episodes
    assert finds(memory, first, first), "The one matching episode did not come first."
    assert memory.episodes == before, "recall changed or reordered self.episodes."
    memory.recall(later)
    memory.remember(2, later)
    assert finds(memory, later, later), "An episode added after a recall was not found."


@check("3.3", "é does not break a word", 1, needs=(FOUND, LETTERS))
def test_accents(memory: Remote, word: Words) -> None:
    start, end = word.many(2)
    fill(memory, word, text := f"{start}é{end}")
    assert finds(memory, text, text), "A word with é was not found."
    assert not finds(memory, f"{start} {end}", text), "The word fell apart at é."


@check("3.3", "decomposed Unicode matches composed Unicode", 1, needs=(FOUND, LETTERS))
def test_decomposed_unicode(student: StudentCode, word: Words) -> None:
    for letter in "åé":
        for stored, asked in (("NFD", "NFC"), ("NFC", "NFD")):
            # It ends in the letter, so that no piece matches if the word falls apart there.
            spelling, label = f"{word()}{letter}{word()}{letter}", word()
            memory = student.new("Memory")
            fill(memory, word, text := unicodedata.normalize(stored, f"{spelling} {label}"))  # type: ignore[arg-type]
            found = texts(memory.recall(unicodedata.normalize(asked, spelling)))  # type: ignore[arg-type]
            assert found and label in found[0], "The two spellings of one word did not match."
            assert found[0] == text, "The episode's own text was changed."
