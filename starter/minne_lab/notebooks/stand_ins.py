"""What takes the place of the lab and of IPython while a saved lesson is run."""

import sys
from functools import cache
from importlib import import_module
from typing import Any

import minne_lab
from minne_lab.notebooks.loader import inherited_class


class Idle:
    """Stands in for the lab's checks and pictures. Whatever is asked, it idles."""

    def __init__(self, name: str = "") -> None:
        self._name = name

    def __call__(self, *args: Any, **named: Any) -> "Idle":
        return Idle()

    def __getattr__(self, name: str) -> "Idle":
        if name.startswith("_"):
            raise AttributeError(name)
        return Idle()


def for_the_lab() -> dict[str, Any]:
    idle = {name: Idle(name) for name in (*minne_lab.__all__, "pictures")}
    return idle | {"build_on": inherited_class}


def for_builtins() -> dict[str, Any]:
    return {"display": Idle(), "get_ipython": get_ipython}


def wake(namespace: dict[str, Any]) -> None:
    """Put the lab itself in the place of its stand-ins, for code that will go on being used."""
    for name, value in list(namespace.items()):
        if value is inherited_class:
            namespace[name] = minne_lab.build_on
        elif isinstance(value, Idle) and value._name == "pictures":
            namespace[name] = import_module("minne_lab.pictures")
        elif isinstance(value, Idle) and value._name:
            namespace[name] = getattr(minne_lab, value._name)
        elif isinstance(value, Idle):
            del namespace[name]


def get_ipython() -> Any:
    """IPython itself, on the names of the lesson that is running. It is never the learner's own."""
    notebook = sys.modules["__main__"]
    shell = _shell()
    sys.modules["__main__"] = shell.user_module = notebook
    shell.user_ns = vars(notebook)
    shell.user_ns.setdefault("_oh", {})
    shell.user_ns.setdefault("_dh", [])
    return shell


@cache
def _shell() -> Any:
    from IPython.core.interactiveshell import InteractiveShell  # slow, and seldom needed
    from IPython.core.profiledir import ProfileDir
    from traitlets.config import Config

    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell(config=config, ipython_dir=".", profile_dir=ProfileDir())
    vars(shell).update(system=Idle(), getoutput=lambda *_, **__: [])
    return shell
