"""What this user has allowed a class on this machine.

It is kept outside the class, since anyone can hand in a folder that looks like one.
"""

from pathlib import Path

from platformdirs import user_state_path

from minne_grader.disk import digest, write_file

UNCONFINED = "unconfined"


def give(root: Path, seed: str, what: str) -> None:
    write_file(_path(root, seed, what), b"")


def is_given(root: Path, seed: str, what: str) -> bool:
    return _path(root, seed, what).exists()


def may_run_checks(root: Path, seed: str, checks: str) -> bool:
    """Private checks run with the user's rights, so those that came with the folder need a yes."""
    path = Path(checks)
    is_elsewhere = path == path.resolve() and not path.is_relative_to(root)
    return is_elsewhere or is_given(root, seed, checks)


def _path(root: Path, seed: str, what: str) -> Path:
    return user_state_path("minne") / "allowed" / digest({}, str(root), seed, what)
