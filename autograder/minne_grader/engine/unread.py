"""Name the files that might hold work, and that the reader did not open."""

import mimetypes
from collections.abc import Iterator
from pathlib import PurePosixPath

from minne_grader.engine.model import Files
from minne_lab.notebooks.files import NO_WORK
from minne_lab.notebooks.work import Remark, Work

KINDS = {
    ".pdf .html .htm": "a PDF or HTML export",
    ".rar .7z .zst .dmg": "an archive of a kind that Minne cannot open: ask for a zip",
    ".docx .doc .odt .pages .rtf": "a word processor's document",
    ".txt .md .rmd .qmd": "a text file",
    ".ipynb": "a notebook that holds no lesson of the course",
    ".icloud": "an iCloud placeholder: download the file itself, and grade again",
    ".pyc": "compiled Python",
    ".url .webloc .lnk": "a link, and not the file itself",
}


def unread(files: Files, work: Work) -> Iterator[Remark]:
    read = {document.name for document in work.documents if document.is_script}
    read |= {answer.code.document.name for answer in work.answers.values()}
    # The marker sees these. Code in them is still not run.
    read |= {d.name for d in work.documents if not any("def " in cell.source for cell in d.cells)}
    read |= {name for name, text in work.texts.items() if "def " not in text}
    named = " ".join([*(remark.text for remark in work.remarks), ""])
    for name, data in sorted(files.items()):
        path = PurePosixPath(name)
        is_used = name in read or path.name in work.beside.used or f"{name} " in named
        if data.strip() and not is_used and path.name.lower() not in (*NO_WORK, "readme.md"):
            yield Remark(None, f"{name} was not read: it is {_kind(path)}", may_cost=True)


def _kind(path: PurePosixPath) -> str:
    for endings, kind in KINDS.items():
        if path.suffix.lower() in endings.split():
            return kind
    media = mimetypes.guess_type(path.name)[0]
    return f"a file of the type {media}" if media else "a file of an unknown type"
