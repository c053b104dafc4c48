"""Whose work counts for whom, and which due date holds for it."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.records import Record
from minne_grader.lms.matching import label
from minne_grader.lms.roster import MAX_TEAM


@dataclass
class Groups:
    """All by key."""

    leads: dict[str, Record] = field(default_factory=dict)  # whose work counts in place of theirs
    doubts: dict[str, str] = field(default_factory=dict)
    extensions: dict[str, datetime] = field(default_factory=dict)  # from minne.toml
    lms_dues: dict[str, datetime] = field(default_factory=dict)


def groups_of(folder: ClassFolder) -> Groups:
    records, groups = {record.key: record for record in folder.records.values()}, Groups()
    members = defaultdict(list)
    for key, record in sorted(records.items()):
        if record.decision.partner in records and record.decision.partner != key:
            groups.leads[key] = records[record.decision.partner]
        elif not record.decision.partner and (name := record.student.group or record.team):
            members[name].append(record)
    for name, own in members.items():
        if len(own) <= MAX_TEAM:
            _share(groups, name, own)
    for key, lead in groups.leads.items():  # one step is enough, since `review` refuses chains
        groups.leads[key] = groups.leads.get(lead.key, lead)
    groups.leads = {key: lead for key, lead in groups.leads.items() if lead.key != key}
    _add_dates(groups, folder)
    return groups


def _share(groups: Groups, name: str, members: list[Record]) -> None:
    """If the group has one piece of work. The copy that a person has marked or mended counts."""
    scored = [record for record in members if record.counting.result.scores is not None]
    if not (working := scored or [record for record in members if record.attempts][:1]):
        return
    if len({_latest(record) for record in working}) > 1:
        who = " and ".join(label(record.student) for record in working)
        doubt = f"in {name}, {who} handed in different work: --with OTHER lets one count for both"
        groups.doubts |= {record.key: doubt for record in members}
        return
    touched = [record for record in working if record.marked or record.decision.attempt]
    lead = (touched or [record for record in working if record.decisions] or working)[0]
    groups.leads |= {r.key: lead for r in members if r is not lead and r not in touched}


def _latest(record: Record) -> str:
    return [attempt for attempt in record.attempts if not attempt.mends][-1].digest


def _add_dates(groups: Groups, folder: ClassFolder) -> None:
    """A group's work is due when its last member's is."""
    for record in folder.records.values():
        key = groups.leads.get(record.key, record).key
        for id in folder.ids_of(record) & folder.settings.extensions.keys():
            date = folder.settings.extensions[id]
            groups.extensions[key] = max(date, groups.extensions.get(key, date))
        if record.due:
            date = datetime.fromisoformat(record.due)
            date = date.replace(tzinfo=date.tzinfo or folder.settings.zone)
            groups.lms_dues[key] = max(date, groups.lms_dues.get(key, date))
