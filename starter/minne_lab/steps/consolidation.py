"""Lesson 4, Swedish consolidation: its tasks, hints and shared checks."""

from minne_lab.checking.memory_spy import (
    MemorySpy,
    consolidated,
    mentioned,
    readable_forms,
    values_for,
)
from minne_lab.checking.transcript import show
from minne_lab.checking.trial import Trial
from minne_lab.made_up import HOME, LIKES, NAME, PROFILE, Form, owned
from minne_lab.steps import episodes
from minne_lab.steps.episodes import episode_is_kept, ids_rise
from minne_lab.tasks import Step, Task

STEP = Step(
    4, "04_consolidation", "Swedish consolidation", builds_on=3, minutes=45,
    summary="facts from Swedish sentences",
    helpers=("fact_in", "clauses", "STOP_WORDS", "NEGATIONS", "PRONOUNS"),
)  # fmt: skip

MATCHING = (
    episodes.match_is_found,
    episodes.no_shared_word,
    episodes.case_and_punctuation,
    episodes.whole_swedish_words,
)

CONSOLIDATE = Task(
    "4.1", "consolidate", 9, names="Memory.consolidate",
    hints=(
        "Get fact_in right first, one row of the table at a time. Two rows are special cases of "
        "the last one.",
        "Lower the case and strip the closing punctuation. Then see startswith, removeprefix and "
        "partition. The space after min is what makes it a whole word.",
        "Let consolidate start from no facts and walk the episodes from oldest to newest. What "
        "does a dict do when a key is set twice?",
    ),
)  # fmt: skip


@CONSOLIDATE.check(
    "“{0.statement} …” gives the fact {0.key}",
    0.5,
    needs=[episode_is_kept],
    each={form.statement.split()[1][:3]: form for form in PROFILE},
)
def statement_gives_fact(trial: Trial, form: Form) -> None:
    """See the table. A fact is a dict, and its "value" is the rest of the statement."""
    value = values_for(trial, form)[0]
    consolidated(trial, form.say(value)).expect_fact(form.key, value)


@CONSOLIDATE.check(
    "“X är Y” gives the key X, in lower case and without min, mitt or mina",
    1.5,
    needs=[episode_is_kept],
)
def general_statement(trial: Trial) -> None:
    """Drop min only as a whole word: minnet (the memory) merely begins with those letters."""
    sky, old, car, job, shoes, net, en, vita, sm, r = trial.words(
        "himlen gamla bil yrke skor net en vita sm r"
    )
    subjects = [
        ("", sky),
        ("min ", car),
        ("mitt ", job),
        ("mina ", shoes),
        ("min ", f"{old} {car}"),
    ]
    subjects += [("", key) for key in (f"min{net}", f"mitt{en}", f"{vita}min {car}")]
    for owner, key in [*subjects, ("mitt ", f"{sm}ö{r}")]:
        text = f"{owner}{key} är {(value := trial.text('bra'))}.".capitalize()
        consolidated(trial, text).expect_fact(key, value)
    expect_value(trial, f"Mina {shoes} är {{}}!".upper(), shoes, trial.text("HELT NYA"))


def expect_value(trial: Trial, statement: str, key: str, value: str) -> None:
    got = consolidated(trial, statement.format(value)).value_of(key)
    trial.require(got == value.lower(), got, show(value), of=f'{{}}[{show(key)}]["value"]')


@CONSOLIDATE.check(
    "a value is whole, has no closing punctuation, and case is no matter",
    needs=[statement_gives_fact],
)
def values(trial: Trial) -> None:
    """The value is all the rest, in any case, without closing punctuation."""
    for form in readable_forms(trial):
        opening, value = form.statement, values_for(trial, form)[0]
        for statement in (f"{opening} {{}}.", f"{opening.upper()} {{}}!", opening.lower() + " {}"):
            expect_value(trial, statement, form.key, value)
        # str.lstrip(opening) would eat into the first of these.
        for other in (opening[-1] + value.lower(), f"{trial.text('Nya')} {trial.text('Ume')}å"):
            expect_value(trial, f"{opening} {{}}.", form.key, other)


