"""One class holds a term. Each total here is what a teacher would work out by hand."""

import csv
import json
import zipfile
from functools import cache

import pytest

from minne_grader.engine.planting import notebooks_with
from tests.support import NAMES, SOLUTIONS, THREE_WEEKS, gradebook, results, starter

PLAN = f"""timezone = "Europe/Stockholm"
[late]
percent_per_day = 10

{THREE_WEEKS}"""
SHORT = PLAN.partition("[[")[0] + (
    '[[assignment]]\nname = "one"\nlessons = 1\ndue = 2027-03-04\n'
    '[[assignment]]\nname = "two"\nlessons = 2\ndue = 2027-03-11\n'
)
MOODLE = "{id}_assignsubmission_file/{file}"
OWN = {"memory.py": (SOLUTIONS / "indexed.py").read_bytes()}
SLIP = notebooks_with("live-at-expiry")


@cache
def done(*steps):
    """The reference for these lessons, in a starter that is otherwise blank."""
    right, blank = notebooks_with(), starter()
    return {name: (right if n in steps else blank)[name] for n, name in NAMES.items()}


def with_plan(course, text):
    (course.root / "minne.toml").write_text(text)
    return course


def hand_in(course, assignment, work, *options, day=1, name=None, code=0):
    name = name or f"Minne_{{id}}_attempt_2027-03-{day:02}-12-00-00_{{file}}"
    options = "--assignment", assignment, *options
    return course.download(work, *options, name=name, steps=None, code=code)


def totals(course, assignment=None):
    home = course.root / "assignments" / assignment if assignment else course.root
    return {id: row["total"] for id, row in results(home).items()}


def exported(course, assignment, *options, code=0):
    titles = ",".join(f"Minne {name} Points Grade" for name in ("week 1", "one", "two", "term"))
    rows = "".join(f"#{id},,,,,#\n" for id in results(course.root))
    book = course.file("lms.csv", f"Username,{titles},End-of-Line Indicator\n{rows}".encode())
    said = course("export", "--into", book, "--assignment", assignment, *options, code=code)
    if code:
        return said
    with (course.home / "lms-filled.csv").open() as file:
        return {
            id[1:]: float(c) for id, *cells, _ in list(csv.reader(file))[1:] for c in cells if c
        }


