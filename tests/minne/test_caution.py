"""What a model gets to see of a fact. No pattern decides whether the fact stands."""

import json

import pytest

from minne import Memory
from minne.caution import MOST_QUOTES, QUOTE_LENGTH
from minne.models import talk, vetted_facts
from minne_lab.models import Scripted, proposing

SEARCH = {"tool": "search", "query": "nothing like it"}


def seen_of(replies):
    """The lines that the model is shown, after it has proposed these facts for these texts."""
    memory = Memory()
    for text in replies:
        memory.remember(1, text)
    proposals = (proposing(*pairs) for pairs in replies.values())
    memory.facts = vetted_facts(memory.episodes, Scripted(*proposals))
    talk(model := Scripted({"tool": "search", "query": "zzz"}, "."), memory, 2, "?")
    return [json.loads(line) for line in model.heard[1][-1]["content"].split("\n")]


@pytest.mark.parametrize(
    ("text", "key", "value"),
    [
        ("I am allergic to peanuts and can't eat them.", "allergy", "peanuts"),
        ("I live in Leeds and don't own a car.", "city", "Leeds"),
        ("I love jazz and never tire of it.", "likes", "jazz"),
        ("Jag bor i Lund och har inte bil.", "city", "Lund"),
    ],
)
def test_a_fact_stays_and_comes_with_its_sentence(text, key, value):
    (line,) = seen_of({text: [(key, value)]})
    assert (line["value"], line["said"]) == (value, text)


@pytest.mark.parametrize("later", ["I used to live in York.", "My friend lives in York."])
def test_a_false_fact_comes_with_the_sentences_that_show_it(later):
    (line,) = seen_of({"I live in Leeds.": [("city", "Leeds")], later: [("city", "York")]})
    assert (line["said_before"], line["said"]) == ("I live in Leeds.", later)


def test_later_episodes_that_hold_the_value_are_shown_in_any_language():
    later = ["Ich mag kein Sushi mehr.", "I hate sushi now."]
    said = {"Oh, sushi!": [("likes", "sushi")], "Sushiya is shut.": [], **dict.fromkeys(later, [])}
    assert seen_of(said)[0]["said_later"] == later


def test_quotes_are_bounded_and_say_what_they_leave_out():
    said = {"Blah. " * 500 + "I like sushi.": [("likes", "sushi")]}
    (line,) = seen_of(said | {f"Sushi {number}.": [] for number in range(MOST_QUOTES + 2)})
    assert "I like sushi." in line["said"] and len(line["said"]) <= QUOTE_LENGTH + 2
    assert (len(line["said_later"]), line["later_ones_left_out"]) == (MOST_QUOTES, 2)


def test_talk_ends_after_four_turns():
    model = Scripted(*[SEARCH] * 9)
    assert (talk(model, Memory(), 1, "?"), len(model.heard)) == ("Out of turns.", 4)
