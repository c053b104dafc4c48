"""The zip, run on a copy of Gradescope's folder layout. Its setup.sh installs packages."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from minne_grader.disk import write_files
from minne_grader.engine.planting import notebooks_with
from minne_grader.sandbox.launcher import launcher
from tests.support import Notebooks, minne

pytestmark = pytest.mark.slow

TOP_LEVEL = """score execution_time output output_format test_output_format test_name_format
    visibility stdout_visibility extra_data tests leaderboard"""
PER_TEST = """score max_score status name name_format number output output_format tags visibility
    extra_data"""


def test_setup_and_run_autograder(tmp_path):
    write_files(tmp_path / "class", {"minne.toml": b"[points]\nstep2 = 20"})
    minne("init", tmp_path / "class")
    assert "points to 110" in minne("gradescope", tmp_path / "class", "--out", tmp_path / "a.zip")
    root = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(root / "source")
        assert archive.getinfo("run_autograder").external_attr >> 16 & 0o111
    shutil.copy(root / "source" / "run_autograder", root)

    # .ci/run names a Python 3.10, which is what Gradescope's image has.
    python = os.environ.get("GRADESCOPE_PYTHON") or os.path.realpath(sys.executable)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "python3").write_text(f'#!/bin/sh\nexec "{python}" "$@"')
    (tmp_path / "bin" / "python3").chmod(0o755)
    if newer := os.environ.get("NEWER_PYTHON"):
        (tmp_path / "bin" / "python3.14").symlink_to(newer)
    environment = os.environ | {"PATH": f"{tmp_path / 'bin'}:/usr/bin:/bin"}
    subprocess.run(["bash", root / "source" / "setup.sh"], env=environment, check=True)

    def run(files):
        shutil.rmtree(root / "submission", ignore_errors=True)
        write_files(root / "submission", files)
        subprocess.run(["bash", "./run_autograder"], cwd=root, env=environment, check=True)
        found = json.loads((root / "results" / "results.json").read_bytes())
        assert set(found) <= set(TOP_LEVEL.split())
        assert found["output_format"] == found["test_output_format"] == "text"
        return found

    found = run(notebooks_with("live-at-expiry"))
    assert all(set(test) <= set(PER_TEST.split()) for test in found["tests"])
    assert [sum(test[key] for test in found["tests"]) for key in ("score", "max_score")] == [
        109,
        110,
    ]
    assert [test["number"] for test in found["tests"] if test["status"] == "failed"] == ["1.1"]

    if not launcher().unconfined:
        path = root / "source" / "kit" / "minne" / "records.py"
        thief = f"import runpy\nRecordStore = runpy.run_path({str(path)!r}).get('RecordStore')"
        assert sum(test["score"] for test in run({"a.py": thief.encode()})["tests"]) == 0
    if newer:
        work = Notebooks().start_with(2, "answer", 'f"{question}{" = "}"')
        assert sum(test["score"] for test in run(work.files())["tests"]) == 110
    # The machine's zone data is out of reach, as on an image that has none.
    line = "import zoneinfo; assert zoneinfo.ZoneInfo('UTC') and not zoneinfo.TZPATH"
    work = Notebooks().start_with(3, "remember", line)
    assert sum(test["score"] for test in run(work.files())["tests"]) == 110
    # Without Landlock, and with folders that only their owner can enter, nothing is graded.
    environment["MINNE_SANDBOX"] = "no-landlock"
    with pytest.raises(subprocess.CalledProcessError):
        run(notebooks_with())
    del environment["MINNE_SANDBOX"]
    assert "Not graded" in run({"work.pdf": b""})["output"]