@pytest.mark.slow
def test_three_weeks_with_a_missed_week_a_late_week_a_pair_and_a_pasted_release(new_class):
    course = new_class()
    course("init", "--plan", "three-weeks")
    with_plan(course, PLAN)
    names = "all missed late pasted copied pair1 pair2 stopped".split()
    text = "id,name,group\n" + "".join(
        f"{id},Sample {id},{'Owls' * ('pair' in id)}\n" for id in names
    )
    roster = "--roster", course.file("roster.csv", text.encode()), "--teams", "yes"
    first = dict.fromkeys(["all", "pair1", "stopped"], OWN)
    hand_in(course, "week1", first | dict.fromkeys(["pasted", "copied"], done(1, 2)), *roster)
    hand_in(course, "week1", {"late": OWN}, day=6)
    assert exported(course, "week1")["late"] == 36
    assert "week2, to which nobody has handed in" in exported(course, "term", code=1)

    said = hand_in(course, "week1", {"copied": done(1, 2, 3)}, day=5)
    assert "lesson 3 is nearly the solution that week2 releases" in said
    assert "--assignment week1 --attempt 1" in course("review")
    course("review", "copied", "--assignment", "week1", "--attempt", 1)
    later = {"all": OWN, "late": OWN, "pair2": OWN, "missed": done(4, 5, 6)}
    later |= dict.fromkeys(["pasted", "copied"], done(1, 2, 3, 4, 5, 6))
    hand_in(course, "week2", later, day=10)
    hand_in(course, "week3", later | {"copied": done(1, 2, 3, 4, 5)}, day=17)
    with gradebook(course.root) as book:
        for submission in book.assignment_submissions("week3"):
            place = "task-6-3", "06_evaluation", "week3", submission.student_id
            book.find_grade(*place).manual_score = 5 * (submission.student_id == "all")
        book.db.commit()

    packed = course.home / "f.zip"
    assert exported(course, "term", "--feedback", packed) == {
        "all": 45 + 40 + 15 + 5,
        "missed": 0 + 40 + 15,
        "late": 36 + 40 + 15,
        "pasted": 25 + 40 + 15,
        "copied": 25 + 40 + 0,
        "pair1": 100,
        "pair2": 100,
        "stopped": 45,
    }
    passed = [id for id, row in results(course.root).items() if row["passed"]]
    assert passed == ["all", "late", "pair1", "pair2"]
    for row in results(course.root).values():
        parts = row["score"] + row["override_points"] + (row["written"] or 0) + row["adjustment"]
        assert parts - row["late_penalty"] == row["total"]
    page = zipfile.ZipFile(packed).read("missed.html").decode()
    assert "55 / 110" in page and "the code for lesson 1 earns nothing" in page
    report = (course.root / "report.html").read_text()
    assert "Sample stopped" in report.partition("Have stopped handing in")[2].partition("</p>")[0]
    assert "week1: 45 of 45" in course("review", "all")
    assert (
        "<h1>Class report: week1</h1>"
        in (course.root / "assignments/week1/report.html").read_text()
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("plan", "most"),
    [("one-lab", {"minne": 110}), ("advanced", {"part1": 60, "part2": 80})],
)
def test_a_varied_class_goes_through_a_ready_plan(course, plan, most):
    said = course("init", "--plan", plan)
    right = notebooks_with(steps=range(1, 11))
    work = {"right": right, "blank": starter(), "pdf": {"a.pdf": b""}}
    work["slip"] = notebooks_with("oldest-wins-ties", steps=range(1, 11))
    for name in most:
        hand_in(course, name, work)
        assert f"{name}.minne" in said or name in ("minne", "part1")
    rows = results(course.root)
    assert rows["right"]["max_total"] == sum(most.values()) == rows["right"]["total"] + 10
    assert [rows[id]["passed"] for id in ("right", "blank", "pdf")] == [True, False, None]
    assert (rows["blank"]["total"], rows["pdf"]["total"]) == (0, None)
    assert 0 < rows["right"]["total"] - rows["slip"]["total"] < 10


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('lessons = "4-5"', 'lessons = "3-5"', "Lesson 3 is in both week1 and week2"),
        ('release = "3"\n', 'release = "3-4"\n', "week2 cannot release lesson 4"),
        ('release = "3"\n', 'release = "6"\n', "could hand in that answer to week3"),
        ("03-11", "03-04", "week2 cannot release lesson 3"),
        ('"week3"', '"Term"', "is taken"),
        ('"week3"', '"../x"', "letters and digits"),
        ('lessons = "6"', 'lessons = "six"', "as in 1-3"),
        ('lessons = "6"', 'lesson = "6"', "Did you mean lessons?"),
        ('lessons = "6"', "", "needs a name and lessons"),
        ("[late]", "due = 2027-01-01\n[late]", "Move `due` into one"),
    ],
)
def test_a_wrong_plan_is_refused_with_the_reason(course, old, new, words):
    assert words in with_plan(course, PLAN.replace(old, new))("init", code=1)


def test_a_command_asks_which_assignment(course):
    with_plan(course, SHORT)
    assert "Add --assignment" in course.download({"a": SLIP, "b": SLIP}, steps=None, code=1)
    assert "It has one, two" in hand_in(course, "three", {"a": SLIP}, code=1)
    hand_in(course, "one", {"a": SLIP})
    assert "Add --assignment" in course("review", "a", "--total", 3, code=1)
    assert "edit it in minne.toml" in course("grade", "--steps", "2", code=1)
    assert "this code gave" in course("explain", "a", "1.1")
    said = course("gradescope", "--out", course.home / "g.zip")
    assert "g-one.zip" in said and "points to 10" in said
    assert json.loads(zipfile.ZipFile(course.home / "g-two.zip").read("rules.json"))["steps"] == [2]


