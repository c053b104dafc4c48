"""Remove one person from every file of the class. Their team keeps its work and its mark."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from minne_grader.classroom import restoring
from minne_grader.classroom.actions.enrolling import tokens_of
from minne_grader.classroom.actions.forgetting import Names, without_person
from minne_grader.classroom.edge import gradebook
from minne_grader.classroom.edge.submitted import remove_copy
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.layout import (
    ASSIGNMENTS,
    DAMAGED,
    OURS,
    SETTINGS,
    STAGES,
    TABLES,
)
from minne_grader.classroom.ledger import events
from minne_grader.classroom.originals import Originals
from minne_grader.classroom.settings import TEMPLATE
from minne_grader.classroom.settings_editing import remove_extensions
from minne_grader.classroom.standing.lateness import extensions_in_settings
from minne_grader.classroom.standing.teams import Teams
from minne_grader.classroom.views.publishing import Board
from minne_grader.disk import remove_file, remove_folder
from minne_grader.errors import Refused
from minne_grader.submissions.unpacking import unpack
from minne_lab.notebooks.text import decoded

Heirs = dict[
    str, tuple[int, ...]
]  # the rest of their team, in each assignment in which they had one
CHECKPOINTS = ".ipynb_checkpoints"  # JupyterLab keeps a copy there of each file that it opens


@dataclass(frozen=True)
class Erasure:
    words: re.Pattern[str]  # any part of their name, and their ids
    heirs: Heirs


def erase(folder: ClassFolder, person: int) -> Erasure:
    """The ledger goes last, so a run that is cut off can be repeated."""
    facts = folder.facts
    teams = {name: Teams(facts, name) for name in [*(one.name for one in folder.plan), ""]}
    mates = {name: [one for one in own.of(person) if one != person] for name, own in teams.items()}
    people = {name for name, own in mates.items() if not all(facts.people[p].is_group for p in own)}
    heirs = {name: tuple(mates[name]) for name in mates if name in people and name}
    # Its last member takes a group along.
    left_behind = {one for own in mates.values() for one in own}
    gone = [person, *sorted(left_behind - {one for name in people for one in mates[name]})]
    gone += facts.other_names_of(person)
    known_as = [event for event in facts.all(events.Enrolled) if event.people[0] in gone]
    ids = {id for id, one in facts.by_id.items() if one in gone}
    slugs = {event.slug for event in known_as}
    slugs -= {one.slug for other, one in facts.people.items() if other not in gone}
    students = [event.student for event in known_as]
    whole = [*ids, *slugs, *(text for s in students for text in (s.name, s.email, s.school_id))]
    names = Names(whole)

    for name, own in heirs.items():
        with folder.at(name):
            _pass_on_extension(folder, person, own)
    kept = list(folder.ledger.events)
    for one in gone:
        kept = without_person(kept, one, heirs, names)
    _pass_on_originals(folder, kept, names)
    for name, own in heirs.items():
        with folder.at(name):
            for heir in own:  # laid out again, without the name in any file's
                remove_copy(folder, facts.people[heir].slug)
    _remove_files(folder, ids, sorted(slugs))
    tokens = sorted({token for student in students for token in tokens_of(folder.seed, student)})
    with folder.ledger.transaction():
        erased = folder.ledger.add(events.Erased(tokens=tuple(tokens)))
        folder.ledger.rewrite([*kept, erased])
        _keep_teams(folder, teams, gone)
    folder.ledger.compact()
    restoring.back_up(folder.root, folder.ledger)
    parts = (part for s in students for part in re.findall(r"\w+", s.name) if len(part) > 2)
    return Erasure(Names([*whole, *parts]).pattern, heirs)


def _pass_on_extension(folder: ClassFolder, person: int, heirs: tuple[int, ...]) -> None:
    """Its line in minne.toml is about to go."""
    due = extensions_in_settings(folder.facts, folder.assignment).get(person)
    if due and heirs:
        source = f"a former member, {folder.ledger.next_id}"
        folder.add(events.Extended(people=heirs, source=source, due=due.isoformat()))


def _pass_on_originals(folder: ClassFolder, kept: list[events.Event], names: Names) -> None:
    """Copy the team's zips to the folder of the member who has them now."""
    before = {event.id: event for event in folder.ledger.events}
    originals = Originals(folder.root, folder.facts.people)
    for new in kept:
        old = before[new.id]
        if not isinstance(new, events.Uploaded | events.Graded) or new.people[0] == old.people[0]:
            continue
        assert isinstance(old, events.Uploaded | events.Graded)
        if not isinstance(files := originals.read(old), Refused):
            originals.keep(new, names.without_in(files))


