"""Write the files that go back to the LMS."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from minne_grader.classroom.actions.numbering import MOODLE, as_in_assignment
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.ledger.events import Exported, Numbered, Promised, Uploaded
from minne_grader.classroom.standing.facts import last
from minne_grader.classroom.standing.model import Standing
from minne_grader.classroom.standing.term import TermStanding
from minne_grader.classroom.views.history import returned_mark
from minne_grader.classroom.views.publishing import Board
from minne_grader.disk import write_file
from minne_grader.errors import UserError
from minne_grader.lms.columns import choose_column
from minne_grader.lms.feedback import Feedback, feedback_zip
from minne_grader.lms.gradebook import Grade, fill_in
from minne_grader.lms.gradebook_formats import OURS, Sheet, read_sheet
from minne_grader.lms.names import words
from minne_grader.reports.terminal import count, feedback_lines, summary_comment


def export_marks(
    folder: ClassFolder,
    board: Board,
    gradebook: bytes,
    out: Path,
    provisional: bool,
    column: str | None,
    **given: Any,
) -> Iterator[str]:
    """An option that is None stays as it was at the last export to that column."""
    sheet, students = read_sheet(gradebook)[1], as_in_assignment(folder)
    column = column or _column_of_assignment(folder, sheet)
    title = choose_column(sheet, column).title
    given = {name: value for name, value in given.items() if value is not None}
    earlier = dict(folder.options.exports.get(title, {}))
    for pair in ({"form", "words"}, {"scale", "out_of"}):  # each says one thing together
        if given.keys() & pair:
            earlier = {name: value for name, value in earlier.items() if name not in pair}
    if kept := [_as_flag(name, value) for name, value in earlier.items() if name not in given]:
        yield f"As at the last export to this column: {' '.join(kept)}."
    choices = dict(options := earlier | given)
    comments = choices.pop("comments", True)
    marks = [
        Grade(
            students[standing.person],
            row.total,
            row.max_total,
            row.passed,
            summary_comment(row) * comments,
            provisional or not row.waits_for,
            row.is_absent,
        )
        for standing, row in zip(board.listed, board.rows, strict=True)
    ]
    filled = fill_in(gradebook, marks, column=column, **choices)
    ready = sum(mark.total is not None and mark.is_settled for mark in marks)
    if 0 < filled.written < ready:
        yield f"Marks that are ready and cannot be written: {ready - filled.written}. See below."
    listed = board.listed
    yield from _no_longer_earned(folder, board)
    yield from _lowered(folder, board, [listed[at] for at in filled.owners])
    yield from filled.notes
    if not filled.written:
        raise UserError("No mark could be written, so no file was. The lines above say why.")
    for standing in (listed[at] for at in filled.owners if listed[at].given_verdict is False):
        who = board.described[standing.person].label
        yield f"{who} is not passed, as you decided. A column of points does not show that."
    with folder.ledger.transaction():
        columns = folder.options.columns | {folder.assignment.name: title}
        folder.remember(exports=folder.options.exports | {title: options}, columns=columns)
        note_exports(folder, [listed[at] for at in filled.owners], out.name)
        write_file(out, filled.data)
    wrote = f'Wrote {filled.written} marks to "{filled.column}" in {out}.'
    skips = f" As it stands, {filled.lms} skips {filled.skipped} of them: see above."
    yield f"{wrote} Upload it to {filled.lms}.{skips if filled.skipped else ''}"


def filled_name(gradebook: Path, sheet: Sheet) -> Path:
    ending = ".csv" if sheet.lms == "Canvas" else gradebook.suffix
    return gradebook.with_name(f"{gradebook.stem}-filled{ending}")


def _column_of_assignment(folder: ClassFolder, sheet: Sheet) -> str | None:
    """In a term: the one that it had last, or else the one that bears its name."""
    # A worksheet is one assignment's.
    if not folder.has_several or MOODLE in sheet.ids or not sheet.nameable:
        return None
    name, titles = folder.assignment.name, list(dict.fromkeys(one.title for one in sheet.nameable))
    if (earlier := folder.options.columns.get(name)) in titles:
        return earlier
    own = "".join(words(name))
    named = [title for title in titles if own in _runs_of(words(title))]
    if len(named) > 1:
        named = [title for title in named if OURS.search(title)]
    if len(named) != 1:
        choices = ", ".join(f'"{title}"' for title in titles)
        raise UserError(f"No single column is named after {name}; give --column one of {choices}.")
    return named[0]


def _runs_of(said: list[str]) -> set[str]:
    """So that "Minne week 1" has the name week1, and "Week 10" has not."""
    places = range(len(said))
    return {"".join(said[start : end + 1]) for start in places for end in places}


def _as_flag(name: str, value: Any) -> str:
    if name == "words":
        return f"--fail-as {value[0]} --pass-as {value[1]}"
    if name == "out_of":
        return f"--out-of {value:g}"
    if isinstance(value, bool):
        return f"--{'' if value else 'no-'}{name}"
    return f"--{'as' if name == 'form' else 'drop-prefix'} {shlex.quote(value)}"


def export_feedback(
    folder: ClassFolder,
    board: Board,
    gradebook: Sheet | None,
    out: Path,
    provisional: bool,
) -> Iterator[str]:
    everyone, students = [], as_in_assignment(folder)
    for standing, row in zip(board.listed, board.rows, strict=True):
        if row.is_absent and row.total is None:
            continue
        uploads = _uploads_to_answer(folder, standing)
        number = last(folder.facts.about(Numbered, [standing.person], folder.assignment.name))
        everyone.append(
            Feedback(
                students[standing.person],
                standing.slug,
                (folder.root / row.feedback).read_bytes(),
                "\n".join(feedback_lines(row)),
                [upload.filed_as for upload in uploads if upload.filed_as],
                is_settled=provisional or standing.is_settled,
                has_own_work=bool(uploads),
                number=number.number if number and number.is_sure else "",
                page_name=row.feedback,
                is_in_roster=standing.person in folder.facts.roster,
            )
        )
    packed = feedback_zip(everyone, gradebook)
    yield from packed.notes
    if not packed.written:
        raise UserError("Nobody can be reached, so no zip was written. The lines above say why.")
    with folder.ledger.transaction():
        note_exports(folder, [one for one in board.listed if one.slug in packed.keys], out.name)
        write_file(out, packed.data)
    yield f"Wrote feedback for {count(packed.written, 'student')} to {out}. {packed.advice}"


def _uploads_to_answer(folder: ClassFolder, standing: Standing) -> list[Uploaded]:
    """Their own. An upload in the group's name is answered once, with its first member's page."""
    people = folder.facts.people
    groups = [member for member in standing.work.members if people[member].is_group]
    others = [member for member in standing.work.members if member not in groups]
    whose = [standing.person, *groups] if others[:1] == [standing.person] else [standing.person]
    return folder.facts.about(Uploaded, whose, folder.selected[-1])  # a term's goes with the last


def _no_longer_earned(folder: ClassFolder, board: Board) -> Iterator[str]:
    """An LMS passes over an empty cell, so no upload can take a mark away."""
    for standing in (one for one in board.standings.values() if one.total is None):
        then = returned_mark(folder.facts, folder.assignment.name, standing.person)
        if then and then.total is not None and standing.person not in folder.facts.owners:
            who = board.described[standing.person].label
            yield (
                f"{who} was given {then.total:g} before, and has no mark now. "
                "Remove it in your gradebook, or give them a total."
            )


def _lowered(folder: ClassFolder, board: Board, written: Sequence[Standing]) -> Iterator[str]:
    """The gradebook that is given may not hold the earlier mark."""
    for standing in written:
        then = returned_mark(folder.facts, folder.assignment.name, standing.person)
        if then and then.total and standing.total is not None and standing.total < then.total:
            who = board.described[standing.person].label
            yield f"{who} was given {then.total:g} before, and now gets {standing.total:g}."


def note_exports(folder: ClassFolder, standings: Sequence[Standing], where: str) -> None:
    """The export of a term is one of each assignment's result too."""
    facts, promised = folder.facts, set()
    for standing in standings:
        is_provisional = not standing.is_settled
        folder.add(Exported(people=(standing.person,), where=where, is_provisional=is_provisional))
        for part in standing.parts.values() if isinstance(standing, TermStanding) else [standing]:
            graded = part.work.graded
            if graded is None or graded.id in promised:
                continue
            promised.add(graded.id)
            latest = last(facts.about(Promised, part.work.members, graded.assignment))
            if latest is None or latest.graded != graded.id:
                promise = Promised(people=graded.people, graded=graded.id)
                folder.ledger.add(replace(promise, assignment=graded.assignment))
