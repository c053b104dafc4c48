"""The name that release 1 had for this module."""

from minne_grader.intake.records import *  # noqa: F403
