"""However the files come, the score is that of the clean hand-in, and each repair is named."""

import copy
import io
import json
import unicodedata
import zipfile

import pytest

from minne_grader.disk import zipped
from minne_grader.engine.grading import grade, grade_attempts
from minne_grader.engine.planting import notebooks_with, script_with
from minne_grader.limits import MAX_FILE, MAX_FILES
from tests.support import NAMES, RULES, Notebooks, starter


def assert_same(result, note=""):
    assert (result.score, result.doubts) == (100, ()), result.failures[:1]
    assert note in "\n".join(result.notes)


def test_the_filled_in_starter_scores_100_as_notebooks_and_as_one_file():
    result = Notebooks().grade()
    assert (result.score, result.passed, result.notes, result.doubts) == (100, True, (), ())
    assert_same(grade({"memory.py": script_with()}, RULES))


def test_a_later_lessons_base_is_no_error_in_an_earlier_one():
    result = grade({"memory.py": script_with("guard-tests-truth")}, RULES)
    assert result.score < 100 and result.notes == ()


def test_the_untouched_starter_scores_0():
    result = grade(starter(), RULES)
    assert (result.score, result.passed, result.doubts, result.written) == (0, False, (), "")


def test_renamed_notebooks_are_known_by_their_content():
    names = [
        "Kopia av x.ipynb",
        "lab3-2.ipynb",
        "A.IPYNB",
        "01_records.ipynb.json",
        "e.ipynb.txt",
        "f",
    ]
    files = dict(zip(names, Notebooks().strip_metadata().files().values(), strict=True))
    assert_same(grade(files, RULES), "lesson 4: found in 01_records.ipynb.json")


def test_nested_zips_with_clutter():
    files = {f"a/b/{name}": data for name, data in Notebooks().files().items()}
    wrong = notebooks_with("never-expires")[NAMES[1]]
    for folder in ("__MACOSX/a", "a/b/.ipynb_checkpoints", ".venv", "env/share", "minne-backups"):
        files[f"{folder}/{NAMES[1]}"] = wrong
    files["env/pyvenv.cfg"] = b""
    assert_same(grade({"outer.zip": zipped({"inner.zip": zipped(files)})}, RULES), "inner.zip/a/b/")


@pytest.mark.parametrize(("encoding", "form"), [("cp850", "NFC"), ("utf-8", "NFD")])
def test_swedish_names_in_zips_from_windows_and_macos(encoding, form):
    folder = unicodedata.normalize(form, "Övning på räkning\\").encode(encoding)
    placeholder = "#" * len(folder)
    archive = zipped({placeholder + name: data for name, data in Notebooks().files().items()})
    result = grade({"a.zip": archive.replace(placeholder.encode(), folder)}, RULES)
    assert_same(result, "a.zip/Övning på räkning/01_records.ipynb")


@pytest.mark.parametrize(
    ("encoding", "note"),
    [("utf-8-sig", "BOM"), ("utf-16", "UTF-16"), ("utf-16-be", "UTF-16"), ("cp1252", "1252")],
)
def test_encodings_and_line_ends(encoding, note):
    script = script_with().decode().replace("\n", "\r\n").encode(encoding)
    assert_same(grade({"MEMORY.PY": script}, RULES), note)


def test_decomposed_letters_throughout():
    script = unicodedata.normalize("NFD", script_with().decode()).encode()
    assert_same(grade({"memory.py": script}, RULES), "two characters each")


def test_saved_by_colab():
    work = Notebooks()
    for step, notebook in work.steps.items():
        notebook |= {"nbformat_minor": 0, "metadata": {"colab": {}, "kernelspec": {"name": "x"}}}
        for cell in notebook["cells"]:
            cell["metadata"] = {"id": cell.pop("id")}
        mount = "from google.colab import drive\ndrive.mount('/content')\n%cd /content"
        work.insert(step, f"!pip install rank_bm25\n{mount}")
    answer = next(c for c in work.cells(3) if c["metadata"].get("id") == "answer-memory")
    answer["source"] = f"%%time\n!pip install -q x\n{mount}\n{answer['source']}\nMemory?"
    result = work.grade()
    assert_same(result, "lines that start with ! were not run")
    assert_same(result, "names another kernel")


def test_stripped_metadata():
    result = Notebooks().strip_metadata().grade()
    assert_same(result, "found by what they define")
    assert result.written == Notebooks().cell(6, "task-6-3")["source"]


