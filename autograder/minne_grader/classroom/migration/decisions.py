"""An old record has all decisions so far, once for each step that `--undo` can take back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from minne_grader.classroom.ledger import events
from minne_grader.classroom.ledger.events import Event
from minne_grader.classroom.migration.reading import (
    DECISION,
    Stored,
    counting,
    last_decision,
    offer_of,
)
from minne_grader.classroom.standing.model import Flag, Standing
from minne_grader.classroom.views.wording import flag_text

MOST_STEPS = 1_000_000


def number(record: Stored, person: int) -> None:
    """Below zero, where no later decision's is. Work by hand is part of the step that chose it."""
    for step, decision in enumerate(record["decisions"]):
        decision["number"] = -(person * MOST_STEPS + step)
        if decision["attempt"]:
            attempt = record["attempts"][decision["attempt"] - 1]
            if attempt["origin"] != "download":
                attempt.setdefault("decision", decision["number"])


def events_of(
    records: Sequence[Stored], people: Mapping[str, int], known: Mapping[int, Standing]
) -> Iterator[Event]:
    """Those who joined another come last, so that they find that person where they stay."""
    by_key = {record["key"]: record for record in records}
    for record in sorted(records, key=lambda r: last_decision(r)["partner"] not in ("", r["key"])):
        person, before = people[record["key"]], DECISION
        flags = known[person].work.flags if known else []
        for decision in record["decisions"]:
            for event in _step(record, before, decision, people, flags):
                yield replace(event, people=(person,), decision=decision["number"])
            before = decision
        if known and record["decisions"]:  # a partner's upload never reopened a decision
            theirs = (one.key for one in known[person].work.attempts if person not in one.people)
            yield events.Looked(people=(person,), seen=tuple(theirs))
        if (lead := by_key.get(before["partner"])) and lead is not record:
            yield from _keeping_the_leads_work(record, lead, people)


def _step(
    record: Stored, old: Stored, new: Stored, people: Mapping[str, int], flags: Sequence[Flag]
) -> Iterator[Event]:
    seen = tuple(attempt["key"] for attempt in record["attempts"][: new["looked_at"]])
    if new["partner"] != old["partner"]:
        is_alone = new["partner"] == record["key"]
        yield events.Moved(partner=None if is_alone else people.get(new["partner"]))
    if new["attempt"] and new["attempt"] != old["attempt"]:
        yield events.Chosen(attempt=record["attempts"][new["attempt"] - 1]["key"], seen=seen)
    if new["took"] != old["took"] and new["took"] == offer_of(record):
        yield events.Promised(graded=record["latest"])
    if (new["total"], new["out_of"]) != (old["total"], old["out_of"]):
        yield events.TotalGiven(total=new["total"], out_of=new["out_of"])
    if new["passed"] != old["passed"]:
        yield events.VerdictGiven(passed=new["passed"])
    for comment in new["comments"][len(old["comments"]) :]:
        yield events.Commented(text=comment)
    has_looked_again = new["looked_at"] != old["looked_at"] and (new["attempt"] or new["accepted"])
    if new["total"] is None and (
        list(new["accepted"]) != list(old["accepted"]) or has_looked_again
    ):
        texts = set(new["accepted"]) & set(last_decision(record)["accepted"])
        keys = tuple(flag.key for flag in flags if _is_among(flag, texts, record))
        yield events.Accepted(flags=keys, seen=seen)
    yield events.Looked(seen=seen)


def _is_among(flag: Flag, texts: set[str], record: Stored) -> bool:
    """An accepted flag was known by its words."""
    if flag.code == "stale":
        return any(text.startswith(f"task {flag.details['task']} has changed") for text in texts)
    if flag.code != "held":
        return flag_text(flag) in texts
    score = round(sum((record["found"]["result"]["scores"] or {}).values()), 2)
    return any(f"it would be: {score:g} of" in text for text in texts)


def _keeping_the_leads_work(
    record: Stored, lead: Stored, people: Mapping[str, int]
) -> Iterator[Event]:
    """The work that someone brought along when they were given another's must not count now."""
    theirs = {attempt["content"] for attempt in lead["attempts"]}
    finding = counting(lead)
    number = last_decision(lead)["attempt"] or (finding["attempt"] if finding else 0)
    if number and any(attempt["content"] not in theirs for attempt in record["attempts"]):
        partner = last_decision(record)["partner"]
        joining = next(step for step in record["decisions"] if step["partner"] == partner)
        yield events.Chosen(
            people=(people[record["key"]], people[lead["key"]]),
            decision=joining["number"],
            attempt=lead["attempts"][number - 1]["key"],
            seen=tuple(attempt["key"] for attempt in (*record["attempts"], *lead["attempts"])),
        )
