"""Only grading changes a result, and no mark changes or leaves unseen."""

import csv
import sqlite3
import zipfile
from contextlib import closing

import pytest

from minne_grader import kit
from minne_grader.classroom.opening import open_class
from minne_grader.classroom.views import tables
from minne_grader.disk import write_files
from minne_grader.engine.planting import notebooks_with
from tests.support import NAMES, Notebooks, first_lesson, gradebook, mark_written, override, results

RIGHT, SLIP, PDF = first_lesson(), first_lesson("live-at-expiry"), {"a.pdf": b""}
FAILING = b'import pytest\n@pytest.mark.check("1.2", "mine", 3)\ndef test_mine():\n    assert False'


def everything_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def written(text):
    work = Notebooks()
    work.cell(6, "task-6-3")["source"] = text
    return work.files()


def test_no_other_command_grades_after_an_upgrade(course):
    course.download({"a": RIGHT, "b": SLIP})
    course.kit = "strict"
    for command in (["review"], ["review", "a", "--comment", "x"], ["explain", "a"], ["init"]):
        assert "out of date: 2 (a change of the kit)" in course(*command)
    course("erase", "b", "--yes")
    said, cells = course.export(held=9, code=1)
    assert cells == {"a": 9} and "a waits for minne grade (a change of the kit)" in said
    assert course.row("a", "total") == [15]
    line = "15 of 15 -> 13 of 15: the checks give 13, and gave 15, after a change of the kit"
    assert f"a: {line}" in course("grade") and line in course("review", "a")
    assert "Changes" not in course("grade")


def test_a_dry_run_shows_the_changes_and_stores_nothing(course):
    course.download({"a": SLIP, "b": SLIP})
    course.mend("b")
    before = everything_in(course.root)
    said = course.download({"a": RIGHT, "c": SLIP}, "--dry-run", "--require-sandbox", steps=None)
    assert "a: 14 of 15 -> 15 of 15: attempt 2" in said and "b: 14 of 15 -> 15" in said
    assert "c: 14 of 15" in said and everything_in(course.root) == before
    course.root = course.home / "new"
    assert "a: 14 of 15" in course.download({"a": SLIP, "b": SLIP}, "--dry-run")
    assert not course.root.exists()


@pytest.mark.parametrize("cause", ["the kit", "the private checks"])
def test_an_exported_mark_stands_until_a_person_takes_the_lower_one(cause, course):
    course.download({"a": RIGHT, "b": RIGHT})
    course.export()
    course.download({"c": RIGHT, "a": RIGHT})
    write_files(course.home / "checks", {"test_mine.py": FAILING * (cause != "the kit")})
    course.kit = "strict" if cause == "the kit" else course.kit
    said = course("grade", *["--checks", course.home / "checks"] * (cause != "the kit"))
    (lower,) = course.row("c", "total")
    assert lower < 15 and f"after a change of {cause} it would be: {lower:g} of 15" in said
    assert course.row("a", "total", "status") == [15, "needs_review"]
    with gradebook(course.root) as book:
        assert book.find_submission("minne", "a").score == 15
    assert course.export(held=15)[1] == {"a": 15, "b": 15, "c": lower}

    course("review", "a", "--accept")
    assert f"b: 15 of 15 -> {lower:g} of 15" in course("review", "b", "--take-new")
    assert course.export()[1] == {"a": 15, "b": lower, "c": lower}
    course("review", "b", "--undo")
    course("grade", "--again")
    assert [course.row(id, "total", "status") for id in "ab"] == [
        [15, "graded"],
        [15, "needs_review"],
    ]
    assert course("review", "--take-new").count("15 of 15 ->") == 1  # a's was decided


def held_after_an_upgrade(course):
    course.download({"a": SLIP})
    course.download({"a": RIGHT})
    course.export()
    course.kit = "strict"
    course("grade")
    course("review", "a", "--accept")


def test_an_exported_mark_comes_back_when_another_attempt_is_taken_back(course):
    held_after_an_upgrade(course)
    course("review", "a", "--attempt", 1)
    assert course.row("a", "total") == [12]
    course("review", "a", "--undo")
    assert course.row("a", "total", "status") == [15, "graded"]


def test_new_work_that_is_lower_after_an_upgrade_waits_for_a_look(course):
    held_after_an_upgrade(course)
    course.mend("a", "> now", "> now  # a remark")
    for _ in range(2):
        course("grade", "--again")
        said, cells = course.export(held=15, code=1)
        assert cells == {"a": 15} and "both the work and the checks have changed" in said
    course("review", "a", "--undo")
    assert course.row("a", "total", "status") == [15, "graded"]


def test_an_exported_mark_that_stands_follows_the_points(course):
    held_after_an_upgrade(course)
    (course.root / "minne.toml").write_text('[points]\n"1.3" = 0\n"1.2" = 6')
    course("grade")
    assert course.row("a", "total", "max_score") == [13, 13]


