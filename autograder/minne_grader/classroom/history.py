"""Each student's history of totals and verdicts. A change is explained by comparing its parts."""

from collections.abc import Iterator, Sequence

from minne_grader.classroom.records import Event, Parts, Record, now
from minne_grader.classroom.totals import Standing
from minne_grader.reports.review import ORIGINS, event_line
from minne_grader.reports.wording import VERDICTS, in_words
from minne_lab.steps import WRITTEN


def parts_of(row: Standing) -> Parts:
    decision, finding = row.record.decision, row.work.counting
    return Parts(
        total=row.total,
        max_total=row.max_total,
        passed=row.passed,
        attempt=finding.attempt,
        score=row.result.score,
        checks_passed=row.result.passed,
        basis=finding.basis,
        manual=row.marks.manual,
        days_late=row.marks.days_late,
        late_penalty=row.marks.late_penalty,
        given_total=decision.total,
        given_verdict=decision.passed,
        withheld=row.withheld,
        partner=row.work.key if row.lead else "",
    )


def note_changes(row: Standing) -> bool:
    """Returns whether the record has changed."""
    record, old, new = row.record, row.record.parts, parts_of(row)
    if old == new:
        return False
    before, after, reasons = _mark(old), _mark(new), list(_reasons(row, old, new))
    if before != after:
        is_first = not old.attempt and not record.history
        why = "; ".join(reasons) or "a change of the kit"
        record.history.append(Event(now(), "" if is_first else before, after, why))
    elif reasons and new.given_total is not None and old.given_total is not None:
        why = f"{'; '.join(reasons)}; but the total that you gave counts, until --total none"
        record.history.append(Event(now(), "", f"still {after}", why))
    elif new.withheld not in ("", old.withheld):
        record.history.append(Event(now(), "", f"still {after}", new.withheld))
    record.parts = new
    return True


def note_export(record: Record, where: str) -> None:
    is_told = record.told == len(record.history)
    record.history.append(Event(now(), "", _mark(record.parts), f"exported to {where}", True))
    record.told += is_told  # the export says what it wrote


def untold_lines(rows: Sequence[Standing], with_first: bool = True) -> Iterator[str]:
    """What no command has printed yet, since it is new or a run was cut off."""
    for row in rows:
        for at, event in enumerate(row.record.history[row.record.told :], row.record.told):
            if with_first or at:
                yield f"{row.label}: {event_line(event)}"


def _mark(parts: Parts) -> str:
    return in_words(parts.total, parts.max_total, parts.passed)


def _reasons(row: Standing, old: Parts, new: Parts) -> Iterator[str]:
    is_other_result = (old.score, old.checks_passed) != (new.score, new.checks_passed)
    if old.partner != new.partner:
        yield f"the work of {row.lead.label} counts" if row.lead else "no other's work counts now"
    elif old.attempt != new.attempt and (attempt := row.work.graded):
        origin = ORIGINS[attempt.origin].format(attempt.mends)
        yield f"attempt {new.attempt} counts ({origin})"
    if (
        old.attempt
        and old.partner == new.partner
        and (is_other_result or old.max_total != new.max_total)
    ):
        changes = old.basis.differences(new.basis)
        changes = [c for c in changes if c != "the hand-in" or old.attempt == new.attempt]
        cause = f", after a change of {' and '.join(changes)}" if changes else ""
        cause += ", as you decided" * bool(old.withheld and row.record.held)
        yield f"the checks give {_points(new.score)}, and gave {_points(old.score)}{cause}"
    if old.passed and new.passed is False and new.given_verdict is None:
        yield from row.shortfalls
    for task in sorted(old.manual.keys() | new.manual.keys()):
        name = "the written answer" if task == WRITTEN.id else f"task {task}"
        if task not in new.manual:
            yield f"the mark of {old.manual[task]:g} for {name} no longer counts"
        elif old.manual.get(task) != new.manual[task]:
            yield f"{name} is marked {new.manual[task]:g}"
    if old.late_penalty != new.late_penalty:
        days = (
            f"{new.days_late} day{'s' * (new.days_late != 1)} late" if new.days_late else "on time"
        )
        yield f"the late penalty is {new.late_penalty:g}, and was {old.late_penalty:g} ({days})"
    if old.given_total != new.given_total:
        yield "your total is dropped" if new.given_total is None else "you gave the total"
    if old.given_verdict != new.given_verdict:
        verdict = VERDICTS[new.given_verdict]
        yield f"you decided: {verdict}" if verdict else "your verdict is dropped"


def _points(score: float | None) -> str:
    return "no score" if score is None else f"{score:g}"
