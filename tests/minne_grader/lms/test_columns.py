"""Marks go to Minne's column only, in the form that it takes, and with their comments."""

import csv
import io
from datetime import datetime

import pytest

from minne_grader.errors import UserError
from minne_grader.lms.gradebook import Grade, fill_in
from minne_grader.lms.gradebook_formats import read_sheet
from minne_grader.lms.model import Student
from minne_grader.lms.times import worksheet_times

CIA, DAN = Student("71", "Cia Prov", "Moodle"), Student("72", "Dan Prov", "Moodle")
MARKS = [Grade(CIA, 99, 110, passed=True), Grade(DAN, 22, 110, passed=False)]
ENGLISH = "Identifier,Full name,Status,Grade,{},Grade can be changed,"
ENGLISH += "Last modified (submission),Last modified (grade),Feedback comments"
SWEDISH = "Identifierare,Namn,Status,Betyg,{},Betyg kan ändras,"
SWEDISH += "Senast modifierat (inlämning),Senast modifierat (betyg),Kommentarer"
PEOPLE = {
    "Moodle": ("First name,Last name,Email address", "Cia,Prov,c@x.se", "Dan,Prov,d@x.se"),
    "Moodle sv": ("Förnamn,Efternamn,E-post", "Cia,Prov,c@x.se", "Dan,Prov,d@x.se"),
    "Brightspace": ("Username,First Name,Last Name", "#cia,Cia,Prov", "#dan,Dan,Prov"),
    "Blackboard": ("Last Name,First Name,Username", "Prov,Cia,cia", "Prov,Dan,dan"),
    "Canvas": ("Student,ID,Section", '"Prov, Cia",1,A', '"Prov, Dan",2,A'),
}


def gradebook(lms, header, cia="", dan=""):
    return "".join(map("{},{}\n".format, PEOPLE[lms], (header, cia, dan))).encode()


def worksheet(header=ENGLISH, limit="110", cia=",{},Yes,-,-,", dan=",{},Yes,-,-,"):
    lines = [header.format("Scale" if "\n" in limit else "Maximum grade")]
    lines += [f"Participant 71,Cia Prov,In,{cia}", f"Participant 72,Dan Prov,In,{dan}"]
    return "\n".join(lines).replace("{}", f'"{limit}"').encode()


def cells(filled, start=3, end=None):
    rows = list(csv.reader(io.StringIO(filled.data.decode())))
    return [",".join(row[start:end]) for row in rows[-2:]]


@pytest.mark.parametrize(
    ("lms", "header", "held", "cia", "dan"),
    [
        ("Moodle", "Quiz: A (Real),Minne (Real),Course total (Real)", "8,-", "8,99.00", ",22.00"),
        ("Moodle", "Minne (Percentage),Minne (Real),Minne total (Real)", "", ",99.00", ",22.00"),
        ("Moodle sv", "Test: A (Verklig),Minneslabb (Verklig)", "8", "8,99.00", ",22.00"),
        ("Moodle sv", "Uppgift: L1 (Verklig),Kurs totalt (Verklig)", "", "99.00", "22.00"),
        ("Moodle", "Assignment: Minne (Real)", "U", "G", "U"),
        ("Canvas", "Minne (5)", "incomplete", "complete", "incomplete"),
        ("Brightspace", "Minne Points Grade <PassFail MaxPoints:5>", "", "5", "0"),
        ("Brightspace", "Minne Grade Symbol <Selectbox>", "Fail", "Pass", "Fail"),
        ("Brightspace", "Minne Scheme Symbol,Minne Points Grade", "", ",99.00", ",22.00"),
        ("Blackboard", "Minne [Total Pts: 1 Complete/Incomplete] |7", "", "Complete", "Incomplete"),
    ],
)
def test_the_column_and_its_form(lms, header, held, cia, dan):
    assert cells(fill_in(gradebook(lms, header, held), MARKS)) == [cia, dan]


