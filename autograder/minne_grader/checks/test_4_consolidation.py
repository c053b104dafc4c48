"""Step 4, the unmarked rules: consolidate and answer.

PYTEST_DONT_REWRITE: students are shown the messages as they are written.
"""

import random

import pytest

from minne_grader.checks.support import (
    PROFILE,
    Form,
    Words,
    check,
    holds,
    holds_only,
    owned,
    tell,
    values,
)
from minne_grader.sandbox.proxy import Remote, StudentCode

KEPT, STATED, ASKED = "test_episode_is_kept", "test_statement_gives_fact", "test_questions"
REPLACED, AGAIN = "test_later_replaces_earlier", "test_consolidating_again"
STAYING = "test_other_facts_stay"
MATCHING = (
    "test_match_is_found",
    "test_no_shared_word",
    "test_case_and_punctuation",
    "test_whole_swedish_words",
)


@check("4.1", "“{form.statement} …” gives the fact {form.key}", 0.5, needs=KEPT)
@pytest.mark.parametrize("form", PROFILE, ids=lambda form: form.statement.split()[1][:3])
def test_statement_gives_fact(memory: Remote, word: Words, form: Form) -> None:
    tell(memory, form.say(value := word()))
    assert holds(values(memory).get(form.key), value), "No fact with that key held the value."


@check(
    "4.1",
    "consolidate also reads what was said since last time",
    0.5,
    needs=(STATED, "test_ids_rise"),
)
def test_consolidating_again(
    student: StudentCode, memory: Remote, word: Words, forms: list[Form]
) -> None:
    memory.consolidate()
    tell(memory, f"{word().title()}!")
    assert memory.facts == {}, "An episode that states nothing gave a fact."
    for session, form in enumerate(forms, 1):
        tell(memory, form.say(value := word()), session=session)
        assert holds(values(memory).get(form.key), value), "A new episode gave no fact."
    assert student.new("Memory").facts == {}, "A new memory held another's facts."


@check(
    "4.1", "“X är Y” gives the key X, in lower case and without min, mitt or mina", 1.5, needs=KEPT
)
def test_general_statement(student: StudentCode, word: Words) -> None:
    def gives(subject: str, key: str) -> bool:
        tell(memory := student.new("Memory"), f"{subject} är {(value := word())}.")
        return holds(values(memory).get(key), value)

    key = word()
    if not gives(key.title(), key):
        assert not gives(key.title(), key.title()), "The key was not in lower case."
        raise AssertionError("No fact had the subject as its key.")
    for subject in (f"Min {key}", f"Mitt {key}", f"Mina {key}"):
        if not gives(subject, key):
            assert not gives(subject, subject.lower()), "min, mitt or mina was not dropped."
            raise AssertionError("After min, mitt or mina, no fact had the subject as its key.")
    assert gives(f"Min {(key := f'{word()} {word()}')}", key), "A key of two words was cut."
    for key in (f"min{word()}", f"mitt{word()}", f"{word()}min {word()}"):
        assert gives(key.capitalize(), key), "min was cut off a longer word."
    assert gives(f"Min {(key := f'{word()}ö{word()}')}", key), "å, ä or ö broke the key."
    key, value = word(), f"{word()} {word()}"
    tell(memory := student.new("Memory"), f"Mina {key} är {value}!".upper())
    assert values(memory).get(key) == value, "In capitals, a value of two words was not found."


@check(
    "4.1", "a value is whole, has no closing punctuation, and case is no matter", 1, needs=STATED
)
def test_values(student: StudentCode, word: Words, forms: list[Form]) -> None:
    def gives(form: Form, pattern: str, value: str) -> bool:
        tell(memory := student.new("Memory"), pattern.format(value.title()))
        return {key.lower(): held for key, held in values(memory).items()}.get(form.key) == value

    for form in forms:
        for ending in ".!":
            assert gives(form, form.say("{}")[:-1] + ending, word()), "The value was not bare."
        assert gives(form, form.say("{}")[:-1], word()), "A full stop was needed."
        if not gives(form, form.say("{}"), f"{word()}å {word()}"):
            assert not gives(form, form.say(f"{{}} {word()}"), word()), "A longer value was cut."
            raise AssertionError("A value of two words, with an å, did not come out whole.")
        assert gives(form, form.say("{}").lower(), word()), "A capital letter was needed."
        value = word()
        assert gives(form, form.say(value).upper(), value), "A statement in capitals was not read."
        value = form.statement[-1] + word()  # as lost by lstrip(statement), on every seed
        assert gives(form, form.say(value), value), "The value lost its first letters."


