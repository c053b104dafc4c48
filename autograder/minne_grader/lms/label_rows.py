"""The rows under a gradebook's header that hold dates and maxima, and no student."""

import re
from dataclasses import dataclass

from minne_grader.lms.table import Row, number

MAXIMUM = re.compile(
    r"(?i)max\.|max(im\w+|\.?\W*(points?|pts|marks?|score|grade|poäng|betyg|punkte))\b.*"
    r"|(total |possible )?(points|pts|marks|poäng|punkte)( possible| available)?|out of|possible"
)
NO_MAXIMUM = re.compile(
    r"(?i)(due )?date|due|deadline|datum|weight(ing)?|vikt|category|(class )?(average|mean)|medel"
)


@dataclass(frozen=True)
class LabelRow:
    row: Row
    gives_maxima: bool | None  # None where its label is in words that we do not know


def label_rows(
    rows: list[Row], ids: list[int], names: list[int], grades: list[int]
) -> list[LabelRow]:
    """Those that come before the first student. The other arguments are columns."""
    found = []
    for row in rows:
        if (labelled := _as_label_row(row, ids, names, grades)) is None:
            break
        found.append(labelled)
    return found


def _as_label_row(row: Row, ids: list[int], names: list[int], grades: list[int]) -> LabelRow | None:
    own = {*ids, *names}
    filled = [at for at in own if row[at]]
    if len(filled) > 1:
        return None
    # With no name and no id, any label stands in another column.
    label = row[filled[0]] if filled else next(filter(None, row.cells()))
    label = label.strip("#:() ")
    if MAXIMUM.fullmatch(label):
        return LabelRow(row, True)
    if NO_MAXIMUM.fullmatch(label):
        return LabelRow(row, False)
    if not filled:  # or a student whom only a column of another title knows
        return LabelRow(row, None) if any(row[at] for at in grades) else None
    if not any(re.search(r"\d", cell) for at, cell in enumerate(row.cells()) if at not in own):
        return None
    # Max is a name too, and max a login.
    if label in ("Max", "MAX") and (len(own) > 1 or filled[0] in ids):
        return LabelRow(row, True)
    # In any language, a student has an id or both names.
    if ids and len(names) > 1 and filled[0] in names:
        return LabelRow(row, None)
    return None


def maximum_in(rows: list[LabelRow], column: int) -> float | None:
    for labelled in (one for one in rows if one.gives_maxima):
        if found := re.fullmatch(r"\D*?(\d[\d.,]*)\D*", labelled.row[column]):  # or "10 points"
            return number(found[1])
    # A row of plain numbers is that of the maxima, if it is the only one.
    cells = [one.row[column] for one in rows if one.gives_maxima is None]
    numbers = [cell for cell in cells if re.fullmatch(r"\d{1,4}([.,]\d+)?", cell)]
    return number(numbers[0]) if len(numbers) == 1 else None
