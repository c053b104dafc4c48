"""`minne build`: see that the course is complete, and make all that is derived from it."""
