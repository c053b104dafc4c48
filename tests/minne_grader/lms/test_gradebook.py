import pytest

from minne_grader.errors import UserError
from minne_grader.lms.gradebook import Grade, fill_in
from minne_grader.lms.model import Student
from minne_grader.lms.roster import read_roster

# In each sheet, {a} is Alva's grade and {b} is Bo's.
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Memory Lab (9042)
,,,,,Manual Posting
Points Possible,,,,,100.00
"Sample, Alva",4101,00417,alva,Höst,{a}
"Sample, Bo",4102,4101,bo,Höst,{b}
"Student, Test",4999,,f00,Höst,
"""
WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)
Participant 5501,Alva Sample,alva@example.edu,Submitted,{a},100.00,-
Participant 5502,Bo Sample,bo@example.edu,Submitted,{b},100.00,-
"""
SWEDISH_WORKSHEET = """\
Identifierare,Namn,E-postadress,Status,Betyg,Högsta betyg,Senast ändrad (betyg)
Deltagare5501,Alva Sample,alva@example.edu,Inlämnad,{a},100.00,-
Deltagare5502,Bo Sample,bo@example.edu,Inlämnad,{b},100.00,-
"""
MOODLE_EXPORT = """\
First name,Last name,ID number,Email address,Assignment: Lab (Real),Course total (Real)
Alva,Sample,00417,alva@example.edu,{a},-
Bo,Sample,00418,bo@example.edu,{b},-
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 100] |1"\t"Lab [Total Pts: 100] |2"
"Sample"\t"Alva"\t"alva"\t""\t"{a}"
"Sample"\t"Bo"\t"bo"\t""\t"{b}"
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Lab Points Grade <Numeric MaxPoints:100 Weight:5>,End-of-Line Indicator
#00417,#alva,{a},#
#00418,#bo,{b},#
"""
NAMESAKES = CANVAS.replace("Sample, Bo", "Sample, Alva")
ALVA = Student("4101", "samplealva", "Canvas")
GRADESCOPE_ALVA = Student("alva@example.edu", "Alva Sample", "Gradescope", "alva@example.edu")


def sheet(template, a="", b=""):
    return template.format(a=a, b=b).encode()


def fill(data, *students, total=87.5, out_of=100, **options):
    return fill_in(data, [Grade(student, total, out_of) for student in students], **options)


@pytest.mark.parametrize(
    ("template", "lms", "student"),
    [
        (CANVAS, "Canvas", ALVA),
        (NAMESAKES, "Canvas", ALVA),
        (CANVAS, "Canvas", Student("00417")),
        (CANVAS.replace("00417", "417"), "Canvas", Student("00417")),
        (CANVAS, "Canvas", Student("ALVA", source="nbgrader")),
        (CANVAS, "Canvas", Student("alva_sample")),
        (CANVAS, "Canvas", Student("4102", "Alva Sample", "Moodle")),
        (WORKSHEET, "Moodle", Student("5501", "Alva Sample", "Moodle")),
        (WORKSHEET, "Moodle", Student("5501", "Participant", "Moodle")),
        (SWEDISH_WORKSHEET, "Moodle", Student("5501", "Alva Sample", "Moodle")),
        (SWEDISH_WORKSHEET, "Moodle", Student("alva@example.edu")),
        (MOODLE_EXPORT, "Moodle", GRADESCOPE_ALVA),
        (MOODLE_EXPORT, "Moodle", Student("418", "Alva Sample", "Moodle")),
        (BLACKBOARD, "Blackboard", Student("alva", "", "Blackboard")),
        (BLACKBOARD.replace("Username", "Användare"), "Blackboard", Student("alva")),
        (BLACKBOARD, "Blackboard", Student("31007", "Alva Sample", "Brightspace")),
        (BRIGHTSPACE, "Brightspace", Student("00418", "alva Alva Sample", "Brightspace")),
        (BRIGHTSPACE, "Brightspace", Student("00417")),
    ],
)
def test_only_the_students_own_cell_changes(template, lms, student):
    filled = fill(sheet(template, b="12"), student)
    assert (filled.data, filled.lms, filled.written) == (sheet(template, "87.50", "12"), lms, 1)
    assert sum("has a row and no hand-in" in note for note in filled.notes) == 1