@pytest.mark.parametrize(
    ("lms", "header", "held", "advice"),
    [
        ("Brightspace", "A Points Grade,Minne Grade Symbol <Selectbox>", "", "--pass-as"),
        ("Brightspace", "A Points Grade,Minne Text Grade <Text>", "", "--pass-as"),
        ("Brightspace", "A Points Grade,B Grade Symbol", "", "--column"),
        ("Moodle", "Assignment: A (Real),Minne (Letter)", "", "Real"),
        ("Moodle", "Assignment: A (Real),B (Real)", "", "--column"),
        ("Moodle", "Minne (Real)", "Fine", "--pass-as"),
        ("Moodle", "Quiz: A (Real),Course total (Real)", "", "another assignment"),
        ("Canvas", "Essay (5)", "7", "another assignment"),
    ],
)
def test_no_other_column_and_no_other_form_is_used(lms, header, held, advice):
    with pytest.raises(UserError, match=advice):
        fill_in(gradebook(lms, header, held), MARKS)


def test_the_instructor_can_say_what_the_file_does_not():
    data = gradebook("Canvas", "Essay (5)", "7")
    assert cells(fill_in(data, MARKS, column="Essay")) == ["99.00", "22.00"]
    assert cells(fill_in(data, MARKS, column="Essay", form="passed")) == ["complete", "incomplete"]
    assert cells(fill_in(data, MARKS, column="Essay", words=("F", "P"))) == ["P", "F"]


def test_a_canvas_column_without_points_is_complete_or_not():
    data = gradebook("Canvas", "Minne (5)\nPoints Possible,,,0.00")
    assert cells(fill_in(data, MARKS)) == ["complete", "incomplete"]
    assert cells(fill_in(data, MARKS, form="points")) == ["99.00", "22.00"]
    unmeasured = fill_in(data, [Grade(CIA, 50, 110)])
    assert (unmeasured.data, unmeasured.written) == (data, 0)
    assert "has no verdict" in unmeasured.notes[-1]


@pytest.mark.parametrize("header", [ENGLISH, SWEDISH])
@pytest.mark.parametrize(
    ("scale", "words", "wanted"),
    [
        ("U\nG\nVG", None, ["G", "U"]),
        ("VG\r\nG\r\nU", None, ["G", "U"]),
        ("Godkänd (G)\nUnderkänd (U)", None, ["Godkänd (G)", "Underkänd (U)"]),
        ("U\n3\n4\n5", ("u", "3"), ["3", "U"]),
        ("U\n3\n4\n5", None, None),
        ("0\n1\n2", None, None),
        ("0\n1\n2", ("0", "3"), None),
    ],
)
def test_a_scale_gets_only_its_own_values(header, scale, words, wanted):
    data = worksheet(header, scale)
    if wanted:
        assert cells(fill_in(data, MARKS, scale=True, words=words), 3, 4) == wanted
    else:
        with pytest.raises(UserError, match="only a value of its scale"):
            fill_in(data, MARKS, scale=True, words=words)


def test_a_higher_value_that_a_person_chose_stays():
    filled = fill_in(worksheet(SWEDISH, "U\nG\nVG", cia="VG,{},Ja,-,-,"), MARKS)
    assert cells(filled, 3, 4) == ["VG", "U"]


@pytest.mark.parametrize(
    ("header", "limit", "cia", "counts", "words"),
    [
        (SWEDISH, "110", '4,{},Ja,-,"måndag, 1 mars 2027, 09:00",', (2, 1), "unless you tick"),
        (SWEDISH, "110", ",{},Nej,-,-,", (1, 0), "locked"),
        (ENGLISH, "110", ",{},No,-,-,", (1, 0), "locked"),
        (ENGLISH, "50", ",{},Yes,-,-,", (1, 0), "99 is above the column's maximum of 50"),
        (ENGLISH, "110", '4,{},Yes,-,"Monday, 1 March 2027, 9:00 AM",', (2, 0), "had the grade 4"),
    ],
)
def test_rows_that_moodle_skips_are_named(header, limit, cia, counts, words):
    filled = fill_in(worksheet(header, limit, cia), MARKS)
    assert (filled.written, filled.skipped) == counts
    assert "Cia Prov" in filled.notes[-1] and words in filled.notes[-1]


