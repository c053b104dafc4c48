"""Step 4, the robust rules. Each check also needs a fact, so that finding none earns nothing.

PYTEST_DONT_REWRITE: students are shown the messages as they are written.
"""

from minne_grader.checks.support import (
    HOME,
    LIKES,
    Words,
    check,
    holds,
    holds_only,
    owned,
    tell,
    values,
)
from minne_grader.sandbox.proxy import Remote

BASICS = (
    "test_episode_is_kept",
    "test_statement_gives_fact",
    "test_consolidating_again",
    "test_values",
    "test_other_facts_stay",
)
SENTENCES, NEGATED, DENIED = "test_several_sentences", "test_negation", "test_denial_removes_fact"
REPLACED = "test_later_replaces_earlier"
PRONOUNS = "jag du han hon den det vi ni de dem mig dig honom henne oss er detta"


def holds_just(memory: Remote, **expected: str) -> bool:
    held = {key: value.rstrip(".!") for key, value in values(memory).items()}
    return held == expected


@check("4.3", "“jag heter X” and “nu bor jag i X” give facts", 1, needs=BASICS)
def test_more_forms(memory: Remote, word: Words) -> None:
    name, town = word.many(2)
    tell(memory, f"Jag heter {name.title()}.", f"Nu bor jag i {town.title()}.")
    assert holds(values(memory).get("namn"), name), "“Jag heter” gave no name."
    assert holds(values(memory).get("bor"), town), "“Nu bor jag i” gave no home."


@check("4.3", "an episode may hold several sentences", 1.5, needs=BASICS)
def test_several_sentences(memory: Remote, word: Words) -> None:
    name, town, liked = word.many(3)
    tell(memory, f"Hej! Mitt namn är {name}. Jag gillar {liked}! Jag bor i {town}.")
    assert holds_just(memory, namn=name, gillar=liked, bor=town), "A sentence was lost or ran on."
    tell(memory, LIKES.say(name))
    if values(memory).get("gillar") == name:  # if not, that has cost in 4.1
        tell(memory, f"{LIKES.say(liked)} {LIKES.say(town)}")
        assert values(memory).get("gillar") == town, "Of two sentences, the later one did not win."


@check("4.3", "a question states no fact", 1, needs=(*BASICS, SENTENCES))
def test_questions_state_nothing(memory: Remote, word: Words) -> None:
    town, liked = word.many(2)
    tell(memory, HOME.say(town), f"Vad är {word()}?", f"Jag bor i {word()}?")
    tell(memory, f"Min favoritfärg är {word()}?", "Vilken är min favoritfärg?")
    assert holds_just(memory, bor=town), "A question was stored as a fact."
    tell(memory, f"Vad är {word()}? {LIKES.say(liked)} Var är {word()}?")
    assert holds_just(memory, bor=town, gillar=liked), "A statement among questions was misread."


@check("4.3", "a value ends where a new clause starts", 1.5, needs=(*BASICS, SENTENCES))
def test_clauses(memory: Remote, word: Words) -> None:
    def likes(value: str, rest: str) -> bool:
        tell(fresh := memory.code.new("Memory"), LIKES.say(value + rest))
        return values(fresh).get("gillar", "").rstrip(".") == value

    name, town = word.many(2)
    tell(memory, f"Mitt namn är {name} och jag bor i {town}.")
    assert holds_just(memory, namn=name, bor=town), "Two clauses did not give their two facts."
    assert likes(word(), f" och min syster gillar {word()}"), "The value ran on past “och”."
    assert likes(word(), f" men hon gillar {word()}"), "The value ran on past “men”."
    assert likes(word(), f", men min bror bor i {word()}"), "The value ran on past “men”."
    assert likes(word(), f", min hund heter {word()}"), "The value ran on past the comma."
    assert likes(f"{word()} och {word()}", ""), "Two things joined by “och” were cut apart."