@pytest.mark.parametrize(
    ("template", "students", "words"),
    [
        (NAMESAKES, [Student("Alva Sample")], "ambiguous"),
        (CANVAS, [Student(id_, "Alva Sample", "Moodle") for id_ in "12"], "ambiguous"),
        (CANVAS, [Student("4101")], "ambiguous"),
        (CANVAS, [ALVA, Student("alva")], "the same row"),
        (CANVAS, [Student("4777", "samplealva", "Canvas")], "another id"),
        (CANVAS, [Student("4102", "Cia Sample", "Brightspace")], "no row"),
        (WORKSHEET, [Student("5501", "Team Red", "Moodle")], "only a number"),
        (WORKSHEET, [Student("5501")], "no row"),
        (BRIGHTSPACE, [Student("1", "Alva Other Sample", "Brightspace")], "no names"),
    ],
)
def test_nothing_is_guessed(template, students, words):
    filled = fill(sheet(template), *students)
    assert (filled.data, filled.written) == (sheet(template), 0)
    assert words in filled.notes[0]


def test_numbered_folders_keep_to_one_kind_of_id():
    template = CANVAS.replace("4102,4101", "4102,900") + '"Sample, Cia",4103,901,cia,Höst,\n'
    filled = fill(sheet(template), Student("900"), Student("901"), Student("4101"))
    assert filled.written == 2
    assert "4101 has a hand-in and no row." in filled.notes


@pytest.mark.parametrize(
    ("old", "total", "new", "words"),
    [
        ("", None, "", "is not graded"),
        ("55", None, "55", "is not graded"),
        ("55", 0, "0.00", "had the grade 55, which is now 0.00"),
        ("EX", 80, "EX", "was kept"),
    ],
)
def test_existing_grades(old, total, new, words):
    filled = fill(sheet(CANVAS, old), ALVA, total=total)
    assert filled.data == sheet(CANVAS, new)
    assert words in filled.notes[-1]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("start", "encoding"),
    [("\ufeff", "utf-8"), ("sep=;\n", "cp1252"), ("\ufeff", "utf-16-le"), ("", "utf-16-be")],
)
def test_a_file_from_excel_keeps_its_form(start, encoding, end):
    text = start + SWEDISH_WORKSHEET.replace(",", ";").replace("100.00", "100,00") + ";;;;;;\n\n"
    before, after = (text.format(a=a, b="").replace("\n", end) for a in ("", "87,50"))
    assert fill(before.encode(encoding), GRADESCOPE_ALVA).data == after.encode(encoding)


def test_a_decimal_comma_between_commas_is_quoted():
    template = WORKSHEET.replace("100.00", '"100,00"')
    assert fill(sheet(template), GRADESCOPE_ALVA).data == sheet(template, '"87,50"')


def test_a_short_row_is_made_long_enough():
    start = b"Username,Name,Room,Minne\nalva,Alva Sample"
    assert fill(start, Student("alva")).data == start + b",,87.50"


def test_another_maximum_is_reported_or_scaled_to():
    plain, scaled = (
        fill(sheet(WORKSHEET), GRADESCOPE_ALVA, total=150, out_of=200, scale=scale)
        for scale in (False, True)
    )
    assert (plain.data, scaled.data) == (sheet(WORKSHEET), sheet(WORKSHEET, "75.00"))
    assert "is left out" in plain.notes[0] and "--scale" in plain.notes[0]
    with pytest.raises(UserError, match="no maximum"):
        fill(sheet(MOODLE_EXPORT), ALVA, scale=True)


@pytest.mark.parametrize(
    "template",
    [
        "ASSIGNMENT: LAB (REAL),COURSE TOTAL (REAL),USERNAME,Remarks\n{a},,alva,\n",
        "Email address,Username,Lab,Lab feedback\nalva@example.edu,alva,{a},\n",
    ],
)
def test_moved_and_added_columns_are_not_taken_for_the_grade(template):
    assert fill(sheet(template), Student("alva")).data == sheet(template, "87.50")


def test_canvas_gets_its_columns_in_its_own_order():
    data = b"Section,Lab (1),SIS Login ID,ID,Student,Current Score\nA,,alva,4101,Alva Sample,3\n"
    wanted = b"Student,ID,SIS Login ID,Section,Lab (1)\nAlva Sample,4101,alva,A,87.50\n"
    assert fill(data, ALVA).data == wanted


def test_the_column_is_named_or_asked_for():
    data = b"Student,ID,Section,Lab 1 (1),Lab 10 (2)\nAlva Sample,4101,A,,\n"
    assert fill(data, ALVA, column="lab 1").data.endswith(b"A,87.50\n")
    assert fill(data.replace(b"Lab 10", b"Minne"), ALVA).column == "Minne (2)"
    for column in (None, "Lab", "ID"):
        with pytest.raises(UserError, match=r'--column one of "Lab 1 \(1\)", "Lab 10 \(2\)"'):
            fill(data, ALVA, column=column)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no header"),
        (b"who,points\nalva,3\n", "no header"),
        (b"PK\x03\x04", "xlsx"),
        (b"\xff\xfeS", "damaged"),
        (sheet(CANVAS.replace("00417", "1.99901E+11")), "Row 4 .* rounded"),
        (sheet(BRIGHTSPACE, "1,5"), "Row 2 .* more cells"),
    ],
)
def test_an_unusable_file_names_the_cause(data, cause):
    with pytest.raises(UserError, match=cause):
        fill(data, ALVA)


