"""The reference that a stuck learner can go on from: released by their class, or in the kit."""

import importlib
from pathlib import Path

from minne_lab.assignments import Notice
from minne_lab.notebooks.reader import Names
from minne_lab.notebooks.work import Work, read_work
from minne_lab.steps import STEPS, built_on

RELEASED = Path(__file__).parents[1] / "released"  # finished lessons, from the instructor


def released(notice: Notice) -> Work:
    in_starter = {path.name: path.read_bytes() for path in RELEASED.glob("*.ipynb")}
    return read_work(in_starter | notice.released)


def ways_on(own: list[int], handed_out: Work, notebook: str) -> dict[int, str]:
    """`notebook` builds on the learner's `own` lessons. For each that is released, what to do."""
    if not (steps := [step for step in own if step in handed_out.answers]):
        return {}
    last = steps[-1]
    place = next((f"lesson {step}" for step in own if step > last), notebook)
    advice = (
        f"Lesson {last} is released, and the grader can use that. To go on from it, "
        f"set up {place} with `build_on({last}, reference=True)`, and save."
    )
    return dict.fromkeys(steps, advice)


def on_reference(work: Work, step: int, reference: Work) -> tuple[Work, dict[int, Names]] | None:
    """The work with the reference for this lesson, as `Reader` takes it. None: there is none."""
    if step in reference.answers:
        return work.based_on(reference, [n for n in reference.answers if n <= step]), {}
    names: Names = {}
    try:
        for number in [*built_on(step), step]:
            names |= vars(importlib.import_module(f"minne.{STEPS[number].module}"))
    except (ImportError, KeyError):
        return None
    return work, {step: names}
