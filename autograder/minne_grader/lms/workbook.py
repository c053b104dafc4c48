"""An .xlsx file's sheets as tables. A filled copy keeps the other cells, formulas and formats."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Sequence
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment

from minne_grader.errors import UserError
from minne_grader.lms.table import Row, Table, number
from minne_grader.lms.workbook_limits import Allowance, check_packed

# What openpyxl may not write again, by the start of its parts' names.
FRAGILE = {
    "xl/charts/": "charts",
    "xl/media/": "pictures",
    "xl/drawings/drawing": "drawings",
    "xl/threadedComments/": "threads of comments",
    "xl/slicers/": "slicers",
    "xl/embeddings/": "embedded files",
}


class Worksheet(Table):
    def __init__(self, data: bytes, sheet: Any, formulas: Any, allowance: Allowance) -> None:
        """`sheet` has the values, and `formulas` is the same sheet with what gives them."""
        self.data, self.title = data, sheet.title
        self.separator, self.encoding = ",", "utf-8"
        self.changes: dict[tuple[int, int], str] = {}
        self.formulas = 0  # in all sheets of the filled copy
        self.rows, blank = [], set()
        sheet.reset_dimensions()  # some programs state a wrong size
        formulas.reset_dimensions()
        for at, (row, written) in enumerate(zip(sheet.rows, formulas.rows, strict=True)):
            allowance.take(row)
            self.rows.append(Row([_quoted(cell) for cell in row], ""))
            for column, cell in enumerate(written):
                if cell.data_type == "f" and _is_without_value(row[column]):
                    blank.add((at, column))
        self.blank_formulas = frozenset(blank)
        self.numbers = {id(row): at for at, row in enumerate(self.rows, 1)}

    def set(self, row: Row, column: int, value: str) -> None:
        super().set(row, column, value)
        self.changes[self.numbers[id(row)], column + 1] = value

    def to_bytes(self) -> bytes:
        book = _load(self.data, rich_text=True, keep_vba="xl/vbaProject.bin" in _parts(self.data))
        sheet = book[self.title]
        for place, value in self.changes.items():
            cell = sheet.cell(*place)
            _refuse_if_merged(sheet, cell)
            if (mark := number(value)) is None:
                _put_text(cell, value)
            else:
                cell.value = mark
        self.formulas = sum(map(_count_formulas, book.worksheets))
        return _saved(book)

    def losses(self, copy: bytes) -> list[str]:
        notes = []
        if self.formulas:
            notes.append(
                f"The copy keeps the workbook's formulas ({self.formulas}), but not their values. "
                "Open it in a spreadsheet program and save it, before you upload it or use it here."
            )
        before, after = _parts(self.data), _parts(copy)
        lost = [
            what
            for start, what in FRAGILE.items()
            if sum(n.startswith(start) for n in after) < sum(n.startswith(start) for n in before)
        ]
        if lost:
            notes.append(f"The copy lacks some or all of the workbook's {' and '.join(lost)}.")
        return notes


def _refuse_if_merged(sheet: Any, cell: Any) -> None:
    """A cell that only spreads to the right is still the student's own."""
    for merged in sheet.merged_cells.ranges:
        is_own = merged.min_row == merged.max_row and merged.min_col == cell.column
        if not is_own and cell.coordinate in merged:
            raise UserError(
                f'The cells {merged.coord} of the sheet "{sheet.title}" are merged, and each '
                "student needs a cell of their own. Unmerge them, and export again."
            )


def _count_formulas(sheet: Any) -> int:
    # Its public ways through a sheet would make every empty cell.
    return sum(cell.data_type == "f" for cell in sheet._cells.values())


def _parts(data: bytes) -> list[str]:
    return zipfile.ZipFile(io.BytesIO(data)).namelist()


def worksheets(data: bytes) -> list[Table]:
    try:
        check_packed(zipfile.ZipFile(io.BytesIO(data)))
        book, formulas = _load(data, read_only=True, data_only=True), _load(data, read_only=True)
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        if not visible:
            raise UserError("All sheets of the workbook are hidden. Unhide the one to use.")
        visible.sort(key=lambda sheet: sheet is not book.active)
        allowance = Allowance()
        return [Worksheet(data, sheet, formulas[sheet.title], allowance) for sheet in visible]
    except UserError:
        raise
    except Exception:  # openpyxl raises many kinds on other files
        raise UserError("It is a zip, an .ods or a damaged workbook. Use .xlsx or CSV.") from None


def new_workbook(rows: Iterable[Sequence[str]], widths: Sequence[int]) -> bytes:
    book: Any = openpyxl.Workbook()
    for at, row in enumerate(rows, 1):
        for column, (value, width) in enumerate(zip(row, widths, strict=True), 1):
            cell = book.active.cell(at, column)
            _put_text(cell, value)
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            book.active.column_dimensions[cell.column_letter].width = width
    return _saved(book)


def _load(data: bytes, **options: bool) -> Any:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles that it does not know
        return openpyxl.load_workbook(io.BytesIO(data), **options)


def _saved(book: Any) -> bytes:
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _put_text(cell: Any, text: str) -> None:
    if text:
        cell.value = ILLEGAL_CHARACTERS_RE.sub("", text)
        cell.data_type = "s"  # or a text that starts with = would be a formula


def _is_without_value(cell: Any) -> bool:
    """A formula that gave an empty text has the type of a text."""
    return cell.value is None and cell.data_type == "n"


def _quoted(cell: Any) -> str:
    return "" if cell.value is None else '"' + _text(cell).replace('"', '""') + '"'


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and value == int(value):
        # An id such as 00417 may be a number that is shown with its zeros.
        return f"{int(value)}".zfill(len(re.sub(r"^(?!0+$).*", "", cell.number_format)))
    return str(value)
