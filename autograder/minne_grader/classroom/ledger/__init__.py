"""What has happened to a class. Commands only add to it, and `minne erase` alone removes."""
