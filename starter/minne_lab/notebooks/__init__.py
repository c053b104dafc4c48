"""From saved files to running answers. The lessons and the grader share it, so they agree.

documents -> statements -> cells -> answers (with needs and effects) -> work -> loader
"""
