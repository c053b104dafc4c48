"""Questions for a short oral, made from a student's own code."""
