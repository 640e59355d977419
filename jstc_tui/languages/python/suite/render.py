"""Tests as a file for pytest."""

import re
from collections.abc import Iterator, Sequence, Set
from itertools import count

from jstc_tui.domain.case import Lit
from jstc_tui.domain.code import Index
from jstc_tui.domain.tables import Table, tabled
from jstc_tui.domain.tests import Test
from jstc_tui.languages.python.suite import own_copies
from jstc_tui.languages.python.suite.blocks import row_names
from jstc_tui.languages.python.suite.body import Body
from jstc_tui.languages.python.suite.imports import RESERVED, Imports
from jstc_tui.languages.python.suite.layout import INDENT, WIDTH, folded, string
from jstc_tui.languages.python.suite.names import LONGEST, free, name_of_test, snake
from jstc_tui.languages.python.suite.style import Style
from jstc_tui.languages.python.suite.values import Values

_WORDING = {
    "throws": "raises", "rejects with": "raises", "resolves to": "gives", "resolves with": "gives", "null": "None",
    "true": "True", "false": "False", "an array": "a list", "an empty array": "an empty list",
    "an empty object": "an empty dict",
}  # fmt: skip
_AROUND_A_NAME = len("def _10() -> None:")


def source_of(test: Test) -> str:
    return test.function.partition(".py:")[0].removesuffix(".py") + ".py"


def _worded(title: str) -> str:
    """Titles are made for every language. Quoted text stays as it is."""
    words = "|".join(_WORDING)
    return re.sub(rf"""(["']).*?\1|\b({words})\b""", lambda found: _WORDING.get(found[0], found[0]), title)


class TestFile:
    """`ids` gives, for the name of each function or row, the test's id."""

    __test__ = False

    def __init__(
        self, index: Index, style: Style, tests: Sequence[Test], decorator: str = "", taken: Set[str] = frozenset()
    ) -> None:
        self._index, self._style, self._tests, self._decorator = index, style, tests, decorator
        self._imports = Imports(index, style.collects)
        self._fixtures = {test.id: own_copies.fixture_for(test, index) for test in tests}
        self._names = {name.partition("[")[0] for name in taken}
        self.ids: dict[str, str] = {}
        self.functions: list[str] = []
        for test in tests:
            if not self._fixtures[test.id]:
                self._imports.reserve(test.case)
        ordered = sorted(tests, key=self._order)
        for one in tabled(ordered, index, lambda test: style.has_tables and not self._fixtures[test.id]):
            self.functions.append(self._table(one) if isinstance(one, Table) else self._function(one))

    def text(self) -> str:
        names = sorted(filter(None, set(self._fixtures.values())))
        parts = [own_copies.definition(name, self._tests, self._index, self._imports, self._style) for name in names]
        parts += self.functions
        if self._decorator:
            self._imports.module("pytest")
        return "\n\n\n".join(filter(None, ["\n".join(self._imports.lines()), *parts])) + "\n"

    def _order(self, test: Test) -> tuple[int, bool, int]:
        function = self._index.by_id.get(test.function)
        fails = test.case.expects_error
        return function.line if function else 0, fails, len(test.case.statements)

    def _name(self, test: Test, title: str) -> str:
        function = self._index.by_id.get(test.function)
        pattern, width = self._style.name, self._style.width
        longest = min(LONGEST, width - _AROUND_A_NAME - len(pattern) + len("test_*")) if width else LONGEST
        words = name_of_test(function.name if function else "module", title, longest).removeprefix("test_")
        name = next(filter(lambda one: one not in self._names, _spellings(pattern, words)))
        self._names.add(name)
        return name

    def _function(self, test: Test) -> str:
        copying = self._fixtures[test.id]
        imports = Imports(self._index, self._style.collects) if copying else self._imports
        body = Body(test.case, self._index, imports, source_of(test))
        name = self._name(test, _worded(test.title))
        self.ids[name] = test.id
        fixtures = [*filter(None, [copying]), *body.values.parameters]
        own = []
        if copying:
            own = [INDENT + line for line in imports.lines(own=True)] + [""]
            self._imports.include(imports)
        head = [*filter(None, [self._decorator]), *self._style.head(name, fixtures, self._imports)]
        return "\n".join(
            [*head, *self._docstring(_worded(test.title)), *own, *(body.lines(INDENT) or [f"{INDENT}pass"])]
        )

    def _docstring(self, title: str) -> list[str]:
        words = re.sub(r"[^\w '(),:-]+", "", title, flags=re.ASCII)[: (self._style.width or WIDTH) - 30].strip()
        return [f'{INDENT}"""Check that it {words}."""'] * self._style.documented

    def _table(self, table: Table) -> str:
        first, cells = table.rows[0], Values(self._imports)
        rows = [cells.listed(row) for row in zip(*(column.cells for column in table.columns), strict=True)]
        variables = Body(first.case, self._index, self._imports, source_of(first)).values.names.values()
        taken = {*RESERVED, *self._imports.taken, *variables, "request"}
        table = table.named(lambda name, others: free(snake(name) + "_value" * (name in RESERVED), {*taken, *others}))
        columns, body = (
            [one.name for one in table.columns],
            Body(table.case, self._index, self._imports, source_of(first)),
        )
        lines = body.lines(INDENT)
        if table.columns[-1].cells[0] in (Lit(True), Lit(False)):
            lines = [re.sub(rf"== (?={columns[-1]}$)", "is ", line) for line in lines]
        fixtures = body.values.parameters
        name, tupled = self._name(first, _worded(table.title())), "({})" if len(columns) > 1 else "{}"
        text = "\n".join([
            f"@{self._imports.module('pytest')}.mark.parametrize(",
            *folded(tupled.format(", ".join(map(string, columns))) + ",", INDENT),
            f"{INDENT}[",
            *(line for row in rows for line in folded(tupled.format(row) + ",", 2 * INDENT)),
            f"{INDENT}],",
            ")",
            *self._style.head(name, [*columns, *fixtures], self._imports),
            *self._docstring(_worded(table.title())),
            *lines,
        ])  # fmt: skip
        # The names of its rows are those that reading it gives.
        self.ids.update(zip(row_names(text), (test.id for test in table.rows), strict=True))
        return text


def _spellings(pattern: str, words: str) -> Iterator[str]:
    yield pattern.replace("*", words)
    yield from (pattern.replace("*", f"{words}_{number}") for number in count(2))
