"""A learner's exported memory, served to several clients."""

import asyncio
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from minne import DiskMemory
from minne.schema import SCHEMA
from minne_grader import kit
from minne_grader.disk import write_files
from minne_grader.engine.planting import notebooks_with
from minne_lab import export
from minne_lab.models import ModelError
from minne_lab.served import vectors
from minne_lab.served.notes import Notes
from minne_lab.steps import STEPS
from tests.support import SOLUTIONS

OTHERS = (
    (kit.STARTER.parent / "benchmarks/paraphrases/distractors.txt").read_text("utf-8").splitlines()
)
SERVER = str(kit.STARTER / "minne_lab" / "serving.py")


@pytest.fixture
def exported(tmp_path, monkeypatch):
    def write(notebooks):
        monkeypatch.chdir(tmp_path)
        write_files(tmp_path, notebooks)
        export()
        return [SERVER, str(tmp_path / "memory.py"), str(tmp_path / "astrid.db")]

    return write


def one_session(arguments, *calls):
    """Starts the server, and returns the text of each call's result."""
    from mcp import Client, StdioServerParameters, stdio_client

    async def talk():
        server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with Client(stdio_client(server, errlog=sys.__stderr__)) as client:
            return [(await client.call_tool(*call)).content[0].text for call in calls]

    return asyncio.run(talk())


def lines_in(result):
    return [json.loads(line) for line in result.split("\n") if line.startswith("{")]


def notes_in(result):
    return [line for line in lines_in(result) if "text" in line]


def absent(name):
    raise ModelError("There is no model.")


def by_words(path, *said):
    notes = Notes(DiskMemory, path, vectors.Model(loader=absent))
    tell(path, *said)
    return notes


def tell(path, *said):
    with closing(sqlite3.connect(path)) as db, db:
        insert = "INSERT INTO episodes (session, text, time) VALUES (1, ?, '2027-01-10')"
        db.executemany(insert, [[text] for text in said])


def all_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.glob("*.db*"))


def stored_vectors(path):
    with closing(sqlite3.connect(path)) as db:
        return dict(db.execute("SELECT episode, vector FROM vectors"))


@pytest.fixture(scope="module")
def model():
    """The real one, from its hub."""
    real = vectors.Model()
    real.embed, real.was_wanted = real.loader(real.name), True
    return real


def texts(result):
    return [note["text"] for note in notes_in(result)]


@pytest.mark.slow
@pytest.mark.parametrize("module", ["today's", "that of 811af75"])
def test_learn_a_home_correct_it_list_and_forget_across_restarts(module, exported, tmp_path):
    command, ask = exported(notebooks_with(steps=STEPS)), ("search", {"query": "Where do I live?"})
    if module != "today's":
        (tmp_path / "memory.py").write_bytes((SOLUTIONS / "part_two" / "plain.py").read_bytes())
    said = ["I live in Leeds.", "My door code is zebra4711.", "I am allergic to nuts."]
    saved = one_session(command, *(("remember", {"text": text}) for text in said))
    assert saved == ["Saved in session 1."] * 3
    _, found, _, corrected, listed, missing, forgotten = one_session(
        command,
        ("remember", {"text": "I have moved to York."}),
        ask,
        ("correct", {"id": 1, "text": "I once lived elsewhere."}),
        ask,
        ("search", {"query": "What do you know about me?"}),
        ("correct", {"id": 9, "text": "Again."}),
        ("forget", {"id": 2}),
    )
    (newest,) = (note for note in notes_in(found) if note.get("newest"))
    assert (newest["text"], newest["id"]) == ("I have moved to York.", 4)
    assert newest["time"].startswith("20") and "York" in corrected and "Leeds" not in corrected
    assert (len(texts(listed)), forgotten) == (4, "Episodes deleted: 1.")
    assert "There is no note 9" in missing
    left, gone = one_session(command, ("list_notes", {}), ("forget", {"session": 2}))
    assert (texts(left)[-1], gone) == ("I once lived elsewhere.", "Episodes deleted: 1.")
    assert b"zebra4711" not in b"".join(path.read_bytes() for path in tmp_path.glob("astrid.db*"))


def test_an_export_without_lesson_7_is_explained(exported):
    done = subprocess.run([sys.executable, *exported(notebooks_with())], capture_output=True)
    assert done.returncode == 1
    assert b"It needs lesson 7" in done.stderr and b"Traceback" not in done.stderr


