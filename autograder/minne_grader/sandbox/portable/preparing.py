"""Compile Pyodide's packages and the guest ahead of time, so that a process starts fast."""

import shutil
import zipfile
from functools import cache, partial
from pathlib import Path

from minne_grader import kit
from minne_grader.disk import digest, write_files
from minne_grader.sandbox.portable.fetching import LOCK, PROGRAM, cached, deno, fetched, run_tool

HERE = Path(__file__).parent
GUEST = ("guest", "handles", "surroundings", "wire")
# With no permission at all, Deno would still import from the web.
CLOSED = """run --no-prompt --no-config --no-lock --no-remote --no-npm --cached-only
    --deny-import""".split()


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


def command(job: str, python: Path, guest: Path, own: Path, *options: str) -> list[str]:
    """Deno may read these three folders, and write to the last."""
    readable = ",".join(str(path).replace(",", ",,") for path in (python, guest, own))
    rights = f"--allow-read={readable}", f"--allow-write={str(own).replace(',', ',,')}"
    script = [python / "inside.mjs", job, python, guest, own]
    return [deno(), *CLOSED, *rights, *options, *map(str, script)]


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
    run_tool(
        "prepare the sandbox", command(job, python, folder, folder), folder, **variables(python)
    )
