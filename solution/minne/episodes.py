"""Lesson 3: episodic memory."""

import re
import unicodedata
from datetime import datetime, timezone
from typing import Any

from rank_bm25 import BM25Plus


def tokenize(text: str) -> list[str]:
    """The words of a text, in lower case and without punctuation."""
    ### BEGIN SOLUTION
    # NFC joins a letter and a separate accent into one character, which \w matches.
    return re.findall(r"\w+", unicodedata.normalize("NFC", text).lower())
    ### END SOLUTION


class Memory:
    def __init__(self) -> None:
        self.episodes: list[dict[str, Any]] = []  # {"id", "session", "text", "time"}
        self.facts: dict[str, dict[str, Any]] = {}  # key -> {"value", "session", "episode", "time"}
        self.next_id = 1

    def remember(self, session: int, text: str, time: str | None = None) -> None:
        """Keep what was said as a new episode."""
        ### BEGIN SOLUTION
        if time is None:
            time = datetime.now(timezone.utc).isoformat()
        self.episodes.append({"id": self.next_id, "session": session, "text": text, "time": time})
        self.next_id += 1
        ### END SOLUTION

    def recall(self, query: str, k: int = 3) -> list[dict[str, Any]]:
        """At most k episodes that share a word with the query, best first."""
        ### BEGIN SOLUTION
        wanted = tokenize(query)
        documents = [tokenize(episode["text"]) for episode in self.episodes]
        # A BM25 score cannot tell a match from a miss, so shared words decide that.
        matches = [i for i, words in enumerate(documents) if set(words) & set(wanted)]
        if not matches:
            return []
        scores = BM25Plus(documents).get_scores(wanted)
        matches.sort(key=lambda i: (scores[i], self.episodes[i]["id"]), reverse=True)
        return [self.episodes[i] for i in matches[:k]]
        ### END SOLUTION
