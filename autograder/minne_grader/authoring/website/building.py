"""Put the starter, JupyterLite and a welcome page together, and write them to a folder."""

import hashlib
import json
import sys
import tempfile
import zipfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import jinja2

from minne_grader import kit
from minne_grader.disk import write_files, write_json
from minne_grader.errors import UserError
from minne_grader.sandbox.portable.fetching import LOCK, fetched, run_tool
from minne_lab.steps import STEPS

MANIFEST = "minne-site.json"  # the files that a later build may replace
# The others that are installed beside the kit, such as nbgrader's, need a server.
EXTENSIONS = ("@jupyterlite/pyodide-kernel-extension", "@jupyter-widgets/jupyterlab-manager")


def class_starter(root: Path) -> dict[str, bytes]:
    from minne_grader.classroom.folder import open_class

    with open_class(root) as folder:
        if folder.has_old_handout:
            raise UserError(f"The class's starter is out of date. Run `minne init {root}` first.")
        with zipfile.ZipFile(root / "starter.zip") as archive:
            names = [name for name in archive.namelist() if not name.endswith("/")]
            return {name.removeprefix("minne/"): archive.read(name) for name in names}


def write_site(folder: Path, starter: dict[str, bytes]) -> int:
    """Returns the site's size in bytes."""
    if not find_spec("jupyterlite_pyodide_kernel"):
        raise UserError('The site needs the extra minne[site]. In a clone: pip install ".[site]"')
    ours = _written_before(folder)
    files = {f"jupyter/{name}": data for name, data in _jupyterlite(starter).items()}
    # Without .nojekyll, GitHub Pages leaves out every __init__.py.
    files |= {"index.html": _welcome_page(), ".nojekyll": b""}
    _replace(folder, ours, files)
    return sum(map(len, files.values()))


def _written_before(folder: Path) -> set[str]:
    if (folder / MANIFEST).is_file():
        try:
            return set(json.loads((folder / MANIFEST).read_bytes())["files"])
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{folder / MANIFEST} is damaged. Name a new folder.") from None
    # Whatever lies in the folder gets published. Hidden files, such as .git, do not.
    if folder.is_file() or any(folder.glob("[!.]*")):
        raise UserError(f"{folder} is in use, and is no site of Minne's. Name a new folder.")
    return set()


def _replace(folder: Path, ours: set[str], files: dict[str, bytes]) -> None:
    there = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    for name in there.keys() & files.keys() - ours:
        if there[name].read_bytes() != files[name]:
            raise UserError(f"{there[name]} is not Minne's, and is in the way. Move it.")
    for name in there.keys() & ours - files.keys():
        there[name].unlink()
    write_json(folder / MANIFEST, {"format": 1, "files": sorted(files)})
    write_files(folder, files)


def _jupyterlite(starter: dict[str, bytes]) -> dict[str, bytes]:
    runtime = {n: data for n, data in kit.files_under(fetched()).items() if n[:6] != "tzdata"}
    runtime[LOCK] = _lock(runtime)
    # The kernel would load a package on seeing its import in a cell, but `build_on` hides those.
    preload = {"packages": list(json.loads(runtime[LOCK])["packages"])}
    kernel = {"disablePyPIFallback": True, "loadPyodideOptions": preload}
    page = {
        "appName": "Minne",
        "appUrl": "./tree",
        # JupyterLite does not ship the icons that this one asks for.
        "disabledExtensions": ["@jupyter-notebook/notebook-extension:tab-icon"],
        "exposeAppInBrowser": True,  # for the browser test and the benchmark
        "settingsOverrides": {"@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 5}},
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
    }
    installed = Path(sys.prefix, "share", "jupyter", "labextensions")
    build = {
        "apps": ["notebooks", "tree", "edit"],
        "federated_extensions": [str(installed / name) for name in EXTENSIONS],
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "output_dir": "_output",
    }
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        write_files(root / "files", starter)
        write_files(root / "static" / "pyodide", runtime)
        write_json(root / "jupyter-lite.json", {"jupyter-config-data": page})
        write_json(root / "jupyter_lite_config.json", {"LiteBuildConfig": build})
        run_tool("build JupyterLite", [sys.executable, "-m", "jupyterlite_core", "build"], root)
        return kit.files_under(root / "_output")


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


def _welcome_page() -> bytes:
    folders = [Path(__file__).parent, kit.PACKAGE / "reports" / "templates"]
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(folders), autoescape=True)
    return templates.get_template("welcome.html").render(steps=list(STEPS.values())).encode()
