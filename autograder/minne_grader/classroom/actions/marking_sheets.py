"""Sheets on which assistants mark a written answer, without the class folder."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from minne_grader.classroom.actions.marking import Mark, give_mark, questions_of, unmarked
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.standing.model import Standing, Work
from minne_grader.classroom.standing.rubrics import Rubric, rubrics_of
from minne_grader.disk import digest
from minne_grader.errors import UserError
from minne_grader.lms.matching import label
from minne_grader.lms.table import number, tables
from minne_grader.questions import ORAL, question
from minne_grader.reports.tables import text_cell
from minne_lab.steps import QUESTIONS, WRITTEN

HEADER = ("code", "mark", "comment", "answer")
ITEM = re.compile(r"item (\w+) \(")
TICKS, NO_TICKS = ("x", "1"), ("", "0", "-")
# The sheet's format, whose answer it is, and which. No spreadsheet takes it for a number.
CODE = re.compile(r"m(\d+)-([0-9a-f]{8})-([0-9a-f]{6})")
FORMAT = "1"
WIDTHS, ITEM_WIDTH = (20, 8, 40, 110), 22  # of a workbook's columns
EXCEL_CELL = 32_000  # characters


@dataclass(frozen=True)
class SheetRow:
    place: str
    by: str
    code: str
    mark: str
    comment: str
    ticks: dict[str, str] = field(
        default_factory=dict
    )  # by item; only the cells that say something
    has_slipped: bool = False


@dataclass(frozen=True)
class Sheet:
    name: str  # of its file
    answers: int
    data: bytes


def _whose(seed: str, standing: Standing, task: str) -> str:
    which = [] if task == WRITTEN.id else [task]
    return f"m{FORMAT}-{digest({}, seed, standing.slug, *which)[:8]}"


def _which(work: Work, task: str) -> str:
    return digest({}, work.result.answer_to(task))[:6]


def sheets(folder: ClassFolder, names: Sequence[str], separator: str) -> list[Sheet]:
    """Each question's unmarked answers, in equal shares. No separator gives workbooks."""
    made: list[Sheet] = []
    for assignment in folder.selected:
        with folder.at(assignment):
            for task in (task for task in questions_of(folder) if task != ORAL):
                made += _sheets_for(folder, task, names, separator)
    if not made:
        raise UserError("No written answer is waiting for a mark.")
    return made


def _sheets_for(
    folder: ClassFolder, task: str, names: Sequence[str], separator: str
) -> Iterator[Sheet]:
    waiting = sorted(unmarked(folder, task), key=lambda one: _whose(folder.seed, one, task))
    items = rubrics_of(folder.facts, folder.settings)[task].values()
    titles = [text_cell(f"item {item.id} ({item.points:g}): {item.text}") for item in items]
    how = (
        "Put an x under each item that an answer meets, or give it a mark from 0 to "
        f"{folder.settings.points[task]:g}.\n\n{question(task).brief}"
    )
    for at, name in enumerate(names if waiting else ()):
        share, blank = waiting[at :: len(names)], [""] * len(titles)
        lines = [(*HEADER, *titles), ("rubric", "", "", how, *blank)]
        for standing in share:
            if len(answer := text_cell(standing.work.result.answer_to(task))) > EXCEL_CELL:
                answer = f"{answer[:EXCEL_CELL]}\n[Cut off here. The rest is in formgrader.]"
            code = f"{_whose(folder.seed, standing, task)}-{_which(standing.work, task)}"
            lines.append((code, "", "", answer, *blank))
        stem = name if task == WRITTEN.id else f"{name}-task-{task}"
        yield Sheet(f"{stem}.{'csv' if separator else 'xlsx'}", len(share), _file(lines, separator))


def _file(lines: Sequence[Sequence[str]], separator: str) -> bytes:
    if not separator:
        from minne_grader.lms.workbook import new_workbook  # openpyxl is slow to import

        return new_workbook(lines, (*WIDTHS, *[ITEM_WIDTH] * (len(lines[0]) - len(WIDTHS))))
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=csv.QUOTE_ALL).writerows(lines)
    return text.getvalue().encode("utf-8-sig")


def read_entries(name: str, data: bytes) -> list[SheetRow]:
    """The file's name says who marked."""
    try:
        found = tables(data)
    except UserError as error:
        raise UserError(f"{name}: {error}") from None
    by = PurePath(name).stem.partition("-task-")[0]
    for rows, at, header in ((t.rows, *pair) for t in found for pair in enumerate(t.rows)):
        titles = [cell.casefold() for cell in header.cells()]
        if not set(HEADER[:3]) <= set(titles):
            continue
        code, mark, comment = map(titles.index, HEADER[:3])
        items = {item[1]: n for n, title in enumerate(titles) if (item := ITEM.match(title))}
        entries = []
        for n, row in enumerate(rows[at + 1 :], at + 2):
            ticks = {id: row[column] for id, column in items.items() if row[column] not in NO_TICKS}
            if row[code].casefold() != "rubric" and (row[mark] or row[comment] or ticks):
                cells = row[code].casefold(), row[mark], row[comment], ticks
                has_slipped = any(row.cells()[len(titles) :])
                entries.append(SheetRow(f"{name}, row {n}", by, *cells, has_slipped))
        return entries
    raise UserError(f"{name} has no row with the headers code, mark and comment. Put them back.")