@pytest.mark.slow
def test_a_client_with_500_notes_finds_a_home_and_forgets_a_code_said_twice(exported, tmp_path):
    command, code = exported(notebooks_with(steps=STEPS)), "My door code is zebra4711."
    assert "minne_lab" not in (tmp_path / "memory.py").read_text(encoding="utf-8")
    more = [f"Parcel {number} has arrived." for number in range(97)]
    by_words(command[2], code, "We settled in York last spring.", *OTHERS, code, *more)
    home, door = one_session(
        command, ("search", {"query": "Where do I live?"}), ("search", {"query": "door code"})
    )
    assert "We settled in York last spring." in texts(home)[:3]
    given = sum(note.get("times_said", 1) for note in notes_in(home))
    about = {"searched_by": "words and meaning", "notes_left_out": 500 - given}
    assert lines_in(home)[-1] == about
    found, vector = notes_in(door)[0], stored_vectors(command[2])[1]
    assert (found["text"], found["times_said"]) == (code, 2)
    assert one_session(command, ("forget", {"id": found["id"]})) == ["Episodes deleted: 2."]
    assert b"ebra4711" not in all_bytes(tmp_path) and vector[:40] not in all_bytes(tmp_path)
    assert len(stored_vectors(command[2])) == 498


def test_a_students_print_goes_to_stderr(tmp_path):
    module = "import atexit, os\nfrom minne import DiskMemory\n"
    module += "print('one'); os.write(1, b'two'); atexit.register(print, 'three')"
    (tmp_path / "memory.py").write_text(module)
    command = [sys.executable, SERVER, tmp_path / "memory.py", tmp_path / "a.db"]
    done = subprocess.run(command, capture_output=True, input=b"")
    assert (done.returncode, done.stdout) == (0, b"")
    assert all(word in done.stderr for word in (b"one", b"two", b"three"))


def test_while_all_fit_all_are_given_and_a_neighbour_is_no_match(tmp_path):
    said = ["My home is in York.", "My allergy is to nuts.", *OTHERS[:28], *["Code 4711."] * 2]
    notes = by_words(tmp_path / "a.db", *said)
    found = notes.search("Where is my home?")
    assert texts(found) == [said[0], *said[:0:-1]]
    assert [note["matches"] for note in notes_in(found)] == [True] + [False] * 31
    about = {"searched_by": "words", "notes_left_out": 0, "why": "There is no model."}
    assert lines_in(found)[-1] == about
    assert len(texts(notes.search("hometown"))) == len(texts(notes.search(""))) == 32


def test_a_change_a_long_note_and_a_rare_one_are_found_among_many(tmp_path):
    lease = "The tenant waters the plants. " * 300 + "The deposit is 900."
    said = ["I live in Leeds.", lease, "My sister's phone is 555.", "我的猫叫小雪。", *OTHERS[:99]]
    said += ["I left Leeds for York.", *["My phone is a Pixel."] * 140, *OTHERS[-9:]]
    notes = by_words(tmp_path / "new" / "a.db", *said)
    assert {said[0], "I left Leeds for York."} <= set(texts(notes.search("Where do I live?")))
    assert "deposit is 900" in notes.search("deposit") and texts(notes.read(2)) == [lease]
    assert "555" in notes.search("phone") and notes.search("phone").count("Pixel") == 1
    assert texts(notes.search("小雪"))[0] == said[3]
    assert lines_in(notes.search("zzz"))[-1]["notes_left_out"] == len(said) - 5
    more = lines_in(notes.list_notes())[-1]
    assert more["older_notes"] == len(said) - 30
    assert texts(notes.list_notes(more["list_notes_before"]))[0] == said[-31]


def test_a_corrected_note_keeps_its_place_in_time(tmp_path):
    notes = by_words(tmp_path / "a.db", "I live in Zeeds.", "I moved to York.", "i live in zeeds")
    before = notes_in(notes.list_notes())
    notes.correct(1, "I live in Leeds.")
    mended = {"text": "I live in Leeds."}
    assert notes_in(notes.list_notes()) == [before[0] | mended, before[1], before[2] | mended]
    assert b"zeed" not in all_bytes(tmp_path).lower()
    assert notes_in(notes.search("Leeds"))[0]["matches"]


def test_forget_shows_what_was_said_again_in_other_words(tmp_path):
    notes = by_words(tmp_path / "a.db", "My door code is 4711.", "I like tea.", "Punch in 4711.")
    deleted, kept = notes.forget(id=1)
    assert (deleted, texts(kept)) == ("Episodes deleted: 1.", ["Punch in 4711."])


@pytest.mark.slow
def test_the_real_model_finds_other_words_and_other_spellings(model, tmp_path):
    lease = "The tenant waters the plants. " * 100 + "Our puppy is a beagle named Sixten. " * 5
    notes = Notes(DiskMemory, tmp_path / "a.db", model)
    tell(notes.path, "I live in York.", "We met at the café.", lease, "Zq9x7 it is.", *OTHERS[:150])
    wanted = {"hometown": "York", "residence": "York", "cafe": "café", "dog's breed": "beagle"}
    for query, sign in (wanted | {"zq9x7": "Zq9x7"}).items():
        assert sign in " ".join(texts(notes.search(query))[:5]), query
    old = stored_vectors(notes.path)[1]
    notes.correct(1, "I like tea.")
    assert old[:40] not in all_bytes(tmp_path)
    found = {note["id"]: note for note in notes_in(notes.search("favourite beverage"))}
    assert (found[1]["text"], found[1]["by"]) == ("I like tea.", "meaning")


