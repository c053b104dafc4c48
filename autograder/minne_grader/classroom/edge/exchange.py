"""Put Minne's page where nbgrader's exchange looks for feedback."""

from pathlib import Path

from minne_grader.classroom.edge.copies import SECRET, STAMP
from minne_grader.classroom.edge.submitted import remove_part
from minne_grader.classroom.folder import ClassFolder
from minne_grader.classroom.standing.model import Standing
from minne_grader.disk import replace_folder
from minne_grader.errors import Refused


def lay_out_feedback(folder: ClassFolder, standing: Standing, page: bytes) -> None:
    """A student fetches one page for each notebook of a submission, under that notebook's name."""
    target = folder.part_of("feedback", standing.slug)
    uploads = (upload for attempt in standing.work.attempts for upload in attempt.uploads)
    own = [u for u in uploads if u.origin == "download" and u.people == (standing.person,)]
    if not (own and standing.is_settled):
        remove_part(target)
        return
    files = folder.originals.read(max(own, key=lambda upload: upload.id))
    if isinstance(files, Refused) or not {SECRET, STAMP} <= files.keys():
        return
    names = [Path(name).stem for name in files if name.endswith(".ipynb") and "/" not in name]
    pages = {f"{name}.html": page for name in names}
    replace_folder(target, pages | {name: files[name] for name in (SECRET, STAMP)})
    for name in pages:
        (target / name).chmod(0o644)  # the released copy keeps this, and the student must read it
