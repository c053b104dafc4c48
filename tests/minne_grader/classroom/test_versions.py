"""A result is out of date only when something changes that could change it."""

import pytest

from minne_grader.classroom import versions


@pytest.mark.parametrize(
    ("name", "old", "new", "matters"),
    [
        ("authoring/website/minne.css", b"{", b"{ /* a comment */", False),
        ("reports/templates/student.html", b"Not graded", b"Ungraded", False),
        ("reports/terminal.py", b"Handed in nothing", b"No hand-in", False),
        ("checks/mistakes_1_records.toml", b"still counts", b"counts", False),
        ("checks/test_1_records.py", b"# The lesson does not", b"# It does not", False),
        ("checks/test_1_records.py", b"Names may differ", b"Names can differ", False),
        ("engine/attempts.py", b"ask for the notebooks", b"ask for notebooks", False),
        ("minne_lab/steps/records.py", b"hints=(", b'hints=("Read the task.",', False),
        ("checks/test_1_records.py", b"with_deletions, runs=8", b"with_deletions, runs=9", True),
        ("minne/records.py", b"> now", b">= now", True),
        ("sandbox/confine.py", b"fsync fdatasync", b"fsync", True),
    ],
)
def test_what_changes_the_kit_for_a_result(name, old, new, matters, monkeypatch):
    files = versions._files()
    assert old in files[name]
    monkeypatch.setattr(versions, "_files", lambda: {name: files[name]})
    before = versions.grading_version()
    monkeypatch.setattr(versions, "_files", lambda: {name: files[name].replace(old, new)})
    assert (versions.grading_version() != before) == matters
