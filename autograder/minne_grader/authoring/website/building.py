"""Put the starter, JupyterLite and a welcome page together, and write them to a folder."""

import json
import re
import sys
import tempfile
import zipfile
from importlib.util import find_spec
from pathlib import Path

import jinja2

from minne_grader import kit
from minne_grader.authoring.website.python import INSTALLED, python_files
from minne_grader.disk import write_files, write_json
from minne_grader.errors import UserError
from minne_grader.sandbox.portable.fetching import from_npm, run_tool
from minne_lab.steps import STEPS

MANIFEST = "minne-site.json"  # the files that a later build may replace
APPS = ["notebooks", "tree", "edit"]
# The others that are installed beside the kit, such as nbgrader's, need a server.
EXTENSIONS = ("@jupyterlite/pyodide-kernel-extension", "@jupyter-widgets/jupyterlab-manager")


def class_starter(root: Path, assignment: str | None) -> dict[str, bytes]:
    from minne_grader.classroom import handout
    from minne_grader.classroom.opening import open_class

    with open_class(root, assignment=assignment) as folder:
        folder.require_one("the site is for")
        handout.furnish(folder)
        if handout.is_outdated(folder):
            raise UserError(f"The class's starter is out of date. Run `minne init {root}` first.")
        with zipfile.ZipFile(root / handout.starter_name(folder.assignment)) as archive:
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
    runtime, packages = python_files(starter)
    preload = {"packages": packages}
    kernel = {"disablePyPIFallback": True, "loadPyodideOptions": preload}
    page = {
        "appName": "Minne",
        "appUrl": "./tree",
        # JupyterLite does not ship the icons that this one asks for.
        "disabledExtensions": ["@jupyter-notebook/notebook-extension:tab-icon"],
        "exposeAppInBrowser": True,  # for minne.js
        "settingsOverrides": {
            "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 3},
            "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
        },
        "litePluginSettings": {"@jupyterlite/pyodide-kernel-extension:kernel": kernel},
    }
    build = {
        "apps": APPS,
        "federated_extensions": [str(INSTALLED / name) for name in EXTENSIONS],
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
        files = kit.files_under(root / "_output")
    files |= {name: _with_our_script(files[name]) for name in (f"{a}/index.html" for a in APPS)}
    files["fflate.js"] = (from_npm("fflate@0.8.2", "esm/browser.js") / "browser.js").read_bytes()
    return files | kit.files_under(Path(__file__).parent, "minne.*")


def _with_our_script(page: bytes) -> bytes:
    """`minne.js` decides when JupyterLite starts."""
    lessons = json.dumps([f"{step.notebook}.ipynb" for step in STEPS.values()])
    start = rf'(await import("../minne.js")).start({lessons}, () => \1)'
    text, found = re.subn(r"await (import\(\s*'../config-utils.js[^)]*\))", start, page.decode())
    if found != 1:
        raise UserError(
            "This JupyterLite is not the one that minne[site] names. Install that again."
        )
    text = text.replace("</head>", '<link rel="stylesheet" href="../minne.css"></head>')
    return text.replace("<html>", '<html lang="en">').encode()


def _welcome_page() -> bytes:
    folders = [Path(__file__).parent, kit.PACKAGE / "reports" / "templates"]
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(folders), autoescape=True)
    return templates.get_template("welcome.html").render(steps=list(STEPS.values())).encode()
