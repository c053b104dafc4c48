"""Lesson 6's hidden checks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from minne import evaluate
from minne_grader.checks.generating import generated
from minne_grader.checks.referees import MemoryReferee
from minne_grader.checks.runs import (
    Call,
    Demand,
    Referee,
    Seen,
    call,
    compare,
    expect_calls,
    function,
    with_less,
)
from minne_grader.checks.shrinking import without_some
from minne_grader.checks.values import SESSIONS, Values
from minne_lab.checking.transcript import Mismatch
from minne_lab.checking.trial import Trial
from minne_lab.made_up import make_script
from minne_lab.scripts import ask, session
from minne_lab.steps.evaluation import ECHO, HEARD, Echo, Play, Script, calls_in, judge_rate, reply


class ScriptReferee(Referee):
    @classmethod
    def simpler(cls, one: Call) -> Iterable[Call]:
        yield from with_less(one, 1)
        _, script = one.args or ()
        for place, own in enumerate(script):
            for part in ("asks", "says", "forgets"):
                for less in [[], *without_some(own[part])] if own[part] else []:
                    changed = [*script[:place], own | {part: less}, *script[place + 1 :]]
                    yield replace(one, args=(ECHO, changed))

    def evaluate(self, _: Any, script: Script) -> Demand:
        rates = evaluate(Echo, script)  # type: ignore[arg-type]

        def demand(got: Any, seen: Seen) -> None:
            for name, rate in rates.items():
                judge_rate(got, name, rate)

        return demand


def phrases(values: Values) -> list[str]:
    """Ones that a judge gets the same verdict on, whether it uses `tokenize` or a pattern."""
    one, other, third = values.new_word.many(3)
    families = [
        [one, other, f"{one} {other}", f"{other} {one}", f"{one} {one}", f"{one} {other} {third}"],
        [one, f"{one}å", f"ö{one}", one + other, f"{one}ä", other.title()],
        ["0", "10", "1", "x", "3.14", "3x14", f"{one}-{other}", "vet inte", "inte"],
    ]
    return values.in_turn(families)


def any_ask(values: Values, known: list[str]) -> dict[str, Any]:
    expected, *wrong = values.rng.sample(known, values.pick([1, 1, 2, 3]))
    # A word stands between them, since "New, York" may or may not hold "New York".
    parts = [values.sentence([one]) for one in values.some([expected, expected, *known], 0, 3)]
    said = " och ".join(parts)
    near = ["vet inte", "vet inte", "inte", "vet inte.", "jag vet inte", ""]
    kinds = [reply(said, expected, *wrong)] * 3 + [ask(HEARD, expected, *wrong)] * 2
    return values.pick([*kinds, ask(HEARD, None), reply(values.pick(near), None)])


def scripts(values: Values) -> Iterator[Call]:
    known = phrases(values)
    for length in (0, 1, 2, 3, 4, 5, 7):
        numbers, script = values.rng.sample(SESSIONS, length), []
        for number in numbers:
            asks = [any_ask(values, known) for _ in range(values.pick([0, 1, 2, 3, 6]))]
            forgets = values.some([*numbers, 99], 1, 3) if values.chance(0.4) else []
            script.append(session(number, asks, values.some(known, 0, 3), forgets))
        yield function("evaluate", ECHO, script)


@generated("6.1", "all three rates are right on generated scripts", after="3.2")
def test_many_scripts(student: Trial) -> None:
    """A session may have any number, and may ask, say or forget nothing."""
    compare(student, ScriptReferee, scripts, runs=6)


@generated("6.2", "your memory does as well whatever its sessions' numbers", "3.1 3.2 4.1 4.2 5.1")
def test_pass_mark_on_other_sessions(student: Trial) -> None:
    """Only the ids say what is newer."""
    script = make_script(student.word())
    number = {one["session"]: 7000 - 1000 * one["session"] for one in script}
    for one in script:
        one.update(session=number[one["session"]], forgets=[number[n] for n in one["forgets"]])
    play = Play(student, script)
    try:
        for answerable in (True, False):
            play.expect_mark(student, answerable)
    except Mismatch:
        told = list(student.entries)
        expect_calls(student, MemoryReferee, [call(name, *a) for name, a in calls_in(script)])
        student.entries = told  # no single answer breaks a rule, so the misses must do
        raise
