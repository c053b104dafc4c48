"""Refuse a workbook that is too large, before openpyxl has spent time and memory on it."""

import re
import zipfile
from collections.abc import Sequence
from typing import Any, NoReturn

from openpyxl.utils import range_boundaries

from minne_grader.errors import UserError
from minne_grader.limits import MB

MAX_UNPACKED = 50 * MB
MAX_CELLS = 500_000
MAX_ROWS = 50_000
MAX_COLUMNS = 16_384  # Excel's own
MAX_ELEMENTS = 2 * MAX_CELLS  # of XML: a cell and its value

ROW_END = re.compile(rb"</(?:\w+:)?row>")
CELL = re.compile(rb"<(?:\w+:)?c[\s/>]")
# openpyxl makes a cell for each one in such a range.
RANGE = re.compile(rb"<(?:\w+:)?(?:mergeCell|hyperlink)\s[^<>]*?ref\s*=\s*[\"']([^\"'<>]+)")


def check_packed(archive: zipfile.ZipFile) -> None:
    """Counts in the raw bytes, since openpyxl reads a whole row before it gives any of it."""
    if sum(info.file_size for info in archive.infolist()) > MAX_UNPACKED:
        _refuse(f"is larger than {MAX_UNPACKED // MB} MB when unpacked")
    elements = cells = spanned = 0
    for info in archive.infolist():
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile  # Python unpacks those in one piece, however large
        with archive.open(info) as member:
            xml = member.read(info.file_size + 1).replace(b"\0", b"")  # UTF-16 too
        if not re.match(rb"[\s\x80-\xff]*<", xml):  # a picture
            continue
        elements += xml.count(b"<") - xml.count(b"</")
        if elements > MAX_ELEMENTS:
            _refuse(f"has more than about {MAX_CELLS:,} cells")
        widths = [len(CELL.findall(row)) for row in ROW_END.split(xml, MAX_ROWS)]
        cells += sum(widths)
        if len(widths) > MAX_ROWS:
            _refuse(f"has more than {MAX_ROWS:,} rows")
        if max(widths) > MAX_COLUMNS and b"sheetData" in xml:
            _refuse(f"has a row of more than {MAX_COLUMNS:,} cells")
        if cells > MAX_CELLS:
            _refuse(f"has more than {MAX_CELLS:,} cells")
        spanned += sum(_area(found.decode()) for found in RANGE.findall(xml))
        if spanned > MAX_CELLS:
            _refuse(f"has more than {MAX_CELLS:,} merged or linked cells")


def _area(cells: str) -> int:
    left, top, right, bottom = range_boundaries(cells)
    width = (right or MAX_COLUMNS) - (left or 1) + 1
    height = (bottom or MAX_ROWS) - (top or 1) + 1
    return abs(width * height)


class Allowance:
    """Counts what the bytes do not show: the gaps between cells, and texts that many share."""

    def __init__(self) -> None:
        self.rows = self.cells = self.characters = 0

    def take(self, row: Sequence[Any]) -> None:
        self.rows += 1
        self.cells += len(row)
        self.characters += sum(len(cell.value) for cell in row if isinstance(cell.value, str))
        if self.rows > MAX_ROWS:
            _refuse(f"has more than {MAX_ROWS:,} rows")
        if self.cells > MAX_CELLS:
            _refuse(f"has more than {MAX_CELLS:,} cells")
        if self.characters > MAX_UNPACKED:
            _refuse(f"has more than {MAX_UNPACKED // MB} MB of text")


def _refuse(why: str) -> NoReturn:
    raise UserError(f"The workbook {why}. Save the sheet with the students alone, or as CSV.")
