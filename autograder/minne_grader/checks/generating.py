"""The mark of a hidden check that compares with the reference."""

import pytest


def generated(task: str, title: str, after: str = "") -> pytest.MarkDecorator:
    """It counts only where no simpler check has failed, so that one fault costs once."""
    return pytest.mark.check(task, title, 0.5, after=after)