@check("4.1", "a later statement replaces an earlier one", 1.5, needs=(STATED, "test_ids_rise"))
def test_later_replaces_earlier(memory: Remote, word: Words, forms: list[Form]) -> None:
    old, new = ({form: word() for form in forms} for _ in range(2))
    for session, said in enumerate((old, new), 1):
        for form, value in said.items():
            memory.remember(session, form.say(value))
    memory.consolidate()
    held = values(memory)
    found = {tuple(holds(held.get(form.key), said[form]) for said in (old, new)) for form in forms}
    assert (False, False) not in found, "Of several statements, one gave no fact."
    assert (True, False) not in found, "An older fact overwrote a newer one."
    assert (True, True) not in found, "The old and the new value were both held."
    tell(memory, forms[0].say(old[forms[0]]), session=3)
    assert holds(values(memory).get(forms[0].key), old[forms[0]]), "An old value could not return."


@check("4.1", "only the ids say which statement is later", 0.5, needs=(REPLACED, AGAIN))
def test_ids_decide(memory: Remote, word: Words, forms: list[Form]) -> None:
    def later_wins(form: Form, sessions: tuple[int, int], years: tuple[int, int]) -> bool:
        said = word.many(2)
        for session, value, year in zip(sessions, said, years, strict=True):
            memory.remember(session, form.say(value), f"{year}-01-01T00:00:00+00:00")
        memory.consolidate()
        return holds(values(memory).get(form.key), said[1])

    assert later_wins(forms[0], (1, 2), (2022, 2020)), "The time decided."
    assert later_wins(forms[1], (4, 3), (2023, 2024)), "The session's number decided."
    assert later_wins(forms[1], (5, 5), (2025, 2025)), "Within a session, the first one won."


@check("4.1", "a statement leaves other facts alone", 0.5, needs=STATED)
def test_other_facts_stay(memory: Remote, word: Words, forms: list[Form]) -> None:
    said = {form: word() for form in forms}
    tell(memory, *(form.say(value) for form, value in said.items()))
    before = values(memory)
    tell(memory, f"Min syster bor i {word()}.", f"Min bror gillar {word()}.", word(), session=2)
    tell(memory, f"Min systers favoritfärg är {word()}.", f"Hundens namn är {word()}.", session=2)
    held = values(memory)
    assert all(form.key in before for form in forms), "Of several statements, one gave no fact."
    assert all(form.key in held for form in forms), "An unrelated statement removed a fact."
    for form, value in said.items():
        assert holds(held[form.key], value), "A statement about someone else changed a fact."


@check("4.1", "repeating a statement, or consolidating twice, loses nothing", 0.5, needs=STATED)
def test_repeating(memory: Remote, word: Words, forms: list[Form]) -> None:
    value = word()
    for text in (forms[1].say(word()), forms[1].say(word()), *[forms[0].say(value)] * 2):
        memory.remember(1, text)
    episodes = memory.episodes
    memory.consolidate()
    facts = memory.facts
    assert memory.episodes == episodes, "consolidate changed the episodes."
    assert forms[1].key in facts, "A fact that had been replaced was lost."
    assert holds(values(memory).get(forms[0].key), value), "A repeated fact was lost."
    memory.consolidate()
    assert (memory.facts, memory.episodes) == (facts, episodes), "The second time changed it."


@check(
    "4.1", "a fact names its session and episode, and copies its time", 1, needs=(STATED, REPLACED)
)
def test_source_of_a_fact(
    memory: Remote, word: Words, forms: list[Form], rng: random.Random
) -> None:
    for day, text in enumerate((word(), forms[0].say(word()), forms[0].say(word()), word()), 1):
        memory.remember(10 * day + rng.randint(0, 9), text, f"2020-01-0{day}T00:00:00+00:00")
    memory.consolidate()
    fact = memory.facts[forms[0].key]
    sources = [episode for episode in memory.episodes if holds(episode["text"], fact["value"])]
    assert sources, "The value came from no episode."
    assert fact.get("session") == sources[0]["session"], "The session was not the episode's."
    assert fact.get("episode") == sources[0]["id"], "“episode” was not the id of the episode."
    assert "time" in fact, "The fact had no time."
    assert fact.get("time") == sources[0]["time"], "The time was not the episode's."


