"""Deno, Pyodide and its wheels, fetched once and kept in the user's cache."""

import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from minne_grader.disk import digest, remove_folder
from minne_grader.errors import UserError

WHEELS = Path(__file__).with_name("wheels.txt")
PYODIDE = "314.0.6"  # the one that the kernel of the extra minne[site] is made for
PYTHON = (3, 14)
PLATFORM = "--python-version 3.14 --implementation cp --platform pyemscripten_2026_0_wasm32"
PROGRAM = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
LOCK = "pyodide-lock.json"

# Deno is no dependency of the kit's, since a marker cannot tell which Linux has a build of it.
DENO = "2.9.9"
DENO_BUILDS = (
    "macosx_10_12_x86_64",
    "macosx_11_0_arm64",
    "manylinux_2_27_aarch64",
    "manylinux_2_27_x86_64",
    "win_amd64",
)
NO_DENO = (
    "Deno has no build for this Python. It needs macOS, Windows with the x64 Python (also on Arm), "
    "or Linux with glibc 2.27 or newer on x86-64 or Arm64. Use such a machine."
)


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


def _cache() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("MINNE_CACHE") or user_cache_path("minne")).resolve()


def fetched() -> Path:
    """Holds PROGRAM, LOCK and the wheels."""
    name = f"download-{digest({}, PYODIDE, package_pins())}"
    deno()  # first, so that one download does not wait inside another
    return cached(name, f"Fetching Pyodide {PYODIDE} and its packages", _fetch_pyodide)


def package_pins() -> list[str]:
    """The packages that student code gets, as in "tzdata==2026.6"."""
    return re.findall(r"(?m)^[\w-]+==\S+", WHEELS.read_text(encoding="utf-8"))


def deno() -> str:
    """The program's path."""
    from packaging.tags import platform_tags

    build = next((tag for tag in platform_tags() if tag in DENO_BUILDS), None)
    if build is None:
        raise UserError(NO_DENO)
    # The wheel is kept apart from the program, since a copied file may lose the right to run.
    name = f"deno-{DENO}-{build}"
    download = cached(f"download-{name}", f"Fetching Deno {DENO}", partial(_fetch_deno, build))
    folder = cached(name, "Unpacking Deno", partial(_unpack_deno, download))
    return str(folder / ("deno.exe" if build.startswith("win") else "deno"))


def run_tool(what: str, command: list[str], folder: Path, **variables: str) -> None:
    environment = os.environ | {"NO_COLOR": "1", "DENO_NO_UPDATE_CHECK": "1"} | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())[-600:]
        raise UserError(f"Could not {what}, so nothing was written: {said}")


def from_npm(package: str, *names: str) -> Path:
    """A folder with these files of a package, such as "fflate@0.8.2"."""
    name = f"npm-{digest({}, package, names)}"
    return cached(name, f"Fetching {package}", lambda folder: _npm(package, names, folder))


def _npm(package: str, names: Sequence[str], folder: Path) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        command = [deno(), "cache", "--no-config", "--no-lock", f"npm:{package}"]
        run_tool(f"fetch {package}", command, Path(temporary), DENO_DIR=temporary, **_network())
        for name in names:
            found = next(Path(temporary).rglob(f"{package.replace('@', '/')}/{name}"))
            (folder / found.name).write_bytes(found.read_bytes())


def _network() -> dict[str, str]:
    """Variables that give Deno the system's certificates and proxy, which pip finds by itself."""
    from urllib.request import getproxies

    variables = {f"{scheme.upper()}_PROXY": proxy for scheme, proxy in getproxies().items()}
    variables["DENO_TLS_CA_STORE"] = os.environ.get("DENO_TLS_CA_STORE", "system,mozilla")
    return variables


def _pip_download(what: str, folder: Path, *arguments: str) -> None:
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    run_tool(f"fetch {what} with pip", [*command, *arguments], folder)


def _fetch_pyodide(folder: Path) -> None:
    _npm(f"pyodide@{PYODIDE}", (*PROGRAM, LOCK), folder)
    _pip_download("Pyodide's packages", folder, *PLATFORM.split(), *package_pins())


def _fetch_deno(build: str, folder: Path) -> None:
    _pip_download("Deno", folder, "--platform", build, f"deno=={DENO}")


def _unpack_deno(download: Path, folder: Path) -> None:
    with zipfile.ZipFile(next(download.glob("deno-*.whl"))) as wheel:
        (inside,) = (name for name in wheel.namelist() if ".data/scripts/" in name)
        program = folder / Path(inside).name
        program.write_bytes(wheel.read(inside))
    program.chmod(0o755)
