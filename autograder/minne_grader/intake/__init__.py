"""From a path on the command line to each student's files."""
