"""How a mark is made. Start at derive.py. Nothing here reads a file or a clock."""
