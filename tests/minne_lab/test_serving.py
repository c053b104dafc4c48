"""A learner's exported memory, served to several clients."""

import asyncio
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from minne import DiskMemory
from minne_grader import kit
from minne_grader.disk import write_files
from minne_grader.engine.planting import notebooks_with
from minne_lab import export
from minne_lab.serving import Notes
from minne_lab.steps import STEPS
from tests.support import SOLUTIONS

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
        server = StdioServerParameters(command=sys.executable, args=arguments)
        async with Client(stdio_client(server, errlog=sys.__stderr__)) as client:
            return [(await client.call_tool(*call)).content[0].text for call in calls]

    return asyncio.run(talk())


def notes_in(result):
    return [] if result == "No notes." else [json.loads(line) for line in result.split("\n")]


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
        ("correct", {"id": 1, "text": "Again."}),
        ("forget", {"id": 2}),
    )
    newest = notes_in(found)[0]
    assert (newest["text"], newest["newest"], newest["id"]) == ("I have moved to York.", True, 4)
    assert newest["time"].startswith("20") and "York" in corrected and "Leeds" not in corrected
    assert (len(texts(listed)), forgotten) == (4, "Episodes deleted: 1.")
    assert "There is no note 1" in missing
    left, gone = one_session(command, ("list_notes", {}), ("forget", {"session": 2}))
    assert (texts(left)[-1], gone) == (said[2], "Episodes deleted: 2.")
    assert b"zebra4711" not in b"".join(path.read_bytes() for path in tmp_path.glob("astrid.db*"))


def test_an_export_without_lesson_7_is_explained(exported):
    done = subprocess.run([sys.executable, *exported(notebooks_with())], capture_output=True)
    assert done.returncode == 1
    assert b"It needs lesson 7" in done.stderr and b"Traceback" not in done.stderr


def test_a_change_a_long_note_and_a_rare_one_are_found_among_many(tmp_path):
    notes = Notes(DiskMemory, tmp_path / "new" / "a.db")
    lease = "The tenant waters the plants. " * 300 + "The deposit is 900."
    for text in ("I live in Leeds.", "I moved to York.", lease, "My sister's phone is 555."):
        notes.remember(text)
    for _ in range(40):
        notes.remember("My phone is a Pixel.")
    assert "York" in notes.search("Where do I live?")
    assert "deposit is 900" in notes.search("deposit") and texts(notes.read(3)) == [lease]
    assert "555" in notes.search("phone") and notes.search("phone").count("Pixel") == 1
    more = notes_in(notes.list_notes())[-1]
    assert len(notes_in(notes.list_notes(more["list_notes_before"]))) == more["older_notes"] == 14


class TwoClients(RuleBasedStateMachine):
    client = st.integers(0, 1)

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "a.db")
        self.clients = [Notes(DiskMemory, self.path) for _ in range(2)]
        self.held, self.said, self.owners, self.ended = {}, {}, {}, set()

    def teardown(self):
        self.folder.cleanup()

    def new_text(self):
        return f"Note qx{len(self.said)}zq{len(self.said)}wvk"

    def keep(self, client, result):
        note, notes = json.loads(result[1]), self.clients[client]
        assert note["id"] not in self.said and note["session"] not in self.ended
        assert self.owners.setdefault(note["session"], notes) is notes
        self.held[note["id"]] = self.said[note["id"]] = note

    @rule(client=client)
    def remember(self, client):
        self.keep(client, self.clients[client].remember(self.new_text()))

    @rule(client=client, id=st.integers(1, 6))
    def correct(self, client, id):
        if self.held.pop(id, None):
            self.keep(client, self.clients[client].correct(id, self.new_text()))
        else:
            with pytest.raises(ValueError, match="no note"):
                self.clients[client].correct(id, "Lost")

    @rule(client=client, id=st.integers(1, 6))
    def forget_a_note(self, client, id):
        assert self.clients[client].forget(id=id).endswith(f"{int(id in self.held)}.")
        self.held.pop(id, None)

    @rule(client=client, session=st.integers(1, 4))
    def forget_a_session(self, client, session):
        self.clients[client].forget(session=session)
        self.ended |= {session} & self.owners.keys()
        self.held = {id: note for id, note in self.held.items() if note["session"] != session}

    @rule(client=client)
    def restart(self, client):
        self.clients[client] = Notes(DiskMemory, self.path)

    @invariant()
    def all_see_what_is_held_and_the_file_has_nothing_else(self):
        wanted = [note["text"] for note in self.held.values()][::-1]
        assert [texts(notes.list_notes()) for notes in self.clients] == [wanted] * 2
        data = b"".join(path.read_bytes() for path in self.path.parent.iterdir())
        for id, note in self.said.items():
            word = note["text"].split()[1]
            assert (word[2:].encode() in data) == (word in self.clients[0].search(word))
            assert (word.encode() in data) == (id in self.held)


TestTwoClients = TwoClients.TestCase
TestTwoClients.settings = settings(
    max_examples=15, stateful_step_count=20, derandomize=True, deadline=None, database=None
)
