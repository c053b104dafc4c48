"""The hidden checks: plain pytest files. docs/checks.md says how to add one."""
