"""A workbook is filled on the sheet that the teacher sees, and what it loses is said."""

import io
import tracemalloc
import zipfile

import openpyxl
import pytest

from minne_grader.disk import zipped
from minne_grader.errors import UserError
from minne_grader.lms.gradebook import Grade, fill_in
from minne_grader.lms.model import Student

MARKS = [Grade(Student("alva"), 15, 15), Grade(Student("bo"), 7, 15)]
SHEET = "xl/worksheets/sheet1.xml"


def workbook(*titles):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title in titles or ["Marks"]:
        sheet = book.create_sheet(title)
        for row in (["Login", "Name", "Minne"], ["alva", "Alva Prov"], ["bo", "Bo Prov"]):
            sheet.append(row)
    return book


def saved(book):
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def parts_of(book):
    archive = zipfile.ZipFile(io.BytesIO(saved(book)))
    return {name: archive.read(name) for name in archive.namelist()}


def marks_in(filled):
    book = openpyxl.load_workbook(io.BytesIO(filled.data))
    return {sheet.title: [sheet["C2"].value, sheet["C3"].value] for sheet in book}


@pytest.mark.parametrize("state", ["hidden", "veryHidden", "visible"])
def test_the_sheet_in_sight_is_filled_and_named(state):
    book = workbook("2026", "2027")
    book.active, book["2026"].sheet_state = 1, state
    filled = fill_in(saved(book), MARKS)
    assert marks_in(filled) == {"2026": [None, None], "2027": [15, 7]}
    assert any('sheet "2027"' in note for note in filled.notes)


def test_a_hidden_sheet_is_no_last_resort():
    book = workbook("2026")
    book.active, book["2026"].sheet_state = book.create_sheet("Notes"), "hidden"
    with pytest.raises(UserError, match="Hidden sheets are not read"):
        fill_in(saved(book), MARKS)


def test_a_note_to_the_right_and_a_wide_cell_are_kept():
    book = workbook()
    book.active["F2"] = "ask about this"
    book.active.merge_cells("C3:D3")
    filled = fill_in(saved(book), MARKS)
    assert marks_in(filled) == {"Marks": [15, 7]}
    assert openpyxl.load_workbook(io.BytesIO(filled.data)).active["F2"].value == "ask about this"
    assert not any("formula" in note or "lacks" in note for note in filled.notes)


@pytest.mark.parametrize(
    ("cells", "marks"), [("C2:C3", MARKS), ("C2:C3", MARKS[:1]), ("B2:C2", MARKS)]
)
def test_a_mark_cell_that_is_not_the_students_own_is_refused(cells, marks):
    book = workbook()
    book.active.merge_cells(cells)
    with pytest.raises(UserError, match=f"{cells} .* merged"):
        fill_in(saved(book), marks)


def test_formulas_that_lose_their_values_are_said_and_so_is_the_next_reading():
    book = workbook()
    book.active["A2"] = '=LOWER("ALVA")'
    parts = parts_of(book)
    start, _, rest = parts[SHEET].partition(b'<c r="A2">')
    cell = b'<c r="A2" t="str"><f>LOWER("ALVA")</f><v>alva</v></c>'
    filled = fill_in(zipped(parts | {SHEET: start + cell + rest.partition(b"</c>")[2]}), MARKS)
    assert marks_in(filled) == {"Marks": [15, 7]}
    assert "formulas (1), but not their values" in filled.notes[-1]
    with pytest.raises(UserError, match="Row 2 .* formula without a value"):
        fill_in(filled.data, MARKS)


def test_a_lost_picture_is_said():
    data = zipped(parts_of(workbook()) | {"xl/media/image1.emf": b"\x01"})
    assert "lacks some or all of the workbook's pictures" in fill_in(data, MARKS).notes[-1]


@pytest.mark.parametrize(
    ("rows", "after", "cause"),
    [
        (b"<row>" + b"<c/>" * 3_000_000 + b"</row>", b"", "more than about 500,000 cells"),
        (b"<row>" + b"<c/>" * 20_000 + b"</row>", b"", "a row of more than"),
        (b'<row r="99999999"><c/></row>', b"", "50,000 rows"),
        (b"".join(b'<row><c r="XFD%d"/></row>' % n for n in range(4, 99)), b"", "500,000 cells"),
        (b"", b'<mergeCells><mergeCell ref="D9:XFD999999"/></mergeCells>', "merged"),
    ],
    ids=["cells", "wide", "far down", "far right", "merged"],
)
def test_a_workbook_past_a_limit_is_refused_in_little_memory(rows, after, cause):
    parts = parts_of(workbook())
    parts[SHEET] = parts[SHEET].replace(b"</sheetData>", rows + b"</sheetData>" + after)
    data = zipped(parts)
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=cause):
            fill_in(data, MARKS)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 100_000_000
