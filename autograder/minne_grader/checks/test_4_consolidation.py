"""Lesson 4's hidden checks."""

from minne_grader.checks.conversations import Conversation
from minne_grader.checks.generating import any_case, generated, rounds
from minne_lab.checking.trial import Trial
from minne_lab.made_up import HOME, NAME


@generated("4.1", "the facts are right through a long conversation", after="3.1")
def test_many_statements(student: Trial) -> None:
    """For each key, the fact comes from the statement with the highest id, however long ago."""
    for steps in rounds(student, 2, 6, 16):
        talk = Conversation(student)
        for step in steps:
            talk.hear_anything()
            if step == steps[-1] or student.rng.random() < 2 / len(steps):
                talk.both("consolidate")
                talk.expect_facts()
    with student.summed_up('for n in range(101): memory.remember(1, "Hej!")'):
        for _ in range(101):
            talk.own.remember(1, "Hej!")
    talk.own.consolidate()
    talk.expect_facts()


@generated("4.2", "the answers are right through a long conversation", after="3.1 3.2 4.1")
def test_many_answers(student: Trial) -> None:
    """An answer comes from the facts as they are now, whatever was asked before."""
    for steps in rounds(student, 2, 16):
        talk = Conversation(student)
        for step in steps:
            talk.hear_anything()
            if step % 8 == 7 or step == steps[-1]:
                talk.both("consolidate")
                talk.expect_answers()


def real_sentence(talk: Conversation) -> str:
    rng, form = talk.rng, talk.rng.choice(talk.forms[::2])
    value, opening = rng.choice(talk.values[form][:2]), form.statement
    negation = rng.choice(["inte", "aldrig"])
    denial = f"Jag bor {negation} i" if form == HOME else f"{opening} {negation}"
    name, town = rng.choice(talk.values[NAME]), rng.choice(talk.values[HOME][:2])
    kinds = [f"{opening} {value}."] * 3 + [f"{denial} {value}."] * 3
    kinds += [f"{opening} {value}?", f"{opening} det.", f"Jag heter {name}!"]
    kinds += [f"Nu bor jag i {town}.", f"{opening} {value} och jag bor i {town}."]
    kinds += [f"{denial} {value}, men jag bor i {town}."]
    return any_case(rng, rng.choice(kinds))


@generated("4.3", "real sentences are read rightly through a long conversation", after="3.1 4.1")
def test_many_real_sentences(student: Trial) -> None:
    """Read the clauses in order, in any case: each may state, deny, or only ask."""
    for steps in rounds(student, 2, 4, 15):
        talk = Conversation(student)
        for step in steps:
            talk.hear(" ".join(real_sentence(talk) for _ in range(student.rng.randint(1, 2))))
            if step % 5 == 4 or step == steps[-1]:
                talk.both("consolidate")
                talk.expect_facts()
