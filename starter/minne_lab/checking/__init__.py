"""The visible checks: `check("1.1")` in a lesson, `run_task` for everything else."""

from minne_lab.checking.runner import Outcome, check, run_task, try_out

__all__ = ["Outcome", "check", "run_task", "try_out"]
