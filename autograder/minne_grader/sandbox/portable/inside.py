"""The jobs of inside.mjs. This file runs in Pyodide."""

import compileall
import os
import random
import re
import site
import sys
import zipfile
from importlib import import_module
from pathlib import Path
from py_compile import PycInvalidationMode

UNCHECKED = PycInvalidationMode.UNCHECKED_HASH
# A snapshot that holds numpy does not restore, so it holds only what numpy imports.
FOR_NUMPY = "ast contextvars ctypes inspect multiprocessing numbers pickle platform textwrap"


def compile() -> None:
    seldom = re.compile("/(jedi|parso|lexers|f2py|ipywidgets|bs4|soupsieve)/")
    compileall.compile_dir("/own/site-packages", rx=seldom, quiet=2, invalidation_mode=UNCHECKED)
    with zipfile.ZipFile(library := "/own/python_stdlib.zip") as archive:
        archive.extractall("/tmp/library")
    _compile("/tmp/library", shown=str(Path(os.__file__).parent))
    with zipfile.ZipFile(library, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in Path("/tmp/library").rglob("*.pyc"):
            archive.write(path, path.relative_to("/tmp/library"))


def bytecode() -> None:
    _compile("/own", shown=site.getsitepackages()[0])


def _compile(folder: str, shown: str) -> None:
    """`shown` is where tracebacks place the files, which tells a library from a learner's code."""
    compileall.compile_dir(folder, ddir=shown, legacy=True, quiet=2, invalidation_mode=UNCHECKED)


def snapshot() -> None:
    from minne_grader.sandbox.guest import PRELOADED

    for name in {*PRELOADED.split(), *FOR_NUMPY.split()} - {"rank_bm25"}:
        import_module(name)


def serve() -> None:
    from minne_grader.sandbox import guest

    random.seed()  # or every student would draw the snapshot's numbers
    os.chdir("/own")
    os.environ.update(HOME="/own", TMPDIR="/own", USER="student", LOGNAME="student")
    sys.dont_write_bytecode = True
    guest.main(Path("/dev/wire").open("rb"), Path("/dev/wire").open("wb"))  # noqa: SIM115
