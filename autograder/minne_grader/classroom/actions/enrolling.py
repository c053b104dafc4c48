"""Who is in the class: take a roster, and find the person behind each name in a download."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from minne_grader.classroom.actions.numbering import as_in_assignment
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Enrolled, Erased, RosterGiven, Uploaded
from minne_grader.disk import digest
from minne_grader.errors import UserError
from minne_grader.lms.layouts import without_group
from minne_grader.lms.matching import garbling_notes, label, match_rows
from minne_grader.lms.model import EXTRA, WITHOUT_IDENTITY, Person, Student
from minne_grader.lms.names import spellings
from minne_grader.lms.roster import as_student, groups_by_spelling

MOST_WORDS = 4  # of an id or a name, inside a file's name


def token_of(seed: str, student: Student) -> str:
    """Tells an erased student who comes again. Moodle gives one number to many people."""
    if student.source == "Moodle":
        return digest({}, seed, student.id.split()[0], without_group(student.name))
    return digest({}, seed, student.id)


def tokens_of(seed: str, student: Student) -> set[str]:
    return _tokens_of_ids(seed, student) | _tokens_of_name(seed, student.name)


def _tokens_of_name(seed: str, name: str) -> set[str]:
    """A folder in an erased student's name may resemble a classmate's, and would be graded."""
    return {digest({}, seed, "name", spelling) for spelling in spellings(name)}


def _tokens_of_ids(seed: str, student: Student) -> set[str]:
    others = (Student(id) for kind, id in student.ids if not kind.startswith(("Moodle", EXTRA)))
    return {token_of(seed, one) for one in (student, *others)}


class Register:
    """The class's people, kept up to date while a command adds to them."""

    def __init__(self, folder: ClassFolder) -> None:
        facts = folder.facts
        self.folder, self.roster, self.people = folder, dict(facts.roster), dict(facts.people)
        self.by_id = {one.student.id: person for person, one in self.people.items()}
        self.slugs = {one.slug.casefold(): person for person, one in self.people.items()}
        self.with_work = {one.people[0] for one in (*facts.all(Uploaded), *facts.withdrawn)}
        self.with_work |= facts.owners.keys()
        self.erased = {token for event in facts.all(Erased) for token in event.tokens}

    def add(self, student: Student) -> int:
        person = self.folder.ledger.next_id  # so no number is ever used again
        self.update(person, student)
        return person

    def update(self, person: int, student: Student, is_group: bool = False) -> None:
        """Once someone has handed in, their folders keep their name."""
        old = self.people.get(person)
        is_group = is_group or bool(old and old.is_group)
        if old and (old.student, old.is_group) == (student, is_group):
            return
        if self.by_id.get(student.id, person) != person:
            student = replace(student, id=f"{student.id} {student.name or person}")
        if old:
            del self.by_id[old.student.id], self.slugs[old.slug.casefold()]
        slug = old.slug if old and person in self.with_work else self._free_slug(student.id)
        enrolled = Enrolled(people=(person,), student=student, slug=slug, is_group=is_group)
        if old is None or replace(enrolled, id=old.id, at=old.at) != old:
            self.people[person] = self.folder.ledger.add(enrolled)
        self.by_id[student.id] = self.slugs[slug.casefold()] = person

    def _free_slug(self, id: str) -> str:
        slug = re.sub(r"^[.@-]|[^\w.@-]|\.$", "_", id)[:48] or "_"
        is_device = re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", slug)  # on Windows
        if is_device or slug.casefold() in self.slugs:
            return f"{digest({}, id)[:6]}-{slug}"
        return slug

    def take_roster(self, rows: Sequence[Person], kind: str = "") -> None:
        """`kind` is that of a download that comes with it. Nobody is removed."""
        seed, before = self.folder.seed, self.roster
        rows = [r for r in rows if not self.erased & _tokens_of_ids(seed, as_student(r, "Moodle"))]
        sources = {one.student.source for one in self.people.values()} | {kind}
        source = min(sources - {*WITHOUT_IDENTITY, ""}, default="")
        known, self.roster = self._known_in(rows), {}
        for at, row in enumerate(rows):
            if (person := known.get(at)) is None:
                person = self.add(as_student(row, source))
            else:
                self.update(person, _with_row(self.people[person].student, row))
            self.roster[person] = row
        if self.roster != before:
            self.folder.ledger.add(RosterGiven(rows=self.roster))
        groups = groups_by_spelling(rows)
        for person in sorted(self.with_work - self.roster.keys()):
            self._note_if_group(person, groups)
        left = [label(self.people[one].student) for one in before.keys() - self.roster.keys()]
        if left and rows:
            self.folder.news.append(f"No longer in the roster: {', '.join(sorted(left))}.")
        self.say_if_garbled()

    def say_if_garbled(self, has_unassigned: bool = False) -> None:
        """Where work has found no row, the roster's encoding may be why."""
        outside = self.with_work - self.roster.keys() - self.folder.facts.owners.keys()
        strangers = [person for person in outside if not self.people[person].is_group]
        if strangers or has_unassigned:
            waiting = [row for person, row in self.roster.items() if person not in self.with_work]
            self.folder.news += garbling_notes(waiting)

    def _known_in(self, rows: Sequence[Person]) -> dict[int, int]:
        """The person for each row. One with work goes first, and then one in the roster."""
        ranks: dict[tuple[bool, bool], list[int]] = {}
        for person in (person for person, one in self.people.items() if not one.is_group):
            ranks.setdefault((person in self.with_work, person in self.roster), []).append(person)
        found: dict[int, int] = {}
        students = as_in_assignment(self.folder)
        for _, people in sorted(ranks.items()):
            own = [students[person] for person in people]
            matched, _ = match_rows(own, rows, classmates=list(students.values()))
            found |= {row: people[at] for row, at in matched.items()}
        return found

    def _note_if_group(self, person: int, groups: dict[str, str]) -> None:
        student = self.people[person].student
        for spelling in sorted(spellings(student.name or student.id) & groups.keys())[:1]:
            self.update(person, replace(student, name=groups[spelling]), is_group=True)

    def people_for(
        self, students: Sequence[Student], recognised: Mapping[int, int], by_hand: bool
    ) -> list[int | None]:
        """Each one's person, who is added if need be. None for one who was erased."""
        in_roster = list(self.roster)
        matched, _ = match_rows(students, list(self.roster.values()))
        rows = {at: in_roster[row] for row, at in matched.items()}
        groups = groups_by_spelling(list(self.roster.values()))
        found: list[int | None] = []
        for at, student in enumerate(students):
            person = recognised.get(at)
            if person not in self.with_work:
                person = self._person_for(student, person or rows.get(at), by_hand)
            if person is not None:
                self.with_work.add(person)
                if person not in self.roster:
                    self._note_if_group(person, groups)
            found.append(person)
        return found

    def _person_for(self, student: Student, listed: int | None, by_hand: bool) -> int | None:
        student = self._told_apart(student)
        holder = self.by_id.get(student.id)
        has_identity = student.source not in WITHOUT_IDENTITY
        is_lookalike = listed is not None or (has_identity and holder in self.roster)
        if holder and is_lookalike and holder != listed and holder not in self.with_work:
            self._step_aside(holder)
            holder = None
        person = listed if holder is None else holder
        if person is None:
            return self._newcomer(student, by_hand)
        known = self.people[person].student
        if has_identity and not self.people[person].is_group:
            self._refuse_two_systems(student, known, person == holder)
            if person == holder or person not in self.with_work or known.source in WITHOUT_IDENTITY:
                row = self.roster.get(person)
                kept = replace(student, name=known.name or student.name, ids=known.ids)
                self.update(person, _with_row(student, row) if row else kept)
        return person

    def _newcomer(self, student: Student, by_hand: bool) -> int | None:
        tokens = {token_of(self.folder.seed, one) for one in (student, Student(student.id))}
        if student.source in WITHOUT_IDENTITY:
            for part in re.split(r" - |[()]", student.id):
                tokens |= _tokens_of_name(self.folder.seed, part)
        if tokens & self.erased and not by_hand:
            return None
        if by_hand and self.people:
            self.folder.news.append(
                f"{student.id} is new to the class. `minne erase` undoes a typo."
            )
        return self.add(student)

    def without_erased(self, name: str) -> str:
        """A file that is given to nobody may be an erased student's, and its name is stored."""
        spans = [word.span() for word in re.finditer(r"[^\W_]+", name)] if self.erased else []
        for at, (start, _) in enumerate(spans):
            for _, end in reversed(spans[at : at + MOST_WORDS]):
                text, seed = name[start:end], self.folder.seed
                if self.erased & {token_of(seed, Student(text)), *_tokens_of_name(seed, text)}:
                    return f"{name[:start]}erased{self.without_erased(name[end:])}"
        return name

    def _step_aside(self, person: int) -> None:
        """Their id is of another kind, and only looks like the one in the download."""
        student = self.people[person].student
        self.update(person, replace(student, id=f"{student.id} {student.name or person}"))

    def _refuse_two_systems(self, new: Student, known: Student, is_by_id: bool) -> None:
        if is_by_id and known.source not in (new.source, *WITHOUT_IDENTITY):
            both = " and ".join(sorted([new.source, known.source]))
            raise UserError(
                f"The id {new.id} is used by both {both}, and may be two people. "
                "Grade this download into a class folder of its own."
            )

    def _told_apart(self, student: Student) -> Student:
        """Moodle's groups and other assignments use the same numbers for other people."""
        if student.source != "Moodle":
            return student
        other_id = f"{student.id} {student.name}"
        if (holder := self.by_id.get(student.id)) is None:
            return replace(student, id=other_id) if other_id in self.by_id else student
        known = self.people[holder].student
        is_same = spellings(without_group(known.name)) & spellings(without_group(student.name))
        if known.source != "Moodle" or is_same or holder not in self.with_work:
            return student
        return replace(student, id=other_id)


def _with_row(student: Student, row: Person) -> Student:
    # Canvas runs a name together, or gives the group's in its place.
    name = student.name if student.source == "Moodle" else row.name or student.name
    return replace(student, name=name, ids=tuple(row.ids.items()))
