"""The tests in a saved file: each function or class, and each row of a table."""

import ast
import io
import re
import tokenize
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from jstc_tui.domain.generated import fingerprint
from jstc_tui.domain.suite import Block
from jstc_tui.domain.tables import row_name
from jstc_tui.languages.naming import unique
from jstc_tui.languages.python.analysis.modules import Parser, last_name, parse
from jstc_tui.languages.splicing import encoded

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(frozen=True)
class Row:
    node: ast.expr
    cells: dict[str, ast.expr]  # by column
    keywords: list[ast.keyword]  # of `pytest.param`

    @property
    def label(self) -> str:
        match self.keywords:
            case [ast.keyword(arg="id", value=ast.Constant(value=str(label)))]:
                return label
        return ""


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
    """The lines of each function, and before it of each row of its table."""
    spans = {}
    for test in (node for node in parse(encoded(text), parser).body if isinstance(node, _Definition)):
        rows = {name: row.node for name, row in _rows(test).items()}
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


def row_names(table: str) -> list[str]:
    (function,) = ast.parse(table).body
    assert isinstance(function, ast.FunctionDef)
    return list(_rows(function))


def rows_among(names: Iterable[str], function: str) -> list[str]:
    return [name for name in names if name.startswith(f"{function}[")]


def _blocks(test: _Definition, remarks: list[str], aliases: dict[str, str]) -> Iterator[Block]:
    rows = _rows(test)
    singles = {name: _as_single(test, row, rows) for name, row in rows.items()} or {test.name: _parts(test)}
    for name, (_, *own) in singles.items():
        syntax, words = [token for part in own for token in _tokens(part)], words_of(own)
        yield Block(name, fingerprint(syntax + remarks), words.union(aliases[word] for word in words & aliases.keys()))


def words_of(nodes: list[ast.AST]) -> frozenset[str]:
    names = (getattr(node, field, None) for node in nodes for field in ("id", "attr", "module"))
    return frozenset(name for name in names if isinstance(name, str))


def _rows(test: _Definition) -> dict[str, Row]:
    """By name. None unless it has one table, with each cell written out."""
    match () if isinstance(test, ast.ClassDef) else test.decorator_list:
        case [ast.Call(func=ast.Attribute(attr="parametrize"), args=[heading, ast.List(elts=listed)], keywords=[])]:
            columns = [
                word for node in ast.walk(heading) for word in re.findall(r"\w+", str(getattr(node, "value", "")))
            ]
        case _:
            return {}
    rows: dict[str, Row] = {}
    for node in listed:
        is_param = isinstance(node, ast.Call) and last_name(node) == "param"
        is_bare = isinstance(heading, ast.Constant) and len(columns) == 1
        cells = getattr(node, "args", []) if is_param else [node] if is_bare else getattr(node, "elts", [])
        if len(cells) != len(columns) or any(isinstance(one, ast.Starred) for one in (node, *cells)):
            return {}
        row = Row(node, dict(zip(columns, cells, strict=True)), getattr(node, "keywords", []) if is_param else [])
        written = [("", row.label)] if row.label else [(name, ast.unparse(cell)) for name, cell in row.cells.items()]
        rows[unique(row_name(test.name, written), rows, " #{}")] = row
    return rows


def _as_single(test: _Definition, row: Row, rows: Mapping[str, Row]) -> Iterator[ast.AST]:
    if row.label:  # as the record of an earlier release has it
        yield from _parts(test, {one.node: None for one in rows.values()})
        yield from (part for cell in row.cells.values() for part in _parts(cell))
        return
    changes: dict[ast.AST, ast.AST | None] = dict.fromkeys(test.decorator_list)
    for node in ast.walk(test):
        if isinstance(node, ast.arg) and node.arg in row.cells:
            changes[node] = None
        elif isinstance(node, ast.Name) and node.id in row.cells:
            changes[node] = row.cells[node.id]
    yield from _parts(test, changes)
    yield from (part for keyword in row.keywords for part in _parts(keyword))


def _parts(node: ast.AST, changes: Mapping[ast.AST, ast.AST | None] | None = None) -> Iterator[ast.AST]:
    """`changes` has what stands in the place of some nodes, if anything."""
    if changed := (changes or {}).get(node, node):
        yield changed
        for child in ast.iter_child_nodes(changed):
            yield from _parts(child, changes if changed is node else None)


def _tokens(node: ast.AST) -> Iterator[str]:
    """Not `ast.dump`, which differs between versions of Python."""
    yield type(node).__name__
    if isinstance(node, ast.Constant):
        yield ascii(node.value)
    else:
        yield from (value for _, value in ast.iter_fields(node) if isinstance(value, str))
