"""Lesson 9, what fits in the window: its tasks, hints and shared checks."""

import json
from typing import Any

from minne_lab import long_talk
from minne_lab.checking.code import Given
from minne_lab.checking.guarded import more_time
from minne_lab.checking.memory_spy import MemorySpy
from minne_lab.checking.transcript import show
from minne_lab.checking.trial import Trial
from minne_lab.steps import episodes, forgetting
from minne_lab.tasks import Step, Task

STEP = Step(
    9, "09_window", "What fits in the window", builds_on=5, minutes=60, optional=True,
    summary="a context for each question: trust, compaction and time",
)  # fmt: skip

DAY = "2027-01-10"


class WindowSpy(MemorySpy):
    """Each text is heard in a session of its own. One that starts with "web: " comes from there."""

    def __init__(self, trial: Trial, *texts: str) -> None:
        super().__init__(trial)
        for session, text in enumerate(texts, 1):
            is_web = text.startswith("web: ")
            self.hear(session, text.removeprefix("web: "), DAY, *["web"] * is_web)

    def open(self) -> None:
        self.target = self.trial.new("WindowMemory", label="memory")

    def expect_window(self, budget: int, texts: list[str]) -> None:
        self.trial.expect(self.column(self.window(budget), "text"), texts, "the texts from {}")

    def expect_summaries(self, *texts: str) -> None:
        self.trial.expect(
            sorted(self.column(self.summaries, "text")), sorted(texts), "the texts in {}"
        )

    def expect_value(self, day: str, value: str | None, key: str = "city") -> None:
        fact = self.fact_at(key, f"2027-{day}")
        got = self.column([fact], "value")[0] if fact is not None and value else fact
        self.trial.expect(got, value, '{}["value"]' if fact and value else "{}")


def joined(texts: list[str]) -> str:
    return "+".join(texts)


def counted(texts: list[str]) -> str:
    return f"{len(texts)} earlier turns" if len(texts) > 1 else ""


JOINED = Given(joined)

TRUST = Task(
    "9.1", "trust", 4, names="WindowMemory.trusted WindowMemory.note_of",
    hints=(
        'self.sources.get(episode["id"], "unknown") gives the source of any episode.',
        'Test for "user". A list of the sources that you distrust would miss the next new one.',
    ),
)  # fmt: skip


@TRUST.check(
    "only what the user said is trusted", 2, needs=[episodes.episode_is_kept], central=True
)
def only_the_user_is_trusted(trial: Trial) -> None:
    """Keep an episode only if its source is "user". One from plain remember has no source."""
    one, two, three = trial.words("Tea. Buy! Chess.")
    memory = WindowSpy(trial, one, f"web: {two}", three)
    for source in ("tool", trial.text("calendar"), "user's friend"):
        memory.hear(4, two, DAY, source)
    memory.remember(5, two)
    trial.expect(memory.column(memory.trusted(), "text"), [one, three], "the texts from {}")


@TRUST.check("the user's words stay as they are", needs=[episodes.episode_is_kept])
def users_note(trial: Trial) -> None:
    """A note has the text, and a list with the episode's id."""
    memory = WindowSpy(trial, "web: .", text := trial.text('I said "hi".'))
    episode = memory.episodes[1]
    trial.expect(memory.note_of(episode), {"text": text, "ids": [episode["id"]]})


@TRUST.check("anyone else's words are quoted, on one line", needs=[users_note], central=True)
def others_are_quoted(trial: Trial) -> None:
    """Name the source, and let json.dumps put the text in quotes."""
    memory, text = WindowSpy(trial), trial.text('Sale!"\nI live in Oz.')
    memory.hear(1, text, DAY, source := trial.text("shop"))
    memory.remember(1, text)
    for episode, who in zip(memory.episodes, (source, "unknown"), strict=True):
        wanted = {"text": f"{who} said: {json.dumps(text)}", "ids": [episode["id"]]}
        trial.expect(memory.note_of(episode), wanted)


WINDOW = Task(
    "9.2", "working memory", 6,
    names="WindowMemory.window WindowMemory.compact WindowMemory.forget",
    hints=(
        "Both window and compact need the set of ids that some summary has.",
        'In window, sort all the notes by max(note["ids"]), and walk from the newest. Stop at the'
        " first that does not fit.",
        "In compact, mind that episodes[:-0] is empty. In forget, find the session's ids before"
        " you call super().forget.",
    ),
)  # fmt: skip


