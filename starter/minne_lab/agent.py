"""A small agent around the learner's Memory: it plans, acts and observes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from minne_lab.checking.guarded import explain, time_limit
from minne_lab.checking.trial import show
from minne_lab.plain import plain

QUESTION_WORDS = ("vad ", "var ", "vilken ", "vilket ")


class Agent:
    """Keeps one memory for each user. With `long_term=False` it drops it after every session."""

    def __init__(self, make_memory: Callable[[], Any], long_term: bool = True) -> None:
        self.make_memory, self.long_term = make_memory, long_term
        self.memories: dict[str, Any] = {}
        self.sessions: dict[str, int] = {}

    def hear(self, user: str, message: str) -> None:
        """One turn: decide what the message calls for, do that, and report what came of it."""
        session = self.sessions.setdefault(user, 1)
        print(f"{user}, session {session}: {message}")
        with explained():
            memory = self._memory_of(user)
            if message.rstrip().endswith("?") or message.lower().startswith(QUESTION_WORDS):
                print("  plan     a question: look it up")
                reply = plain(memory.answer(message))
                print(f"  act      answer(...) gave {show(reply)}")
                print(f"  observe  {source_of(str(reply), message, memory)}")
            else:
                print("  plan     a statement: keep it")
                memory.remember(session, message)
                print(f"  act      remember({session}, ...)")
                print(f"  observe  kept as episode {plain(memory.episodes)[-1]['id']}")

    def end_session(self, user: str) -> None:
        """The user leaves, and the agent turns what they said into facts."""
        session = self.sessions.get(user, 1)
        self.sessions[user] = session + 1
        print(f"--- {user} ends session {session}")
        if not self.long_term:
            self.memories.pop(user, None)
            print("  act      drop the memory")
        else:
            self._consolidate(user)

    def forget(self, user: str, session: int) -> None:
        """Forget one session of one user."""
        print(f"--- {user} asks to have session {session} forgotten")
        with explained():
            memory = self._memory_of(user)
            memory.forget(session)
            print(f"  act      forget({session})")
            self._consolidate(user)

    def _consolidate(self, user: str) -> None:
        with explained():
            memory = self._memory_of(user)
            memory.consolidate()
            print("  act      consolidate()")
            facts = [f"{key} = {fact['value']}" for key, fact in plain(memory.facts).items()]
            print(f"  facts    {', '.join(facts) or 'none'}")

    def _memory_of(self, user: str) -> Any:
        if user not in self.memories:
            self.memories[user] = self.make_memory()
        return self.memories[user]


@contextmanager
def explained() -> Iterator[None]:
    """Say what went wrong in the learner's code, in place of a traceback."""
    try:
        with time_limit():
            yield
    except BaseException as error:
        print("  stopped ", *explain(error))


def source_of(reply: str, question: str, memory: Any) -> str:
    """Where a reply came from, as far as the memory's episodes and facts show it."""
    if reply == "vet inte":
        return "nothing in memory, so the agent says that it does not know"
    for episode in reversed(plain(memory.episodes)):
        if episode["text"] == reply:
            return f"no fact; quoted from episode {episode['id']} of session {episode['session']}"
    facts = plain(memory.facts)
    keys = [key for key in facts if str(facts[key]["value"]).lower() in reply.lower()]
    if not keys:
        return "this matches no fact and no episode"
    # Two facts can hold one value: a blue car, and blue as the favourite colour.
    key = max(keys, key=lambda key: (key in question.lower(), len(str(facts[key]["value"]))))
    fact = facts[key]
    return f"the fact {show(key)}, from episode {fact['episode']} of session {fact['session']}"
