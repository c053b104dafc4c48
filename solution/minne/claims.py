"""Given: stand-ins for a model, which read a claim or a question, and sum up some turns."""

import re

MONTHS = """January February March April May June July August September October November
    December""".split()
MONTH = f"(?P<month>{'|'.join(MONTHS)})"
STATEMENTS = {
    "city": "I live in|I moved to|my home is|I settled in|I relocated to",
    "job": "I work at|I joined|my employer is|I was hired by",
    "car": "I drive a|my car is a|I switched to driving a",
}
QUESTIONS = {
    "city": "where (do|did) I live|(what|which) (city|town) (is|was) my home",
    "job": "where (do|did) I work|who (is|was) my employer",
    "car": "(what|which car) (do|did) I drive|what (is|was) my car",
}


def claim_in(text: str, day: str) -> dict[str, str] | None:
    """A change, {"key", "value", "since"}; a correction, {"value", "wrong"}; or None.

    `day` is when it was said, as in "2027-05-20". A month is one of that year.
    """
    text = text.strip(" .!")
    if found := re.search(r"(?i)\b(?:I meant|it was|it should be) (\w+), not (\w+)$", text):
        return {"value": found[1], "wrong": found[2]}
    for key, opening in STATEMENTS.items():
        said = rf"(?i)(?:By the way, )?(?:{opening}) (?P<value>\w+)(?: (?:in|since) {MONTH})?"
        if found := re.fullmatch(said, text):
            return {"key": key, "value": found["value"], "since": _day(found["month"], day, "01")}
    return None


def fact_asked_by(question: str, today: str) -> tuple[str, str] | None:
    """The key and the day that a question asks about, or None. A month means its 15th."""
    for key, asked in QUESTIONS.items():
        if found := re.fullmatch(rf"(?i)(?:{asked})(?: now| in {MONTH})?\??", question.strip()):
            return key, _day(found["month"], today, "15")
    return None


def _day(month: str | None, today: str, date: str) -> str:
    return f"{today[:4]}-{MONTHS.index(month.title()) + 1:02}-{date}" if month else today


def first_words(texts: list[str]) -> str:
    """A crude summary of at most 25 words: how each text begins."""
    openings = "; ".join(" ".join(text.split()[:4]).strip(".") for text in texts)
    return " ".join(f"Earlier: {openings}".split()[:25])
