"""Pack the engine and one class's rules into Gradescope's zip."""

import json
import re
from dataclasses import asdict, replace
from importlib.metadata import requires

from minne_grader import kit
from minne_grader.disk import zipped
from minne_grader.engine.model import Rules
from minne_grader.sandbox.portable.fetching import PYTHON, package_pins

FORMAT = 1
# What the engine needs, beyond the packages that student code gets. It needs no nbgrader.
ENGINE_NEEDS = {"psutil", "py-landlock", "pyseccomp", "pytest", "tomli"}
BROWSER_ONLY = {"micropip"}

# Both scripts find their folder themselves, so that they also run on a copy of the layout.
SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
# Gradescope's harness needs the system's Python as it is, and students write on a newer one.
if ! python3 -m venv tools || ! python3 -c 'import ctypes; ctypes.CDLL("libseccomp.so.2")'; then
    apt-get update
    apt-get install -y python3-venv libseccomp2
    python3 -m venv --clear tools
fi
tools/bin/python -m pip install uv
export UV_PYTHON_INSTALL_DIR="$PWD/python"
tools/bin/uv python find VERSION || tools/bin/uv python install --no-bin VERSION ||
    echo "Python VERSION could not be had. Code that needs it loses points, and is flagged."
"$(tools/bin/uv python find VERSION || echo python3)" -m venv venv
venv/bin/python -m pip install -r requirements.txt
mkdir -p python
chmod go+x . ..
chmod -R go+rX python venv kit
chmod go-rwx rules.json kit/minne kit/minne_grader
[ ! -d private_checks ] || chmod go-rwx private_checks
""".replace("VERSION", "{}.{}".format(*PYTHON))
RUN = """#!/usr/bin/env bash
set -euo pipefail
root="$(cd "$(dirname "$0")" && pwd)"
cd "$root/source/kit"
exec ../venv/bin/python -m minne_grader.authoring.gradescope.run "$root"
"""


def requirements() -> list[str]:
    """Pyodide's versions may not suit the image's Python, so its packages go by their names."""
    for_students = {pin.partition("==")[0] for pin in package_pins()} - BROWSER_ONLY
    declared = {re.split(r"[^\w-]", line)[0]: line for line in requires("minne") or []}
    return [declared.get(name, name) for name in sorted(ENGINE_NEEDS | for_students)]


def autograder_zip(rules: Rules) -> bytes:
    stored = {"format": FORMAT} | asdict(replace(rules, private_checks={}))
    files = {
        "setup.sh": SETUP.encode(),
        "run_autograder": RUN.encode(),
        "requirements.txt": "\n".join([*requirements(), ""]).encode(),
        "rules.json": json.dumps(stored, indent=1).encode(),
    }
    for folder, content in {
        "private_checks": rules.private_checks,
        "kit/minne": kit.files_under(kit.SOLUTION),
        "kit/minne_lab": kit.files_under(kit.LAB),
        "kit/minne_grader": kit.grader_files(),
        "kit/minne_grader/bundled/course": kit.files_under(kit.COURSE, "*.ipynb"),
        "kit/minne_grader/bundled/starter": kit.files_under(kit.STARTER, "*.ipynb"),
    }.items():
        files |= {f"{folder}/{name}": data for name, data in content.items()}
    return zipped(files)
