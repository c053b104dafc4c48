"""A small agent around the learner's Memory: it plans, acts and observes."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from minne_lab.checking.guarded import explain, time_limit
from minne_lab.checking.plain_data import plain
from minne_lab.checking.transcript import show
from minne_lab.translating import QUESTION_MARKS, begins_as_a_statement, in_swedish

QUESTION_WORDS = ("vad ", "var ", "vilken ", "vilket ")
# Just enough to notice a message that no row of lesson 4's table can fit.
QUESTION = r"^(vad|vilken|vilket) är |^(vad heter|vad gillar|var bor) jag\W*$"
STATEMENT = r"\w är \w|\bjag (heter|gillar|bor (inte )?i) \w|\bbor jag i \w"
CLOSING = (*QUESTION_MARKS, ".", "!", "。", "！")
NO_PATTERN = "This fits none of the patterns, so"
ANSWERED = "answer(...) gave "
MARKER = "zzyzx"


def print_step(label: str, text: str) -> None:
    print(f"  {label:<8} {text}" if label else text)


class Agent:
    """Keeps one memory for each user. With `long_term=False` it drops it after every session."""

    def __init__(
        self,
        make_memory: Callable[[], Any],
        long_term: bool = True,
        patterns: Mapping[str, str] | None = None,
    ) -> None:
        self.make_memory, self.long_term, self.patterns = make_memory, long_term, patterns or {}
        self.memories: dict[str, Any] = {}
        self.sessions: dict[str, int] = {}
        self.report: Callable[[str, str], None] = print_step

    def hear(self, user: str, message: str) -> None:
        """One turn: decide what the message calls for, do that, and report what came of it."""
        session = self.sessions.setdefault(user, 1)
        self.report("", f"{user}, session {session}: {message}")
        is_unclear = False
        if (swedish := in_swedish(message, self.patterns)) != message:
            self.report("read", f"read as {show(message := swedish)}")
        elif self.patterns and not message.rstrip().endswith(CLOSING):
            # A question that is kept comes back as an answer, so in doubt nothing is kept.
            is_swedish = re.search(STATEMENT, message.lower()) is not None
            is_unclear = not (is_swedish or begins_as_a_statement(message, self.patterns))
        tidy = " ".join(message.lower().split())
        with explained(self.report):
            if is_unclear or tidy.endswith(QUESTION_MARKS) or tidy.startswith(QUESTION_WORDS):
                self._answer(user, message, fits=bool(re.search(QUESTION, tidy)))
                if is_unclear:
                    self.report("note", "Taken as a question. End a statement with a full stop.")
            else:
                self._keep(user, message, fits=bool(re.search(STATEMENT, tidy)))

    def end_session(self, user: str) -> None:
        """The user leaves, and the agent turns what they said into facts."""
        session = self.sessions.get(user, 1)
        self.sessions[user] = session + 1
        self.report("", f"--- {user} ends session {session}")
        if not self.long_term:
            self.memories.pop(user, None)
            self.report("act", "drop the memory")
        else:
            with explained(self.report):
                self._consolidate(user)

    def forget(self, user: str, session: int | str) -> None:
        """Forget one session of one user."""
        self.report("", f"--- {user} asks to have session {session} forgotten")
        with explained(self.report):
            held = {str(number): number for number in self.sessions_held(user)}
            if (number := held.get(str(session))) is None:
                kept = f"The sessions in {user}'s memory: {', '.join(held) or 'none'}."
                self.report("note", f"Nothing was forgotten, as there is no such session. {kept}")
                return
            self.memory_of(user).forget(number)
            self.report("act", f"forget({number})")
            self._consolidate(user)
            if number in self.sessions_held(user):
                self.report("note", "Its episodes are still there: see task 5.1.")

    def memory_of(self, user: str) -> Any:
        if user not in self.memories:
            self.memories[user] = self.make_memory()
        return self.memories[user]

    def sessions_held(self, user: str) -> list[int]:
        return list(dict.fromkeys(one["session"] for one in plain(self.memory_of(user).episodes)))

    def _answer(self, user: str, question: str, fits: bool) -> None:
        memory = self.memory_of(user)
        self.report("plan", "a question: look it up")
        reply = plain(memory.answer(question))
        self.report("act", f"{ANSWERED}{show(reply)}")
        self.report("observe", source_of(str(reply), question, memory))
        if not fits:
            self.report("note", f"{NO_PATTERN} the agent can only look for shared words.")
        elif self.sessions[user] in self.sessions_held(user):
            self.report("note", "What is said in a session becomes facts when the session ends.")

    def _keep(self, user: str, statement: str, fits: bool) -> None:
        memory, session = self.memory_of(user), self.sessions[user]
        self.report("plan", "a statement: keep it")
        memory.remember(session, statement)
        self.report("act", f"remember({session}, ...)")
        self.report("observe", f"kept as episode {plain(memory.episodes)[-1]['id']}")
        if not fits:
            self.report("note", f"{NO_PATTERN} expect no fact from it.")

    def _consolidate(self, user: str) -> None:
        memory = self.memory_of(user)
        memory.consolidate()
        self.report("act", "consolidate()")
        facts = [f"{key} = {fact['value']}" for key, fact in plain(memory.facts).items()]
        self.report("facts", ", ".join(facts) or "none")


@contextmanager
def explained(report: Callable[[str, str], None] = print_step) -> Iterator[None]:
    """Say what went wrong in the learner's code, in place of a traceback."""
    try:
        with time_limit():
            yield
    except BaseException as error:
        report("stopped", " ".join(explain(error)))


def source_of(reply: str, question: str, memory: Any) -> str:
    """Where a reply came from, as far as the memory's episodes and facts show it."""
    named = {
        key: f"the fact {show(key)}, from episode {fact['episode']} of session {fact['session']}"
        for key, fact in plain(memory.facts).items()
        if str(fact["value"]).lower() in reply.lower()
    }
    if used := [named[key] for key in named if _is_used(key, question, memory)]:
        return ", and ".join(used)
    if reply == "vet inte":
        return "it found no answer, so it says that it does not know"
    for episode in reversed(plain(memory.episodes)):
        if episode["text"] == reply:
            return f"no fact; quoted from episode {episode['id']} of session {episode['session']}"
    return f"this matches {', or '.join(named.values()) or 'no fact and no episode'}"


def _is_used(key: str, question: str, memory: Any) -> bool:
    """Two facts can hold one value. The reply changes only with the one that it came from."""
    fact = memory.facts[key]
    if not isinstance(fact, dict):
        return False
    value, fact["value"] = fact["value"], MARKER
    try:
        return MARKER in str(memory.answer(question)).lower()
    finally:
        fact["value"] = value
