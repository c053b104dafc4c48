"""The checks that the notebooks run, as pytest runs them: through the sandbox, on a secret seed."""

from collections.abc import Callable

from minne_grader.checks.support import check
from minne_lab.checking.trial import Trial
from minne_lab.steps import CHECKS
from minne_lab.tasks import Check


def as_test(shared: Check) -> Callable[[Trial], None]:
    @check(shared.task, shared.title, shared.weight, shared.needs, central=shared.central)
    def test(student: Trial) -> None:
        shared.function(student, *shared.case)

    test.__doc__ = shared.nudge
    return test


for one in CHECKS:
    if globals().setdefault(f"test_{one.name}", test := as_test(one)) is not test:
        raise ValueError(f"two checks are called {one.name}")
del test
