"""Work out which checks each known mistake fails, for the steps that have changed."""

import json
from pathlib import Path

from minne_grader import kit
from minne_grader.disk import digest
from minne_grader.engine.catalogue import MISTAKES
from minne_grader.engine.diagnosis import SIGNATURES, read_signatures, symptoms
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.engine.planting import script_with
from minne_lab.steps import STEPS, built_on
from minne_lab.tasks import CourseError


def signature(name: str) -> list[str]:
    mistake = MISTAKES[name]
    rules = Rules(
        "signatures", (mistake.step,), may_be_unconfined=True
    )  # the code is the kit's own
    result = grade({"memory.py": script_with(name)}, rules)
    if not (signs := symptoms(result.failures)):
        raise CourseError(
            f"checks/{mistake.file.name}: {name} fails no check. Add one, or drop it."
        )
    return sorted(signs)


def signature_files() -> dict[Path, bytes]:
    """What each step's file should hold."""
    wanted = {}
    for step in STEPS:
        files = kit.files_under(kit.CHECKS, f"*_{step}_*") | kit.files_under(kit.CHECKS, "[!tm]*")
        files |= kit.files_under(kit.LAB, "made_up.py") | kit.files_under(kit.LAB / "checking")
        for number in [*built_on(step), step]:
            files |= kit.files_under(kit.SOLUTION, f"{STEPS[number].module}.py")
            files |= kit.files_under(kit.LAB / "steps", f"{STEPS[number].module}.py")
        stored = read_signatures(path := SIGNATURES / f"{step}.json")
        if stored.get("made_from") != digest(files):
            signs = {name: signature(name) for name, m in MISTAKES.items() if m.step == step}
            stored = {"made_from": digest(files), "signs": signs}
        wanted[path] = (json.dumps(stored, indent=1, ensure_ascii=False) + "\n").encode()
    return wanted
