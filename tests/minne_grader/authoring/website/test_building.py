"""What a build writes and leaves alone. JupyterLite itself is built in test_in_browser.py."""

import json
import subprocess

import pytest

from minne_grader import kit
from minne_grader.authoring.website import building
from minne_grader.disk import write_files
from minne_grader.errors import UserError
from minne_grader.sandbox.portable import fetching
from tests.support import minne

constants = pytest.importorskip(
    "jupyterlite_pyodide_kernel.constants", reason="the extra minne[site] is not installed"
)


@pytest.fixture
def write_site(monkeypatch):
    monkeypatch.setattr(building, "_jupyterlite", lambda starter: starter)
    return building.write_site


def test_pyodide_is_the_one_that_the_kernel_is_made_for():
    assert fetching.PYODIDE == constants.PYODIDE_VERSION
    assert f"--python-version {constants.PYODIDE_PYTHON_VERSION} " in fetching.PLATFORM
    assert "{}.{}".format(*fetching.PYTHON) == constants.PYODIDE_PYTHON_VERSION


def test_building_again_replaces_the_site_and_keeps_all_else(tmp_path, write_site):
    write_files(tmp_path, {".git/HEAD": b"mine"})
    write_site(tmp_path, {"kept.js": b"1", "gone.js": b"1"})
    own = {"CNAME": b"mine", "jupyter/notes/week1.txt": b"mine"}
    write_files(tmp_path, own)
    write_site(tmp_path, {"kept.js": b"2"})
    files = kit.files_under(tmp_path)
    assert files.pop("index.html") and files.pop(building.MANIFEST)
    assert files == own | {"jupyter/kept.js": b"2"}
    assert (tmp_path / ".git/HEAD").read_bytes() == b"mine"

    with pytest.raises(UserError, match="week1.txt is not Minne's"):
        write_site(tmp_path, {"notes/week1.txt": b"ours"})
    assert own.items() | {("jupyter/kept.js", b"2")} <= kit.files_under(tmp_path).items()


@pytest.mark.parametrize("name", ["site", "site/index.html", "site/a/b", "site/minne-site.json"])
def test_what_is_not_a_site_is_refused(name, tmp_path, write_site):
    write_files(tmp_path, {name: b"mine"})
    with pytest.raises(UserError, match="Name a new folder"):
        write_site(tmp_path / "site", {})
    assert kit.files_under(tmp_path) == {name: b"mine"}


def test_an_edited_list_of_files_reaches_nothing_outside(tmp_path, write_site):
    listed = json.dumps({"format": 1, "files": ["../thesis.txt"]}).encode()
    write_files(tmp_path, {"thesis.txt": b"mine", f"site/{building.MANIFEST}": listed})
    write_site(tmp_path / "site", {})
    assert (tmp_path / "thesis.txt").exists()


def test_a_class_gets_its_own_starter_once_that_is_current(tmp_path):
    minne("init", tmp_path)
    assert building.class_starter(tmp_path, None) == kit.files_under(kit.STARTER)
    (tmp_path / "minne.toml").write_text('[points]\n"1.1" = 3\n')
    with pytest.raises(UserError, match="minne init"):
        building.class_starter(tmp_path, None)
    minne("init", tmp_path)
    assert json.loads(building.class_starter(tmp_path, None)["minne_lab/points.json"])["1.1"] == 3


def test_a_fetch_that_fails_is_told_and_not_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("MINNE_CACHE", str(tmp_path))
    failed = subprocess.CompletedProcess([], 1, b"", b"error\nnetwork is down")
    monkeypatch.setattr(fetching.subprocess, "run", lambda *_, **__: failed)
    with pytest.raises(UserError, match="Could not fetch Deno.*error network is down"):
        fetching.fetched()
    assert {path.suffix for path in tmp_path.iterdir()} <= {".part", ".lock"}
