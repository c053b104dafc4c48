"""Read who is in the class from a gradebook export, or from a plain list."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from minne_grader.errors import UserError
from minne_grader.lms.gradebook_formats import NoHeader, Sheet, read_sheet
from minne_grader.lms.model import Person, Student
from minne_grader.lms.names import spellings, words
from minne_grader.lms.table import tables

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
        sheet = read_sheet(data)[1]
        people = _in_groups(sheet)
    except NoHeader:
        sheet, people = None, _without_header(data)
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


def _columns(sheet: Sheet, title: re.Pattern[str]) -> list[int]:
    return [at for at, cell in enumerate(sheet.header.cells()) if title.fullmatch(cell)]


def _without_header(data: bytes) -> list[Person]:
    """An id and a name on each line, in either order."""
    rows = [cells for row in tables(data)[0].rows if any(cells := row.cells())]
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
        people.append(Person({f"other {at}": id for at, id in enumerate(ids)}, name))
    return people


def as_student(person: Person, source: str = "") -> Student:
    """Under the id that a download from `source` would have, or else the most readable one."""
    known = Student("", person.name, ids=tuple(person.ids.items()))
    if source in person.ids:
        return replace(known, id=person.ids[source], source=source)
    kinds = ["login", "other 0", "school", "email", *person.ids]
    return replace(known, id=next((person.ids[k] for k in kinds if k in person.ids), person.name))


def groups_by_spelling(people: Sequence[Person]) -> dict[str, str]:
    names = sorted({person.group for person in people} - {""})
    return {spelling: name for name in names for spelling in spellings(name)}
