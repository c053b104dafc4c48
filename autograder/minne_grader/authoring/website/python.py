"""The site's Python: Pyodide and its wheels, compiled ahead of time so that it starts fast."""

import hashlib
import io
import json
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from minne_grader import kit
from minne_grader.disk import digest, write_files, zipped
from minne_grader.sandbox.portable.fetching import LOCK, PROGRAM, cached, fetched
from minne_grader.sandbox.portable.preparing import compile_in_place, compiled_python

Files = dict[str, bytes]
INSTALLED = Path(sys.prefix, "share", "jupyter", "labextensions")
KERNEL_WHEELS = INSTALLED / "@jupyterlite" / "pyodide-kernel-extension" / "static" / "pypi"
# Each is fetched when Python first imports one of its names, as `kernel_start.py` arranges.
LATER = {
    "numpy": "numpy",
    "rank_bm25": "rank_bm25",
    "ipywidgets": "ipywidgets",
    "beautifulsoup4": "bs4",
    "soupsieve": "soupsieve",
    "jedi": "jedi",
    "parso": "parso",
}
UNUSED = ("tzdata", "widgetsnbextension", "jupyterlab_widgets")
# The kernel would install each of these by itself, one at a time, unless it is told that it has it.
EXPECTED = ("micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython")


def python_files(starter: Mapping[str, bytes]) -> tuple[Files, list[str]]:
    """What lies in static/pyodide, and the packages to load at the start."""
    wheels = [*fetched().glob("*.whl"), *KERNEL_WHEELS.glob("*.whl")]
    wheels = [wheel for wheel in wheels if not wheel.name.startswith(UNUSED)]
    name = f"site-{digest({}, sorted(wheel.name for wheel in wheels), LATER)}"
    folder = cached(name, "Compiling Python for the site", lambda to: _compile(wheels, to))
    files = kit.files_under(folder, "*.zip")
    files |= {name: (compiled_python() / name).read_bytes() for name in PROGRAM}
    lab = {name: data for name, data in starter.items() if name.startswith("minne_lab/")}
    lab["kernel_start.py"] = Path(__file__).with_name("kernel_start.py").read_bytes()
    files["lab.zip"] = zipped(_bytecode(lab))
    archives = {"kernel": "kernel.zip", "lab": "lab.zip"} | dict.fromkeys(EXPECTED, "empty.zip")
    files["empty.zip"] = zipped({})
    info = json.loads((fetched() / LOCK).read_bytes())["info"]
    packages = {name: _entry(name, file, files[file]) for name, file in archives.items()}
    files[LOCK] = json.dumps({"info": info, "packages": packages}).encode()
    return files, list(packages)


def _compile(wheels: list[Path], folder: Path) -> None:
    archives: dict[str, Files] = {}
    for wheel in wheels:
        with zipfile.ZipFile(io.BytesIO(wheel.read_bytes())) as archive:
            names = (n for n in archive.namelist() if "/tests/" not in n and n[-1] != "/")
            own = {name: archive.read(name) for name in names if ".data/" not in name}
        archives.setdefault(LATER.get(wheel.name.partition("-")[0], "kernel"), {}).update(own)
    kernel, start = archives["kernel"], "pyodide_kernel/__init__.py"
    kernel[start] = b"import kernel_start\n" + kernel[start] + b"\nkernel_start.finish()\n"
    # Of Pygments's hundreds of languages, a notebook needs Python's alone.
    kept = ("__init__.py", "_mapping.py", "python.py", "special.py", "shell.py", "html.py")
    lexers = [n for n in kernel if n.startswith("pygments/lexers/") and not n.endswith(kept)]
    archives["kernel"] = {name: data for name, data in kernel.items() if name not in lexers}
    for name, files in archives.items():
        (folder / f"{name}.zip").write_bytes(zipped(_bytecode(files), level=9))


def _bytecode(files: Files) -> Files:
    with tempfile.TemporaryDirectory() as temporary:
        write_files(folder := Path(temporary), files)
        compile_in_place(folder)
        made = kit.files_under(folder)
    return {name: data for name, data in made.items() if f"{name}c" not in made}


def _entry(name: str, file: str, data: bytes) -> dict[str, Any]:
    entry = {"name": name, "version": "1", "file_name": file, "imports": [], "depends": []}
    place = {"package_type": "package", "install_dir": "site"}
    return entry | place | {"sha256": hashlib.sha256(data).hexdigest()}
