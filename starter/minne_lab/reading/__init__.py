"""From saved files to running answers. The lessons and the grader share it, so they agree.

documents -> statements -> answers -> work -> loader
"""
