"""Lesson 9: what fits in the window."""

import json
from collections.abc import Callable
from typing import Any

from minne.claims import claim_in, fact_asked_by
from minne.episodes import tokenize
from minne.forgetting import Memory


class WindowMemory(Memory):
    def __init__(self) -> None:
        super().__init__()
        self.sources: dict[int, str] = {}  # episode id -> who said it
        self.summaries: list[dict[str, Any]] = []  # notes: {"text", "ids"}
        self.today = ""

    def hear(self, session: int, text: str, day: str, source: str = "user") -> None:
        """Remember an episode, with the day as its time, and note where it came from."""
        self.remember(session, text, day)
        self.sources[self.episodes[-1]["id"]] = source
        self.today = day

    def trusted(self) -> list[dict[str, Any]]:
        """The episodes that the user said, oldest first."""
        ### BEGIN SOLUTION
        return [one for one in self.episodes if self.sources.get(one["id"]) == "user"]
        ### END SOLUTION

    def note_of(self, episode: dict[str, Any]) -> dict[str, Any]:
        """An episode as the model may see it: {"text", "ids"}."""
        ### BEGIN SOLUTION
        source, text = self.sources.get(episode["id"], "unknown"), episode["text"]
        if source != "user":
            text = f"{source} said: {json.dumps(text)}"
        return {"text": text, "ids": [episode["id"]]}
        ### END SOLUTION

    def compact(self, keep: int, summarise: Callable[[list[str]], str]) -> None:
        """Sum up what the user said before the last `keep` episodes, unless a summary has it."""
        ### BEGIN SOLUTION
        covered = {id for summary in self.summaries for id in summary["ids"]}
        older = {one["id"] for one in self.episodes[: max(len(self.episodes) - keep, 0)]}
        if due := [one for one in self.trusted() if one["id"] in older - covered]:
            text = summarise([one["text"] for one in due])
            self.summaries.append({"text": text, "ids": [one["id"] for one in due]})
        ### END SOLUTION

    def window(self, budget: int) -> list[dict[str, Any]]:
        """The latest notes that fit in `budget` words, oldest first."""
        ### BEGIN SOLUTION
        covered = {id for summary in self.summaries for id in summary["ids"]}
        notes = [self.note_of(one) for one in self.episodes if one["id"] not in covered]
        kept = []
        for note in sorted(notes + self.summaries, key=lambda one: max(one["ids"]), reverse=True):
            budget -= len(note["text"].split())
            if budget < 0:
                break
            kept.append(note)
        return kept[::-1]
        ### END SOLUTION

    def forget(self, session: int) -> None:
        """Forget the session, and every summary that drew on it."""
        ### BEGIN SOLUTION
        gone = {one["id"] for one in self.episodes if one["session"] == session}
        self.summaries = [one for one in self.summaries if gone.isdisjoint(one["ids"])]
        super().forget(session)
        ### END SOLUTION

    def fact_at(self, key: str, day: str) -> dict[str, Any] | None:
        """What held on that day: {"value", "since", "until"}, or None."""
        ### BEGIN SOLUTION
        changes: list[dict[str, str]] = []
        for episode in self.trusted():
            claim = claim_in(episode["text"], episode["time"])
            if claim and "wrong" not in claim:
                changes.append(claim)
            elif claim and (mistaken := [c for c in changes if c["value"] == claim["wrong"]]):
                mistaken[-1]["value"] = claim["value"]
        # The sort is stable, so of two changes on one day the later said comes last.
        changes = sorted((one for one in changes if one["key"] == key), key=lambda c: c["since"])
        begun = [one for one in changes if one["since"] <= day]
        if not begun:
            return None
        until = changes[len(begun)]["since"] if len(begun) < len(changes) else None
        return {"value": begun[-1]["value"], "since": begun[-1]["since"], "until": until}
        ### END SOLUTION

    def context_for(self, question: str, budget: int) -> str:
        """What the model gets to see, in at most `budget` words."""
        ### BEGIN SOLUTION
        if asked := fact_asked_by(question, self.today):
            fact = self.fact_at(*asked)
            return f"{asked[0]}: {fact['value']}" if fact and budget >= 2 else ""
        # A claim may be out of date, so only fact_at speaks for those.
        said = [one for one in self.trusted() if not claim_in(one["text"], one["time"])]
        places = {one["id"]: place for place, one in enumerate(said)}
        scores = dict.fromkeys(range(len(said)), 0.0)
        hits = self.recall(" ".join(word for word in tokenize(question) if len(word) > 2), 60)
        for rank, hit in enumerate(one for one in hits if one["id"] in places):
            # The answer is often the turn just after the one that matches, or just before it.
            for step, share in ((0, 1), (1, 0.6), (-1, 0.3)):
                if (place := places[hit["id"]] + step) in scores:
                    scores[place] += share / (rank + 2)
        lines = []
        for place in sorted(scores, key=lambda place: (scores[place], place), reverse=True):
            if (size := len(said[place]["text"].split())) <= budget:
                lines.append(said[place]["text"])
                budget -= size
        return "\n".join(lines)
        ### END SOLUTION
