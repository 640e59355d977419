"""Finds the functions of TypeScript and JSX files that only a browser can run."""

from collections.abc import Iterator

from tree_sitter import Node

from jstc_tui.languages.javascript.analysis.scopes import Scopes
from jstc_tui.languages.javascript.analysis.syntax import Tree, callee, dotted, field, text

JSX = ("jsx_element", "jsx_self_closing_element")
_GLOBALS = ("window", "document", "localStorage", "sessionStorage")


def browser_needs(tree: Tree, scopes: Scopes) -> dict[Node, str]:
    """What each such function does, in words."""
    needs: dict[Node, str] = {}
    for node, need in _uses(tree, scopes):
        for function in tree.functions_around(node):
            needs.setdefault(function, need)
    return needs


def _uses(tree: Tree, scopes: Scopes) -> Iterator[tuple[Node, str]]:
    yield from ((node, "renders JSX") for node in tree.find(*JSX))
    for node in tree.find("call_expression"):
        target = callee(node)
        binding = scopes.get(target)
        if binding and binding.module in ("react", "preact/hooks") and dotted(target)[0].startswith("use"):
            yield node, "calls a React hook"
    for node in tree.find("member_expression"):
        root = field(node, "object")
        if root.type == "identifier" and (name := text(root)) in _GLOBALS and not scopes.get(root):
            # Code that asks whether it is in a browser also runs outside one.
            yield from [] if f"typeof {name}".encode() in tree.content else [(node, f"uses {name}")]
