"""Add hand-ins to a class. Originals are kept, and nothing that was added earlier is lost."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

from minne_grader.classroom.actions import numbering
from minne_grader.classroom.actions.enrolling import Register
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import (
    LMS,
    Chosen,
    Extended,
    LeftOver,
    Numbered,
    Origin,
    Uploaded,
)
from minne_grader.classroom.originals import Originals, content_of, names_of
from minne_grader.classroom.standing.attempts import in_utc
from minne_grader.classroom.standing.facts import last
from minne_grader.classroom.standing.model import Work
from minne_grader.disk import digest
from minne_grader.errors import Refused, UserError
from minne_grader.lms.gradebook_formats import Sheet, read_sheet
from minne_grader.lms.layouts import GROUP_DOUBT
from minne_grader.lms.matching import label
from minne_grader.lms.model import Attempt, HandIn
from minne_grader.lms.names import own_part
from minne_grader.lms.times import Times, worksheet_times
from minne_grader.submissions.source import Source


def add_download(
    folder: ClassFolder, register: Register, source: Source, worksheet: Sheet | None
) -> None:
    hand_ins, name = list(source.download.hand_ins), source.path.resolve().name
    students = [hand_in.student for hand_in in hand_ins]
    recognised, namesakes = numbering.recognise(folder, students, worksheet)
    for at in namesakes:
        hand_ins[at] = replace(hand_ins[at], doubts=(*hand_ins[at].doubts, numbering.NAMESAKES))
    people = register.people_for(students, recognised, source.by_hand)
    owned = [(one, person) for one, person in zip(hand_ins, people, strict=True) if person]
    numbered = numbering.numbers_in(folder, folder.assignment.name)
    for hand_in, person in owned:
        if hand_in.student.source == numbering.MOODLE and person not in numbered:
            number = hand_in.student.id.split()[0]
            folder.add(Numbered(people=(person,), number=number, is_sure=False))
    importer = Importer(folder, register)
    if source.download.kind == "folders":
        owned = importer.with_places(owned, own_part(name.partition(".")[0]))
    for hand_in, person in owned:
        importer.add(source, hand_in, person, "hand" if source.by_hand else "download")
    folder.news += source.download.notes
    register.say_if_garbled(has_unassigned=bool(source.download.unassigned))
    if erased := people.count(None):
        folder.news.append(f"Passed over, since they were erased from this class: {erased}.")
    earlier = [event for event in folder.facts.all(LeftOver) if event.download == name]
    earlier = [event for event in earlier if event.assignment == folder.assignment.name]
    left = tuple((register.without_erased(file), why) for file, why in source.download.unassigned)
    if left != (earlier[-1].files if earlier else ()):
        folder.add(LeftOver(download=name, files=left))


class Importer:
    def __init__(self, folder: ClassFolder, register: Register) -> None:
        self.folder, self.register, self.batch = folder, register, folder.ledger.next_id
        self.originals = Originals(folder.root, register.people)
        self.uploads: dict[int, list[Uploaded]] = defaultdict(list)
        for upload in folder.facts.all(Uploaded):
            if upload.assignment == folder.assignment.name and upload.origin != "mend":
                self.uploads[upload.sender].append(upload)
        self.owners = folder.facts.owners
        self.works = {standing.person: standing.work for standing in folder.standings()}

    def with_places(self, owned: list[tuple[HandIn, int]], name: str) -> list[tuple[HandIn, int]]:
        """Two sections that are graded in turn may each have a folder of the same name."""
        again = sum(bool(self.uploads[person]) for _, person in owned)
        are_same_people = again > max(1, len(owned) / 2)
        placed = []
        for hand_in, person in owned:
            place, doubts = hand_in.place or name, hand_in.doubts
            before = last([upload.place for upload in self.uploads[person] if upload.place])
            is_sure = are_same_people or person in self.register.roster
            if before and place and before != place and not is_sure:
                doubts += (
                    f'this came in "{place}", and the earlier work in "{before}": if they are two '
                    "people, choose the earlier attempt, and grade this with --student and a new "
                    "id",
                )
            placed.append((replace(hand_in, place=place, doubts=doubts), person))
        return placed

    def add(
        self, source: Source, hand_in: HandIn, person: int, origin: Origin, is_quiet: bool = False
    ) -> None:
        if origin == "hand":
            person = self.owners.get(person, person)
        self.register.with_work.add(person)
        if self.register.people[person].is_group:  # the roster has named its members
            doubts = tuple(doubt for doubt in hand_in.doubts if doubt != GROUP_DOUBT)
            hand_in = replace(hand_in, doubts=doubts)
        for attempt in hand_in.attempts:
            upload = self._kept(source, hand_in, attempt, person, origin)
            same = [one for one in self.uploads[person] if one.digest == upload.digest]
            if any(_adds_nothing(upload, known) for known in same):
                if attempt is hand_in.attempts[-1] and not is_quiet:
                    self._say_if_it_does_not_count(upload)
            elif origin == "hand":
                self._add_and_choose(upload)
            else:
                self.uploads[person].append(self.folder.add(upload))

    def _kept(
        self, source: Source, hand_in: HandIn, attempt: Attempt, person: int, origin: Origin
    ) -> Uploaded:
        files, needs_names = (
            source.files(attempt),
            source.download.kind in ("Canvas", "Brightspace"),
        )
        refusal = str(files) if isinstance(files, Refused) else ""
        upload = Uploaded(
            people=(person,),
            digest=digest({}, refusal) if isinstance(files, Refused) else digest(files),
            content=digest({}, refusal) if isinstance(files, Refused) else content_of(files),
            names=names_of(attempt.files),
            time=attempt.time.isoformat() if attempt.time else None,
            origin=origin,
            batch=self.batch,
            order=attempt.order,
            flagged_late=attempt.flagged_late,
            refused=refusal,
            filed_as=tuple(sorted(attempt.files.values())) if needs_names else (),
            doubts=hand_in.doubts,
            team=hand_in.team,
            section=hand_in.section,
            place=hand_in.place,
        )
        if not isinstance(files, Refused):
            self.originals.keep(upload, files)
        return upload

    def _add_and_choose(self, upload: Uploaded) -> None:
        """Work that the instructor gives is a decision, and counts from now on."""
        work, decision = self.works.get(upload.people[0]), self.folder.ledger.next_id
        seen = [one.key for one in work.attempts if one not in work.unseen] if work else []
        self.folder.add(replace(upload, decision=decision))
        team, keys = work.members if work else upload.people, (*seen, upload.key)
        self.folder.add(Chosen(people=team, decision=decision, attempt=upload.key, seen=keys))

    def _say_if_it_does_not_count(self, upload: Uploaded) -> None:
        if (work := self.works.get(upload.people[0])) is None:
            return
        for attempt in (one for one in work.attempts if one.key == upload.key):
            if attempt not in work.candidates and _is_meant_to_count(upload, attempt.people, work):
                self.folder.news.append(
                    f"{label(self.register.people[upload.people[0]].student)} has this already, as "
                    f"attempt {attempt.number}, and another one counts. "
                    f"`minne review` with --attempt {attempt.number} goes back to it."
                )


def _adds_nothing(new: Uploaded, known: Uploaded) -> bool:
    if new.origin == "hand":
        return True
    has_its_names = new.filed_as in ((), known.filed_as)
    is_from_download = known.origin == "download"
    return new.time in (None, known.time) and has_its_names and is_from_download


def _is_meant_to_count(upload: Uploaded, uploaders: tuple[int, ...], work: Work) -> bool:
    """Without a time, the student may have gone back to it. A partner's newer work is no news."""
    if upload.origin == "hand":
        return True
    is_replaced_by_own = any(one.people == uploaders for one in work.candidates)
    return not (work.chosen or upload.time) and is_replaced_by_own


