"""The feedback page of a student, and the class report."""

from __future__ import annotations

import html
import shlex
import statistics
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import jinja2

from minne_grader.engine.catalogue import MISTAKES
from minne_grader.engine.model import Rules
from minne_grader.reports import review
from minne_grader.reports.lecture import most_missed
from minne_grader.reports.likeness import Likeness
from minne_grader.reports.markdown import rendered
from minne_grader.reports.model import Row
from minne_grader.reports.tables import unconfined
from minne_grader.reports.wording import printable, split_failures
from minne_lab.display.language import with_quotes_marked
from minne_lab.steps import STEPS, TASKS, WRITTEN
from minne_lab.tasks import CENTRAL, PASS_RULE, pass_advice

if TYPE_CHECKING:
    from minne_grader.viva.questions import Question

BINS = 10
LINES_ON_A_SIDE, LINE_WIDTH = 58, 90  # of code, which fits on A4 and on Letter
ORDERS: dict[str, Callable[[Row], Any]] = {
    "name": lambda row: row.label.casefold(),
    "lowest": lambda row: -1 if row.total is None else row.total,
    "highest": lambda row: -(row.total or 0),
    "latest": lambda row: -row.days_late,
}


def feedback_page(row: Row) -> bytes:
    return _render("feedback.html", row=row)


def parts_of_report(row: Row, steps: Sequence[int], folder: str) -> tuple[str, str]:
    """A student's cells in the list, and their section. They change only with the student."""
    parts: Any = environment().get_template("report_parts.html").module
    if row.parts:
        return str(parts.term_cells(row)), str(parts.term_section(row, folder))
    return str(parts.cells(row, steps)), str(parts.section(row, folder))


def alike_section(
    rows: list[Row], alike: Sequence[tuple[Likeness, list[list[tuple[str, bool]]]]]
) -> str:
    """Some pairs come with both texts."""
    return _render("alike.html", alike=alike, by_id={row.id: row for row in rows}).decode()


def class_report(
    rows: list[Row],
    rules: Rules,
    folder: str,
    parts: Mapping[str, Sequence[str]],  # by id, from `parts_of_report`
    code: dict[str, dict[str, str]],  # of the flagged students, by id and notebook
    alike: str,  # from `alike_section`
    unassigned: dict[str, Any],
    teams: Sequence[str],  # those that wait for an answer
    name: str,  # the assignment's, where the class has several
) -> bytes:
    scores = [row.result.score for row in rows if row.result.score is not None]
    bins = [0] * BINS
    for score in scores:
        bins[min(BINS - 1, int(BINS * score / (rules.max_score or 1)))] += 1
    mistakes = defaultdict(list)
    for row in rows:
        for cause in row.result.causes:
            mistakes[cause].append(row)
    return _render(
        "report.html",
        rows=rows,
        rules=rules,
        folder=folder,
        code=code,
        parts=parts,
        teams=teams,
        name=name,
        ranks={name: _ranks(rows, key) for name, key in ORDERS.items()},
        bins=bins,
        median=statistics.median(scores) if scores else None,
        measured=[row.passed for row in rows if row.passed is not None],
        missed=most_missed(rows),
        mistakes=sorted(mistakes.items(), key=lambda pair: -len(pair[1])),
        alike=alike,
        unassigned=[pair for files in unassigned.values() for pair in files],
        unconfined=unconfined(rows),
    )


def term_report(
    rows: list[Row],
    assignments: Mapping[str, str],  # the lessons of each
    folder: str,
    parts: Mapping[str, Sequence[str]],
    teams: Sequence[str],
) -> bytes:
    values = {"assignments": assignments, "folder": folder, "parts": parts, "teams": teams}
    return _render("term_report.html", rows=rows, **values)


def viva_pages(made: list[tuple[Row, list[Question]]], is_key: bool, folder: str) -> bytes:
    sides = [(row, _sides(questions, is_key)) for row, questions in made]
    return _render("viva.html", made=sides, is_key=is_key, folder=folder)


def _sides(questions: list[Question], is_key: bool) -> list[list[tuple[int, Question]]]:
    """The numbered questions on an even number of sides, so that no two students share a sheet."""
    sides: list[list[tuple[int, Question]]] = [[]]
    room = LINES_ON_A_SIDE
    for number, question in enumerate(questions, 1):
        texts = [*question.calls, question.text, question.gives, question.changed_gives]
        texts += [question.listen_for] if is_key else question.code
        height = 6 + sum(1 + len(text) // LINE_WIDTH for text in texts)
        if sides[-1] and height > room:
            sides.append([])
            room = LINES_ON_A_SIDE
        sides[-1].append((number, question))
        room -= height
    return sides if len(sides) % 2 == 0 else [*sides, []]


def _ranks(rows: list[Row], key: Callable[[Row], Any]) -> dict[str, int]:
    """The page sorts by style alone, since JupyterLab runs no script in it."""
    return {row.id: rank for rank, row in enumerate(sorted(rows, key=key))}


def compile_templates() -> None:
    for name in environment().list_templates(["html"]):
        environment().get_template(name)


def _render(template: str, **values: Any) -> bytes:
    return environment().get_template(template).render(values).encode("utf-8", "replace")


@cache
def environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.PackageLoader("minne_grader.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters["points"] = lambda value: "–" if value is None else f"{value:g}"
    made.filters["percent"] = lambda share: f"{share:.1%}".replace(".0%", "%")
    made.filters["printable"] = printable
    made.filters["markdown"] = rendered
    made.filters["swedish"] = lambda text: with_quotes_marked(html.escape(text))
    made.filters["quoted"] = shlex.quote
    made.globals.update(CENTRAL=CENTRAL)
    made.globals.update(review=review, split_failures=split_failures, pass_advice=pass_advice)
    made.globals.update(
        STEPS=STEPS, TASKS=TASKS, WRITTEN=WRITTEN, PASS_RULE=PASS_RULE, MISTAKES=MISTAKES
    )
    return made
