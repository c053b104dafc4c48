"""Where each LMS's gradebook keeps its students, their ids and their grades."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import dropwhile, product
from typing import Literal

from minne_grader.errors import UserError
from minne_grader.lms.label_rows import label_rows, maximum_in
from minne_grader.lms.model import Person
from minne_grader.lms.table import Row, Table, number, tables

ID_HEADERS = {
    "Canvas": ("canvas_user_id",),  # in its list of groups
    "login": ("sis login id", "username", "login", "login id", "login_id"),
    "school": ("sis user id", "student id", "orgdefinedid", "org defined id", "id number"),
    "email": ("email", "email address"),
}
NAME_HEADERS = ("student", "full name", "first name", "last name", "surname")
PLAIN_NAME_HEADERS = (*NAME_HEADERS, "name", "namn", "förnamn", "vorname")
ANY_ID = (
    r"(.*[ _.-])?(\w*id|number|\w*nummer|nr|no|login|user ?name|användarnamn|e-?mail|e-?post)\.?"
)
ANY_NAME = r"(?!.*(?:user|användar|group|grupp|team|file))(.*(name|namn|navn|naam|nimi)|students?)"
ANY_NAME += r"(?: ?\(\D*\))?"  # as in Full name (official)
NO_PERSONS = r"(?i)group|grupp|team|pair|section|course|phone|telefon|^(no|nr)\.?$"
OURS = re.compile(r"(?i)(?<![^\W\d_])minne(s?lab\w*)?(?![^\W\d_])")
ANY_LMS = "your LMS"
PARTICIPANT = re.compile(r"(\D+?)\s*(\d+)")
WORKSHEET_HEADERS = (
    "grade can be changed",
    "last modified (submission)",
    "last modified (grade)",
    "feedback comments",
)
TOTAL = r"\b(total\w*|totaal|summa|gesamt|summe|yhteensä)\b"
FEEDBACK = r"(?i)feedback|återkoppling|tilbakemelding|palaute"
NO_POINTS = r"(?i)percent|pro[csz]ent|letter|bokstav"

Takes = Literal["points", "passed", "words", "nothing"]


@dataclass(frozen=True)
class Column:
    index: int
    title: str  # the header without what the LMS adds to it
    maximum: float | None = None
    takes: Takes = "points"
    options: tuple[str, ...] = ()  # its scale, where the file lists one
    comment: int | None = None  # the column of the comment that goes with it


@dataclass(frozen=True)
class Sheet:
    lms: str
    header: Row
    rows: list[Row]  # the students only
    ids: dict[str, int]  # kind of id -> its column
    names: list[int]
    columns: list[Column]  # the grade items
    # Only a Moodle worksheet has these columns:
    changeable: int | None = None
    handed_in: int | None = None
    marked: int | None = None
    title: str = ""  # of a workbook's sheet
    is_unicode: bool = True
    spare: tuple[Column, ...] = ()  # in a plain table, those that are filled only if they are named

    @property
    def nameable(self) -> list[Column]:
        return [*self.columns, *self.spare]

    @property
    def people(self) -> list[Person]:
        return [self._person(row) for row in self.rows]

    def _person(self, row: Row) -> Person:
        ids = {kind: as_id(row[at]) for kind, at in self.ids.items()}
        blind_name = ""
        if participant := PARTICIPANT.fullmatch(ids.get("Moodle", "")):
            blind_name, ids["Moodle"] = participant.groups()
        name = " ".join(filter(None, (row[column] for column in self.names)))
        ids = {kind: id for kind, id in ids.items() if id}
        is_unsure = not (self.is_unicode or "".join([name, *ids.values()]).isascii())
        return Person(ids, name, blind_name=blind_name, may_be_garbled=is_unsure)


def as_id(cell: str) -> str:
    """Without Brightspace's #, and the .0 that a whole number may have got."""
    return unicodedata.normalize("NFC", re.sub(r"^(\d+)\.0$", r"\1", cell.removeprefix("#")))


class NoHeader(UserError):
    pass


Layout = Callable[[Row, list[Row]], Sheet | None]


