"""What the lessons import: checks, hints, pictures and handing in."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from minne_lab.forgotten import explain_lost_names

if TYPE_CHECKING:
    from minne_lab.agent import Agent
    from minne_lab.checking.runner import check, try_out
    from minne_lab.display.chatting import chat
    from minne_lab.display.hints import hint
    from minne_lab.notebooks.exporting import export
    from minne_lab.notebooks.handin import hand_in, progress
    from minne_lab.notebooks.saved import build_on

__all__ = ["Agent", "build_on", "chat", "check", "export", "hand_in", "hint", "progress", "try_out"]

# Loaded on first use: the grader imports this package too, and needs none of them.
_MODULE_OF = {
    "Agent": "agent",
    "build_on": "notebooks.saved",
    "chat": "display.chatting",
    "check": "checking.runner",
    "export": "notebooks.exporting",
    "hand_in": "notebooks.handin",
    "hint": "display.hints",
    "progress": "notebooks.handin",
    "try_out": "checking.runner",
}


explain_lost_names()


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
