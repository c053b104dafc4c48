"""The given code of lessons 7 and 8, in the hands of a real user."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from minne import DiskMemory, Memory
from minne.models import run_tool_loop, talk, vetted_facts
from minne.prompts import json_in
from minne.schema import SCHEMA
from minne.storage import match_query
from minne.sturdy import in_turn
from minne_lab.models import Scripted, proposing


class Plain(DiskMemory):
    """With the search that the lesson asks for, and no more."""

    @in_turn
    def search(self, query, k=10):
        select = "SELECT episodes.* FROM words JOIN episodes ON id = words.rowid"
        select += " WHERE words MATCH ? ORDER BY rank LIMIT ?"
        wanted = match_query(query)
        return [dict(row) for row in self.db.execute(select, (wanted, k))] if wanted else []


@pytest.fixture
def told(tmp_path):
    def tell(*texts, kind=DiskMemory):
        memory = kind(tmp_path / "a.db")
        for session, text in enumerate(texts, 1):
            memory.remember(session, text)
        return memory

    return tell


SCRIPTS = ["我的猫叫小雪。", "私の犬の名前はポチです。", "I moved to İzmir.", "मुझे किताब पसंद है"]
SCRIPTS += ["我的iPhone坏了", "ฉันชอบแมวมาก", "서울에 살아요", "I like tea."]


@pytest.mark.parametrize(
    ("query", "places"),
    [
        *{"小雪": [0], "猫": [0], "ポチ": [1], "İzmir": [2], "izmir": [2], "किताब": [3]}.items(),
        *{"कुत्ता": [], "iphone": [4], "แมว": [5], "서울": [6], "teas": [7]}.items(),
    ],
)
def test_search_in_any_script(told, query, places):
    for find in (told(*SCRIPTS).search, told(kind=Plain).search_widely):
        assert [one["text"] for one in find(query)] == [SCRIPTS[n] for n in places]


def test_copies_do_not_crowd_out(told):
    memory = told("My sister's phone is 555 0101.", *["My phone is a Pixel."] * 150)
    for find in (memory.search, told(kind=Plain).search_widely):
        assert "555" in find("phone")[1]["text"]


def test_the_given_code_leaves_a_students_results_as_they_are(told):
    said = [
        "My sister's phone is 555 0101.",
        *["My phone is a Pixel."] * 3,
        "My 猫 phone 坏了 now.",
    ]
    memory, lesson_5 = told(*said, kind=Plain), Memory()
    for one in memory.episodes:
        lesson_5.remember(one["session"], one["text"], one["time"])
    assert memory.recall("phone") == lesson_5.recall("phone")
    assert memory.search("phone", 3) == Plain.search.__wrapped__(memory, "phone", 3)
    assert [one["text"] for one in memory.search("Pixel")] == said[1:4]


@pytest.mark.parametrize("is_on_disk", [False, True])
def test_questions_do_not_crowd_out(told, is_on_disk):
    memory = told() if is_on_disk else Memory()
    memory.remember(1, "Our old and rather deaf dog is called Pixel.")
    for question in ("My dog?", "What is my dog?", "how is the dog", "Which dog?"):
        talk(model := Scripted({"tool": "search", "query": "dog"}, "."), memory, 2, question)
    assert "Pixel" in model.heard[1][-1]["content"] and len(memory.episodes) == 5


def test_what_one_object_forgets_is_gone_for_another(told):
    first = told("Min portkod är 4711.")
    (second := told()).consolidate()
    first.forget(1)
    run_tool_loop(model := Scripted({"tool": "search", "query": "portkod"}, "."), second, 2, "?")
    assert model.heard[1][-1]["content"] == "No notes."


def test_threads_take_turns(told):
    memory = told()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: memory.remember(n, f"note {n}"), range(40)))
    assert [one["id"] for one in memory.episodes] == list(range(1, 41))
    assert told().episodes == memory.episodes


def test_a_folder_is_made_and_any_other_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    DiskMemory("~/new/a.db").close()
    assert (tmp_path / "new/a.db").exists()
    (tmp_path / "text.db").write_text("My thesis. " * 50)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE orders (id)")
    for name in ("text.db", "other.db", "new"):
        with pytest.raises(OSError, match="cannot hold a memory"):
            DiskMemory(tmp_path / name)


def test_a_file_of_format_1_opens_whole(told, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as old, old:
        old.executescript(SCHEMA.partition("-- Facts")[0])
        old.execute("INSERT INTO episodes VALUES (7, 1, 'I like tea.', 'noon')")
    assert told().search("tea") == [{"id": 7, "session": 1, "text": "I like tea.", "time": "noon"}]


def test_vetted_facts_last_until_their_episode_is_forgotten(told, tmp_path):
    memory = told("I live in Zebratown.")
    memory.facts = vetted_facts(memory.episodes, Scripted(proposing(("city", "Zebratown"))))
    assert (again := told()).facts["city"]["value"] == "Zebratown"
    again.forget(1)
    assert memory.facts == {} and b"ebratown" not in (tmp_path / "a.db").read_bytes()


@pytest.mark.parametrize("replies", [("Blah.", "Blah."), (proposing(("city", "Leeds")), "Blah.")])
def test_a_model_that_talks_nonsense_erases_no_fact(told, replies):
    memory = told("I live in Leeds.", "I moved to York.")
    right = Scripted(proposing(("city", "Leeds")), proposing(("city", "York")))
    memory.facts = vetted_facts(memory.episodes, right)
    with pytest.warns(UserWarning, match="The file keeps its city") as said:
        memory.facts = vetted_facts(memory.episodes, Scripted(*replies))
    assert said[0].filename == __file__
    assert memory.facts["city"]["value"] == (other := told()).facts["city"]["value"] == "York"
    memory.drop_fact("city")
    assert memory.facts == other.facts == told().facts == {}


def test_consolidated_facts_outlast_what_another_object_adds(told):
    (first := told("Jag bor i Lund.")).consolidate()
    told("Hej!")
    assert len(first.episodes) == 2 and first.answer("Var bor jag?") == "Lund"
    assert told().facts == {}


@pytest.mark.parametrize(
    "reply",
    [
        '<think>Say {"a": 1, "b": 2}?</think>\n{}',
        "No [1] doubt:\n```json\n{}\n```\nDone.",
        "x</think>{}",
    ],
)
def test_json_is_found_among_reasoning_and_prose(reply):
    assert json_in(reply.replace("{}", '[{"key": "a"}]')) == [{"key": "a"}]
