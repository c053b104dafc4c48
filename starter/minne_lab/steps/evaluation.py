"""Step 6, long-term evaluation: its tasks, hints and visible checks."""

import re
from copy import deepcopy
from typing import Any

from minne_lab.checking.guarded import explain
from minne_lab.checking.plain_data import plain
from minne_lab.checking.trial import Trial, show, visible
from minne_lab.made_up import make_script
from minne_lab.scripts import ask, session
from minne_lab.tasks import PASS_MARK, Step, Task

STEP = Step(
    6, "06_evaluation", "Long-term evaluation", builds_on=5, minutes=35,
    summary="an evaluation, and an agent to talk to",
)  # fmt: skip

WITH, WITHOUT, ABSTENTION = "accuracy_with_memory", "accuracy_without_memory", "abstention"
COLOUR = "Färg?"


class Echo:
    """Answers with all that it had heard when it last consolidated. It knows one thing by heart."""

    def __init__(self) -> None:
        self.heard: dict[int, str] = {}
        self.reply = ""

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        self.heard[session] = f"{self.heard.get(session, '')} {text}".strip()

    def forget(self, session: int) -> None:
        self.heard[session] = ""

    def consolidate(self) -> None:
        self.reply = " ".join(self.heard.values()).strip()

    def answer(self, question: str) -> str:
        return {"Huvudstad?": "Stockholm", "Okänt?": "vet inte"}.get(
            question, self.reply or "vet inte"
        )


def expect_rates(trial: Trial, script: list[dict[str, Any]], rates: dict[str, float]) -> None:
    """Evaluate an Echo. The transcript so far says what the script holds."""
    trial.lines.append("evaluate(make_memory, script)")
    result = plain(trial.names["evaluate"](Echo, deepcopy(script)))
    shaped = isinstance(result, dict) and {WITH, WITHOUT, ABSTENTION} <= set(result)
    trial.require(shaped, result, f"a dict with {WITH}, {WITHOUT} and {ABSTENTION}")
    for name, rate in rates.items():
        close = isinstance(result[name], int | float) and abs(result[name] - rate) < 1e-6
        trial.require(close, result[name], show(rate), of=f"result[{show(name)}]")


def expect_of_script(trial: Trial, rates: dict[str, float], *script: dict[str, Any]) -> None:
    trial.lines = ['This memory repeats all it has consolidated, or else says "vet inte".']
    trial.lines += ["script = [", *(f"    {show(one)}," for one in script), "]"]
    expect_rates(trial, list(script), rates)


def expect_of_reply(trial: Trial, reply: str, asked: dict[str, Any], rate: float) -> None:
    trial.lines = [f"The script's only ask is {show(asked)}", f"The memory answers {show(reply)}"]
    script = [session(1, says=[reply]), session(2, asks=[asked])]
    expect_rates(trial, script, {ABSTENTION if asked["expected"] is None else WITH: rate})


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


@visible("6.1")
def a_rate_over_no_questions_is_zero(trial: Trial) -> None:
    """Return all three rates, and mind the division."""
    expect_of_script(trial, {WITH: 0.0, WITHOUT: 0.0, ABSTENTION: 0.0}, session(1, says=["blå"]))


@visible("6.1")
def one_memory_lives_through_the_script(trial: Trial) -> None:
    """Remember what is said, then consolidate. Without memory, each session starts anew."""
    script = session(1, says=["blå"]), session(2), session(3, asks=[ask(COLOUR, "blå")])
    expect_of_script(trial, {WITH: 1.0, WITHOUT: 0.0}, *script)


@visible("6.1")
def a_session_asks_then_remembers_forgets_and_consolidates(trial: Trial) -> None:
    """Keep to that order, and pass on the script's own session numbers."""
    expect_of_script(trial, {WITH: 0.0, WITHOUT: 0.0}, session(1, [ask(COLOUR, "blå")], ["blå"]))
    first, second = session(10, says=["röd"]), session(20, says=["hej", "blå"])
    third = session(30, says=["gul"], forgets=[10, 30])
    last = session(40, asks=[ask(COLOUR, "blå", "röd", "gul")])
    expect_of_script(trial, {WITH: 1.0}, first, second, third, last)


@visible("6.1")
def the_expected_value_counts_as_whole_words_in_any_case(trial: Trial) -> None:
    """Look at is_right: a part of a word is no match, and a value may be several words."""
    expect_of_reply(trial, "Den är BLÅ!", ask(COLOUR, "blå"), 1.0)
    expect_of_reply(trial, "i nya zeeland.", ask("Var?", "Nya Zeeland"), 1.0)
    for reply in ("grön", "blåbär", "mörkblå"):
        expect_of_reply(trial, reply, ask(COLOUR, "blå"), 0.0)
    expect_of_reply(trial, "Malmö", ask("Var?", "Malm"), 0.0)
    expect_of_reply(trial, "Zeeland, Nya Guinea", ask("Var?", "Nya Zeeland"), 0.0)


