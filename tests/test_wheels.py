"""The kit and the starter install without a compiler.

pip reads markers for the machine that it runs on, whatever --platform says. So uv chooses the
versions that the other machine would get, and pip's dry run then has to find a wheel for each.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from packaging.utils import canonicalize_name

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
KIT = [ROOT / "pyproject.toml", "--extra=dask", "--extra=models", "--extra=site"]
MEANING = [*KIT, "--extra=meaning"]
STARTER = [ROOT / "starter" / "requirements.txt"]


def glibc(newest, processor):
    tags = [f"manylinux_2_{minor}_{processor}" for minor in range(5, newest + 1)]
    return [*tags, f"manylinux2014_{processor}"]


# uv's name for a machine, and the tags of the wheels that it takes.
TAGS = {
    "x86_64-apple-darwin": ["macosx_13_0_x86_64"],
    "aarch64-apple-darwin": ["macosx_13_0_arm64"],
    "x86_64-pc-windows-msvc": ["win_amd64"],
    "aarch64-pc-windows-msvc": ["win_arm64"],
    "x86_64-manylinux_2_28": glibc(28, "x86_64"),
    "aarch64-manylinux_2_28": glibc(28, "aarch64"),
    "x86_64-manylinux_2_17": glibc(17, "x86_64"),
    "x86_64-unknown-linux-musl": ["musllinux_1_1_x86_64", "musllinux_1_2_x86_64"],
}
USUAL = [
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "x86_64-manylinux_2_28",
]
INSTALLS = [
    *((machine, "3.10", MEANING) for machine in USUAL),
    *((machine, "3.14", MEANING) for machine in USUAL if machine != "aarch64-apple-darwin"),
    ("aarch64-apple-darwin", "3.14", KIT),  # the model's runtime needs macOS 14 there
    *((machine, "3.14", STARTER) for machine in USUAL),
    ("aarch64-manylinux_2_28", "3.14", KIT),
    # Deno has no build for these.
    ("x86_64-manylinux_2_17", "3.12", [*KIT, "--only-binary=:all:"]),
    ("aarch64-pc-windows-msvc", "3.14", STARTER),
    ("x86_64-unknown-linux-musl", "3.14", STARTER),
]


def tool(*arguments):
    """A page that the index fails to send looks like a missing wheel, so it asks again."""
    for _ in range(3):
        done = subprocess.run([sys.executable, "-m", *arguments], capture_output=True, text=True)
        if done.returncode == 0:
            return done.stdout
    pytest.fail(f"{arguments}\n{done.stderr[-1000:]}")


def chosen(machine, python, source):
    options = "--no-header", "--no-annotate", "--no-python-downloads", f"--python={sys.executable}"
    target = f"--python-platform={machine}", f"--python-version={python}"
    pins = tool("uv", "pip", "compile", *options, *target, *source)
    return set(pins.split())


def dry_run(machine, python, pins):
    """The wheel that pip would install for each pin."""
    options = "--dry-run --no-deps --ignore-installed --only-binary=:all: --target=unused".split()
    target = [f"--python-version={python}", *(f"--platform={tag}" for tag in TAGS[machine])]
    report = json.loads(tool("pip", "install", "--quiet", "--report=-", *options, *target, *pins))
    wheels = {}
    for package in report["install"]:
        name, version = package["metadata"]["name"], package["metadata"]["version"]
        wheels[f"{canonicalize_name(name)}=={version}"] = package["download_info"]["url"]
    return wheels


def test_the_kit_and_the_starter_install_from_wheels():
    found = defaultdict(set)  # by machine and Python
    for_any_machine = set()  # pip need not fetch these again
    for machine, python, source in INSTALLS:
        pins = chosen(machine, python, source)
        if left := pins - for_any_machine - found[machine, python]:
            wheels = dry_run(machine, python, left)
            assert wheels.keys() == left, (machine, python)
            found[machine, python] |= left
            for_any_machine |= {pin for pin in left if wheels[pin].endswith("py3-none-any.whl")}
