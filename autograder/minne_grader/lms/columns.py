"""Which column of a gradebook is Minne's, and whether it takes points or passed and not passed."""

import re
from collections.abc import Iterable

from minne_grader.errors import UserError
from minne_grader.lms.gradebook_formats import OURS, Column, Sheet
from minne_grader.lms.table import number

Words = tuple[str, str]  # for not passed, and for passed

PAIRS = [
    pair.split("/")
    for pair in (
        "incomplete/complete, Fail/Pass, Failed/Passed, Not passed/Passed, No/Yes, U/G, IG/G, "
        "Unsatisfactory/Satisfactory, Not yet competent/Competent, Underkänd/Godkänd, "
        "Underkänt/Godkänt, Icke godkänd/Godkänd, Ej godkänd/Godkänd, Ikke bestått/Bestått, "
        "Ikke godkjent/Godkjent, Ikke bestået/Bestået, Hylätty/Hyväksytty, "
        "Nicht bestanden/Bestanden, Onvoldoende/Voldoende"
    ).split(", ")
]
NAME_THE_WORDS = "give --pass-as and --fail-as, each with the value to write"


def choose_column(sheet: Sheet, wanted: str | None) -> Column:
    columns, header = sheet.nameable, sheet.header
    where = f'The sheet "{sheet.title}"' if sheet.title else "The gradebook"
    if not columns:
        raise UserError(
            f"{where} has no column for points, so --column cannot name one; add an "
            "assignment that is graded in points, or a column with Minne in its title."
        )
    if wanted is None:
        fits = [c for c in sheet.columns if len(sheet.columns) == 1 or OURS.search(c.title)]
        problem = f"{where} has several grade columns"
        if not sheet.columns:
            problem = f"{where} has no column for points that is surely Minne's"
    else:
        fits = [c for c in columns if header[c.index] == wanted] or [
            c
            for c in columns
            if wanted.strip().lower() in (c.title.lower(), header[c.index].lower())
        ]
        problem = f'No single grade column is named "{wanted}"'
    if len({c.title for c in fits}) == 1:  # one item may be shown in several ways
        fits = [c for c in fits if c.takes == "points"] or fits
    if len(fits) != 1:
        choices = ", ".join(f'"{header[c.index]}"' for c in columns)
        raise UserError(f"{problem}; give --column one of {choices}.")
    if fits[0].takes == "nothing":
        raise UserError(
            f'{sheet.lms} takes no marks in "{header[fits[0].index]}"; '
            "export the gradebook again, with the grades shown as points (in Moodle: Real)."
        )
    return fits[0]


def words_for(sheet: Sheet, column: Column, form: str | None, given: Words | None) -> Words | None:
    """What to write for not passed and for passed. None where the column gets points."""
    title, scale = sheet.header[column.index], column.options
    if scale:
        chosen = _spelled(given, scale) if given else _pair_among(scale)
        if not chosen or form == "points":
            values = ", ".join(scale)
            raise UserError(
                f'"{title}" takes only a value of its scale ({values}); {NAME_THE_WORDS}.'
            )
        return chosen
    if given or form == "points":
        return given
    held = {row[column.index] for row in sheet.rows} - {"", "-"}
    words = sorted(cell for cell in held if number(cell) is None)
    if chosen := _pair_among(words) or _pair_with_one_of(words):
        return chosen
    if column.takes == "words":
        raise UserError(
            f'"{title}" takes words, and the file does not say which; {NAME_THE_WORDS}, '
            "or --as points if it does take points."
        )
    if column.takes == "points" and form != "passed":
        return None
    if sheet.lms in ("Canvas", "Blackboard"):
        return ("incomplete", "complete") if sheet.lms == "Canvas" else ("Incomplete", "Complete")
    if not column.maximum:
        raise UserError(f'The gradebook gives no maximum for "{title}"; {NAME_THE_WORDS}.')
    return "0", f"{column.maximum:g}"


def _spelled(words: Iterable[str], values: Iterable[str]) -> Words | None:
    """Both words as the gradebook spells them, which may be "G - Godkänd" for G."""
    spellings = {re.split(r" [-–(]|:", value)[0].casefold(): value for value in values}
    spellings |= {value.casefold(): value for value in values}
    failed, passed = (spellings.get(word.casefold()) for word in words)
    return (failed, passed) if failed and passed else None


def _pair_among(values: Iterable[str]) -> Words | None:
    return next(filter(None, (_spelled(pair, values) for pair in PAIRS)), None)


def _pair_with_one_of(values: list[str]) -> Words | None:
    """Where so far only one of the two was given."""
    return next(
        ((failed, passed) for failed, passed in PAIRS if {failed, passed} & {*values}), None
    )
