"""The calls in the project's source, by line: a frame shows neither what it calls nor what becomes of the result."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any, NamedTuple

Table = dict[int, list[tuple[Any, ...]]]
TABLES: dict[str, Table] = {}  # by file


class Site(NamedTuple):
    names: tuple[str, ...]  # of the callee, as in `self.session.get`. The first is empty where it is no plain name
    is_awaited: bool
    is_discarded: bool
    caught: tuple[str, ...]  # the classes of errors that the function handles there


def table_of(tree: ast.Module) -> Table:
    table: Table = {}
    pending: list[tuple[ast.AST, ast.AST, ast.AST, tuple[str, ...]]] = [(tree, tree, tree, ())]
    while pending:
        node, parent, grandparent, caught = pending.pop()
        if isinstance(node, ast.Call):
            is_awaited = isinstance(parent, ast.Await)
            site = (_names(node.func), is_awaited, isinstance(grandparent if is_awaited else parent, ast.Expr), caught)
            for line in {node.lineno, node.func.end_lineno or node.lineno}:
                table.setdefault(line, []).append(site)
        guarded, handled = (node.body, tuple(_handled(node))) if isinstance(node, ast.Try) else ([], ())
        pending += ((one, node, parent, caught + handled * (one in guarded)) for one in ast.iter_child_nodes(node))
    return table


def _names(node: ast.AST) -> tuple[str, ...]:
    if isinstance(node, ast.Attribute):
        return (*_names(node.value), node.attr)
    return (node.id if isinstance(node, ast.Name) else "",)


def _handled(node: ast.Try) -> Iterator[str]:
    for handler in node.handlers:
        yield from (_names(cls)[-1] for cls in getattr(handler.type, "elts", [handler.type]) if cls)


def sites_at(frame: Any, line: int = 0) -> list[Site]:
    return [Site(*site) for site in TABLES.get(frame.f_code.co_filename, {}).get(line or frame.f_lineno, ())]


def site_of(frame: Any, name: str, line: int = 0) -> Site | None:
    return next((site for site in sites_at(frame, line) if site.names[-1] == name), None)


def is_called(file: str, name: str) -> bool:
    return any(Site(*site).names[-1] == name for line in TABLES.get(file, {}).values() for site in line)
