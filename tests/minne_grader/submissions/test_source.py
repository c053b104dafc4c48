import os
import shutil
from pathlib import Path

import pytest

from minne_grader.disk import write_files, zipped
from minne_grader.errors import Refused, UserError
from minne_grader.submissions.source import ONE_STUDENT, open_source


def owners(path, student=None):
    with open_source(path, student) as source:
        hand_ins = source.download.hand_ins
        read = {h.student.id: source.files(h.attempts[-1]) for h in hand_ins}
        found = {
            id: str(files) if isinstance(files, Refused) else sorted(files)
            for id, files in read.items()
        }
        return source.download.kind, found, [name for name, _ in source.download.unassigned]


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize(
    ("names", "students", "unassigned"),
    [
        (
            ["a/x.ipynb", "b/y/x.py", "notes.txt"],
            {"a": ["x.ipynb"], "b": ["y/x.py"]},
            ["notes.txt"],
        ),
        (["a/x.ipynb"], {"a": ["x.ipynb"]}, []),
        (["wrap/a/x.py", "wrap/b/x.py"], {"a": ["x.py"], "b": ["x.py"]}, []),
        (["a.zip", "b/x.pdf"], {"a": ["a.zip"], "b": ["x.pdf"]}, []),
        (["a.tar.gz", "b/w.tgz"], {"a": ["a.tar.gz"], "b": ["w.tgz"]}, []),
        (["a/x.py", "b/x.py", "stray.ipynb"], {"a": ["x.py"], "b": ["x.py"]}, ["stray.ipynb"]),
        (["a/step1/x.py", "a/step2/x.py"], {"a": ["step1/x.py", "step2/x.py"]}, []),
        (["lab1-a/x.py", "lab1-b/x.py"], {"lab1-a": ["x.py"], "lab1-b": ["x.py"]}, []),
        (
            [f"{s}/x.py" for s in ("a/src", "a/test", "b/src", "b/test")],
            dict.fromkeys("ab", ["src/x.py", "test/x.py"]),
            [],
        ),
        (["1/x.py", "2/x.py"], {"1": ["x.py"], "2": ["x.py"]}, []),
        (["x.ipynb", "old/x.ipynb"], None, []),
        (["step1/x.ipynb", "step2/x.ipynb"], None, []),
        (["01_records.ipynb", "02_guard.ipynb", "old/x.py", "my/tools.py"], None, []),
    ],
)
def test_whose_files_are_whose(names, students, unassigned, as_zip, tmp_path):
    files = dict.fromkeys(names, b"x")
    write_files(tmp_path, {"in.zip": zipped(files)} if as_zip else {f"in/{n}": b"x" for n in names})
    expected = ("folders", students) if students else (ONE_STUDENT, {"in": sorted(names)})
    assert owners(tmp_path / ("in.zip" if as_zip else "in")) == (*expected, unassigned)


def test_a_whole_class_in_a_tar_archive(tmp_path):
    write_files(tmp_path / "in", {"a/x.py": b"", "b/x.py": b""})
    archive = Path(shutil.make_archive(tmp_path / "class", "gztar", tmp_path / "in"))
    assert owners(archive) == ("folders", {"a": ["x.py"], "b": ["x.py"]}, [])


def test_student_overrides_the_layout(tmp_path):
    write_files(tmp_path, {"a/x.py": b"", "b/x.py": b""})
    assert owners(tmp_path, "me")[1] == {"me": ["a/x.py", "b/x.py"]}


def test_links_environments_pipes_and_empty_folders(tmp_path):
    write_files(tmp_path, {"a/x.py": b"", "a/env/pyvenv.cfg": b"", "b/y.py": b"", "c/y.py": b""})
    (tmp_path / "a/env/python").symlink_to(tmp_path / "b/y.py")
    (tmp_path / "a/same.py").symlink_to("x.py")
    (tmp_path / "a/loop").symlink_to(".")
    os.mkfifo(tmp_path / "a/pipe.py")
    (tmp_path / "b/x.py").symlink_to("../a/x.py")
    (tmp_path / "c/other").symlink_to("../a")
    (tmp_path / "d").mkdir()
    found = owners(tmp_path)[1]
    assert (found["a"], found["d"]) == (["same.py", "x.py"], [])
    assert "points outside" in found["b"]
    assert "points outside" in found["c"]


def test_a_bad_entry_in_a_download_refuses_only_its_owner(tmp_path):
    (tmp_path / "d.zip").write_bytes(zipped({"a/x.py": b"", "b/../../x.py": b"", "../y.txt": b""}))
    _, found, unassigned = owners(tmp_path / "d.zip")
    assert found == {"a": ["x.py"], "b": "../../x.py points outside the hand-in"}
    assert unassigned == ["../y.txt"]


def test_a_cut_off_download_is_an_error(tmp_path):
    (tmp_path / "d.zip").write_bytes(zipped({"a/x.py": b"x"})[:40])
    with pytest.raises(UserError, match="Download it again"):
        owners(tmp_path / "d.zip")
