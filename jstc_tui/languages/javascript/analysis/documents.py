"""Code that shows how a project is used: blocks in its documentation, and its own tests."""

import re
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

_BLOCK = re.compile(
    r"^(?P<heading>#{1,6}[ \t].*)$"
    r"|^[ \t]*(?P<fence>```+|~~~+)[ \t]*(?P<language>[\w-]*).*\n(?P<fenced>(?:.*\n)*?)[ \t]*(?P=fence)"
    r"|(?<=\n\n)(?P<indented>(?:(?:    |\t)(?![ \t]*(?:```|~~~)).*\n\n*)+)",
    re.MULTILINE,
)
_SCRIPT_LANGUAGES = frozenset({"js", "javascript", "node", "mjs", "cjs", "es6", "jsx", "ts", "typescript"})


def code_blocks(path: str, content: bytes) -> list[Example]:
    """Each has the heading above it as its title. A block with no language counts if it parses and calls something."""
    markdown, found, title = decode(without_bom(content)) + "\n", [], ""
    for match in _BLOCK.finditer(markdown):
        if match["heading"]:
            title = match["heading"].strip("# \t").replace("`", "")
            continue
        group = "fenced" if match["fence"] else "indented"
        code, language = textwrap.dedent(match[group]).rstrip(), (match["language"] or "").lower()
        if code and (language in _SCRIPT_LANGUAGES or (not language and _is_script(code))):
            found.append(Example(code, path, markdown.count("\n", 0, match.start(group)) + 1, title))
    return found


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