def write_marks(
    folder: ClassFolder, entries: Sequence[SheetRow], overwrite: bool
) -> tuple[int, list[str]]:
    """How many marks now stand as the sheets give them, and why each of the others does not."""
    owners, rubrics = _owners(folder), rubrics_of(folder.facts, folder.settings)
    given = defaultdict(set)
    for entry in (entry for entry in entries if entry.mark or entry.ticks):
        given[entry.code].add((number(entry.mark), *sorted(entry.ticks)))
    written, refused = set(), []
    with folder.ledger.transaction():
        for entry in entries:
            if (code := CODE.fullmatch(entry.code)) and code[1] != FORMAT:
                refused.append(f"{entry.place}: a newer Minne wrote this sheet; upgrade Minne.")
                continue
            if (owner := owners.get(entry.code.rpartition("-")[0])) is None:
                refused.append(f'{entry.place}: nobody in this class has the code "{entry.code}".')
                continue
            assignment, person, task = owner
            with folder.at(assignment):
                standing = folder.standing_of(person)
                objections = _objections(entry, standing.work, task, rubrics[task], overwrite)
                if len(given[entry.code]) > 1:
                    objections = iter(["the sheets give this answer different marks"])
                if reason := next(objections, ""):
                    refused.append(f"{entry.place}, {label(standing.student)}: {reason}.")
                else:
                    give_mark(folder, standing, task, _mark(entry, standing, task, rubrics[task]))
                    written.add((standing.work.members, task))
    return len(written), refused


def _owners(folder: ClassFolder) -> dict[str, tuple[str, int, str]]:
    """By the start of a code: the assignment, the person and the question."""
    owners = {}
    for assignment in folder.plan:
        with folder.at(assignment.name):
            for task in (id for id, task in QUESTIONS.items() if task.step in assignment.steps):
                for standing in folder.standings():
                    whose = _whose(folder.seed, standing, task)
                    owners[whose] = assignment.name, standing.person, task
    return owners


def _points(entry: SheetRow, rubric: Rubric) -> float | None:
    """A mark goes before the items' sum."""
    if entry.mark or not entry.ticks:
        return number(entry.mark)
    return round(sum(rubric[id].points for id in entry.ticks), 2)


def _objections(
    entry: SheetRow, work: Work, task: str, rubric: Rubric, overwrite: bool
) -> Iterator[str]:
    if entry.has_slipped:
        yield "it has more cells than the header; put a mark such as 7,5 in quotes"
    for id, tick in entry.ticks.items():
        if tick.casefold() not in TICKS:
            yield f'item {id} takes an x or nothing, and has "{tick[:20]}"'
        if id not in rubric:
            yield f"item {id} is no longer in the rubric"
    if entry.code[-6:] != _which(work, task) or not work.result.answer_to(task):
        yield "the answer has changed since the sheet was made"
    mark, most = _points(entry, rubric), work.points.get(task, 0)
    if mark is not None and not entry.mark:
        mark = min(max(mark, 0), most)
    if mark is None or not 0 <= mark <= most or re.search(r"\d\s+\d|[.,].*[.,]", entry.mark):
        yield f'"{entry.mark}" is no mark from 0 to {most:g}'
    if entry.comment.startswith(("#NAME?", "#NAMN?")):
        yield "the spreadsheet took the comment for a formula; start it with a word"
    may_replace = overwrite or task in work.tally.open_tasks  # that was for an earlier answer
    if (earlier := work.tally.manual.get(task, mark)) != mark and not may_replace:
        yield f"it has the mark {earlier:g} already, and the sheet says {mark:g} (see --replace)"


def _mark(entry: SheetRow, standing: Standing, task: str, rubric: Rubric) -> Mark:
    """Its comment comes after any that is there, and only once."""
    said = standing.work.comments.get(QUESTIONS[task].cell_id, "")
    text = entry.comment.replace("\r\n", "\n")
    if text and f"\n{text}\n" not in f"\n{said}\n":
        said = f"{said}\n{text}".strip()
    adjustment = (_points(entry, rubric) or 0) - sum(rubric[id].points for id in entry.ticks)
    return Mark(tuple(entry.ticks), round(adjustment, 2), said, entry.by)
