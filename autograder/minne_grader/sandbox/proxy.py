"""The student's code as the checks see it: calls go out, plain data comes back."""

from collections.abc import Collection
from typing import Any, NoReturn

from minne_grader.limits import Limits
from minne_grader.sandbox.failures import NoAttribute, StudentError
from minne_grader.sandbox.lending import Lender
from minne_grader.sandbox.loading import Loader
from minne_grader.sandbox.patience import Patience
from minne_grader.sandbox.process import Stopped
from minne_lab.notebooks.loader import Program


class StudentCode:
    def __init__(
        self,
        program: Program,
        modules: dict[str, str],
        limits: Limits,
        patience: Patience | None = None,
    ) -> None:
        self.program, self.patience = program, patience or Patience(limits)
        self.loader = Loader(program, modules, self.patience)
        self.load_errors = self.loader.load_errors
        self.begin(min(program))

    def begin(self, step: int, new_process: bool = False) -> None:
        """Start from newly loaded code, which shares nothing with what ran before."""
        if new_process:
            self.close()
        self.step = self.loader.step = step
        self.loader.names, self.lender, self.transcript = None, Lender(), list[str]()

    def new(self, name: str, *args: Any) -> "Remote":
        """An instance of one of the student's classes."""
        self.loader.require(name)
        number, methods = self.ask(f"{name}()", ["new", name, *args])
        return Remote(self, number, name, methods)

    def new_dict(self, items: dict[str, Any], with_default: bool = False) -> "Remote":
        self.loader.load()
        return Remote(self, self.ask("dict", ["dict", items, with_default]), repr(items))

    def call(self, name: str, *args: Any) -> Any:
        """Call one of the student's functions. A callable argument becomes a factory of handles."""
        self.loader.require(name)
        return self.invoke(None, name, args, {})

    def restart(self) -> None:
        """Kill the student's process without warning. The next one finds the files that it left."""
        self.loader.close(keep_files=True)

    def files(self, prefix: str) -> dict[str, bytes]:
        """Restart, so that nothing can change them, and read the files whose names start so."""
        self.restart()
        return self.loader.used.files(prefix) if self.loader.used else {}

    def close(self) -> None:
        self.loader.close()

    def invoke(
        self, target: int | None, name: str, args: Any, kwargs: dict[str, Any], owner: str = ""
    ) -> Any:
        shown, packed = [], []
        for arg in args:
            shown.append("factory" if callable(arg) else repr(arg))
            is_theirs = isinstance(arg, Remote)
            packed.append({"$object": arg._number} if is_theirs else self.lender.pack(arg))
        for key, value in kwargs.items():
            shown.append(f"{key}={value!r}")
        self.transcript.append(f"{name}({', '.join(shown)})")
        result = self.ask(name, ["call", target, name, packed, kwargs], owner)
        if result is not None:
            self.transcript[-1] += f"  gave {result!r}"
        return result

    def ask(self, subject: str, message: list[Any], owner: str = "") -> Any:
        call = f"{owner}.{subject}" if owner else subject
        if self.patience.has_given_up_on(call, self.step):
            raise StudentError(f"{subject} {self.patience.stopped[call]}")
        try:
            outcome, value = self.loader.request(
                message, lambda: self.patience.for_call(call), self.lender.call_back
            )
        except Stopped as stop:
            raise StudentError(
                f"{subject} {self.patience.stop(call, self.step, str(stop))}"
            ) from None
        if outcome == "done":
            self.patience.returned.add((call, self.step))
            return value
        error = self.loader.sources.error(subject, value)
        if error.kind == "MemoryError":
            self.patience.stop(call, self.step, "used too much memory")
        if error.kind == "NameError":
            error = self.loader.load_error(value.get("name")) or error
        raise error


class Remote:
    """One of the student's objects. Call its methods and read its attributes as if it were here."""

    def __init__(
        self, code: StudentCode, number: int, label: str, methods: Collection[str] = ()
    ) -> None:
        self.code, self._number, self._label, self._methods = code, number, label, methods

    def __repr__(self) -> str:
        return self._label

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return Method(self, name) if name in self._methods else self.attribute(name)

    def attribute(self, name: str | None = None) -> Any:
        """A copy of an attribute's content, or of the whole object's."""
        try:
            is_method, value = self.code.ask(name or "the object", ["get", self._number, name])
        except StudentError as error:
            raise (
                NoAttribute(**vars(error)) if error.kind == "AttributeError" else error
            ) from None
        if is_method:
            return Method(self, str(name))
        self.code.transcript.append(f"{name or self._label}  was {value!r}")
        return value

    def reachable_text(self) -> str:
        return " ".join(self.code.ask("the object", ["reach", self._number]))


class Method:
    """It can only be called. A function would be true, and so pass a check that wants a value."""

    def __init__(self, owner: Remote, name: str) -> None:
        self.owner, self.name = owner, name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        owner = self.owner
        return owner.code.invoke(owner._number, self.name, args, kwargs, owner._label)

    def __bool__(self, *_: object) -> NoReturn:
        raise StudentError(f"{self.name} is a method, and not a value", failure="misshapen")

    __eq__ = __ne__ = __len__ = __iter__ = __contains__ = __bool__


def in_a_row(owner: Any, calls: list[tuple[str, list[Any]]]) -> None:
    """Call methods, by name and arguments. Sent together, they spare the processes many turns."""
    if isinstance(owner, Remote) and (process := owner.code.loader.process):
        are_plain = all(n in owner._methods and {*map(type, a)} <= {str, int} for n, a in calls)
        # Once a call has been stopped, it may be given up on, and must then not be sent.
        if calls and are_plain and not owner.code.patience.stopped:
            process.join_next(len(calls), ["calls", owner._number, calls])
    for name, args in calls:
        getattr(owner, name)(*args)
