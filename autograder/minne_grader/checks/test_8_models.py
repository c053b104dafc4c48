"""Lesson 8's hidden checks."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from minne import Memory
from minne.models import memory_prompt, run_tool_loop, vetted_facts
from minne_grader.checks.generating import generated
from minne_grader.checks.runs import Call, Demand, Referee, Seen, compare, function, with_less
from minne_grader.checks.shrinking import expect_run, without_some
from minne_grader.checks.values import Values
from minne_lab.checking.code import Given
from minne_lab.checking.memory_spy import MemorySpy
from minne_lab.checking.transcript import Mismatch, show, shown_briefly
from minne_lab.checking.trial import Trial
from minne_lab.models import Replayed, Scripted, entries_in, proposing
from minne_lab.steps import models as lesson

FIELDS = ("episode", "session", "key", "value", "text")


class PromptReferee(Referee):
    @classmethod
    def simpler(cls, one: Call) -> Iterable[Call]:
        return [*with_less(one, 0), *with_less(one, 1)]

    def memory_prompt(self, facts: Any, episodes: Any, budget: int, count: Given) -> Demand:
        prompt = memory_prompt(facts, episodes, budget, count.made())
        wanted = _content(prompt)

        def demand(got: Any, seen: Seen) -> None:
            if _content(got) != wanted:
                raise Mismatch(got, shown_briefly(prompt))

        return demand


def _content(prompt: Any) -> Any:
    """A right line may have its keys in any order, and å may be escaped or not."""
    if (entries := entries_in(prompt)) is None:
        return prompt
    return [[repr(entry.get(field)) for field in FIELDS] for entry in entries]


def prompts(values: Values) -> Iterator[Call]:
    """Texts and values repeat, and a fact may come from an episode that is given too."""
    for count in (0, 1, 2, 3, 5, 8, 14, 30):
        ids = values.rng.sample(range(40), count)
        said = [
            lesson.episode(id, values.again("text", values.text()[:400]))
            | {"session": values.session()}
            for id in ids
        ]
        facts = {}
        for key in values.some(["name", "city", "job", "likes:tea", "likes:å", "allergy:x"], 0, 5):
            value = values.pick([values.word(), values.text()[:400], *(x["text"] for x in said)])
            more = {"replaces": values.some([*ids, 99], 0, 3)} if values.chance(0.6) else {}
            facts[key] = lesson.fact(str(value), values.pick([*ids, 0, 41]), **more)
        budget = values.pick([values.rng.randint(0, count + len(facts)), 99])
        yield function("memory_prompt", facts, said, budget, Given(lesson.count_lines))


def tight_prompts(values: Values) -> Iterator[Call]:
    """Any line may be the one that does not fit, a fact's too."""
    for _ in range(8):
        texts, ids = ["z" * size for size in (0, 1, 2, 5, 9)], values.rng.sample(range(6), 4)
        facts = {
            key: lesson.fact(values.pick(texts), values.pick(ids), replaces=values.some(ids, 0, 2))
            for key in values.some(["name", "city", "job"], 0, 3)
        }
        said = [lesson.episode(id, values.pick(texts)) for id in ids]
        budget = values.rng.randint(0, 12)
        yield function("memory_prompt", facts, said, budget, Given(lesson.count_zs))


@generated("8.1", "the prompt is right for any facts, episodes and budget")
def test_many_prompts(student: Trial) -> None:
    """A text may be empty, have line breaks or come twice, and an id may be 0."""
    compare(student, PromptReferee, prompts, runs=6)
    compare(student, PromptReferee, tight_prompts, runs=10)


def vetting(episodes: list[dict[str, Any]], replies: dict[str, Any]) -> Call:
    needed = {one["text"]: replies[one["text"]] for one in episodes}
    return function("vetted_facts", episodes, Given(Replayed, (needed,)))


class VettingReferee(Referee):
    @classmethod
    def simpler(cls, one: Call) -> Iterable[Call]:
        episodes, model = one.args or ()
        (replies,) = model.args
        yield from (vetting(less, replies) for less in without_some(episodes))
        for text, reply in replies.items():
            if isinstance(reply, list):
                yield from (vetting(episodes, replies | {text: x}) for x in without_some(reply))

    def vetted_facts(self, episodes: list[dict[str, Any]], model: Given) -> Demand:
        wanted = vetted_facts(episodes, model.made())
        values = {key: fact["value"].lower() for key, fact in wanted.items()}

        def demand(got: Any, seen: Seen) -> None:
            if (held := lesson.values_in(got)) != values:
                raise Mismatch(held, shown_briefly(values), "the values from {}, in lower case,")
            for key, fact in wanted.items():
                _expect_source(got[key], fact, key)

        return demand


def _expect_source(got: dict[str, Any], fact: dict[str, Any], key: str) -> None:
    for field in ("session", "episode", "time"):
        if got.get(field) != fact[field]:
            raise Mismatch(
                got.get(field), show(fact[field]), f"{{}}[{show(key)}].get({show(field)})"
            )
    # An episode that gave two values may or may not count as replacing itself.
    replaces = got.get("replaces") or []
    earlier = [id for id in replaces if id != fact["episode"]] if type(replaces) is list else [None]
    if sorted(earlier, key=str) != sorted(fact["replaces"], key=str):
        raise Mismatch(replaces, show(fact["replaces"]), f'{{}}[{show(key)}].get("replaces")')


