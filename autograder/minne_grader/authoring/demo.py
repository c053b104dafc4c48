"""The sample class: the reference with known mistakes planted, handed in as students would."""

import json
from pathlib import Path

from minne_grader import kit
from minne_grader.classroom.layout import is_class_folder
from minne_grader.classroom.opening import open_class
from minne_grader.disk import write_files, zipped
from minne_grader.engine.planting import notebooks_with, script_with
from minne_grader.errors import UserError


def sample_class() -> dict[str, dict[str, bytes]]:
    starter = kit.files_under(kit.STARTER, "*.ipynb")
    unfinished = notebooks_with("live-at-expiry", "oldest-wins-ties")
    return {
        "sample-perfect": notebooks_with(),
        "sample-messy-zip": {"Kopia av lab (1).zip": zipped(_messed_up(notebooks_with()))},
        "sample-one-file": {"memory.py": script_with("no-vet-inte", "guard-tests-truth")},
        "sample-stale-facts": notebooks_with("older-fact-wins", "oldest-wins-ties"),
        "sample-leaky-forget": notebooks_with("recalls-forgotten-episode", "negation-lost"),
        "sample-unfinished": dict(list(unfinished.items())[:3]),
        "sample-blank": starter,
        "sample-pdf-only": {"notebooks.pdf": b"%PDF-1.4\n"},
    }


def write_sample_class(folder: Path, out: Path) -> Path:
    samples = sample_class()
    if is_class_folder(out):
        with open_class(out) as opened:
            if opened.facts.by_id.keys() - samples.keys():
                raise UserError(f"{out} holds a real class. Give the demo a folder of its own.")
    for student, files in samples.items():
        write_files(folder / student, files)
    return folder


def _messed_up(notebooks: dict[str, bytes]) -> dict[str, bytes]:
    """Renamed, without metadata, with every cell twice and a scratch cell that never ends."""
    files = {}
    for number, data in enumerate(notebooks.values(), 1):
        cells = [
            {"cell_type": cell["cell_type"], "source": cell["source"], "metadata": {}}
            for cell in json.loads(data)["cells"]
            for _ in range(2)
        ]
        cells.append({"cell_type": "code", "source": "while True:\n    print('hej')"})
        files[f"lab/Untitled{number}.ipynb"] = json.dumps({"cells": cells, "nbformat": 4}).encode()
    return files
