import re

from minne_grader import kit
from minne_lab.steps import ATTRIBUTES, METHODS, STEPS


def test_the_sandbox_spells_out_no_name_of_the_course():
    graded = {name for step in STEPS.values() for name in step.names}
    pattern = "|".join([*graded - {"answer"}, *(f'"{name}"' for name in METHODS + ATTRIBUTES)])
    for name, source in kit.files_under(kit.PACKAGE / "sandbox", "*.py").items():
        assert re.findall(rf"(?<!\w)(?:{pattern})(?!\w)", source.decode()) == [], name
