"""When the diagnosis speaks, and when it keeps silent."""

import subprocess
import sys

import pytest

from minne_grader.engine import diagnosis
from minne_grader.engine.model import CheckResult


def failed(*names, message="no", task="1.1", **more):
    return [CheckResult(name, task, "", 1, False, gist=message, **more) for name in names]


@pytest.fixture(autouse=True)
def signatures(monkeypatch):
    known = {"small": "a", "large": "ab", "other": "c", "twin": "d", "other twin": "d"}
    signs = {name: diagnosis.symptoms(failed(*checks)) for name, checks in known.items()}
    signs["late"] = diagnosis.symptoms(failed("e", task="2.2"))
    monkeypatch.setattr(diagnosis, "signatures", lambda: signs)


@pytest.mark.parametrize(
    ("failures", "causes"),
    [
        pytest.param([], (), id="no failure"),
        pytest.param(failed("a"), ("small",), id="one mistake"),
        pytest.param(failed("a", "c"), ("small", "other"), id="two mistakes"),
        pytest.param(failed("a", "b"), ("large",), id="the fuller explanation"),
        pytest.param(failed("b"), (), id="half a signature"),
        pytest.param(failed("a", "z"), (), id="beside an unknown failure"),
        pytest.param(failed("a") + failed("z", task="3.1"), ("small",), id="one in another task"),
        pytest.param(failed("a") + failed("z", task="1.3"), ("small",), id="one in a later task"),
        pytest.param(failed("z") + failed("e", task="2.2"), (), id="one in code that it runs"),
        pytest.param(
            failed("z", task="2.1") + failed("e", task="2.2"), ("late",), id="or does not"
        ),
        pytest.param(failed("d"), (), id="two equal explanations"),
        pytest.param(failed("a", message="else"), (), id="another message"),
        pytest.param(failed("a", blocked_by="1.1 earlier"), (), id="blocked"),
        pytest.param(failed("a", not_started=True), (), id="not started"),
    ],
)
def test_likely_causes(failures, causes):
    assert diagnosis.likely_causes(failures) == causes


def test_importing_it_does_not_load_pytest():
    code = f"import sys, {diagnosis.__name__}; print('pytest' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
