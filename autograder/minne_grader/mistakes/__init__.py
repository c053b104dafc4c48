"""Known mistakes: they prove the checks, and name the likely cause of a failure."""
