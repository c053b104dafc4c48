"""Remove one student from every file of the class."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from nbgrader import api

from minne_grader.classroom.folder import OURS, SETTINGS, STAGES, TABLES, ClassFolder
from minne_grader.classroom.gradebook import using_gradebook
from minne_grader.classroom.records import Record
from minne_grader.classroom.totals import Standing
from minne_grader.disk import remove_file, remove_folder, write_file
from minne_grader.errors import UserError
from minne_lab.notebooks.text import decoded

CHECKPOINTS = ".ipynb_checkpoints"  # JupyterLab keeps a copy there of each file that it opens


def erase(folder: ClassFolder, record: Record) -> None:
    """The record goes last, so a run that is cut off can be repeated."""
    student, state = record.student, folder.state
    state.erased = sorted({*state.erased, *folder.tokens(student)})
    own = dict(student.ids) or student.name
    state.roster = [person for person in state.roster if (person.ids or person.name) != own]
    state.applied = [id for id in state.applied if id != student.id]
    names = _pattern(
        student.id, record.key, student.name, student.email, *dict(student.ids).values()
    )
    state.unassigned = {
        names.sub("…", download): [pair for pair in files if not names.search(pair[0])]
        for download, files in state.unassigned.items()
    }
    folder.save_state()
    for id in folder.ids_of(record):
        _from_settings(folder, id)
    with using_gradebook(folder) as book, suppress(api.MissingEntry):
        book.remove_student(record.key)
    with closing(sqlite3.connect(folder.gradebook)) as database:
        database.execute("VACUUM")  # deleted rows stay in the file's free pages until then
    for stage in STAGES:
        remove_folder(folder.root / stage / record.key)
    paths = [folder.root / name for name in (*TABLES, f"feedback/{record.key}.html")]
    paths += [p.parent / CHECKPOINTS / f"{p.stem}-checkpoint{p.suffix}" for p in paths]
    paths.append(folder.own / "marks.json")
    for path in paths:
        remove_file(path)
    folder.remove(record)


def refuse_if_shared(record: Record, rows: list[Standing]) -> None:
    for row in rows:
        if row.work is record is not row.record and row.record.decision.total is None:
            raise UserError(
                f"Their work gives {row.label} a mark too. First give that student a total, or "
                "grade the work as theirs with --student and then `minne review` --with none."
            )


def _pattern(*names: str) -> re.Pattern[str]:
    either = "|".join(map(re.escape, filter(None, names)))
    return re.compile(rf"(?i)(?<![^\W_])({either})(?![^\W_])")


def _from_settings(folder: ClassFolder, id: str) -> None:
    path = folder.root / "minne.toml"
    found = decoded(path.read_bytes())
    line = rf"""(?m)^[ \t#]*(extensions\.)?(["']?){re.escape(id)}\2[ \t]*=[ \t"']*\d{{4}}-.*\n?"""
    text, removed = re.subn(line, "", found.text)
    if removed:
        for target in (path, folder.spare / path.name):
            write_file(target, ("\ufeff" * found.has_bom + text).encode(found.codec))
        folder.settings.extensions.pop(id, None)


def left_to_look_in(folder: ClassFolder, record: Record, rows: list[Standing]) -> Iterator[str]:
    """What people wrote is theirs to change, so it is only named."""
    root, student = folder.root, record.student
    words = (word for word in re.findall(r"\w+", student.name) if len(word) > 2)
    names = _pattern(student.id, record.key, student.email, *words)
    for name in sorted({path.name for path in root.iterdir()} - {*OURS, CHECKPOINTS}):
        yield f"Not Minne's, so look in it: {name}"
    pages = {root / row.feedback for row in rows}
    paths = [*(root / name for name in SETTINGS), *root.glob(f"{CHECKPOINTS}/*")]
    paths += sorted({*root.glob("feedback/*"), *root.glob(f"feedback/{CHECKPOINTS}/*")} - pages)
    for path in filter(Path.is_file, paths):
        if names.search(f"{path.name} {decoded(path.read_bytes()).text}"):
            yield f"It still names them, so edit or delete it: {path.relative_to(root).as_posix()}"
    for row in (row for row in rows if names.search(" ".join(row.comments))):
        yield f"A comment on {row.label} names them. It is in gradebook.db, or in a decision."
