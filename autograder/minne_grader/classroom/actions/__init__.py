"""What people do with a class. The commands and the hooks of nbgrader call these."""
