"""Write an old class's records as events.

It is done twice. The first time shows each team's attempts and flags, which the second refers to.
"""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, TypeVar

from pydantic import TypeAdapter

from minne_grader import kit
from minne_grader.classroom.edge.copies import read_seal
from minne_grader.classroom.edge.gradebook_rows import task_of
from minne_grader.classroom.ledger import events
from minne_grader.classroom.ledger.events import Event
from minne_grader.classroom.ledger.store import Code
from minne_grader.classroom.migration import booked, decisions
from minne_grader.classroom.migration.partial_copies import code_in
from minne_grader.classroom.migration.reading import OldClass, Stored, counting, last_decision, now
from minne_grader.classroom.originals import content_of, names_of, unzipped
from minne_grader.classroom.settings import Assignment
from minne_grader.classroom.standing.derive import standings
from minne_grader.classroom.standing.facts import Facts
from minne_grader.classroom.standing.model import Standing
from minne_grader.classroom.standing.tally import answer_of, shown_for
from minne_grader.classroom.views.history import parts_of
from minne_grader.disk import digest
from minne_grader.engine.model import Result
from minne_grader.lms.model import Person, Student
from minne_grader.reports.wording import in_words

E = TypeVar("E", bound=Event)
LARGEST_TEAM = 6  # those releases took a larger group for a section
BOTH_CHANGED = "it is lower than the exported result, and both the work and the checks have changed"
KEPT_PARTS = """total max_total passed score checks_passed manual days_late late_penalty given_total
    given_verdict""".split()
_STUDENT, _PERSON, _RESULT = TypeAdapter(Student), TypeAdapter(Person), TypeAdapter(Result)
_BASIS, _OPTIONS = TypeAdapter(events.Basis), TypeAdapter(events.Options)


def convert(old: OldClass) -> tuple[list[Event], dict[int, Code]]:
    for record in old.records:
        _read_originals(old, record)
    first = _Converter(old, {})
    second = _Converter(old, first.standings())
    second.add_histories()
    return second.events, second.code


def _read_originals(old: OldClass, record: Stored) -> None:
    for attempt in record["attempts"]:
        files = unzipped(old.root / "originals" / record["key"] / f"{attempt['digest']}.zip")
        attempt["content"] = attempt["digest"] if files is None else content_of(files)
        attempt["names"] = names_of(files or {})
        attempt["key"] = ("mend " if attempt["origin"] == "mend" else "") + attempt["digest"]


