"""Which gradebook row is whose."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from minne_grader.lms.gradebook_formats import PARTICIPANT, Sheet
from minne_grader.lms.layouts import without_group
from minne_grader.lms.model import Student


def label(student: Student) -> str:
    return f"{student.name} ({student.id})" if student.name else student.id


def match_rows(students: Sequence[Student], sheet: Sheet) -> tuple[dict[int, int], list[str]]:
    """Map places in `sheet.rows` to places in `students`, with a note on all that is unsure."""
    roster = _Roster(sheet, students)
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
    absent = (row for row in range(len(sheet.rows)) if row not in mentioned)
    notes += [f"{roster.label(row)} has a row and no hand-in." for row in absent]
    return {row: at[0] for row, at in claims.items() if len(at) == 1}, notes


def _spellings(name: str) -> set[str]:
    """A name run together from each word on, so "Sample, Alva" meets "Alva Sample"."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}


def _names(student: Student) -> set[str]:
    name = without_group(student.name) if student.source == "Moodle" else student.name
    return _spellings(name or student.id)


class _Roster:
    def __init__(self, sheet: Sheet, students: Sequence[Student]) -> None:
        self.sheet = sheet
        self.rows: dict[tuple[str, str], set[int]] = defaultdict(set)
        for at, row in enumerate(sheet.rows):
            keys = [(kind, sheet.id(row, kind)) for kind in sheet.ids]
            for key in keys + [("name", name) for name in _spellings(sheet.name(row))]:
                self.rows[key].add(at)
        self.namesakes = Counter(name for student in students for name in _names(student))
        self.unpadded = [
            kind
            for kind in ("login", "school")
            if kind in sheet.ids and not any(sheet.id(row, kind)[:1] == "0" for row in sheet.rows)
        ]
        # Folders named by number all use one kind of id: the kind that explains the most.
        numbers = [s.id for s in students if s.source in ("folders", "nbgrader") and s.id.isdigit()]
        kinds = ("login", "school", "Canvas")
        hits = {kind: sum(bool(self.with_id(kind, id_)) for id_ in numbers) for kind in kinds}
        self.number_kinds = [kind for kind in kinds if hits[kind] == max(hits.values())]

    def label(self, at: int) -> str:
        row = self.sheet.rows[at]
        id_ = next(filter(None, (row[column] for column in self.sheet.ids.values())), "no id")
        return label(Student(id_.removeprefix("#"), self.sheet.name(row)))

    def with_id(self, kind: str, id_: str) -> set[int]:
        if kind in self.unpadded and id_.isdigit():
            id_ = id_.lstrip("0")  # a spreadsheet may have dropped the zeros
        return self.rows[kind, id_.casefold()] if id_ else set()

    def find(self, student: Student) -> tuple[set[int], bool, str]:
        """The rows that may be the student's, whether there is surely one, and a remark."""
        own = {"email": student.email, "school": student.school_id}
        if student.source in ("Canvas", "Moodle", "Blackboard"):
            own["login" if student.source == "Blackboard" else student.source] = student.id
        keys = [*own.items(), ("login", student.email)]
        if student.source in ("folders", "nbgrader"):
            kinds = self.number_kinds if student.id.isdigit() else ["login", "school", "email"]
            keys += [(kind, student.id) for kind in kinds]
        names = _names(student)
        named = {row for name in names for row in self.rows["name", name]}
        rows = {row for key in keys for row in self.with_id(*key)}
        if student.source == "Brightspace" and not named:
            rows |= self.with_leading_login(student.name)
        candidates = rows or named
        if not candidates:
            lacking = student.name and not self.sheet.names
            hint = " (the gradebook has no names to match by)" if lacking else ""
            return set(), False, f"has a hand-in and no row{hint}"
        shown = " or ".join(self.label(row) for row in sorted(candidates))
        if len(candidates) > 1 or (not rows and any(self.namesakes[n] > 1 for n in names)):
            return candidates, False, f"is ambiguous and may be {shown}, so no mark was written"
        row = self.sheet.rows[min(candidates)]
        if not rows:
            if any(own.get(kind) and self.sheet.id(row, kind) for kind in self.sheet.ids):
                return named, False, f"has another id than {shown}, so no mark was written"
            return named, True, f"was matched to {shown} by name alone"
        differs = bool(student.name and self.sheet.name(row)) and not rows & named
        if student.source == "Moodle" and not rows & named:
            # Groups and other assignments reuse these numbers, so the name must agree too.
            blind = PARTICIPANT.sub(r"\1", row[self.sheet.ids.get("Moodle", 0)])
            # With the number to vouch for it, whatever comes before a hyphen may be a group.
            tails = [student.name[m.end() :] for m in re.finditer("-", student.name)]
            known = _spellings(blind) | _spellings(self.sheet.name(row))
            if not known & names.union(*map(_spellings, tails)):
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

    def with_leading_login(self, who: str) -> set[int]:
        """Some Brightspace sites put the username before the name."""
        login, _, name = who.partition(" ")
        rows = self.with_id("login", login)
        if self.sheet.names:
            return {
                row for spelling in _spellings(name) for row in rows & self.rows["name", spelling]
            }
        return rows if " " in name and not (login.isalpha() and login.istitle()) else set()
