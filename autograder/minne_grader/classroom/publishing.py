"""Bring the gradebook, the tables and the pages up to date. It runs no check.

Each view is stamped with its inputs as they were read, so a later save is seen by the next command.
"""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import TypeAdapter

from minne_grader.classroom import gradebook_stamps, history
from minne_grader.classroom.autograded import bring_up_to_date, graded_code
from minne_grader.classroom.exchange import lay_out_feedback
from minne_grader.classroom.folder import FORMAT, TABLES, ClassFolder
from minne_grader.classroom.groups import Groups, groups_of
from minne_grader.classroom.job import kit_version
from minne_grader.classroom.records import Record
from minne_grader.classroom.results import outdated
from minne_grader.classroom.totals import Marks, Standing, shared, standing
from minne_grader.disk import digest, write_file, write_json
from minne_grader.engine.model import Rules
from minne_grader.reports import likeness
from minne_grader.reports.likeness import Likeness, likenesses
from minne_grader.reports.tables import grades_csv, results_json
from minne_lab.steps import STEPS

SIDE_BY_SIDE = 10  # pairs
CLASS = ""  # stands beside the students' keys for what they all share


@dataclass
class Views:
    """What .minne/marks.json holds. All of it can be worked out again."""

    format: int = FORMAT
    marks: dict[str, Marks] = field(default_factory=dict)  # by key, as are the stamps
    booked: dict[str, str] = field(default_factory=dict)
    written: dict[str, str] = field(default_factory=dict)
    alike: list[Likeness] = field(default_factory=list)
    compared: str = ""  # what that was worked out from


_VIEWS = TypeAdapter(Views)


def publish(folder: ClassFolder) -> list[Standing]:
    path, views, rules = folder.own / "marks.json", Views(), folder.rules()
    records = dict(sorted(folder.records.items()))
    stored = b""
    with suppress(OSError, ValueError):
        views = _VIEWS.validate_json(stored := path.read_bytes())
    groups = groups_of(folder)
    # A mark that was given in formgrader decides whose copy of a group's work counts.
    while _update_gradebook(folder, rules, views, groups) and groups != (now := groups_of(folder)):
        groups = now
    zone, own = folder.settings.zone, {}
    for record in records.values():
        key, marks = record.key, views.marks.get(record.key, Marks())
        own[key] = standing(record, marks, rules, outdated(record, rules, zone), records)
        if key in groups.doubts:
            own[key] = replace(own[key], group_doubt=groups.doubts[key])
    leads = groups.leads
    rows = [shared(row, own[leads[k].key]) if k in leads else row for k, row in own.items()]
    for row in filter(history.note_changes, rows):
        folder.save(row.record)
    works = [(r.id, r.record.counting.when, r.work.key, r.record.student.group) for r in rows]
    if views.compared != (compared := digest({}, works, kit_version())):
        views.alike, views.compared = likenesses(rows) if rows else [], compared
    folder.alike = views.alike
    _write_pages(folder, rules, rows, views)
    if (data := _VIEWS.dump_json(views)) != stored:
        write_file(path, data)
    return rows


def _update_gradebook(folder: ClassFolder, rules: Rules, views: Views, groups: Groups) -> bool:
    """Only where something has changed, since nbgrader takes seconds to import."""
    records = {record.key: record for record in folder.records.values()}
    settings = digest({}, folder.settings, rules.steps, kit_version())

    def stamp(key: str, rows: dict[str, str]) -> str:
        own = _finding_of(records[key]) if key in records else None
        group = key in groups.leads, groups.extensions.get(key), groups.lms_dues.get(key)
        return digest({}, settings, rows.get(CLASS), rows.get(key), own, group)

    rows = gradebook_stamps.read(folder.gradebook)
    if changed := [key for key in (CLASS, *records) if views.booked.get(key) != stamp(key, rows)]:
        from minne_grader.classroom.gradebook import synchronise

        students = [records[key] for key in changed if key != CLASS]
        marks, rows = synchronise(folder, students, rules, groups)
        views.marks = {k: m for k, m in views.marks.items() if k in records and k not in changed}
        views.marks |= marks
        views.booked |= {key: stamp(key, rows) for key in changed}
    return bool(changed)


def _finding_of(record: Record) -> object:
    return record.counting.when, record.found and record.found.when, record.graded


def _write_pages(folder: ClassFolder, rules: Rules, rows: list[Standing], views: Views) -> None:
    def stamp(row: Standing) -> str:
        record = row.record
        work = (
            _finding_of(row.work),
            row.work.student,
            row.work.attempts,
            views.booked[row.work.key],
        )
        inputs = work, record.student, record.decisions, row.doubts, row.flags
        pages = [folder.root / row.feedback]
        if record.student.source == "nbgrader":
            pages += sorted((folder.root / "feedback" / record.key).glob("*/*.html"))
        return digest({}, inputs, views.booked[record.key], _marks_of_files(pages))

    def stamp_of_class() -> str:
        own = [(views.written[row.record.key], row.outdated, row.handle) for row in rows]
        state, tables = folder.state, _marks_of_files([folder.root / name for name in TABLES])
        return digest(
            {},
            own,
            tables,
            views.booked[CLASS],
            views.alike,
            state.unassigned,
            state.course,
            folder.root,
        )

    changed = [row for row in rows if views.written.get(row.record.key) != stamp(row)]
    if not changed and views.written.get(CLASS) == stamp_of_class():
        return
    from minne_grader.reports.pages import class_report, feedback_page

    for row in changed:
        write_file(folder.root / row.feedback, page := feedback_page(row))
        lay_out_feedback(folder, row.record, page)
        if not row.lead:
            bring_up_to_date(folder.copies_of(row.record)[1], row)
        views.written[row.record.key] = stamp(row)
    flagged = (row for row in rows if row.doubts and row.result.scores is not None)
    code = {row.id: graded_code(folder.copies_of(row.record)[1]) for row in flagged}
    results = results_json(rows, rules, folder.state.unassigned, views.alike)
    results["course"] = folder.state.course
    write_file(folder.root / "grades.csv", grades_csv(results))
    write_json(folder.root / "results.json", results)
    by_id = {row.id: row for row in rows}
    alike = [
        (same, _sides(folder, same, by_id) if rank < SIDE_BY_SIDE else [])
        for rank, same in enumerate(views.alike)
    ]
    report = class_report(rows, rules, folder.state.unassigned, str(folder.root), code, alike)
    write_file(folder.root / "report.html", report)
    views.written[CLASS] = stamp_of_class()


def _sides(
    folder: ClassFolder, same: Likeness, by_id: dict[str, Standing]
) -> list[list[tuple[str, bool]]]:
    rows = [by_id[id] for id in (same.id, same.other)[: 2 - same.is_kits]]
    if same.part == likeness.WRITTEN:
        texts = [row.result.written for row in rows]
        texts += [likeness.kits_answers()[same.other]] if same.is_kits else []
        return [[(line, False) for line in text.split("\n")] for text in texts]
    steps = rows[0].rules.steps if same.part == likeness.ALL else (int(same.part),)
    codes = [graded_code(folder.copies_of(row.record)[1]) for row in rows]
    texts = ["\n".join(own.get(f"{STEPS[n].notebook}.ipynb", "") for n in steps) for own in codes]
    texts += [likeness.kits_code(steps)] if same.is_kits else []
    return likeness.side_by_side(*texts)


def _marks_of_files(paths: list[Path]) -> list[tuple[int, int]]:
    """A view that anyone else has written to, or deleted, is made again."""
    return [(s.st_size, s.st_mtime_ns) for s in (path.stat() for path in paths if path.is_file())]
