"""Which row of a roster or a gradebook is whose."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from minne_grader.lms.layouts import without_group
from minne_grader.lms.model import WITHOUT_IDENTITY, Person, Student
from minne_grader.lms.names import Names, spellings


def label(student: Student) -> str:
    is_named = student.name and student.name != student.id
    return f"{student.name} ({student.id})" if is_named else student.id


def match_rows(
    students: Sequence[Student], people: Sequence[Person]
) -> tuple[dict[int, int], list[str]]:
    """Map places in `people` to places in `students`, with a note on all that is unsure."""
    roster = _Roster(people, students)
    claims: dict[int, list[int]] = defaultdict(list)
    notes = []
    mentioned = set()
    for at, student in enumerate(students):
        rows, sure, remark = roster.find(student)
        mentioned |= rows
        if sure:
            claims[min(rows)].append(at)
        if remark:
            notes.append(f"{label(student)} {remark}.")
    for row, claimants in claims.items():
        if len(claimants) > 1:
            who = " and ".join(label(students[at]) for at in claimants)
            notes.append(f"{who} fit the same row, {roster.label(row)}, so it was left as it is.")
    absent = (row for row in range(len(people)) if row not in mentioned)
    notes += [f"{roster.label(row)} has a row and no hand-in." for row in absent]
    return {row: at[0] for row, at in claims.items() if len(at) == 1}, notes


def _names(student: Student) -> set[str]:
    name = without_group(student.name) if student.source == "Moodle" else student.name
    return spellings(name or student.id)


def _is_other(kind: str) -> bool:
    """An id from a column whose header does not say what kind it is."""
    return kind.startswith("other")


class _Roster:
    def __init__(self, people: Sequence[Person], students: Sequence[Student]) -> None:
        self.people = people
        self.rows: dict[tuple[str, str], set[int]] = defaultdict(set)
        for at, person in enumerate(people):
            keys = [(kind, id.casefold()) for kind, id in person.ids.items()]
            for key in keys + [("name", name) for name in spellings(person.name)]:
                self.rows[key].add(at)
        self.kinds = {kind for kind, _ in self.rows} - {"name"}
        self.has_names = any(person.name for person in people)
        self.namesakes = Counter(name for student in students for name in _names(student))
        padded = {kind for kind, id in self.rows if id[:1] == "0"}
        self.unpadded = self.kinds - padded - {"Canvas", "Moodle"}
        # Folders named by number all use one kind of id: the kind that explains the most.
        numbers = [s.id for s in students if s.source in WITHOUT_IDENTITY and s.id.isdigit()]
        kinds = self.kinds - {"Moodle"}
        hits = {kind: sum(bool(self.with_id(kind, id_)) for id_ in numbers) for kind in kinds}
        self.number_kinds = [kind for kind in kinds if hits[kind] == max(hits.values())]

    @cached_property
    def in_names(self) -> Names:
        return Names(self.people)

    def label(self, at: int) -> str:
        person = self.people[at]
        return label(Student(next(iter(person.ids.values()), "no id"), person.name))

    def with_id(self, kind: str, id_: str) -> set[int]:
        if kind in self.unpadded and id_.isdigit():
            id_ = id_.lstrip("0")  # a spreadsheet may have dropped the zeros
        return self.rows.get((kind, id_.casefold()), set())

    def find(self, student: Student) -> tuple[set[int], bool, str]:
        """The rows that may be the student's, whether there is surely one, and a remark."""
        own = {"email": student.email, "school": student.school_id}
        own |= {kind: id for kind, id in student.ids if kind != "Moodle" and not _is_other(kind)}
        if student.source in ("Canvas", "Moodle", "Blackboard"):
            own["login" if student.source == "Blackboard" else student.source] = student.id
        keys = [*own.items(), ("login", own["email"])]
        if student.source in WITHOUT_IDENTITY and not student.ids:
            kinds = self.number_kinds if student.id.isdigit() else self.kinds - {"Moodle"}
            keys += [(kind, student.id) for kind in kinds]
        names = _names(student)
        named = {row for name in names for row in self.with_id("name", name)}
        rows = {row for key in keys for row in self.with_id(*key)}
        rows = rows or self.across_kinds(student, own, named)
        if student.source == "Brightspace" and not named:
            rows |= self.with_leading_login(student.name)
        if not (rows or named or student.ids) and student.source in WITHOUT_IDENTITY:
            named = set() if student.id.isdigit() else set(self.in_names.whose(student.id))
        candidates = rows or named
        if not candidates:
            lacking = student.name and not self.has_names
            hint = " (the gradebook has no names to match by)" if lacking else ""
            return set(), False, f"has a hand-in and no row{hint}"
        shown = " or ".join(self.label(row) for row in sorted(candidates))
        if len(candidates) > 1 or (not rows and any(self.namesakes[n] > 1 for n in names)):
            return candidates, False, f"is ambiguous and may be {shown}, so no mark was written"
        person = self.people[min(candidates)]
        if not rows:
            if any(own.get(kind) for kind in person.ids):
                return named, False, f"has another id than {shown}, so no mark was written"
            return named, True, f"was matched to {shown} by name alone"
        differs = bool(student.name and person.name) and not rows & named
        if student.source == "Moodle" and not rows & named:
            # Groups and other assignments reuse these numbers, so the name must agree too.
            # With the number to vouch for it, whatever comes before a hyphen may be a group.
            tails = [student.name[m.end() :] for m in re.finditer("-", student.name)]
            known = spellings(person.blind_name) | spellings(person.name)
            if not known & names.union(*map(spellings, tails)):
                return set(), False, f"has only a number in common with {shown}, so has no row"
        elif differs and student.source != "Brightspace":
            return rows, True, f"was matched to {shown} by id, though the names differ"
        if any(
            id_[:1] == "0" and self.with_id(k, id_) - self.rows[k, id_]
            for k, id_ in keys
            if id_.isdigit()
        ):
            remark = "whose id has lost its leading zeros; export again if the upload fails"
            return rows, True, f"was matched to {shown}, {remark}"
        return rows, True, ""

    def across_kinds(self, student: Student, own: dict[str, str], named: set[int]) -> set[int]:
        """By an id whose kind one side does not know. A number needs the name to agree."""
        ids = [*student.ids, *own.items()]
        pairs = [
            (kind, id) for k, id in ids for kind in self.kinds if _is_other(k) or _is_other(kind)
        ]
        can_compare = student.name and self.has_names
        return {
            row
            for kind, id in pairs
            for row in self.with_id(kind, id)
            if row in named or not id.isdigit() or not (can_compare or student.source == "Moodle")
        }

    def with_leading_login(self, who: str) -> set[int]:
        """Some Brightspace sites put the username before the name."""
        login, _, name = who.partition(" ")
        rows = self.with_id("login", login)
        if self.has_names:
            return {row for one in spellings(name) for row in rows & self.with_id("name", one)}
        return rows if " " in name and not (login.isalpha() and login.istitle()) else set()
