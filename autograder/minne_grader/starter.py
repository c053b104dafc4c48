"""Make the starter with nbgrader's `generate_assignment`."""

import json
import logging
import tempfile
from pathlib import Path

import jinja2
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from minne_grader import kit
from minne_grader.disk import write_files
from minne_grader.filling import USUAL_POINTS, Points, filled_files, worth
from minne_lab.steps import CORE, STEPS


def starter_files(points: Points = USUAL_POINTS) -> dict[str, bytes]:
    """All that students get, apart from minne_lab's own source."""
    with tempfile.TemporaryDirectory() as root:
        filled = filled_files(points, for_starter=True, steps=STEPS)
        write_files(Path(root, "source", kit.ASSIGNMENT), filled)
        course = CourseDirectory(root=root, assignment_id=kit.ASSIGNMENT)
        config = Config({"GenerateAssignment": {"no_database": True}})
        converter = GenerateAssignment(course, config=config, log=logging.getLogger(__name__))
        converter.preprocessors = [p for p in converter.preprocessors if p.__name__ != "SaveCells"]
        converter.start()
        files = kit.files_under(Path(root, "release", kit.ASSIGNMENT))
    readme = jinja2.Template((kit.COURSE / "README.md").read_text(encoding="utf-8"))
    worths = {number: worth(step, points) for number, step in STEPS.items()}
    core, optional = [STEPS[n] for n in CORE], [s for s in STEPS.values() if s.optional]
    text = readme.render(steps=core, optional=optional, worth=worths)
    files["README.md"] = (text + "\n").encode()
    files["requirements.txt"] = (kit.COURSE / "requirements.txt").read_bytes()
    if points != USUAL_POINTS:
        files["minne_lab/points.json"] = json.dumps({"format": 1, **points}).encode()
    return files
