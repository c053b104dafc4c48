"""Pyodide and its wheels, fetched once and kept in the user's cache."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from minne_grader.disk import digest, remove_folder
from minne_grader.errors import UserError

WHEELS = Path(__file__).with_name("wheels.txt")
PYODIDE = "314.0.6"  # the one that the kernel of the extra minne[site] is made for
PYTHON = (3, 14)
PLATFORM = "--python-version 3.14 --implementation cp --platform pyemscripten_2026_0_wasm32"
PROGRAM = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
LOCK = "pyodide-lock.json"


def cached(name: str, progress: str, make: Callable[[Path], None]) -> Path:
    """A folder in the cache, which is whole or absent. Of several processes, one makes it."""
    from filelock import FileLock

    cache = _cache()
    if not (folder := cache / name).is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / f"{name}.lock"):
            if not folder.is_dir():
                print(f"{progress}, once, in {cache} ...", file=sys.stderr, flush=True)
                remove_folder(unfinished := cache / f"{name}.part")
                unfinished.mkdir()
                make(unfinished)
                unfinished.rename(folder)
    return folder


def fetched() -> Path:
    """Holds PROGRAM, LOCK and the wheels."""
    return cached(_download(), f"Fetching Pyodide {PYODIDE} and its packages", _fetch)


def is_fetched() -> bool:
    """Whether it can be had without a download."""
    return (_cache() / _download()).is_dir()


def _download() -> str:
    return f"download-{digest({}, PYODIDE, WHEELS.read_bytes())}"


def _cache() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("MINNE_CACHE") or user_cache_path("minne")).resolve()


def deno() -> str:
    try:
        from deno import find_deno_bin

        return str(find_deno_bin())
    except (ImportError, FileNotFoundError):
        raise UserError(
            "Deno is not installed: its makers have no build for this machine."
        ) from None


def run_tool(what: str, command: list[str], folder: Path, **variables: str) -> None:
    environment = os.environ | {"NO_COLOR": "1", "DENO_NO_UPDATE_CHECK": "1"} | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())[-400:]
        raise UserError(f"Could not {what}, so nothing was written: {said}")


def from_npm(package: str, *names: str) -> Path:
    """A folder with these files of a package, such as "fflate@0.8.2"."""
    name = f"npm-{digest({}, package, names)}"
    return cached(name, f"Fetching {package}", lambda folder: _npm(package, names, folder))


def _npm(package: str, names: Sequence[str], folder: Path) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        command = [deno(), "cache", "--no-config", "--no-lock", f"npm:{package}"]
        run_tool(f"fetch {package}", command, Path(temporary), DENO_DIR=temporary)
        for name in names:
            found = next(Path(temporary).rglob(f"{package.replace('@', '/')}/{name}"))
            (folder / found.name).write_bytes(found.read_bytes())


def _fetch(folder: Path) -> None:
    _npm(f"pyodide@{PYODIDE}", (*PROGRAM, LOCK), folder)
    options = f"-m pip download --no-deps --only-binary=:all: {PLATFORM} --requirement"
    run_tool("fetch the wheels with pip", [sys.executable, *options.split(), str(WHEELS)], folder)
