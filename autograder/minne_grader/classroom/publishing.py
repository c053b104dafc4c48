"""Bring the gradebook, the tables and the pages up to date with the results."""

import json

from minne_grader.classroom.batch import kit_version
from minne_grader.classroom.folder import ClassFolder
from minne_grader.disk import digest, write_file, write_json
from minne_grader.engine.model import Rules
from minne_grader.intake.records import Record
from minne_grader.reports.standing import Marks, Standing, standings
from minne_grader.reports.tables import grades_csv, results_json

OUTPUTS = ("gradebook.db", "results.json", "grades.csv", "report.html", ".minne/marks.json")


def publish(folder: ClassFolder, records: dict[str, Record], rules: Rules) -> list[Standing]:
    cache = folder.own / "marks.json"
    if folder.state.published == _stamp(folder, records):
        # Nothing has changed, so nbgrader, which takes seconds to import, is not needed.
        stored = json.loads(cache.read_bytes())
        return standings(records, {id: Marks(*row) for id, row in stored.items()}, rules)

    from minne_grader.classroom.gradebook import synchronise
    from minne_grader.reports.pages import class_report, feedback_page

    marks = synchronise(folder, records, rules)
    rows = standings(records, marks, rules)
    for row in rows:
        write_file(folder.root / row.feedback, feedback_page(row))
    write_file(folder.root / "grades.csv", grades_csv(rows, rules))
    results = results_json(rows, rules, folder.state.unassigned) | {"course": folder.state.course}
    write_json(folder.root / "results.json", results)
    write_file(folder.root / "report.html", class_report(rows, rules, folder.state.unassigned))
    write_json(cache, {id: list(vars(row).values()) for id, row in marks.items()})
    folder.state.published = _stamp(folder, records)
    folder.save_state()
    return rows


def _stamp(folder: ClassFolder, records: dict[str, Record]) -> str:
    state = folder.state
    paths = [folder.root / name for name in (*OUTPUTS, "minne.toml")]
    paths += folder.own.glob("students/*.json")
    files = {path.name: path.read_bytes() for path in paths if path.is_file()}
    pages = all((folder.root / "feedback" / f"{r.key}.html").exists() for r in records.values())
    return digest(files, pages, state.steps, state.unassigned, state.course, kit_version())
