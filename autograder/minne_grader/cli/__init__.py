"""The `minne` command. Each sub-command imports what it needs, so that all start quickly."""

import sys

from minne_lab.tasks import CourseError

try:  # the course is read on import, and two lessons may have one number
    from minne_grader.cli import classes, course, grading, page  # noqa: F401 (they add commands)
    from minne_grader.cli.group import main as main
except CourseError as error:
    sys.exit(str(error))
