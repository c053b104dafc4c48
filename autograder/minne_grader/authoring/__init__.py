"""Build the course, and pack it: as a starter, a site, a Gradescope zip or a demo."""
