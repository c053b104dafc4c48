"""The commands for taking the course, publishing it and building it."""

import sys
from pathlib import Path

import click

from minne_grader import kit
from minne_grader.cli.group import PATH, STEP, assignment_option, main, say
from minne_grader.errors import UserError


@main.command()
@click.argument("folder", type=PATH, metavar="[DIR]", default="minne-course")
@click.option("--no-open", is_flag=True, help="Only copy the starter.")
def learn(folder: Path, no_open: bool) -> None:
    """Copy the starter to DIR and open JupyterLab. It never overwrites a file."""
    from minne_grader.authoring import learning

    added = learning.copy_starter(folder)
    say(f"Added {added} files to {folder}." if added else f"Going on with your work in {folder}.")
    if not no_open:
        sys.exit(learning.open_jupyterlab(folder))


@main.command()
@click.argument("step", type=STEP, metavar="LESSON")
def solution(step: int) -> None:
    """Show the reference solution of a lesson."""
    from minne_grader.authoring import learning

    click.echo(learning.solution_of(step))


@main.command()
@click.argument("step", type=STEP, metavar="LESSON")
@click.argument("folder", type=PATH, metavar="[DIR]", required=False)
def reset(step: int, folder: Path | None) -> None:
    """Start a lesson again. Your notebook is kept as a backup."""
    from minne_grader.authoring import learning

    backup, copies = learning.reset(step, folder)
    say(*[f"Your version is kept as {backup}."] if backup else ())
    say(f"Lesson {step} is as new. If it is open in an editor, close it without saving.")
    say(*(f"{name} holds this lesson too, and may count. Move it away if not." for name in copies))


@main.command()
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--class", "of_class", type=PATH, metavar="CLASS", help="Carry this class's starter.")
@assignment_option
def site(folder: Path, of_class: Path | None, assignment: str | None) -> None:
    """Write the course as a static site, where Python runs in the student's browser.

    It needs the extra minne[site]. Run again, it replaces only the files that it wrote.
    """
    from minne_grader.authoring.website.building import class_starter, write_site

    if assignment and not of_class:
        raise UserError("Give --class too, with the class that has that assignment.")
    starter = class_starter(of_class, assignment) if of_class else kit.files_under(kit.STARTER)
    size = write_site(folder, starter)
    say(
        f"Wrote the site to {folder} ({size / 1e6:.0f} MB). Put it on any static host with HTTPS.",
        f'To try it here:  python -m http.server --bind 127.0.0.1 --directory "{folder}"',
    )


@main.command()
@click.option("--check", is_flag=True, help="Only compare, and fail if starter/ is out of date.")
def build(check: bool) -> None:
    """See that the course is complete, and make starter/ and all else that is derived."""
    if not kit.IS_CHECKOUT and not check:
        raise UserError("build changes the kit's source: run it in a checkout, after `make setup`.")
    from minne_grader.authoring import build as building

    stale = building.build(check)
    if stale and check:
        raise UserError(f"Out of date: {', '.join(stale)}. Run `minne build`.")
    say(f"Wrote {len(stale)} files." if stale else "starter/ is up to date.")
