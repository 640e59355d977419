"""The tests in a saved file: each function or class, and each labelled row of a table."""

import ast
import io
import re
import tokenize
from collections.abc import Callable, Iterator
from contextlib import suppress

from jstc_tui.domain.generated import fingerprint
from jstc_tui.domain.suite import Block
from jstc_tui.languages.python.analysis.modules import Parser, parse
from jstc_tui.languages.splicing import encoded

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def blocks_in(text: str, parser: Parser, is_test: Callable[[str], bool]) -> list[Block]:
    """Of two definitions with one name, the later counts. Raises SyntaxError."""
    tree, comments = parse(encoded(text), parser), comments_in(text)
    aliases = {alias.asname: alias.name for alias in ast.walk(tree) if isinstance(alias, ast.alias) and alias.asname}
    tests = {node.name: node for node in tree.body if isinstance(node, _Definition)}
    found = (test for name, test in tests.items() if is_test(name))
    return [block for test in found for block in _blocks(test, _remarks(test, comments), aliases)]


def comments_in(text: str) -> dict[int, str]:
    """By line."""
    comments: dict[int, str] = {}
    with suppress(tokenize.TokenError, SyntaxError):  # at a string that only a newer Python can read
        tokens = tokenize.generate_tokens(io.StringIO(text).readline)
        comments.update((token.start[0], token.string) for token in tokens if token.type == tokenize.COMMENT)
    return comments


def spans_in(text: str, parser: Parser) -> dict[str, range]:
    """The lines of each function, and before it of each labelled row of its table."""
    spans = {}
    for test in (node for node in parse(encoded(text), parser).body if isinstance(node, _Definition)):
        rows = {f"{test.name}[{label}]": row for label, row in _rows(test).items()}
        for name, node in (rows | {test.name: test}).items():
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            spans[name] = range(first, (node.end_lineno or first) + 1)
    return spans


def _remarks(test: _Definition, comments: dict[int, str]) -> list[str]:
    """The words of the comments in it and right above it."""
    first = min(node.lineno for node in (test, *test.decorator_list))
    while first - 1 in comments:
        first -= 1
    own = (comment for line, comment in comments.items() if first <= line <= (test.end_lineno or first))
    return [word for comment in own for word in re.findall(r"\w+", comment)]


def _blocks(test: _Definition, remarks: list[str], aliases: dict[str, str]) -> Iterator[Block]:
    rows = _rows(test)
    _, *shared = _parts(test, skipping=set(rows.values()))
    cells = {f"{test.name}[{label}]": row.args for label, row in rows.items()} or {test.name: []}
    for name, values in cells.items():
        parts = [*shared, *(part for value in values for part in _parts(value, set()))]
        syntax, words = [token for part in parts for token in _tokens(part)], words_of(parts)
        yield Block(name, fingerprint(syntax + remarks), words.union(aliases[word] for word in words & aliases.keys()))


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
