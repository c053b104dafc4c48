"""Remove one student from every file of the class."""

import re
import sqlite3
from contextlib import closing, suppress

from nbgrader import api

from minne_grader.classroom.folder import SPARE, ClassFolder
from minne_grader.classroom.gradebook import using_gradebook
from minne_grader.classroom.publishing import OUTPUTS
from minne_grader.disk import remove_folder, write_file
from minne_grader.intake.records import Record
from minne_lab.reading.text import decoded

STAGES = ("originals", "submitted", "autograded", "feedback")
OURS = f"minne.toml nbgrader_config.py starter.zip source release earlier {SPARE} .minne".split()


def erase(folder: ClassFolder, record: Record) -> None:
    """The record goes last, so a run that is cut off can be repeated."""
    student, state = record.student, folder.state
    state.erased = sorted({*state.erased, folder.token(student)})
    state.applied = [id for id in state.applied if id != student.id]
    known_by = filter(None, (student.id, record.key, student.name, student.email))
    names = re.compile(rf"(?i)(?<![^\W_])({'|'.join(map(re.escape, known_by))})(?![^\W_])")
    state.unassigned = {
        names.sub("…", download): [pair for pair in files if not names.search(pair[0])]
        for download, files in state.unassigned.items()
    }
    folder.save_state()
    _from_settings(folder, student.id)
    with using_gradebook(folder) as book, suppress(api.MissingEntry):
        book.remove_student(record.key)
    with closing(sqlite3.connect(folder.gradebook)) as database:
        database.execute("VACUUM")  # deleted rows stay in the file's free pages until then
    for stage in STAGES:
        remove_folder(folder.root / stage / record.key)
    paths = [folder.root / name for name in OUTPUTS if name != folder.gradebook.name]
    paths.append(folder.root / "feedback" / f"{record.key}.html")
    paths += [home / "students" / f"{record.key}.json" for home in (folder.spare, folder.own)]
    for path in paths:
        path.with_name(f".{path.name}.part").unlink(missing_ok=True)
        path.unlink(missing_ok=True)
    folder.lost.discard(record.key)


def _from_settings(folder: ClassFolder, id: str) -> None:
    path = folder.root / "minne.toml"
    found = decoded(path.read_bytes())
    line = rf"""(?m)^[ \t#]*(extensions\.)?(["']?){re.escape(id)}\2[ \t]*=[ \t"']*\d{{4}}-.*\n?"""
    text, removed = re.subn(line, "", found.text)
    if removed:
        for target in (path, folder.spare / path.name):
            write_file(target, ("\ufeff" * found.has_bom + text).encode(found.codec))
        folder.settings.extensions.pop(id, None)


def foreign_files(folder: ClassFolder) -> list[str]:
    return sorted({path.name for path in folder.root.iterdir()} - {*OURS, *OUTPUTS, *STAGES})
