"""Code that shows how a project is used: blocks in its documentation, and its own tests."""

import textwrap
from pathlib import PurePosixPath

from jstc_tui.domain.code import Example
from jstc_tui.languages.javascript.analysis.syntax import (
    FUNCTIONS,
    TooDeep,
    Tree,
    arguments,
    callee,
    decode,
    dotted,
    string,
    text,
    without_bom,
)
from jstc_tui.languages.markdown import examples_in

_SCRIPT_LANGUAGES = frozenset({"js", "javascript", "node", "mjs", "cjs", "es6", "jsx", "ts", "typescript"})


def code_blocks(path: str, content: bytes) -> list[Example]:
    """A block with no language counts if it parses and calls something."""
    return list(examples_in(path, decode(without_bom(content)), _SCRIPT_LANGUAGES, _is_script))


def single_tests(path: str, content: bytes) -> list[Example]:
    try:
        tree = Tree(content, PurePosixPath(path).suffix)
    except TooDeep:
        return []
    found = []
    for call in tree.find("call_expression"):
        name, given = dotted(callee(call)), arguments(call)
        is_test = name[:1] in (("it",), ("test",), ("specify",), ("tape",)) and name[1:] in ((), ("only",), ("serial",))
        if (is_test or name[1:] == ("test",)) and len(given) > 1 and given[-1].type in FUNCTIONS:
            code = textwrap.dedent(tree.indentation(call) + text(call)) + ";"
            found.append(Example(code, path, tree.line(call), string(given[0])))
    return found


def _is_script(code: str) -> bool:
    try:
        tree = Tree(code.encode())
    except TooDeep:
        return False
    return not tree.root.has_error and bool(tree.find("call_expression", "new_expression"))
