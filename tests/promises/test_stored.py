"""What a release wrote opens whole.

3400aa3.tar.xz holds what that release made of six sample students: their download, the class
folder with two manual marks and its starter.zip, and one exported memory.py. 811af75.tar.xz
holds a download and its class folder, in which each sample's name says what was done to it.
d3c7ec0.tar.xz holds the same, with a roster, a gradebook and the private check that came last.
"""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner

from minne_grader import kit
from minne_grader.classroom import migration
from minne_grader.cli import main
from minne_grader.engine.grading import grade
from tests.support import NAMES, RULES, mark_written, minne, nbgrader, results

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
    before["sample-partial"]["passed"] = False  # it lacks lessons, which was "not measured"
    assert marks(folder) == before
    # It never says "vet inte", which the pass rule of that release let pass.
    assert "sample-script: still 97.5 of 112, passed" in minne("grade", folder)
    for held in ("sample-script", "sample-late"):  # a central rule fails in the second
        minne("review", folder, held, "--accept")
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
    assert "78 of 110, passed -> 100 of 110" in minne("grade", folder)


@pytest.fixture
def format_2(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("d3c7ec0.tar.xz"), tmp_path)
    monkeypatch.chdir(tmp_path)
    state = tmp_path / "class/.minne/class.json"  # it names the checks by their whole path
    state.write_text(
        json.dumps(json.loads(state.read_bytes()) | {"checks": str(tmp_path / "checks")})
    )
    return tmp_path / "class"


def here(command, *arguments):
    done = CliRunner().invoke(main, [command, "class", *map(str, arguments)])
    assert done.exit_code == 0, (done.output, done.exception)
    return done.output


def whole(folder):
    keys = [*KEPT.split(), "comments", "overrides", "passed_by_hand", "work_of", "adjustment"]
    return {id: {key: row[key] for key in keys} for id, row in results(folder).items()}


def test_a_class_of_format_2_keeps_its_histories_decisions_marks_groups_and_exports(format_2):
    before = whole(format_2)
    records = [json.loads(path.read_bytes()) for path in format_2.glob(".minne/students/*.json")]
    said = here("review")
    assert "Changes of marks" not in said and "Are these teams" not in said
    assert whole(format_2) == before and not list(format_2.glob(".minne*/students"))
    for record in records:
        history = re.findall(r"UTC  (.*)", here("review", record["student"]["id"]))
        assert [line.partition(": ")[2] for line in history] == [
            line["why"] for line in record["history"]
        ]

    said = here("grade", "--roster", "roster.csv")
    assert "(sample-pending): 98.25 of 110, passed -> 100 of 110" in said and said.count("->") == 1
    after = whole(format_2)
    assert after == before | {"sample-pending": after["sample-pending"]}
    waiting = [id for id, row in results(format_2).items() if row["waits_for"]]
    assert waiting == ["sample-pending", "sample-stale"]
    again = minne("grade", "download.zip", "--out", "class", cwd=format_2.parent)
    assert "erased from this class: 1" in again and whole(format_2) == after

    # with-b goes back to its exported 99, and keeps the 6 that the very same answer was given.
    for id, total in (("total", 90), ("taken", 108), ("with-b", 105), ("chosen", 100.25)):
        here("review", f"sample-{id}", "--undo")
        assert results(format_2)[f"sample-{id}"]["total"] == total
    assert results(format_2)["sample-total"]["comments"] == ["A first decision."]
    assert results(format_2)["sample-with-a"]["total"] == 106
    assert "--out-of 100" in here("export", "--into", "lms.csv")


def test_a_partners_total_of_format_2_stays_settled(format_2):
    path = format_2 / ".minne/students/sample-pair-b.json"
    record = json.loads(path.read_bytes())
    path.write_text(json.dumps(record | {"decisions": [{"total": 18, "out_of": 110}]}))
    here("grade")
    row = results(format_2)["sample-pair-b"]
    assert (row["total"], row["waits_for"]) == (18, [])


def test_a_mark_that_format_2_had_not_seen_is_taken_in(format_2):
    mark_written(format_2, "sample-twin-a", 2, "Given later.")
    assert "(sample-twin-b): 105.25 of 110, passed -> 100.25 of 110" in here("review")


@pytest.mark.parametrize("release", ["811af75", "d3c7ec0"])
def test_a_migration_that_is_cut_off_anywhere_can_be_run_again(release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.unpack_archive(Path(__file__).with_name(f"{release}.tar.xz"), tmp_path)
    folder, old = tmp_path / "class", shutil.copytree(tmp_path / "class", tmp_path / "old")
    here("review")
    expected, left = results(folder), 0

    def cut_off(change):
        def changed(*arguments, **named):
            nonlocal left
            if (left := left - 1) == 0:
                raise KeyboardInterrupt
            return change(*arguments, **named)

        return changed

    for changes in count(1):
        shutil.rmtree(folder)
        shutil.copytree(old, folder)
        with monkeypatch.context() as patched:
            patched.setattr(Path, "replace", cut_off(Path.replace))
            patched.setattr(shutil, "rmtree", cut_off(shutil.rmtree))
            left = changes
            with suppress(KeyboardInterrupt):
                migration.migrate(folder)
        if left > 0:
            break
        here("review")
        assert results(folder) == expected
    assert changes > 5