@CONSOLIDATE.check("a statement leaves other facts alone", 0.5, needs=[statement_gives_fact])
def other_facts_stay(trial: Trial) -> None:
    """Does your pattern match the whole statement, or only a part?"""
    said = {form: values_for(trial, form)[0] for form in readable_forms(trial)}
    memory = consolidated(trial, *(form.say(value) for form, value in said.items()))
    town, cats, red, pia, hello = trial.words("Umeå katter röd Pia Hej")
    memory.tell(f"Min syster bor i {town}.", f"Min bror gillar {cats}.", f"{hello}!", session=5)
    memory.tell(f"Min systers favoritfärg är {red}.", f"Hundens namn är {pia}.", session=5)
    for form, value in said.items():
        memory.expect_fact(form.key, value)


@CONSOLIDATE.check(
    "a later statement replaces an earlier one",
    1.5,
    needs=[statement_gives_fact, ids_rise],
    central=True,
)
def later_replaces_earlier(trial: Trial) -> None:
    """In which order does your loop visit the episodes?"""
    for form in readable_forms(trial):
        old, new, _ = values_for(trial, form)
        memory = consolidated(trial, form.say(old), form.say(new))
        memory.expect_fact(form.key, new, old)
    memory.tell(form.say(old), session=3)
    memory.expect_fact(form.key, old)


@CONSOLIDATE.check(
    "consolidate also reads what was said since last time",
    0.5,
    needs=[statement_gives_fact, ids_rise],
)
def consolidating_again(trial: Trial) -> None:
    """Each call takes in the new episodes. One that states nothing gives no fact."""
    forms, memory = readable_forms(trial), consolidated(trial)
    memory.tell(trial.text("Hej!"))
    trial.expect(memory.facts, {})
    for session, form in enumerate(forms, 1):
        memory.tell(form.say(value := values_for(trial, form)[0]), session=session)
        memory.expect_fact(form.key, value)
    trial.expect(trial.new("Memory", label="other").facts, {})


@CONSOLIDATE.check(
    "only the ids say which statement is later",
    0.5,
    needs=[later_replaces_earlier, consolidating_again],
)
def ids_decide(trial: Trial) -> None:
    """Neither the time nor the session's number says what is later."""
    form = readable_forms(trial)[0]
    old, new, _ = values_for(trial, form)
    for sessions, years in [((1, 2), (2025, 2020)), ((4, 3), (2023, 2024)), ((5, 5), (2025, 2025))]:
        memory = MemorySpy(trial)
        for session, value, year in zip(sessions, (old, new), years, strict=True):
            memory.remember(session, form.say(value), f"{year}-01-01T00:00:00+00:00")
        memory.consolidate()
        memory.expect_fact(form.key, new)


@CONSOLIDATE.check(
    "repeating a statement, or consolidating twice, loses nothing",
    0.5,
    needs=[statement_gives_fact],
)
def repeating(trial: Trial) -> None:
    """The same episodes must always give the same facts, and the episodes stay as they are."""
    repeated, changed, *_ = readable_forms(trial)
    value, memory = values_for(trial, repeated)[0], MemorySpy(trial)
    for text in (*map(changed.say, values_for(trial, changed)[:2]), *[repeated.say(value)] * 2):
        memory.remember(1, text)
    before = memory.episodes
    memory.consolidate()
    memory.value_of(changed.key)
    memory.expect_fact(repeated.key, value)
    facts = memory.facts
    memory.consolidate()
    trial.expect(memory.facts, facts)
    trial.expect(memory.episodes, before)


@CONSOLIDATE.check(
    "a fact names its session and episode, and copies its time",
    needs=[statement_gives_fact, later_replaces_earlier],
)
def source_of_a_fact(trial: Trial) -> None:
    """A fact has the session, the id and the time of the latest episode that gave its value."""
    form, hello = readable_forms(trial)[0], trial.text("Hej!")
    old, new, _ = values_for(trial, form)
    memory = MemorySpy(trial)
    for day, text in enumerate((hello, form.say(old), form.say(new), form.say(new), hello), 1):
        memory.remember(10 * day, text, f"2024-05-0{day}T09:00:00+00:00")
    memory.consolidate()
    # Which value wins has counted in another check.
    is_new = mentioned(memory.value_of(form.key), new)
    source = [one for one in memory.episodes if mentioned(one["text"], new if is_new else old)][-1]
    for field, own in [("session", "session"), ("episode", "id"), ("time", "time")]:
        got = memory.facts[form.key].get(field)
        trial.expect(got, source[own], of=f"{{}}[{show(form.key)}].get({show(field)})")


