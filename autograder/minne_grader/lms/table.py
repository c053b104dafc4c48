"""A CSV file that is written back byte for byte, but for the cells that were set."""

import re
from dataclasses import dataclass

from minne_grader.errors import UserError
from minne_lab.notebooks.text import decoded

SAMPLE = 30_000  # characters that the separator is told from


@dataclass
class Row:
    raw: list[str]  # the cells as the file spells them, with their quotes
    end: str

    def __getitem__(self, column: int) -> str:
        cell = self.raw[column].strip() if column < len(self.raw) else ""
        if len(cell) > 1 and cell[0] == cell[-1] == '"':
            return cell[1:-1].replace('""', '"').strip()
        return cell

    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.raw))]


class Table:
    title = ""  # of a workbook's sheet
    blank_formulas: frozenset[tuple[int, int]] = frozenset()  # rows and columns, counted from 0

    def __init__(self, data: bytes) -> None:
        from clevercsv import Detector  # slow to import

        found = decoded(data)
        self.encoding, self.bom = found.codec, "\ufeff" * found.has_bom
        dialect = Detector().detect(found.text[:SAMPLE].replace("\0", ""), delimiters=list(",;\t"))
        self.separator = separator = (dialect and dialect.delimiter) or ","
        self.rows: list[Row] = []
        # The csv module forgets which cells were quoted, and how each line ended.
        cell = rf'((?: *"[^"]*(?:""[^"]*)*")?[^{separator}\r\n]*)({separator}|\r*\n|\r|\Z)'
        raw: list[str] = []
        for spelling, end in re.findall(cell, found.text):
            raw.append(spelling)
            if end != separator:
                self.rows.append(Row(raw, end))
                raw = []

    @property
    def is_workbook(self) -> bool:
        return bool(self.title)

    @property
    def is_unicode(self) -> bool:
        return self.encoding.startswith("utf")

    def set(self, row: Row, column: int, value: str) -> None:
        row.raw += [""] * (column + 1 - len(row.raw))  # Excel drops empty cells at the end
        quoted = '"' in row.raw[column] or set(value) & {self.separator, *'"\r\n'}
        row.raw[column] = '"' + value.replace('"', '""') + '"' if quoted else value

    def to_bytes(self) -> bytes:
        text = "".join(self.separator.join(row.raw) + row.end for row in self.rows)
        return (self.bom + text).encode(self.encoding, "xmlcharrefreplace")  # comments are HTML

    def losses(self, copy: bytes) -> list[str]:
        """A note on each thing that the file has and its filled copy lacks."""
        return []


def tables(data: bytes) -> list[Table]:
    """A text file's one table, or a workbook's visible sheets, the open one first."""
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UserError("It is an old .xls, or has a password. Save it as .xlsx or CSV.")
    if not data.startswith(b"PK\x03\x04"):
        return [Table(data)]
    from minne_grader.lms.workbook import worksheets  # openpyxl is slow to import

    return worksheets(data)


def number(text: str) -> float | None:
    """Read 87.5, 87,5 or 1,000.00: the last mark is the decimal one."""
    digits = re.sub(r"\s|[.,](?=.*[.,])", "", text).replace(",", ".")
    return float(digits) if re.fullmatch(r"-?\d*\.?\d+", digits) else None
