"""How results, hints and the chat are shown to a learner."""
