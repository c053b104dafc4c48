"""The `minne` command. Each sub-command imports what it needs, so that all start quickly."""

from minne_grader.cli import classes, course, grading, page  # noqa: F401 (they add the commands)
from minne_grader.cli.group import main as main