def worksheet_in(path: Path) -> Sheet:
    sheet = read_sheet(path.read_bytes())[1]
    if sheet.handed_in is None:
        raise UserError(
            f"{path.name} has no hand-in times. Give Moodle's offline grading worksheet."
        )
    return sheet


def add_worksheet(folder: ClassFolder, worksheet: Sheet) -> None:
    """Moodle's worksheet has the hand-in times, the extensions and each student's number."""
    people, rows = numbering.rows_of(folder, worksheet), worksheet.people
    numbered = numbering.numbers_in(folder, folder.assignment.name)
    with folder.ledger.transaction():
        if not folder.is_at_term:
            _add_times(folder, worksheet, people)
        for row, person in people.items():
            number, known = rows[row].ids.get(numbering.MOODLE), numbered.get(person)
            if number and not (known and known.is_sure and known.number == number):
                folder.add(Numbered(people=(person,), number=number))


def _add_times(folder: ClassFolder, worksheet: Sheet, people: Mapping[int, int]) -> None:
    facts, assignment = folder.facts, folder.assignment.name
    students = {row: facts.people[person].student for row, person in people.items()}
    times, notes = worksheet_times(worksheet, students)
    folder.news += notes
    works = {standing.person: standing.work for standing in folder.standings()}
    for row, own in times.items():
        person = people[row]
        given = [one for one in facts.about(Extended, [person], assignment) if one.source == LMS]
        due, known = own.due.isoformat() if own.due else None, last(given)
        if (due, own.unread_due) != ((known.due, known.unread) if known else (None, "")):
            folder.add(Extended(people=(person,), source=LMS, due=due, unread=own.unread_due))
        groups = [one for one in works[person].members if facts.people[one].is_group]
        uploads = facts.about(Uploaded, [person, *groups], assignment)
        _add_time(folder, label(students[row]), uploads, own)


def _add_time(folder: ClassFolder, who: str, uploads: list[Uploaded], times: Times) -> None:
    """A worksheet's time is that of the latest hand-in, which the class may not have yet."""
    downloaded, zone = [one for one in uploads if one.origin == "download"], folder.settings.zone
    if times.handed_in is None or not downloaded:
        return
    time, latest = times.handed_in.isoformat(), downloaded[-1]
    moment = in_utc(time, zone)
    if any(moment <= in_utc(one.time, zone) for one in downloaded if one.time):  # nothing new
        return
    if latest.time or datetime.fromisoformat(latest.at) < moment <= datetime.now(timezone.utc):
        folder.news.append(
            f"{who} handed in again, at {times.handed_in:%Y-%m-%d %H:%M}. Grade a new download."
        )
    else:
        senders = latest.sender, *latest.people[1:]
        folder.add(replace(latest, time=time, people=senders, came_as=0))
