"""Each student's history of totals and verdicts. A change is explained by comparing its parts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Event, Exported, Noted, Parts, Stood, Told
from minne_grader.classroom.settings import TERM
from minne_grader.classroom.standing.facts import Facts, last
from minne_grader.classroom.standing.model import Standing
from minne_grader.classroom.standing.term import TermStanding
from minne_grader.classroom.views.wording import ORIGINS, changes_text, minute_of, name_of
from minne_grader.lms.matching import label
from minne_grader.questions import ORAL
from minne_grader.reports.wording import VERDICTS, in_words


@dataclass(frozen=True)
class Line:
    event: Event
    text: str
    is_first: bool = False
    is_decision: bool = False  # it gave or dropped a total or a verdict


def parts_of(standing: Standing) -> Parts:
    work, attempt, offer = standing.work, standing.work.attempt, standing.work.offer
    parts = standing.parts if isinstance(standing, TermStanding) else {}
    manual = dict(work.tally.manual)
    markers = {task: (mark.id, mark.by) for task, mark in work.tally.marks.items()}
    if standing.oral and not parts:
        manual[ORAL], markers[ORAL] = standing.oral_points, (standing.oral.id, standing.oral.by)
    return Parts(
        total=standing.total,
        max_total=standing.max_total,
        passed=standing.passed,
        graded=work.graded.id if work.graded else 0,
        score=work.result.score,
        checks_passed=work.result.passed,
        attempt=attempt.key if attempt else "",
        number=attempt.number if attempt else 0,
        origin=attempt.origin if attempt else "download",
        mends=attempt.mends if attempt else 0,
        work_of=None if work.lead == standing.person else work.lead,
        manual=manual,
        markers=markers,
        shortfalls=work.tally.shortfalls,
        days_late=work.tally.days_late,
        late_penalty=work.tally.late_penalty,
        given_total=standing.given_total,
        given_verdict=standing.given_verdict,
        offer=(offer.tally.total, offer.tally.passed) if offer else None,
        totals={name: part.total for name, part in parts.items()},
    )


def note_changes(folder: ClassFolder, standings: Sequence[Standing]) -> None:
    facts, assignment = folder.facts, folder.assignment.name
    with folder.ledger.transaction():
        for standing in (one for one in standings if one.has_row):
            before, parts = (
                last(facts.about(Stood, [standing.person], assignment)),
                parts_of(standing),
            )
            is_blank = parts == Parts(max_total=parts.max_total, totals=dict.fromkeys(parts.totals))
            if (before and before.parts != parts) or not (before or is_blank):
                folder.add(Stood(people=(standing.person,), parts=parts))


def returned_mark(facts: Facts, assignment: str, person: int) -> Parts | None:
    """Where they stood at their latest export."""
    export = last(facts.about(Exported, [person], assignment))
    if export is None:
        return None
    before = [one for one in facts.about(Stood, [person], assignment) if one.id < export.id]
    return before[-1].parts if before else Parts()


def is_returned(facts: Facts, assignment: str, standing: Standing) -> bool:
    """Whether the mark that was exported last is the one that they have now."""
    then = returned_mark(facts, assignment, standing.person)
    return then is not None and (then.total, then.passed) == (standing.total, standing.passed)


def history_lines(folder: ClassFolder, person: int) -> Iterator[str]:
    """A term's has those of its assignments in it."""
    names = [*folder.selected, TERM] if folder.is_at_term else folder.selected
    lines = [line for name in names for line in _lines(folder.facts, name, person)]
    for line in sorted(lines, key=lambda line: (line.event.at, line.event.id)):
        where = f"{line.event.assignment}: " if folder.is_at_term else ""
        yield f"{minute_of(line.event.at)} UTC  {where}{line.text}"


def untold_lines(folder: ClassFolder, with_first: bool = True) -> list[str]:
    """The changes that no command has printed, since they are new or a run was cut off."""
    told = last(folder.facts.all(Told))
    return changes_since(folder, told.id if told else 0, with_first)


def changes_since(folder: ClassFolder, since: int, with_first: bool = True) -> list[str]:
    """Without `with_first`, the marks of an assignment's first download are left to its table."""
    facts = folder.facts
    changes: list[Event] = [*facts.all(Stood), *facts.all(Noted)]
    begun = {change.assignment for change in changes if change.id <= since}
    untold = {(change.people[0], change.assignment) for change in changes if change.id > since}
    order = [*(one.name for one in folder.plan), TERM]
    found = []
    for person in sorted(
        {person for person, _ in untold}, key=lambda p: facts.people[p].student.id
    ):
        for name in (name for name in order if (person, name) in untold):
            who = label(facts.people[person].student) + (f", {name}" if folder.has_several else "")
            is_first_shown = with_first or name in begun
            for line in _news(_lines(facts, name, person), since):
                if is_first_shown or not line.is_first:
                    found.append(f"{who}: {line.text}")
    return found


def _news(lines: Iterator[Line], since: int) -> Iterator[Line]:
    """A term's sum follows its parts, and is news only once it was exported or decided on."""
    is_exported = False
    for line in lines:
        event = line.event
        is_exported |= isinstance(event, Exported)
        is_news = event.assignment != TERM or is_exported or line.is_decision
        if event.id > since and is_news and not isinstance(event, Exported):
            yield line


