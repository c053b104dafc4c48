"""The commands that grade hand-ins."""

import secrets
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from minne_grader.cli.classes import announce
from minne_grader.cli.group import PATH, assignment_option, main, say, steps_option, team_options
from minne_grader.cli.own_work import grade_own
from minne_grader.errors import UserError
from minne_lab.steps import CORE

if TYPE_CHECKING:
    from minne_grader.classroom.actions.downloads import Download
    from minne_grader.classroom.actions.grading import Request
    from minne_grader.classroom.folder import ClassFolder
    from minne_grader.classroom.views.publishing import Board


@main.command()
@click.argument("path", type=PATH)
@click.option("--out", type=PATH, metavar="DIR", help="The class folder; made if need be.")
@assignment_option
@steps_option
@click.option("--checks", metavar="DIR", help="Add private checks; kept until `--checks none`.")
@click.option("--student", metavar="ID", help="Take all of PATH as this student's work.")
@click.option(
    "--roster", metavar="FILE|none", help="A gradebook export, or a list of ids and names."
)
@click.option(
    "--students", "patterns", multiple=True, metavar="PATTERN", help="Where each one is: 'in/*/*'."
)
@team_options
@click.option("--workers", type=click.IntRange(min=1), help="Processes; one a core by default.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the workers of a Dask cluster.")
@click.option("--unconfined", is_flag=True, help="Without Landlock, give student code your rights.")
@click.option("--require-sandbox", is_flag=True, help="Take back --unconfined; never run that way.")
@click.option("--dry-run", is_flag=True, help="Show which marks would change, and store nothing.")
@click.option("--again", is_flag=True, help="Also grade the hand-ins that are unchanged.")
@click.option("--times", type=PATH, help="Take hand-in times from this Moodle worksheet.")
def grade(
    path: Path,
    out: Path | None,
    student: str | None,
    times: Path | None,
    roster: str | None,
    dry_run: bool,
    assignment: str | None,
    **chosen: Any,
) -> None:
    """Grade an LMS download, a folder for each student, or one student's work.

    With a class folder as PATH, grade again what has changed in it. A class remembers
    --steps, --roster, --students, --checks, --workers, and --unconfined or --require-sandbox.
    One's own work without --out gets a report here, and no file is written.
    """
    from concurrent.futures import ThreadPoolExecutor

    from minne_grader.sandbox.launcher import launcher

    if chosen["unconfined"] and chosen["require_sandbox"]:
        raise UserError("Give --unconfined or --require-sandbox, and not both.")
    if chosen["team_names"] and chosen["teams"] is None:
        raise UserError("Give --team together with --teams yes or --teams no.")
    must_confine = chosen["require_sandbox"] and not chosen["scheduler"]
    with ThreadPoolExecutor() as meanwhile:  # it takes as long to start as these imports
        started = meanwhile.submit(launcher) if must_confine else None
        from minne_grader.classroom.actions.downloads import Download
        from minne_grader.classroom.actions.grading import Request
        from minne_grader.classroom.actions.importing import worksheet_in
        from minne_grader.classroom.layout import is_class_folder
        from minne_grader.lms.roster import read_roster
        from minne_grader.submissions.owners import Hints
        from minne_grader.submissions.source import open_source

    options = Request(**chosen, worksheet=worksheet_in(times) if times else None)
    if student and options.patterns:
        raise UserError("Give --student for one student's work, or --students, and not both.")
    if roster:
        people, sheet = ([], None) if roster == "none" else read_roster(Path(roster).read_bytes())
        options = replace(options, roster=people, worksheet=options.worksheet or sheet)
    if started and (gaps := started.result().unconfined):
        raise UserError(f"--require-sandbox: this system does not confine {'; '.join(gaps)}.")
    home = path.resolve().parent if path.resolve().name == "submitted" else path
    if is_class_folder(home) and (out is None or out.resolve() == home.resolve()):
        _grade_class(home, None, options, assignment, dry_run)
        return
    if out and out.resolve() == path.resolve():
        raise UserError("--out must be another folder than the one that holds the hand-ins.")
    hand_ins = path / "submitted" if is_class_folder(path) else path
    if out is not None:
        _grade_class(
            out, Download(hand_ins, student, options.patterns), options, assignment, dry_run
        )
        return
    if assignment:
        raise UserError("--assignment is one of a class's. Add --out CLASS_FOLDER.")
    if (path / "minne_lab").is_dir():
        student = student or path.resolve().name
    hints = Hints(options.roster or [], options.patterns, may_be_own=True)
    with open_source(hand_ins, student, hints) as source:
        grade_own(source, options)


