"""Where each LMS's gradebook keeps its students, their ids and their grades."""

import re
from dataclasses import dataclass

from minne_grader.errors import UserError
from minne_grader.lms.table import Row, Table

ID_HEADERS = {
    "login": ("sis login id", "username"),
    "school": ("sis user id", "student id", "orgdefinedid", "org defined id", "id number"),
    "email": ("email", "email address"),
}
NAME_HEADERS = ("student", "full name", "first name", "last name", "surname")
PARTICIPANT = re.compile(r"(\D+?)\s*(\d+)")


@dataclass(frozen=True)
class Column:
    index: int
    title: str  # the header without what the LMS adds to it
    maximum: float | None = None


@dataclass(frozen=True)
class Sheet:
    lms: str
    header: Row
    rows: list[Row]  # the students only
    ids: dict[str, int]  # kind of id -> its column
    names: list[int]
    columns: list[Column]  # those that can take a grade

    def id(self, row: Row, kind: str) -> str:
        cell = row[self.ids[kind]].removeprefix("#").casefold()
        return re.sub(r"^\D+", "", cell) if kind == "Moodle" else cell

    def name(self, row: Row) -> str:
        return " ".join(row[column] for column in self.names).strip()


def read_sheet(data: bytes) -> tuple[Table, Sheet]:
    for separator in ",;\t":
        table = Table(data, separator)
        rows = [row for row in table.rows if any(row.cells())]
        for at, header in enumerate(rows[:10]):  # past a title or a sep= line
            if sum(map(bool, header.cells())) < 2:
                continue
            for layout in (_canvas, _brightspace, _blackboard, _worksheet, _moodle_export):
                if sheet := layout(header, rows[at + 1 :]):
                    _check_intact(table, sheet)
                    return table, sheet
    raise UserError(
        "The gradebook has no header that Canvas, Moodle, Blackboard or Brightspace writes, "
        "or is damaged; export it from the LMS as CSV, with its id columns."
    )


def number(text: str) -> float | None:
    """Read 87.5, 87,5 or 1,000.00: the last mark is the decimal one."""
    digits = re.sub(r"\s|[.,](?=.*[.,])", "", text).replace(",", ".")
    return float(digits) if re.fullmatch(r"-?\d*\.?\d+", digits) else None


def _check_intact(table: Table, sheet: Sheet) -> None:
    for row in sheet.rows:
        problem = ""
        if any(row.cells()[len(sheet.header.raw) :]):
            problem = "has more cells than the header"
        elif any(cell.startswith('"') and cell.count('"') % 2 for cell in row.raw):
            problem = "has a quote that is never closed"
        for column in sheet.ids.values():
            if re.fullmatch(r"\d([.,]\d+)?E\+\d+", row[column]):
                problem = f"has an id that a spreadsheet rounded to {row[column]}"
        if problem:
            place = table.rows.index(row) + 1
            raise UserError(f"Row {place} of the gradebook {problem}; export it again.")


def _find(header: Row, *titles: str) -> list[int]:
    cells = ["".join(cell.casefold().split()) for cell in header.cells()]
    wanted = [title.replace(" ", "") for title in titles]
    return [cells.index(title) for title in wanted if title in cells]


def _ids(header: Row, rows: list[Row]) -> dict[str, int]:
    ids = {kind: at[0] for kind, titles in ID_HEADERS.items() if (at := _find(header, *titles))}
    for column in set(range(len(header.raw))) - set(ids.values()):
        if rows and all(re.fullmatch(r"\S+@\S+", row[column]) for row in rows):
            ids.setdefault("email", column)  # under a translated header
    return ids


def _titled(header: Row, pattern: str) -> list[tuple[int, re.Match[str]]]:
    matches = (re.fullmatch(pattern, cell, re.IGNORECASE) for cell in header.cells())
    return [(at, match) for at, match in enumerate(matches) if match]


def _canvas(header: Row, rows: list[Row]) -> Sheet | None:
    id_at, section = _find(header, "id"), _find(header, "section")
    names = _find(header, *NAME_HEADERS)
    if not (id_at and section and names):
        return None
    points = next((row for row in rows if "points possible" in row[min(names)].lower()), None)
    students = [
        row
        for row in rows
        if row[id_at[0]] and ", ".join(row[at] for at in sorted(names)) != "Student, Test"
    ]
    ids = {"Canvas": id_at[0], **_ids(header, students)}
    # An export numbers its assignments; a file made by hand lists them after the section.
    graded = _titled(header, r"(.+) \(\d+\)") or [
        (at, match)
        for at, match in _titled(header, r"(?!.*(?:Current|Final) (?:Score|Points|Grade))(.+)")
        if at > max(*section, *names, *ids.values()) and not (points and "read only" in points[at])
    ]
    columns = [Column(at, m[1], number(points[at]) if points else None) for at, m in graded]
    return Sheet("Canvas", header, students, ids, names, columns)


