"""Makes the assertions of opaque code say what they compared, as pytest's do."""

from __future__ import annotations

import ast

_ACTUAL, _EXPECTED = "_actual", "_expected"
_WORDS = {
    ast.Eq: "", ast.Is: "", ast.NotEq: "anything but ", ast.IsNot: "anything but ", ast.Lt: "less than ",
    ast.LtE: "at most ", ast.Gt: "more than ", ast.GtE: "at least ", ast.In: "something in ", ast.NotIn: "nothing in ",
}  # fmt: skip


def explaining(code: str) -> ast.Module:
    tree = ast.parse(code, "<case>")
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert) and node.msg is None:
            test = node.test
            if isinstance(test, ast.Compare) and len(test.ops) == 1:
                test.left, test.comparators = _noted(_ACTUAL, test.left), [_noted(_EXPECTED, test.comparators[0])]
                message = f"f'expected {_WORDS[type(test.ops[0])]}{{{_EXPECTED}!r:.130}}, but got {{{_ACTUAL}!r:.130}}'"
            else:
                node.test = _noted(_ACTUAL, test)
                message = f"f'expected something true, but got {{{_ACTUAL}!r:.130}}'"
            node.msg = ast.parse(message, mode="eval").body
    return ast.fix_missing_locations(tree)


def _noted(name: str, value: ast.expr) -> ast.expr:
    return ast.NamedExpr(ast.Name(name, ast.Store()), value)
