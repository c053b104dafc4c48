"""The `minne` command, the grading engine and the hidden checks."""
