"""From the course notebooks and the solution to the starter."""