ANSWER = Task(
    "4.2", "answer from memory", 6, names="Memory.answer",
    hints=(
        "Tidy the question first: lower case, no question mark. Three questions are then fixed "
        "strings, and the rest follow one pattern.",
        "answer has three exits, in order: the fact, an episode, vet inte.",
        "For the episode, make a new query from the question's words that are not stop words, and"
        " give it to recall.",
    ),
)  # fmt: skip


def expect_in_any_spelling(memory: MemorySpy, question: str, value: str, *rivals: str) -> None:
    memory.expect_answer(question, value, *rivals)
    for spelling in (question.lower().rstrip("?"), question.upper()):
        memory.expect_answer(spelling, value)


@ANSWER.check(
    "the four fixed questions give their facts",
    2,
    needs=[statement_gives_fact, other_facts_stay],
    central=True,
)
def questions(trial: Trial) -> None:
    """Return the fact's value alone. The question's case does not matter, nor its question mark."""
    said = {form: values_for(trial, form)[0] for form in readable_forms(trial)}
    pia = trial.text("Pia")
    for form, value in said.items():
        other = next(other for other in said if other != form)
        # A search would rank the last of these first, so quoting is not enough.
        lookalike = form.question.replace("jag", pia).replace("Vilken är min", f"{pia}, min")
        memory = consolidated(trial, form.say(value), other.say(said[other]), lookalike)
        rivals = [] if other == NAME else [said[other]]  # an answer may address the user by name
        expect_in_any_spelling(memory, form.question, value, pia, *rivals)


@ANSWER.check(
    "“vad är X”, “vilken är X” and “vilket är X” give the fact",
    needs=[general_statement, consolidating_again, questions],
)
def general_questions(trial: Trial) -> None:
    """Look in the facts first, under the key that the statement would give."""
    code, rival, pia = trial.words("kod hemlig Pia")
    for opening, owner, key, value in [
        ("Vad", "", "himlen", "grå"),
        ("Vilken", "min ", "gamla bil", "röd"),
        ("Vilket", "mitt ", "yrke", "bagare"),
        ("Vad", "mina ", "skor", "helt nya"),
    ]:
        subject, value = owner + trial.text(key), trial.text(value)
        statement, question = f"{subject} är {value}.".capitalize(), f"{opening} är {subject}"
        memory = consolidated(trial, owned(code).say(rival), statement)
        # One of these outranks the statement in any search, so quoting is not enough.
        memory.remember(3, f"{question}, {pia}?")
        memory.remember(3, f"{subject.capitalize()} och {pia}.")
        expect_in_any_spelling(memory, f"{question}?", value, pia, rival)


@ANSWER.check(
    "with no fact and no episode, the answer is `vet inte`",
    1.5,
    needs=[questions, episodes.empty_memory, *MATCHING],
    central=True,
)
def vet_inte(trial: Trial) -> None:
    """Exactly "vet inte" (don't know). Sharing only stop words is no match."""
    known, missing, *_ = readable_forms(trial)
    bicycle, car, red, park, forest = trial.words("cykel bil röd park skog")
    unknown, memory = owned(bicycle).question, MemorySpy(trial)
    for question in (unknown, missing.question):
        trial.expect(memory.answer(question), "vet inte")
    trial.expect(memory.episodes, [])
    memory.tell(known.say(value := values_for(trial, known)[0]), trial.text("Tåget stannade."))
    before = memory.facts, memory.episodes
    memory.expect_answer(known.question, value)
    for question in (f"{forest}?", missing.question):
        trial.expect(memory.answer(question), "vet inte")
    trial.expect(memory.facts, before[0])
    trial.expect(memory.episodes, before[1])
    memory.tell(f"Vad och var, min {park} i en {park}.", owned(car).say(red))
    for question in (unknown, f"Var i en {forest}?", unknown.upper()):
        trial.expect(memory.answer(question), "vet inte")


