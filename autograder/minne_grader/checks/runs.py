"""Compare the student's code with the reference, on runs of calls that are drawn from the seed."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import groupby
from typing import Any, cast

from minne_grader.checks.shrinking import expect_run, without_some
from minne_grader.checks.values import Values
from minne_lab.checking.transcript import Mismatch, shown_briefly
from minne_lab.checking.trial import Planned, Remote, Trial, is_same

Seen = dict[Any, Any]  # what demands have noted of one object's results, such as its own ids
Demand = Callable[[Any, Seen], None]  # raises Mismatch if the lesson does not allow the result
ITSELF = object()  # as an argument: the student's object


@dataclass(frozen=True)
class Call:
    name: str
    args: tuple[Any, ...] | None = ()  # None reads an attribute
    is_function: bool = False
    on: str = ""  # a label for a second object, which has a referee of its own
    action: Callable[[Trial, Remote], Any] | None = None  # done in place of a call


def call(method: str, *args: Any) -> Call:
    return Call(method, args)


def function(name: str, *args: Any) -> Call:
    return Call(name, args, is_function=True)


def read(attribute: str) -> Call:
    return Call(attribute, None)


def action(do: Callable[[Trial, Remote], Any]) -> Call:
    """Something that is no single call, such as a restart. The referee knows it by its name."""
    return Call(do.__name__, action=do)


class Referee:
    """Follows a run on the reference, with one method for each name that the run uses.

    A method gets the call's arguments. It returns a demand, or None where any result will do.
    Shrinking drops calls, so it must be right whatever came before.
    """

    makes = ""  # the student's class. A run of functions alone needs none.

    @classmethod
    def make(cls, trial: Trial, label: str) -> Remote:
        return trial.new(cls.makes, label=label)

    @classmethod
    def simpler(cls, one: Call) -> Iterable[Call]:
        """Calls to try in its place in an example. The lesson must allow each of them."""
        return ()


def exactly(expected: Any, part: Callable[[Any], Any] | None = None, of: str = "{}") -> Demand:
    """The result, or that part of it which `of` names, is this. Floats may differ by rounding."""

    def demand(got: Any, seen: Seen) -> None:
        got = part(got) if part else got
        if not is_same(got, expected):
            raise Mismatch(got, shown_briefly(expected), of)

    return demand


def with_less(one: Call, place: int) -> Iterator[Call]:
    """The call with fewer words, items or keys in one argument."""
    args = one.args or ()
    whole = args[place]
    if isinstance(whole, str):
        smaller: Iterable[Any] = map(" ".join, without_some(whole.split(" ")))
    elif isinstance(whole, dict):
        smaller = map(dict, [*without_some(list(whole.items())), *([[]] if whole else [])])
    else:
        smaller = [*without_some(whole), *([[]] if whole else [])]
    for less in smaller:
        yield replace(one, args=(*args[:place], less, *args[place + 1 :]))


Draw = Callable[[Values], Iterable[Call]]


def compare(trial: Trial, referee: type[Referee], draw: Draw, runs: int = 1) -> None:
    """Fail the check, with the fewest calls that show why, if any run breaks a demand."""
    for number in range(runs):
        calls, demands = _planned(trial.seed, cast(Any, referee), draw, number)

        def play(some: list[Call], calls: list[Call] = calls, known: Any = demands) -> None:
            _play(trial, referee, some, known if some is calls else _demands(referee, some))

        expect_run(trial, calls, play, referee.simpler)


def expect_calls(trial: Trial, referee: type[Referee], calls: list[Call]) -> None:
    """The same for one run that is at hand."""
    expect_run(trial, calls, partial(_play_anew, trial, referee), referee.simpler)


def _play_anew(trial: Trial, referee: type[Referee], calls: list[Call]) -> None:
    _play(trial, referee, calls, _demands(referee, calls))


def drawn(seed: str, draw: Draw, number: int) -> list[Call]:
    return list(draw(Values(random.Random(f"{seed} {draw.__qualname__} {number}"), number)))


@lru_cache(maxsize=1000)
def _planned(
    seed: str, referee: type[Referee], draw: Draw, number: int
) -> tuple[list[Call], list[Demand | None]]:
    """A class has one seed, so the reference plays each run once for all hand-ins."""
    calls = drawn(seed, draw, number)
    return calls, _demands(referee, calls)


def _demands(referee: type[Referee], calls: list[Call]) -> list[Demand | None]:
    referees = {label: referee() for label in {one.on for one in calls}}
    return [getattr(referees[one.on], one.name)(*one.args or ()) for one in calls]


def _play(
    trial: Trial, referee: type[Referee], calls: list[Call], demands: list[Demand | None]
) -> None:
    labels = sorted({one.on for one in calls})
    objects = {label: referee.make(trial, label) for label in labels if referee.makes}
    seen: dict[str, Seen] = {label: {} for label in labels}
    try:
        for one, demand, got in zip(calls, demands, _results(trial, objects, calls), strict=True):
            if demand:
                demand(got, seen[one.on])
    finally:
        for made in objects.values():
            trial.drop(made)


def _results(trial: Trial, objects: dict[str, Remote], calls: list[Call]) -> Iterator[Any]:
    """All the calls between two actions cross to the sandbox as one message."""
    for do, stretch in groupby(calls, lambda one: one.action):
        if do:
            yield from (do(trial, objects[one.on]) for one in stretch)
        else:
            yield from trial.run([_for_trial(one, objects.get(one.on)) for one in stretch])


def _for_trial(one: Call, own: Remote | None) -> Planned:
    if one.is_function:
        return None, one.name, [own if arg is ITSELF else arg for arg in one.args or ()]
    return own, one.name, one.args
