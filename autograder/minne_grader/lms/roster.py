"""Read who is in the class from a gradebook export, or from a plain list."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from minne_grader.errors import UserError
from minne_grader.lms.gradebook_formats import NO_PERSONS, OURS, NoHeader, Sheet, as_id, read_sheet
from minne_grader.lms.model import EXTRA, Person, Student
from minne_grader.lms.names import spellings, words
from minne_grader.lms.table import Table, tables

GROUP = re.compile(
    r"(?i)(\w+[ _]|lab+)?(group|grupp|gruppe|team|pair|par)s?([ _]?(name|namn|nr|no))?"
)
SECTION = re.compile(r"(?i)sections?|sektion")
GROUP_ID = re.compile(r"(?i)(\w+[ _])?group[ _]id")
ID = re.compile(r"[A-Za-z0-9][\w.@+-]*")
NAME = r"[A-Z][^\d@.]*[^\WA-Z\d][^\d@.]*"  # Alva, McLeod, Ann-Sofie
ID_AND_NAME = re.compile(r"(\S*[\d@]\S*|[a-z._-]+)\s+(.+)")


def read_roster(data: bytes) -> tuple[list[Person], Sheet | None]:
    try:
        sheet = read_sheet(data, needs_ids=False)[1]
        people = _with_extra_columns(sheet, _in_groups(sheet))
    except NoHeader:
        sheet, people = None, _without_header(tables(data)[0])
    people = list({repr(one): one for one in people if one.ids or one.name}.values())
    if not people:
        raise UserError("The roster lists nobody. Give a table with the headers id and name.")
    firsts = Counter(next(iter(one.ids.values()), one.name) for one in people)
    if twice := [id for id, count in firsts.items() if count > 1]:
        raise UserError(f"The roster has {twice[0]} in two different rows. Give each their own id.")
    return people, sheet


def _in_groups(sheet: Sheet) -> list[Person]:
    """Two groups may have one name. Their ids tell them apart, or else their sections."""
    group, section = (next(iter(_columns(sheet, title)), None) for title in (GROUP, SECTION))
    if group is None:
        return sheet.people
    ids = [at for at in _columns(sheet, GROUP_ID) if any(row[at] for row in sheet.rows)]
    telling = ids[0] if ids else section
    members: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, row in enumerate(sheet.rows):
        if words(row[group]):
            members[row[group]]["" if telling is None else row[telling]].append(at)
    people = sheet.people
    for name, parts in members.items():
        are_several = len(parts) > 1 and (ids or all(len(own) > 1 for own in parts.values()))
        for part, own in parts.items():
            for at in own:
                people[at] = replace(people[at], group=f"{name} ({part})" if are_several else name)
    return people


def _with_extra_columns(sheet: Sheet, people: list[Person]) -> list[Person]:
    """Any column that tells the people apart is a way to know them, whatever it is called."""
    if "Moodle" in sheet.ids:  # a worksheet's other columns are about the hand-in
        return people
    ids = [dict(person.ids) for person in people]
    for at, title in enumerate(sheet.header.cells()):
        is_known = at in (*sheet.ids.values(), *sheet.names)
        if is_known or GROUP.fullmatch(title) or re.search(NO_PERSONS, title) or OURS.search(title):
            continue
        cells = {place: as_id(row[at]) for place, row in enumerate(sheet.rows)}
        cells = {place: cell for place, cell in cells.items() if _may_be_an_id(cell)}
        if len(cells) >= len(people) / 2 and _tell_apart(cells, people):
            for place, cell in cells.items():
                ids[place][f"{EXTRA}{title or at}"] = cell
    return [replace(person, ids=own) for person, own in zip(people, ids, strict=True)]


def _tell_apart(cells: dict[int, str], people: list[Person]) -> bool:
    """A tutor's name is in several rows, and a partner's is somebody else's."""
    owners = defaultdict(set)  # by what a row says, since one may be there twice
    for place, person in enumerate(people):
        for key in (*person.ids.values(), person.name, cells.get(place, "")):
            owners[key.casefold()].add(repr(person))
    return all(len(owners[cell.casefold()]) == 1 for cell in cells.values())


def _may_be_an_id(cell: str) -> bool:
    """A mark, a date or a sentence is none."""
    if not re.search(r"[^\W\d_]", cell):
        return bool(re.fullmatch(r"\d{4,}(-\d{4})?", cell))
    return bool(re.fullmatch(r"[\w.@+'’(), -]{2,80}", cell)) and len(cell.split()) < 7


def _columns(sheet: Sheet, title: re.Pattern[str]) -> list[int]:
    return [at for at, cell in enumerate(sheet.header.cells()) if title.fullmatch(cell)]


def _without_header(table: Table) -> list[Person]:
    """An id and a name on each line, in either order."""
    rows = [cells for row in table.rows if any(cells := row.cells())]
    if all(len(row) == 1 for row in rows):
        rows = [[*m.groups()] if (m := ID_AND_NAME.fullmatch(row[0])) else row for row in rows]
    widths = [sum(map(bool, row)) for row in rows]
    is_list_of_pairs, people = 2 * widths.count(1) <= len(rows), list[Person]()
    for number, row in enumerate(rows, 1):
        if is_list_of_pairs and not people and widths[number - 1] == 1:  # a title
            continue
        ids = [cell for cell in row if ID.fullmatch(cell) and not re.fullmatch(NAME, cell)]
        name = " ".join(cell for cell in row if cell and cell not in ids)
        if len(row) > 4 or len(name) > 100 or re.search(r"[\0{}<>=]", name):
            raise UserError(f"Line {number} of the roster is no id and name. Give it headers.")
        by_kind = {f"other {at}": id for at, id in enumerate(ids)}
        is_unsure = not (table.is_unicode or name.isascii())
        people.append(Person(by_kind, name, may_be_garbled=is_unsure))
    return people


def as_student(person: Person, source: str = "") -> Student:
    """Under the id that a download from `source` would have, or else the most readable one."""
    known = Student("", person.name, ids=tuple(person.ids.items()))
    if source in person.ids:
        return replace(known, id=person.ids[source], source=source)
    titled = [kind for kind in person.ids if not kind.startswith(EXTRA)]
    kinds = ["login", "other 0", "school", "email", *titled]
    ids = [*(person.ids.get(kind) for kind in kinds), person.name, *person.ids.values()]
    return replace(known, id=next(filter(None, ids), ""))


def groups_by_spelling(people: Sequence[Person]) -> dict[str, str]:
    names = sorted({person.group for person in people} - {""})
    return {spelling: name for name in names for spelling in spellings(name)}
