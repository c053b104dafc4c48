"""The commands that work on a class folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from minne_grader.cli.group import (
    PATH,
    assignment_option,
    main,
    parse_steps,
    say,
    steps_option,
    team_options,
)
from minne_grader.errors import UserError
from minne_grader.questions import ORAL
from minne_grader.reports.wording import printable

if TYPE_CHECKING:
    from minne_grader.classroom.folder import ClassFolder
    from minne_grader.classroom.views.publishing import Board

PLANS = "one-lab", "three-weeks", "advanced"


def announce(opened: "ClassFolder", with_first: bool = True) -> bool:
    """Print each change of a mark that no command has printed yet. Returns whether any had."""
    from minne_grader.classroom.actions.looking import telling_changes

    with telling_changes(opened, with_first) as lines:
        if lines:
            say("Changes of marks:", *(f"  {line}" for line in lines))
    return bool(lines)


def _conclude(opened: "ClassFolder", board: "Board", shown: Path) -> None:
    from minne_grader.reports.review import outdated_lines

    announce(opened)
    say(*dict.fromkeys(opened.news), *outdated_lines(board.rows, str(shown)))
    opened.news.clear()


def _total(context: Any, option: Any, text: str | None) -> float | str | None:
    try:
        return text if text is None or text == "none" else float(text)
    except ValueError:
        raise click.BadParameter("give a number such as 87.5, or none.") from None


@main.command()
@click.argument("folder", type=PATH, metavar="DIR")
@steps_option
@click.option(
    "--release",
    "released",
    callback=lambda c, o, text: () if text == "none" else parse_steps(c, o, text),
    metavar="3|none",
    help="Hand out the reference for these earlier lessons, which the class does not grade.",
)
@click.option("--plan", type=click.Choice(PLANS), help="Start from a ready plan of assignments.")
def init(
    folder: Path, steps: tuple[int, ...] | None, released: tuple[int, ...] | None, plan: str | None
) -> None:
    """Make a class folder, with settings and a starter to hand out, or renew its starters."""
    from minne_grader.classroom import handout
    from minne_grader.classroom.actions.planning import set_up
    from minne_grader.classroom.opening import open_class

    if plan and (steps or released is not None):
        raise UserError("Give --plan by itself. It names the lessons, and what is released.")
    with open_class(folder, create=True) as opened:
        _conclude(opened, set_up(opened, plan, steps, released), folder)
        say(f"The class folder is {folder}. Keep it private: it holds the seed and the solution.")
        first, *later = opened.plan
    say(f"Hand out:  {folder / handout.starter_name(first)}")
    for before, assignment in zip(opened.plan, later, strict=False):
        say(f"  and when {before.name} is over:  {folder / handout.notice_name(assignment)}")
    which = f" --assignment {first.name}" if later else ""
    say(
        f"Settings:  {folder / 'minne.toml'}",
        f"Then run:  minne grade DOWNLOAD.zip --out {folder}{which}",
    )


@main.command()
@click.argument("folder", type=PATH, metavar="CLASS")
@click.argument("id", required=False)
@click.option("--accept", is_flag=True, help="Keep the result as it is, and clear its flags.")
@click.option("--attempt", type=int, metavar="N", help="Grade this attempt.")
@click.option("--version", metavar="FILE", help="Of two versions of a notebook, grade this one.")
@click.option("--take-new", is_flag=True, help="Take a lower new result; without ID, everyone's.")
@click.option(
    "--total", callback=_total, metavar="POINTS|none", help="Give this total, or drop it."
)
@click.option("--passed", type=bool, metavar="yes|no", help="Decide whether they have passed.")
@click.option("--comment", help="Add this to the student's feedback.")
@click.option("--with", "partner", metavar="OTHER|none", help="Let this student's work count.")
@click.option("--is", "owner", metavar="PERSON|nobody", help="Say whose work the name ID is.")
@click.option("--undo", is_flag=True, help="Take back the latest decision.")
@click.option("--undo-download", is_flag=True, help="Take back the latest download, for everyone.")
@team_options
@assignment_option
def review(
    folder: Path,
    id: str | None,
    assignment: str | None,
    teams: bool | None,
    team_names: tuple[str, ...],
    undo_download: bool,
    **given: Any,
) -> None:
    """List what needs your decision, or record one about the student ID."""
    from minne_grader.classroom.actions import reviewing
    from minne_grader.classroom.actions.looking import take_in
    from minne_grader.classroom.opening import open_class
    from minne_grader.classroom.views.publishing import publish

    answer, no_answer = reviewing.Answer(**given), reviewing.Answer()
    if team_names and teams is None:
        raise UserError("Give --team together with --teams yes or --teams no.")
    if teams is not None and (id or answer != no_answer):
        raise UserError("Give --teams by itself. For one student, there is --with.")
    if undo_download and (id or answer != no_answer or teams is not None):
        raise UserError("Give --undo-download by itself. For one student, there is --attempt.")
    if id is None and answer not in (no_answer, reviewing.Answer(take_new=True)):
        raise UserError(f"Say whom that is about: minne review {folder} ID, and then the option.")
    with open_class(folder, assignment=assignment) as opened:
        take_in(opened)
        person = opened.find(id) if id else None
        if id and answer != no_answer and not (assignment or answer.owner):
            opened.require_one("that is about, or term for the sum")
        if teams is not None:
            board = reviewing.decide_teams(opened, {teams: team_names or None})
        elif undo_download:
            board = reviewing.undo_download(opened)
        elif answer == no_answer:
            board = publish(opened)
        elif person is None:
            board = reviewing.take_all_new(opened)
        else:
            about = opened.find_entry(id) if id and answer.owner else person
            board = reviewing.decide(opened, about, answer)
            person = opened.facts.owners.get(about, about)
        _show_review(opened, board, person, folder)


def _show_review(opened: "ClassFolder", board: "Board", person: int | None, shown: Path) -> None:
    from minne_grader.classroom.views.history import history_lines
    from minne_grader.classroom.views.teams import proposal_lines
    from minne_grader.reports import review as lines

    parts, proposed = board.parts or {"": board}, proposal_lines(opened)
    if person is None:
        for name, part in parts.items():
            for row in lines.to_review(part.rows):
                say(*lines.student_lines(row, str(shown), name), "")
        say(*lines.team_lines(proposed, str(shown)))
    else:
        history = list(history_lines(opened, person))
        say(*lines.student_lines(board.described[person], str(shown), history=history), "")
    _conclude(opened, board, shown)
    id = board.described[person].id if person else None
    for name, part in parts.items():
        alike = [same for same in part.alike if id in (None, same.id, same.other)]
        say(*lines.alike_lines(alike, part.rows, name))
    say(lines.left_line(sum(len(lines.to_review(part.rows)) for part in parts.values()), proposed))


@main.command()
@click.argument("folder", type=PATH, metavar="CLASS")
@click.argument("id", nargs=-1)
@click.option("--out", type=PATH, required=True, metavar="DIR", help="Where to write the pages.")
@click.option("--sample", type=click.IntRange(min=1), metavar="N", help="Only so many students.")
@assignment_option
def viva(
    folder: Path, id: tuple[str, ...], out: Path, sample: int | None, assignment: str | None
) -> None:
    """Write each student a page of questions on their own code, and a key for the examiner."""
    from minne_grader.classroom.actions.examining import sample_of, write_vivas
    from minne_grader.classroom.actions.looking import look
    from minne_grader.classroom.opening import open_class

    if id and sample:
        raise UserError("Give an ID or --sample, and not both.")
    with open_class(folder, assignment=assignment) as opened:
        if opened.is_at_term:
            opened.select(opened.latest_in_use)
        _conclude(opened, board := look(opened), folder)
        chosen = sample_of(board.rows, sample, opened.seed) if sample else board.rows
        if id:
            chosen = [board.described[opened.find(one)] for one in id]
        for line in write_vivas(opened, board, chosen, out, str(folder)):
            say(line)


@main.command()
@click.argument("folder", type=PATH, metavar="CLASS")
@click.argument("id")
@click.argument("task", required=False)
@assignment_option
def explain(folder: Path, id: str, task: str | None, assignment: str | None) -> None:
    """Replay a student's failed checks: the calls, what came back and what was wanted."""
    from minne_grader.classroom.actions import explaining
    from minne_grader.classroom.actions.looking import look
    from minne_grader.classroom.opening import open_class

    with open_class(folder, assignment=assignment) as opened:
        if task and not assignment:
            opened.select_by_task(task)
        opened.require_one("to replay, or name a task")
        _conclude(opened, look(opened), folder)
        say(*explaining.explain(opened, opened.standing_of(opened.find(id)), task))


