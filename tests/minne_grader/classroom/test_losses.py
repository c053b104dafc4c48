"""A lost file costs no mark and no work, and only `minne erase` deletes any."""

import json
import shutil
from pathlib import Path

import pytest

from minne_grader.classroom.actions import batch
from tests.support import NAMES, first_lesson, gradebook, override, results

WORK = {"a": first_lesson("live-at-expiry"), "b": first_lesson()}


@pytest.fixture
def marked(course):
    (course.root / "minne.toml").write_text("[points]\n'1.1' = 17")
    course.download(WORK)
    override(course.root, "a", "1.3", 2)
    course("review", "b", "--total", 3)
    return course


def totals(course):
    return {id: (row["total"], row["status"]) for id, row in results(course.root).items()}


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        *((name, None) for name in "gradebook.db originals .minne minne.toml submitted".split()),
        (f"submitted/a/minne/{NAMES[1]}", None),
        (f"autograded/a/minne/{NAMES[1]}", None),
        (".minne/ledger.db", None),
        (".minne/ledger.db", b""),
        (".minne/ledger.db", b"damaged" * 999),
        (".minne/class.json", None),
        (".minne/cache.db", b"damaged" * 999),
        (".minne-spare", None),
        ("feedback/a.html", b""),
    ],
)
def test_it_is_rebuilt(name, damage, marked):
    before, path = totals(marked), marked.root / name
    if damage is not None:
        path.write_bytes(damage)
    else:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for options in ((), ("--again",)):
        marked("grade", *options)
        assert totals(marked) == before
        assert path.exists() and (path.is_dir() or path.read_bytes() != damage)
    assert ">= now" in (marked.root / "submitted/a/minne" / NAMES[1]).read_text()


@pytest.mark.parametrize("name", ["gradebook.db", f"submitted/a/minne/{NAMES[1]}"])
def test_what_may_hold_a_persons_work_stops_the_run(name, marked):
    before = totals(marked)
    (marked.root / name).write_bytes(b"damaged" * 200)
    said = marked("grade", code=1)
    assert "move it away" in said or "delete it" in said
    (marked.root / name).unlink()
    marked("grade")
    assert totals(marked) == before


def test_a_damaged_original_is_mended_by_its_download(marked):
    before = totals(marked)
    next(marked.root.glob("originals/a/*.zip")).write_bytes(b"PK")
    shutil.rmtree(marked.root / "submitted")
    assert "grade the download again" in marked("grade")
    marked.download(WORK)
    assert totals(marked) == before


def test_a_ledger_with_a_damaged_page_comes_back(marked):
    before, ledger = totals(marked), marked.root / ".minne/ledger.db"
    data = ledger.read_bytes()
    ledger.write_bytes(data[:-4096] + bytes(4096))
    assert "It lacks no hand-in, mark or comment" in marked("review")
    assert totals(marked) == before


def test_an_old_backup_says_what_it_lacks_and_takes_the_gradebooks_marks(marked):
    backup = marked.root / ".minne-spare/ledger.db"
    old = backup.read_bytes()
    marked.download({"c": WORK["b"], "a": WORK["a"]})
    override(marked.root, "a", "1.3", 4)
    marked("review", "b", "--total", 7)
    before = totals(marked)
    backup.write_bytes(old)
    (marked.root / ".minne/ledger.db").unlink()
    said = marked("review")
    assert "lacks the work in originals/c/" in said and "what gave b the total 7" in said
    assert totals(marked) == {"a": before["a"], "b": (3, "graded")}
    marked.download({"c": WORK["b"], "a": WORK["a"]})
    assert totals(marked)["c"] == before["c"]


def test_without_the_ledger_and_its_backup_nothing_is_touched(marked):
    table = (marked.root / "grades.csv").read_bytes()
    for path in marked.root.glob(".minne*/ledger.db"):
        path.unlink()
    assert "is gone or damaged, and so is" in marked("grade", code=1)
    assert (marked.root / "grades.csv").read_bytes() == table


def test_the_first_releases_class_keeps_its_marks_without_its_gradebook(new_class):
    course = new_class()
    shutil.rmtree(course.root)
    shutil.unpack_archive(Path(__file__).parents[2] / "promises/3400aa3.tar.xz", course.home)
    (written,) = course.row("sample-late", "written")
    (course.root / "gradebook.db").unlink()
    assert "had lost marks" in course("grade", "--steps", "2")
    with gradebook(course.root) as book:
        place = "task-6-3", "06_evaluation", "minne", "sample-late"
        assert book.find_grade(*place).manual_score == written
        assert book.find_comment(*place).manual_comment == "A sample comment."


def test_a_folder_that_is_renamed_in_a_run_is_not_made_again(course, monkeypatch):
    job, moved = batch.grade_job, course.home / "moved"

    def rename_and_grade(*arguments):
        if course.root.exists():
            course.root.rename(moved)
        return job(*arguments)

    with monkeypatch.context() as patched:
        patched.setattr(batch, "grade_job", rename_and_grade)
        assert "moved or renamed" in course.download(WORK, code=1)
    assert not course.root.exists()
    course.root = moved
    course("grade")
    assert totals(course) == {"a": (14, "graded"), "b": (15, "graded")}


def test_erase_leaves_no_trace_and_the_student_stays_away(course):
    settings = 'due = 2027-03-04T00:00:00Z\n[extensions]\n"907711" = 2027-03-08T00:00:00Z\n'
    (course.root / "minne.toml").write_text(settings)
    students = {"Zelda Provsson_907711": WORK["a"], "Bo Prov_5": WORK["b"]}
    name = "{id}_assignsubmission_file/{file}"
    course.download(students, name=name)
    override(course.root, "907711", "1.3", 2)
    course("review", "907711", "--comment", "Only for Zelda.")

    def traces():
        paths = list(course.root.rglob("*"))
        texts = [f"{p.relative_to(course.root)}".encode() for p in paths]
        texts += [path.read_bytes() for path in paths if path.is_file()]
        return sum(word in text for text in texts for word in (b"907711", b"Zelda", b"Provsson"))

    course("erase", "907711", code=1)  # it asks first
    assert traces()
    course("erase", "907711", "--yes")
    assert not traces()
    assert "erased from this class: 1" in course.download(students, name=name)
    assert not traces() and list(results(course.root)) == ["5"]
    assert json.loads((course.root / ".minne/class.json").read_bytes())["format"] == 3
