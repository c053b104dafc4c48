"""The class folder: an nbgrader course, with the originals and results beside it."""

import sys

# jsonschema builds this optional parser when it is imported, which doubles nbgrader's start-up.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
