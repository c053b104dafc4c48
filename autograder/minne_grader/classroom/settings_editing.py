"""Change minne.toml, and keep the comments that a person has written in it."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

import tomlkit

from minne_grader.classroom.layout import SPARE
from minne_grader.classroom.settings import as_toml
from minne_grader.disk import write_file
from minne_lab.notebooks.text import decoded


def text_of(root: Path) -> str:
    return as_toml(decoded((root / "minne.toml").read_bytes()).text)


def save(root: Path, text: str) -> None:
    for path in (root / "minne.toml", root / SPARE / "minne.toml"):
        write_file(path, text.encode())


@contextmanager
def editing(root: Path) -> Iterator[tomlkit.TOMLDocument]:
    document = tomlkit.parse(before := text_of(root))
    yield document
    if (text := tomlkit.dumps(document)) != before:
        save(root, text)


def remove_extensions(root: Path, ids: Collection[str]) -> None:
    """Also from a line that is commented out."""
    text = before = text_of(root)
    for id in ids:
        key = rf"""(extensions\.)?(["']?){re.escape(id)}\2"""
        text = re.sub(rf"""(?m)^[ \t#]*{key}[ \t]*=[ \t"']*\d{{4}}-.*\n?""", "", text)
    if text != before:
        save(root, text)
    with editing(root) as document:
        for table in (document, *document.get("assignment", [])):
            for id in set(ids) & set(table.get("extensions", {})):
                del table["extensions"][id]
