"""Runs in the browser's Python, around the start of its kernel."""

import importlib
import io
import site
import sys
import zipfile
from typing import Any

LATER = ("numpy", "rank_bm25", "ipywidgets", "bs4", "soupsieve", "jedi", "parso")

# Each look into the learner's folder is a request to the page. IPython puts the folder back.
sys.path[:] = filter(None, sys.path)
sys.dont_write_bytecode = True
importlib.import_module("minne_lab")


class FetchOnImport:
    """The kernel would load only what a cell imports, and `build_on` imports out of its sight."""

    @staticmethod
    def find_spec(name: str, *_: object) -> Any:
        if name not in LATER:
            return None
        folder = importlib.import_module("pyodide_js")._api.config.indexURL
        request = importlib.import_module("js").XMLHttpRequest.new()
        request.open("GET", f"{folder}{name}.zip", False)
        request.responseType = "arraybuffer"
        try:
            request.send()
            archive = zipfile.ZipFile(io.BytesIO(request.response.to_bytes()))
        except Exception:
            raise ImportError(f"{name} could not be fetched. Go online, and try again.") from None
        archive.extractall(site.getsitepackages()[0])
        importlib.invalidate_caches()
        return importlib.machinery.PathFinder.find_spec(name)


class Jedi:
    """It is fetched at the first press of Tab."""

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module("jedi"), name)


def finish() -> None:
    sys.meta_path.append(FetchOnImport)
    vars(sys.modules["IPython.core.completer"]).update(jedi=Jedi(), JEDI_INSTALLED=True)
    importlib.import_module("minne_lab.forgotten").explain_lost_names()