def test_a_class_without_a_plan_gains_an_assignment_and_loses_nothing(course):
    course.download({"a": SLIP, "b": SLIP})
    course("review", "b", "--total", 9, "--comment", "Seen.")
    course.export()
    with_plan(course, '[[assignment]]\nname = "two"\nlessons = "1-2"')
    assert 'with name = "minne"' in course("review", code=1)
    with_plan(course, '[[assignment]]\nname = "two"\nlessons = "2"')
    hand_in(course, "two", {"a": SLIP})
    assert totals(course, "minne") == {"a": 14, "b": 9} and totals(course) == {"a": 24, "b": 9}
    assert (
        "exported to" in (said := course("review", "b", "--assignment", "minne")) and "Seen" in said
    )
    with_plan(course, "")
    assert 'has work in "two"' in course("review", code=1)


def test_a_plan_that_changes_shows_what_moves_and_lowers_no_export_unseen(course):
    text = (
        '[[assignment]]\nname = "one"\nlessons = "{}"\n[[assignment]]\nname = "two"\nlessons = "{}"'
    )
    hand_in(with_plan(course, text.format("1-2", "3")), "one", {"a": SLIP})
    assert exported(course, "one") == {"a": 24}
    said = with_plan(course, text.format("1", "2-3"))("grade", "--dry-run")
    assert "lesson 2 moves from one to two" in said and "24 of 25 -> 14 of 15" in said
    course("grade")
    assert "the plan has changed since 24 of 25" in exported(course, "one", code=1)
    course("review", "--take-new")
    assert exported(course, "one") == {"a": 14}


def test_a_lesson_that_was_handed_out_cannot_be_graded_later(course):
    hand_in(with_plan(course, SHORT + "release = 1"), "two", {"a": SLIP})
    moved = SHORT.replace("lessons = 1", "lessons = 3").replace("lessons = 2", 'lessons = "1-2"')
    assert "has given students its answer" in with_plan(course, moved)("grade", code=1)


def test_each_assignment_has_its_own_extensions_and_erasing_clears_them_all(course):
    with_plan(course, SHORT + "extensions = { zelda = 2027-03-13 }\n")
    roster = course.file("r.csv", b"id,name,group\nzelda,Zelda Prov,Owls\nbo,Bo Sample,Owls\n")
    hand_in(course, "one", {"zelda": SLIP}, "--roster", roster, "--teams", "yes", day=5)
    hand_in(course, "two", {"zelda": SLIP}, day=12)
    assert totals(course) == {"bo": 22.6, "zelda": 22.6}
    course("erase", "zelda", "--yes")
    assert exported(course, "term") == {"bo": 22.6}
    files = (p for p in course.root.rglob("*") if p.is_file() and p.name != "starter.zip")
    assert not [path for path in files if b"zelda" in path.read_bytes().lower() + bytes(path)[-40:]]


def test_a_new_team_leaves_the_earlier_assignments_alone(course):
    hand_in(with_plan(course, SHORT), "one", {"a": SLIP, "b": done(1)})
    roster = course.file("r.csv", b"id,name,group\na,A Prov,Owls\nb,B Prov,Owls\n")
    hand_in(course, "two", {"a": SLIP}, "--roster", roster, "--teams", "yes")
    assert exported(course, "term") == {"a": 24, "b": 25}
    course("review", "b", "--assignment", "two", "--with", "none")
    assert totals(course) == {"a": 24, "b": 15}