@check("4.3", "a pronoun is neither key nor value", 1, needs=(*BASICS, "test_general_statement"))
def test_pronouns(memory: Remote, word: Words) -> None:
    pronouns = [*PRONOUNS.split(), "det här", "den där", "de här"]
    liked, thing = word.many(2)
    tell(memory, LIKES.say(liked), *(f"{p.capitalize()} är {thing}." for p in pronouns))
    assert holds_just(memory, gillar=liked), "A pronoun became a key."
    tell(memory, *(LIKES.say(pronoun) for pronoun in pronouns))
    assert holds_just(memory, gillar=liked), "A pronoun became a value."


@check("4.3", "a negated statement gives no fact", 1.5, needs=BASICS)
def test_negation(memory: Remote, word: Words) -> None:
    liked = f"{word()}inte{word()}"
    tell(memory, f"Jag gillar inte {word()}.", f"Min {word()} är inte {word()}.")
    assert holds_just(memory), "A statement with “inte” gave a fact."
    tell(memory, f"Min favoritfärg är aldrig {word()}.", f"Jag gillar aldrig {word()}.")
    assert holds_just(memory), "A statement with “aldrig” gave a fact."
    tell(memory, LIKES.say(liked))
    assert holds_just(memory, gillar=liked), "“inte” inside a longer word was taken for a negation."


@check("4.3", "denying the held value removes the fact", 1, needs=(*BASICS, NEGATED, REPLACED))
def test_denial_removes_fact(memory: Remote, word: Words) -> None:
    earlier, town, liked = word.many(3)
    tell(memory, HOME.say(earlier), HOME.say(town.title()), LIKES.say(liked))
    tell(memory, f"Jag bor inte i {town.title()} längre.", session=2)
    assert not holds(values(memory).get("bor"), earlier), "An earlier value came back."
    assert not holds(values(memory).get("bor"), town), "The denied fact stayed."
    assert holds_just(memory, gillar=liked), "The denial gave a fact, or removed another one."
    tell(memory, f"Jag gillar inte {liked}.", HOME.say(town), session=3)
    assert holds_just(memory, bor=town), (
        "Denying a liking, or stating a denied value again, failed."
    )
    for said, denied in ((liked.title(), liked), (liked, liked.title())):
        tell(memory, LIKES.say(said), f"Jag gillar inte {denied}.", session=4)
        assert holds_just(memory, bor=town), "The case of the denied value mattered."


@check("4.3", "denying something else leaves the fact", 0.5, needs=(*BASICS, NEGATED))
def test_other_denial_leaves_fact(memory: Remote, word: Words) -> None:
    town, first, second = word.many(3)
    tell(memory, HOME.say(town), f"Jag bor inte i {word()}.", f"Jag gillar inte {word()}.")
    assert "bor" in values(memory), "A denial of another value removed the fact."
    assert holds_just(memory, bor=town), "A denial of another value changed the facts."
    tell(memory, LIKES.say(liked := f"{first} {second}"), f"Jag gillar inte {first}.")
    assert holds_just(memory, bor=town, gillar=liked), "A denial of a part removed the whole."
    tell(memory, f"Jag bor inte i {word()} {town}.")
    assert holds_just(memory, bor=town, gillar=liked), "A denial of a longer value removed it."


@check(
    "4.3",
    "after a denial, the old episode is never quoted",
    1,
    needs=(DENIED, "test_questions", "test_general_questions", "test_vet_inte"),
)
def test_answer_after_denial(memory: Remote, word: Words) -> None:
    thing, value, *earlier = word.many(6)  # more statements than a recall returns
    for form, denial in (
        (HOME, f"Jag bor inte i {value} längre"),
        (owned(thing), f"Min {thing} är inte {value}"),
    ):
        tell(memory, *map(form.say, [*earlier, value]))
        assert holds(memory.answer(form.question), value), "The fact was not given before it."
        tell(memory, f"{denial}.", session=2)
        reply = memory.answer(form.question)
        is_quote = holds_only(reply, denial, *earlier)
        assert not holds(reply, form.statement) or holds(reply, "inte"), (
            "An old episode was quoted."
        )
        assert reply == "vet inte" or is_quote, "It was neither `vet inte` nor the denial."
