"""The name that release 1 had for this module."""

from minne_grader.archives.unpacking import *  # noqa: F403
