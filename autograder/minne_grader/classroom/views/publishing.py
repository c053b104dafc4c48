"""Bring the histories, the edges, the tables and the pages up to date. It runs no check.

Each view is written only if what it is made from, or the file itself, has changed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from minne_grader.classroom import handout, versions
from minne_grader.classroom.cache import listing
from minne_grader.classroom.edge import autograded, exchange, gradebook_rows, submitted
from minne_grader.classroom.edge.gradebook_rows import CLASS
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Told
from minne_grader.classroom.settings import TERM
from minne_grader.classroom.standing.lateness import class_due
from minne_grader.classroom.standing.model import Standing
from minne_grader.classroom.standing.term import TermStanding, term_standings
from minne_grader.classroom.views import history, tables
from minne_grader.classroom.views.rows import Describer, version_of
from minne_grader.classroom.views.term_rows import term_row
from minne_grader.disk import digest, remove_file, replace_folder, write_file
from minne_grader.reports.likeness import Likeness
from minne_grader.reports.model import Row


@dataclass(frozen=True)
class Board:
    """The class as it stands, and as it is shown. The first two are by person."""

    standings: dict[int, Standing]
    described: dict[int, Row]
    alike: list[Likeness] = field(default_factory=list)
    parts: dict[str, "Board"] = field(default_factory=dict)  # of a term, by assignment

    @property
    def listed(self) -> list[Standing]:
        return [standing for standing in self.standings.values() if standing.has_row]

    @property
    def rows(self) -> list[Row]:
        return [self.described[standing.person] for standing in self.listed]


def publish(folder: ClassFolder) -> Board:
    """All of the class. Returns the assignment that is being worked on, or the term."""
    boards = describe(folder)
    for name in () if folder.is_trial else boards:
        with folder.at(name):
            boards[name] = replace(boards[name], alike=_write(folder, boards[name]))
    for name, board in boards.items():
        with folder.at(name):
            history.note_changes(folder, list(board.standings.values()))
    if not folder.is_trial:
        folder.cache.keep("published", _stamp_of_class(folder))
    parts = {name: boards[name] for name in folder.selected} if folder.is_at_term else {}
    return replace(boards[folder.assignment.name], parts=parts)


def is_published(folder: ClassFolder) -> bool:
    """Whether nothing has happened since. A view that someone has deleted does not count."""
    return folder.cache.has("published", _stamp_of_class(folder))


def _stamp_of_class(folder: ClassFolder) -> str:
    latest = next(event for event in reversed(folder.ledger.events) if not isinstance(event, Told))
    return digest({}, latest.id, latest.at, folder.settings, versions.exact_version())


def describe(folder: ClassFolder) -> dict[str, Board]:
    """Each assignment by name, and the term if there are several. It writes nothing."""
    boards = {}
    for assignment in folder.plan:
        with folder.at(assignment.name):
            standings, describer = folder.standings(), Describer(folder)
            rows = {standing.person: describer.row(standing) for standing in standings}
            boards[assignment.name] = Board({one.person: one for one in standings}, rows)
    if folder.has_several:
        with folder.at(TERM):
            boards[TERM] = _term(folder, dict(boards))
    return boards


def _term(folder: ClassFolder, parts: dict[str, Board]) -> Board:
    by_assignment = {name: list(board.standings.values()) for name, board in parts.items()}
    standings, describer = term_standings(folder.facts, by_assignment), Describer(folder)
    rows = {}
    for standing in standings:
        assert isinstance(standing, TermStanding)
        own = {name: board.described[standing.person] for name, board in parts.items()}
        rows[standing.person] = term_row(describer.row(standing), standing, own)
    return Board({standing.person: standing for standing in standings}, rows, parts=parts)


def _write(folder: ClassFolder, board: Board) -> list[Likeness]:
    """Returns the work that is alike."""
    if not folder.is_at_term:
        handout.furnish(folder)
        _write_edges(folder, board)
    shown = []
    for standing, row in zip(board.listed, board.rows, strict=True):
        shown.append((standing, row, stamp := digest({}, versions.exact_version(), row)))
        _write_page(folder, standing, row, stamp)
    _remove_pages(folder, board.listed)
    return tables.write(folder, shown)


def _write_edges(folder: ClassFolder, board: Board) -> None:
    holders = [one for one in board.standings.values() if one.person in one.work.holders]
    originals = folder.originals
    _write_gradebook(folder, holders)
    for standing in holders:
        submitted.lay_copy(folder, originals, standing)
        _write_autograded(folder, standing, board.described[standing.person])
    _remove_copies(folder, holders)


def _write_gradebook(folder: ClassFolder, holders: Sequence[Standing]) -> None:
    """Only where something has changed, since nbgrader takes seconds to import."""
    name, due = folder.assignment.name, class_due(folder.facts, folder.assignment)
    stamps = {standing.slug: _booked(standing, due) for standing in holders}
    stamps[CLASS] = digest({}, due, folder.assignment.steps, folder.settings.points)
    read = {slug: entry for (own, slug), entry in folder.entries_read.items() if own == name}
    written = gradebook_rows.read_written(folder.gradebook, name)

    def is_current(slug: str) -> bool:
        last = written.get(slug)
        return last is not None and (last.entry, last.stamp) == (read.get(slug), stamps[slug])

    changed = [standing for standing in holders if not is_current(standing.slug)]
    known = {one.slug for one in folder.facts.people.values()}
    gone = sorted(read.keys() & known - stamps.keys())
    if changed or gone or not is_current(CLASS):
        from minne_grader.classroom.edge import gradebook

        if not read and any(one.work.tally.marks or one.work.comments for one in changed):
            folder.news.append(
                "gradebook.db had lost marks, which are back as they were at Minne's last run. "
                "Give again any that you gave in formgrader after that."
            )
        gradebook.write(folder, due, changed, stamps, gone)


def _booked(standing: Standing, due: object) -> str:
    work, tally = standing.work, standing.work.tally
    marks = (
        [mark.at for mark in tally.marks.values()],
        tally.manual,
        tally.open_tasks,
        work.comments,
    )
    times = work.attempt.moment if work.attempt else None, work.due, due, tally.penalties
    return digest({}, version_of(work), marks, times, standing.person == work.lead)


def _write_autograded(folder: ClassFolder, standing: Standing, row: Row) -> None:
    work, path = standing.work, folder.part_of("autograded", standing.slug)
    assert work.graded and work.attempt
    name = f"autograded/{standing.slug}/{path.name}"
    inputs = versions.exact_version(), row.version, autograded.notices(row), row.handed_in
    if not folder.cache.has(name, digest({}, inputs, listing(path))):
        code = folder.ledger.code_of(work.graded.id)
        notebooks = autograded.notebooks(code, row)
        replace_folder(path, notebooks | submitted.timestamp_of(work.attempt))
        folder.cache.keep(name, digest({}, inputs, listing(path)))


def _write_page(folder: ClassFolder, standing: Standing, row: Row, stamp: str) -> None:
    paths = [folder.root / row.feedback]
    uses_exchange = standing.student.source == "nbgrader" and not row.parts
    if uses_exchange:
        paths.append(folder.part_of("feedback", standing.slug))
    if folder.cache.has(row.feedback, digest({}, stamp, *map(listing, paths))):
        return
    from minne_grader.reports.pages import feedback_page

    write_file(paths[0], page := feedback_page(row))
    if uses_exchange:
        exchange.lay_out_feedback(folder, standing, page)
    folder.cache.keep(row.feedback, digest({}, stamp, *map(listing, paths)))


def _remove_copies(folder: ClassFolder, holders: Sequence[Standing]) -> None:
    """Of those who no longer have any work."""
    for slug in folder.facts.slugs - {standing.slug for standing in holders}:
        submitted.remove_copy(folder, slug)
        submitted.remove_part(folder.part_of("autograded", slug))


def _remove_pages(folder: ClassFolder, listed: Sequence[Standing]) -> None:
    for slug in folder.facts.slugs - {standing.slug for standing in listed}:
        remove_file(folder.root / folder.home / "feedback" / f"{slug}.html")