def test_a_fault_of_the_grader_replaces_no_result(course):
    course.download({"a": RIGHT, "b": SLIP})
    course.kit = "broken"
    said = course.download({"b": RIGHT, "c": RIGHT})
    assert "a keeps the stored result: a fault in the grader" in said
    assert [row["total"] for row in results(course.root).values()] == [15, 14, None]
    assert (
        course.copy("a").exists()
        and "could not finish" in (course.root / "feedback/c.html").read_text()
    )
    course.kit = "mended"
    assert "b: 14 of 15 -> 15 of 15" in course("grade")


def test_a_change_that_a_cut_off_command_did_not_print_is_printed_by_the_next(course, monkeypatch):
    course.download({"a": SLIP, "b": SLIP})
    with monkeypatch.context() as patched:
        patched.setattr(tables, "grades_csv", lambda *_: open(course.home))  # noqa: SIM115, PTH123
        course.download({"a": RIGHT, "b": SLIP}, code=1)
    assert "a: 14 of 15 -> 15 of 15" in course("review")


def test_a_mark_that_is_saved_while_the_pages_are_written_is_exported(course, monkeypatch):
    table = tables.grades_csv
    with monkeypatch.context() as patched:
        patched.setattr(
            tables, "grades_csv", lambda *a: override(course.root, "a", "1.3", 1) or table(*a)
        )
        course.download({"a": RIGHT, "b": RIGHT})
    said, cells = course.export()
    assert cells == {"a": 11, "b": 15} and "15 of 15 -> 11 of 15: task 1.3 is marked 1" in said


def test_a_class_remembers_its_options(course):
    course.download({"a": RIGHT, "b": RIGHT}, "--require-sandbox", steps="1")
    course.download({"a": RIGHT, "c": SLIP}, steps=None)
    assert course.row("c", "total", "max_total") == [14, 15]
    assert "points to 15" in course("gradescope", "--out", course.home / "g.zip")
    with open_class(course.root) as folder:
        assert folder.rules().require_sandbox
    book = course.file(
        "b.csv", b"Student,ID,SIS Login ID,Section,Minne (1)\nPoints Possible,,,,30\nP,1,a,A,\n"
    )
    for options, cell in ((["--scale"], "30.00"), ([], "30.00"), (["--no-scale"], "15.00")):
        said = course("export", "--into", book, *options)
        assert (course.home / "b-filled.csv").read_text().endswith(f",{cell}\n")
        assert ("As at the last export to this column: --scale" in said) == (not options)


def test_an_export_writes_settled_marks_only(course):
    (course.root / "minne.toml").write_text("[points]\nstep6 = 0")
    students = {"done": written("One."), "blank": written(""), "unmarked": written("Two.")}
    course.download(students | {"pdf": PDF}, steps="6")
    mark_written(course.root, "done", 8)
    packed = course.home / "f.zip"
    said, cells = course.export("--feedback", packed, held=7)
    assert cells == {"blank": 0, "done": 8, "pdf": 7, "unmarked": 7}
    assert (
        "unmarked waits for a mark for the written answer" in said and "pdf waits for your" in said
    )
    assert zipfile.ZipFile(packed).namelist() == ["blank.html", "done.html"]
    assert "8 of 10, passed: exported to lms-filled.csv" in course("review", "done")
    assert "exported" not in course("review", "unmarked")
    said, cells = course.export("--feedback", packed, "--provisional", held=7)
    assert cells["unmarked"] == 0 and len(zipfile.ZipFile(packed).namelist()) == 4
    assert "only a PDF" in (course.root / "feedback/pdf.html").read_text()


def test_a_new_answer_comes_in_a_sheet_though_the_old_one_was_marked(course):
    (course.root / "minne.toml").write_text("[points]\nstep6 = 0")
    course.download({"a": written("One."), "b": written("")}, steps="6")
    mark_written(course.root, "a", 3)
    course.download({"a": written('Bra;=1+1;svar, @a\n-2;"=3'), "b": written("")}, steps=None)
    assert "Answers in it: 1" in course("sheets", "--for", "ann", "--out", course.home)
    text = (sheet := course.home / "ann.csv").read_text(encoding="utf-8-sig")
    for separator in ",;\t":
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_NONE):
            rows = csv.reader(text.splitlines(), delimiter=separator, quoting=quoting)
            assert not [cell for row in rows for cell in row if cell.strip('" ')[:1] in (*"=@+-",)]
    sheet.write_text(text.replace('"","","Bra', '"9","","Bra'))
    said = course("sheets", sheet)
    assert "left to mark: 0" in said and "3 of 10, passed -> 9 of 10" in said
    assert course.row("a", "status") == ["graded"]


def test_comments_add_up_and_the_verdict_that_counts_is_in_the_table(course):
    course.download({"a": RIGHT, "b": RIGHT})
    course("review", "a", "--comment", "One.", "--passed", "yes")
    assert "15 of 15, passed -> 15 of 15, not passed" in course(
        "review", "a", "--comment", "Two.", "--passed", "no"
    )
    with (course.root / "grades.csv").open(encoding="utf-8-sig") as file:
        row = next(csv.DictReader(file))
    assert (row["passed"], row["comments"]) == ("False", "One.\nTwo.")


