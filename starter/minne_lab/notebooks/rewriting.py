"""Rewrite what only a notebook can run, so that it does the same in a module."""

import ast
import re
from typing import Any

from minne_lab.notebooks.answers import set_up_calls
from minne_lab.notebooks.files import from_own_folder
from minne_lab.notebooks.magics import CALL
from minne_lab.notebooks.statements import Statement, statements_in

IS_MAIN = re.compile(r"""__name__ == ['"]__main__['"]""")


def for_a_module(statement: Statement, base: str, spellings: set[str]) -> tuple[Statement, ...]:
    """`base` takes the place of a call of `build_on`, which has these spellings."""
    source = from_own_folder(statement.source)
    if statement.node is None or source.startswith("from __future__"):
        return ()
    if magic := CALL.fullmatch(source):
        source = _without_magic(magic) or source
    for call in set_up_calls(statement, spellings):
        source = ast.unparse(ast.parse(source)).replace(ast.unparse(call), base)
    if not statement.is_definition and ("await " in source or IS_MAIN.search(source)):
        source = ast.unparse(_AsIfRun().visit(ast.parse(source)))
    return (statement,) if source == statement.source else statements_in(source, False)


def passed_over_if_it_fails(statement: Statement) -> Statement:
    """As `os.makedirs("logs")` does at the second import."""
    wrapper: Any = ast.parse("try: pass\nexcept Exception: pass").body[0]
    wrapper.body = [statement.node]
    return statements_in(ast.unparse(wrapper), False)[0]


def _without_magic(call: re.Match[str]) -> str:
    try:
        name, line, *body = ast.literal_eval(call[4])
    except (SyntaxError, ValueError, TypeError):
        return ""
    if name in ("writefile", "file") and body:
        path = re.sub(r"^(-a|--append) +", "", line.strip())
        mode = "w" if path == line.strip() else "a"
        opened = f"open({path.strip(chr(34) + chr(39))!r}, {mode!r}, encoding='utf-8')"
        return f"with {opened} as _file:\n    _file.write({body[0]!r})"
    if name in ("env", "set_env") and (given := re.fullmatch(r"(\w+) *[= ] *(.*)", line.strip())):
        return f"__import__('os').environ[{given[1]!r}] = {given[2]!r}"
    return ""


class _AsIfRun(ast.NodeTransformer):
    def visit_If(self, node: ast.If) -> Any:
        self.generic_visit(node)
        return node.body if IS_MAIN.fullmatch(ast.unparse(node.test)) else node

    def visit_Await(self, node: ast.Await) -> ast.AST:
        return ast.parse(f"__import__('asyncio').run({ast.unparse(node.value)})", mode="eval").body

    def visit_AsyncFunctionDef(self, node: ast.AsyncFunctionDef) -> ast.AST:
        return node
