"""The files that nbgrader shares with Minne. They are read for changes, and written again."""
