"""The tests in a saved file: each function or class, and each labelled row of a table."""

import ast
from collections.abc import Iterator

from jstc_tui.domain.generated import fingerprint
from jstc_tui.domain.suite import Block

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def blocks_in(tree: ast.Module) -> list[Block]:
    """Of two definitions with one name, the later counts."""
    tests = {node.name: node for node in tree.body if isinstance(node, _Definition)}
    return [block for name, test in tests.items() if name.lower().startswith("test") for block in _blocks(test)]


def _blocks(test: _Definition) -> Iterator[Block]:
    rows = _rows(test)
    _, *shared = _parts(test, skipping=set(rows.values()))
    cells = {f"{test.name}[{label}]": row.args for label, row in rows.items()} or {test.name: []}
    for name, values in cells.items():
        parts = [*shared, *(part for value in values for part in _parts(value, set()))]
        yield Block(name, fingerprint(token for part in parts for token in _tokens(part)), words_of(parts))


def words_of(nodes: list[ast.AST]) -> frozenset[str]:
    names = (getattr(node, field, None) for node in nodes for field in ("id", "attr", "module"))
    return frozenset(name for name in names if isinstance(name, str))


def _rows(test: _Definition) -> dict[str, ast.Call]:
    """None unless every row is a `pytest.param` with an id, as jstc writes them."""
    match test.decorator_list:
        case [ast.Call(func=ast.Attribute(attr="parametrize"), args=[_, ast.List(elts=cells)])]:
            rows = {label: row for row in cells if isinstance(row, ast.Call) and (label := _label(row))}
            return rows if len(rows) == len(cells) else {}
    return {}


def _label(row: ast.Call) -> str:
    match row.keywords:
        case [ast.keyword(arg="id", value=ast.Constant(value=str(label)))]:
            return label
    return ""


def _parts(node: ast.AST, skipping: set[ast.Call]) -> Iterator[ast.AST]:
    if node not in skipping:
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _parts(child, skipping)


def _tokens(node: ast.AST) -> Iterator[str]:
    """Not `ast.dump`, which differs between versions of Python."""
    yield type(node).__name__
    if isinstance(node, ast.Constant):
        yield ascii(node.value)
    else:
        yield from (value for _, value in ast.iter_fields(node) if isinstance(value, str))
