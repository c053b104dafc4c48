"""Lesson 8 beyond its checks: the recording, a live endpoint and the export."""

import json
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from minne import Memory
from minne.models import memory_prompt, run_tool_loop, talk, vetted_facts
from minne.prompts import extraction_messages, json_in, tool_messages
from minne_grader.disk import write_files
from minne_grader.engine.planting import notebooks_with
from minne_lab import endpoint, export, pictures
from minne_lab.models import recorded, recording, replay_tools
from tests.support import Notebooks

QUERY = '{"query": "dog"}'
HELLO = [{"role": "user", "content": "Hello."}]


def test_the_recording_was_made_with_the_lessons_prompts():
    prompts = [extraction_messages(""), tool_messages("")]
    assert recording()["prompts"] == prompts, "Run benchmarks/recording.py again."


def test_json_is_read_from_a_code_fence():
    assert json_in('```json\n[{"key": "name"}]\n```\n') == [{"key": "name"}]
    assert json_in("[" * 100_000) is None


def test_the_picture_counts_what_the_learners_guards_keep():
    assert pictures.guards(vetted_facts).description.splitlines()[-3:] == [
        "Without guards, 11 of 16 facts are false.",
        "With yours, 1 of 6 are false.",
        "Astrid stated 8 facts, and you hold 5 of them.",
    ]
    assert pictures.guards(lambda *_: {}).description.endswith("you hold 0 of them.")


def test_a_replaced_fact_leaves_the_prompt_and_returns_after_forget():
    memory = Memory()
    memory.remember(1, "I live in Leeds.")
    memory.remember(2, "I have moved to York.")
    for held, gone in [("York", "Leeds"), ("Leeds", "York")]:
        memory.facts = vetted_facts(memory.episodes, recorded)
        prompt = memory_prompt(memory.facts, memory.episodes, 1000, len)
        assert held in prompt and gone not in prompt
        memory.forget(2)


def test_the_replay_shows_an_invented_answer(capsys):
    replay_tools(run_tool_loop, Memory)
    assert "observe  No notes.\n  answer   Your cat is called Whiskers." in capsys.readouterr().out


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.request = self.rfile.read(int(self.headers["Content-Length"]))
            server.headers = self.headers
            status, body = server.reply.pop(0) if isinstance(server.reply, list) else server.reply
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def saying(content):
    return json.dumps({"choices": [{"message": {"content": content}}]})


def test_only_a_typed_key_is_sent(server, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "for-another-service")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: for-another-service")
    monkeypatch.setattr(endpoint, "getpass", lambda _: "typed")
    server.reply = 200, saying("Hi!")
    for ask_for_key, sent in [(False, None), (True, "Bearer typed")]:
        assert endpoint.connect(server.url, "small", ask_for_key)(HELLO) == "Hi!"
        assert server.headers["Authorization"] == sent and "another" not in str(server.headers)


@pytest.mark.parametrize(
    "message",
    [
        {"content": None, "tool_calls": [{"function": {"name": "search", "arguments": QUERY}}]},
        {"content": f'<tool_call>{{"name": "search", "arguments": {QUERY}}}</tool_call>'},
        {"content": '<think>Hm.</think>{"query": "dog", "tool": "search"}'},
    ],
)
def test_a_tool_call_in_the_models_own_form(server, message):
    server.reply = 200, json.dumps({"choices": [{"message": message}]})
    reply = endpoint.connect(server.url, "small")(HELLO)
    assert json.loads(reply) == {"tool": "search", "query": "dog"}


def remembering(texts, form):
    calls = [{"name": "remember", "arguments": json.dumps({"text": text})} for text in texts]
    written = [json.dumps({"tool": "remember", "text": text}) for text in texts]
    message = {
        "native": {"content": None, "tool_calls": [{"function": call} for call in calls]},
        "tags": {"content": "".join(f"<tool_call>{json.dumps(c)}</tool_call>" for c in calls)},
        "lines": {"content": "\n".join(written)},
        "list": {"content": f"[{', '.join(written)}]"},
    }[form]
    return 200, json.dumps({"choices": [{"message": message}]})


