"""The files that lie beside a student's code, by their paths from there."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from minne_lab.notebooks.answers import Answer
from minne_lab.notebooks.documents import MAX_TEXT, decode, is_script
from minne_lab.notebooks.files import BINARY_DATA, from_own_folder, is_data

SAFE_PATH = re.compile(r"(\w[\w -]{0,59}/){0,5}\w[\w -]{0,59}(\.\w{1,8})?")
MAX_IN_ALL = 8_000_000  # bytes


@dataclass
class Companions:
    files: dict[str, bytes] = field(default_factory=dict)  # text is in UTF-8
    used: list[str] = field(default_factory=list)  # those that the code names
    clashes: list[str] = field(default_factory=list)  # paths that two different files claim

    @property
    def modules(self) -> dict[str, str]:
        files = self.files.items()
        return {path: data.decode("utf-8-sig") for path, data in files if path.endswith(".py")}


def companions(files: Mapping[str, bytes], answers: list[Answer]) -> Companions:
    documents = [answer.code.document for answer in answers]
    scripts = {name: decode(data)[0] for name, data in sorted(files.items()) if is_script(name)}
    cells = [c.source for document in documents for c in document.cells if c.kind == "code"]
    definitions = [p.statement.source for answer in answers for p in answer.definitions]
    text = "\n".join([*cells, *definitions, *scripts.values()])
    imports = " ".join(re.findall(r"(?m)(?:^|[;:%]) *(?:import|from|run) .*", text))
    imported = set(re.findall(r"\w+", imports))
    # The mark makes Python read a module as UTF-8, whatever its first line says.
    named = {
        name.removesuffix(".txt"): source.encode("utf-8-sig", "replace")
        for name, source in scripts.items()
        if imported & {*PurePosixPath(name).parts, PurePosixPath(name).name.partition(".")[0]}
    }
    unnamed, room = dict[str, bytes](), MAX_IN_ALL
    for name, data in sorted(files.items(), key=lambda item: (len(item[1]), item[0])):
        if ".ipynb" in name:
            named |= {name: data} if PurePosixPath(name).name in imports else {}
        elif not is_script(name) and len(data) <= MAX_TEXT and (room := room - len(data)) >= 0:
            data = decode(data)[0].encode(errors="replace") if is_data(name) else data
            (named if _is_named(PurePosixPath(name), text) else unnamed)[name] = data
    folders = {PurePosixPath(document.name).parent for document in documents}
    claims: dict[str, list[tuple[bool, bool, bytes]]] = {}
    for name, data in (unnamed | named).items():
        for path, is_beside in _paths(PurePosixPath(name), folders):
            claims.setdefault(path, []).append((is_beside, name in named, data))
    # Such a cell may stand below the one that needs its file.
    for made in filter(None, (re.match(r"%%writefile +(\S+) *\n", cell) for cell in cells)):
        path = from_own_folder(f"'{made[1]}'").strip("'").removeprefix("./")
        claims.setdefault(path, [(False, True, made.string[made.end() :].encode())])
    claims = {path: rivals for path, rivals in claims.items() if SAFE_PATH.fullmatch(path)}
    inner = {str(folder) for path in claims for folder in PurePosixPath(path).parents}
    used = [path for path, rivals in claims.items() if max(rivals)[1]]
    return Companions(
        {path: max(rivals)[2] for path, rivals in claims.items() if path not in inner},
        used,
        [path for path in used if len({data for near, _, data in claims[path] if near}) > 1],
    )


def _is_named(path: PurePosixPath, code: str) -> bool:
    """In full, or in parts that the code may put together, as in f"stop_{language}.txt"."""
    if not (is_data(path.name) or path.suffix in BINARY_DATA) or path.suffix not in code:
        return bool(path.suffix) and path.name in code
    parts = re.findall(r"[^\W_]+", " ".join([*path.parts[-2:-1], path.stem]))
    quoted = (rf"""["'/][\w{{}}]*?{re.escape(part)}[_./"'{{]""" for part in parts)
    return path.name in code or any(re.search(pattern, code) for pattern in quoted)


def _paths(name: PurePosixPath, folders: set[PurePosixPath]) -> Iterator[tuple[str, bool]]:
    """`agent/text.py` may be imported as `text` or as `agent.text`."""
    for parent in list(name.parents)[:4]:
        yield str(name.relative_to(parent)), parent in folders