def test_vectors_are_made_once_for_each_model_and_go_with_their_note(tmp_path, monkeypatch):
    heard = []

    def served(name):
        def embed(said):
            heard.extend(text for text in said if text != "?")
            return [[0.6, 0.8]] * len(said)

        return Notes(DiskMemory, tmp_path / "a.db", vectors.Model(name, lambda _: embed))

    served("one").remember("Tea.")
    with monkeypatch.context() as hurried:
        hurried.setattr(vectors, "EMBEDDING_SECONDS", 0)
        assert lines_in(served("one").search("?"))[-1]["notes_searched_by_words_alone"] == 1
    for name in ("one", "one", "other"):
        served(name).search("?")
    assert heard == ["Tea.", "Tea."]
    with closing(DiskMemory(tmp_path / "a.db")) as memory:
        memory.forget(1)
    assert stored_vectors(tmp_path / "a.db") == {}


@pytest.mark.parametrize("version", [0, 1, 2])
def test_a_file_of_an_earlier_release_is_served_whole(version, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as old:
        old.executescript(SCHEMA if version == 2 else SCHEMA.partition("-- Facts")[0])
        old.execute(f"PRAGMA user_version = {version}")
    tell(tmp_path / "a.db", "I like tea.")
    assert notes_in(by_words(tmp_path / "a.db").search("tea"))[0]["by"] == "words"


class TwoClients(RuleBasedStateMachine):
    client = st.integers(0, 1)

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "a.db")
        self.clients = [by_words(self.path) for _ in range(2)]
        self.held, self.said, self.owners, self.ended = {}, {}, {}, set()

    def teardown(self):
        self.folder.cleanup()

    def new_text(self):
        return f"Note qx{len(self.said)}zq{len(self.said)}wvk"

    def keep(self, client, result):
        note, notes = json.loads(result[1]), self.clients[client]
        assert all(note["id"] != old["id"] for old in self.said.values())
        assert note["session"] not in self.ended
        assert self.owners.setdefault(note["session"], notes) is notes
        self.held[note["id"]] = self.said[note["text"]] = note

    @rule(client=client)
    def remember(self, client):
        self.keep(client, self.clients[client].remember(self.new_text()))

    @rule(client=client, id=st.integers(1, 6))
    def correct(self, client, id):
        if old := self.held.get(id):
            note = json.loads(self.clients[client].correct(id, text := self.new_text())[1])
            assert note == old | {"text": text}
            self.held[id] = self.said[text] = note
        else:
            with pytest.raises(ValueError, match="no note"):
                self.clients[client].correct(id, "Lost")

    @rule(client=client, id=st.integers(1, 6))
    def forget_a_note(self, client, id):
        assert self.clients[client].forget(id=id)[0].endswith(f"{int(id in self.held)}.")
        self.held.pop(id, None)

    @rule(client=client, session=st.integers(1, 4))
    def forget_a_session(self, client, session):
        self.clients[client].forget(session=session)
        self.ended |= {session} & self.owners.keys()
        self.held = {id: note for id, note in self.held.items() if note["session"] != session}

    @rule(client=client)
    def restart(self, client):
        self.clients[client] = by_words(self.path)

    @invariant()
    def all_see_what_is_held_and_the_file_has_nothing_else(self):
        wanted = [note["text"] for note in self.held.values()][::-1]
        assert [texts(notes.list_notes()) for notes in self.clients] == [wanted] * 2
        data = b"".join(path.read_bytes() for path in self.path.parent.iterdir())
        for text in self.said:
            word = text.split()[1]
            assert (word[2:].encode() in data) == (word in self.clients[0].search(word))
            assert (word.encode() in data) == (text in wanted)


TestTwoClients = TwoClients.TestCase
TestTwoClients.settings = settings(
    max_examples=15, stateful_step_count=20, derandomize=True, deadline=None, database=None
)


@pytest.mark.parametrize("twin", ["Just type 882493 and push.", "Punch 882 493", "Keypad: A882493"])
def test_a_note_with_the_same_number_is_shown_first_after_forgetting(twin, tmp_path):
    notes = Notes(DiskMemory, str(tmp_path / "a.db"))
    for text in ("The code for the front door of my house is 882493.", twin):
        notes.remember(text)
    for colour in "red blue green grey black white brown".split():
        notes.remember(f"The front door of my house was once {colour}, says the code.")
    _, kept = notes.forget(id=1)
    shown = [json.loads(line) for line in kept.splitlines()[1:]]
    assert shown[0]["text"] == twin and "more_such_notes" in shown[-1]
