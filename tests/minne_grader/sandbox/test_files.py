"""A student's files outlive a restart, and nothing else."""

import sys

import pytest

from minne_grader.limits import FILE_SIZE
from tests.support import student_code

SOURCE = b"""
import os, sqlite3
class RecordStore:
    def __init__(self, path=None): self.path = path
    def add(self, code): return eval(code)
"""
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it has no FIFOs")


def student():
    return student_code(SOURCE)


@pytest.mark.parametrize("mode", ["", "off", "no-landlock"])
def test_files_reach_the_next_process_and_not_the_next_hand_in(mode, monkeypatch):
    monkeypatch.setenv("MINNE_SANDBOX", mode)
    with student() as code:
        first = code.new("RecordStore", "a.db")
        first.add("open(self.path, 'w').write('kept') and setattr(os, 'mark', 1)")
        code.restart()
        second = code.new("RecordStore", "a.db")
        assert second.add("hasattr(os, 'mark')") is False
        assert second.add("open(self.path).read()") == "kept"
        assert (code.files("a"), code.files("b")) == ({"a.db": b"kept"}, {})
    with student() as code:
        assert code.new("RecordStore").add("os.listdir()") == []


def test_only_plain_files_are_read_and_only_so_much(monkeypatch, tmp_path):
    monkeypatch.setenv("MINNE_SANDBOX", "off")  # or none of these could be made
    (target := tmp_path / "target").write_text("not the student's")
    with student() as code:
        store = code.new("RecordStore")
        store.add(f"os.symlink({str(target)!r}, 'a-link'), os.mkfifo('a-pipe'), os.mkdir('a-tree')")
        store.add("[open(name, 'w').truncate(20 << 20) for name in ('a1', 'a2')]")
        sizes = {name: len(data) for name, data in code.files("a").items()}
    assert sizes == {"a1": FILE_SIZE, "a2": 0}
    assert target.exists()


def test_sqlite_starts_without_secure_delete_however_it_was_built():
    with student() as code:
        asked = "sqlite3.connect('a').execute('PRAGMA secure_delete').fetchone()[0]"
        assert code.new("RecordStore").add(asked) == 0
