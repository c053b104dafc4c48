"""Write the pages for an oral, and the examiner's keys. It stores nothing in the class."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.standing.model import Work
from minne_grader.classroom.views.publishing import Board
from minne_grader.disk import digest, write_file
from minne_grader.engine.attempts import choose
from minne_grader.engine.readings import ON_RELEASED
from minne_grader.errors import Refused, UserError
from minne_grader.filling import reference_work
from minne_grader.reports.model import Row
from minne_grader.reports.pages import viva_pages
from minne_grader.viva.questions import Question, questions_for

EVERYONE = "all pages.html"  # no student's key has a space


def sample_of(rows: list[Row], size: int, seed: str) -> list[Row]:
    """A larger sample holds the smaller one, and a late hand-in changes it by one at most."""
    graded = (row for row in rows if row.result.scores is not None)
    return sorted(graded, key=lambda row: digest({}, seed, "sample", row.slug))[:size]


def prepare(
    folder: ClassFolder, board: Board, chosen: list[Row]
) -> tuple[list[tuple[Row, list[Question]]], list[str]]:
    """Each one's questions, and why any of them has none."""
    made, left_out, ids = [], [], {row.id for row in chosen}
    for seat, (standing, row) in enumerate(zip(board.listed, board.rows, strict=True)):
        try:
            if row.id in ids:
                made.append((row, _questions(folder, standing.work, row, seat)))
        except Refused as reason:
            left_out.append(f"No page for {row.label}: {reason}.")
    return made, left_out


def write_vivas(
    folder: ClassFolder, board: Board, chosen: list[Row], out: Path, shown: str
) -> Iterator[str]:
    made, left_out = prepare(folder, board, chosen)
    yield from left_out
    for one in made:
        _write(out, f"{one[0].slug}.html", [one], shown)
    if not made:
        raise UserError("No page could be written. The lines above say why.")
    if len(made) > 1:
        _write(out, EVERYONE, made, shown)
    name = EVERYONE if len(made) > 1 else f"{made[0][0].slug}.html"
    yield f"Pages for {len(made)}: {', '.join(row.label for row, _ in made)}."
    yield f"Print for the students: {out / 'students' / name}"
    yield f"Keep to yourself:       {out / 'examiner' / name}"


def _questions(folder: ClassFolder, stored: Work, row: Row, seat: int) -> list[Question]:
    if row.result.scores is None:
        raise Refused(row.why_not_graded)
    rules = replace(folder.rules_to_run(), steps=row.rules.steps, points=row.rules.points)
    attempts = [folder.originals.of(one) for one in stored.candidates]
    work = choose(attempts, set(rules.steps), stored.adds_up).work
    if any(note.startswith(ON_RELEASED.partition("{")[0]) for note in row.result.notes):
        work = work.based_on(reference_work(), rules.released)
    # A digest, so that the page's words say nothing of the values that the class is graded on.
    seed = digest({}, rules.seed, "viva", row.slug)
    if not (questions := questions_for(work, row.result.scores, rules, seed, seat)):
        raise Refused("no task of theirs has full marks")
    return questions


def _write(out: Path, name: str, made: list[tuple[Row, list[Question]]], shown: str) -> None:
    write_file(out / "students" / name, viva_pages(made, is_key=False, folder=shown))
    write_file(out / "examiner" / name, viva_pages(made, is_key=True, folder=shown))
