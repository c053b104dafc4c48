"""The reference's DiskMemory, beyond what the checks ask of a student."""

import random
import sqlite3
from contextlib import ExitStack, closing

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from minne import DiskMemory, Memory, evaluate
from minne_lab import pictures
from minne_lab.checking import unwiped_sqlite
from minne_lab.made_up import make_script
from minne_lab.pictures.conversation import QUESTIONS, TURNS


@pytest.fixture
def opened(tmp_path):
    with unwiped_sqlite.connections(), ExitStack() as stack:
        yield lambda name="a": stack.enter_context(closing(DiskMemory(tmp_path / name)))


def test_evaluate_runs_on_it_unchanged(opened):
    names, script = iter(range(99)), make_script("disk")
    assert evaluate(lambda: opened(str(next(names))), script) == evaluate(Memory, script)


def test_two_writers_lose_nothing(opened):
    for text, memory in zip("abcd", [opened(), opened()] * 2, strict=True):
        memory.remember(1, text)
    assert [(one["id"], one["text"]) for one in opened().episodes] == list(enumerate("abcd", 1))


def test_an_episode_that_cannot_be_saved_is_not_half_remembered(opened):
    memory = opened()
    memory.db.execute("PRAGMA query_only = ON")
    with pytest.raises(sqlite3.OperationalError):
        memory.remember(1, "Hej!")
    assert memory.episodes == []


@settings(deadline=None, max_examples=50)
@given(st.text())
@example(" ".join(f"w{n}" for n in range(1500)))
def test_any_text_is_a_valid_query(query):
    with closing(DiskMemory(":memory:")) as memory:
        memory.remember(1, "A fence.")
        assert memory.search(query) in ([], memory.episodes)
        assert memory.search(f"{query} fence") == memory.episodes


def test_no_forgotten_word_is_left_in_a_file_of_many_pages(opened, tmp_path):
    rng, said, memory = random.Random(1), {}, opened()
    memory.db.execute("PRAGMA synchronous = OFF")
    for _ in range(6):
        for _ in range(60):
            words = [f"{rng.getrandbits(64):020}" for _ in range(rng.choice([1, 9, 9, 9, 300]))]
            memory.remember(session := rng.randrange(5), " ".join(words))
            said.setdefault(session, []).extend(words[-9:])
        memory.forget(session)
        data = b"".join(path.read_bytes() for path in tmp_path.iterdir())
        assert [word for word in said.pop(session) if word[8:].encode() in data] == []
        assert all(words[0].encode() in data for words in said.values())


@pytest.mark.parametrize("query", ["id\u00e9", "ide\u0301"])
def test_either_spelling_of_an_accent_finds_both(opened, query):
    memory = opened()
    for session, text in enumerate(["en id\u00e9", "en ide\u0301", "ett ide"]):
        memory.remember(session, text)
    assert {episode["id"] for episode in memory.search(query)} == {1, 2}


def test_each_question_of_the_lesson_has_its_answer_in_one_turn():
    signs = [sign for questions in QUESTIONS.values() for sign in questions.values()]
    assert {sum(sign in text for _, text in TURNS) for sign in signs} == {1}


def test_the_picture_shows_the_learners_own_search():
    blind = type("Blind", (DiskMemory,), {"search": lambda self, query, k: []})
    assert "search found 0 of 16" in pictures.evidence(blind).description
    assert "search found 12 of 16" in pictures.evidence(DiskMemory).description
