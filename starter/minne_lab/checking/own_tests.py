"""Judge a student's own test by what it raises on right and on broken variants."""

from collections.abc import Callable
from typing import Any

from minne_lab.checking.code import CodeError, Verdicts
from minne_lab.checking.transcript import Mismatch
from minne_lab.checking.trial import Trial
from minne_lab.checking.variants import Variants


def expect_passes(trial: Trial, variants: Variants) -> None:
    verdicts, was_used = _judged(trial, variants)
    for twist, what in variants.right.items():
        if error := verdicts[twist]:
            trial.note(f"{variants.test}, on {what}")
            trial.for_example(*variants.example(twist))
            if error.was_stopped or error.kind == "NotImplementedError":
                raise error
            trial.note("raised, though nothing is wrong with it:")
            raise Mismatch from error
    if not was_used:
        trial.fail(f"{variants.test} never called its argument. Get the object to test from that.")


def expect_catches(trial: Trial, variants: Variants, *twists: str) -> None:
    expect_passes(trial, variants)
    for twist in twists:
        if not _is_catch(error := _judged(trial, variants)[0][twist]):
            trial.note(f"{variants.test}, on {variants.broken[twist]}")
            trial.for_example(*variants.example(twist))
            raise error or trial.fail("raised nothing, so this bug would go unnoticed.")


def _judged(trial: Trial, variants: Variants) -> tuple[Verdicts, bool]:
    """The verdicts of the test's best round, and whether it ever asked for an object."""
    asked = []

    def watched(make: Callable[[], Any]) -> Callable[[], Any]:
        def factory() -> Any:
            asked.append(make)
            return make()

        return factory

    def worth(verdicts: Verdicts) -> int:
        if any(verdicts[twist] for twist in variants.right):
            return -1
        return sum(_is_catch(verdicts[twist]) for twist in variants.broken)

    if (key := f"{variants.test} {list(variants.broken)}") not in trial.shared:
        rounds = []
        for made in variants.rounds(trial.code.right_class(variants.wraps)):
            makers = {twist: watched(make) for twist, make in made.items()}
            rounds.append(trial.code.run_test(variants.test, makers))
            if worth(rounds[-1]) == len(variants.broken):
                break
        trial.shared[key] = max(rounds, key=worth), bool(asked)
    verdicts, was_used = trial.shared[key]
    return verdicts, was_used


def _is_catch(verdict: CodeError | None) -> bool:
    return verdict is not None and not verdict.was_stopped
