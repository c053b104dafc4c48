"""Each screen is a function that shows it, and a function for each of its buttons."""
