"""Files of one attempt that hold the same step, for a person to choose between."""

from minne_grader.engine.model import Files
from minne_grader.submissions.unpacking import unpack
from minne_lab.notebooks.documents import is_script
from minne_lab.notebooks.work import read_work


def rivals(attempt: Files) -> dict[str, list[str]]:
    """For each file that has another version, the files that choosing it leaves out."""
    files, _ = unpack(attempt)
    steps = {name: read_work({name: data}).answers.keys() for name, data in files.items()}
    found = {
        name: [
            other
            for other in files
            if steps[other]
            and steps[other] <= steps[name]
            and is_script(other) == is_script(name)
            and files[other] != files[name]
        ]
        for name in files
    }
    return {name: others for name, others in found.items() if others}