@pytest.mark.parametrize(
    "data",
    [
        worksheet(ENGLISH, cia=',{},Yes,-,-,"Said, ""once"""', dan=",{},Yes,-,-,Kept"),
        worksheet(SWEDISH, cia=',{},Ja,-,-,"Said, ""once"""', dan=",{},Ja,-,-,Kept"),
        gradebook("Moodle", "Minne (Real),Minne (Feedback)", ',"Said, ""once"""', ",Kept"),
        gradebook("Blackboard", "Minne |7,Feedback to Learner", ',"Said, ""once"""', ",Kept"),
    ],
)
def test_a_comment_is_added_once_and_erases_none(data):
    for comment in ("An earlier [one].", "99 of 110.\n=1+1 <b>"):
        filled = fill_in(data, [Grade(CIA, 99, 110, comment=comment)])
        data = filled.data
    assert cells(filled, -1) == ['Said, "once"<br>[Minne: 99 of 110.<br>=1+1 &lt;b&gt;]', "Kept"]


def test_a_comment_fits_the_files_encoding_and_format():
    header = "Minne |7,Grading Notes,Notes Format,Feedback to Learner,Feedback Format"
    data = gradebook("Blackboard", header, ",Önskar mer på två").decode().encode("cp1252")
    filled = fill_in(data, [Grade(CIA, 99, 110, comment="Bra ✓")])
    assert ",,[Minne: Bra &#10003;],SMART_TEXT\n" in filled.data.decode("cp1252")


@pytest.mark.parametrize("group", ["Pair 3-", "Team Red-", "The Owls-", "A-2-"])
def test_a_groups_name_before_the_students(group):
    student = Student("71", f"{group}Cia Prov", "Moodle")
    assert cells(fill_in(worksheet(), [Grade(student, 99, 110)]), 3, 4) == ["99.00", ""]


def test_half_a_double_name_is_no_group():
    marks = [
        Grade(Student("9", name, "Moodle"), 99, 110) for name in ("Ann-Cia Prov", "B2-Dan Prov")
    ]
    assert cells(fill_in(gradebook("Moodle", "Minne (Real)"), marks)) == ["", "99.00"]


def test_a_prefix_can_be_dropped():
    data = gradebook("Blackboard", "Minne |7")
    marks = [Grade(Student(f"hp-1-{login}"), 99, 110) for login in ("cia", "dan")]
    assert fill_in(data, marks).written == 2
    assert fill_in(data, marks[:1]).written == 0  # one name alone shares nothing
    assert fill_in(data, marks[:1], prefix="hp-1-").written == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_canvas_gets_commas_for_tabs(encoding):
    data = "Student\tID\tSection\tMinne (5)\nProv, Cia\t1\tHöst\t\n".encode(encoding)
    wanted = 'Student,ID,Section,Minne (5)\n"Prov, Cia",1,Höst,99.00\n'
    assert fill_in(data, MARKS).data == wanted.encode()


def test_times_under_a_header_that_is_not_understood_are_said():
    header = SWEDISH.replace(" (inlämning)", "")
    data = worksheet(header, cia=',{},Ja,"tisdag, 2 mars 2027, 09:05",-,')
    times, (note,) = worksheet_times(read_sheet(data)[1], {0: CIA})
    assert not times and '"Senast modifierat" were not used' in note


def wide(header):
    return header.replace(" (", "（").replace(")", "）")


@pytest.mark.parametrize("header", [ENGLISH, SWEDISH, wide(ENGLISH), wide(SWEDISH)])
def test_hand_in_times(header):
    data = worksheet(header, cia=',{},Ja,"tisdag, 2 mars 2027, 09:05",-,', dan=",{},Ja,2/3/27 9:05")
    times, (note,) = worksheet_times(read_sheet(data)[1], {0: CIA, 1: DAN})
    assert [own.handed_in for own in times.values()] == [datetime(2027, 3, 2, 9, 5), None]
    assert note.startswith("Dan Prov (72)") and "2/3/27" in note
