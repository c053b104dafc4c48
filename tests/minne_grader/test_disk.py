"""A file that cannot be written is named, and keeps its old content."""

import errno
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from minne_grader import disk
from minne_grader.cli.group import Commands


def said_by(action):
    group = Commands(commands=[click.Command("act", callback=action)])
    result = CliRunner().invoke(group, ["act"])
    assert result.exit_code == 1
    return result.output


def refuse(path, *_, **__):
    """What Windows does to a file that Excel has open, and to the folder that holds it."""
    raise PermissionError(errno.EACCES, "Access is denied", str(path))


@pytest.mark.parametrize("name", ["grades.csv", "report.html", "filled gradebook.xlsx"])
def test_a_file_that_is_open_elsewhere_is_to_be_closed(name, tmp_path, monkeypatch):
    disk.write_file(path := tmp_path / name, b"old")
    monkeypatch.setattr(Path, "replace", refuse)
    said = said_by(lambda: disk.write_file(path, b"new"))
    assert f"close {name} and run again" in said and ".part" not in said
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {name: b"old"}


def test_so_is_a_file_in_a_folder_that_is_replaced(tmp_path, monkeypatch):
    disk.replace_folder(folder := tmp_path / "ada", {"a.ipynb": b"old"})
    monkeypatch.setattr(Path, "rename", refuse)
    said = said_by(lambda: disk.replace_folder(folder, {"a.ipynb": b"new"}))
    assert "close the files in ada" in said
    assert (folder / "a.ipynb").read_bytes() == b"old"


def test_a_write_that_fails_names_the_file_and_not_its_draft(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "write_bytes", refuse)
    said = said_by(lambda: disk.write_file(tmp_path / "grades.csv", b"new"))
    assert "grades.csv: Access is denied" in said and "close" not in said
