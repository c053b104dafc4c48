"""Calls that are sent together fare as they do one by one."""

from contextlib import closing

import pytest

from minne import Memory
from minne_grader.checks.support import tell
from minne_grader.sandbox.failures import StudentError
from minne_grader.sandbox.patience import TRIES
from minne_grader.sandbox.proxy import in_a_row
from tests.support import student_code

SOURCE = b"""
import os, time
class RecordStore:
    def __init__(self):
        self.heard, self.own = [], lambda text: self.add(text)
    def add(self, text):
        self.heard.append(text)
        return len(self.heard)
    def recall(self, milliseconds): time.sleep(milliseconds / 1000)
    def fail(self): raise KeyError("no")
    def crash(self): os._exit(1)
    def spin(self):
        while True: pass
    def devour(self): raise MemoryError
"""
ADD, WAIT = ("add", ["a"]), ("recall", [200])
ROWS = {
    "none": [],
    "one": [ADD],
    "many": [ADD] * 50,
    "no method of the class": [ADD, ("own", ["b"]), ADD],
    "no plain argument": [ADD, ("add", [print]), ADD],
    "raises first": [("fail", []), ADD],
    "raises last": [ADD, ("fail", [])],
    **{name: [ADD, (name, []), ADD] for name in ("fail", "crash", "spin", "devour", "missing")},
}


def one_by_one(store, calls):
    for name, args in calls:
        getattr(store, name)(*args)


@pytest.fixture
def code():
    with closing(student_code(SOURCE, call_seconds=0.5)) as code:
        yield code


@pytest.mark.parametrize("calls", ROWS.values(), ids=ROWS)
def test_results_errors_and_later_calls_are_the_same(calls):
    def outcome(make_calls):
        with closing(student_code(SOURCE, call_seconds=0.2)) as code:
            store, errors = code.new("RecordStore"), []
            for action in (lambda: make_calls(store, calls), lambda: store.add("next")):
                try:
                    action()
                except StudentError as error:
                    errors.append(vars(error))
            return errors, code.transcript, code.patience.stopped

    assert outcome(in_a_row) == outcome(one_by_one)


def test_a_row_is_one_message(code, monkeypatch):
    store, sent = code.new("RecordStore"), []
    kind = type(code.loader.process.channel)
    send = kind.send
    monkeypatch.setattr(kind, "send", lambda self, data: sent.append(data) or send(self, data))
    in_a_row(store, [ADD] * 3)
    assert len(sent) == 1
    assert store.heard == ["a"] * 3


def test_each_call_has_its_own_time_limit(code):
    in_a_row(store := code.new("RecordStore"), [WAIT] * 4 + [ADD])
    assert store.heard == ["a"]


def test_a_call_that_was_given_up_on_is_not_run(code):
    store = code.new("RecordStore")
    for _ in range(TRIES):
        code.patience.stop("RecordStore.spin", code.step, "did not finish in time")
    with pytest.raises(StudentError, match="spin did not finish in time"):
        in_a_row(store, [ADD, ("spin", [])])
    assert store.heard == ["a"]


def test_a_private_check_can_tell_the_reference():
    tell(memory := Memory(), "Jag bor i Lund.")
    assert memory.answer("Var bor jag?") == "Lund"
