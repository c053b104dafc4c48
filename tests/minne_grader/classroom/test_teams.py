"""A hand-in belongs to a team, and nobody shares a mark until the instructor says so."""

import zipfile

import openpyxl
import pytest

from minne_grader.disk import write_files, zipped
from tests.support import NAMES, Notebooks, first_lesson, gradebook, mark_written, override, results

RIGHT, WRONG = first_lesson(), first_lesson("live-at-expiry")
LIST = "id,name,group\nalva,Alva Prov,Pair 1\nbo,Bo Prov,Pair 1\ncia,Cia Prov,\ndan,Dan Prov,\n"
LATE = 'due = 2027-03-04 23:59:00\ntimezone = "UTC"\n[late]\npercent_per_day = 10\n[extensions]\n'
MOODLE, YES = "{id}_assignsubmission_file/{file}", ("--teams", "yes")
FAILING = b'import pytest\n@pytest.mark.check("1.2", "mine", 3)\ndef test_mine():\n    assert False'


def totals(course):
    return {id: row["total"] for id, row in results(course.root).items()}


def roster(course, text=LIST):
    return "--roster", course.file("roster.csv", text.encode())


def on_day(day):
    return f"Minne_{{id}}_attempt_2027-03-0{day}-12-00-00_{{file}}"


def with_answer(work=None):
    work = work or Notebooks()
    work.cell(6, "task-6-3")["source"] = "Minnet glömmer vem som sade vad, och det märks i chatten."
    return work.files()


def traces(course, *words):
    found = []
    for path in course.root.rglob("*"):
        data = str(path.relative_to(course.root)).encode()
        if path.is_file() and not {"source", "release", "starter.zip"} & set(path.parts):
            data += path.read_bytes()
        found += [path for word in words if word.encode() in data.lower()]
    return found


@pytest.fixture
def pair(course):
    (course.root / "minne.toml").write_text(LATE)
    course("grade", *roster(course), *YES)
    return course


@pytest.mark.parametrize(
    ("handed_in", "name", "has_roster"),
    [
        (["bo"], "{id}/{file}", True),
        (["alva", "bo"], "{id}/{file}", True),
        (["Pair 1"], "{id}/{file}", True),
        (["team-pair-1", "cia"], "{id}/{file}", True),
        (["Pair 1_9"], MOODLE, True),
        (["Owls/alva", "Owls/bo", "Larks/cia"], "Abgaben/{id}/{file}", False),
    ],
)
def test_a_teams_answer_is_marked_once(course, handed_in, name, has_roster):
    work = {id: RIGHT if "cia" in id else with_answer() for id in handed_in}
    said = course.download(work, *roster(course) * has_roster, name=name, steps="6")
    assert (
        "Are these teams" in said and "--teams yes or no" in course.row("alva", "waits_for")[0][0]
    )
    course("review", *YES)
    assert results(course.root).keys() <= {"alva", "bo", "cia", "dan"}
    assert "Answers in it: 1." in course("sheets", "--for", "ann", "--out", course.home, "--xlsx")
    book = openpyxl.load_workbook(sheet := course.home / "ann.xlsx")
    book.active["B3"], book.active["C3"] = 7.5, "Clear."
    book.save(sheet)
    assert "Answers left to mark: 0" in course("sheets", sheet)
    for id, other in (("alva", "bo"), ("bo", "alva")):
        assert course.row(id, "written", "waits_for") == [7.5, []]
        assert "Clear." in (course.root / course.row(id, "feedback")[0]).read_text()
        shared = totals(course)[other]
        course("review", id, "--total", "2")
        assert [totals(course)[id], totals(course)[other]] == [2, shared]
        course("review", id, "--undo")


@pytest.mark.parametrize("group", ["#N/A", "solo", "Monday"])
def test_nobody_gets_anothers_mark_from_a_column_alone(course, group):
    text = LIST.replace("Prov,\n", f"Prov,{group}\n")
    said = course.download({"alva": RIGHT, "cia": RIGHT}, *roster(course, text))
    assert f"{group}: Cia Prov (cia), Dan Prov (dan)" in said
    assert set(course.export(code=1)[1].values()) == {None}
    assert course.export("--provisional")[1] == {"alva": 15, "bo": None, "cia": 15, "dan": None}
    assert "No team is named" in course("review", "--teams", "no", "--team", "x", code=1)
    course("review", "--teams", "no", "--team", group)
    course("review", *YES)
    assert course.export()[1] == {"alva": 15, "bo": 15, "cia": 15, "dan": None}
    assert "Are these teams" not in course("grade", *roster(course, f"{text}eva,Eva,{group}\n"))


