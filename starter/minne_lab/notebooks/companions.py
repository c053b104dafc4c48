"""The modules and data files that a student's answers use, by their paths beside the code."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from minne_lab.notebooks.answers import Answer
from minne_lab.notebooks.documents import MAX_TEXT, decode, is_script
from minne_lab.notebooks.files import is_data

SAFE_PATH = re.compile(r"(\w[\w -]{0,59}/){0,5}\w[\w -]{0,59}\.\w{1,5}")


def companions(
    files: Mapping[str, bytes], answers: list[Answer]
) -> tuple[dict[str, str], list[str]]:
    """The text of each, and the paths that two different files claim."""
    documents = [answer.code.document for answer in answers]
    scripts = {name: decode(data)[0] for name, data in sorted(files.items()) if is_script(name)}
    cells = [
        cell.source for document in documents for cell in document.cells if cell.kind == "code"
    ]
    definitions = [p.statement.source for answer in answers for p in answer.definitions]
    text = "\n".join([*cells, *definitions, *scripts.values()])
    imported = set(
        re.findall(r"\w+", " ".join(re.findall(r"(?m)(?:^|[;:%]) *(?:import|from|run) .*", text)))
    )
    used = {
        name.removesuffix(".txt"): source
        for name, source in scripts.items()
        if imported & {*PurePosixPath(name).parts, PurePosixPath(name).name.partition(".")[0]}
    }
    for name in filter(is_data, sorted(files)):
        if len(files[name]) <= MAX_TEXT and PurePosixPath(name).name in text:
            used[name] = decode(files[name])[0]
    folders = {PurePosixPath(document.name).parent for document in documents}
    claims: dict[str, list[tuple[bool, str]]] = {}
    for name, source in used.items():
        for path, is_beside in _paths(PurePosixPath(name), folders):
            claims.setdefault(path, []).append((is_beside, source))
    for made in filter(None, (re.match(r"%%writefile +(\S+) *\n", cell) for cell in cells)):
        claims.setdefault(made[1], [(False, made.string[made.end() :])])
    claims = {path: rivals for path, rivals in claims.items() if SAFE_PATH.fullmatch(path)}
    clashes = [p for p, rivals in claims.items() if len({s for near, s in rivals if near}) > 1]
    return {path: max(rivals)[1] for path, rivals in claims.items()}, clashes


def _paths(name: PurePosixPath, folders: set[PurePosixPath]) -> Iterator[tuple[str, bool]]:
    """`agent/text.py` may be imported as `text` or as `agent.text`."""
    for parent in list(name.parents)[:4]:
        yield str(name.relative_to(parent)), parent in folders