def test_no_mark_that_may_abort_moodles_import_is_written():
    data, options = sheet(MOODLE_EXPORT), {"total": 104.5, "out_of": 110}
    filled = fill(data, GRADESCOPE_ALVA, **options)
    assert filled.data == data and "aborts" in filled.notes[-1]
    for most, cell in ((100, "95.00"), (110, "104.50")):
        filled = fill_in(data, [Grade(GRADESCOPE_ALVA, 104.5, 110)], out_of=most)
        assert filled.data == sheet(MOODLE_EXPORT, cell)
    with pytest.raises(UserError, match="is out of 100"):
        fill_in(sheet(WORKSHEET), [], out_of=110)


@pytest.mark.parametrize(
    "template",
    [
        '"Lab","SCORE"\n""\n"Display ID","ID","Last Name","First Name","grade","Late submission"\n'
        '"alva","alva","Sample","Alva","{a}","On time"\n',
        'Student ID,Name,Quiz [5],Minne [100],* Minne\nalva,"Sample, Alva",4,{a},\n',
        "Användarnamn,Namn (tilltal),Minne,Tenta\nalva,Alva,{a},7\n",
        "Name,Minne\nAlva Sample,{a}\n",
    ],
)
def test_any_table_with_an_id_and_a_column_for_us(template):
    assert fill(sheet(template), Student("Sample, Alva(alva)")).data == sheet(template, "87.50")


@pytest.mark.parametrize("template", [CANVAS, BLACKBOARD, BRIGHTSPACE])
def test_no_mark_above_the_files_maximum_is_written(template):
    filled = fill(sheet(template), Student("alva"), total=104.5, out_of=110)
    assert filled.written == 0 and "104.5 is above the column's maximum of 100" in filled.notes[-1]


@pytest.mark.parametrize(
    "template",
    [
        "Last Name,First Name,Email Address,Minne lab,Quiz\nDate,,,4 Mar 2026,1 Mar 2026\n"
        "Points,,,10,20\nClass average,,,,18\nSample,Alva,alva@example.edu,{a},18\n",
        "Nachname,Vorname,Adresse,Minne\nTermin,,,4.3.2026\nHöchstwert,,,10\n"
        "Sample,Alva,alva@example.edu,{a}\n",
        "Username,Minne\nWeight,3\nMax points,10\nalva,{a}\n",
        "Name,Student ID,Minne\nMax,,10\nAlva Sample,alva,{a}\n",
        "Name,Student ID,Minne\n,,2027-03-04\n,,10\nAlva Sample,alva,{a}\n",
        "Username,Minne Points Grade,End-of-Line Indicator\nOut of,10 points,#\n#alva,{a},#\n",
    ],
)
def test_rows_of_dates_and_maxima_are_no_students(template):
    data = sheet(template)
    assert len(read_roster(data)[0]) == 1
    assert fill(data, Student("alva"), total=15, out_of=15).data == data
    scaled = fill(data, Student("alva"), total=12, out_of=15, scale=True)
    assert scaled.data == sheet(template, "8.00")


@pytest.mark.parametrize(
    "data", [b"Username,Minne\nmax,3\nalva,", b"Name,Username,Minne\nMax Prov,,3\nAlva Prov,alva,"]
)
def test_a_student_named_max_is_no_maximum(data):
    assert len(read_roster(data)[0]) == 2
    assert fill(data, Student("alva")).data == data + b"87.50"


def test_one_who_handed_in_nothing_has_no_hand_in():
    marks = [Grade(ALVA, 1, 100), Grade(Student("cia"), None, 100, is_absent=True)]
    notes = [note for note in fill_in(sheet(CANVAS), marks).notes if "cia" in note]
    assert notes == ["cia has handed in nothing, so no mark was written."]


def test_a_worksheets_maximum_is_found_wherever_it_stands():
    data = b"Maximum Grade,Grade,Full name,Identifier\n10,,Alva Sample,Participant 5501\n"
    assert fill(data, GRADESCOPE_ALVA).data == data


def test_an_id_that_got_a_decimal_point_still_matches():
    data = b"Student ID,Minne\n71004.0,"
    assert fill(data, Student("71004")).data == data + b"87.50"
