"""Compile Pyodide's packages and the guest ahead of time, so that a process starts fast."""

import json
import shutil
import tempfile
import zipfile
from functools import cache, partial
from pathlib import Path

from minne_grader import kit
from minne_grader.disk import digest, write_files
from minne_grader.limits import FILE_SIZE, SCRATCH_SIZE
from minne_grader.sandbox.portable.fetching import LOCK, PROGRAM, cached, deno, fetched, run_tool

HERE = Path(__file__).parent
GUEST = ("guest", "handles", "surroundings", "wire")
# With no permission at all, Deno would still import from the web.
CLOSED = "run --no-prompt --no-lock --no-remote --no-npm --cached-only --deny-import".split()


def compiled_python() -> Path:
    download, scripts = fetched(), kit.files_under(HERE, "inside*")
    name = f"python-{digest(scripts, download.name)}"
    return cached(name, "Compiling Pyodide's Python", partial(_make_python, download))


def compile_in_place(folder: Path) -> None:
    """Put Pyodide's bytecode beside each .py file."""
    _run("bytecode", compiled_python(), folder)


@cache
def runtime() -> tuple[Path, Path]:
    """Two folders: Python with its packages, and this kit's guest."""
    python = compiled_python()
    sandbox = kit.files_under(HERE.parent, "*.py")
    files = {f"minne_grader/sandbox/{name}.py": sandbox[f"{name}.py"] for name in GUEST}
    files |= {f"minne_lab/{name}": data for name, data in kit.files_under(kit.LAB).items()}
    name = f"guest-{digest(files, python.name)}"
    return python, cached(name, "Preparing the sandbox", partial(_make_guest, python, files))


def command(
    job: str, python: Path, guest: Path, own: Path, rights: Path, *options: str
) -> list[str]:
    """Deno may read the three folders, and write to `own`. That is written to the file `rights`.

    The flags --allow-read and --allow-write cannot name a path with a comma.
    """
    allowed = {"read": [str(python), str(guest), str(own)], "write": [str(own)]}
    # With a workspace, Deno looks for no other settings in the folders above.
    settings = {"workspace": [], "permissions": {"default": allowed}}
    rights.write_text(json.dumps(settings), encoding="utf-8")
    confined = [*CLOSED, "--config", str(rights), "--permission-set"]
    script = [python / "inside.mjs", job, python, guest, own, FILE_SIZE, SCRATCH_SIZE]
    return [deno(), *confined, *options, *map(str, script)]


def variables(python: Path) -> dict[str, str]:
    """Beneath a plain file, Deno can keep nothing: no localStorage, and no cache."""
    return {"DENO_DIR": str(python / LOCK / "none"), "DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1"}


def _make_python(download: Path, folder: Path) -> None:
    for path in (*(download / name for name in (*PROGRAM, LOCK)), *HERE.glob("inside*")):
        shutil.copyfile(path, folder / path.name)
    for wheel in download.glob("*.whl"):
        with zipfile.ZipFile(wheel) as archive:
            unused = ("/tests/", "/third_party/", ".data/")
            kept = [n for n in archive.namelist() if not any(part in n for part in unused)]
            archive.extractall(folder / "site-packages", kept)
    _run("compile", folder, folder)


def _make_guest(python: Path, files: dict[str, bytes], folder: Path) -> None:
    write_files(folder, files)
    _run("snapshot", python, folder)


def _run(job: str, python: Path, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        program = command(job, python, folder, folder, Path(temporary, "deno.json"))
        run_tool("prepare the sandbox", program, folder, **variables(python))
