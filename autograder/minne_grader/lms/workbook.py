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
from minne_grader.limits import MB
from minne_grader.lms.table import Row, Table, number

MAX_UNPACKED = 50 * MB
MAX_CELLS = 2_000_000


class Worksheet(Table):
    is_workbook = True

    def __init__(self, data: bytes, sheet: Any) -> None:
        self.data, self.title = data, sheet.title
        self.separator, self.encoding = ",", "utf-8"
        self.changes: dict[tuple[int, int], str] = {}
        self.rows, cells = [], 0
        sheet.reset_dimensions()  # some programs state a wrong size
        for row in sheet.iter_rows():
            self.rows.append(Row(['"' + _text(cell).replace('"', '""') + '"' for cell in row], ""))
            if (cells := cells + len(row) + 1) > MAX_CELLS:
                raise UserError(f"The workbook has a sheet of more than {MAX_CELLS:,} cells.")
        self.numbers = {id(row): at for at, row in enumerate(self.rows, 1)}

    def set(self, row: Row, column: int, value: str) -> None:
        super().set(row, column, value)
        self.changes[self.numbers[id(row)], column + 1] = value

    def to_bytes(self) -> bytes:
        book = _load(self.data)
        for place, value in self.changes.items():
            cell = book[self.title].cell(*place)
            if (mark := number(value)) is None:
                _put_text(cell, value)
            else:
                cell.value = mark
        return _saved(book)


def worksheets(data: bytes) -> list[Table]:
    try:
        if sum(i.file_size for i in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED:
            raise UserError(f"The workbook is larger than {MAX_UNPACKED // MB} MB when unpacked.")
        book = _load(data, read_only=True, data_only=True)
        return [Worksheet(data, sheet) for sheet in book.worksheets]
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


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, int | float) and value == int(value):
        # An id such as 00417 may be a number that is shown with its zeros.
        return f"{int(value)}".zfill(len(re.sub(r"^(?!0+$).*", "", cell.number_format)))
    return "" if value is None else str(value)