def _lines(facts: Facts, assignment: str, person: int) -> Iterator[Line]:
    kinds: tuple[type[Event], ...] = Stood, Exported, Noted
    events = [event for kind in kinds for event in facts.about(kind, [person], assignment)]
    old, is_first = Parts(), True
    for event in sorted(events, key=lambda event: event.id):
        text, is_decision = "", False
        if isinstance(event, Stood):
            is_decision = _given(old) != _given(event.parts)
            text = "" if event.is_silent else _change(facts, old, event.parts, is_first)
            old = event.parts
        elif isinstance(event, Exported):
            how = " (provisional)" if event.is_provisional else ""
            text = f"{_mark(old)}: exported to {event.where}{how}"
        elif isinstance(event, Noted):
            text = event.text
        if text:
            yield Line(event, text, is_first, is_decision)
            is_first = False


def _given(parts: Parts) -> tuple[float | None, bool | None]:
    return parts.given_total, parts.given_verdict


def _change(facts: Facts, old: Parts, new: Parts, is_first: bool) -> str:
    """Empty where nothing changed that the instructor would ask about."""
    before, after = _mark(old), _mark(new)
    why = "; ".join(_reasons(facts, old, new))
    if (old.total, old.passed) != (new.total, new.passed) or (new.total and before != after):
        start = "" if is_first and not old.attempt else f"{before} -> "
        return f"{start}{after}: {why or 'a change of the points'}"
    if why and old.given_total is not None and new.given_total is not None:
        return f"still {after}: {why}; but the total that you gave counts, until --total none"
    if why and old.markers != new.markers and any(by for _, by in new.markers.values()):
        return f"still {after}: {why}"
    if new.offer and not _is_same_offer(old, new):
        lower = in_words(new.offer[0], new.max_total, new.offer[1])
        return f"still {after}: the exported result stands; the new one would give {lower}"
    return ""


def _is_same_offer(old: Parts, new: Parts) -> bool:
    return old.offer == new.offer or (old.offer is not None and old.manual != new.manual)


def _mark(parts: Parts) -> str:
    return in_words(parts.total, parts.max_total, parts.passed)


def _reasons(facts: Facts, old: Parts, new: Parts) -> Iterator[str]:
    yield from _of_the_term(old, new) if new.totals else _of_the_work(facts, old, new)
    has_fallen = old.passed or (new.totals and old.passed is None)
    if has_fallen and new.passed is False and new.given_verdict is None:
        yield from new.shortfalls
    if not new.totals:
        yield from _of_marks_and_lateness(old, new)
    if old.given_total != new.given_total:
        yield "your total is dropped" if new.given_total is None else "you gave the total"
    if old.given_verdict != new.given_verdict:
        verdict = VERDICTS[new.given_verdict]
        yield f"you decided: {verdict}" if verdict else "your verdict is dropped"


def _of_the_term(old: Parts, new: Parts) -> Iterator[str]:
    for name, total in new.totals.items():
        if total != old.totals.get(name):
            yield f"{name} has no mark" if total is None else f"{name} gives {total:g}"
    if old.passed != new.passed and new.passed and new.given_verdict is None:
        yield "the pass rule is met"


def _of_marks_and_lateness(old: Parts, new: Parts) -> Iterator[str]:
    for task in sorted(old.manual.keys() | new.manual.keys()):
        name, (id, by) = name_of(task), new.markers.get(task, (0, ""))
        if task not in new.manual:
            yield f"the mark of {old.manual[task]:g} for {name} no longer counts"
        elif old.manual.get(task) == new.manual[task]:
            if by and old.markers.get(task) != (id, by):
                yield f"{name} is marked {new.manual[task]:g} by {by}"
        elif task in old.manual and old.markers.get(task) == (id, by):
            yield f"{name} now gives {new.manual[task]:g}, after a change of its rubric or points"
        else:
            yield f"{name} is marked {new.manual[task]:g}" + (f" by {by}" if by else "")
    if old.late_penalty != new.late_penalty:
        days = {0: "on time", 1: "1 day late"}.get(new.days_late, f"{new.days_late} days late")
        yield f"the late penalty is {new.late_penalty:g}, and was {old.late_penalty:g} ({days})"


def _of_the_work(facts: Facts, old: Parts, new: Parts) -> Iterator[str]:
    if old.attempt and not new.attempt:
        yield "no hand-in counts now"
        return
    if old.attempt != new.attempt:
        if new.work_of is not None:
            partner = facts.people.get(new.work_of)
            who = label(partner.student) if partner else "a former member"
            yield f"the work of {who} counts, as the team's attempt {new.number}"
        else:
            yield f"attempt {new.number} counts ({ORIGINS[new.origin].format(new.mends)})"
    is_other_result = (old.score, old.checks_passed) != (new.score, new.checks_passed)
    if not old.attempt or not (is_other_result or old.max_total != new.max_total):
        return
    text = f"the checks give {_points(new.score)}, and gave {_points(old.score)}"
    if not is_other_result:
        text = f"the maximum is {new.max_total:g}, and was {old.max_total:g}"
    then, now = facts.results.get(old.graded), facts.results.get(new.graded)
    if then and now and (changes := then.basis.differences(now.basis)):
        text += f", after a change of {changes_text(changes)}"
    if old.offer and old.offer[0] == new.total and old.attempt == new.attempt:
        text += ", as you decided"
    yield text


def _points(score: float | None) -> str:
    return "no score" if score is None else f"{score:g}"