@pytest.mark.parametrize("form", ["native", "tags", "lines", "list"])
@pytest.mark.parametrize(("loop", "count"), [(run_tool_loop, 3), (talk, 9)])
def test_every_tool_call_in_a_reply_is_carried_out(server, form, loop, count):
    texts, memory = [f"Note {number}." for number in range(count)], Memory()
    server.reply = [remembering(texts, form), (200, saying("Done."))]
    assert loop(endpoint.connect(server.url, "small"), memory, 1, "Keep these.") == "Done."
    assert [episode["text"] for episode in memory.episodes][:count] == texts
    assert server.request.count(b"Saved.") == count and b"then" not in server.request


@pytest.mark.parametrize("opening", [b"HTTP/1.0 200 OK\r\n\r\n", b"HTTP/1.0 200 OK\r\nSlow: "])
def test_an_endpoint_that_trickles_is_given_up(opening):
    def trickle():
        with listener.accept()[0] as client, suppress(OSError):
            client.sendall(opening)
            for _ in range(200):
                client.sendall(b" ")
                time.sleep(0.01)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=trickle, daemon=True).start()
        model = endpoint.connect(f"http://127.0.0.1:{listener.getsockname()[1]}", "a", seconds=0.3)
        with pytest.raises(endpoint.ModelError, match="for 0.3 s"):
            model(HELLO)


@pytest.mark.parametrize("error", ["quota exceeded: sk-1", {"message": "quota exceeded: sk-1"}])
def test_an_error_with_the_status_200_is_told_in_the_servers_words(server, monkeypatch, error):
    monkeypatch.setattr(endpoint, "getpass", lambda _: "sk-1")
    server.reply = 200, json.dumps({"error": error})
    with pytest.raises(endpoint.ModelError, match=r"gave an error: quota exceeded: \[your key\]$"):
        endpoint.connect(server.url, "small", ask_for_key=True)(HELLO)


def test_an_endpoint_that_hangs_is_given_up():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        model = endpoint.connect(f"http://127.0.0.1:{silent.getsockname()[1]}", "a", seconds=0.1)
        with pytest.raises(endpoint.ModelError, match="said nothing for 0.1 s"):
            model(HELLO)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (None, "Is the server running"),
        ((401, '{"error": "bad key sk-secret"}'), "gave error 401"),
        ((429, ""), "Wait a minute"),
        ((503, ""), "still loading"),
        ((200, saying(None)), "empty reply"),
        *(((200, body), "as a chat model does") for body in ("<html>", "{}", "[]", "null")),
    ],
)
def test_a_failing_endpoint_is_explained_and_loses_no_episode(server, reply, message):
    server.reply, memory = reply, Memory()
    if reply is None:
        server.shutdown()
        server.server_close()
    with pytest.raises(endpoint.ModelError, match=message) as raised:
        talk(endpoint.connect(server.url, "small"), memory, 1, "I live in Leeds.")
    assert "sk-secret" not in str(raised.value) and raised.value.__context__ is None
    assert [episode["text"] for episode in memory.episodes] == ["I live in Leeds."]


def test_export_names_the_packages_but_not_ones_own_module(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    work = Notebooks().start_with(5, "forget", "import mine, os.path")
    write_files(tmp_path, work.files() | {"mine.py": b"from yaml import safe_load"})
    export()
    assert "It needs: pip install PyYAML rank-bm25\n" in capsys.readouterr().out


def test_talk_is_exported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path, notebooks_with(steps=[7, 8]))
    export()
    use = "from memory import DiskMemory, talk, vetted_facts\n"
    use += "assert talk(lambda _: 'Hi.', DiskMemory('a.db'), 1, 'Hello.') == 'Hi.'"
    subprocess.run([sys.executable, "-c", use], check=True)
