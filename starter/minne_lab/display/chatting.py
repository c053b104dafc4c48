"""A chat with the learner's agent, made of widgets. Nothing in it waits for input."""

import asyncio
from collections.abc import Callable, Mapping
from html import escape
from itertools import cycle
from typing import Any

from minne_lab.agent import ANSWERED, Agent, explained
from minne_lab.checking.plain_data import plain
from minne_lab.display import cards
from minne_lab.display.language import marked, with_quotes_marked
from minne_lab.translating import problem_in

WRAPPING = {"flex_flow": "row wrap"}
USERS = ("astrid", "blair")
PHRASES = {
    "Mitt namn är Astrid.": "My name is Astrid.",
    "Vad heter jag?": "What is my name?",
    "Jag bor i Malmö.": "I live in Malmö.",
    "Var bor jag?": "Where do I live?",
    "Jag bor i Kiruna.": "I live in Kiruna.",
    "Vad gillar jag?": "What do I like?",
    "Jag gillar kaffe.": "I like coffee.",
    "Vad är min portkod?": "What is my door code?",
    "Min portkod är 4711.": "My door code is 4711.",
}
UNTAUGHT = {
    "Jag har flyttat till Umeå.": "I have moved to Umeå.",
    "Jag gillar också te.": "I also like tea.",
    "Jag gillar inte kaffe längre.": "I no longer like coffee.",
    "Min portkod är hemlig.": "My door code is secret.",
    "Jag bor i Paris i sommar.": "I live in Paris this summer.",
    "Kalla mig Asta.": "Call me Asta.",
    "Jag är allergisk mot nötter.": "I am allergic to nuts.",
    "Vad kan jag inte äta?": "What can I not eat?",
    "Min syster bor i Lund.": "My sister lives in Lund.",
    "Var bor min syster?": "Where does my sister live?",
    "Bor jag i Malmö?": "Do I live in Malmö?",
    "Var bodde jag förut?": "Where did I live before?",
}
ASLEEP = (
    'If the chat below says "Loading widget" or does not answer, Python has restarted. '
    "To wake it, choose Run > Run All Cells."
)
WELCOME = "Tell the agent something, choose End session, then ask about it."


def chat(make_memory: Callable[[], Any], patterns: Mapping[str, str] | None = None) -> None:
    """Talk to an agent that has one `make_memory()` for each user.

    `patterns` gives it another language, as in {"I live in X": "Jag bor i X"}.
    """
    if problem := problem_in(patterns or {}):
        print(problem)
        return
    if not cards.in_notebook():
        print("The chat needs a notebook. Elsewhere, use Agent(Memory).hear(user, message).")
        return
    from IPython.display import display

    try:
        box = Chat(Agent(make_memory, patterns=patterns)).box
    except ImportError:
        print("The chat needs a package. Run %pip install ipywidgets, and restart Jupyter.")
        return
    # A reopened notebook shows this line, and has lost the widget.
    cards.present(ASLEEP, _aside(ASLEEP))
    display(box)


