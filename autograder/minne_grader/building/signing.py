"""Work out which checks each known mistake fails, for the steps that have changed."""

import json
from typing import Any

from minne_grader import kit
from minne_grader.disk import digest
from minne_grader.engine.grading import grade
from minne_grader.engine.model import Rules
from minne_grader.mistakes.catalogue import MISTAKES
from minne_grader.mistakes.diagnosis import SIGNATURES, symptoms
from minne_grader.mistakes.planting import script_with
from minne_lab.steps import STEPS, built_on
from minne_lab.tasks import CourseError


def signature(name: str) -> list[str]:
    mistake = MISTAKES[name]
    result = grade({"memory.py": script_with(name)}, Rules("signatures", (mistake.step,)))
    if not (signs := symptoms(result.failures)):
        raise CourseError(
            f"checks/{mistake.file.name}: {name} fails no check. Add one, or drop it."
        )
    return sorted(signs)


def signed() -> bytes:
    """What signatures.json should hold."""
    stored = json.loads(SIGNATURES.read_bytes()) if SIGNATURES.exists() else {}
    steps: dict[str, Any] = {}
    for step in STEPS:
        files = kit.files_under(kit.CHECKS, f"*_{step}_*") | kit.files_under(kit.CHECKS, "[!tm]*")
        files |= kit.files_under(kit.LAB, "made_up.py") | kit.files_under(kit.LAB, "variants.py")
        for number in [*built_on(step), step]:
            files |= kit.files_under(kit.SOLUTION, f"{STEPS[number].module}.py")
        steps[str(step)] = stored.get(str(step), {})
        if steps[str(step)].get("made_from") != digest(files):
            signs = {name: signature(name) for name, m in MISTAKES.items() if m.step == step}
            steps[str(step)] = {"made_from": digest(files), "signs": signs}
    return (json.dumps(steps, indent=1, ensure_ascii=False) + "\n").encode()


def main() -> None:
    SIGNATURES.write_bytes(signed())
