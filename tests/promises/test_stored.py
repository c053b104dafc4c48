"""What a release wrote opens whole.

3400aa3.tar.xz holds what that release made of six sample students: their download, the class
folder with two manual marks and its starter.zip, and one exported memory.py. 811af75.tar.xz
holds a download and its class folder, in which each sample's name says what was done to it.
"""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from minne_grader import kit
from minne_grader.engine.grading import grade
from tests.support import NAMES, RULES, minne, nbgrader, results

pytestmark = pytest.mark.slow

KEPT = "status score max_score passed tasks written days_late late_penalty total max_total name"


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("3400aa3.tar.xz"), tmp_path)
    with zipfile.ZipFile(tmp_path / "class" / "starter.zip") as starter:
        starter.extractall(tmp_path)
    return tmp_path


def marks(folder):
    return {id: {key: row[key] for key in KEPT.split()} for id, row in results(folder).items()}


def test_the_class_folder_keeps_every_mark_and_every_original(stored):
    folder = stored / "class"
    before, keys = marks(folder), set(results(folder)["sample-late"])
    files = [*folder.glob("originals/*/*.zip"), folder / "minne.toml", folder / "starter.zip"]
    content = [path.read_bytes() for path in files]
    assert [before[id]["total"] for id in ("sample-right", "sample-late")] == [101, 81.6]

    minne("review", folder)
    assert marks(folder) == before
    # It never says "vet inte", which the pass rule of that release let pass.
    assert "sample-script: still 97.5 of 112, passed" in minne("grade", folder)
    minne("review", folder, "sample-script", "--accept")
    before["sample-script"]["written"] = None  # the marker is now shown the prose of a .py
    assert marks(folder) == before and keys <= set(results(folder)["sample-late"])
    assert "6 were unchanged" in minne("grade", stored / "download.zip", "--out", folder)
    nbgrader(folder, "autograde", "minne", "--force", "--student", "sample-late")  # its config
    minne("grade", folder)
    assert marks(folder) == before
    assert [path.read_bytes() for path in files] == content
    assert "A sample comment." in (folder / "feedback" / "sample-late.html").read_text()


def test_its_notebooks_and_its_export_keep_their_scores(stored):
    blank = grade(kit.files_under(stored / "minne", "*.ipynb"), RULES)
    assert (blank.score, blank.doubts, blank.written) == (0, (), "")
    solved = grade(kit.files_under(stored / "class/source/minne", "*.ipynb"), RULES)
    assert (solved.score, solved.doubts, solved.written[:6]) == (100, (), "I said")
    exported = grade({"memory.py": (stored / "memory.py").read_bytes()}, RULES)
    assert (exported.score, exported.doubts, exported.written) == (99, (), solved.written)


@pytest.mark.parametrize("lab", ["their own", "the new"])
def test_its_notebooks_run_with_either_minne_lab(lab, stored):
    folder = stored / "class/source/minne"
    if lab == "the new":
        shutil.rmtree(folder / "minne_lab")
        shutil.copytree(kit.STARTER / "minne_lab", folder / "minne_lab")
    said = ""
    for number, name in NAMES.items():
        cells = json.loads((folder / name).read_bytes())["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
        (stored / f"{number}.py").write_text("\n".join(code), encoding="utf-8")
        program = f"exec(open('{stored}/{number}.py', encoding='utf-8').read())"
        said += subprocess.check_output([sys.executable, "-c", program], cwd=folder, text=True)
    verdicts = [line.split()[-1] for line in said.splitlines() if line.startswith("Task ")]
    assert verdicts == ["passed"] * 16
    assert "13 of 13" in said


def test_partial_copies_are_no_mends_and_real_mends_stand(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("811af75.tar.xz"), tmp_path)
    folder = tmp_path / "class"
    before = marks(folder)
    assert "Results that are out of date: 9" in minne("review", folder)
    assert [row["total"] for row in marks(folder).values()] == [r["total"] for r in before.values()]

    said = minne("grade", tmp_path / "download.zip", "--out", folder)
    assert "sample-pending: 99 of 110, passed -> 100 of 110" in said and said.count("->") == 1
    rows = {id.removeprefix("sample-"): row for id, row in results(folder).items()}
    assert {id: (row["total"], row["attempts"], row["status"]) for id, row in rows.items()} == {
        "berlin": (100.5, 1, "needs_review"),  # it passed by the earlier rule alone
        "mended": (100, 2, "graded"),
        "opened": (99, 1, "graded"),
        "pdf": (None, 1, "not_graded"),
        "pending": (100, 2, "graded"),
        "readme": (100, 1, "graded"),
        "right": (108, 1, "graded"),
        "total": (95, 1, "graded"),
        "typo": (79.5, 2, "needs_review"),  # its mended copy lacked an import
    }
    assert rows["berlin"]["passed"] and rows["readme"]["written"] is None
    assert rows["total"]["comments"] + rows["right"]["comments"] == [
        "A sample decision.",
        "A sample comment.",
    ]

    minne("review", folder, "sample-typo", "--attempt", 1)
    copy = folder / "submitted/sample-typo/minne" / NAMES[3]
    copy.write_text(copy.read_text().replace("BM25plus", "BM25Plus"))
    assert "79.5 of 110, passed -> 100 of 110" in minne("grade", folder)
