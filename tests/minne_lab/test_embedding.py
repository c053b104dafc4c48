"""Lesson 10 beyond its checks: the recordings, the real model and what the lesson says of them."""

import sys

import pytest

from minne import Memory
from minne.meaning import MeaningMemory, choose_threshold, cosine, fused, guess
from minne_lab import embedding, pictures
from minne_lab.embedding import load, recorded, recorded_scorer
from minne_lab.models import ModelError
from minne_lab.sample_notes import GUESSES, HARD, NOTES, SECRET


@pytest.fixture
def astrid():
    memory = MeaningMemory(recorded)
    for text in NOTES:
        memory.remember(1, text)
    return memory


def test_vectors_win_and_lose_where_the_lesson_says(astrid):
    assert astrid.recall("Any food allergies?") == []
    best = [
        astrid.nearest(query)[0]["text"].split()[-1] for query in ["Any food allergies?", *HARD]
    ]
    assert best == ["up.", "coffee.", "geology.", "geology."]
    assert guess(recorded([SECRET])[0], GUESSES, recorded) == SECRET


def test_the_reranker_mends_what_fusion_lost(astrid):
    query = "What happened to the car?"
    assert "Volvo" not in astrid.hybrid(query)[0]["text"]
    assert "Volvo" in astrid.reranked(query, recorded_scorer)[0]["text"]


def test_the_pictures_follow_the_learners_code():
    drawn = pictures.threshold(MeaningMemory, choose_threshold).description
    assert "chosen on these: 1 of 12" in drawn and "measured on these: 3 of 12" in drawn
    assert "chosen on these: 6 of 12" in pictures.threshold(MeaningMemory, lambda *_: 1).description
    drawn = pictures.fusion(Memory, cosine, fused).description
    assert drawn.endswith("recall found 3 of 16.\ncosine found 13 of 16.\nfused found 8 of 16.")


def test_a_recording_says_what_it_lacks():
    with pytest.raises(ModelError, match="only a recording"):
        recorded(["Something new."])
    with pytest.raises(ModelError, match="only a recording"):
        recorded_scorer("Something new?", NOTES)
    with pytest.raises(TypeError, match="a list of texts"):
        recorded(SECRET)


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "fastembed", None)
    with pytest.raises(ModelError, match="pip install fastembed"):
        load()


@pytest.mark.slow
def test_the_real_model_gives_the_recorded_vectors(tmp_path):
    for model in (embedding.MODEL, str(embedding._folder_of(embedding.MODEL))):
        embed = load(model)
        assert min(map(cosine, embed(NOTES), recorded(NOTES))) > 0.999
    mine = MeaningMemory(embed)  # the lesson's own example
    for text in ("My bicycle has a flat tyre.", "We had soup for lunch."):
        mine.remember(1, text)
    assert "tyre" in mine.relevant("What is wrong with the bike?", 0.3)[0]["text"]
    assert embed([]) == [] and len(embed(["", "word " * 5000])) == 2
    with pytest.raises(ModelError, match="could not be loaded"):
        load(str(tmp_path))