def fenced(reply: Any) -> str:
    return f"```json\n{json.dumps(reply)}\n```"


def any_reply(values: Values, known: list[str], held: list[str]) -> Any:
    """A key with one value comes once: the lesson does not say what a passed-over one replaces."""
    keys = values.rng.sample(["city", "job", "name", "likes", "likes", "allergy"], 3)
    keys += values.some(["City", "likes:tea", "", "colour", "cit"], 0, 1)
    pairs = [(key, values.any_case(values.pick([*held, *held, *known]))) for key in keys]
    odd: list[Any] = [
        None,
        held[0],
        [],
        {"key": "city"},
        *proposing(("job", 7), ("name", " "), ({}, held[0])),
    ]
    proposals = [*proposing(*pairs), *values.some(odd, 0, 2)]
    values.rng.shuffle(proposals)
    return values.pick([*[proposals] * 6, [], "Sorry.", fenced(proposals)])


def proposals(values: Values) -> Iterator[Call]:
    """A text may come again, and a value may be part of a word before it stands alone."""
    one, other, third = values.new_word.many(3)
    families = [
        [one, other, third],
        [one, f"{one}ö", f"å{one}", f"{one}2", other],
        [f"{one}++", f"{one}.{other}", f"{one}x{other}", f"({one})", f"{one} {other}", one, "7"],
    ]
    known = values.in_turn(families)
    for count in (0, 1, 2, 3, 5, 8, 25):
        replies: dict[str, Any] = {}
        said = []
        for id in sorted(values.rng.sample(range(40), count)):
            held = values.some(known, 1, 3)
            text = values.again("text", values.sentence(held))
            replies.setdefault(text, any_reply(values, known, held))
            said.append(lesson.episode(id, text) | {"session": values.session()})
        yield vetting(said, replies)
    twice = proposing(("city", known[0]), ("city", known[-1]))
    text = f"{known[0]}, {known[-1]}"
    yield vetting([lesson.episode(1, text)], {text: twice})


@generated("8.2", "the facts are right for any run of proposals")
def test_many_proposals(student: Trial) -> None:
    """Each proposal is judged by itself, against its own episode, even one with an old text."""
    compare(student, VettingReferee, proposals, runs=12)


def any_tool_call(values: Values) -> Any:
    tool, name = values.pick([("search", "query"), ("remember", "text")])
    word = values.words[0]
    good = {"tool": tool, name: values.pick([word, word, f" {word.title()}!", "", f"{word} å"])}
    kinds = [good] * 4 + [good | {"session": 9, "k": 0}, fenced(good)]
    kinds += [good | {name: values.pick([None, 7, [word], True])}, {"tool": tool}]
    kinds += [good | {"tool": values.pick([tool.title(), "", "forget", "recall", None, 0])}]
    return values.pick(kinds)


@generated("8.3", "the loop is right for any run of replies", after="3.1 3.2 8.1")
def test_many_tool_calls(student: Trial) -> None:
    """Every reply takes one turn, even one that came before. Only a good call changes anything."""
    for number, count in enumerate([0, 1, 2, 3, 3, 4, 5, 7, 7, 12, 12] * 4):
        values = Values(student.rng, number)
        last = values.pick([values.word(), f" {values.word()}\n", "", "{}", '[{"tool": "search"}]'])
        turns, session = values.pick([0, 1, count, count + 1, count + 1, 20]), values.session()

        def play(calls: list[Any], rest: Any = (last, turns, session)) -> None:
            _expect_loop(student, calls, *rest)

        # They come from a few, so that a call is often made again after another one.
        word = values.words[0]
        few = [{"tool": "search", "query": word}, {"tool": "remember", "text": word}]
        few += [any_tool_call(values) for _ in range(values.in_turn([1, 3, 12]))]
        expect_run(student, values.some(few, count, count), play)


def _expect_loop(trial: Trial, calls: list[Any], last: str, turns: int, session: int) -> None:
    own, model = MemorySpy(trial), Scripted(*calls, last)
    right, right_model = Memory(), Scripted(*calls, last)
    wanted = run_tool_loop(right_model, right, session, "", turns)
    trial.expect(lesson.loop(own, model, turns, session=session), wanted)
    trial.expect(lesson.turns_of(trial, model), len(right_model.heard))
    for turn, sent in enumerate(right_model.heard[1:], 1):
        got = trial.look(f"model.heard[{turn}][-2:]", model.heard[turn][-2:])
        if [_gist(message) for message in got] != [_gist(message) for message in sent[-2:]]:
            raise Mismatch(got, shown_briefly(sent[-2:]))
        trial.expect(trial.look(f"len(model.heard[{turn}])", len(model.heard[turn])), len(sent))
    for field in ("text", "session"):
        own.expect_kept(field, [episode[field] for episode in right.episodes])


def _gist(message: Any) -> Any:
    """An error's words are free, and so is which of several matches a search shows."""
    if not isinstance(message, dict) or not isinstance(text := message.get("content"), str):
        return message
    if message.get("role") != "user":
        return message.get("role"), text
    if text.startswith("Error"):
        return "Error"
    return sum("text" in entry for entry in entries_in(text) or []) or text
