"""Run the shared checks, which the notebook and the grader both use."""
