"""Lesson 6, long-term evaluation: its tasks, hints and shared checks."""

import re
from collections.abc import Iterator
from typing import Any

from minne_lab.checking.code import CodeError, Given
from minne_lab.checking.memory_spy import mentioned
from minne_lab.checking.transcript import Mismatch, show
from minne_lab.checking.trial import FRIENDLY, Planned, Trial
from minne_lab.made_up import PROFILE, Form, make_script, owned
from minne_lab.scripts import ask, session
from minne_lab.steps import consolidation, episodes, forgetting
from minne_lab.tasks import PASS_MARK, Step, Task

STEP = Step(
    6, "06_evaluation", "Long-term evaluation", builds_on=5, minutes=35,
    summary="an evaluation, and an agent to talk to",
)  # fmt: skip

WITH, WITHOUT, ABSTENTION = "accuracy_with_memory", "accuracy_without_memory", "abstention"
HEARD = "What have you heard?"
Script = list[dict[str, Any]]


class Echo:
    """Answers "Say X" with X, and all else with what it had heard when it last consolidated."""

    def __init__(self) -> None:
        self.episodes: list[Any] = []
        self.facts: dict[str, Any] = {}
        self._heard: dict[int, str] = {}
        self._reply = ""

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        self._heard[session] = f"{self._heard.get(session, '')} {text}"

    def recall(self, query: str, k: int = 3) -> list[Any]:
        return []

    def forget(self, session: int) -> None:
        self._heard[session] = ""

    def consolidate(self) -> None:
        self._reply = "".join(self._heard.values()).strip()

    def answer(self, question: str) -> str:
        return question[4:] if question.startswith("Say ") else self._reply or "vet inte"


ECHO = Given(Echo)


def reply(text: str, expected: str | None, *wrong: str) -> dict[str, Any]:
    return ask(f"Say {text}", expected, *wrong)


def rates_for(trial: Trial, script: Script, may_add_an_ask: bool = True) -> Any:
    trial.clear()
    trial.note('An Echo answers "Say X" with X, and else repeats all that it has consolidated.')
    trial.write("script = [", *(f"    {show(one)}," for one in script), "]")
    try:
        result = trial.call("evaluate", ECHO, script, shown="Echo, script")
    except CodeError as error:
        if error.kind not in ("ZeroDivisionError", "ValueError") or not may_add_an_ask:
            raise
        # Failing on an abstention over no questions costs in a check of its own.
        return rates_for(trial, [*script, session(99, [reply("vet inte", None)])], False)
    return result


def judge_rate(rates: Any, name: str, rate: float) -> None:
    if not isinstance(rates, dict):
        raise Mismatch(rates, f"a dict with {WITH}, {WITHOUT} and {ABSTENTION}")
    got = rates.get(name)
    if not (isinstance(got, int | float) and abs(got - rate) < 0.006):  # it may be rounded
        got = round(got, 2) if isinstance(got, float) else got
        raise Mismatch(got, show(round(rate, 2)), f"{{}}.get({show(name)})")


def expect_rate(trial: Trial, rates: Any, name: str, rate: float) -> None:
    judge_rate(rates, name, rate)
    trial.held += 1


def expect_verdict(trial: Trial, is_right: bool, text: str, expected: str, *wrong: str) -> None:
    """Beside a right and a wrong reply, so that no constant result passes."""
    yes, no = trial.words("yes no")
    asks = [reply(text, expected, *wrong), reply(yes, yes), reply(no, yes)]
    expect_rate(trial, rates_for(trial, [session(1), session(2, asks)]), WITH, (1 + is_right) / 3)


def minds(trial: Trial, text: str, expected: str) -> bool:
    """Whether the student's judge refuses this reply."""
    try:
        expect_verdict(trial, False, text, expected)
    except Mismatch:
        return False
    return True


EVALUATE = Task(
    "6.1", "evaluate", 9, names="evaluate",
    hints=(
        "Write is_right first. Then one loop over the sessions, with the four actions in order.",
        "Your tokenize gives the words of the reply and of the value. Do the value's words come "
        "in a row among the reply's? With regular expressions, see \\b and re.escape.",
        "Keep three lists of True and False, one for each rate. Make one memory before the loop, "
        "and another inside it.",
    ),
)  # fmt: skip


