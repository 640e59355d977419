"""Which new tests are written as the rows of one table. Each language prints and reads tables in its own way.

A row stays a test of its own: it has a name in its file, an entry in the record and a result in each run.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace

from jstc_tui.domain.callees import calls_to, function_called
from jstc_tui.domain.case import Call, Case, Let, ListOf, Lit, Raw, Record, Ref, Value, transform, type_of
from jstc_tui.domain.code import Index
from jstc_tui.domain.tests import Test

EXPECTED = "expected"
_FEWEST_ROWS, _MOST_INPUTS, _LONGEST_CELL = 3, 3, 40
_RUNS_CODE = re.compile(r"\w ?\(|=>|\blambda\b|\n")  # a table is built before its test is set up
_QUOTED = r"""['"]{}['"]"""
_Slot = tuple[int, int]  # a call and one of its arguments, or `_CHECKS` and one of those
_CHECKS = -1


@dataclass(frozen=True)
class Column:
    name: str
    cells: tuple[Value, ...]
    slot: _Slot

    @property
    def is_expected(self) -> bool:
        return self.slot[0] == _CHECKS


@dataclass(frozen=True)
class Table:
    rows: tuple[Test, ...]
    columns: tuple[Column, ...]  # what differs between the rows, with the expected result last
    wording: tuple[str | _Slot, ...]  # what their titles share, with the columns where they give their cells

    @property
    def case(self) -> Case:
        """What the rows share. Each cell is a variable with the name of its column."""
        return _filled(self.rows[0].case, {column.slot: Ref(column.name) for column in self.columns})

    def title(self, mark: str = "") -> str:
        """True of every row. `mark` stands before the name of a column."""
        names = {column.slot: mark + column.name for column in self.columns}
        shared = "".join(part if isinstance(part, str) else names[part] for part in self.wording)
        inputs = [name for slot, name in names.items() if slot[0] != _CHECKS and slot not in self.wording]
        has_condition = re.search(r" (for|when|given|if|unless) ", shared)
        return f"{shared}{':' if has_condition else ' for'} {' and '.join(inputs)}" if inputs else shared

    def named(self, free: Callable[[str, Set[str]], str]) -> Table:
        """`free` gives a variable that is like a name, and is none of the others."""
        taken = {statement.name for statement in self.rows[0].case.statements if isinstance(statement, Let | Call)}
        names = {}
        for column in sorted(self.columns, key=lambda column: not column.is_expected):
            names[column.slot] = free(column.name, taken)
            taken.add(names[column.slot])
        return replace(self, columns=tuple(replace(column, name=names[column.slot]) for column in self.columns))


def row_name(table: str, cells: Iterable[tuple[str, str]]) -> str:
    """From each column's name and cell. Only inputs count, so that to expect another result is an edit of the row."""
    return f"{table}[{', '.join(cell for column, cell in cells if column != EXPECTED)}]"


def tabled(tests: Sequence[Test], index: Index, admits: Callable[[Test], bool] = lambda _: True) -> list[Test | Table]:
    """In their order, with a table after the test that shows the plain use of its function."""
    leading: dict[str, Test] = {}
    for test in sorted((test for test in tests if not test.case.expects_error), key=_oddity):
        leading.setdefault(test.function, test)
    alike = defaultdict(list)
    for test in tests:
        if test is not leading.get(test.function) and not (test.case.opaque or _is_driven(test)) and admits(test):
            wording = tuple(slot or text for text, slot in _wording(test, index))
            alike[test.function, _shape(test.case), wording].append(test)
    tables = [table for rows in alike.values() if len(rows) >= _FEWEST_ROWS and (table := _table(rows, index))]
    rows = {row.id for table in tables for row in table.rows}
    places = {test.id: place for place, test in enumerate(tests)}

    def place(one: Test | Table) -> int:
        if isinstance(one, Test):
            return places[one.id]
        return max(places[one.rows[-1].id], places[leading.get(one.rows[0].function, one.rows[0]).id])

    return sorted([*(test for test in tests if test.id not in rows), *tables], key=place)


def _is_driven(test: Test) -> bool:
    """A request or a render is printed from its literals, and its title says more than a row would."""
    return any(driver.role.has_entries for driver in test.case.fixtures("driver"))


def _oddity(test: Test) -> tuple[bool, bool]:
    blank = (Lit(None), Lit(False), Lit(0), Lit(""), ListOf(), Record())
    return test.origin != "documented", any(cell in blank for cell in _cells(test.case).values())


def _table(rows: Sequence[Test], index: Index) -> Table | None:
    first, cells = rows[0], [_cells(row.case) for row in rows]
    columns = (Column(_name(first, slot, index), tuple(own[slot] for own in cells), slot) for slot in cells[0])
    differing = tuple(column for column in columns if len(set(column.cells)) > 1)
    if not 0 < sum(not column.is_expected for column in differing) <= _MOST_INPUTS:
        return None
    varying = {column.slot for column in differing}
    wording = (slot if slot and slot in varying else text for text, slot in _wording(first, index))
    return Table(tuple(rows), differing, tuple(wording))


def _cells(case: Case) -> dict[_Slot, Value]:
    """The short literals among its arguments, and then the result that it expects."""
    calls = {at: call for at, call in enumerate(case.statements) if isinstance(call, Call)}
    results = {call.name for call in calls.values()}
    cells = {(at, position): value for at, call in calls.items() for position, value in enumerate(call.args)}
    for at, check in enumerate(case.checks):
        if check.op == "equals" and isinstance(check.subject, Ref) and check.subject.name in results:
            cells[_CHECKS, at] = check.expected
            break
    return {slot: value for slot, value in cells.items() if len(_written(value)) <= _LONGEST_CELL}


def _written(value: Value) -> str:
    """About as a language would. What is no literal comes out too long for a cell."""
    match value:
        case Lit(scalar):
            return json.dumps(scalar, ensure_ascii=False)
        case Raw(source) if not _RUNS_CODE.search(source):
            return source
        case ListOf(items):
            return f"[{', '.join(map(_written, items))}]"
        case Record(fields):
            return f"{{{', '.join(f'{key}: {_written(field)}' for key, field in fields)}}}"
    return " " * (_LONGEST_CELL + 1)


def _filled(case: Case, values: dict[_Slot, Value]) -> Case:
    statements = (
        replace(one, args=tuple(values.get((at, position), arg) for position, arg in enumerate(one.args)))
        if isinstance(one, Call)
        else one
        for at, one in enumerate(case.statements)
    )
    checks = (replace(one, expected=values.get((_CHECKS, at), one.expected)) for at, one in enumerate(case.checks))
    return Case(tuple(statements), tuple(checks))


def _shape(case: Case) -> Case:
    """Without its cells and its variables' names. The type of a result stays, since that decides how it is compared."""
    blanks: dict[_Slot, Value] = {
        slot: Raw("", type_of(cell) * (slot[0] == _CHECKS)) for slot, cell in _cells(case).items()
    }
    names = {one.name: str(at) for at, one in enumerate(case.statements) if isinstance(one, Let | Call)}
    case = transform(_filled(case, blanks), lambda v: replace(v, name=names.get(v.name, "")) if type(v) is Ref else v)
    return Case(
        tuple(replace(one, name="") if isinstance(one, Let | Call) else one for one in case.statements),
        tuple(replace(check, basis="observed") for check in case.checks),
    )


def _name(test: Test, slot: _Slot, index: Index) -> str:
    at, argument = slot
    if at == _CHECKS:
        return EXPECTED
    call, function = test.case.statements[at], index.by_id.get(test.function)
    assert isinstance(call, Call)
    if not (function and at in calls_to(test.case, function, index)):
        function = function_called(call.callee, test.case.statements[:at], index)
    names = [param.name for param in function.params] if function else []
    name = next(iter(names[call.position_of(argument, names) :]), "").strip("_")
    return name if name.isidentifier() else "value"


def _wording(test: Test, index: Index) -> list[tuple[str, _Slot | None]]:
    """Its title in pieces, each with the cell that it spells, if any. The inputs that only end it are left out."""
    cells = _cells(test.case)
    inputs = (
        rf"(?:{re.escape(_name(test, slot, index))} (?:is )?)?(?:{_spelling(cell)}|an? {type_of(cell)})"
        for slot, cell in cells.items()
        if slot[0] != _CHECKS
    )
    rest = re.sub(rf"(?:(?:,|,? (?:for|and|given|when)) (?:{'|'.join(inputs)}))+$", "", test.title)
    pieces: list[tuple[str, _Slot | None]] = []
    # A title gives its result first, as in "returns 2", or last, as in "turns 1 into 2".
    for slot in sorted(cells, key=lambda slot: (slot[0] == _CHECKS) != rest.startswith(("returns", "resolves"))):
        if found := re.search(rf"(?<= )(?:{_spelling(cells[slot])})(?![^ ,])", rest):
            pieces += [(rest[: found.start()], None), (found[0], slot)]
            rest = rest[found.end() :]
    return [*pieces, (rest, None)]


def _spelling(cell: Value) -> str:
    """A pattern for it in a title, whatever the quotes and spaces."""
    marks = re.findall(r"""[^\s'"\\]""", re.sub(r"(?<=\d)\.0$", "", _written(cell)))
    loose = r"""[\s'"\\]*""".join(["", *map(re.escape, marks), ""])
    if cell in (Lit(""), ListOf(), Record()):
        return f"an empty {type_of(cell)}|{loose if marks else _QUOTED.format('')}"
    return _QUOTED.format(loose) if type_of(cell) == "string" else rf"(?=\S){loose}(?<=\S)(?:\.0)?"