@visible("6.1")
def a_wrong_value_spoils_the_answer(trial: Trial) -> None:
    """Match each of the wrong values just as you match the expected one."""
    expect_of_reply(trial, "blå eller Grön.", ask(COLOUR, "blå", "röd", "grön"), 0.0)
    expect_of_reply(trial, "Lund eller UMEÅ", ask("Var?", "Lund", "Umeå"), 0.0)
    expect_of_reply(trial, "blå som grönsaker", ask(COLOUR, "blå", "grön"), 1.0)


@visible("6.1")
def only_vet_inte_is_right_when_there_is_no_answer(trial: Trial) -> None:
    """The reply must be exactly that, and comes from the memory that has heard the script."""
    for reply, rate in [("vet inte", 1.0), ("blå", 0.0), ("vet inte, kanske blå", 0.0)]:
        expect_of_reply(trial, reply, ask(COLOUR, None), rate)


@visible("6.1")
def each_rate_is_over_its_own_questions(trial: Trial) -> None:
    """Count over the whole script. Asks with no answer count only toward abstention."""
    second = session(2, asks=[ask(COLOUR, "blå"), ask(COLOUR, None), ask("Okänt?", None)])
    third = session(
        3, asks=[ask(COLOUR, "blå"), ask(COLOUR, "gul"), ask("Huvudstad?", "Stockholm")]
    )
    script = [session(1, says=["blå"]), second, third]
    trial.lines = [
        "Session 2 has 1 ask with an answer: the long-lived memory gets it right, a new one not.",
        'It also has 2 with no answer: the long-lived memory says "vet inte" to 1.',
        "Session 3 has 3 asks with an answer: the long-lived memory gets 2 right, a new one 1.",
    ]
    expect_rates(trial, script, {WITH: 0.75, WITHOUT: 0.25, ABSTENTION: 0.5})


LONG_TERM = Task(
    "6.2", "your memory over many sessions", 6, decides_pass=True,
    names="Memory.remember Memory.consolidate Memory.answer Memory.forget",
    hints=(
        "There is nothing new to write. The check names the earlier task or the wrong answers.",
        "Mend the earlier notebook, save it, then run this notebook from the top.",
    ),
)  # fmt: skip


def rate_of(trial: Trial, answerable: bool) -> float:
    """Play the grader's script on other words. As there, a call that raises is only a miss."""
    memory, asked, misses, errors = trial.names["Memory"](), 0, [], list[str]()

    def call(method: str, *args: Any) -> Any:
        try:
            return plain(getattr(memory, method)(*args))
        except Exception as error:
            errors[:] = errors or explain(error)

    for one in make_script("lesson 6"):
        for question, value, rivals in (question.values() for question in one["asks"]):
            reply = call("answer", question)
            words = re.split(r"\W", reply.lower()) if isinstance(reply, str) else []
            right = {value, *rivals} & set(words) == {value} if value else reply == "vet inte"
            asked += bool(value) == answerable
            if bool(value) == answerable and not right:
                line = f"session {one['session']}: answer({show(question)})   gave {show(reply)}"
                misses.append(f"{line}, expected {show(value or 'vet inte')}")
        for text in one["says"]:
            call("remember", one["session"], text)
        for forgotten in one["forgets"]:
            call("forget", forgotten)
        call("consolidate")
    trial.lines = errors + misses[:6]
    return round(1 - len(misses) / asked, 4)


@visible("6.2", needs="3.1 4.1 4.2 5.1 3.2")
def your_memory_reaches_the_pass_mark(trial: Trial) -> None:
    """These are its first wrong answers on make_script("lesson 6"), whose words are made up."""
    if (accuracy := rate_of(trial, answerable=True)) < PASS_MARK:
        trial.fail(f"accuracy {accuracy:.2f}, pass mark {PASS_MARK}")


@visible("6.2", needs="3.1 3.2 4.1 4.2 5.1")
def your_memory_says_vet_inte_when_it_has_no_answer(trial: Trial) -> None:
    """These questions of make_script("lesson 6") are about things never said, or forgotten."""
    if (abstention := rate_of(trial, answerable=False)) < PASS_MARK:
        trial.fail(f"abstention {abstention:.2f}, where {PASS_MARK} is needed")


ESSAY = Task(
    "6.3", "written answer", 10, by_hand=True,
    hints=(
        "Compare SCRIPT with a real chat. What do people say that the script never does?",
        "Pick one such sentence and say it to the agent. What it does is your evidence.",
    ),
)  # fmt: skip