@EVALUATE.check("accuracy is the share of right answers over all sessions", 2, central=True)
def accuracy_is_a_share(trial: Trial) -> None:
    """Count over the whole script, and return the rates in a dict."""
    *colours, red = trial.words("blue green grey pink gold teal red")
    for count in (trial.rng.randint(2, 3), trial.rng.randint(5, 6)):
        first, *right = (reply(colour, colour) for colour in colours[:count])
        last = session(3, [*right, reply(red, colours[0])])
        rates = rates_for(trial, [session(1), session(2, [first]), last])
        expect_rate(trial, rates, WITH, count / (count + 1))


@EVALUATE.check("a session asks, then remembers, then consolidates", 1.5, [accuracy_is_a_share])
def order_in_a_session(trial: Trial) -> None:
    """Keep to that order. One memory lives through the whole script."""
    blue, tea, red = trial.words("blue tea red")
    asks = [ask(HEARD, blue), ask(HEARD, tea), reply(red, blue)]
    rates = rates_for(trial, [session(1, says=[blue, tea]), session(2), session(3, asks)])
    expect_rate(trial, rates, WITH, 2 / 3)
    rates = rates_for(trial, [session(1, [ask(HEARD, blue), reply(red, red)], says=[blue])])
    expect_rate(trial, rates, WITH, 1 / 2)


@EVALUATE.check("the listed sessions are forgotten, before consolidate", needs=[order_in_a_session])
def forgets_are_applied(trial: Trial) -> None:
    """Remember, forget, then consolidate, and pass on the script's own session numbers."""
    blue, red, grey = trial.words("blue red grey")
    script = [session(3, says=[blue]), session(0, says=[red]), session(8, [], [grey], [0, 8])]
    script += [session(9, [ask(HEARD, blue), ask(HEARD, blue), ask(HEARD, red)], forgets=[3])]
    script += [session(10, [ask(HEARD, grey), ask(HEARD, blue)])]
    expect_rate(trial, rates_for(trial, script), WITH, 2 / 5)


@EVALUATE.check("without memory, each session starts with a new Memory", 1.5, [accuracy_is_a_share])
def without_memory(trial: Trial) -> None:
    """Ask a new memory the same questions. It has heard nothing, and may still get some right."""
    town, *colours = trial.words("Lund blue green grey pink gold")
    for count in (1, trial.rng.randint(3, 5)):
        asks = [ask(HEARD, town), *(reply(colour, colour) for colour in colours[:count])]
        rates = rates_for(trial, [session(1, says=[town]), session(2, asks)])
        expect_rate(trial, rates, WITHOUT, count / (count + 1))


@EVALUATE.check(
    "the expected value counts as whole words, in any case",
    needs=[accuracy_is_a_share, episodes.whole_swedish_words, episodes.case_and_punctuation],
)
def whole_words(trial: Trial) -> None:
    """See the first ask. In is_right, a part of a word is no match, and words come in a row."""
    blue, berry, dark, new, york, malm = trial.words("blue berry dark New York Malm")
    for is_right, text, expected in [
        (True, f"It is {blue}.", blue),
        (True, f"{new.upper()} {york.lower()}", f"{new} {york}"),
        (False, blue + berry, blue),
        (False, dark + blue, blue),
        (False, f"{malm}ö", malm),
        (True, f"{blue}{berry} {blue}", blue),
        (True, f"{new} {blue} {new} {york}", f"{new} {york}"),
        (False, new, f"{new} {york}"),
        (False, f"{york} {new}", f"{new} {york}"),
    ]:
        expect_verdict(trial, is_right, text, expected)


@EVALUATE.check("an answer that holds a wrong value is wrong", needs=[accuracy_is_a_share])
def wrong_values(trial: Trial) -> None:
    """Look at the first ask. Match each of the wrong values just as you match the expected one."""
    blue, red, grey, hound = trial.words("blue red grey hound")
    expect_verdict(trial, False, f"{blue} {grey}", blue, red, grey)
    expect_verdict(trial, False, f"{blue} {grey}", blue, grey, red)
    expect_verdict(trial, True, blue, blue, grey)
    # How the expected value is matched has been marked. A wrong one must fare no worse.
    if not minds(trial, blue.upper(), blue.title()):
        expect_verdict(trial, False, f"{blue} {grey.upper()}", blue, grey.title())
    if minds(trial, grey, f"{red} {grey}"):
        expect_verdict(trial, True, f"{blue} {grey}", blue, f"{red} {grey}")
    if minds(trial, grey + hound, grey):
        expect_verdict(trial, True, f"{blue} {grey}{hound}", blue, grey)


