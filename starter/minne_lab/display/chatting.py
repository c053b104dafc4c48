"""A chat with the learner's agent, made of widgets. Nothing in it waits for input."""

from collections.abc import Callable
from html import escape
from itertools import cycle
from typing import Any

from minne_lab.agent import ANSWERED, Agent, explained
from minne_lab.checking.plain_data import plain
from minne_lab.display import cards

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
WELCOME = "Tell the agent something, choose End session, then ask about it."


def chat(make_memory: Callable[[], Any]) -> None:
    """Talk to an agent that has one `make_memory()` for each user."""
    if not cards.in_notebook():
        print("The chat needs a notebook. Elsewhere, use Agent(Memory).hear(user, message).")
        return
    from IPython.display import display

    try:
        display(Chat(Agent(make_memory)).box)
    except ImportError:
        print("The chat needs a package. Run %pip install ipywidgets, and restart Jupyter.")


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

        def phrase(swedish: str) -> Any:
            says = button(swedish, lambda: self._say(swedish))
            return ui.HBox([says, ui.Label(PHRASES[swedish])], layout={"flex": "1 0 310px"})

        self.log = ui.HTML(layout={"flex": "2 1 0", "min_width": "0"}).add_class("minne-chat-log")
        self.facts = ui.HTML(layout={"flex": "1 1 0", "min_width": "0"})
        self.facts.add_class("minne-chat-facts")
        # The text reaches Python on Enter, or on leaving the box, as a click on Send does.
        self.entry = ui.Text(
            placeholder="Say something in Swedish", continuous_update=False, layout={"flex": "1"}
        )
        self.entry.observe(lambda _: self._do(self._send), "value")
        self.session = ui.Dropdown(layout={"width": "105px"})
        controls = [
            button("End session", lambda: agent.end_session(self.user)),
            button("Switch user", self._switch),
            ui.HBox([button("Forget session", self._forget), self.session]),
        ]
        rows = [
            ui.HBox([self.log, self.facts]),
            ui.HBox([self.entry, button("Send", self._send, button_style="primary")]),
            ui.HBox(controls, layout={"flex_flow": "row wrap"}),
            ui.HBox(list(map(phrase, PHRASES)), layout={"flex_flow": "row wrap"}),
        ]
        self.box = ui.VBox(rows, layout={"max_width": "740px"}).add_class("minne-chat")
        self._draw()

    def _do(self, action: Callable[[], None]) -> None:
        action()
        self._draw()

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
        elif label == "observe" or text.startswith("--- "):
            self.lines.append(_aside(text.removeprefix("--- ")))

    def _draw(self) -> None:
        facts, held = [], []
        with explained(lambda _, problem: facts.append(cards.prose(problem))):
            held = self.agent.sessions_held(self.user)
            for key, fact in plain(self.agent.memory_of(self.user).facts).items():
                facts.append(cards.row(cards.bold(f"{key} = {fact['value']}")))
                facts.append(_aside(f"from session {fact['session']}"))
        self.session.options = [(f"session {number}", number) for number in held]
        self.session.value = held[-1] if held else None
        heading = f"{self.user} is in session {self.agent.sessions.get(self.user, 1)}. Facts:"
        panel = cards.card(cards.GREEN, cards.prose(heading), *facts or [_aside("none yet")])
        self.facts.value = _pane(panel, "column")
        # A reversed column stays scrolled to its newest line.
        self.log.value = _pane(f"<div>{''.join(self.lines)}</div>", "column-reverse")


def _pane(html: str, direction: str) -> str:
    style = f"height:320px;overflow:auto;display:flex;flex-direction:{direction};line-height:1.4"
    return f'<div style="{style};overflow-wrap:anywhere;padding:0 4px">{html}</div>'


def _bubble(who: str, text: str, colour: str, side: str) -> str:
    style = f"display:inline-block;background:rgba({colour},0.2);border-radius:9px;padding:4px 10px"
    said = f'<span style="{style};font-size:14px">{cards.bold(who)} {escape(text)}</span>'
    return f'<div style="text-align:{side};margin-top:8px">{said}</div>'


def _aside(text: str) -> str:
    return f'<div style="opacity:0.8;font-style:italic;margin:2px 0">{escape(text)}</div>'