def read_sheet(data: bytes, needs_ids: bool = True) -> tuple[Table, Sheet]:
    """A roster needs no header for an id, if it has one for the name."""
    found = tables(data)
    tiers: list[list[Layout]] = [[_canvas, _brightspace, _blackboard, _worksheet, _moodle_export]]
    tiers.append([_any_table])
    if not needs_ids:
        tiers.append([_names_only])
    for table, layouts in product(found, tiers):
        rows = [row for row in table.rows if any(row.cells())]
        # Past a title or a sep= line.
        for (at, header), layout in product(enumerate(rows[:10]), layouts):
            if sum(map(bool, header.cells())) > 1 and (sheet := layout(header, rows[at + 1 :])):
                sheet = _without_label_rows(sheet, layout)
                _check_intact(table, sheet)
                return table, replace(sheet, title=table.title, is_unicode=table.is_unicode)
    hidden = " Hidden sheets are not read." if found[0].is_workbook else ""
    raise NoHeader(
        "The gradebook has no header for an id, such as Username or Student ID, or is damaged; "
        f"export it from the LMS as CSV, with its id columns.{hidden}"
    )


def _without_label_rows(sheet: Sheet, layout: Layout) -> Sheet:
    grades = [column.index for column in sheet.columns]
    labels = label_rows(sheet.rows, list(sheet.ids.values()), sheet.names, grades)
    if not labels:
        return sheet
    students = sheet.rows[len(labels) :]
    sheet = layout(sheet.header, students) or replace(sheet, rows=students)

    def with_maximum(column: Column) -> Column:
        return replace(column, maximum=maximum_in(labels, column.index) or column.maximum)

    sheet = replace(sheet, spare=tuple(map(with_maximum, sheet.spare)))
    columns = list(map(with_maximum, sheet.columns))
    # Google Classroom has Moodle's headers, and Moodle has no such rows.
    return replace(sheet, columns=columns, lms=ANY_LMS if sheet.lms == "Moodle" else sheet.lms)


def _check_intact(table: Table, sheet: Sheet) -> None:
    telling = list(sheet.ids.values()) or sheet.names
    for at, column in sorted(table.blank_formulas):
        if column in telling and not any(table.rows[at][other] for other in telling):
            raise UserError(
                f'Row {at + 1} of the sheet "{table.title}" has a formula without a value for its '
                "student. Open the workbook in a spreadsheet program, and save it."
            )
    for row in sheet.rows:
        problem = ""
        # In a text file, a separator too many may have moved the cells.
        if any(row.cells()[len(sheet.header.raw) :]) and not table.is_workbook:
            problem = "has more cells than the header, which needs a title for each column"
        elif any(cell.startswith('"') and cell.count('"') % 2 for cell in row.raw):
            problem = "has a quote that is never closed"
        for column in sheet.ids.values():
            if re.fullmatch(r"\d([.,]\d+)?E\+\d+", row[column]):
                problem = f"has an id that a spreadsheet rounded to {row[column]}"
        if problem:
            place = table.rows.index(row) + 1
            raise UserError(f"Row {place} of the gradebook {problem}; export it again.")


def _plain(title: str) -> str:
    """East Asian headers have wide brackets and colons, which include their space."""
    narrow = re.sub(r"\s*（", " (", re.sub(r"：\s*", ": ", title))
    return narrow.translate(str.maketrans("）［］\u3000", ")[] ")).strip()


def _find(header: Row, *titles: str) -> list[int]:
    cells = ["".join(_plain(cell).casefold().split()) for cell in header.cells()]
    wanted = [title.replace(" ", "") for title in titles]
    return [cells.index(title) for title in wanted if title in cells]


def _ids(header: Row, rows: list[Row]) -> dict[str, int]:
    ids = {kind: at[0] for kind, titles in ID_HEADERS.items() if (at := _find(header, *titles))}
    for column in set(range(len(header.raw))) - set(ids.values()):
        cells = list(dropwhile(lambda cell: not cell, (row[column] for row in rows)))
        is_filled = len(cells) > max(0, len(rows) - 5)  # but for rows of dates and maxima
        if is_filled and all(re.fullmatch(r"\S+@\S+", cell) for cell in cells):
            ids.setdefault("email", column)  # under a translated header
    return ids


