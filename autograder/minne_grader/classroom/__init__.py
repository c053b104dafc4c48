"""The class folder: an nbgrader course, with the originals and results beside it."""