def test_a_team_may_have_any_size_and_an_answer_can_be_changed(course):
    text = "id,name,group\n" + "".join(f"s{n},Prov {n},Monday\n" for n in range(9))
    course.download({"s1": RIGHT}, *roster(course, text), *YES)
    assert set(totals(course).values()) == {15}
    for _ in range(2):
        course("review", "--teams", "no")
        assert [total for total in totals(course).values() if total] == [15]


@pytest.mark.parametrize(("first", "second"), [("alva", "bo"), ("bo", "alva")])
@pytest.mark.parametrize("copy", [RIGHT, {"lab.zip": zipped({"mine.ipynb": RIGHT[NAMES[1]]})}])
def test_equal_files_count_at_their_earliest_time(pair, first, second, copy):
    pair.download({second: copy}, name=on_day(7))
    assert totals(pair)[first] == 10.5
    pair.download({first: RIGHT}, name=on_day(3))
    assert pair.export()[1] == {"alva": 15, "bo": 15, "cia": None, "dan": None}


def test_files_that_come_again_after_newer_work_ask_for_a_look(pair):
    for day, id, work in ((1, "alva", RIGHT), (2, "alva", WRONG), (3, "bo", RIGHT)):
        pair.download({id: work}, name=on_day(day))
    assert "attempt 1 were handed in again" in pair.row("bo", "review")[0][0]


@pytest.mark.parametrize("is_timed", [True, False])
def test_a_partners_unreadable_file_is_named(pair, is_timed):
    work = {"alva": WRONG, "bo": {"final.rar": b"Rar!\x1a\x07\0"}}
    for day, id in enumerate(work, 1) if is_timed else ():
        pair.download({id: work[id]}, name=on_day(day))
    if not is_timed:
        pair.download(work)
    for id in work:
        assert "final.rar" in " ".join(pair.row(id, "review")[0])


def test_different_work_without_times_waits_for_a_decision(pair):
    pair.download({"alva": RIGHT, "bo": WRONG})
    assert "different work" in pair.row("bo", "review")[0][0]
    for id, other, total in (("bo", "alva", 15), ("alva", "bo", 14)):
        pair("review", id, "--with", other)
        assert pair.export()[1] == {"alva": total, "bo": total, "cia": None, "dan": None}
    pair("review", "bo", "--with", "none")
    assert [totals(pair)[id] for id in ("alva", "bo")] == [15, 14]


def test_a_partner_by_decision_follows_the_work_and_changes_nothing_of_it(course):
    course.download({"cia": WRONG}, *roster(course), "--teams", "no")
    course("review", "dan", "--with", "cia")
    assert "Dan Prov (dan): " in course.download({"cia": RIGHT})
    course.download({"bo": WRONG})
    assert "the work of Cia Prov (cia) counts" in course("review", "bo", "--with", "cia")
    assert totals(course) == {"alva": None, "bo": 15, "cia": 15, "dan": 15}
    course("erase", "cia", "--yes")
    assert course.export()[1] == {"alva": None, "bo": 15, "dan": 15}


def test_an_exported_mark_stands_when_the_partner_sends_the_same_after_a_new_check(pair):
    pair.download({"bo": RIGHT}, name=on_day(6))
    pair.export()
    write_files(pair.home / "checks", {"test_mine.py": FAILING})
    pair.download({"alva": RIGHT}, "--checks", pair.home / "checks", name=on_day(7))
    for id in ("alva", "bo"):
        total, (flag,) = pair.row(id, "total", "review")
        assert total == 12 and "(12 of 15) stands" in flag and '"mine" (task 1.2)' in flag
    pair("review", "alva", "--take-new")
    assert f"it would be: {totals(pair)['bo']:g} of 15" in flag


