"""The reference takes a fact from plain Swedish only. The sentences are model-written samples."""

import pytest

from minne import Memory


def facts_from(*texts):
    memory = Memory()
    for text in texts:
        memory.remember(1, text)
    memory.consolidate()
    return {key: fact["value"] for key, fact in memory.facts.items()}


PLAIN = {
    "Jag bor i St. Petersburg.": {"bor": "St. Petersburg"},
    "Jag bor i St. Louis. Jag gillar te.": {"bor": "St. Louis", "gillar": "te"},
    "Jag gillar J. K. Rowling.": {"gillar": "J. K. Rowling"},
    "Jag gillar J.R.R. Tolkien.": {"gillar": "J.R.R. Tolkien"},
    "Min läkare är dr. Berg.": {"läkare": "dr. Berg"},
    "Mitt möte är kl. 9.30.": {"möte": "kl. 9.30"},
    "Jag gillar vitamin C. Himlen är blå.": {"gillar": "vitamin C", "himlen": "blå"},
    "Jag bor i Baker St. Jag gillar te.": {"bor": "Baker St", "gillar": "te"},
    "Min bil är en BMW. Tack!": {"bil": "en BMW"},
    "Min adress är bo@example.se.": {"adress": "bo@example.se"},
    "Min man är lärare.": {"man": "lärare"},
    "Min gamla röda bil är trasig.": {"gamla röda bil": "trasig"},
    "Solen är den närmaste stjärnan.": {"solen": "den närmaste stjärnan"},
    "Tom och jag bor i Lund.": {"bor": "Lund"},
    "Hej, mitt namn är Bo.": {"namn": "Bo"},
    "Jag heter Bo och är trött.": {"namn": "Bo"},
    "Jag bor i Lund sedan 2010.": {"bor": "Lund"},
    "Jag gillar att simma och min bil är röd.": {"gillar": "att simma", "bil": "röd"},
    "Jag gillar te eftersom det är gott.": {"gillar": "te"},
    "Jag bor i Lund med min man och tre barn.": {"bor": "Lund"},
    "Jag bor i Lund tillsammans med Bo.": {"bor": "Lund"},
    "Jag bor i Bosnien och Hercegovina.": {"bor": "Bosnien och Hercegovina"},
    "Jag gillar te, kaffe och choklad.": {"gillar": "te, kaffe och choklad"},
    "Min syster spelar golf och jag bor i Lund.": {"bor": "Lund"},
    "Pia tror att det regnar, men himlen är blå.": {"himlen": "blå"},
}
NOT_PLAIN = [
    # Something other than the subject stands first.
    "Snart är sommaren här.",
    "Därmed är saken klar.",
    "Lyckligtvis är vägen öppen.",
    "Tydligen är affären stängd.",
    "Ekonomiskt är läget svårt.",
    "Viktigast är att vila.",
    "Den dagen är affären stängd.",
    "På vintern är sjön frusen.",
    "Nästa vecka är skolan stängd.",
    "Hela sommaren är vi på landet.",
    "Hela dagen är barnen ute.",
    "Ute är det kallt.",
    "vad är klockan",
    # The subject is nobody, or only half of it stands in the clause.
    "Man är glad.",
    "Tom och Pia är syskon.",
    # The clause is part of another one.
    "Jag tror att bussen är sen.",
    "Jag tror att te och kaffe är nyttigt.",
    "Det är synd att bussen och tåget är sena.",
    "Pia tror bussen är sen.",
    "Om vädret är fint badar vi.",
    "Om det regnar och vägen är hal stannar vi.",
    "Han sa att tåget är sent och bussen är full.",
    "Huset som är rött brann.",
    "Lägenheten jag bor i är liten.",
    # Someone else says it.
    "Jag bor i Lund, sa Pia.",
    "Maten är god, tycker Bo.",
    'Pia skrev: "Hej. Jag bor i Lund. Kom hit."',
    "Pia: Hej, jag bor i Lund.",
    # It is denied, doubted or conditional.
    "Jag gillar varken te eller kaffe.",
    "Jag bor varken i Lund eller i Umeå.",
    "Min bil är varken ny, ren eller snabb.",
    "Jag gillar inga katter.",
    "Jag gillar ej te.",
    "Jag gillar knappast te.",
    "Min bil är ingen Volvo.",
    "Jag gillar kanske te.",
    "Jag bor i Lund eller Umeå.",
    "Jag gillar te om det är varmt.",
    "Jag gillar te om solen skiner.",
    "Jag gillar te när det regnar.",
    # Nothing shows where the value ends.
    "Jag gillar te och spelar golf.",
    "Jag bor i Lund i två år.",
    "Jag bor i ett hus som ligger vid sjön.",
    "Min bil är , ny och röd.",
    "Staden är vacker då solen skiner.",
    "Min plats är parken, den ligger nära.",
    "Problemet är följande:",
    "Jag bor i Lund - Pia flyttade dit först.",
    "Jag bor i Lund jag gillar te.",
]


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize("text", PLAIN)
def test_a_plain_clause_gives_its_whole_value(text, case):
    assert facts_from(case(text)) == {key: case(value) for key, value in PLAIN[text].items()}


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize("text", NOT_PLAIN)
def test_any_other_clause_gives_no_fact(text, case):
    assert facts_from(case(text)) == {}


@pytest.mark.parametrize(
    ("later", "left"),
    [
        ("Jag bor varken i Umeå eller i Lund.", {}),
        ("Jag bor inte kvar i Lund.", {}),
        ("Jag bor inte i Lund nu.", {}),
        ("Jag bor inte i Lund utan i Umeå.", {}),
        ("Jag bor i Umeå eller Kiruna.", {}),
        ("Jag bor varken i Umeå eller i Kiruna.", {"bor": "Lund"}),
        ("Jag bor i Umeå, sa Pia.", {"bor": "Lund"}),
    ],
)
def test_a_fact_goes_only_when_the_speaker_gives_it_up(later, left):
    assert facts_from("Jag bor i Lund.", later) == left
