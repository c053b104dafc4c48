import pytest

from minne_lab.checking.runner import LAST_CHECKED


@pytest.fixture(autouse=True)
def new_kernel(monkeypatch):
    monkeypatch.delenv("NBGRADER_EXECUTION", raising=False)
    LAST_CHECKED.clear()


@pytest.fixture
def shown(monkeypatch):
    """Pretends to be a notebook, and collects what is displayed in it."""
    displayed = []
    monkeypatch.setattr("IPython.display.display", lambda what, **_: displayed.append(what))
    monkeypatch.setattr("IPython.get_ipython", lambda: True)
    return displayed
