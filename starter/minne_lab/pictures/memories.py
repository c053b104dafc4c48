"""The pictures of lessons 3 to 6."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

from minne_lab.checking.plain_data import plain
from minne_lab.pictures.canvas import LETTER, Canvas, Picture, drawing
from minne_lab.steps import PASS_MARK

MakeMemory = Callable[[], Any]
Said = Sequence[tuple[int, str]]  # (session, text)


def _having_heard(make_memory: MakeMemory, said: Said) -> Any:
    memory = make_memory()
    for session, text in said:
        memory.remember(session, text)
    return memory


@drawing
def ranking(make_memory: MakeMemory, texts: Sequence[str], query: str, k: int = 3) -> Picture:
    """The episodes in the order of recall. A word is marked if recall finds it on its own."""
    memory = _having_heard(make_memory, [(1, text) for text in texts])
    found = plain(memory.recall(query, k))
    ids = [episode["id"] for episode in found]
    rest = [episode for episode in plain(memory.episodes) if episode["id"] not in ids]
    canvas, y = Canvas("How your recall ranks the episodes"), 62
    canvas.text(16, y, f'recall("{query}", k={k})', "blue")
    for place, episode in enumerate(found + rest, 1):
        returned = place <= len(found)
        y += 44 if place == len(found) + 1 else 30
        if place == len(found) + 1:
            canvas.line(f"M16 {y - 27}H484", dashed=True)
        rank = f"place {place}" if returned else "left out"
        canvas.label(16, y, rank, "ink" if returned else "dim")
        canvas.label(76, y, f"id {episode['id']}")
        x, matched = 116.0, []
        for word in episode["text"].split():
            if x + len(word) * LETTER > 484:
                x, y = 116, y + 26
            if plain(_having_heard(make_memory, [(1, word)]).recall(query)):
                canvas.box(x - 3, y - 16, len(word) * LETTER + 6, "gold", height=22)
                matched.append(word)
            canvas.text(x, y, word, "ink" if returned or word in matched else "dim")
            x += (len(word) + 1) * LETTER
        canvas.words.append(f"{rank}: {episode['text']} (matched: {' '.join(matched) or 'none'})")
    return canvas.picture(y + 24)


@drawing
def facts(make_memory: MakeMemory, said: Said) -> Picture:
    """Every fact that was ever held, linked to its episode. Those that went are struck out."""
    memory = make_memory()
    history: dict[tuple[str, str, int], None] = {}
    held: list[tuple[str, str, int]] = []
    for session, text in said:
        memory.remember(session, text)
        memory.consolidate()
        held = [(key, fact["value"], fact["episode"]) for key, fact in plain(memory.facts).items()]
        history |= dict.fromkeys(held)
    canvas, y, row_of = Canvas("From episodes to your facts"), 62, {}
    for x, heading in [(16, "session"), (72, "episode"), (322, "fact")]:
        canvas.label(x, y, heading)
    for episode in plain(memory.episodes):
        y += 32
        row_of[episode["id"]] = y
        canvas.label(34, y, str(episode["session"]))
        canvas.chip(72, y, 220, episode["text"], "sky")
    at = 62
    for key, value, source in history:
        at, live = max(at + 32, row_of[source]), (key, value, source) in held
        link = f"M292 {row_of[source] - 5}C307 {row_of[source] - 5} 307 {at - 5} 322 {at - 5}"
        canvas.line(link, "green" if live else "dim", dashed=not live)
        canvas.box(322, at - 17, 164, "mint" * live)
        look = ("ink", "") if live else ("dim", "struck")
        canvas.text(330, at, f"{key} = {value}", *look, room=156)
        canvas.words.append(f"{key} = {value}, from episode {source}{'' if live else ', gone'}.")
    return canvas.picture(max(y, at) + 26)


@drawing
def forgetting(make_memory: MakeMemory, said: Said, session: int) -> Picture:
    """Episodes and facts before forget, straight after it, and after the next consolidate."""
    make_memory().forget(session)  # so that an unwritten forget is the first thing reported
    memory = _having_heard(make_memory, said)
    memory.consolidate()
    stages = {"before": plain([memory.episodes, memory.facts])}
    memory.forget(session)
    stages[f"after forget({session})"] = plain([memory.episodes, memory.facts])
    memory.consolidate()
    stages["after the next consolidate()"] = plain([memory.episodes, memory.facts])
    canvas, y = Canvas(f"What your forget does to session {session} (in yellow)"), 38
    keys = dict.fromkeys(key for _, held in stages.values() for key in held)
    for stage, (episodes, held) in stages.items():
        top, left = y + 30, {episode["id"]: episode for episode in episodes}
        canvas.line(f"M16 {top - 18}H484")
        canvas.label(16, top, f"episodes {stage}", "ink")
        canvas.label(280, top, "facts", "ink")
        told = [(left.get(one["id"]), one["text"]) for one in stages["before"][0]]
        known = [(held.get(k), f"{k} = {held.get(k, {}).get('value')}") for k in keys]
        for x, width, fill, rows in [(16, 252, "sky", told), (280, 204, "mint", known)]:
            for row, (entry, text) in enumerate(rows, 1):
                y = max(y, at := top + 27 * row)
                if entry is None:
                    canvas.chip(x, at, width, "gone")
                else:
                    canvas.chip(x, at, width, text, "gold" if entry["session"] == session else fill)
        y += 6
        canvas.words.append(f"{stage}: {'; '.join(text for entry, text in told + known if entry)}")
    return canvas.picture(y + 18)


@drawing
def accuracy(
    evaluate: Callable[..., Any], make_memory: MakeMemory, script: list[dict[str, Any]]
) -> Picture:
    """The learner's evaluate, run as the parts of their memory are switched on one by one."""

    def rates(*switched_off: str) -> Any:
        return plain(evaluate(lambda: _Reduced(make_memory(), switched_off), deepcopy(script)))

    whole = rates()
    bars = {
        "no memory": whole["accuracy_without_memory"],
        "episodes only": rates("consolidate", "forget")["accuracy_with_memory"],
        "with facts": rates("forget")["accuracy_with_memory"],
        "with forgetting": whole["accuracy_with_memory"],
    }
    canvas, left, full = Canvas("What each part of your memory is worth"), 124, 270
    canvas.line(f"M{left + PASS_MARK * full:g} 70V222", "red", dashed=True)
    canvas.label(left + PASS_MARK * full - 42, 62, f"pass mark {PASS_MARK}", "red")
    canvas.label(16, 62, "accuracy")
    before = None
    for place, (part, rate) in enumerate(bars.items()):
        y, gain = 98 + 36 * place, "" if before is None else f" ({rate - before:+.2f})"
        canvas.label(16, y, part, "ink")
        canvas.box(left, y - 17, max(2, min(rate, 1) * full), "blue")
        canvas.label(left + full + 8, y, f"{rate:.2f}{gain}", "ink")
        canvas.words.append(f"{part}: {rate:.2f}{gain}.")
        before = rate
    canvas.label(16, 244, f"Abstention with all the parts: {whole['abstention']:.2f}")
    canvas.words.append(f"Abstention: {whole['abstention']:.2f}. The pass mark is {PASS_MARK}.")
    return canvas.picture(262)


class _Reduced:
    """A memory with some methods switched off. Without facts it quotes its best episode."""

    def __init__(self, memory: Any, switched_off: Sequence[str]) -> None:
        self._memory, self._off = memory, switched_off

    def __getattr__(self, name: str) -> Any:
        return (lambda *_, **__: None) if name in self._off else getattr(self._memory, name)

    def answer(self, question: str) -> Any:
        if "consolidate" not in self._off:
            return self._memory.answer(question)
        found = plain(self._memory.recall(question, 1))
        return found[0]["text"] if found else "vet inte"