@ANSWER.check(
    "without a fact, the answer is the text of the best episode",
    1.5,
    needs=[episodes.best_first, episodes.small_memories, episodes.recall_is_up_to_date, *MATCHING],
)
def falls_back_on_an_episode(trial: Trial) -> None:
    """Take the stop words out of the question before you search, and return the episode's text."""
    said = trial.text("Tåget stod länge.,Tåget stannade här.,Tåget gick sent.").split(",")
    memory = episodes.amid_others(trial, *said)
    memory.consolidate()
    rivals = trial.words("länge sent")
    memory.expect_answer(f"Vad är {trial.text('tåget stannade')}?", said[1][:-1], *rivals)
    car, red = trial.words("bil röd")
    consolidated(trial, owned(car).say(red)).expect_answer(f"{red.title()}?", f"{car} är {red}")
    snow, falls, park = trial.words("snön faller park")
    # These outrank the one real match, on stop words alone.
    memory = consolidated(trial, f"{snow} {falls}.", *[f"Var och en i min {park}."] * 4)
    memory.expect_answer(f"Var och en i min {snow}?", f"{snow} {falls}", park)


SENTENCES = Task(
    "4.3", "real sentences", 10, stretch=True, names="Memory.consolidate",
    helpers=("claims_in", "still_true"),
    hints=(
        "Let claims_in call fact_in on each of clauses(text), and let consolidate call claims_in. "
        "Each of the two new forms can be rewritten as one that fact_in knows.",
        "A negated clause without its inte or aldrig is an ordinary statement. Its key and value "
        "say what is being denied.",
        "After a denial, the episode search in answer can still find the old statement. claims_in"
        " can tell answer whether an episode denies the key that was asked for.",
    ),
)  # fmt: skip

BASICS = (episode_is_kept, statement_gives_fact, consolidating_again, values, other_facts_stay)
PRONOUNS = "jag du han hon den det vi ni de dem mig dig honom henne oss er detta".split()


def expect_facts(memory: MemorySpy, **expected: str) -> None:
    """Each check expects some fact, so that finding none earns nothing."""
    got = {key: value.rstrip(".!") for key, value in memory.values().items()}
    wanted = {key: value.lower() for key, value in expected.items()}
    memory.trial.expect(got, wanted, of="the values in {}, in lower case,")


@SENTENCES.check("“jag heter X” and “nu bor jag i X” give facts", needs=BASICS)
def more_forms(trial: Trial) -> None:
    """jag heter X is "I am called X", and nu bor jag i X is "now I live in X"."""
    astrid, lund = trial.words("Astrid Lund")
    consolidated(trial, f"Jag heter {astrid}.").expect_fact("namn", astrid)
    consolidated(trial, f"Nu bor jag i {lund}.").expect_fact("bor", lund)


@SENTENCES.check("an episode may hold several sentences", 1.5, needs=BASICS)
def several_sentences(trial: Trial) -> None:
    """clauses(text) does the splitting. Read each clause on its own, in order."""
    name, town, tea, coffee = trial.words("Astrid Lund te kaffe")
    memory = consolidated(trial, f"Hej! Mitt namn är {name}. Jag gillar {tea}! Jag bor i {town}.")
    expect_facts(memory, namn=name, gillar=tea, bor=town)
    memory.tell(LIKES.say(coffee))
    if memory.values().get("gillar") == coffee:  # if not, that has cost in 4.1
        expect_facts(consolidated(trial, f"{LIKES.say(coffee)} {LIKES.say(tea)}"), gillar=tea)


@SENTENCES.check("a value ends where a new clause starts", 1.5, needs=[*BASICS, several_sentences])
def clauses(trial: Trial) -> None:
    """clauses(text) knows where a new clause starts, and leaves "te och kaffe" whole."""
    name, town, tea, coffee, pia = trial.words("Astrid Lund te kaffe Pia")
    memory = consolidated(trial, f"Mitt namn är {name} och jag bor i {town}.")
    expect_facts(memory, namn=name, bor=town)
    for rest in (
        f" och min syster gillar {coffee}",
        f" men hon gillar {coffee}",
        f", men min bror bor i {town}",
        f", min hund heter {pia}",
    ):
        expect_value(trial, f"Jag gillar {{}}{rest}.", "gillar", tea)
    expect_value(trial, "Jag gillar {}.", "gillar", f"{tea} och {coffee}")


