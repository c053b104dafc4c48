import pytest

from minne import Memory
from minne_lab import Agent, chat
from minne_lab.display.chatting import PHRASES, Chat
from minne_lab.notebooks.saved import Missing


@pytest.fixture
def ask(capsys):
    def printed_for(agent, user, question):
        capsys.readouterr()
        agent.hear(user, question)
        return capsys.readouterr().out

    return printed_for


def agent_that_heard(*texts, **options):
    agent = Agent(Memory, **options)
    for text in texts:
        agent.hear("astrid", text)
        agent.end_session("astrid")
    return agent


def test_an_answer_names_its_fact_or_its_episode(ask):
    agent = agent_that_heard("Min bil är blå.", "Min cykel är blå.", "Tåget stannade.")
    assert 'the fact "cykel", from episode 2 of session 2' in ask(
        agent, "astrid", "vad är min cykel"
    )
    assert "quoted from episode 3 of session 3" in ask(agent, "astrid", "Stannade tåget?")


def test_each_user_has_a_memory_of_their_own(ask):
    assert '"vet inte"' in ask(agent_that_heard("Jag bor i Lund."), "blair", "Var bor jag?")


def test_without_long_term_memory_nothing_outlasts_a_session(ask):
    agent = agent_that_heard("Jag bor i Lund.", long_term=False)
    assert '"vet inte"' in ask(agent, "astrid", "Var bor jag?")


def test_forgetting_brings_the_older_value_back(ask):
    agent = agent_that_heard("Jag bor i Lund.", "Jag bor i Umeå.")
    agent.forget("astrid", 2)
    assert 'gave "Lund"' in ask(agent, "astrid", "Var bor jag?")


def test_an_unfinished_memory_is_explained(ask):
    assert "An earlier lesson is missing" in ask(Agent(Missing), "astrid", "Hej!")


@pytest.mark.parametrize("order", [1, -1])
def test_the_source_is_the_fact_that_was_used_when_two_hold_one_value(ask, order):
    agent = agent_that_heard(*["Min farfar är Erik.", "Mitt namn är Erik.", "Erik"][::order])
    said = ask(agent, "astrid", "Vad heter jag?")
    assert 'the fact "namn", from episode 2' in said and "farfar" not in said
    assert 'the fact "farfar"' in ask(agent, "astrid", "Vad är min farfar?")
    assert {fact["value"] for fact in agent.memories["astrid"].facts.values()} == {"Erik"}


@pytest.mark.parametrize(
    ("message", "fits"),
    [
        ("My car is red.", False),
        ("What is my door code?", False),
        ("Min syster bor i Lund.", False),
        ("Bor jag i Lund?", False),
        ("Jag bor inte i Lund längre.", True),
        *((phrase, True) for phrase in PHRASES),
    ],
)
def test_the_agent_says_when_a_message_fits_no_pattern(ask, message, fits):
    assert ("none of the patterns" not in ask(agent_that_heard(), "astrid", message)) == fits


def test_a_session_may_be_named_by_a_string(ask):
    agent = agent_that_heard("Jag bor i Lund.", "Jag bor i Umeå.")
    agent.forget("astrid", "2")
    assert 'gave "Lund"' in ask(agent, "astrid", "Var bor jag?")


@pytest.mark.parametrize(("user", "session"), [("astrid", 7), ("astrid", "two"), ("bo", 1)])
def test_forgetting_what_never_was_is_not_confirmed(user, session, capsys):
    agent = agent_that_heard("Jag bor i Lund.")
    capsys.readouterr()
    agent.forget(user, session)
    said = capsys.readouterr().out
    assert "Nothing was forgotten" in said and "forget(" not in said


def click(widget, label):
    if getattr(widget, "description", "") == label:
        widget.click()
    for child in getattr(widget, "children", ()):
        click(child, label)


def test_the_chat_learns_forgets_and_keeps_users_apart():
    talk = Chat(Agent(Memory))
    for label in ["I live in Malmö.", "End session", "I live in Kiruna.", "End session"]:
        click(talk.box, label)
    assert "bor = Kiruna" in talk.facts.value
    click(talk.box, "Forget session")
    assert "bor = Malmö" in talk.facts.value and "Kiruna" not in talk.facts.value
    click(talk.box, "Switch user")
    click(talk.box, "Where do I live?")
    assert "Malmö" not in talk.facts.value and "vet inte" in talk.log.value


def test_what_is_typed_is_sent_once_and_stays_text():
    talk = Chat(Agent(Memory))
    talk.entry.value = "Min kod är a<b>c"
    click(talk.box, "Send")
    click(talk.box, "End session")
    assert talk.log.value.count("a&lt;b&gt;c") == 1 and "a&lt;b&gt;c" in talk.facts.value
    assert talk.entry.value == ""


def test_the_chat_explains_an_unfinished_memory():
    talk = Chat(Agent(Missing))
    click(talk.box, "Where do I live?")
    assert "An earlier lesson is missing" in talk.log.value


def test_under_nbgrader_the_chat_only_prints(shown, monkeypatch, capsys):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    chat(Memory)
    assert not shown and "needs a notebook" in capsys.readouterr().out