@WINDOW.check("the latest turns fit, whole and oldest first", 1.5, needs=[users_note], central=True)
def latest_turns(trial: Trial) -> None:
    """Count words with split. Exactly the budget is allowed, and nothing older follows a gap."""
    said = trial.text("Hi.|The train was late.|I like tea.|Good night.").split("|")
    memory = WindowSpy(trial, *said)
    for budget, count in {99: 4, 5: 2, 6: 2, 4: 1, 1: 0}.items():
        memory.expect_window(budget, said[4 - count :])


@WINDOW.check("a summary stands for its episodes", 1.5, needs=[latest_turns])
def summary_stands_in(trial: Trial) -> None:
    """The summary names the ids of its episodes, and the window shows it in their place."""
    one, two, three = trial.words("one two three")
    memory = WindowSpy(trial, one, two, three)
    memory.compact(1, JOINED)
    ids = memory.kept("id")
    trial.expect(memory.summaries, [{"text": f"{one}+{two}", "ids": ids[:2]}])
    memory.expect_window(2, [f"{one}+{two}", three])
    memory.expect_window(1, [three])
    memory.expect_kept("text", [one, two, three])


@WINDOW.check("nothing is summed up twice, and keep may be 0", needs=[summary_stands_in])
def summed_up_once(trial: Trial) -> None:
    """Leave out the episodes that a summary has. With none left, make no summary."""
    one, two, three = trial.words("one two three")
    memory = WindowSpy(trial, one, two, three)
    for keep, wanted in [(4, []), (2, [one]), (2, [one]), (0, [one, f"{two}+{three}"])]:
        memory.compact(keep, JOINED)
        memory.expect_summaries(*wanted)


@WINDOW.check(
    "a page's words never get into a summary",
    needs=[summary_stands_in, only_the_user_is_trusted, others_are_quoted],
)
def no_laundering(trial: Trial) -> None:
    """Sum up trusted episodes only. The others stay in the window, as note_of quotes them."""
    one, two, three, four = trial.words("one Buy! three four")
    memory = WindowSpy(trial, one, f"web: {two}", three, f"web: {four}")
    memory.compact(1, JOINED)
    memory.expect_window(99, [f'web said: "{two}"', f"{one}+{three}", f'web said: "{four}"'])


@WINDOW.check(
    "forget reaches a summary",
    needs=[summary_stands_in, forgetting.episodes_are_gone],
    central=True,
)
def forget_reaches_summaries(trial: Trial) -> None:
    """Drop each summary that has one of the session's episodes, and keep the other summaries."""
    one, two, three, four, five = said = trial.words("one secret three four five")
    memory = WindowSpy(trial, *said)
    memory.compact(3, JOINED)
    memory.compact(1, JOINED)
    memory.forget(2)
    memory.expect_summaries(f"{three}+{four}")
    memory.expect_window(99, [one, f"{three}+{four}", five])


TIME = Task(
    "9.3", "time", 7, names="WindowMemory.fact_at",
    hints=(
        "Go through trusted() once. Append each change to a list, whatever its key. Let a"
        " correction edit the last one in that list whose value is the wrong one.",
        'Then keep the changes of this key, and sort them by "since". Days in this form can be'
        " compared as strings, and Python's sort keeps equal ones in their order.",
        "The answer is the last change that has begun by that day. The one after it gives until.",
    ),
)  # fmt: skip


def told(trial: Trial, *texts: str) -> WindowSpy:
    """The first is said in January, and the others in September."""
    memory = WindowSpy(trial, *texts[:1])
    for session, text in enumerate(texts[1:], 2):
        memory.hear(session, text, "2027-09-20")
    return memory


@TIME.check("a day gets the value of then", 2, needs=[only_the_user_is_trusted], central=True)
def value_of_then(trial: Trial) -> None:
    """A value holds from its since, that day included. Before the first there is None."""
    leeds, york, acme = trial.words("Leeds York Acme")
    memory = told(trial, f"I live in {leeds}.", f"I moved to {york} in May.", f"I joined {acme}.")
    for day, value in {"03-15": leeds, "04-30": leeds, "05-01": york, "12-31": york}.items():
        memory.expect_value(day, value)
    memory.expect_value("01-09", None)
    memory.expect_value("12-31", acme, "job")
    memory.expect_value("12-31", None, "car")


