"""Put names and words to a standing."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Marked, OralMarked, Uploaded
from minne_grader.classroom.standing.attempts import Attempt
from minne_grader.classroom.standing.decisions import latest_decision
from minne_grader.classroom.standing.model import Standing, Work
from minne_grader.classroom.standing.rubrics import items_of, rubrics_of
from minne_grader.classroom.views.wording import (
    ABSENT,
    ORIGINS,
    OUTDATED,
    flag_text,
    name_of,
)
from minne_grader.engine.model import Rules
from minne_grader.lms.matching import label
from minne_grader.questions import ORAL
from minne_grader.reports.model import Answer, Row
from minne_grader.reports.wording import VERDICTS
from minne_lab.steps import ALL_TASKS, QUESTIONS, STEPS


class Describer:
    def __init__(self, folder: ClassFolder) -> None:
        self.facts, self.people = folder.facts, folder.facts.people
        self.originals, self.rules = folder.originals, folder.rules()
        self.assignment, self.zone = folder.assignment.name, folder.settings.zone
        self.rubrics = rubrics_of(folder.facts, folder.settings)
        self.home = folder.home
        self.option = f" --assignment {self.assignment}" if folder.has_several else ""
        self.ids = {one.student.id for one in self.people.values()}
        self._rules: dict[tuple[tuple[str, float], ...], Rules] = {}

    def row(self, standing: Standing) -> Row:
        work, student, attempt = standing.work, standing.student, standing.work.attempt
        graded, tally = work.graded, work.tally
        doubts = list(dict.fromkeys(map(flag_text, standing.doubts)))
        flags = list(dict.fromkeys(map(flag_text, work.flags)))
        lead = None if work.lead == standing.person else work.lead
        is_taken = standing.slug != student.id and standing.slug in self.ids
        given = standing.given_total
        return Row(
            id=student.id,
            name=student.name,
            label=label(student),
            slug=standing.slug,
            handle=(shlex.quote(student.id) if is_taken else standing.slug) + self.option,
            feedback=f"{self.home}feedback/{standing.slug}.html",
            team=work.members,
            partners=[self._label(one) for one in self._partners(standing)],
            work_of=None if lead is None else self.people[lead].student.id,
            version=version_of(work),
            result=work.result,
            rules=self._rules_with(work.points),
            examples=graded.examples if graded else {},
            total=standing.total,
            max_total=standing.max_total,
            passed=standing.passed,
            shortfalls=tally.shortfalls,
            manual=tally.manual,
            answers=list(self._answers(standing)),
            oral_worth=standing.oral_worth,
            days_late=tally.days_late,
            late_penalty=tally.late_penalty,
            due=self._in_zone(work.due) if work.due else "",
            given_total=given,
            given_verdict=standing.given_verdict,
            adjustment=0 if given is None else round(given - (standing.sum or 0), 2),
            comments=[*work.comments.values(), *_on_the_oral(standing), *standing.comments],
            attempts=len(work.attempts),
            attempt=attempt.number if attempt else None,
            handed_in=attempt.time if attempt else None,
            flagged_late=bool(attempt and attempt.first.flagged_late),
            attempt_in_words=self._attempt_in_words(work, lead),
            why_not_graded=_why_not_graded(work),
            flags=flags,
            doubts=doubts,
            notes=list(self._notes(work, lead)),
            outdated=[OUTDATED[code] for code in work.outdated],
            awaits_marking=standing.awaits_marking,
            waits_for=list(_waits_for(standing, doubts)),
            attempt_lines=list(self._attempt_lines(standing)),
            decision_lines=list(_decision_lines(standing)),
            choices=list(self._choices(standing)) if doubts or work.offer else [],
        )

    def _answers(self, standing: Standing) -> Iterator[Answer]:
        work = standing.work
        for id, task in QUESTIONS.items():
            if work.points.get(id) or id in work.tally.manual:
                is_blank, worth = not work.result.answer_to(id), work.points[id]
                given = self._items(work.tally.marks.get(id), id)
                yield Answer(id, task.title, task.step, is_blank, work.mark_for(id), worth, *given)
        if standing.oral or standing.oral_worth:
            points = standing.oral_points if standing.oral else None
            given = self._items(standing.oral, ORAL)
            yield Answer(ORAL, ORAL, None, False, points, standing.oral_worth, *given)

    def _items(
        self, mark: Marked | OralMarked | None, question: str
    ) -> tuple[list[tuple[str, float]], float]:
        if mark is None or not mark.items:
            return [], 0
        items = items_of(mark, self.rubrics[question])
        return [(item.text, item.points) for item in items], mark.points or 0

    def _in_zone(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.zone):%Y-%m-%d %H:%M}"

    def _label(self, person: int) -> str:
        return label(self.people[person].student)

    def _partners(self, standing: Standing) -> list[int]:
        others = (one for one in standing.work.members if one != standing.person)
        return [one for one in others if not self.people[one].is_group]

    def _rules_with(self, points: dict[str, float]) -> Rules:
        """Most of a class was graded on the same points, so they are made once."""
        key = tuple(points.items())
        if key not in self._rules:
            steps = sorted({int(task.partition(".")[0]) for task in points} & STEPS.keys())
            everything = dict.fromkeys(ALL_TASKS, 0.0) | points
            self._rules[key] = replace(self.rules, steps=tuple(steps), points=everything)
        return self._rules[key]

    def _notes(self, work: Work, lead: int | None) -> Iterator[str]:
        if lead is not None:
            yield f"it shares the work of {self._label(lead)}"
        yield from work.result.notes
        if not work.attempts:
            yield ABSENT
        if (attempt := work.attempt) is None:
            return
        has_several = len(work.attempts) > 1
        if attempt.mends:
            yield "the instructor's change to the hand-in was graded"
        elif work.chosen and has_several:
            yield f"the instructor chose attempt {work.chosen.number}"
        elif attempt.time is None and has_several:
            yield "this hand-in replaced an earlier one, which is kept in originals/"
        if attempt.time is None and attempt.first.flagged_late:
            yield "the download calls it late but gives no time, so there is no penalty"

    def _attempt_in_words(self, work: Work, lead: int | None) -> str:
        sentences, attempt = [], work.attempt
        if lead is not None:
            sentences.append("This is your team's work.")
        if attempt and len(work.attempts) > 1:
            theirs = [one.number for one in work.attempts if not one.mends]
            number = theirs.index(attempt.mends or attempt.number) + 1
            when = f", of {self._in_zone(attempt.moment)}" if attempt.moment else ""
            how = ", as your instructor chose" if work.chosen else ""
            if attempt.mends:
                how = ", with a change by your instructor"
            sentences.append(f"Your attempt {number} of {len(theirs)} counts{when}{how}.")
        return " ".join(sentences)

    def _attempt_lines(self, standing: Standing) -> Iterator[str]:
        work = standing.work
        if partners := self._partners(standing):
            yield f"in a team with {', '.join(map(self._label, partners))}"
        for entry in self.facts.other_names_of(standing.person):
            yield f"also hands in as {self._label(entry)}, as you said"
        if self.facts.roster and standing.person not in self.facts.roster:
            yield "not in the roster"
        if not work.attempts:
            yield ABSENT
        for attempt in work.attempts:
            facts = [ORIGINS[attempt.origin].format(attempt.mends)]
            is_inherited = any(upload.is_inherited for upload in attempt.uploads)
            if (len(work.members) > 1 or is_inherited) and not attempt.mends:
                facts[0] += f" for the team by {' and '.join(self._uploaders(attempt))}"
            if attempt.moment:
                facts.append(self._in_zone(attempt.moment))
            if attempt.first.flagged_late:
                facts.append("marked late")
            counts = " (counts)" if attempt is work.attempt else ""
            facts.append(self._files(attempt.first))
            yield f"attempt {attempt.number}{counts}: {', '.join(facts)}"
        for upload in work.withdrawn:
            yield f"taken back: {self._files(upload)}"

    def _uploaders(self, attempt: Attempt) -> list[str]:
        names = (
            "a former member" if upload.is_inherited else self._label(upload.people[0])
            for upload in attempt.uploads
        )
        return list(dict.fromkeys(names))

    def _files(self, upload: Uploaded) -> str:
        where = upload.refused or self.originals.name_of(upload)
        return f"{where} ({', '.join(upload.names)})" if upload.names else where

    def _choices(self, standing: Standing) -> Iterator[tuple[str, str, str]]:
        work, has_mark = standing.work, standing.total is not None
        if asked := next((flag for flag in standing.doubts if flag.code == "whose"), None):
            for student in asked.details["likely"]:
                yield "is", student.id, f"it is the work of {label(student)}"
            yield "is", "nobody", "it is somebody else's"
            return
        if standing.doubts:
            yield "accept", "", "keep it as it is" if has_mark else "leave it without a mark"
        if work.offer:
            yield "take-new", "", "take the new result"
        for attempt in work.attempts:
            if attempt is not work.attempt and not attempt.first.refused:
                yield "attempt", str(attempt.number), f"grade attempt {attempt.number}"
        for name in filter(str.isprintable, work.graded.versions if work.graded else ()):
            yield "version", name, f"grade the version {name}"
        if len(work.members) > 1:
            yield "with", "none", "take this student out of the team"
        yield "total", "POINTS", f"give a total from 0 to {standing.max_total:g}"
        if standing.given_total is not None:
            yield "total", "none", "drop the total that you gave"
        if latest_decision(self.facts, self.assignment, standing):
            yield "undo", "", "take back your latest decision"


def version_of(work: Work) -> object:
    """Is another whenever the work's result or its points are."""
    newer = work.offer.graded.at if work.offer else None
    return (work.graded.id, work.graded.at) if work.graded else work.points, newer


