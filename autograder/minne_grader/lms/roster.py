"""Read who is in the class from a gradebook export, or from a plain list."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from minne_grader.errors import UserError
from minne_grader.lms.gradebook_formats import NoHeader, Sheet, read_sheet
from minne_grader.lms.model import Person, Student
from minne_grader.lms.names import spellings
from minne_grader.lms.table import tables

MAX_TEAM = 6  # a larger group is taken for a section of the class
GROUP = re.compile(
    r"(?i)(\w+[ _]|lab+)?(group|grupp|gruppe|team|pair|par)s?([ _]?(name|namn|nr|no))?"
)
SECTION = re.compile(r"(?i)sections?|sektion")
NO_GROUP = re.compile(r"(?i)\W*|default group|standardgrupp|no groups?|none|n/a")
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
    group, section = (
        next((at for at, title in enumerate(sheet.header.cells()) if known.fullmatch(title)), None)
        for known in (GROUP, SECTION)
    )
    people = sheet.people
    members: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, row in enumerate(sheet.rows):
        if group is not None and not NO_GROUP.fullmatch(row[group]):
            members[row[group]]["" if section is None else row[section]].append(at)
    for name, sections in members.items():
        # Each section may have its own "Pair 1".
        is_split = len(sections) > 1 and all(len(own) > 1 for own in sections.values())
        for part, own in sections.items():
            for at in own:
                people[at] = replace(people[at], group=f"{name} ({part})" if is_split else name)
    return people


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
    known = Student("", person.name, ids=tuple(person.ids.items()), group=person.group)
    if source in person.ids:
        return replace(known, id=person.ids[source], source=source)
    kinds = ["login", "other 0", "school", "email", *person.ids]
    return replace(known, id=next((person.ids[k] for k in kinds if k in person.ids), person.name))


def teams(people: list[Person]) -> dict[str, list[int]]:
    """The members' places in the roster, by group."""
    members = defaultdict(list)
    for at, person in sorted(enumerate(people), key=lambda pair: as_student(pair[1]).id):
        members[person.group].append(at)
    return {name: own for name, own in members.items() if name and len(own) <= MAX_TEAM}


def first_members(people: list[Person]) -> dict[str, int]:
    """By each spelling of a group's name, the place of the member who stands for it."""
    return {one: own[0] for name, own in teams(people).items() for one in spellings(name)}