class _Converter:
    def __init__(self, old: OldClass, known: Mapping[int, Standing]) -> None:
        self.old, self.known, self.now = old, known, now()
        self.events: list[Event] = []
        self.code: dict[int, Code] = {}
        self._add_class()
        self.people = {record["key"]: self._enrol(record) for record in old.records}
        self._add_roster()
        self._add_teams()
        for record in old.records:
            decisions.number(record, self.people[record["key"]])
            self._add_uploads(record)
        # Of two copies of one piece of work, the one that counted is added last, and so stands.
        for record in sorted(old.records, key=lambda record: not _lead_of(record)):
            self._add_results(record)
            self._add_marks(record)
        for event in decisions.events_of(old.records, self.people, known):
            self.add(event, is_of_class=isinstance(event, events.Moved))

    def add(self, event: E, is_of_class: bool = False) -> E:
        assignment, id = "" if is_of_class else kit.ASSIGNMENT, len(self.events) + 1
        event = replace(event, id=id, at=event.at or self.now, assignment=assignment)
        self.events.append(event)
        return event

    def standings(self) -> dict[int, Standing]:
        settings, steps = self.old.settings, tuple(self.old.state["steps"])
        assignment = Assignment(kit.ASSIGNMENT, steps, (), settings.due, settings.extensions)
        found = standings(Facts(self.events), settings, assignment, events.Basis())
        return {standing.person: standing for standing in found}

    def _add_class(self) -> None:
        state = self.old.state
        self.add(events.Founded(seed=state["seed"]), is_of_class=True)
        self.add(events.OptionsSet(options=_OPTIONS.validate_python(state)), is_of_class=True)
        self.add(events.Erased(tokens=tuple(state["erased"])), is_of_class=True)
        self.add(events.StarterMade(version=state["handout"]))
        for download, files in state["unassigned"].items():
            self.add(events.LeftOver(download=download, files=tuple(map(tuple, files))))
        in_settings, due = state["due"] or "", self._due()
        if due and not (in_settings and datetime.fromisoformat(in_settings) == due):
            self.add(events.DueSet(due=due.isoformat(), in_settings=in_settings))

    def _due(self) -> datetime | None:
        stored = self.old.state["due_in_gradebook"]
        return datetime.fromisoformat(f"{stored}+00:00") if stored else None

    def _enrol(self, record: Stored) -> int:
        student, person = _STUDENT.validate_python(record["student"]), len(self.events) + 1
        if student.source == "Moodle" and record["team"]:
            student = replace(student, name=student.name.removeprefix(f"{record['team']}-"))
        enrolled = events.Enrolled(people=(person,), student=student, slug=record["key"])
        self.add(enrolled, is_of_class=True)
        if student.source == "Moodle":
            number = student.id.split()[0]
            self.add(events.Numbered(people=(person,), number=number, is_sure=False))
        return person

    def _add_roster(self) -> None:
        by_ids = {}
        for record in sorted(self.old.records, key=lambda record: bool(record["attempts"])):
            student = _STUDENT.validate_python(record["student"])
            by_ids[student.ids or student.name] = self.people[record["key"]]
        rows = {}
        for row in map(_PERSON.validate_python, self.old.state["roster"]):
            if person := by_ids.get(tuple(row.ids.items()) or row.name):
                rows[person] = row
        self.add(events.RosterGiven(rows=rows), is_of_class=True)

    def _add_teams(self) -> None:
        """A group that shared a mark is confirmed, and one that was taken for a section is not."""
        groups: dict[tuple[str, bool], list[Stored]] = {}
        for record in self.old.records:
            in_roster = record["student"].get("group")
            if name := in_roster or record["team"]:
                groups.setdefault((name, bool(in_roster)), []).append(record)
        for (name, is_from_roster), members in groups.items():
            free = [record for record in members if not last_decision(record)["partner"]]
            leads = {_lead_of(record) for record in free} - {""}
            sharing = [record for record in free if _lead_of(record) or record["key"] in leads]
            if sharing or len(members) > LARGEST_TEAM:
                answer = events.TeamAnswered(
                    people=tuple(self.people[record["key"]] for record in sharing),
                    name=name,
                    proposed=tuple(sorted(self.people[record["key"]] for record in members)),
                    shares=bool(sharing),
                    is_from_roster=is_from_roster,
                )
                self.add(answer, is_of_class=True)

    def _add_uploads(self, record: Stored) -> None:
        attempts, latest = record["attempts"], None
        theirs = [attempt for attempt in attempts if attempt["origin"] != "mend"]
        for number, attempt in enumerate(attempts, 1):
            is_mend, same = attempt["origin"] == "mend", "digest content names origin refused"
            upload = events.Uploaded(
                at=attempt["added"],
                people=(self.people[record["key"]],),
                decision=attempt.get("decision", 0),
                **{name: attempt[name] for name in same.split()},
                time=None if is_mend else attempt["time"],
                batch=number,
                order=attempt["order"],
                flagged_late=attempt["flagged_late"],
                base=attempts[attempt["mends"] - 1]["key"] if is_mend else "",
                is_partial=attempt["is_partial"],
                doubts=tuple(record["doubts"]) if attempt is theirs[-1] else (),
                team=record["team"],
                place=record["place"] or "",
            )
            self.add(upload)
            latest = upload if upload.origin == "download" else latest
        if latest:
            for names in record["filed_as"]:
                self.add(replace(latest, filed_as=tuple(names)))

    def _add_results(self, record: Stored) -> None:
        found, held = record["found"], record["held"]
        for finding in [*record["set_aside"].values(), held]:
            if graded := self._add_result(record, finding):
                self.add(events.Promised(people=graded.people, graded=graded.id))
        if (graded := self._add_result(record, found)) is None:
            return
        record["latest"] = graded.id
        # Format 1 did not note its exports, so any of its marks may have been exported.
        is_exported = record["format"] == 1 or any(line["is_export"] for line in record["history"])
        is_other = held or _lead_of(record) or BOTH_CHANGED in found["result"]["doubts"]
        if is_exported and not is_other:
            self.add(events.Promised(people=graded.people, graded=graded.id))

    def _add_result(self, record: Stored, finding: Stored | None) -> events.Graded | None:
        if finding is None or finding["result"]["is_fault"]:
            return None
        person, key = self.people[record["key"]], record["attempts"][finding["attempt"] - 1]["key"]
        candidates = tuple(a.key for a in self.known[person].work.candidates) if self.known else ()
        result = _RESULT.validate_python(finding["result"])
        graded = self.add(
            events.Graded(
                at=finding["when"],
                people=(person,),
                candidates=candidates if key in candidates else (key,),
                attempt=key,
                basis=_BASIS.validate_python(finding["basis"]),
                result=replace(result, doubts=tuple(d for d in result.doubts if d != BOTH_CHANGED)),
                examples=finding.get("examples", {}),
                versions=tuple(finding.get("versions", ())),
                together=self._together(record, finding),
            )
        )
        if self.known and finding in (record["found"], record["held"]):
            notebooks = (self.old.root / "autograded" / record["key"] / kit.ASSIGNMENT).glob(
                "*.ipynb"
            )
            self.code[graded.id] = {path.name: code_in(path) for path in notebooks}
        return graded

    def _together(self, record: Stored, finding: Stored) -> str:
        """Only the seal of the copy named the zip of attempts that were read together."""
        copy = self.old.root / "submitted" / record["key"] / kit.ASSIGNMENT
        seal = read_seal(copy, digest({}, self.old.state["seed"], "copy", record["key"]))
        own = record["attempts"][finding["attempt"] - 1]["digest"]
        return seal.original if seal and seal.attempt == own != seal.original else ""

    def _add_marks(self, record: Stored) -> None:
        own, finding = (self.people[record["key"]],), counting(record)
        # What was marked on the copy that counted was the whole group's.
        people = self.known[own[0]].work.members if self.known and not _lead_of(record) else own
        result, points = Result(None), {}
        if finding:
            result, points = _RESULT.validate_python(finding["result"]), finding["basis"]["points"]
            result = replace(result, written=record["found"]["result"]["written"] or result.written)
        for name, value in booked.by_hand(record).items():
            cell, _, kind = name.partition(" ")
            if kind == "comment":
                about = answer_of(cell, result)
                self.add(events.Remarked(people=people, cell=cell, text=value, shown=about))
                continue
            task, (mark, extra, is_stale) = task_of(cell), value
            shown = "earlier work" if is_stale else shown_for(task, result, points)
            self.add(events.Marked(people=people, task=task, points=mark, extra=extra, shown=shown))
        due, extension = self._due() or self.old.settings.due, record["marked"].get("extension")
        if due and extension:
            until = (due + timedelta(seconds=extension)).isoformat()
            self.add(events.Extended(people=own, source=events.FORMGRADER, due=until))
        if record["due"] or record["unread_due"]:
            theirs, unread = record["due"] or None, record["unread_due"]
            self.add(events.Extended(people=own, source=events.LMS, due=theirs, unread=unread))

    def add_histories(self) -> None:
        """With where everyone stood, so that any change from now on is printed."""
        untold, standing_of = [], self.standings()
        for record in self.old.records:
            people = (self.people[record["key"]],)
            parts = parts_of(standing_of[people[0]])
            if record["parts"]:
                parts = replace(parts, **{name: record["parts"][name] for name in KEPT_PARTS})
            lines = [_noted(people, line) for line in record["history"]]
            if record["format"] == 1 and record["found"]:
                mark = in_words(parts.total, parts.max_total, parts.passed)
                text = f"{mark}: as Minne 1 left it, which may have exported it"
                self.add(events.Noted(people=people, text=text))
            for line in lines[: record["told"]]:
                self.add(line)
            untold += lines[record["told"] :]
            if lines or parts.attempt or parts.total is not None:
                self.add(events.Stood(people=people, parts=parts, is_silent=True))
        self.add(events.Told(), is_of_class=True)
        for line in untold:
            self.add(line)


def _lead_of(record: Stored) -> str:
    """The key of the student whose work counted for this one, if that was another."""
    return str(record["parts"]["partner"]) if record["parts"] else ""


def _noted(people: tuple[int, ...], line: dict[str, Any]) -> events.Noted:
    start = f"{line['before']} -> " if line["before"] else ""
    return events.Noted(
        at=line["when"], people=people, text=f"{start}{line['after']}: {line['why']}"
    )
