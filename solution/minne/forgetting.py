"""Lesson 5: forget."""

from collections.abc import Callable

from minne.consolidation import Memory as Base


class Memory(Base):
    def forget(self, session: int) -> None:
        """Remove all that came from this session."""
        ### BEGIN SOLUTION
        self.episodes = [episode for episode in self.episodes if episode["session"] != session]
        self.facts = {key: fact for key, fact in self.facts.items() if fact["session"] != session}
        ### END SOLUTION


def test_forget(make_memory: Callable[[], Memory]) -> None:
    """Raise if the memory that `make_memory()` returns has a broken `forget`."""
    ### BEGIN SOLUTION
    memory = make_memory()
    memory.remember(1, "Jag bor i Lund.")
    memory.remember(2, "Jag gillar te.")
    memory.consolidate()

    memory.forget(2)
    memory.forget(99)

    assert [episode["session"] for episode in memory.episodes] == [1]
    assert list(memory.facts) == ["bor"]
    ### END SOLUTION