def _titled(header: Row, pattern: str) -> list[tuple[int, re.Match[str]]]:
    matches = (re.fullmatch(pattern, _plain(cell), re.IGNORECASE) for cell in header.cells())
    return [(at, match) for at, match in enumerate(matches) if match]


def _canvas(header: Row, rows: list[Row]) -> Sheet | None:
    id_at, section = _find(header, "id"), _find(header, "section")
    names = _find(header, *NAME_HEADERS)
    if not (id_at and section and names) or _find(header, "display id"):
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
    maxima = {at: number(points[at]) if points else None for at, _ in graded}
    # With no points to give, it can only be complete or incomplete.
    columns = [
        Column(at, m[1], maxima[at], "passed" if maxima[at] == 0 else "points") for at, m in graded
    ]
    return Sheet("Canvas", header, students, ids, names, columns)


def _brightspace(header: Row, rows: list[Row]) -> Sheet | None:
    graded = _titled(
        header,
        r"(.+) (Points Grade|Text Grade|Grade Symbol|Scheme Symbol)"
        r"(?: <(.*?)(?:Max ?Points: ?([\d.,]+).*)?>)?",
    )
    if not ((graded or _find(header, "end-of-line indicator")) and (ids := _ids(header, rows))):
        return None
    columns = []
    for at, match in graded:
        takes: Takes = "passed" if re.match(r"(?i)pass\W?fail", match[3] or "") else "points"
        takes = takes if match[2].lower() == "points grade" else "words"
        columns.append(Column(at, match[1], number(match[4] or ""), takes))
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
            takes: Takes = "passed" if "incomplete" in bracket.lower() else "points"
            # Its comment is among the next columns, before those of the next item.
            end = min((other for other, _ in graded if other > at), default=len(header.raw))
            said = (c for c in range(at, end) if header[c].lower() == "feedback to learner")
            maximum = number(points[0]) if points else None
            columns.append(Column(at, match[1], maximum, takes, comment=next(said, None)))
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
    # The grade comes just before its maximum or its scale, which is the same in every row.
    limits = {}
    for at in range(2, len(header.raw)):
        if _plain(header[at - 1]).endswith(")"):  # a date, after which comes what people wrote
            continue
        cells = [row[at] for row in students]
        if len(scale := _scale(cells[0])) > 1 and all(_scale(cell) == scale for cell in cells):
            limits[at] = Column(at - 1, header[at - 1], takes="words", options=scale)
        elif (most := number(cells[0])) and all(number(cell) == most for cell in cells):
            limits[at] = Column(at - 1, header[at - 1], most)
    names = _find(header, "full name")
    if _find(header, "identifier") and (grade := _find(header, "grade")):
        limit = limits.get((_find(header, "maximum grade", "scale") or [-1])[0], Column(0, ""))
        for at in _find(header, "maximum grade"):  # wherever it stands, and if a cell is spoilt
            limit = replace(
                limit, maximum=next(filter(None, (number(r[at]) for r in students)), None)
            )
        takes: Takes = "words" if _find(header, "scale") else "points"
        columns = [replace(limit, index=grade[0], title=header[grade[0]], takes=takes)]
        changeable, handed_in, marked, comment = (
            next(iter(_find(header, title)), None) for title in WORKSHEET_HEADERS
        )
    else:
        columns = [
            column
            for column in limits.values()
            if column.options
            or all(number(row[column.index] or "0") is not None for row in students)
        ]
        # The name comes second, unless marking is blind.
        names = names or [1]
        if not columns or len(header.raw) < 5 or _find(header, *NAME_HEADERS[2:], "username"):
            return None
        changeable, handed_in, marked, comment = _by_order(header, columns[-1].index)
        handed_in = next(iter(_find(header, "last modified (submission)")), handed_in)
    columns = [replace(column, comment=comment) for column in columns]
    ids = {"Moodle": id_at, **_ids(header, students)}
    return Sheet("Moodle", header, students, ids, names, columns, changeable, handed_in, marked)


def _scale(cell: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in cell.splitlines() if line.strip())


