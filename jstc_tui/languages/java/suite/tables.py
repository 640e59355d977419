"""Tables as `@ParameterizedTest` takes them from `@CsvSource`.

Only the harness knows the types, so a table's body is made from the bodies of its rows, which must differ in nothing
but literals.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from jstc_tui.domain.case import Lit, Value
from jstc_tui.domain.tables import Column, Table
from jstc_tui.languages.java.names import QUOTED

_LITERAL = re.compile(rf"({QUOTED.pattern}|(?<![\w.])(?:-?\d+(?:\.\d+)?L?|true|false)(?![\w.]))")
_OF_TRUTH = re.compile(r"(?m)^assert(True|False)\(")
# JUnit converts a cell to any of these. Its versions differ on text that needs an escape.
_TYPES = {
    "`java.lang|String`": r'''"[^"'\\]*"''',
    "char": r"""'[^"'\\]'""",
    "boolean": "true|false",
    "int": r"-?\d+",
    "long": r"-?\d+L",
    "double": r"-?\d+\.\d+",
}
_AS_LITERAL = {"String": '"{}"', "char": "'{}'", "long": "{}L"}


@dataclass(frozen=True)
class Parameterized:
    parameters: tuple[str, ...]
    rows: tuple[tuple[tuple[str, str], ...], ...]  # each cell with the name of its column
    body: str

    @property
    def annotations(self) -> str:
        lines = ",\n".join(f'    "{", ".join(_in_csv(cell) for _, cell in row)}"' for row in self.rows)
        package = "org.junit.jupiter.params"
        return f"@`{package}|ParameterizedTest`\n@`{package}.provider|CsvSource`({{\n{lines}\n}})"


def parameterized(table: Table, bodies: Sequence[str]) -> Parameterized | None:
    """None if text cannot stand for its cells."""
    if table.columns[-1].is_expected and table.columns[-1].cells[0] in (Lit(True), Lit(False)):
        bodies = [_OF_TRUTH.sub(lambda found: f"assertEquals({found[1].lower()}, ", body) for body in bodies]
    pieces = [_LITERAL.split(body) for body in bodies]
    if len({tuple(own[::2]) for own in pieces}) > 1:
        return None
    body, types = "", dict[Column, str]()
    for at, literals in enumerate(zip(*pieces, strict=True)):
        if len(set(literals)) == 1:
            body += literals[0]
            continue
        is_expected = pieces[0][at - 1].endswith("assertEquals(")
        fitting = (one for one in table.columns if one not in types and one.is_expected == is_expected)
        column = next((one for one in fitting if all(map(_is_spelt, one.cells, literals))), None)
        type = next((name for name, form in _TYPES.items() if all(re.fullmatch(form, one) for one in literals)), "")
        if not (column and type):
            return None
        body, types[column] = body + column.name, type
    if len(types) < len(table.columns):
        return None
    names = [column.name for column in table.columns]
    cells = zip(*(map(_text, column.cells) for column in table.columns), strict=True)
    rows = tuple(tuple(zip(names, row, strict=True)) for row in cells)
    return Parameterized(tuple(f"{types[column]} {column.name}" for column in table.columns), rows, body)


def cells_in(row: str) -> list[str]:
    """Of a line of CSV, as written between its double quotes."""
    return [cell.strip().strip("'") for cell in re.findall(r"(?:'[^']*'|[^,])+", row)]


def as_literal(cell: str, type: str) -> str:
    return _AS_LITERAL.get(type, "{}").format(cell)


def _text(cell: Value) -> str:
    value = cell.value if isinstance(cell, Lit) else None
    return value if isinstance(value, str) else str(value).lower()


def _is_spelt(cell: Value, literal: str) -> bool:
    return _text(cell) in (literal[1:-1], literal, literal.removesuffix("L"), literal.removesuffix(".0"))


def _in_csv(cell: str) -> str:
    return cell if re.fullmatch(r"[^#, ]([^,]*[^, ])?", cell) else f"'{cell}'"
