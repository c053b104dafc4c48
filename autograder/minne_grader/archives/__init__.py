"""List, read and unpack folders and archives, within the limits."""
