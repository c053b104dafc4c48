"""What the lessons import: checks, hints, pictures and handing in."""