def test_an_old_extension_is_no_earlier_deadline(pair):
    pair.download({"alva": RIGHT}, name=on_day(8))
    (pair.root / "minne.toml").write_text(LATE.replace("03-04", "03-09") + "bo = 2027-03-05")
    pair("review")
    assert totals(pair)["alva"] == totals(pair)["bo"] == 15


@pytest.mark.parametrize("other_work", [None, WRONG])
def test_erasing_a_partner_leaves_the_work_and_the_extension_and_no_name(course, other_work):
    (course.root / "minne.toml").write_text(LATE + "zelda = 2027-03-08")
    listed = "id,name,group\nzelda,Zelda Provsson,Owls\nbo,Bo Sample,Owls\n"
    course("grade", *roster(course, listed), *YES)
    if other_work:
        course.download({"bo": other_work}, name=on_day(2))
    course.download({"zelda": {"Provsson_Zelda.ipynb": RIGHT[NAMES[1]]}}, name=on_day(7))
    course.export()
    course("erase", "zelda", "--yes")
    for command in (["review"], ["grade", "--again"]):
        course(*command)
        assert course.row("bo", "total", "waits_for") == [15, []]
        assert not traces(course, "zelda", "provsson")


def test_work_that_names_an_erased_partner_is_pointed_out(pair):
    pair.download({"alva": RIGHT | {"who.txt": b"By Alva and Bo."}})
    assert "may name them, and stays: originals/bo/" in pair("erase", "alva", "--yes")


def test_a_roster_that_lacks_a_partner_deletes_nothing(pair):
    pair.download({"alva": RIGHT})
    pair.export()
    shorter = roster(pair, LIST.replace("bo,Bo Prov,Pair 1\n", ""))
    for options in (["--dry-run"], []):
        assert "No longer in the roster: Bo Prov (bo)" in pair("grade", *shorter, *options)
    assert pair.row("bo", "total", "waits_for") == [15, []]
    assert "exported to" in pair("review", "bo")


def test_a_roster_that_changes_a_team_asks_first(pair):
    pair.download({"alva": RIGHT})
    changed = LIST.replace("Bo Prov,Pair 1", "Bo Prov,").replace("Cia Prov,", "Cia Prov,Pair 1")
    assert "Alone from now on: Bo Prov" in pair("grade", *roster(pair, changed))
    assert totals(pair) == {"alva": 15, "bo": 15, "cia": None, "dan": None}
    assert "Bo Prov (bo): 15 of 15 -> no mark" in pair("review", *YES)
    assert totals(pair) == {"alva": 15, "bo": None, "cia": 15, "dan": None}


def test_work_by_hand_that_is_taken_back_gives_no_mark(pair):
    pair.by_hand("cia", RIGHT)
    assert "taken back: originals/cia/" in pair("review", "cia", "--undo")
    assert pair.export(code=1)[1]["cia"] is None
    with gradebook(pair.root) as book:
        assert book.students == []


@pytest.mark.parametrize("copy", ["alva", "bo"])
@pytest.mark.parametrize("is_marked_first", [True, False])
def test_a_mark_and_its_comment_follow_the_answer(pair, copy, is_marked_first):
    slip = with_answer(Notebooks().start_with(6, "evaluate", "1 / 0"))
    pair.download({"alva": slip, "bo": slip}, name=on_day(2), steps="6")
    if is_marked_first:
        mark_written(pair.root, copy, 6, "Clear.")
    pair.download({"bo": with_answer()}, name=on_day(3), steps="6")
    if not is_marked_first:
        mark_written(pair.root, copy, 6, "Clear.")
    pair("review", "alva", "--with", "bo")
    for id in ("alva", "bo"):
        assert pair.row(id, "total", "comments", "waits_for") == [21, ["Clear."], []]


