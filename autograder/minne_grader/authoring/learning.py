"""For a learner who has the kit: copy the starter, see a solution, start a step again."""

import itertools
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

from minne_grader import kit
from minne_grader.disk import write_file
from minne_grader.errors import UserError
from minne_grader.filling import filled_notebook
from minne_lab.notebooks.documents import Document
from minne_lab.notebooks.files import BACKUPS
from minne_lab.notebooks.saved import saved_files
from minne_lab.notebooks.work import read_work
from minne_lab.notebooks.written import QUESTION_OF_CELL
from minne_lab.steps import STEPS, Step

DEFAULT_FOLDER = Path("minne-course")


def copy_starter(folder: Path) -> int:
    """Add the files that are missing, and return how many."""
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a folder for the course.")
    # A notebook that the learner has renamed is not missing.
    documents = read_work(saved_files(folder)).documents
    there = {f"{step.notebook}.ipynb" for step in STEPS.values() if _renamed(documents, step)}
    missing = {
        name: data
        for name, data in kit.files_under(kit.STARTER).items()
        if name not in there and not (folder / name).exists()
    }
    for name, data in missing.items():
        write_file(folder / name, data)
    return len(missing)


def _notebooks(documents: list[Document], step: Step) -> list[str]:
    return [one.name for one in documents if one.step == step.number and not one.is_script]


def _renamed(documents: list[Document], step: Step) -> list[str]:
    """A copy, such as 07_disk-Copy1.ipynb, is not the lesson's own file."""
    names = _notebooks(documents, step)
    return [name for name in names if not re.search(rf"(?i){step.notebook}.*(copy|\d)", name[:-6])]


def open_jupyterlab(folder: Path) -> int:
    first = Path(f"{STEPS[1].notebook}.ipynb")
    command = [sys.executable, "-m", "jupyterlab", *([str(first)] * (folder / first).exists())]
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
        command.append("--allow-root")
    environment = os.environ | {"PATH": kit.path_with_scripts()}
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        while True:
            try:
                return server.wait()
            except KeyboardInterrupt:
                continue  # JupyterLab got it too, and asks whether to stop


def solution_of(step: int) -> str:
    cells = filled_notebook(STEPS[step])["cells"]
    source = "\n\n\n".join(cell["source"] for cell in cells if cell["id"].startswith("answer-"))
    for cell in (cell for cell in cells if cell["id"] in QUESTION_OF_CELL):
        comment = textwrap.indent(textwrap.fill(cell["source"], 86), "# ")
        source += f"\n\n\n# A model answer to task {QUESTION_OF_CELL[cell['id']]}:\n{comment}"
    return "\n".join(line for line in source.split("\n") if not line.endswith(" SOLUTION"))


def reset(step: int, folder: Path | None) -> tuple[Path | None, list[str]]:
    """Returns the backup, if there was a notebook, and the other files that hold the lesson."""
    folder = folder or (Path() if Path("minne_lab").is_dir() else DEFAULT_FOLDER)
    if not (folder / "minne_lab").is_dir():
        raise UserError(f"{folder} is no course folder. Name yours: minne reset {step} DIR")
    name = f"{STEPS[step].notebook}.ipynb"
    documents = read_work(saved_files(folder)).documents
    renamed = [] if (folder / name).exists() else _renamed(documents, STEPS[step])
    path = folder / (renamed[0] if renamed else name)
    backup = None
    if path.exists():
        backups = (folder / BACKUPS / f"{path.stem}-{n}.ipynb" for n in itertools.count(1))
        backup = next(candidate for candidate in backups if not candidate.exists())
        write_file(backup, path.read_bytes())
    write_file(path, (kit.STARTER / name).read_bytes())
    return backup, [other for other in _notebooks(documents, STEPS[step]) if other != path.name]
