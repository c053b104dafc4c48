"""Messages arrive whole and unchanged, whatever they hold and however they are cut up."""

import json
import sys

import pytest

from minne_grader.limits import MB, REPLY_SIZE
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.wire import line_of, message_in
from tests.support import student_code

SOURCE = b"""
import sys, time
class RecordStore:
    def add(self, value, times=1): return value * times
    def recall(self, seconds): return time.sleep(seconds) or "awake"
    def delete(self, line): sys._getframe(1).f_locals["self"].outgoing.write(line.encode() + b"\\n")
"""


@pytest.fixture(params=["linux", "darwin"])
def store(request, monkeypatch):
    """Linux lets the kernel time each wait, and the other systems let Python do it."""
    if sys.platform != "linux":
        pytest.skip("only Linux can wait in both ways")
    with student_code(SOURCE, call_seconds=0.5) as code:
        monkeypatch.setattr(sys, "platform", request.param)
        yield code.new("RecordStore")


@pytest.mark.parametrize(
    "value",
    ["å\n\r\0\ud800😀", 10**30, float("-inf"), {2: (True, None), "a": [0.1, {}]}],
    ids=ascii,
)
def test_a_line_is_the_standard_librarys_json(value):
    assert line_of([value]) == json.dumps([value], separators=(",", ":")).encode() + b"\n"
    assert message_in(line_of([value])) == json.loads(json.dumps([value]))


def test_what_is_no_data_is_refused():
    with pytest.raises(TypeError, match="set"):
        line_of([{1}])


@pytest.mark.parametrize("line", [b"", b"x", b'["done"', b"\xff", b"[" * 99_999], ids=len)
def test_a_line_that_is_no_json_holds_no_message(line):
    assert message_in(line) is None


def test_a_message_longer_than_any_buffer_crosses_both_ways(store):
    text = "rad\n" * (MB // 4)
    assert store.add(text) == text
    assert store.add("next") == "next"


def test_a_reply_past_the_limit_is_stopped(store):
    with pytest.raises(StudentError, match="sent more than 2 MB"):
        store.add("x", 2 * REPLY_SIZE)


def test_a_short_wait_is_allowed_and_an_endless_one_is_stopped(store):
    assert store.recall(0.1) == "awake"
    with pytest.raises(StudentError, match="did not finish in time"):
        store.recall(1000)


@pytest.mark.parametrize("line", ["", "done", "[]", '{"done": 1}'])
def test_a_stray_line_from_the_students_code_stops_the_call(store, line):
    with pytest.raises(StudentError, match="delete disturbed the connection"):
        store.delete(line)
