"""Has the project's interpreter parse what jstc's own cannot (harness/syntax.py)."""

import ast
import json
import sys
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any

from jstc_tui.languages.python.analysis.modules import Parser, parse_here
from jstc_tui.languages.python.host import Host

_SECONDS = 60


def parser_of(host: Host) -> Parser:
    @lru_cache(64)
    def told(source: bytes) -> str:
        jail = host.jail()
        (file := Path(tempfile.mkdtemp(dir=jail.scratch), "source.py")).write_bytes(source)
        return host.sandbox.run(host.command("syntax", file), jail, _SECONDS).stdout

    def parse(source: bytes) -> ast.Module:
        try:
            return parse_here(source)
        except SyntaxError as error:
            if not error.lineno or host.interpreter.version <= sys.version_info[:2]:
                raise
        try:
            tree = json.loads(told(source))
            if "error" in tree:
                raise SyntaxError(tree["error"], ("", tree["line"], 0, ""))
            module: ast.Module = ast.fix_missing_locations(_built(tree))
        except (ValueError, RecursionError) as error:
            raise SyntaxError("the project's interpreter cannot parse it") from error
        return module

    return parse


def _built(told: Any) -> Any:
    if not isinstance(told, dict):
        return list(map(_built, told)) if isinstance(told, list) else told
    cls = getattr(ast, told["_"], None)
    if not (isinstance(cls, type) and issubclass(cls, ast.AST)):
        raise SyntaxError(f"jstc does not know the syntax {told['_']}")
    if cls is ast.Constant:
        told["value"] = ast.literal_eval(told["source"])
    fields = {name: _built(told[name]) for name in (*cls._fields, *cls._attributes) if name in told}
    node = cls(**fields)
    if isinstance(node, ast.JoinedStr):
        try:
            ast.unparse(node)
        except ValueError:  # older Pythons cannot write every expression within a string
            node.values = [part for part in node.values if isinstance(part, ast.Constant)]
    return node
