"""Given: what the index misses. It cannot split Chinese or Thai, and repeats can fill its top."""

import re
import unicodedata
from typing import Any

# Thai, Lao, Myanmar, Khmer, Chinese, Japanese and Korean, where a space ends no word or stem
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af"
# What the index or `tokenize` would cut wrongly: İ, and scripts beyond Latin, Greek and Cyrillic
UNINDEXED = re.compile("[\u0130\u0530-\u1dff\u3040-\ud7af]")


class WideSearch:
    def search_widely(self, query: str, k: int = 10) -> list[dict[str, Any]]:
        """Your search, with the episodes that the index cannot split, and with repeats last."""
        repeats = len(self.episodes) - len({episode["text"] for episode in self.episodes})
        found = read_through(self.episodes, query) + self.search(indexed_part(query), k + repeats)
        return repeats_last(found)[:k]


def repeats_last(episodes: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Each episode once. A second one with the same text comes after all the others."""
    firsts: dict[str, dict[str, Any]] = {}
    repeats = {}
    for episode in episodes:
        first = firsts.setdefault(episode["text"], episode)
        if episode["id"] != first["id"]:
            repeats[episode["id"]] = episode
    return [*firsts.values(), *repeats.values()]


def indexed_part(query: str) -> str:
    """The query without the words that the index would cut wrongly."""
    if not UNINDEXED.search(query):
        return query
    terms = _terms(" ".join(_runs(query)))
    return " ".join(term for term in sorted(terms) if not UNINDEXED.search(term))


def read_through(episodes: list[dict[str, Any]], query: str) -> list[dict[str, Any]]:
    """The episodes that match the query where the index cannot see it, best first."""
    asked = _terms(" ".join(_runs(query)))
    matches = []
    for episode in episodes:
        text = str(episode["text"])
        if text.isascii() or not UNINDEXED.search(text):
            continue
        unseen = " ".join(run for run in _runs(text) if UNINDEXED.search(run))
        # One letter can be a whole word in Chinese.
        if shared := asked & (_terms(unseen) | set(re.findall(f"[{UNSPACED}]", unseen))):
            matches.append((len(shared), episode["id"], episode))
    return [episode for _, _, episode in sorted(matches, reverse=True)]


def _runs(text: str) -> list[str]:
    """What stands between spaces and punctuation. A letter keeps its accents and vowel signs."""
    signs = unicodedata.normalize("NFC", text)
    return "".join(s if unicodedata.category(s)[0] in "LMN" else " " for s in signs).split()


def _terms(text: str) -> set[str]:
    """Whole words in lower case. Where nothing parts the words, each two letters in a row."""
    text = text.replace("İ", "i").lower()
    terms = set(re.sub(f"[{UNSPACED}]+", " ", text).split())
    for run in re.findall(f"[{UNSPACED}]+", text):
        terms |= {run[at : at + 2] for at in range(max(len(run) - 1, 1))}
    return terms
