"""Which row of a roster or a gradebook is whose."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

from minne_grader.lms.layouts import without_group
from minne_grader.lms.model import EXTRA, WITHOUT_IDENTITY, Person, Student, names_in
from minne_grader.lms.names import spellings
from minne_grader.lms.naming import Names, SharedParts
from minne_grader.lms.resembling import Lookalikes


def label(student: Student) -> str:
    is_named = student.name and student.name != student.id
    return f"{student.name} ({student.id})" if is_named else student.id


def match_rows(
    students: Sequence[Student],
    people: Sequence[Person],
    *,
    classmates: Sequence[Student] = (),
    without_work: Collection[int] = (),
) -> tuple[dict[int, int], list[str]]:
    """Map places in `people` to places in `students`, with a note on all that is unsure.

    `classmates` is the whole class, if `students` is a part of it. Those at the places
    `without_work` get no note.
    """
    roster = _Roster(people, students, classmates or students)
    claims: dict[int, list[int]] = defaultdict(list)
    notes = []
    mentioned = set()
    for at, student in enumerate(students):
        rows, sure, remark = roster.find(student)
        mentioned |= rows
        if sure:
            claims[min(rows)].append(at)
        if remark and at not in without_work:
            notes.append(f"{label(student)} {remark}.")
    for row, claimants in claims.items():
        if len(claimants) > 1:
            who = " and ".join(label(students[at]) for at in claimants)
            notes.append(f"{who} fit the same row, {roster.label(row)}, so it was left as it is.")
    absent = (row for row in range(len(people)) if row not in mentioned)
    notes += [f"{roster.label(row)} has a row and no hand-in." for row in absent]
    if len(claims) < len(students):
        notes += garbling_notes([one for row, one in enumerate(people) if row not in claims])
    return {row: at[0] for row, at in claims.items() if len(at) == 1}, notes


def resemblances(students: Sequence[Student], people: Sequence[Person]) -> dict[int, list[int]]:
    """For each folder's name that is surely nobody's, the people it is like, the likeliest first.

    All are by their places. Give the whole class, since what all names share is taken off.
    """
    roster, found = _Roster(people, students, students), {}
    for at, student in enumerate(students):
        if _is_only_a_folder(student):
            _, is_sure, _ = roster.find(student)
            if not is_sure and (likely := roster.lookalikes.of(student.id)):
                found[at] = likely
    return found


def garbling_notes(unmatched: Sequence[Person]) -> list[str]:
    """For when some work has found no row: the bytes do not say which old encoding they are in."""
    garbled = [one.name or min(one.ids.values()) for one in unmatched if one.may_be_garbled]
    if not garbled:
        return []
    return [
        "The list of students is not saved as UTF-8, so its encoding is a guess, and names such "
        f'as "{garbled[0]}" may be garbled. Save it as "CSV UTF-8" or .xlsx, and give it again.'
    ]


def _is_only_a_folder(student: Student) -> bool:
    return student.source in WITHOUT_IDENTITY and not student.ids


def _names(student: Student) -> set[str]:
    name = without_group(student.name) if student.source == "Moodle" else student.name
    names = names_in(name or student.id, (id for _, id in student.ids))
    return set().union(*map(spellings, names))


def _is_other(kind: str) -> bool:
    """An id from a column whose header does not say what kind it is."""
    return kind.startswith("other")


class _Roster:
    def __init__(
        self, people: Sequence[Person], students: Sequence[Student], classmates: Sequence[Student]
    ) -> None:
        self.people, self.classmates = people, classmates
        self.rows: dict[tuple[str, str], set[int]] = defaultdict(set)
        for at, person in enumerate(people):
            keys = [(kind, id.casefold()) for kind, id in person.ids.items()]
            keys += [("name", spelling) for name in person.names for spelling in spellings(name)]
            for key in keys:
                self.rows[key].add(at)
        self.kinds = {kind for kind, _ in self.rows} - {"name"}
        self.has_names = any(person.names for person in people)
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

    @cached_property
    def shared(self) -> SharedParts:
        return SharedParts(student.id for student in self.classmates)

    @cached_property
    def lookalikes(self) -> Lookalikes:
        return Lookalikes(self.people)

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
        if _is_only_a_folder(student):
            kinds = self.number_kinds if student.id.isdigit() else self.kinds - {"Moodle"}
            keys += [(kind, student.id) for kind in kinds]
        names = _names(student)
        named = {row for name in names for row in self.with_id("name", name)}
        rows = {row for key in keys for row in self.with_id(*key)}
        titled = [(kind, id) for kind, id in student.ids if not kind.startswith(EXTRA)]
        rows = rows or self.across_kinds(student, [*titled, *own.items()], named)
        rows = rows or self.by_extra_columns(student, named)
        if student.source == "Brightspace" and not named:
            rows |= self.with_leading_login(student.name)
        if not (rows or named or student.id.isdigit()) and _is_only_a_folder(student):
            named = set(self.in_names.whose(student.id, self.shared))
        candidates = rows or named
        if not candidates:
            return set(), False, self.why_no_row(student)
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

    def why_no_row(self, student: Student) -> str:
        is_folder = _is_only_a_folder(student) and not student.id.isdigit()
        if is_folder and (likely := self.lookalikes.of(student.id)):
            return (
                f"only resembles {' or '.join(map(self.label, likely[:3]))}, so no mark was "
                "written. Give the gradebook to `minne grade` as --roster, and then say whose "
                f"work it is with `minne review CLASS {shlex.quote(student.id)} --is ID`"
            )
        if student.name and not self.has_names:
            return "has a hand-in and no row (the gradebook has no names to match by)"
        return "has a hand-in and no row"

    def by_extra_columns(self, student: Student, named: set[int]) -> set[int]:
        """Such a cell may be a seat or a topic that has passed to another, so no id may differ."""
        extras = [(kind, id) for kind, id in student.ids if kind.startswith(EXTRA)]
        found = set()
        for row in self.across_kinds(student, extras, named):
            person = self.people[row]
            is_same_list = any(kind in person.ids for kind, _ in extras)
            comparable = [(k, id) for k, id in student.ids if is_same_list or not _is_other(k)]
            if any(person.ids.get(kind, id).casefold() != id.casefold() for kind, id in comparable):
                continue
            if is_same_list and student.name and person.name and row not in named:
                continue
            found.add(row)
        return found

    def across_kinds(
        self, student: Student, ids: list[tuple[str, str]], named: set[int]
    ) -> set[int]:
        """By an id whose kind one side does not know. A number needs the name to agree."""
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