def _on_the_oral(standing: Standing) -> list[str]:
    return [standing.oral.comment] if standing.oral and standing.oral.comment else []


def _why_not_graded(work: Work) -> str:
    if not work.attempts:
        return ABSENT
    if not work.result.doubts:
        return "the grader could not finish, through no fault of yours"
    return re.sub(r": ask for [^;]*", "", work.result.doubts[0])


def _waits_for(standing: Standing, doubts: list[str]) -> Iterator[str]:
    if standing.awaits_team:
        yield f"--teams yes or no ({standing.proposed_team or 'alone, and no longer in a team'})"
    for student in standing.may_be:
        yield f"your review of {label(student)}, which may be their work"
    if outdated := standing.work.outdated:
        yield f"minne grade ({' and '.join(OUTDATED[code] for code in outdated)})"
    if doubts:
        yield f"your review ({doubts[0]})"
    for question in standing.to_mark:
        yield f"a mark for {name_of(question)}"


def _decision_lines(standing: Standing) -> Iterator[str]:
    work = standing.work
    if work.chosen:
        yield f"You chose attempt {work.chosen.number}."
    if standing.given_total is not None:
        yield f"You gave the total {standing.given_total:g}, which counts until --total none."
    if standing.given_verdict is not None:
        yield f"You decided: {VERDICTS[standing.given_verdict]}."
    for comment in standing.comments:
        yield f"You commented: {comment}"
    for flag in work.flags:
        if flag not in standing.doubts:
            yield f"You accepted: {flag_text(flag)}"
