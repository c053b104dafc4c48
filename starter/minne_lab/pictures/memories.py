"""The pictures of lessons 3 to 6."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

from minne_lab.pictures.canvas import LETTER, Canvas, Picture, drawing
from minne_lab.plain import plain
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
    canvas.text(20, y, f'recall("{query}", k={k})', "blue")
    for place, episode in enumerate(found + rest, 1):
        returned = place <= len(found)
        y += 44 if place == len(found) + 1 else 30
        if place == len(found) + 1:
            canvas.line(f"M20 {y - 27}H740", dashed=True)
        rank = f"place {place}" if returned else "left out"
        canvas.label(20, y, rank, "ink" if returned else "dim")
        canvas.label(90, y, f"id {episode['id']}")
        x, matched = 140.0, []
        for word in episode["text"].split():
            if x + len(word) * LETTER > 740:
                x, y = 140, y + 26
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
    for x, heading in [(20, "session"), (84, "episode"), (470, "fact")]:
        canvas.label(x, y, heading)
    for episode in plain(memory.episodes):
        y += 32
        row_of[episode["id"]] = y
        canvas.label(38, y, str(episode["session"]))
        canvas.chip(84, y, 306, episode["text"], "sky")
    at = 62
    for key, value, source in history:
        at, live = max(at + 32, row_of[source]), (key, value, source) in held
        link = f"M390 {row_of[source] - 5}C430 {row_of[source] - 5} 430 {at - 5} 470 {at - 5}"
        canvas.line(link, "green" if live else "dim", dashed=not live)
        canvas.box(470, at - 17, 270, "mint" * live)
        look = ("ink", "") if live else ("dim", "struck")
        canvas.text(478, at, f"{key} = {value}", *look, room=260)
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
    canvas, y = Canvas(f"What your forget does to session {session} (in yellow)"), 0
    keys = dict.fromkeys(key for _, held in stages.values() for key in held)
    for column, (stage, (episodes, held)) in enumerate(stages.items()):
        x, y, left = 20 + 244 * column, 62, {episode["id"]: episode for episode in episodes}
        canvas.label(x, y, stage, "ink")
        rows = [(left.get(one["id"]), one["text"], "sky") for one in stages["before"][0]]
        rows += [(held.get(k), f"{k} = {held.get(k, {}).get('value')}", "mint") for k in keys]
        for row, (entry, text, fill) in enumerate(rows):
            if row in (0, len(rows) - len(keys)):
                y += 28
                canvas.label(x, y, "facts" if row else "episodes")
            y += 28
            if entry is None:
                canvas.chip(x, y, 232, "gone")
            else:
                canvas.chip(x, y, 232, text, "gold" if entry["session"] == session else fill)
        canvas.words.append(f"{stage}: {'; '.join(text for entry, text, _ in rows if entry)}")
    return canvas.picture(y + 26)


@drawing
def accuracy(
    evaluate: Callable[..., Any], make_memory: MakeMemory, script: list[dict[str, Any]]
) -> Picture:
    """The learner's evaluate, run with the asks of one session at a time."""
    total = plain(evaluate(make_memory, deepcopy(script)))
    bars = {}
    for one in script:
        if any(ask["expected"] is not None for ask in one["asks"]):
            alone = [other if other is one else {**other, "asks": []} for other in script]
            bars[f"session {one['session']}"] = plain(evaluate(make_memory, deepcopy(alone)))
    bars["whole script"] = total
    canvas, floor, tall = Canvas("Accuracy by session, as your evaluate measures it"), 250, 160
    canvas.line(f"M20 {floor}H740")
    canvas.line(f"M20 {floor - PASS_MARK * tall}H740", "red", dashed=True)
    canvas.label(20, floor - PASS_MARK * tall - 7, f"pass mark {PASS_MARK}", "red")
    for side, (name, fill) in enumerate([("with", "blue"), ("without", "dim")]):
        canvas.box(20 + 130 * side, 48, 14, fill, height=14)
        canvas.label(40 + 130 * side, 60, f"{name} memory")
        for place, (title, rates) in enumerate(bars.items()):
            x, rate = 130 + place * 620 / len(bars) + 36 * side, rates[f"accuracy_{name}_memory"]
            height = max(2, min(rate, 1) * tall)
            canvas.box(x, floor - height, 32, fill, height)
            canvas.label(x + 2, floor - height - 6, f"{rate:.2f}", "ink")
            canvas.words.append(f"{title}, {name} memory: {rate:.2f}.")
            if not side:
                canvas.label(x, floor + 20, title)
    canvas.label(630, 60, f"abstention {total['abstention']:.2f}", "ink")
    canvas.words.append(f"Abstention: {total['abstention']:.2f}. The pass mark is {PASS_MARK}.")
    return canvas.picture(floor + 38)