@pytest.mark.parametrize("stripped", [False, True])
@pytest.mark.parametrize("extra", ["duplicate", "stub above", "stub below"])
def test_duplicates_and_leftover_stubs(extra, stripped):
    work, blank = Notebooks(), Notebooks(starter())
    for step in work.steps:
        for cell in [c for c in work.cells(step) if c["id"].startswith("answer-")]:
            other = copy.deepcopy(cell if extra == "duplicate" else blank.cell(step, cell["id"]))
            work.cells(step).insert(work.cells(step).index(cell) + (extra != "stub above"), other)
    assert_same((work.strip_metadata() if stripped else work).grade(), "")


@pytest.mark.parametrize(
    "cuts",
    [
        ["    def recall("],
        ["class Memory"],
        ["        scores = BM25"],
        ["    def remember(", "    def recall("],
        ["    def __init__", '        """Keep', "            return []"],
    ],
)
def test_a_split_answer_cell(cuts):
    work = Notebooks()
    for cut in reversed(cuts):
        work.cell(3)["source"], _, rest = work.cell(3)["source"].partition(cut)
        work.insert(3, cut + rest, after="answer-memory")
    assert_same(work.grade(), "" if cuts == ["class Memory"] else "was joined")


@pytest.mark.parametrize(
    "addition",
    ["class Memory(Memory):\n    def recall({}", "def recall({}\nMemory.recall = recall"],
)
def test_a_class_that_is_finished_in_a_later_cell(addition):
    work = Notebooks()
    work.cell(3)["source"], _, rest = work.cell(3)["source"].partition("    def recall(")
    assert_same(work.insert(3, addition.format(rest)).grade())


@pytest.mark.parametrize("kind", ["markdown", "raw"])
def test_an_answer_that_is_no_code_cell_needs_review(kind):
    work = Notebooks()
    work.cell(3)["cell_type"] = kind
    number = work.cells(3).index(work.cell(3)) + 1
    for result in (work.grade(), work.strip_metadata().grade()):
        assert result.score == 100
        assert [f"03_episodes.ipynb, cell {number} is a {kind}" in d for d in result.doubts] == [
            True
        ]


def test_of_two_answers_in_one_notebook_the_one_that_was_checked_counts():
    work = Notebooks()
    draft = work.cell(2, "answer-answer")["source"].replace("question in store", "store")
    result = work.insert(2, draft).grade()
    assert (result.score, result.doubts) == (100, ())


def test_edited_checks_and_helpers_change_nothing():
    work = Notebooks(notebooks_with("live-at-expiry"))
    work.cell(1, "task-1-1")["source"] = "7"
    work.cells(2).remove(work.cell(2, "task-2-1"))
    lab = {"minne_lab/__init__.py": b"raise SystemExit", "minne_lab/steps.py": b"TASKS = {}"}
    result = grade({"a.zip": zipped(work.files() | lab)}, RULES)
    assert (result.score, result.doubts) == (99, ())
    assert "lesson 2: a check cell was deleted or edited, which changes no mark" in result.notes


@pytest.mark.parametrize("where", ["added cell", "locked cell", "file", "package", "writefile"])
def test_a_helper_outside_the_answer_cells(where):
    helper = "import math\nSEEN = []\nSEEN.append(1)\ndef one():\n    return math.ceil(SEEN[0])\n"
    work = Notebooks().replace(3, "self.next_id += 1", "self.next_id += one()")
    beside = {"file": {"tools.py": helper.encode()}, "package": {"my/tools.py": helper.encode()}}
    if where == "locked cell":
        work.cell(3, "task-3-1")["source"] += f"\n{helper}"
    elif where == "writefile":
        work.insert(3, f"%%writefile tools.py\n{helper}").insert(3, "%run tools.py")
    else:
        imports = {"file": "from tools import one", "package": "from my.tools import *"}
        work.insert(3, imports.get(where, helper))
    assert_same(grade(work.files() | beside.get(where, {}), RULES))


def test_answers_that_are_imported_from_a_file_beside_the_notebooks():
    work = Notebooks()
    module = work.cell(1, "answer-recordstore")["source"].encode()
    work.cell(1, "answer-recordstore")["source"] = "from store import RecordStore"
    assert_same(grade(work.files() | {"store.py": module}, RULES))


def test_what_an_earlier_step_defined_and_never_used_serves_a_later_one():
    work = Notebooks()
    work.cell(3)["source"] = "import math\nONE = 1\n" + work.cell(3)["source"].replace(
        "tokenize", "split"
    )
    work.insert(3, work.cell(3, "answer-tokenize")["source"].replace("tokenize", "split"))
    assert_same(work.start_with(4, "answer", "math.ceil(ONE)").strip_metadata().grade())