@main.command()
@click.argument("folder", type=PATH, metavar="CLASS")
@click.argument("marked", type=PATH, nargs=-1, metavar="[SHEET]...")
@click.option("--for", "names", multiple=True, metavar="NAME", help="An assistant; give each.")
@click.option("--out", type=PATH, default="sheets", show_default=True, metavar="DIR")
@click.option("--semicolons", is_flag=True, help="For an Excel that writes 7,5 for 7.5.")
@click.option("--xlsx", is_flag=True, help="Write workbooks, and not CSV.")
@click.option("--replace", "overwrite", is_flag=True, help="Let a sheet replace an earlier mark.")
@assignment_option
def sheets(
    folder: Path,
    marked: tuple[Path, ...],
    names: tuple[str, ...],
    out: Path,
    semicolons: bool,
    xlsx: bool,
    overwrite: bool,
    assignment: str | None,
) -> None:
    """Share the written answers among assistants, or read their marked SHEETs back."""
    from minne_grader.classroom.actions import marking_sheets
    from minne_grader.classroom.actions.looking import look
    from minne_grader.classroom.opening import open_class
    from minne_grader.disk import write_file

    if bool(marked) == bool(names):
        raise UserError("Give either --for NAME to write sheets, or the marked sheets to read.")
    entries = [one for p in marked for one in marking_sheets.read_entries(p.name, p.read_bytes())]
    with open_class(folder, assignment=assignment) as opened:
        board = look(opened)
        if names:
            _conclude(opened, board, folder)
            separator = "" if xlsx else ";" if semicolons else ","
            made = marking_sheets.sheets(opened, list(dict.fromkeys(names)), separator)
            for path in (out / sheet.name for sheet in made if (out / sheet.name).exists()):
                raise UserError(f"{path} is there already, and may hold marks. Give another --out.")
            for sheet in made:
                write_file(out / sheet.name, sheet.data)
                say(f"Wrote {out / sheet.name}. Answers in it: {sheet.answers}.")
            return
        written, refused = marking_sheets.write_marks(opened, entries, overwrite)
        _conclude(opened, board := look(opened), folder)
        parts = [part.listed for part in board.parts.values()] or [board.listed]
        left = {
            (one.work.lead, id) for own in parts for one in own for id in one.to_mark if id != ORAL
        }
        say(*refused, f"Marks read: {written}. Answers left to mark: {len(left)}.")
    if refused:
        raise UserError(f"Rows that were not written: {len(refused)}. Mend them and read again.")