def _by_order(header: Row, grade: int) -> list[int | None]:
    """Find WORKSHEET_HEADERS in another language. The two dates' headers end in brackets."""
    dates = [at for at, _ in _titled(header, r".+\(.+\)") if at > grade + 1]
    if not dates:
        return [None] * 4
    changeable = dates[0] - 1 if dates[0] - 1 > grade + 1 else None
    comment = dates[-1] + 1 if re.search(f"{FEEDBACK}|[ck]om+ent", header[dates[-1] + 1]) else None
    return [changeable, dates[0] if len(dates) > 1 else None, dates[-1], comment]


def _moodle_export(header: Row, rows: list[Row]) -> Sheet | None:
    ids, names = _ids(header, rows), _find(header, *NAME_HEADERS)
    # An activity is "Type: Name (Real)", and an item made by hand, like a total, has no type.
    graded = _titled(header, r"([^:]+: )?(.+) \(([^()]+)\)")
    if not ids or not (graded or _find(header, "email address", "id number")):
        return None
    titles = [header[at] for at, _ in graded]
    if any(map(OURS.search, header.cells())) and titles and not any(map(OURS.search, titles)):
        return None
    if _find(header, "identifier"):
        raise UserError("The Moodle worksheet has no participants or no grades; export it again.")
    if graded and not names and min(graded[0][0], *ids.values()) > 1:
        names = [0, 1]  # translated
    graded = graded or _titled(header, "()(.+?)(?: (feedback))?")
    comments = {m.group(1, 2): at for at, m in graded if re.fullmatch(FEEDBACK, m[3] or "")}
    others = rf"(?i)^(institution|department|group|last downloaded.*|.*feedback)$|{TOTAL}"
    columns = []
    for at, match in graded:
        if at in (*ids.values(), *names, *comments.values()):
            continue
        if not match[1] and re.search(others, match[2]):
            continue
        held = {row[at] for row in rows} - {"", "-"}
        takes: Takes = "words" if any(number(cell) is None for cell in held) else "points"
        if re.match(NO_POINTS, match[3] or "") or any(cell.endswith("%") for cell in held):
            takes = "nothing"
        columns.append(Column(at, match[2], None, takes, comment=comments.get(match.group(1, 2))))
    return Sheet("Moodle", header, rows, ids, names, columns)


def _any_table(header: Row, rows: list[Row]) -> Sheet | None:
    """Any table with an id, such as Sakai's two. A maximum may follow a title, as in [110]."""
    ids = _ids(header, rows)
    others = (at for at, m in _titled(header, ANY_ID) if not re.search(NO_PERSONS, m[0]))
    for at in (at for at in others if at not in ids.values()):
        if len(set(cells := [row[at] for row in rows if row[at]])) >= len(cells) / 2:
            ids[f"other {sum(kind.startswith('other') for kind in ids)}"] = at
    names = _name_columns(header, ids)
    if not ids and not (names and any(map(OURS.search, header.cells()))):
        return None
    titled = _titled(header, r"([^*#].*?)(?: *[\[(/] *(?:max:? *)?([\d.,]+) *[\])]?)?")
    titled = [(at, match) for at, match in titled if at not in (*ids.values(), *names)]
    marks = rf"(?i){OURS.pattern.removeprefix('(?i)')}|^(grade|mark|points|score|betyg|poäng)$"
    columns = [
        Column(at, match[1], number(match[2] or ""), comment=next(iter(comments), None))
        for at, match in titled
        if (match[2] or re.search(marks, match[1]))
        and not re.search(f"{FEEDBACK}|[ck]om+ent", match[1])
        for comments in [_find(header, f"* {match[1]}")]
    ]
    taken = {column.index for column in columns}
    spare = tuple(
        Column(at, match[1])
        for at, match in titled
        if at not in taken and all(number(row[at] or "0") is not None for row in rows)
    )
    return Sheet(ANY_LMS, header, rows, ids, names, columns, spare=spare)


def _names_only(header: Row, rows: list[Row]) -> Sheet | None:
    names = _name_columns(header, {})
    if not any(header[at].casefold() in PLAIN_NAME_HEADERS for at in names):
        return None  # Sample Name may be a student
    return Sheet(ANY_LMS, header, rows, {}, names, [])


def _name_columns(header: Row, ids: dict[str, int]) -> list[int]:
    names = [at for at, _ in _titled(header, ANY_NAME) if at not in ids.values()]
    return sorted(names, key=lambda at: not re.match(r"(?i)first|given|för|vor", header[at]))