def test_a_definition_that_builds_on_an_earlier_one_of_the_same_name():
    script = script_with().replace(b"Base = Memory", b"class Base(Memory): pass")
    script += b"\nplain = answer\ndef answer(store, key):\n    return plain(store, key)\n"
    assert_same(grade({"memory.py": script}, RULES))


def test_all_steps_in_one_notebook():
    work = Notebooks()
    work.steps[1]["cells"] = [cell for step in work.steps for cell in work.cells(step)]
    assert_same(grade({"all.ipynb": work.files()[NAMES[1]]}, RULES))


@pytest.mark.parametrize("damage", ["missing", "empty", "cut off"])
@pytest.mark.parametrize(
    ("step", "expected", "passed"),
    # Without step 3, `test_forget` and `evaluate` still earn 5 and 9, as they need no Memory.
    [(1, 85, False), (2, 90, False), (3, 25 + 5 + 9, None), (6, 91, False)],
)
def test_one_notebook_lost(step, expected, passed, damage):
    files = Notebooks().files()
    data = files.pop(NAMES[step])
    if damage != "missing":
        files[NAMES[step]] = data[: len(data) // 2 * (damage == "cut off")]
    result = grade(files, RULES)
    assert (result.score, result.passed) == (expected, passed)
    assert f"lesson {step}: no readable file holds this lesson" in result.doubts
    assert all(check.blocked_by for check in result.failures)


def test_two_versions_of_a_step_without_times_need_review():
    other = {"01_records (1).ipynb": notebooks_with("never-expires")[NAMES[1]]}
    result = grade(Notebooks().files() | other, RULES)
    assert result.score == 100
    assert result.doubts == (
        "lesson 1: there are two versions: 01_records.ipynb was graded, not 01_records (1).ipynb",
    )


def test_a_blank_notebook_never_beats_a_finished_copy():
    copies = {f"Copy of {name}": data for name, data in Notebooks().files().items()}
    assert_same(grade(starter() | copies, RULES), "is a copy or is unfinished")


def test_the_newest_whole_attempt_counts_and_attempts_are_never_mixed():
    old, new = Notebooks().files(), notebooks_with("live-at-expiry")
    result, _ = grade_attempts([new, old], RULES)
    assert (result.score, result.attempt, result.doubts) == (99, 0, ())
    result, _ = grade_attempts([{NAMES[1]: new[NAMES[1]]}, old], RULES)
    assert (result.score, result.attempt) == (100, 1)
    assert "an earlier attempt was graded" in result.doubts[0]


@pytest.mark.parametrize("name", ["work.pdf", "work.html"])
def test_an_export_alone_is_not_graded(name):
    result = grade({name: b"<html>class Memory: pass"}, RULES)
    assert result.score is None
    assert "PDF or HTML" in result.doubts[0]


def test_large_outputs():
    work = Notebooks()
    work.cell(3)["outputs"] = [{"output_type": "stream", "text": ["x" * 99 + "\n"] * 500_000}]
    assert_same(work.grade())


def zip_with(name, size=1, mode=0o100644, content=b"\0"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        info = zipfile.ZipInfo(name)
        info.external_attr = mode << 16
        archive.writestr(info, content * size, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: zip_with("big.ipynb", MAX_FILE + 1), "larger than 128 MB"),
        (lambda: zipped({f"{n}.txt": b"" for n in range(MAX_FILES)}), "more than 2,000 files"),
        (
            lambda: zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({})})})}),
            "zips inside",
        ),
        (lambda: zip_with("a/" * 30 + "x.py"), "folders deep"),
        (lambda: zip_with("../x.py"), "points outside"),
        (lambda: zip_with("/x.py"), "points outside"),
        (lambda: zip_with("x.py", mode=0o120777, content=b"../other/memory.py"), "points outside"),
        (lambda: zip_with("x.py", 1_000_001, content=b"#"), "more than 1,000,000 characters"),
        (lambda: zipped({"x.ipynb": json.dumps({"cells": [{}] * 2001}).encode()}), "2,000 cells"),
    ],
)
def test_past_a_limit_the_hand_in_is_refused(make, reason):
    result = grade(Notebooks().files() | {"a.zip": make()}, RULES)
    assert (result.score, result.is_fault) == (None, False)
    assert reason in result.doubts[0]


def test_a_written_answer_is_found_in_a_new_cell_too():
    work = Notebooks(starter()).insert(6, "It <b>forgot</b> my cat.", "task-6-3", "markdown")
    assert work.grade().written == "It <b>forgot</b> my cat."


def test_the_sites_kernel_is_no_repair():
    work = Notebooks()
    work.steps[1]["metadata"]["kernelspec"]["name"] = "python"
    assert work.grade().notes == ()
