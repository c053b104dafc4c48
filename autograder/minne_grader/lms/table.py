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
    def __init__(self, data: bytes) -> None:
        from clevercsv import Detector  # slow to import

        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise UserError(
                "The gradebook is a workbook (.xlsx, .xls or .ods) or a zip; "
                "export it from the LMS as CSV."
            )
        found = decoded(data)
        self.encoding, self.bom = found.codec, "\ufeff" * found.has_bom
        dialect = Detector().detect(found.text[:SAMPLE], delimiters=list(",;\t"))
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

    def set(self, row: Row, column: int, value: str) -> None:
        row.raw += [""] * (column + 1 - len(row.raw))  # Excel drops empty cells at the end
        quoted = '"' in row.raw[column] or set(value) & {self.separator, *'"\r\n'}
        row.raw[column] = '"' + value.replace('"', '""') + '"' if quoted else value

    def with_commas(self, first: Row) -> None:
        """Make it a comma-separated UTF-8 file that starts at `first`."""
        self.separator, self.encoding, self.bom = ",", "utf-8", ""
        del self.rows[: self.rows.index(first)]
        for row in self.rows:
            for column, value in enumerate(row.cells()):
                if "," in value or '"' in value:
                    self.set(row, column, value)

    def to_bytes(self) -> bytes:
        text = "".join(self.separator.join(row.raw) + row.end for row in self.rows)
        return (self.bom + text).encode(self.encoding, "xmlcharrefreplace")  # comments are HTML
