import re

from minne_grader import kit
from minne_lab.steps import STEPS


def test_the_sandbox_spells_out_no_name_of_the_course():
    graded = {name for step in STEPS.values() for name in step.names}
    methods = {mark.partition(".")[2] for step in STEPS.values() for mark in step.marks} - {""}
    pattern = "|".join(
        [*graded - {"answer"}, *(f'"{name}"' for name in methods), "minne_lab.steps"]
    )
    for name, source in kit.files_under(kit.PACKAGE / "sandbox", "*.py").items():
        assert re.findall(rf"(?<!\w)(?:{pattern})(?!\w)", source.decode()) == [], name
