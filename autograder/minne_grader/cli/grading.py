"""The commands that grade hand-ins."""

import secrets
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from minne_grader.cli.classes import announce
from minne_grader.cli.group import PATH, main, say, steps_option
from minne_grader.cli.own_work import grade_own
from minne_grader.errors import UserError
from minne_lab.steps import CORE

if TYPE_CHECKING:
    from minne_grader.classroom.session import Options
    from minne_grader.submissions.source import Source


@main.command()
@click.argument("path", type=PATH)
@click.option("--out", type=PATH, metavar="DIR", help="The class folder; made if need be.")
@steps_option
@click.option("--checks", metavar="DIR", help="Add private checks; kept until `--checks none`.")
@click.option("--student", metavar="ID", help="Take all of PATH as this student's work.")
@click.option(
    "--roster", metavar="FILE|none", help="A gradebook export, or a list of ids and names."
)
@click.option(
    "--students", "patterns", multiple=True, metavar="PATTERN", help="Where each one is: 'in/*/*'."
)
@click.option("--workers", type=click.IntRange(min=1), help="Processes; one a core by default.")
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the workers of a Dask cluster.")
@click.option(
    "--unconfined", is_flag=True, help="Where need be, give student code all your rights."
)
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
    must_confine = chosen["require_sandbox"] and not chosen["scheduler"]
    with ThreadPoolExecutor() as meanwhile:  # it takes as long to start as these imports
        started = meanwhile.submit(launcher) if must_confine else None
        from minne_grader.classroom.folder import ClassFolder, is_class_folder
        from minne_grader.classroom.session import Options
        from minne_grader.lms.gradebook_formats import read_sheet
        from minne_grader.lms.roster import read_roster
        from minne_grader.submissions.owners import Hints
        from minne_grader.submissions.source import open_source

    options = Options(**chosen, worksheet=read_sheet(times.read_bytes())[1] if times else None)
    if options.worksheet and options.worksheet.handed_in is None:
        raise UserError(f"{times} has no hand-in times. Give Moodle's offline grading worksheet.")
    if student and options.patterns:
        raise UserError("Give --student for one student's work, or --students, and not both.")
    if roster:
        people, sheet = ([], None) if roster == "none" else read_roster(Path(roster).read_bytes())
        options = replace(options, roster=people, worksheet=options.worksheet or sheet)
    if started and (gaps := started.result().unconfined):
        raise UserError(f"--require-sandbox: this system does not confine {'; '.join(gaps)}.")
    home = path.resolve().parent if path.resolve().name == "submitted" else path
    if is_class_folder(home) and (out is None or out.resolve() == home.resolve()):
        _grade_class(home, None, options, dry_run)
        return
    if out and out.resolve() == path.resolve():
        raise UserError("--out must be another folder than the one that holds the hand-ins.")
    hints = Hints(options.roster or [], options.patterns, may_be_own=out is None)
    if out and is_class_folder(out):
        state = ClassFolder(out).state
        hints = Hints(hints.roster if roster else state.roster, hints.patterns, (*state.patterns,))
    if out is None and (path / "minne_lab").is_dir():
        student = student or path.resolve().name
    hand_ins = path / "submitted" if is_class_folder(path) else path
    with open_source(hand_ins, student, hints) as source:
        if out is None:
            grade_own(source, options)
        else:
            _grade_class(out, source, options, dry_run)


def _grade_class(
    root: Path, source: "Source | None", options: "Options", dry_run: bool = False
) -> None:
    from minne_grader.classroom.executors import collect_seldom
    from minne_grader.classroom.folder import open_class, scratch_copy
    from minne_grader.classroom.session import grade_class
    from minne_grader.reports.terminal import class_lines, download_lines
    from minne_grader.submissions.source import ONE_STUDENT

    collect_seldom()
    if source and source.download.kind == ONE_STUDENT and source.path.is_file():
        from minne_grader.engine.grading import why_no_work

        if reason := why_no_work(source.files(source.download.hand_ins[0].attempts[0])):
            raise UserError(f"{source.path} is no hand-in: {reason}.")
    with (
        scratch_copy(root) if dry_run else nullcontext(root) as home,
        open_class(home, create=True) as folder,
    ):
        say(*download_lines(source.download) if source else ())
        is_new = not any(record.history for record in folder.records.values())
        outcome = grade_class(folder, source, options)
        has_changes = any(row.record.told < len(row.record.history) for row in outcome.rows)
        announce(folder, outcome.rows, with_first=dry_run or not is_new)
        if dry_run:
            say(*dict.fromkeys(folder.news), *["No mark would change."] * (not has_changes))
            say("This was a dry run, and nothing was stored.")
        else:
            say(*class_lines(outcome, folder, root))


@main.command()
@click.argument("folder", type=PATH, metavar="[DIR]", required=False)
@click.option("--out", type=PATH, default="autograder.zip", show_default=True)
@steps_option
def gradescope(folder: Path | None, out: Path, steps: tuple[int, ...] | None) -> None:
    """Write an autograder zip for Gradescope.

    With a class folder, it has that class's seed, lessons, points, limits and private checks.
    """
    from minne_grader.authoring.gradescope.bundle import autograder_zip
    from minne_grader.classroom.folder import open_class
    from minne_grader.classroom.session import refuse_faulty
    from minne_grader.disk import write_file
    from minne_grader.engine.model import Rules

    rules = Rules(secrets.token_hex(16))
    if folder:
        with open_class(folder) as opened:
            rules = opened.rules()
    rules = replace(
        rules, steps=steps or rules.steps, require_sandbox=False, may_be_unconfined=True
    )
    refuse_faulty(rules.private_checks)
    write_file(out, autograder_zip(rules))
    say(f"Wrote {out}. In Gradescope, set the autograder's points to {rules.max_score:g}.")


@main.command()
@click.option("--out", type=PATH, default="minne-demo", show_default=True, metavar="DIR")
def demo(out: Path) -> None:
    """Grade a built-in sample class."""
    import tempfile

    from minne_grader.authoring.demo import write_sample_class
    from minne_grader.classroom.session import Options
    from minne_grader.submissions.source import open_source

    with tempfile.TemporaryDirectory() as temporary:
        hand_ins = write_sample_class(Path(temporary, "samples"), out)
        with open_source(hand_ins) as source:
            _grade_class(out, source, Options(CORE, again=True))
