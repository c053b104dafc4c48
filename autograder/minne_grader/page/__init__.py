"""The page of `minne open`. It calls what the commands call, and has no rule of its own."""
