"""A real kernel is the judge of what a notebook means."""

import pytest

from benchmarks.kernel import run_case, shortfall

pytestmark = pytest.mark.slow


def test_edited_notebooks_get_full_marks_wherever_the_kernels_checks_pass():
    cases = {seed: run_case(seed) for seed in range(5)}
    assert sum(len(case.owed) for case in cases.values()) > 30
    assert {seed: shortfall(case, seed) for seed, case in cases.items()} == {s: {} for s in cases}