@main.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--into", type=PATH, help="The gradebook exported from the LMS.")
@click.option("--feedback", type=PATH, metavar="FILE.zip", help="Write everyone's feedback here.")
@click.option("--column", help="The column to fill, where there are several.")
@click.option("--provisional", is_flag=True, help="Also write the marks that are not settled.")
@click.option("--scale/--no-scale", default=None, help="Rescale totals to the column's maximum.")
@click.option(
    "--out-of",
    type=click.FloatRange(0, 1e6, min_open=True),
    metavar="POINTS",
    help="Rescale them to this, where the file gives no maximum.",
)
@click.option("--as", "form", type=click.Choice(["points", "passed"]), help="What it takes.")
@click.option("--pass-as", metavar="VALUE", help="Write this for those who passed.")
@click.option("--fail-as", metavar="VALUE", help="Write this for those who did not.")
@click.option("--drop-prefix", "prefix", help="Match ids without this start.")
@click.option("--comments/--no-comments", default=None, help="Add a summary to the comments.")
@click.option("--out", type=PATH, help="The copy to write; NAME-filled by default.")
@assignment_option
def export(
    folder: Path,
    into: Path | None,
    out: Path | None,
    feedback: Path | None,
    provisional: bool,
    assignment: str | None,
    **choices: Any,
) -> None:
    """Fill the class's marks into a copy of the LMS's gradebook, or pack the feedback.

    The class remembers how each column was filled, until you give other options for it.
    """
    from minne_grader.classroom.actions.exporting import export_feedback, export_marks, filled_name
    from minne_grader.classroom.actions.looking import look
    from minne_grader.classroom.opening import open_class
    from minne_grader.classroom.views.remarks import remarks
    from minne_grader.lms.gradebook_formats import read_sheet
    from minne_grader.reports.review import outdated_lines
    from minne_grader.reports.terminal import late_lines, waiting_lines

    words = choices.pop("fail_as"), choices.pop("pass_as")
    if not (into or feedback):
        raise UserError("Give --into GRADEBOOK.csv for marks, --feedback FILE.zip, or both.")
    if any(words) and not all(words):
        raise UserError("Give both --pass-as and --fail-as.")
    if feedback and feedback.suffix.lower() != ".zip":
        raise UserError("--feedback names the zip to write, such as feedback.zip.")
    original = into.read_bytes() if into else b""
    if into and out and out.resolve() == into.resolve():
        raise UserError("--out must be another file than --into, which is never changed.")
    with open_class(folder, assignment=assignment) as opened:
        if not assignment:
            opened.require_one("to export, or term for the sum")
        sheet = read_sheet(original)[1] if into else None
        board = look(opened, sheet)
        rows = board.rows
        if not rows:
            raise UserError(f"{folder} has no hand-ins yet. Run `minne grade` first.")
        announce(opened)
        say(*dict.fromkeys(opened.news), *remarks(opened), *outdated_lines(rows, str(folder)))
        say(*late_lines(rows), *waiting_lines(rows, provisional))
        if into and sheet:
            out = out or filled_name(into, sheet)
            choices["words"] = words if all(words) else None
            for line in export_marks(opened, board, original, out, provisional, **choices):
                say(line)
        if feedback:
            for line in export_feedback(opened, board, sheet, feedback, provisional):
                say(line)


@main.command()
@click.argument("folder", type=PATH, metavar="CLASS")
@click.argument("id")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(folder: Path, id: str, yes: bool) -> None:
    """Remove one student from every file of the class, for good."""
    from minne_grader.classroom.actions import erasing
    from minne_grader.classroom.actions.looking import look, take_in
    from minne_grader.classroom.opening import open_class
    from minne_grader.lms.matching import label

    with open_class(folder) as opened:
        take_in(opened)
        person = opened.find(id)
        who = printable(label(opened.facts.people[person].student))
        if not yes:
            click.confirm(f"Erase all work, marks and feedback of {who}, for good?", abort=True)
            take_in(opened)  # the question may have stood for long
        erasure = erasing.erase(opened, person)
        say(f"Erased {who}. Later downloads will not add them again.")
        if erasure.heirs:
            say("Their team keeps its work, its marks and its due date.")
        _conclude(opened, board := look(opened), folder)
        say("Downloads, exports and sheets that you keep are not changed.")
        say(*erasing.left_to_look_in(opened, erasure, board))
