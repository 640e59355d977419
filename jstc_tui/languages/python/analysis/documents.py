"""Code that shows how a project is used: doctests, blocks in its documentation, and its own tests."""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace

from jstc_tui.domain.code import Example
from jstc_tui.languages.markdown import examples_in
from jstc_tui.languages.python.analysis.modules import Def, Module, Parser, calls_something, parse, statements

_SESSION = re.compile(r"(?:^[ \t]*>>>.*\n(?:[ \t]*(?!```)\S.*\n)*\s*?)+", re.MULTILINE)
_DIRECTIVE = re.compile(r"^(?:\.\. (?:code|code-block|sourcecode):: *(\w*)|.*::)\n\n((?:[ \t]+.*\n|\n)+)", re.MULTILINE)
_LANGUAGES = ("python", "py", "python3", "")


def code_blocks(path: str, text: str, first_line: int = 1) -> Iterator[Example]:
    """All doctests of a docstring share their names, so they are one example."""
    text = text.replace("\r\n", "\n") + "\n"

    def line(at: int) -> int:
        return first_line + text.count("\n", 0, at)

    sessions = [(textwrap.dedent(match[0]).strip(), match.start()) for match in _SESSION.finditer(text)]
    if sessions and path.endswith(".py"):
        sessions = [("\n".join(code for code, _ in sessions), sessions[0][1])]
    yield from (Example(code, path, line(at)) for code, at in sessions)
    fenced = examples_in(path, text, _LANGUAGES)
    blocks = [replace(one, line=one.line + first_line - 1) for one in fenced]
    directives = (match for match in _DIRECTIVE.finditer(text) if (match[1] or "") in _LANGUAGES)
    blocks += (Example(textwrap.dedent(match[2]).strip(), path, line(match.start(2))) for match in directives)
    yield from (one for one in blocks if ">>>" not in one.code and _is_script(one.code))


def _is_script(code: str) -> bool:
    try:
        return calls_something(parse(code))
    except SyntaxError:
        return False


def docstring_examples(path: str, node: Def | ast.ClassDef | ast.Module) -> list[Example]:
    doc = ast.get_docstring(node, clean=False) or ""
    return list(code_blocks(path, doc, node.body[0].lineno)) if ">>>" in doc or "```" in doc or "::" in doc else []


def single_tests(parser: Parser, path: str, content: bytes) -> list[Example]:
    try:
        module = Module(path, content, parser)
    except SyntaxError:
        return []
    scopes = [module.tree.body, *(node.body for node in module.tree.body if isinstance(node, ast.ClassDef))]
    return [
        Example(textwrap.dedent(module.text(node)), path, node.lineno, node.name[4:].replace("_", " ").strip())
        for scope in scopes
        for node in statements(scope)
        if isinstance(node, Def) and node.name.startswith("test")
    ]
