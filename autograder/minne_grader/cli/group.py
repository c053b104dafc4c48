"""What the commands share: their group, its error messages, and the common options."""

import io
import sys
from pathlib import Path
from typing import Any

import click

from minne_grader import lessons
from minne_grader.disk import Locked
from minne_grader.errors import GraderFault, UserError
from minne_grader.reports.wording import printable
from minne_lab.steps import CORE, STEPS
from minne_lab.tasks import CourseError

PATH = click.Path(path_type=Path, readable=False)
STEP = click.IntRange(min(STEPS), max(STEPS))


def say(*lines: str) -> None:
    for line in lines:
        click.echo(printable(line).rstrip())


def _advice_to_close(error: Locked) -> str:
    path = Path(error.filename)
    what = f"the files in {path.name}" if path.is_dir() else path.name
    return (
        f"{path} cannot be changed: {error.strerror}. Another program may be using it, "
        f"so close {what} and run again; nothing is lost."
    )


class Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a name the terminal cannot show
        try:
            return super().invoke(context)
        except (UserError, GraderFault) as error:
            lines = (printable(str(line)) for line in error.args)
            raise click.ClickException("\n".join(lines)) from None
        except CourseError as error:
            raise click.ClickException(
                "\n  ".join(["The course is incomplete.", *error.args])
            ) from None
        except BrokenPipeError:
            raise
        except Locked as error:
            raise click.ClickException(printable(_advice_to_close(error))) from None
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            message = f"{where}{error.strerror or error}. Mend that and run again; nothing is lost."
            raise click.ClickException(printable(message)) from None
        except KeyboardInterrupt:
            click.echo("\nStopped. Run the same command again to finish the rest.", err=True)
            sys.exit(130)


def parse_steps(context: Any, option: Any, text: str | None) -> tuple[int, ...] | None:
    if text is None:
        return None
    try:
        return lessons.from_text(text)
    except ValueError as advice:
        raise click.BadParameter(str(advice)) from None


steps_option = click.option(
    "--steps",
    callback=parse_steps,
    metavar="1-3",
    help=f"Grade only these lessons. The usual are {min(CORE)}-{max(CORE)}: the optional ones "
    f"after them count only when named, as in {min(STEPS)}-{max(STEPS)}.",
)

assignment_option = click.option(
    "--assignment",
    metavar="NAME",
    help="Which one, where the class has several; term for their sum.",
)


def team_options(command: Any) -> Any:
    """A roster or a download only proposes teams."""
    command = click.option(
        "--team", "team_names", multiple=True, metavar="NAME", help="Answer for this team alone."
    )(command)
    return click.option(
        "--teams", type=bool, metavar="yes|no", help="Whether the proposed teams share their work."
    )(command)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="minne")
def main() -> None:
    """A Jupyter course on agent memory, with an autograder."""
    # jsonschema would spend two seconds on this grammar of web addresses, which no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
