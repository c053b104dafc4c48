"""Write the views of the whole class: grades.csv, results.json and report.html."""

from collections.abc import Sequence

from pydantic import TypeAdapter
from pydantic_core import to_json

from minne_grader.classroom import versions
from minne_grader.classroom.cache import listing
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.layout import TABLES
from minne_grader.classroom.ledger.events import LeftOver
from minne_grader.classroom.standing.model import Standing
from minne_grader.classroom.views.teams import proposal_lines
from minne_grader.disk import digest, write_file
from minne_grader.lessons import as_text
from minne_grader.reports import likeness
from minne_grader.reports.likeness import Likeness
from minne_grader.reports.model import Row
from minne_grader.reports.tables import grades_csv, results_json
from minne_lab.steps import QUESTIONS, STEPS

SIDE_BY_SIDE = 10  # pairs
Shown = tuple[Standing, Row, str]  # with the row's stamp
_LIKENESSES = TypeAdapter(list[Likeness])


def write(folder: ClassFolder, shown: Sequence[Shown]) -> list[Likeness]:
    """Returns the work that is alike."""
    rows, rules = [row for _, row, _ in shown], folder.rules()
    alike = [] if folder.is_at_term else _alike(folder, rows)
    unassigned, teams = unassigned_in(folder), proposal_lines(folder)
    plan = {one.name: as_text(one.steps) for one in folder.plan}
    paths = results_path, table_path, report_path = [folder.root / folder.home / n for n in TABLES]
    inputs = [stamp for _, _, stamp in shown], unassigned, teams, folder.options.course, rules.steps
    inputs_digest = digest({}, inputs, plan, rules.points, folder.root, versions.exact_version())
    name = f"tables/{folder.assignment.name}"
    if folder.cache.has(name, digest({}, inputs_digest, *map(listing, paths))):
        return alike
    from minne_grader.reports.pages import class_report, term_report

    results = results_json(rows, rules, unassigned, alike) | {"course": folder.options.course}
    write_file(table_path, grades_csv(results))
    write_file(results_path, to_json(results, indent=1))
    by_id = {row.id: standing for standing, row, _ in shown}
    parts = {row.id: _part_of_report(folder, row, stamp) for _, row, stamp in shown}
    if folder.is_at_term:
        report = term_report(rows, plan, str(folder.root), parts, teams)
    else:
        report = class_report(
            rows,
            rules,
            str(folder.root),
            parts=parts,
            code={row.id: code_of(folder, by_id[row.id]) for row in rows if row.doubts},
            alike=_alike_section(folder, rows, alike, by_id),
            unassigned=unassigned,
            teams=teams,
            name=folder.assignment.name if folder.has_several else "",
        )
    write_file(report_path, report)
    folder.cache.keep(name, digest({}, inputs_digest, *map(listing, paths)))
    return alike


def _part_of_report(folder: ClassFolder, row: Row, stamp: str) -> list[str]:
    from minne_grader.reports.pages import parts_of_report

    steps, root = folder.assignment.steps, str(folder.root)
    name, stamp = f"report/{row.feedback}", digest({}, stamp, steps, root)
    if not folder.cache.has(name, stamp):
        folder.cache.keep(name, stamp, "\f".join(parts_of_report(row, steps, root)))
    return folder.cache.text(name).split("\f", 1)


def _alike(folder: ClassFolder, rows: list[Row]) -> list[Likeness]:
    name, stamp = f"alike/{folder.assignment.name}", _works(rows)
    if not folder.cache.has(name, stamp):
        found = likeness.likenesses(rows) if rows else []
        folder.cache.keep(name, stamp, _LIKENESSES.dump_json(found).decode())
    return _LIKENESSES.validate_json(folder.cache.text(name))


def _alike_section(
    folder: ClassFolder, rows: list[Row], alike: list[Likeness], by_id: dict[str, Standing]
) -> str:
    from minne_grader.reports.pages import alike_section

    name = f"alike section/{folder.assignment.name}"
    stamp = digest({}, _works(rows), [row.label for row in rows], folder.assignment.steps)
    if not folder.cache.has(name, stamp):
        closest = [(same, _sides(folder, same, by_id)) for same in alike[:SIDE_BY_SIDE]]
        section = alike_section(rows, [*closest, *((same, []) for same in alike[SIDE_BY_SIDE:])])
        folder.cache.keep(name, stamp, section)
    return folder.cache.text(name)


def _works(rows: list[Row]) -> str:
    works = [(row.id, row.version, row.team, row.work_of) for row in rows]
    return digest({}, works, versions.exact_version())


def unassigned_in(folder: ClassFolder) -> dict[str, tuple[tuple[str, str], ...]]:
    """By download. One that is given again replaces its list."""
    own = (one for one in folder.facts.all(LeftOver) if one.assignment in folder.selected)
    latest = {event.download: event.files for event in own}
    return {download: files for download, files in latest.items() if files}


def code_of(folder: ClassFolder, standing: Standing) -> dict[str, str]:
    """By notebook."""
    graded = standing.work.graded
    cells = folder.ledger.code_of(graded.id) if graded else {}
    return {name: "\n\n\n".join(cells[name]) for name in sorted(cells) if cells[name]}


def _sides(
    folder: ClassFolder, same: Likeness, by_id: dict[str, Standing]
) -> list[list[tuple[str, bool]]]:
    both = [by_id[same.id]] if same.is_kits else [by_id[same.id], by_id[same.other]]
    if same.part in QUESTIONS:
        texts = [standing.work.result.answer_to(same.part) for standing in both]
        if same.is_kits:
            texts.append(likeness.kits_answers(same.part)[same.other])
        return [[(line, False) for line in text.split("\n")] for text in texts]
    steps = folder.assignment.steps if same.part == likeness.ALL else (int(same.part),)
    codes = [code_of(folder, standing) for standing in both]
    texts = ["\n".join(own.get(f"{STEPS[n].notebook}.ipynb", "") for n in steps) for own in codes]
    if same.is_kits:
        texts.append(likeness.kits_code(steps))
    return likeness.side_by_side(*texts)