class Chat:
    def __init__(self, agent: Agent) -> None:
        import ipywidgets as ui

        self.agent, self.users = agent, cycle(USERS)
        self.user = next(self.users)
        self.lines = [_aside(WELCOME)]
        agent.report = self._report

        def button(label: str, action: Callable[[], None], **style: str) -> Any:
            made = ui.Button(description=label, layout={"width": "auto"}, **style)
            made.on_click(lambda _: self._do(action))
            return made

        def phrase(swedish: str, english: str) -> Any:
            says = button(english, lambda: self._say(swedish))  # a button cannot name its language
            shown = ui.HTML(f'<span lang="sv">{escape(swedish)}</span>')
            return ui.HBox([says, shown], layout={"flex": "1 0 360px"})

        def phrases(pairs: Mapping[str, str]) -> Any:
            return ui.HBox([phrase(*pair) for pair in pairs.items()], layout=WRAPPING)

        self.log = ui.HTML(layout={"flex": "2 1 0", "min_width": "0"}).add_class("minne-chat-log")
        self.facts = ui.HTML(layout={"flex": "1 1 0", "min_width": "0"})
        self.facts.add_class("minne-chat-facts")
        language = "your language" if agent.patterns else "Swedish"
        self.entry = ui.Text(
            description="Message",
            placeholder=f"Say something in {language}",
            continuous_update=False,
            layout={"flex": "1"},
        )
        self.is_entered, self.announced = False, 1
        self.entry.on_msg(lambda *_: self._on_enter())
        self.entry.observe(lambda _: self._send_if_entered(), "value")
        self.session = ui.Dropdown(description="Which", layout={"width": "200px"})
        controls = [
            button("End session", lambda: agent.end_session(self.user)),
            button("Switch user", self._switch),
            ui.HBox([button("Forget session", self._forget), self.session]),
        ]
        rows = [
            ui.HBox([self.log, self.facts]),
            ui.HBox([self.entry, button("Send", self._send, button_style="primary")]),
            ui.HBox(controls, layout=WRAPPING),
        ]
        if not agent.patterns:
            heading = ui.HTML(cards.bold("Phrases that no lesson taught"))
            rows += [phrases(PHRASES), heading, phrases(UNTAUGHT)]
        self.box = ui.VBox(rows, layout={"max_width": "740px"}).add_class("minne-chat")
        self._draw()

    def _do(self, action: Callable[[], None]) -> None:
        action()
        self._draw()

    def _on_enter(self) -> None:
        """The text comes just after Enter, unless leaving the box has brought it already."""
        self.is_entered = True
        asyncio.get_event_loop().call_later(0.7, self._send_if_entered)

    def _send_if_entered(self) -> None:
        if self.is_entered:
            self.is_entered = False
            self._do(self._send)

    def _send(self) -> None:
        if message := self.entry.value.strip():
            self.entry.value = ""
            self._say(message)

    def _say(self, message: str) -> None:
        self.lines.append(_bubble(self.user, message, cards.BLUE, "right"))
        self.agent.hear(self.user, message)

    def _switch(self) -> None:
        self.user = next(self.users)
        self.lines.append(_aside(f"You are now {self.user}, who has a memory of their own."))

    def _forget(self) -> None:
        if self.session.value is None:
            self.lines.append(_aside(f"There is nothing of {self.user}'s to forget."))
        else:
            self.agent.forget(self.user, self.session.value)

    def _report(self, label: str, text: str) -> None:
        if label == "act" and text.startswith(ANSWERED):
            self.lines.append(_bubble("agent", text.removeprefix(ANSWERED), cards.GREEN, "left"))
        elif label in ("note", "stopped"):
            self.lines.append(cards.row(cards.card(cards.AMBER, escape(text))))
        elif label in ("observe", "read") or text.startswith("--- "):
            self.lines.append(_aside(text.removeprefix("--- ")))

    def _draw(self) -> None:
        facts, held = [], []
        with explained(lambda _, problem: facts.append(cards.prose(problem))):
            held = self.agent.sessions_held(self.user)
            for key, fact in plain(self.agent.memory_of(self.user).facts).items():
                facts.append(cards.row(marked(cards.bold(f"{key} = {fact['value']}"))))
                facts.append(_aside(f"from session {fact['session']}"))
        self.session.options = [(f"session {number}", number) for number in held]
        self.session.value = held[-1] if held else None
        heading = f"{self.user} is in session {self.agent.sessions.get(self.user, 1)}. Facts:"
        panel = cards.card(cards.GREEN, cards.prose(heading), *facts or [_aside("none yet")])
        self.facts.value = _pane("Facts", panel, "column")
        # A reversed column stays scrolled to its newest line.
        old, new = "".join(self.lines[: self.announced]), "".join(self.lines[self.announced :])
        log = f'<div>{old}<div role="alert">{new}</div></div>'
        self.log.value, self.announced = _pane("Chat", log, "column-reverse"), len(self.lines)


def _pane(name: str, html: str, direction: str) -> str:
    style = f"height:320px;overflow:auto;display:flex;flex-direction:{direction};line-height:1.4"
    region = f'role="group" aria-label="{name}" tabindex="0"'
    return f'<div {region} style="{style};overflow-wrap:anywhere;padding:0 4px">{html}</div>'


def _bubble(who: str, text: str, colour: str, side: str) -> str:
    style = f"display:inline-block;background:rgba({colour},0.2);border-radius:9px;padding:4px 10px"
    said = marked(escape(text)) + " (I don't know)" * (text == '"vet inte"')
    said = f'<span style="{style};font-size:14px">{cards.bold(who)} {said}</span>'
    return f'<div style="text-align:{side};margin-top:8px">{said}</div>'


def _aside(text: str) -> str:
    return f'<div style="font-style:italic;margin:2px 0">{with_quotes_marked(escape(text))}</div>'