@SENTENCES.check("a question states no fact", needs=[*BASICS, several_sentences])
def questions_state_nothing(trial: Trial) -> None:
    """Look for a closing "?" on each clause."""
    town, other, time, blue, tea = trial.words("Lund Umeå klockan blå te")
    asked = f"Vad är {time}?", f"Jag bor i {other}?", f"Min favoritfärg är {blue}?"
    memory = consolidated(trial, HOME.say(town), *asked, "Vilken är min favoritfärg?")
    expect_facts(memory, bor=town)
    expect_facts(consolidated(trial, f"{asked[0]} {LIKES.say(tea)} Var är {other}?"), gillar=tea)


@SENTENCES.check("a pronoun is neither key nor value", needs=[*BASICS, general_statement])
def pronouns(trial: Trial) -> None:
    """Is the whole key, or the whole value, one of the PRONOUNS, in any case?"""
    tea, good = trial.words("te bra")
    for some in (["det"], ["Dig"], [*PRONOUNS, "det här", "den där", "de här"]):
        memory = MemorySpy(trial, LIKES.say(tea))
        said = [text for one in some for text in (f"{one.capitalize()} är {good}.", LIKES.say(one))]
        with trial.summed_up(f"for text in {show(said)}: memory.remember(2, text)"):
            memory.remember_each((2, text) for text in said)
        memory.consolidate()
        expect_facts(memory, gillar=tea)


@SENTENCES.check("a negated statement gives no fact", 1.5, needs=BASICS, central=True)
def negation(trial: Trial) -> None:
    """Look for NEGATIONS as whole words: vinter (winter) only has inte in it."""
    tea, car, clean, blue, v, r = trial.words("te bil ren blå v r")
    for word in ("inte", "aldrig", "INTE"):
        said = f"Jag gillar {word} {tea}.", f"Min {car} är {word} {clean}."
        expect_facts(consolidated(trial, *said, f"Min favoritfärg är {word} {blue}."))
    expect_facts(consolidated(trial, LIKES.say(winter := f"{v}inte{r}")), gillar=winter)


@SENTENCES.check(
    "denying the held value removes the fact", needs=[*BASICS, negation, later_replaces_earlier]
)
def denial_removes_fact(trial: Trial) -> None:
    """A denial of the whole value, in any case, removes it. No earlier value returns."""
    earlier, town, tea = trial.words("Umeå Lund te")
    said = HOME.say(earlier), HOME.say(town), LIKES.say(tea), f"Jag bor inte i {town} längre."
    expect_facts(memory := consolidated(trial, *said), gillar=tea)
    memory.tell(f"Jag gillar inte {tea}.", HOME.say(town), session=5)
    expect_facts(memory, bor=town)
    for held, denied in ((tea.title(), tea), (tea, tea.title())):
        expect_facts(consolidated(trial, LIKES.say(held), f"Jag gillar inte {denied}."))


@SENTENCES.check("denying something else leaves the fact", 0.5, needs=[*BASICS, negation])
def other_denial_leaves_fact(trial: Trial) -> None:
    """Only a denial of the whole value, under its own key, removes it."""
    town, other, tea, cold = trial.words("Lund Umeå te kallt")
    said = HOME.say(town), f"Jag bor inte i {other}.", f"Jag gillar inte {town}."
    expect_facts(consolidated(trial, *said), bor=town)
    for held, denied in ((f"{cold} {tea}", cold), (tea, f"{cold} {tea}")):
        memory = consolidated(trial, LIKES.say(held), f"Jag gillar inte {denied}.")
        expect_facts(memory, gillar=held)


@SENTENCES.check(
    "after a denial, the old episode is never quoted",
    needs=[denial_removes_fact, questions, general_questions, vet_inte],
)
def answer_after_denial(trial: Trial) -> None:
    """With the fact gone, your search of the episodes can find the old statement."""
    car, town, red = trial.words("bil Lund röd")
    for form, value, denial, others in (
        (HOME, town, f"Jag bor inte i {town} längre", "Kiruna Visby Malmö Umeå"),
        (owned(car), red, f"Min {car} är inte {red}", "blå grön gul grå"),
    ):
        earlier = trial.words(others)  # more statements than recall gives by default
        memory = consolidated(trial, *map(form.say, [*earlier, value]))
        memory.expect_answer(form.question, value)
        memory.tell(f"{denial}.", session=6)
        reply = memory.answer(form.question)
        is_quote = mentioned(reply, denial, *earlier) == [denial]
        trial.require(reply == "vet inte" or is_quote, reply, '"vet inte" or the denial')