@pytest.mark.parametrize("name", ["Alpha", "Lab 2", "Red Owls"])
def test_moodles_feedback_goes_only_where_the_row_is_sure(course, name):
    course.download({f"{name}_71": RIGHT, "Dan Prov_72": RIGHT}, name=MOODLE)
    packed = course.home / "f.zip"
    assert "may be a group's" in course("export", "--feedback", packed, code=1)
    rows = "Participant 71,Cia Prov,,15,-\nParticipant 72,Dan Prov,,15,-\n"
    header = "Identifier,Full name,Grade,Maximum grade,Last modified (submission)\n"
    course("grade", "--times", course.file("w.csv", (header + rows).encode()))
    course("export", "--feedback", packed)
    (entry,) = zipfile.ZipFile(packed).namelist()
    assert entry.startswith("Dan Prov_72_")


def test_an_older_moodle_names_the_group_before_each_member(course):
    work = {"Owls-Alva Prov_1": RIGHT, "Owls-Bo Prov_2": RIGHT}
    work |= {"Ann-Sofie Prov_3": WRONG, "Ann-Marie Prov_4": RIGHT}
    said = course.download(work, name=MOODLE)
    assert "  Owls: Alva Prov (1), Bo Prov (2)\n" in said and "Ann:" not in said


def test_a_canvas_group_with_members_in_two_sections_is_one_team(course):
    text = "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
    for number, (section, group) in enumerate(["A5", "B5", "A5", "B5", "A6", "B6"], 41):
        text += f'"Prov, N{number}",{number},9{number},n{number},{section},Engines,5{group},\n'
    work = {"engines_41_801": RIGHT, "engines_46_802": WRONG}
    course.download(work, *roster(course, text), *YES, name="{id}_{file}")
    assert totals(course) == {"41": 15, "42": 15, "43": 15, "44": 15, "45": 14, "46": 14}


@pytest.mark.parametrize("is_team_first", [True, False])
def test_two_copies_that_are_marked_differently_come_up_with_both_marks(course, is_team_first):
    course.download({"alva": with_answer(), "bo": with_answer()}, *roster(course), steps="6")
    if is_team_first:
        course("review", *YES)
    mark_written(course.root, "alva", 9, "One.")
    mark_written(course.root, "bo", 4, "Two.")
    course("review", *YES)
    written, comments, (flag,) = course.row("bo", "written", "comments", "review")
    assert (written, comments) == (9, ["One.\nTwo."]) and "marked 4 and 9" in flag
    mark_written(course.root, "bo", 6, "Both.")
    course("review")
    assert course.row("alva", "written", "comments", "waits_for") == [6, ["Both."], []]


def test_two_copies_that_are_mended_at_once_come_up(pair):
    pair.download({"alva": WRONG, "bo": WRONG})
    pair.mend("alva")
    pair.mend("bo", new=">= now  # a remark")
    assert "another member's copy was changed too, as attempt 2" in pair("grade")
    pair("review", "bo", "--attempt", 2)
    assert pair.row("alva", "total", "waits_for") == [15, []]


def test_each_answer_keeps_its_own_mark_and_comment(pair):
    other = Notebooks()
    other.cell(6, "task-6-3")["source"] = "Quite another answer."
    pair.download({"alva": with_answer()}, name=on_day(1), steps="6")
    mark_written(pair.root, "alva", 3, "On the first.")
    pair.download({"bo": other.files()}, name=on_day(2), steps="6")
    assert "mark of 3 was given for another answer" in pair.row("bo", "review")[0][0]
    mark_written(pair.root, "bo", 8, "On the second.")
    pair("review", "bo", "--with", "none")
    assert pair.row("alva", "written", "comments", "waits_for") == [3, ["On the first."], []]
    assert pair.row("bo", "written", "comments", "waits_for") == [8, ["On the second."], []]


def test_a_mark_that_was_shared_with_a_former_member_can_be_changed(pair):
    pair.download({"alva": RIGHT})
    override(pair.root, "alva", "1.3", 4)
    pair("review", "bo", "--with", "none")
    override(pair.root, "alva", "1.3", 2)
    pair("review")
    assert pair.row("alva", "total", "status") == [12, "graded"]


def test_a_mend_of_an_attempt_that_was_chosen_again_has_no_rival(pair):
    pair.download({"alva": WRONG})
    pair.mend("alva", new="> now + 0")
    pair("grade")
    pair("review", "alva", "--attempt", "1")
    pair.mend("alva")
    pair("grade")
    assert pair.row("bo", "total", "status") == [15, "graded"]