def test_the_terms_own_total_and_work_that_has_no_mark(course):
    hand_in(with_plan(course, SHORT), "one", {"a": SLIP, "b": {"a.pdf": b""}})
    hand_in(course, "two", {"a": SLIP, "b": SLIP})
    course("review", "b", "--assignment", "one", "--accept")
    assert exported(course, "term") == {"a": 24}
    course("review", "b", "--assignment", "one", "--total", 7)
    said = course("review", "a", "--assignment", "term", "--total", 20, "--passed", "yes")
    assert "a, term: 24 of 25 -> 20 of 25, passed" in said
    assert exported(course, "term") == {"a": 20, "b": 17}
    course("review", "a", "--assignment", "term", "--undo")
    assert "a, term: 24 of 25 -> 25 of 25: one gives 15" in hand_in(
        course, "one", {"a": done(1)}, day=2
    )


def worksheet(course, *people, time="Wednesday, 3 March 2027, 9:00 AM"):
    lines = ["Identifier,Full name,Email address,Grade,Maximum grade,Last modified (submission)"]
    lines += [f'Participant {n},{name},{mail}@example.org,,15,"{time}"' for n, name, mail in people]
    return course.file(f"sheet{people[0][0]}.csv", "\n".join(lines).encode())


@pytest.mark.parametrize("has_roster", [True, False])
def test_moodle_numbers_people_anew_and_they_are_still_known(course, has_roster):
    with_plan(course, SHORT)
    first = worksheet(course, (1, "Alva Prov", "a"), (2, "Bo Prov", "b"), (3, "Cia Prov", "c"))
    options = ["--roster", first] if has_roster else []
    said = hand_in(course, "one", {"Alva Prov_1": SLIP, "Cia Prov_3": SLIP}, *options, name=MOODLE)
    assert ("no hand-in time" in said) != has_roster
    work = {"Cia Prov_1": SLIP, "Bo Prov_12": SLIP}  # the number that Alva had
    hand_in(course, "two", work, name=MOODLE)
    by_name = {row["name"]: row["total"] for row in results(course.root).values()}
    assert by_name == {"Alva Prov": 14, "Bo Prov": 10, "Cia Prov": 24}
    assert "the worksheet of one" in course(
        "export", "--assignment", "two", "--into", first, code=1
    )
    second = worksheet(course, (11, "Alva Prov", "a"), (12, "Bo Prov", "b"), (1, "Cia Prov", "c"))
    packed = course.home / "f.zip"
    course("export", "--assignment", "two", "--into", second, "--feedback", packed)
    with (course.home / "sheet11-filled.csv").open() as file:
        assert [row[3] for row in csv.reader(file)][1:] == ["", "10.00", "10.00"]
    assert [name.split("_")[:2] for name in sorted(zipfile.ZipFile(packed).namelist())] == [
        ["Bo Prov", "12"],
        ["Cia Prov", "1"],
    ]


@pytest.mark.parametrize("has_worksheet", [True, False])
def test_namesakes_on_moodle_are_told_apart_by_the_worksheet_or_come_up(course, has_worksheet):
    first = worksheet(course, (1, "Alva Prov", "a"), (2, "Alva Prov", "b"))
    work = {"Alva Prov_1": SLIP, "Alva Prov_2": done(1)}
    hand_in(with_plan(course, SHORT), "one", work, "--roster", first, name=MOODLE)
    second = worksheet(course, (11, "Alva Prov", "b"), (12, "Alva Prov", "a"))
    options = ["--times", second] if has_worksheet else []
    said = hand_in(course, "two", {"Alva Prov_11": SLIP}, *options, name=MOODLE)
    if has_worksheet:
        assert totals(course) == {"1": 14, "2": 25}
    else:
        assert "several people in the class have this name" in said


def test_a_new_class_has_no_earlier_starter(course):
    course.root = course.home / "new"
    assert "earlier" not in course("init", "--steps", "3,5,6,8,9", "--release", "4")
    assert not (course.root / "earlier").exists()
