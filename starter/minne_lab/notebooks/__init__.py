"""From saved files to running answers. The lessons and the grader share it, so they agree.

documents -> statements -> cells -> answers (with moments) -> work -> loader

In a learner's kernel, `reader` then runs and checks the lessons in a `scratch` folder.
"""
