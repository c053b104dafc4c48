"""Turn a cell into plain Python, as IPython does. Code inside a magic is laid bare for reading."""

import ast
import re
from functools import lru_cache

MAX_MAGICS = 50  # IPython reads the whole cell again for each one
MAGIC = re.compile(r"(?m)^[ \t]*(\w+ *= *)?[!%?,;/]|= *[!%]|\?$")
# What IPython, and so nbconvert, writes for a magic or a shell command.
CALL = re.compile(r"(?m)^([ \t]*)(\w+ = )?get_ipython\(\)\.(\w+)(\(.*\))$")
# These change nothing that an answer could use. "" is a shell command.
IDLE = ["", *"pip conda bash sh matplotlib timeit load_ext autoreload pinfo pinfo2 debug".split()]
BARE = ("time", "timeit", "capture", "prun")  # the cell under one of these is plain code
COLAB = "# Commented out IPython magic to ensure Python compatibility.\n"


def with_colabs_magics(script: str) -> str:
    """Colab's .py has a cell magic as a comment, cell and all. Write it as nbconvert does."""

    def cell_magic(found: re.Match[str]) -> str:
        body = re.sub(r"(?m)^# ?", "", found[3])
        gap = "" if found[1] in BARE else "\n" * body.count("\n")
        return f"{COLAB}get_ipython().run_cell_magic{found[1], found[2], body.rstrip()}\n{gap}"

    def line_magic(found: re.Match[str]) -> str:
        return f"get_ipython().run_line_magic{found[1], found[2]}"

    if COLAB not in script:
        return script
    script = re.sub(rf"{COLAB}# %%(\w+) *(.*)\n((?:#.*\n?)*)", cell_magic, script)
    return re.sub(r"(?m)^# %(\w+) *(.*)", line_magic, script)


@lru_cache(maxsize=64)
def as_python(source: str) -> str:
    """Each line keeps its number."""
    try:
        ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        source = _transformed(re.sub(r"(?m)^(?=pip install )", "%", source))
    return CALL.sub(_in_place_of, source)


def _transformed(source: str) -> str:
    from IPython.core.inputtransformer2 import TransformerManager  # slow, and seldom needed

    if len(MAGIC.findall(source)) > MAX_MAGICS:
        source = re.sub(r"(?m)^([ \t]*)[!%](?!%).*", r"\1pass", source)
    if len(MAGIC.findall(source)) > 10 * MAX_MAGICS:
        return source
    blank_start = source[: len(source) - len(source.lstrip())].count("\n")
    try:
        return "\n" * blank_start + str(TransformerManager().transform_cell(source))
    except Exception:  # then the kernel does not run the cell either
        return source


def _in_place_of(call: re.Match[str]) -> str:
    indent, target, method, arguments = call.groups("")
    try:
        name, line, *body = ast.literal_eval(arguments) if method.endswith("magic") else ("", "")
    except (SyntaxError, ValueError, TypeError):
        return call[0]
    if body and name in BARE and not indent:
        return "\n" + as_python(str(body[0]))
    if name == "time":
        return f"{indent}{target}{line}"
    if name == "run" and (file := re.fullmatch(r"(?:-i +)?(?:\./)?(\w+)(?:\.py)? *", line)):
        return f"{indent}from {file[1]} import *"
    # In a definition, a magic would go into an export, which has no IPython.
    return f"{indent}pass" if indent or name in IDLE else call[0]
