"""Fill the page's templates. They share the reports' own, and name buttons in place of flags."""

import re
import secrets
from functools import cache

import jinja2

from minne_grader.limits import MB
from minne_grader.page.desk import MAX_UPLOAD
from minne_grader.page.steps import Overview
from minne_grader.page.visit import File, View, Visit
from minne_grader.reports.pages import environment
from minne_grader.reports.wording import printable

# What a command's message names, and what that is on the page.
CONTROLS = {
    r"--teams yes or no": "your answer on the teams",
    r"`?minne grade`?( \S+`)?": "grading",
    r"`minne init`": "Saving the class",
    r"`minne review` with --attempt (\d+)|--attempt (\d+)": r"“Grade attempt \1\2”",
    r"--attempt": "“Grade attempt”",
    r"`minne review` with --undo|--undo(?!-)": "“Take back”",
    r"--undo-download": "“Take back the latest download”",
    r"--with": "“Team” on the student's screen",
    r"`minne review CLASS .*? --is (PERSON|ID)`": "“Whose work” on the student's screen",
    r"--total none": "you drop it",
    r"--total": "a total by hand",
    r"--column": "“Column”",
    r"--scale": "“Rescale”",
    r"--out-of( 100)?": "“The column's maximum”",
    r"--pass-as and --fail-as": "“For passed” and “For not passed”",
    r"--as points": "“Write points”",
    r"--provisional": "“Also those who wait”",
    r"--replace": "“Replace earlier marks”",
    r"--times|--into": "a file here",
    r"--roster": "a roster",
    r"--student\b": "“Work sent to you”",
    r"`minne erase`": "“Erase”",
    r"`minne grade --unconfined`": "“Run without a sandbox”",
}


def render(visit: Visit, view: View, status: int = 200) -> File:
    overview = Overview(visit.folder, visit.boards) if visit.boards else None
    values = {"visit": visit, "url": visit.url, "overview": overview, **view.values}
    text = _environment().get_template(view.template).render(values)
    return File(text.encode("utf-8", "replace"), status=status, is_ours=True)


def in_words_of_the_page(text: str) -> str:
    if "--" in text or "minne " in text:
        for pattern in sorted(CONTROLS, key=len, reverse=True):
            text = re.sub(pattern, CONTROLS[pattern], text)
    return "\n".join(map(printable, text.split("\n")))


def _flowing(markdown: str) -> str:
    """Without the line ends inside its paragraphs, which would be shown."""
    return re.sub(r"(?<=\S)\n(> )?(?=[^\s#|])", " ", markdown)


@cache
def _environment() -> jinja2.Environment:
    theirs = environment()
    assert theirs.loader
    own = jinja2.PackageLoader("minne_grader.page")
    made = theirs.overlay(loader=jinja2.ChoiceLoader([own, theirs.loader]), cache_size=100)
    made.filters = theirs.filters | {"said": in_words_of_the_page, "flowing": _flowing}
    made.globals = dict(theirs.globals) | {
        "new_token": secrets.token_hex,
        "MOST_MB": MAX_UPLOAD // MB,
    }
    return made
