"""The ledger's events as they are without one person. It changes no file."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from typing import Any

from minne_grader.classroom.ledger import events
from minne_grader.classroom.ledger.events import Event
from minne_grader.engine.model import Files
from minne_grader.submissions.unpacking import unpack

NOBODY = "erased"
# The fields that a file's or a folder's name can get into. The others hold digests and times.
TEXTS = """names refused filed_as doubts team section place result notes failures message versions
    text cause name download files""".split()


class Names:
    """A person's ids and names, as whole words, in any case and with any separators."""

    def __init__(self, texts: Iterable[str]) -> None:
        spelt = set()
        for words in filter(None, (re.findall(r"[^\W_]+", text) for text in texts)):
            for start in range(len(words)):  # "Sample, Alva" for "Alva Sample"
                spelt.add(r"[\W_]*".join(map(re.escape, words[start:] + words[:start])))
        either = "|".join(sorted(spelt, key=len, reverse=True)) or r"(?!)"
        self.pattern = re.compile(rf"(?i)(?<![^\W_])({either})(?![^\W_])")

    def without(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.pattern.sub(NOBODY, value)
        if isinstance(value, tuple):
            return tuple(map(self.without, value))
        if is_dataclass(value) and not isinstance(value, type):
            own = (field.name for field in fields(value) if field.name in TEXTS)
            return replace(value, **{name: self.without(getattr(value, name)) for name in own})
        return value

    def without_in(self, files: Files) -> Files:
        """In the files' names. Their content is the team's work, which must stay as it is."""
        if any(self.pattern.search(name) for name in unpack(files)[0]):
            files = unpack(files)[0]
        renamed: Files = {}
        for name, data in files.items():
            stem, dot, ending = name.rpartition(".")
            new = f"{self.without(stem)}{dot}{ending}" if dot else self.without(name)
            renamed[f"{len(renamed)}/{new}" if new in renamed else new] = data
        return renamed


def without_person(
    before: Sequence[Event], person: int, heirs: Mapping[str, tuple[int, ...]], names: Names
) -> list[Event]:
    """What is about their work goes to the heirs, the rest of their team in that assignment."""
    theirs = {e.key for e in before if isinstance(e, events.Uploaded) and person in e.people}
    kept = []
    for event in before:
        if (changed := _without(event, person, heirs.get(event.assignment, ()))) is not None:
            if _may_name_them(event, person, theirs):
                changed = names.without(changed)
            if isinstance(changed, events.Noted):
                text = changed.text.replace(f"{NOBODY} ({NOBODY})", "a former member")
                changed = replace(changed, text=text)
            kept.append(changed)
    return kept


def _without(event: Event, person: int, heirs: tuple[int, ...]) -> Event | None:
    if isinstance(event, events.RosterGiven):
        return replace(event, rows={p: row for p, row in event.rows.items() if p != person})
    if isinstance(event, events.Moved) and event.partner == person:
        return replace(event, partner=None)
    if isinstance(event, events.Identified) and event.owner == person:
        return None
    if isinstance(event, events.TeamAnswered):
        event = replace(event, proposed=tuple(one for one in event.proposed if one != person))
    if person not in event.people:
        return event
    people = tuple(one for one in event.people if one != person)
    if isinstance(event, events.OfWork):
        people = tuple(dict.fromkeys((*people, *heirs)))
    if isinstance(event, events.Uploaded):  # these say whose upload it was, and lead back to them
        event = replace(
            event, filed_as=(), team="", section="", is_inherited=event.origin != "mend"
        )
    if isinstance(event, events.Extended):  # so that it replaces no extension of an heir's own
        event = replace(event, source=f"{event.source} of {person}")
    return replace(event, people=people) if people else None


def _may_name_them(event: Event, person: int, their_attempts: set[str]) -> bool:
    """What the instructor wrote is left to them, as is everyone else's work."""
    if isinstance(event, events.Graded):
        return person in event.people or not their_attempts.isdisjoint(event.candidates)
    kinds = events.Uploaded, events.Faulted, events.LeftOver, events.TeamAnswered, events.Noted
    return isinstance(event, kinds)
