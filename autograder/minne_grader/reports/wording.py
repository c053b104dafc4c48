"""Failures in plain words, and students' text made harmless."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from minne_grader.engine.model import CheckResult, Result, Rules
from minne_lab.tasks import CENTRAL, pass_advice

VERDICTS = {True: "passed", False: "not passed", None: ""}


def in_words(points: float | None, most: float, passed: bool | None) -> str:
    mark = "no mark" if points is None else f"{points:g} of {most:g}"
    return ", ".join(filter(None, (mark, VERDICTS[passed])))


def printable(text: str) -> str:
    """One line, in which a terminal escape or a direction override shows as its code."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") else char
        for char in text
    )


def split_failures(
    failures: Sequence[CheckResult],
) -> tuple[list[CheckResult], dict[str, list[CheckResult]]]:
    """The failures that stand by themselves, and the others by what blocked them."""
    blocked = sorted((c for c in failures if c.blocked_by), key=lambda check: check.blocked_by)
    by_cause = {cause: list(group) for cause, group in groupby(blocked, lambda c: c.blocked_by)}
    return [check for check in failures if not check.blocked_by], by_cause


def failure_lines(failures: Sequence[CheckResult], with_calls: bool = False) -> list[str]:
    own, blocked = split_failures(failures)
    lines = []
    for check in own:
        lines += [f"{'not started' if check.not_started else 'failed'}: {check.title}"]
        lines += [f"    {call}" for call in check.calls if with_calls and not check.not_started]
        lines += [f"    {check.message}"] if check.message else []
        lines += [f"    {CENTRAL}"] if check.central and not check.not_started else []
        lines += [f"    {check.place}: {check.line}"] if check.place else []
    for cause, checks in blocked.items():
        lines += [f"blocked by {cause}:", *(f"    {check.title}" for check in checks)]
    return [printable(line) for line in lines]


def summary_lines(result: Result, rules: Rules) -> Iterator[str]:
    from minne_grader.engine.catalogue import MISTAKES

    yield from (f"Likely cause: {MISTAKES[name].cause}" for name in result.causes)
    yield from (f"Note: {text}" for text in (*result.doubts, *result.notes))
    yield from sandbox_lines(result.unconfined)
    yield f"Score: {result.score:g} / {rules.max_score:g}"
    if result.rates:
        accuracy, abstention = result.rates["accuracy_with_memory"], result.rates["abstention"]
        verdict = "passed" if result.passed else "not passed yet"
        yield f"Accuracy with memory {accuracy:.2f}, abstention {abstention:.2f}: {verdict}."
        yield from [pass_advice(result.shortfalls)] if result.shortfalls else []


def sandbox_lines(gaps: Sequence[str]) -> Iterator[str]:
    if gaps:
        yield f"Student code had time limits, but this was not confined: {'; '.join(gaps)}."
