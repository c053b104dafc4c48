"""The reference changes its mind, and forgets as if it had never heard."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from minne import Memory

COLOUR = "Vilken är min favoritfärg?"
QUESTIONS = [COLOUR, "Var bor jag?", "Vad är min bil?", "Vad är röd?"]
SESSIONS = st.integers(1, 3)
# Few keys and values, so that statements often replace, repeat and deny each other.
TEXTS = st.builds(
    str.format,
    st.sampled_from(
        [
            "Min favoritfärg är {}.",
            "Min favoritfärg är inte {}.",
            "Min bil är {}.",
            "Min bil är inte {}.",
            "Jag bor i Lund och min bil är {}.",
            "Är din bil {}?",
        ]
    ),
    st.sampled_from(["röd", "blå"]),
)


def test_a_changed_favourite_colour_resolves_to_the_latest():
    memory = Memory()
    memory.remember(1, "Min favoritfärg är blå.")
    memory.remember(2, "Min favoritfärg är grön.")
    memory.consolidate()
    assert memory.answer(COLOUR) == "grön"


def test_forget_removes_the_facts_of_that_session():
    memory = Memory()
    memory.remember(1, "Jag bor i Lund. Min favoritfärg är blå.")
    memory.remember(2, "Jag gillar te. Min favoritfärg är grön.")
    memory.consolidate()
    memory.forget(2)
    assert list(memory.facts) == ["bor"]
    assert memory.recall("te grön") == []
    memory.consolidate()
    assert memory.answer(COLOUR) == "blå"


@pytest.mark.parametrize(
    ("later", "question", "reply"),
    [
        ("Jag bor inte i Lund längre.", "Var bor jag nu?", "Jag bor inte i Lund längre."),
        ("Jag bor i Umeå.", "Bor jag i Lund?", "Jag bor i Umeå."),
        ("Jag bor i Umeå.", "Lund?", "vet inte"),
        ("Jag bor inte i Umeå.", "Lund?", "Jag bor i Lund."),
    ],
)
def test_a_free_question_gets_what_still_holds(later, question, reply):
    memory = Memory()
    memory.remember(1, "Jag bor i Lund.")
    memory.remember(2, later)
    memory.consolidate()
    assert memory.answer(question) == reply


FORMS = {
    "bor": ("Jag bor i {}.", "Jag bor inte i {} längre."),
    "gillar": ("Jag gillar {}!", "Jag gillar varken {} eller sill."),
    "bil": ("Min bil är {}.", "Min bil är aldrig {}."),
}
VALUES = ["Lund", "LUND", "Umeå", "St. Louis"]
CLAIMS = st.tuples(st.sampled_from(list(FORMS)), st.sampled_from(VALUES), st.booleans())
ASKED = st.sampled_from([*FORMS, *VALUES, *"var vad är jag min i nu inte längre".split()])


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(
    episodes=st.lists(st.lists(CLAIMS, min_size=1, max_size=2), min_size=1, max_size=6),
    question=st.lists(ASKED, min_size=1, max_size=4).map(" ".join),
    is_consolidated=st.booleans(),
)
def test_no_question_gets_a_replaced_or_denied_statement(episodes, question, is_consolidated):
    memory, held, stated = Memory(), set(), {}
    for claims in episodes:
        text = " ".join(FORMS[key][denied].format(value) for key, value, denied in claims)
        memory.remember(1, text)
        stated[text] = {(key, value.lower()) for key, value, denied in claims if not denied}
        for key, value, denied in claims:
            if denied:
                held.discard((key, value.lower()))
            else:
                held = {fact for fact in held if fact[0] != key} | {(key, value.lower())}
    if is_consolidated:
        memory.consolidate()
    reply = memory.answer(question)
    if reply in stated:
        assert stated[reply] <= held
    else:
        assert reply.lower() in {"vet inte", *(value for _, value in held)}


def observed(memory):
    """All that a user can see. Ids differ after a forget, so the time names an episode."""
    times = {episode["id"]: episode["time"] for episode in memory.episodes}
    return (
        [{**episode, "id": None} for episode in memory.episodes],
        {key: {**fact, "episode": times[fact["episode"]]} for key, fact in memory.facts.items()},
        [[episode["time"] for episode in memory.recall(question)] for question in QUESTIONS],
        [memory.answer(question) for question in QUESTIONS],
    )


class Forgetting(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.memory, self.heard, self.clock = Memory(), [], 0

    @rule(session=SESSIONS, texts=st.lists(TEXTS, min_size=1, max_size=3))
    def remember(self, session, texts):
        for text in texts:
            self.clock += 1
            self.heard.append((session, text, str(self.clock)))
            self.memory.remember(*self.heard[-1])

    @rule(session=SESSIONS)
    def forget(self, session):
        self.memory.forget(session)
        self.heard = [said for said in self.heard if said[0] != session]
        left = [*self.memory.episodes, *self.memory.facts.values()]
        assert session not in [item["session"] for item in left]

    @rule()
    def consolidate(self):
        self.memory.consolidate()
        never_heard = Memory()
        for said in self.heard:
            never_heard.remember(*said)
        never_heard.consolidate()
        assert observed(self.memory) == observed(never_heard)


TestForgetting = Forgetting.TestCase
TestForgetting.settings = settings(
    max_examples=60, stateful_step_count=20, derandomize=True, database=None, deadline=None
)
