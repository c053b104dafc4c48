import pytest

from minne import Memory
from minne_lab import Agent
from minne_lab.saved import Missing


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
    assert "An earlier step is missing" in ask(Agent(Missing), "astrid", "Hej!")