def _grade_class(
    root: Path,
    download: "Download | None",
    request: "Request",
    assignment: str | None = None,
    dry_run: bool = False,
) -> None:
    from minne_grader.classroom.actions.downloads import opened_download
    from minne_grader.classroom.actions.grading import grade_class
    from minne_grader.classroom.layout import is_class_folder
    from minne_grader.classroom.opening import open_class, scratch_copy
    from minne_grader.classroom.views.remarks import remarks
    from minne_grader.classroom.views.teams import proposal_lines
    from minne_grader.reports.review import team_lines
    from minne_grader.reports.terminal import download_lines, file_lines, untimed_lines

    with ExitStack() as stack:
        home = stack.enter_context(scratch_copy(root)) if dry_run else root
        # A download that cannot be read must leave no new class behind.
        folder = stack.enter_context(open_class(home)) if is_class_folder(home) else None
        source = (
            stack.enter_context(opened_download(download, folder, request.roster))
            if download
            else None
        )
        folder = folder or stack.enter_context(open_class(home, create=True))
        folder.select(assignment)
        folder.original = root.resolve()
        say(*download_lines(source.download) if source else ())
        board, graded_now = grade_class(folder, source, request)
        has_changes = announce(folder, with_first=dry_run)
        teams = team_lines(proposal_lines(folder), str(root))
        news = dict.fromkeys(folder.news)
        if not dry_run:
            _summarise(folder, board, graded_now, root)
            say(*untimed_lines(board.rows, source.download.kind) if source else ())
            say(*news, *remarks(folder), *teams, *file_lines(root / folder.home))
            return
        say(*news, *teams)
        if not has_changes:
            say("No mark would change.")
        say("This was a dry run, and nothing was stored.")


def _summarise(folder: "ClassFolder", board: "Board", graded: dict[str, int], root: Path) -> None:
    from minne_grader.reports.terminal import class_lines

    for name, own in (board.parts or {folder.assignment.name: board}).items():
        if folder.has_several and name not in folder.facts.assignments_in_use:
            say(f"{name}: no hand-ins yet.")
            continue
        if folder.has_several:
            say(f"{name}:")
        say(*class_lines(own.rows, graded.get(name, 0), root))


@main.command()
@click.argument("folder", type=PATH, metavar="[DIR]", required=False)
@click.option("--out", type=PATH, default="autograder.zip", show_default=True)
@assignment_option
@steps_option
def gradescope(
    folder: Path | None, out: Path, assignment: str | None, steps: tuple[int, ...] | None
) -> None:
    """Write an autograder zip for Gradescope.

    With a class folder, it has that class's seed, lessons, points, limits and private checks.
    A class with several assignments gets one zip for each.
    """
    from minne_grader.authoring.gradescope.bundle import autograder_zip
    from minne_grader.classroom.actions.grading import refuse_faulty
    from minne_grader.classroom.actions.planning import refuse_if_planned
    from minne_grader.classroom.opening import open_class
    from minne_grader.disk import write_file
    from minne_grader.engine.model import Rules

    zips = {out: Rules(secrets.token_hex(16))}
    if folder:
        with open_class(folder, assignment=assignment) as opened:
            if steps:
                refuse_if_planned(opened, "--steps")
            zips, are_several = {}, opened.is_at_term
            for name in opened.selected:
                with opened.at(name):
                    zips[out.with_stem(f"{out.stem}-{name}") if are_several else out] = (
                        opened.rules_to_run()
                    )
    elif assignment:
        raise UserError("Name the class that has that assignment: minne gradescope CLASS.")
    for path, rules in zips.items():
        rules = replace(
            rules, steps=steps or rules.steps, require_sandbox=False, may_be_unconfined=True
        )
        refuse_faulty(rules.private_checks)
        write_file(path, autograder_zip(rules))
        say(f"Wrote {path}. In Gradescope, set the autograder's points to {rules.max_score:g}.")


@main.command()
@click.option("--out", type=PATH, default="minne-demo", show_default=True, metavar="DIR")
def demo(out: Path) -> None:
    """Grade a built-in sample class."""
    import tempfile

    from minne_grader.authoring.demo import write_sample_class
    from minne_grader.classroom.actions.downloads import Download
    from minne_grader.classroom.actions.grading import Request

    with tempfile.TemporaryDirectory() as temporary:
        hand_ins = write_sample_class(Path(temporary, "samples"), out)
        _grade_class(out, Download(hand_ins), Request(CORE, again=True))
