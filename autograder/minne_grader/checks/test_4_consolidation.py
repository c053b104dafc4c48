"""Lesson 4's hidden checks."""

from collections.abc import Iterator

from minne_grader.checks.conversations import Conversation
from minne_grader.checks.generating import generated
from minne_grader.checks.referees import MemoryReferee
from minne_grader.checks.runs import Call, call, compare, read
from minne_grader.checks.values import Values
from minne_lab.checking.trial import Trial
from minne_lab.made_up import HOME, PROFILE, owned

SETTLE = call("consolidate"), read("facts")


def each_key_and_value(values: Values) -> Iterator[Call]:
    """Every awkward key gets a value, and every awkward value a key of its own."""
    talk = Conversation(values, is_awkward=True)
    forms = [*map(owned, talk.keys), *values.rng.sample(PROFILE, 4)]
    for form, value in zip(forms, talk.said * 2, strict=False):
        yield talk.hear(form.say(value))
    yield from SETTLE


def statements(values: Values) -> Iterator[Call]:
    talk = Conversation(values, is_awkward=True)
    for _ in range(3):
        yield from talk.calls(values.pick([1, 3, 6, 9]), remember=9, consolidate=1, episodes=1)
        yield from SETTLE
    yield from [read("episodes"), read("facts")]


def long_ago(values: Values) -> Iterator[Call]:
    talk = Conversation(values)
    yield talk.hear(talk.statement())
    yield from [talk.hear("Hej")] * 130
    yield from SETTLE


@generated("4.1", "the facts are right through a long conversation", after="3.1")
def test_many_statements(student: Trial) -> None:
    """A key and a value stay whole. The fact comes from the statement with the highest id."""
    compare(student, MemoryReferee, each_key_and_value, runs=6)
    compare(student, MemoryReferee, statements, runs=6)
    compare(student, MemoryReferee, long_ago)


def each_question(values: Values) -> Iterator[Call]:
    """Each key is asked for when only the others have facts, and again when it has one."""
    talk = Conversation(values, is_awkward=True)
    forms = [*map(owned, talk.keys)]
    for form, value in zip(forms, talk.said[::-1], strict=False):
        asked = call("answer", form.question)
        yield from [asked, talk.hear(form.say(value))]
        yield talk.hear(f"Min {form.key} {talk.topics[0]}.")  # a search would rather quote this
        yield from [call("consolidate"), asked]


def questions(values: Values) -> Iterator[Call]:
    talk = Conversation(values)
    for _ in range(4):
        yield from talk.calls(5, remember=5, answer=1)
        yield call("consolidate")
        yield from talk.calls(4, answer=8, facts=1, episodes=1)


def crowded(values: Values) -> Iterator[Call]:
    """Much talk shares only stop words with the question."""
    talk = Conversation(values)
    yield talk.hear(f"{talk.topics[0]} {talk.topics[1]}.")
    yield from [talk.hear("Var och en i min.")] * values.gap()
    yield from [call("consolidate"), call("answer", f"Var och en i min {talk.topics[0]}?")]


@generated("4.2", "the answers are right through a long conversation", after="3.1 3.2 4.1")
def test_many_answers(student: Trial) -> None:
    """Only the very key has a fact. An answer comes from the memory as it is now."""
    compare(student, MemoryReferee, each_question, runs=6)
    compare(student, MemoryReferee, questions, runs=4)
    compare(student, MemoryReferee, crowded, runs=2)


def real_sentence(talk: Conversation) -> str:
    values, form = talk.values, talk.form()
    value, opening = values.again("value", values.pick(talk.said)), form.statement
    negation, other = values.pick(["inte", "aldrig"]), values.pick(talk.said)
    denial = f"Jag bor {negation} i" if form == HOME else f"{opening} {negation}"
    pronoun = values.pick(["det", "dig", "den här", "dem"])
    kinds = [f"{opening} {value}."] * 4 + [f"{denial} {value}."] * 3
    kinds += [f"{opening} {value}?", f"{opening} {pronoun}.", f"Jag heter {other}!"]
    kinds += [f"Nu bor jag i {other}.", f"{opening} {value} och jag bor i {other}."]
    kinds += [f"{denial} {value}, men jag bor i {other}.", f"{denial} {value} längre."]
    kinds += [f"{opening} {value} och {talk.said[0]}.", f"{opening} {value} men {denial} {other}."]
    return values.any_case(values.pick(kinds))


def real_sentences(values: Values) -> Iterator[Call]:
    talk = Conversation(values)
    for _ in range(4):
        for _ in range(values.pick([1, 2, 3])):
            yield talk.hear(" ".join(real_sentence(talk) for _ in range(values.pick([1, 1, 2]))))
        yield from [*SETTLE, call("answer", talk.form().question)]


@generated(
    "4.3", "real sentences are read rightly through a long conversation", after="3.1 4.1 4.2"
)
def test_many_real_sentences(student: Trial) -> None:
    """Read the clauses in order, in any case: each may state, deny, or only ask."""
    compare(student, MemoryReferee, real_sentences, runs=8)