def test_an_id_means_that_student_and_so_does_each_offered_command(course):
    course.download({"anna k": PDF, "anna_k": PDF})
    said = course("review")
    assert "'anna k' --accept" in said and "anna_k --accept" in said
    course("review", "anna_k", "--total", 3)
    assert [row["total"] for row in results(course.root).values()] == [None, 3]
    course("erase", "anna_k", "--yes")
    assert list(results(course.root)) == ["anna k"]


def test_a_given_total_says_what_it_hides_and_can_be_dropped(course):
    course.download({"a": SLIP, "b": SLIP})
    course("review", "a", "--total", 9)
    override(course.root, "a", "1.3", 2)
    assert "a: still 9 of 15: task 1.3 is marked 2; but the total that you gave" in course("review")
    course.download({"a": RIGHT, "b": SLIP})
    assert "a --total none" in course("review")
    assert "9 of 15 -> 12 of 15: your total is dropped" in course("review", "a", "--total", "none")


@pytest.mark.parametrize("lock", ["IMMEDIATE", "EXCLUSIVE"])
def test_a_decision_that_fails_is_not_recorded(lock, course, monkeypatch):
    course.download({"a": SLIP, "b": SLIP})
    course.download({"a": RIGHT, "b": SLIP})
    connect = sqlite3.connect
    for module in (sqlite3, sqlite3.dbapi2):
        monkeypatch.setattr(
            module, "connect", lambda *a, **named: connect(*a, **named | {"timeout": 0})
        )
    with closing(connect(course.root / "gradebook.db")) as database:
        database.execute(f"BEGIN {lock}")
        assert "is locked" in course("review", "a", "--attempt", 1, code=1)
        course("review", "b", "--total", 3, code=int(lock == "EXCLUSIVE"))
    course("review")
    assert [course.row(id, "total")[0] for id in "ab"] == [15, 14 if lock == "EXCLUSIVE" else 3]


def test_a_late_policy_needs_a_due_date(course):
    (course.root / "minne.toml").write_text("[late]\npercent_per_day = 10")
    assert "[late] needs a due date" in course.download({"a": RIGHT, "b": RIGHT}, code=1)
    with gradebook(course.root) as book:
        book.update_or_create_assignment("minne", duedate="2027-03-04 00:00:00")
    course.download({"a": RIGHT}, name="Minne_{id}_attempt_2027-03-04-10-00-00_{file}")
    assert course.row("a", "total") == [13.5]


def test_erase_takes_jupyterlabs_copies_and_names_what_a_person_wrote(course):
    course.download(
        {"Zelda Prov_907": SLIP, "Bo Prov_5": RIGHT}, name="{id}_assignsubmission_file/{file}"
    )
    (course.root / "minne.toml").write_text("# Zelda has a doctor's note\n")
    course("review", "5", "--comment", "Worked with Zelda.")
    for name in ("report.html", "grades.csv", "feedback/907.html", "minne.toml"):
        path = course.root / name
        kept = {f"{path.stem}-checkpoint{path.suffix}": path.read_bytes()}
        write_files(path.parent / ".ipynb_checkpoints", kept)
    said = course("erase", "907", "--yes")
    left = sorted(path.name for path in course.root.rglob("*-checkpoint.*"))
    assert left == ["minne-checkpoint.toml"] and "it: .ipynb_checkpoints/minne-checkpoint" in said
    assert "delete it: minne.toml" in said and "A comment on Bo Prov (5) names them" in said


def test_each_part_of_the_pass_rule_counts_and_is_named(course):
    blank = kit.files_under(kit.STARTER, "*.ipynb")
    course.download(
        {
            "guesses": notebooks_with("no-vet-inte"),
            "skips": notebooks_with() | {NAMES[n]: blank[NAMES[n]] for n in (1, 2, 6)},
        },
        steps="1-6",
    )
    for id, words in (
        ("guesses", "the abstention is 0.00"),
        ("skips", "the code for lesson 2 earns nothing"),
    ):
        page = (course.root / "feedback" / f"{id}.html").read_text()
        assert course.row(id, "passed") == [False] and words in page
    override(course.root, "skips", "1.1", 1)
    override(course.root, "skips", "2.1", 1)
    assert "not passed -> 68 of 110, passed" in course("review")


def test_a_folder_that_looks_like_a_class_brings_no_consent_along(course, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(course.home / "state"))
    write_files(course.root / "checks", {"test_mine.py": FAILING})
    course.download({"a": RIGHT, "b": SLIP}, "--unconfined", "--checks", course.root / "checks")
    with open_class(course.root) as folder:
        assert folder.rules_to_run().may_be_unconfined
    monkeypatch.setenv("XDG_STATE_HOME", str(course.home / "another user's"))
    assert "private checks that came with it" in course("grade", code=1)
    course("grade", "--checks", "none")
    with open_class(course.root) as folder:
        assert not folder.rules_to_run().may_be_unconfined