def _brightspace(header: Row, rows: list[Row]) -> Sheet | None:
    graded = _titled(header, r"(.+) Points Grade(?: <.*?(?:Max ?Points: ?([\d.,]+).*)?>)?")
    if not ((graded or _find(header, "end-of-line indicator")) and (ids := _ids(header, rows))):
        return None
    columns = [Column(at, match[1], number(match[2] or "")) for at, match in graded]
    return Sheet("Brightspace", header, rows, ids, _find(header, *NAME_HEADERS), columns)


def _blackboard(header: Row, rows: list[Row]) -> Sheet | None:
    graded = _titled(header, r"(.+?)\s*(?:\[([^\[\]]*)\])?\s*\|\d+")
    if not graded or (not _find(header, "username") and graded[0][0] < 3):
        return None
    columns = []
    for at, match in graded:
        bracket = re.sub(r"(?<=\d)[.,\s](?=\d{3}\b)", "", match[2] or "")  # 1,000 points
        points = re.search(r"\d[\d.,]*", bracket)
        if "up to" not in bracket.lower() and match[1].lower() not in ("total", "weighted total"):
            columns.append(Column(at, match[1], number(points[0]) if points else None))
    ids, names = _ids(header, rows), _find(header, *NAME_HEADERS)
    if "login" not in ids:  # translated, so go by the order: last name, first name, username
        ids, names = {**ids, "login": 2}, [1, 0]
    return Sheet("Blackboard", header, rows, ids, names, columns)


def _worksheet(header: Row, rows: list[Row]) -> Sheet | None:
    """Moodle's offline grading worksheet, in any language."""
    id_at = (_find(header, "identifier") or [0])[0]
    students = [row for row in rows if PARTICIPANT.fullmatch(row[id_at])]
    if not students or not header[id_at] or PARTICIPANT.fullmatch(header[id_at]):
        return None
    maxima = {
        at: number(students[0][at])
        for at in range(len(header.raw))
        if all(number(row[at]) == number(students[0][at]) for row in students)
    }
    names = _find(header, "full name")
    if _find(header, "identifier") and (grade := _find(header, "grade")):
        maximum = maxima.get((_find(header, "maximum grade") or [-1])[0])
        columns = [] if _find(header, "scale") else [Column(grade[0], header[grade[0]], maximum)]
    else:
        # The grade comes just before the maximum, which is the same in every row.
        columns = [
            Column(at - 1, header[at - 1], maximum)
            for at, maximum in maxima.items()
            if at > 1
            and maximum
            and all(number(row[at - 1] or "0") is not None for row in students)
        ]
        # The name comes second, unless marking is blind.
        names = names or [1]
        if not columns or len(header.raw) < 5 or _find(header, *NAME_HEADERS[2:], "username"):
            return None
    ids = {"Moodle": id_at, **_ids(header, students)}
    return Sheet("Moodle", header, students, ids, names, columns)


def _moodle_export(header: Row, rows: list[Row]) -> Sheet | None:
    ids, names = _ids(header, rows), _find(header, *NAME_HEADERS)
    graded = _titled(header, r"[^:]+: (.+) \([^()]+\)")
    if not ids or not (graded or _find(header, "email address", "id number")):
        return None
    if _find(header, "identifier"):
        raise UserError("The Moodle worksheet has no participants or no grades; export it again.")
    if graded and not names and min(graded[0][0], *ids.values()) > 1:
        names = [0, 1]  # translated
    others = "institution|department|group|last downloaded.*|.* total( .*)?"
    no_points = rf"{others}|.*(feedback|\((feedback|percentage|letter)\))"
    columns = [
        Column(at, match[1])
        for at, match in graded or _titled(header, "(.+)")
        if at not in (*ids.values(), *names) and not re.fullmatch(no_points, match[0].lower())
    ]
    return Sheet("Moodle", header, rows, ids, names, columns)
