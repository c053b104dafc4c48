"""All that is shown of a class. Any of it can be deleted, and is then written again."""