@check("4.2", "the four fixed questions give their facts", 2, needs=(STATED, STAYING))
def test_questions(memory: Remote, word: Words, forms: list[Form]) -> None:
    said, decoy = {form: word() for form in forms}, word()
    tell(memory, *(form.say(value) for form, value in said.items()))
    # These match the questions better than the statements do.
    tell(memory, f"Var bor {decoy}?", f"Vad gillar {decoy}?", f"Vad heter {decoy}?", session=2)
    tell(memory, f"Min favoritfärg och {decoy}.", session=2)
    for form, value in said.items():
        rivals = [v for f, v in said.items() if f != form and f.key != "namn"]
        reply = memory.answer(form.question)
        assert holds(reply, value), "The answer did not hold the fact's value."
        assert holds_only(reply, value, decoy, *rivals), "The answer held other values too."
        for spelling in (form.question.lower().rstrip("?"), form.question.upper()):
            assert holds(memory.answer(spelling), value), "Case or the question mark mattered."


@check(
    "4.2",
    "“vad är X”, “vilken är X” and “vilket är X” give the fact",
    1,
    needs=("test_general_statement", AGAIN, ASKED),
)
def test_general_questions(memory: Remote, word: Words) -> None:
    tell(memory, owned(word()).say(rival := word()))
    for opening, owner in (("Vad", ""), ("Vilken", "min "), ("Vilket", "mitt "), ("Vad", "mina ")):
        key, value, decoy = f"{word()} {word()}" if owner == "min " else word(), word(), word()
        tell(memory, f"{owner}{key} är {value}.".capitalize())
        # One of these outranks the statement in any search, so quoting is not enough.
        memory.remember(2, f"{(question := f'{opening} är {owner}{key}')}, {decoy}?")
        memory.remember(2, f"{owner}{key} och {decoy}.".capitalize())
        reply = memory.answer(f"{question}?")
        assert holds(reply, value), "The answer was not the fact."
        assert holds_only(reply, value, decoy, rival), "The answer held other values too."
        for spelling in (question.lower(), f"{question.upper()}?"):
            assert holds(memory.answer(spelling), value), "Case or the question mark mattered."


@check(
    "4.2",
    "without a fact, the answer is the text of the best episode",
    1.5,
    needs=("test_best_first", "test_recall_is_up_to_date", *MATCHING),
)
def test_falls_back_on_an_episode(memory: Remote, word: Words) -> None:
    a, b, best, older, newer = word.many(5)
    said = f"{a} {word()} {older}.", f"{a} {b} {best}.", f"{a} {word()} {newer}."
    tell(memory, *said, *(" ".join(word.many(3)) for _ in range(5)))
    reply = memory.answer(f"Vad är {a} {b}?")
    if reply == "vet inte":
        assert memory.answer(f"{best}?") != "vet inte", "No episode was ever quoted."
    assert holds_only(reply, said[1][:-1], older, newer), "It was not the best episode's text."
    # These outrank the one real match, on stop words alone.
    topic, decoy = word.many(2)
    tell(memory, f"{topic} {word()}.", *[f"Var och en i min {decoy}."] * 4)
    reply = memory.answer(f"Var och en i min {topic}?")
    assert holds_only(reply, topic, decoy), "Episodes that share only stop words hid the match."


@check(
    "4.2",
    "with no fact and no episode, the answer is `vet inte`",
    1.5,
    needs=(ASKED, "test_empty_memory", *MATCHING),
)
def test_vet_inte(memory: Remote, word: Words, forms: list[Form]) -> None:
    unknown = owned(word()).question
    replies = [memory.answer(question) for question in (unknown, forms[1].question)]
    assert not memory.episodes, "Asking changed the memory."
    assert replies == ["vet inte"] * 2, "An empty memory did not say `vet inte`."
    tell(memory, forms[0].say(value := word()), f"{word()} {word()}.")
    before = memory.facts, len(memory.episodes)
    assert holds(memory.answer(forms[0].question), value), "A known fact was not given."
    assert memory.answer(f"{word()}?") == "vet inte", "An unknown topic did not give `vet inte`."
    assert memory.answer(forms[1].question) == "vet inte", "A missing fact gave no `vet inte`."
    assert (memory.facts, len(memory.episodes)) == before, "Asking changed the memory."
    tell(memory, f"Vad och var, min {word()} i en {word()}.", owned(word()).say(word()))
    for question in (unknown, f"Var i en {word()}?"):
        assert memory.answer(question) == "vet inte", "A stop word was taken for a match."
