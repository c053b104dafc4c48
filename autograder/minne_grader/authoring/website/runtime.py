"""Python for the browser: Pyodide and its wheels, fetched once and kept in the user's cache."""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any

from minne_grader import kit
from minne_grader.disk import digest, replace_folder
from minne_grader.errors import UserError

WHEELS = Path(__file__).with_name("wheels.txt")
PYODIDE = "314.0.6"  # the one that the kernel of the extra minne[site] is made for
PLATFORM = "--python-version 3.14 --implementation cp --platform pyemscripten_2026_0_wasm32"
PROGRAM = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
LOCK = "pyodide-lock.json"


def runtime_files() -> dict[str, bytes]:
    from platformdirs import user_cache_path

    cache = user_cache_path("minne") / f"pyodide-{digest({}, PYODIDE, WHEELS.read_bytes())}"
    if not cache.is_dir():
        with tempfile.TemporaryDirectory() as temporary:
            files = _fetch_pyodide(Path(temporary)) | _fetch_wheels(Path(temporary))
        replace_folder(cache, files | {LOCK: _lock(files)})
    return kit.files_under(cache)


def run_tool(what: str, command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = " ".join((done.stderr or done.stdout).split())[-400:]
        raise UserError(f"Could not {what}, so nothing was written: {said}")


def _fetch_pyodide(folder: Path) -> dict[str, bytes]:
    if not (npm := shutil.which("npm")):
        raise UserError("The site needs npm, to fetch Pyodide. Install Node.js, which has it.")
    run_tool("fetch Pyodide with npm", [npm, "pack", f"pyodide@{PYODIDE}"], folder)
    with tarfile.open(folder / f"pyodide-{PYODIDE}.tgz") as archive:
        members = {name: archive.extractfile(f"package/{name}") for name in (*PROGRAM, LOCK)}
        return {name: member.read() for name, member in members.items() if member}


def _fetch_wheels(folder: Path) -> dict[str, bytes]:
    options = f"-m pip download --no-deps --only-binary=:all: {PLATFORM} --requirement"
    run_tool("fetch the wheels with pip", [sys.executable, *options.split(), str(WHEELS)], folder)
    return kit.files_under(folder, "*.whl")


def _lock(files: dict[str, bytes]) -> bytes:
    """Pyodide's own list names packages that are not here, and other builds of those that are."""
    packages: dict[str, Any] = {}
    for file in (name for name in files if name.endswith(".whl")):
        name, version, *_ = file.lower().split("-")
        name = name.replace("_", "-")
        packages[name] = {
            "name": name,
            "version": version,
            "file_name": file,
            "sha256": hashlib.sha256(files[file]).hexdigest(),
            "package_type": "package",
            "install_dir": "site",
            "imports": [],
            "depends": [],
        }
    return json.dumps({"info": json.loads(files[LOCK])["info"], "packages": packages}).encode()
