"""A real kernel is the judge of what a notebook means."""

import pytest

from benchmarks.kernel import disagreements, run_case

pytestmark = pytest.mark.slow


def test_a_kernels_checks_progress_the_mark_and_the_export_agree_on_edited_notebooks():
    cases = {seed: run_case(seed) for seed in range(5)}
    assert sum(len(case.owed) for case in cases.values()) > 30
    assert [found for seed, case in cases.items() if (found := disagreements(case, seed))] == []
