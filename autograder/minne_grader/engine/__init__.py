"""Grade one hand-in: a function of its files and the rules, which any executor can run."""
