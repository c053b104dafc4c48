"""The student's code as the checks see it: calls go out, plain data comes back."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import product, starmap
from typing import Any

import minne
from minne_grader.sandbox.failures import NoAttribute, StudentError
from minne_grader.sandbox.launcher import Launcher
from minne_grader.sandbox.lending import Lender, part_on_a_reply
from minne_grader.sandbox.loading import Loader
from minne_grader.sandbox.patience import Patience
from minne_grader.sandbox.process import Stopped
from minne_lab.checking.code import Request, Verdicts
from minne_lab.checking.trial import Remote as Remote
from minne_lab.notebooks.loader import Program


class RunStopped(BaseException):
    """A run hit a limit, and no one call can be blamed. The check must be tried again."""


class StudentCode:
    is_away_from_utc = True  # every launcher sees to that

    def __init__(
        self,
        program: Program,
        files: dict[str, bytes],
        patience: Patience,
        starter: Launcher,
        seed: str = "",
        can_try_again: bool = False,  # whether the caller handles RunStopped
    ) -> None:
        self.program, self.patience, self.seed = program, patience, seed
        self.can_try_again = can_try_again
        self.loader = Loader(program, files, patience, starter)
        self.begin(min(program))

    @property
    def spent(self) -> float:
        return self.patience.spent

    def begin(self, step: int, afresh: bool = False) -> None:
        """As in a notebook, a step is loaded once, and its checks run one after the other.

        With `afresh`, it is loaded again for each case of the check.
        """
        if afresh or step != self.loader.step:
            self.loader.step, self.loader.names = step, None
        self.afresh, self.lender = afresh, Lender()

    def start_over(self) -> None:
        self.begin(self.loader.step, self.afresh)

    def do(self, subject: str, operation: str, *arguments: Any, owner: str = "") -> Any:
        if operation == "new" or (operation == "call" and arguments[0] is None):
            self.loader.require(subject)
        elif operation in ("new_dict", "passes"):
            self.loader.load()
        packed = [[*map(self.lender.pack, a)] if type(a) is list else a for a in arguments]
        subject += "()" * (operation == "new")
        call, step = _call_name(subject, owner), self.loader.step
        if self.patience.has_given_up_on(call, step):
            raise StudentError(f"{subject} {self.patience.stopped[call]}")
        try:
            outcome, value = self.loader.request(
                [operation, *packed], lambda: self.patience.for_call(call), self.lender.call_back
            )
        except Stopped as stop:
            self.patience.lost += self.loader.last_spent
            raise StudentError(f"{subject} {self.patience.stop(call, step, str(stop))}") from None
        if outcome == "done":
            self.patience.returned.add((call, step))
            return value
        raise self._error(subject, call, value, is_read=operation == "get")

    def run(self, requests: Sequence[Request]) -> Iterator[Any]:
        if len(requests) > 1 and self.can_try_again and self.patience.sends_runs:
            yield from self._run_as_one(requests)
            return
        for target, name, args, owner in requests:
            if args is None:
                yield self.do(name, "get", target, name)[1]
            else:
                yield self.do(name, "call", target, name, args, {}, owner=owner)

    def _run_as_one(self, requests: Sequence[Request]) -> Iterator[Any]:
        for name in dict.fromkeys(one.name for one in requests if one.target is None):
            self.loader.require(name)
        pack = self.lender.pack
        packed = [(to, name, args and [*map(pack, args)]) for to, name, args, _ in requests]
        try:
            _, reply = self.loader.request(
                ["run", packed], self.patience.for_run, self.lender.call_back
            )
        except Stopped:
            reply = None
        match reply:
            case [list(results), None] if len(results) == len(requests):
                report = None
            case [list(results), dict(report)] if len(results) < len(requests):
                pass
            case _:
                self.patience.sends_runs = False
                self.close()
                raise RunStopped
        for name, owner in {(one.name, one.owner) for one in requests[: len(results)]}:
            self.patience.returned.add((_call_name(name, owner), self.loader.step))
        yield from results
        if report is not None:
            _, name, args, owner = requests[len(results)]
            raise self._error(name, _call_name(name, owner), report, is_read=args is None)

    def _error(self, subject: str, call: str, report: Any, is_read: bool) -> StudentError:
        error = self.loader.sources.error(subject, report)
        if error.kind == "MemoryError":
            self.patience.stop(call, self.loader.step, "used too much memory")
        if error.kind == "NameError":
            error = self.loader.load_error(report.get("name")) or error
        if error.kind == "AttributeError" and is_read:
            error = NoAttribute(**asdict(error))
        return error

    def restart(self) -> None:
        self.loader.close(keep_files=True)

    def files(self, prefix: str) -> dict[str, bytes]:
        """Restart, so that nothing can change them, and read the files whose names start so."""
        self.restart()
        return self.loader.used.scratch.files(prefix) if self.loader.used else {}

    def right_class(self, name: str) -> Any:
        return getattr(minne, name)

    def run_test(self, test: str, variants: Mapping[str, Callable[[], Any]]) -> Verdicts:
        """Only behaviour tells the variants apart, and never a count of runs that the test keeps.

        They share a process. That stands if the test could see the reason for each of its catches.
        Otherwise it is run again, with a new process for each variant.
        """
        order = random.Random(f"{self.seed} {test}").sample(list(variants), len(variants))
        verdicts: Verdicts = {}
        for new_process in (False, True):
            talks = {}
            for name in order:
                if new_process:
                    self.close()
                self.lender, verdicts[name] = Lender(), None
                try:
                    self.do(test, "call", None, test, [variants[name]], {})
                except StudentError as error:
                    verdicts[name] = None if error.is_clean_exit else error
                talks[name] = self.lender.talk
            passed = [talks[name] for name in order if verdicts[name] is None]
            caught = [talks[n] for n, error in verdicts.items() if error and not error.was_stopped]
            if all(starmap(part_on_a_reply, product(passed, caught))):
                break
        return verdicts

    def close(self) -> None:
        self.loader.close()


def _call_name(subject: str, owner: str) -> str:
    return f"{owner}.{subject}" if owner else subject
