"""The commands and flags of a release keep working."""

from pathlib import Path

import pytest

from minne_grader.cli import main


def listed(kind):
    lines = Path(__file__).with_name(f"3400aa3-{kind}.txt").read_text().splitlines()
    return [line for line in lines if not line.startswith("#")]


@pytest.mark.parametrize("line", listed("commands"))
def test_a_command_keeps_its_flags(line):
    name, *flags = line.split()
    parameters = main.commands[name].params
    assert set(flags) <= {flag for parameter in parameters for flag in parameter.opts}
    assert all(p.opts[0] in flags for p in parameters if p.required)