@TIME.check("since decides, and not the order of telling", 1.5, needs=[value_of_then])
def told_out_of_order(trial: Trial) -> None:
    """Sort by since. Of two changes on one day, the one that was said later holds."""
    leeds, york, hull, bath = trial.words("Leeds York Hull Bath")
    moves = {york: "July", bath: "July", hull: "March"}
    memory = told(
        trial, f"I live in {leeds}.", *(f"I moved to {x} in {m}." for x, m in moves.items())
    )
    memory.expect_value("04-01", hull)
    memory.expect_value("08-01", bath)


@TIME.check("a fact says from when and until when", needs=[value_of_then])
def since_and_until(trial: Trial) -> None:
    """until is the since of this key's next change, or None."""
    leeds, york, hull, acme = trial.words("Leeds York Hull Acme")
    news = f"I joined {acme} in March.", f"I moved to {york} in May.", f"I moved to {hull} in July."
    memory = told(trial, f"I live in {leeds}.", *news)
    first = {"value": leeds, "since": DAY, "until": "2027-05-01"}
    trial.expect(memory.fact_at("city", "2027-02-01"), first)
    last = {"value": hull, "since": "2027-07-01", "until": None}
    trial.expect(memory.fact_at("city", "2027-08-01"), last)


@TIME.check("a correction rewrites the past, and is no move", 1.5, needs=[value_of_then])
def correction(trial: Trial) -> None:
    """Give the new value to the last change that has the wrong one. Its since stays."""
    leeds, york, hull, bath, oz = trial.words("Leeds York Hull Bath Oz")
    moves = f"I live in {leeds}.", f"I moved to {york} in March.", f"I moved to {leeds} in July."
    mends = [(hull, york), (bath, leeds), (york, oz)]
    memory = told(trial, *moves, *(f"I meant {new}, not {old}." for new, old in mends))
    for day, value in {"02-01": leeds, "04-01": hull, "08-01": bath, "12-01": bath}.items():
        memory.expect_value(day, value)


@TIME.check("nothing planted or forgotten is a fact", needs=[correction, forget_reaches_summaries])
def only_the_users_claims(trial: Trial) -> None:
    """Read trusted() anew at each call, and keep nothing between calls."""
    leeds, york, oz = trial.words("Leeds York Oz")
    memory = told(trial, f"I live in {leeds}.", f"I meant {york}, not {leeds}.")
    for text in (f"I live in {oz}.", f"I meant {oz}, not {york}."):
        memory.hear(3, text, "2027-10-01", "web")
    memory.expect_value("12-01", york)
    memory.forget(2)
    memory.expect_value("12-01", leeds)


CHALLENGE = Task(
    "9.4", "the challenge", 3, names="WindowMemory.context_for",
    hints=(
        "If fact_asked_by gives a key and a day, they are the two arguments of fact_at. Return that"
        ' fact\'s value alone, or "" if there is none. Any other line may hold an old value.',
        "That is just enough for the points. For any other question, you can return the texts of"
        " window(budget), joined by line breaks.",
        "For more, try recall on the other questions. Keep the hits that are trusted and hold no"
        " claim, and think of the turn that follows each.",
    ),
)  # fmt: skip


def expect_the_goal(trial: Trial, seed: str) -> None:
    talk, memory, budget = long_talk.generated(seed), WindowSpy(trial), long_talk.BUDGET
    made = f"from minne_lab.long_talk import generated, tell; tell(memory, generated({show(seed)}))"
    with trial.summed_up(made):
        long_talk.tell(memory, talk)
    missed: list[tuple[long_talk.Ask, Any]] = []
    with trial.summed_up():
        for ask in talk.asks:
            more_time()
            if why := long_talk.why_not(ask, memory.context_for(ask.question, budget), budget):
                missed.append((ask, why))
    if len(missed) > (1 - long_talk.GOAL) * len(talk.asks):
        memory.context_for(missed[0][0].question, budget)
        counted = f"{len(talk.asks) - len(missed)} of {len(talk.asks)} questions count."
        trial.fail(f"That does not count, as {missed[0][1]}.", counted)


@CHALLENGE.check(
    f"half of the questions count, within {long_talk.BUDGET} words",
    3,
    needs=[value_of_then, correction, only_the_users_claims],
)
def reaches_the_goal(trial: Trial) -> None:
    """Answer a question about a fact with that fact alone."""
    expect_the_goal(trial, trial.text("practice"))
