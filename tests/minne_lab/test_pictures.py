"""A picture shows the learner's own result, or says what is missing."""

from xml.etree import ElementTree

import pytest

from minne import Memory, RecordStore, answer, evaluate
from minne_lab import pictures
from minne_lab.scripts import SCRIPT

MARKUP = '<b>"A&B"</b>'
SAID = [(1, "Jag bor i Malmö."), (2, "Jag bor i Kiruna."), (3, f"Jag gillar {MARKUP}")]
RECORDS = [("alex", "language", MARKUP, 1, 24), ("alex", "language", "French", 2, 12)]
DRAWINGS = [
    (pictures.timeline, RecordStore, [RECORDS]),
    (pictures.held_and_missing, answer, [{"name": MARKUP}, ["name", "age"]]),
    (pictures.ranking, Memory, [[MARKUP, "a cat"], "cat"]),
    (pictures.facts, Memory, [SAID]),
    (pictures.forgetting, Memory, [SAID, 2]),
    (pictures.accuracy, evaluate, [Memory, SCRIPT]),
]
each_picture = pytest.mark.parametrize(
    ("draw", "work", "data"), DRAWINGS, ids=[draw.__name__ for draw, _, _ in DRAWINGS]
)


@each_picture
def test_a_picture_is_plain_svg_with_a_text_alternative(draw, work, data):
    picture = draw(work, *data)
    tags = {element.tag.split("}")[1] for element in ElementTree.fromstring(picture.svg).iter()}
    assert tags <= {"svg", "style", "rect", "text", "path"}
    image = ElementTree.fromstring(picture._repr_html_() + "</img>")
    assert image.get("src").startswith("data:image/svg+xml")
    assert image.get("alt").split() == repr(picture).split()


@each_picture
def test_unfinished_or_failing_code_is_named(draw, work, data):
    def unfinished(*_):
        raise NotImplementedError()

    picture = draw(unfinished, *data)
    assert "unfinished is not written yet" in repr(picture)
    assert picture._repr_html_() is None
    assert "ZeroDivisionError" in repr(draw(lambda *_: 1 / 0, *data))


def test_the_timeline_shows_where_recall_changes():
    assert repr(pictures.timeline(RecordStore, RECORDS)).splitlines()[1:] == [
        'alex, language, from time 0: "French".',
        f"alex, language, from time 12: {MARKUP!r}.",
        "alex, language, from time 24: None.",
    ]


def test_a_made_up_answer_is_marked():
    picture = pictures.held_and_missing(lambda store, key: f"{key} = None", {}, ["age"])
    assert "age = None ✗ made up" in repr(picture)


def test_the_ranking_marks_matched_words():
    assert repr(pictures.ranking(Memory, ["My Cat!", "a dog"], "cat")).splitlines()[1:] == [
        "place 1: My Cat! (matched: Cat!)",
        "left out: a dog (matched: none)",
    ]


def test_a_replaced_fact_is_struck_out():
    shapes = ElementTree.fromstring(pictures.facts(Memory, SAID).svg)
    assert [shape.text for shape in shapes if shape.get("class") == "struck"] == ["bor = Malmö"]


def test_forgetting_shows_three_stages():
    _, before, at_once, later = repr(pictures.forgetting(Memory, SAID, 2)).splitlines()
    assert "bor = Kiruna" in before and "bor =" not in at_once and "bor = Malmö" in later


def test_accuracy_drops_in_the_session_after_a_missed_forget():
    class Stubborn(Memory):
        def forget(self, session):
            pass

    told = repr(pictures.accuracy(evaluate, Stubborn, SCRIPT))
    assert "session 5, with memory: 1.00" in told and "session 6, with memory: 0.75" in told
