"""Finds the functions of TypeScript and JSX files that only a browser can run."""

from collections.abc import Iterator
from itertools import takewhile

from tree_sitter import Node

from jstc_tui.languages.javascript.analysis.scopes import Scopes
from jstc_tui.languages.javascript.analysis.syntax import FUNCTIONS, Tree, callee, dotted, field, text

JSX = ("jsx_element", "jsx_self_closing_element")
_CONDITIONS = ("binary_expression", "ternary_expression", "if_statement")
_GLOBALS = ("window", "document", "localStorage", "sessionStorage")


def browser_needs(tree: Tree, scopes: Scopes) -> dict[Node, str]:
    """What each such function does, in words."""
    needs: dict[Node, str] = {}
    for node, need in _uses(tree, scopes):
        for function in tree.functions_around(node):
            needs.setdefault(function, need)
    return needs


def optional_texts(tree: Tree) -> dict[Node, list[str]]:
    """By function, the fixed texts of the elements that it renders only under a condition."""
    texts: dict[Node, list[str]] = {}
    for node in tree.find("jsx_text"):
        words, function = " ".join(text(node).split()), tree.function_around(node)
        around = takewhile(lambda outer: outer.type not in FUNCTIONS, tree.ancestors(node))
        is_whole = tree.parent(node).named_child_count == 3  # with its two tags
        if function and words and is_whole and any(outer.type in _CONDITIONS for outer in around):
            texts.setdefault(function, []).append(words)
    return texts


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
