"""A program that was written against a release keeps working.

The two lists beside this file hold what 3400aa3 offered: each command with its flags, and each
module with its names and their parameters, where `=` marks one that has a default. Every function
and class is listed. A constant that only served the inside of its own module may be taken out.
"""

import importlib
import inspect
from functools import reduce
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


def breaks(line):
    module, _, rest = line.partition(":")
    name, bracket, parameters = rest.partition("(")
    try:
        found = reduce(getattr, filter(None, name.split(".")), importlib.import_module(module))
    except (ImportError, AttributeError):
        return True
    if not bracket:
        return False
    old = [p for p in parameters.rstrip(")").split(", ") if p and p[0] != "*"]
    names, signature = [p.rstrip("=") for p in old], inspect.signature(found)
    try:
        signature.bind(**{p: None for p in old if p[-1] != "="})
    except TypeError:
        return True
    named = [p.name for p in signature.parameters.values() if "VAR" not in p.kind.name]
    return named[: len(names)] != names


def test_every_module_and_name_still_takes_the_old_arguments():
    assert [line for line in listed("names") if breaks(line)] == []


@pytest.mark.parametrize(
    "line", ["minne.gone", "minne:gone", "minne:answer(question, store)", "minne:answer(store)"]
)
def test_a_break_would_be_seen(line):
    assert breaks(line)
