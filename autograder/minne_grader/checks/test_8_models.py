"""Lesson 8's hidden checks."""

from typing import Any

from minne import Memory
from minne.models import memory_prompt, run_tool_loop, vetted_facts
from minne_grader.checks.generating import any_case, generated, rounds, sentence
from minne_lab.checking.memory_spy import MemorySpy
from minne_lab.checking.trial import Trial
from minne_lab.models import Replayed, Scripted, entries_in, proposing
from minne_lab.steps import models as lesson


def count_lines(text: str) -> int:
    """The same for every right way to write a line."""
    return len(text.splitlines())


@generated("8.1", "the prompt is right for any facts, episodes and budget")
def test_many_prompts(student: Trial) -> None:
    """A text may be empty or have line breaks, and an id may be 0."""
    rng, words = student.rng, student.word.many(6)
    for steps in rounds(student, 1, 2, 4, 8, 8, 20):
        ids = rng.sample(range(30), len(steps))
        said = [lesson.episode(id, sentence(rng, rng.sample(words, id % 3))) for id in ids]
        facts = {
            key: lesson.fact(rng.choice(words), rng.choice(ids), replaces=rng.sample(ids, 1))
            for key in rng.sample(["name", "city", "likes:tea"], rng.randint(1, 3))
        }
        budget = rng.randint(1, len(steps) + 3)
        wanted = entries_in(memory_prompt(facts, said, budget, count_lines)) or []
        fields = ("episode", "session", "key", "value", "text")
        columns = {field: [entry.get(field) for entry in wanted] for field in fields}
        got = lesson.prompt_for(student, facts, said, budget, count_lines)
        lesson.expect_lines(student, got, **columns)


@generated("8.2", "the facts are right for any run of proposals")
def test_many_proposals(student: Trial) -> None:
    """Each proposal is judged by itself, against its own episode."""
    rng, words = student.rng, student.word.many(4)
    for steps in rounds(student, 2, 3, 5, 20):
        replies: dict[str, Any] = {}
        for step in steps:
            keys = rng.sample(["city", "job", "likes", "colour of the day"], 2)
            pairs = [(key, any_case(rng, rng.choice(words))) for key in keys]
            replies[f"{sentence(rng, rng.sample(words, 2))} {step}"] = proposing(*pairs)
        said = [lesson.episode(id, text) for id, text in enumerate(replies, 1)]
        wanted, got = vetted_facts(said, Replayed(replies)), lesson.facts_from(student, replies)
        lesson.expect_values(student, got, {key: one["value"] for key, one in wanted.items()})
        for key, one in wanted.items():
            lesson.expect_source(student, got, key, one["episode"], *one["replaces"])


@generated("8.3", "the loop is right for any run of replies", after="3.1 3.2 8.1")
def test_many_tool_calls(student: Trial) -> None:
    """Every reply takes one turn, and only a good call changes the memory."""
    rng, words = student.rng, student.word.many(3)
    for steps in rounds(student, 1, 2, 3, 5, 7, 7):
        calls = [
            {"tool": rng.choice(["search", "remember", "remember", words[0]]), name: argument}
            for name in rng.choices(["text", "text", "query"], k=len(steps))
            for argument in [rng.choice([*words, f" {words[0]}!", None])]
        ]
        own, right, turns = MemorySpy(student), Memory(), rng.randint(1, len(steps) + 2)
        wanted = run_tool_loop(Scripted(*calls, words[1]), right, 5, "", turns)
        student.expect(lesson.loop(own, Scripted(*calls, words[1]), turns), wanted)
        own.expect_kept("text", [episode["text"] for episode in right.episodes])
