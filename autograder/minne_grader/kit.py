"""Where the kit's own files are, in a wheel and in an editable install."""

import os
import sysconfig
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
IS_CHECKOUT = not (PACKAGE / "bundled").is_dir()
ROOT = PACKAGE.parents[1] if IS_CHECKOUT else PACKAGE / "bundled"

COURSE = ROOT / "course"
STARTER = ROOT / "starter"
CHECKS = PACKAGE / "checks"
LAB = (STARTER if IS_CHECKOUT else PACKAGE.parent) / "minne_lab"
SOLUTION = (ROOT / "solution" if IS_CHECKOUT else PACKAGE.parent) / "minne"

ASSIGNMENT = "minne"  # its name in nbgrader


def path_with_scripts() -> str:
    """PATH, with the commands of the environment that the kit is installed in."""
    return os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])


def files_under(folder: Path, pattern: str = "*") -> dict[str, bytes]:
    """A folder of the kit's own, without the caches that running it leaves."""
    found = {path.relative_to(folder): path for path in sorted(folder.rglob(pattern))}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in found.items()
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts)
    }


def grader_files() -> dict[str, bytes]:
    """This package, without the course that a wheel carries inside it."""
    return {name: data for name, data in files_under(PACKAGE).items() if "bundled/" not in name}