def _keep_teams(folder: ClassFolder, before: Mapping[str, Teams], gone: list[int]) -> None:
    """Two who had each joined the erased person are still one team."""
    for name, teams in before.items():
        now, others = Teams(folder.facts, name), tuple(one for one in before if one != name)
        for person in folder.facts.people:
            team = tuple(one for one in teams.of(person) if one not in gone)
            if person == team[0] and now.of(person) != team:
                answer = events.TeamAnswered(name="", proposed=team, shares=True, spares=others)
                folder.ledger.add(replace(answer, people=team))


def _remove_files(folder: ClassFolder, ids: set[str], slugs: list[str]) -> None:
    remove_extensions(folder.root, ids)
    folder.read_settings()
    gradebook.erase(folder, slugs)
    folder.entries_read = {k: one for k, one in folder.entries_read.items() if k[1] not in slugs}
    folder.cache.clear()
    for slug in slugs:
        for stage in STAGES:
            remove_folder(folder.root / stage / slug)
    remove_file(folder.root / DAMAGED)
    for home in _homes(folder.root):
        own = [*(home / name for name in TABLES), *(home / f"feedback/{s}.html" for s in slugs)]
        for path in [*own, *home.glob("feedback/*.html")]:  # anyone's page may have named them
            remove_file(path.parent / CHECKPOINTS / f"{path.stem}-checkpoint{path.suffix}")
        for path in own:
            remove_file(path)


def _homes(root: Path) -> list[Path]:
    return [root, *(path for path in root.glob(f"{ASSIGNMENTS}/*") if path.is_dir())]


def left_to_look_in(folder: ClassFolder, erasure: Erasure, board: Board) -> Iterator[str]:
    """What people wrote is theirs to change, so it is only named."""
    root, words = folder.root, erasure.words
    for name in sorted({path.name for path in root.iterdir()} - {*OURS, CHECKPOINTS}):
        yield f"Not Minne's, so look in it: {name}"
    pages = {root / row.feedback for row in board.rows}
    paths = [*(root / name for name in SETTINGS), *root.glob(f"{CHECKPOINTS}/*")]
    paths += sorted({*root.glob("feedback/*"), *root.glob(f"feedback/{CHECKPOINTS}/*")} - pages)
    for path in filter(Path.is_file, paths):
        lines = set(decoded(path.read_bytes()).text.splitlines()) - set(TEMPLATE.splitlines())
        if any(map(words.search, [path.name, *lines])):
            yield f"It still names them, so edit or delete it: {path.relative_to(root).as_posix()}"
    boards = board.parts or {folder.assignment.name: board}
    rows = [row for one in (board, *board.parts.values()) for row in one.rows]
    for who in dict.fromkeys(row.label for row in rows if words.search(" ".join(row.comments))):
        yield f"A comment on {who} names them. It is in gradebook.db, or in a decision."
    for name, heirs in erasure.heirs.items():
        for attempt in boards[name].standings[heirs[0]].work.attempts:
            files = folder.originals.of(attempt)
            texts = [] if isinstance(files, Refused) else unpack(files)[0].values()
            if any(words.search(decoded(data).text) for data in texts):
                where = folder.originals.name_of(attempt.first)
                yield f"The team's own work may name them, and stays: {where}"
