"""A learner's exported memory, served over stdio to the MCP SDK's own client."""

import asyncio
import json
import subprocess
import sys

import pytest

from minne_grader import kit
from minne_grader.disk import write_files
from minne_grader.engine.planting import notebooks_with
from minne_lab import export
from minne_lab.steps import STEPS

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


def test_remember_restart_search_and_forget(exported, tmp_path):
    command, search = exported(notebooks_with(steps=STEPS)), ("search", {"query": "door codes?"})
    secret = "My door code is zebra4711."
    assert one_session(command, ("remember", {"text": secret})) == ["Saved in session 1."]
    assert b"zebra4711" in (tmp_path / "astrid.db").read_bytes()

    found, saved, refused, forgotten, after = one_session(
        command,
        search,
        ("remember", {"text": "I like tea."}),
        ("forget", {"session": "the first"}),
        ("forget", {"session": 1}),
        search,
    )
    assert json.loads(found) == {"text": secret, "session": 1, "episode": 1}
    assert "valid integer" in refused
    assert (saved, forgotten, after) == ("Saved in session 2.", "Episodes deleted: 1.", "No notes.")
    held = b"".join(path.read_bytes() for path in tmp_path.glob("astrid.db*"))
    assert b"zebra4711" not in held and b"I like tea." in held


def test_an_export_without_lesson_7_is_explained(exported):
    done = subprocess.run([sys.executable, *exported(notebooks_with())], capture_output=True)
    assert done.returncode == 1
    assert b"It needs lesson 7" in done.stderr and b"Traceback" not in done.stderr