@EVALUATE.check(
    "questions without an answer count toward abstention alone", 0.5, [accuracy_is_a_share]
)
def abstention_rate(trial: Trial) -> None:
    """The reply must be exactly "vet inte", and comes from the memory that has heard the script."""
    blue = trial.text("blue")
    unanswerable = [reply(text, None) for text in ("vet inte", f"vet inte, {blue}")]
    asks = [*unanswerable, ask(HEARD, None), reply(blue, blue)]
    rates = rates_for(trial, [session(1, says=[blue]), session(2, asks)])
    for name, rate in {ABSTENTION: 1 / 3, WITH: 1.0, WITHOUT: 1.0}.items():
        expect_rate(trial, rates, name, rate)


@EVALUATE.check("a rate over no questions is 0.0", 0.5, needs=[accuracy_is_a_share])
def rate_over_nothing(trial: Trial) -> None:
    """Return all three rates, and mind the division."""
    blue = trial.text("blue")
    rates = rates_for(trial, [session(1, says=[blue])], may_add_an_ask=False)
    for name in (WITH, WITHOUT, ABSTENTION):
        expect_rate(trial, rates, name, 0.0)
    expect_verdict(trial, True, blue, blue)
    for asked, name in ((reply(blue, blue), WITH), (reply("vet inte", None), ABSTENTION)):
        expect_rate(trial, rates_for(trial, [session(1), session(2, [asked])]), name, 1.0)


LONG_TERM = Task(
    "6.2", "your memory over many sessions", 6, decides_pass=True,
    names="Memory.remember Memory.consolidate Memory.answer Memory.forget",
    hints=(
        "There is nothing new to write. The check names the earlier task or the wrong answers.",
        "Mend the earlier notebook, save it, then run this notebook from the top.",
    ),
)  # fmt: skip


Calls = list[tuple[str, tuple[Any, ...]]]  # each method with its arguments


def calls_in(script: Script) -> Calls:
    calls: Calls = []
    for one in script:
        calls += [("answer", (asked["question"],)) for asked in one["asks"]]
        calls += [("remember", (one["session"], text)) for text in one["says"]]
        calls += [("forget", (forgotten,)) for forgotten in one["forgets"]]
        calls.append(("consolidate", ()))
    return calls


def outcomes_of(trial: Trial, calls: Calls) -> Iterator[Any]:
    """What a new memory gives for each call, or the CodeError that it raises. A hang ends it."""
    memory = trial.new("Memory")
    left: list[Planned] = [(memory, name, args) for name, args in calls]
    while left:
        done = 0
        try:
            for got in trial.run(left):
                done += 1
                yield got
        except CodeError as error:
            if error.was_stopped:
                raise
            done += 1
            yield error
        left = left[done:]


class Play:
    """One memory's way through a script. A call that raises is only a miss, and a hang ends it."""

    def __init__(self, trial: Trial, script: Script) -> None:
        calls = calls_in(script)
        outcomes = list(outcomes_of(trial, calls))
        self.error = next((one for one in outcomes if isinstance(one, CodeError)), None)
        # For questions that have an answer, and for those that have none: "" or what went wrong.
        self.misses: dict[bool, list[str]] = {True: [], False: []}
        answers = [got for (name, _), got in zip(calls, outcomes, strict=True) if name == "answer"]
        asks = [(one["session"], *asked.values()) for one in script for asked in one["asks"]]
        told = [got for (name, _), got in zip(calls, outcomes, strict=True) if name == "remember"]
        # No agent could use it, whatever `remember` has stored by the time that it raises.
        is_unusable = bool(told) and all(isinstance(got, CodeError) for got in told)
        for got, asked in zip(answers, asks, strict=True):
            self._judge(None if is_unusable or isinstance(got, CodeError) else got, *asked)
        trial.clear()

    def _judge(
        self, got: Any, number: int, question: str, value: str | None, rivals: list[str]
    ) -> None:
        words = re.split(r"\W", got.lower()) if isinstance(got, str) else []
        right = {value, *rivals} & set(words) == {value} if value else got == "vet inte"
        miss = "" if right else f"session {number}: answer({show(question)})   gave {show(got)}"
        self.misses[bool(value)].append(miss and f"{miss}, expected {show(value or 'vet inte')}")

    def rate(self, answerable: bool) -> float:
        return round(self.misses[answerable].count("") / len(self.misses[answerable]), 4)

    def expect_mark(self, trial: Trial, answerable: bool) -> None:
        if (rate := self.rate(answerable)) < PASS_MARK:
            trial.note(*list(filter(None, self.misses[answerable]))[:6])
            name = "accuracy" if answerable else "abstention"
            trial.note(f"{name} {rate:.2f}, where {PASS_MARK} is needed")
            raise Mismatch from self.error


