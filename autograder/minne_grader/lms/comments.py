"""Add Minne's summary to a gradebook's comment, after whatever a person wrote there."""

import html
import re

from minne_grader.lms.gradebook_formats import ANY_LMS, Column, Sheet
from minne_grader.lms.table import Row, Table

# In plain characters, which are still there when an LMS has taken out the tags.
EARLIER_SUMMARY = re.compile(r"(?:<br ?/?>|\s)*\[Minne: [^\[\]]*\]")


def add_comment(table: Table, sheet: Sheet, column: Column, row: Row, text: str) -> None:
    if column.comment is None or not text:
        return
    line_break, text = "<br>", text.translate({ord("["): "(", ord("]"): ")"})
    form = column.comment + 1
    if sheet.header[form].casefold() == "feedback format" and not row[form]:
        table.set(row, form, "SMART_TEXT")
    if row[form] == "PLAIN_TEXT" or sheet.lms == ANY_LMS:
        line_break = " "
    else:
        text = html.escape(text, quote=False)
    theirs = EARLIER_SUMMARY.sub("", row[column.comment])
    ours = f"[Minne: {line_break.join(text.splitlines())}]"
    table.set(row, column.comment, line_break.join(filter(None, (theirs, ours))))
