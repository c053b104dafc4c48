"""A class: one ledger of what happened, and all else derived from it.

ledger/     what happened, in one SQLite file
standing/   the pure function from that, and the settings, to everyone's mark
edge/       formgrader's gradebook, submitted/, autograded/ and the exchange
views/      histories, tables and pages
actions/    what people do: each function adds events
migration/  brings a folder of an earlier format to the ledger
"""

import sys

# jsonschema builds this optional parser when it is imported, which doubles nbgrader's start-up.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