def long_term(trial: Trial) -> Play:
    """Play the script that decides the pass mark, and leave the rates for the verdict."""
    if "play" not in trial.shared:
        script = make_script("lesson 6" if trial.seed == FRIENDLY else f"{trial.seed} 0")
        play = Play(trial, script)
        blank = Play(trial, [session(1, [asked for one in script for asked in one["asks"]])])
        rates = play.rate(True), blank.rate(True), play.rate(False)
        trial.shared["play"] = play
        trial.shared["rates"] = dict(zip((WITH, WITHOUT, ABSTENTION), rates, strict=True))
    played: Play = trial.shared["play"]
    return played


@LONG_TERM.check(
    f"your memory answers at least {PASS_MARK:.0%} right over many sessions",
    4,
    needs=[
        consolidation.statement_gives_fact,
        consolidation.general_statement,
        consolidation.later_replaces_earlier,
        consolidation.other_facts_stay,
        consolidation.consolidating_again,
        consolidation.questions,
        consolidation.general_questions,
        forgetting.episodes_are_gone,
        forgetting.facts_are_gone,
        forgetting.older_value_is_back,
    ],
    central=True,
)
def pass_mark(trial: Trial) -> None:
    """Look at its wrong answers on make_script("lesson 6"), whose words are made up."""
    long_term(trial).expect_mark(trial, answerable=True)


@LONG_TERM.check(
    "your memory says `vet inte` when it has no answer", 2, [consolidation.vet_inte, pass_mark]
)
def abstains(trial: Trial) -> None:
    """Some questions of make_script("lesson 6") are about things never said, or forgotten."""
    long_term(trial).expect_mark(trial, answerable=False)
    if not long_term(trial).rate(answerable=True):
        trial.fail("It gave no right answer to any other question.")


def ways_to_forget(form: Form, secret: str, other: str, session: int) -> list[Calls]:
    """Orders of calls after which the secret is forgotten. Each asks for it before that, too."""
    told, ask, settle = (
        (session, form.say(secret)),
        ("answer", (form.question,)),
        ("consolidate", ()),
    )
    hear: Calls = [("remember", (1, other)), ("remember", told), ("remember", told)]
    forget: Calls = [("forget", (session,))]
    as_much_again: Calls = [("remember", (3, other))] * 2
    replaced: Calls = [("remember", (3, form.say(other))), settle, ask]
    return [
        [*hear, settle, ask, *forget, ask, settle, ask],
        [*hear, ask, *forget, ask, settle, ask],
        [*hear, settle, ask, *forget, *as_much_again, settle, ask],
        [*hear, settle, ask, *replaced, *forget, ("forget", (3,)), ask, settle, ask],
        [*hear, settle, ask, *hear, *forget, ask],
    ]


@LONG_TERM.check(
    "your memory never answers with what it was told to forget",
    0,
    needs=[
        forgetting.episodes_are_gone,
        forgetting.facts_are_gone,
        forgetting.recall_after_forget,
        forgetting.answer_after_forget,
        forgetting.older_value_is_back,
    ],
    central=True,
)
def keeps_no_secret(trial: Trial) -> None:
    """You need this to pass. Which fact, episode, index or cache still has it?"""
    code, train, secret, other = trial.words("portkod tåget zebrafisk hej")
    chat = Form("", train.title(), f"Vad är {train}?")  # it gives no fact, and so is quoted
    cases = [ways_to_forget(form, secret, other, 2)[0] for form in PROFILE]
    cases += ways_to_forget(owned(code), secret, other, 0)
    cases += ways_to_forget(chat, secret, other, 20250301)
    for calls in cases:
        trial.clear()
        trial.code.start_over()
        is_forgotten, error = False, None
        for (name, _), got in zip(calls, outcomes_of(trial, calls), strict=True):
            is_forgotten = is_forgotten or name == "forget"
            if name == "forget" and isinstance(got, CodeError):
                error = got
            if is_forgotten and name == "answer" and mentioned(got, secret):
                trial.shared["tells_forgotten"] = True
                raise Mismatch(got, f"a reply without {show(secret)}") from error
    trial.shared["tells_forgotten"] = False


ESSAY = Task(
    "6.3", "written answer", 10, by_hand=True,
    hints=(
        "Compare SCRIPT with a real chat. What do people say that the script never does?",
        "Pick one such sentence and say it to the agent. What it does is your evidence.",
    ),
)  # fmt: skip
