"""Lesson 6's hidden checks."""

from minne import evaluate
from minne_grader.checks.generating import SESSIONS, any_case, generated, rounds
from minne_lab.checking.trial import Trial
from minne_lab.made_up import make_script
from minne_lab.scripts import ask, session
from minne_lab.steps.evaluation import HEARD, Echo, Play, Script, expect_rate, rates_for, reply


def any_script(trial: Trial, length: int) -> Script:
    rng, (one, other, third) = trial.rng, trial.word.many(3)
    values = [one, other.title(), f"{one} {third}", f"{other}å", "0", "10"]
    numbers, script = rng.sample(SESSIONS, length), []
    for at, number in enumerate(numbers):
        asks = []
        for _ in range(rng.randint(0, 4)):
            expected, *wrong = rng.sample(values, rng.randint(1, 3))
            said = any_case(rng, " ".join(rng.sample([expected, expected, *values], 2)))
            kinds = [reply(said, expected, *wrong), ask(HEARD, expected, *wrong), ask(HEARD, None)]
            asks.append(rng.choice(kinds))
        forgets = rng.sample(numbers[: at + 1], rng.choice([0, 0, 1]))
        script.append(session(number, asks, rng.sample(values, rng.randint(0, 2)), forgets))
    return script


@generated("6.1", "all three rates are right on generated scripts", after="3.2")
def test_many_scripts(student: Trial) -> None:
    """A session may have any number, and may ask, say or forget nothing."""
    for steps in rounds(student, 2, 4, 6, 6):
        script = any_script(student, len(steps))
        rates = rates_for(student, script)
        for name, rate in evaluate(Echo, script).items():  # type: ignore[arg-type]
            expect_rate(student, rates, name, rate)


@generated("6.2", "your memory does as well whatever its sessions' numbers", "3.1 3.2 4.1 4.2 5.1")
def test_pass_mark_on_other_sessions(student: Trial) -> None:
    """Only the ids say what is newer."""
    script = make_script(student.word())
    number = {one["session"]: 7000 - 1000 * one["session"] for one in script}
    for one in script:
        one.update(session=number[one["session"]], forgets=[number[n] for n in one["forgets"]])
    play = Play(student, script)
    for answerable in (True, False):
        play.expect_mark(student, answerable)
