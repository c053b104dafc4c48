"""Make the starter with nbgrader's `generate_assignment`."""

import logging
import tempfile
from pathlib import Path

from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from minne_grader import kit
from minne_grader.authoring.filling import filled_files
from minne_grader.disk import write_files


def starter_files() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as root:
        write_files(Path(root, "source", kit.ASSIGNMENT), filled_files())
        course = CourseDirectory(root=root, assignment_id=kit.ASSIGNMENT)
        config = Config({"GenerateAssignment": {"no_database": True}})
        converter = GenerateAssignment(course, config=config, log=logging.getLogger(__name__))
        converter.preprocessors = [p for p in converter.preprocessors if p.__name__ != "SaveCells"]
        converter.start()
        files = kit.files_under(Path(root, "release", kit.ASSIGNMENT))
    files |= {name: (kit.COURSE / name).read_bytes() for name in ("README.md", "requirements.txt")}
    return files | {f"minne_lab/{name}": data for name, data in kit.files_under(kit.LAB).items()}


def build(check_only: bool) -> list[str]:
    """Bring `starter/` up to date, and name the files that were not."""
    wanted, present = starter_files(), kit.files_under(kit.STARTER)
    stale = sorted(name for name in wanted | present if wanted.get(name) != present.get(name))
    if not check_only:
        write_files(kit.STARTER, {name: wanted[name] for name in stale if name in wanted})
        for name in present.keys() - wanted.keys():
            (kit.STARTER / name).unlink()
    return stale
