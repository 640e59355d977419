"""Tests as a file for pytest."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import count

from jstc_tui.domain.case import Call, Case, Export, ListOf, Lit, Raw, Record, Ref, Value, Wait, walk
from jstc_tui.domain.code import Index
from jstc_tui.domain.tests import Test
from jstc_tui.languages.naming import unique
from jstc_tui.languages.python.suite import own_copies
from jstc_tui.languages.python.suite.body import Body, is_array
from jstc_tui.languages.python.suite.imports import FIXTURES, RESERVED, Imports
from jstc_tui.languages.python.suite.layout import INDENT, WIDTH, folded, string
from jstc_tui.languages.python.suite.names import LONGEST, free, name_of_test, snake
from jstc_tui.languages.python.suite.style import Style
from jstc_tui.languages.python.suite.values import Values

_FEWEST_ROWS = 3
_WORDING = {
    "throws": "raises", "rejects with": "raises", "resolves to": "gives", "resolves with": "gives", "null": "None",
    "true": "True", "false": "False", "an array": "a list", "an empty array": "an empty list",
    "an empty object": "an empty dict",
}  # fmt: skip
_AROUND_A_NAME, _AROUND_A_LABEL = len("def _10() -> None:"), len(3 * INDENT + 'id=" (10)",')


def source_of(test: Test) -> str:
    return test.function.partition(".py:")[0].removesuffix(".py") + ".py"


def _worded(title: str) -> str:
    """Titles are made for every language. Quoted text stays as it is."""
    words = "|".join(_WORDING)
    return re.sub(rf"""(["']).*?\1|\b({words})\b""", lambda found: _WORDING.get(found[0], found[0]), title)


class TestFile:
    """`ids` gives, for each name that pytest reports, the test's id."""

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
            for value in test.case.values() if not self._fixtures[test.id] else ():
                if isinstance(value, Export):
                    self._imports.export(value)
        groups: dict[object, list[Test]] = defaultdict(list)
        for test in sorted(tests, key=self._order):
            is_plain = style.has_tables and not self._fixtures[test.id]
            groups[(is_plain and _shape(test)) or test.id].append(test)
        for group in groups.values():
            self.functions += [self._table(group)] if len(group) >= _FEWEST_ROWS else map(self._function, group)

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
        fixtures = [one for one in FIXTURES if one in body.values.fixtures or one == copying]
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

    def _table(self, tests: list[Test]) -> str:
        """Calls that differ only in their literals."""
        first, values = tests[0], Values(self._imports)
        call, function = first.case.calls[0], self._index.by_id.get(first.function)
        parameters = [param.name for param in function.params if not param.named] if function else []
        columns: list[str] = []
        for wanted in (*(parameters + ["value"] * len(call.args))[: len(call.positional)], *call.keywords, "expected"):
            columns.append(free(snake(wanted), {*RESERVED, *self._imports.taken, "request", *columns}))
        name = self._name(first, "results")
        rows: list[str] = []
        labels: set[str] = set()
        for test in tests:
            title = _worded(test.title).encode("ascii", "replace").decode().replace("\\", "")
            title = title[: self._style.width - _AROUND_A_LABEL] if self._style.width else title
            labels.add(label := unique(title, labels, " ({})"))
            self.ids[f"{name}[{label}]"] = test.id
            cells = values.listed((*test.case.calls[0].args, test.case.checks[0].expected))
            rows += folded(f"{self._imports.module('pytest')}.param({cells}, id={string(label)}),", 2 * INDENT)
        generic = Case(
            tuple(replace(call, args=tuple(map(Ref, columns[:-1]))) if s is call else s for s in first.case.statements),
            (replace(first.case.checks[0], expected=Ref(columns[-1])),),
        )
        return "\n".join([
            "@pytest.mark.parametrize(",
            f"{INDENT}({', '.join(map(string, columns))}),",
            f"{INDENT}[", *rows, f"{INDENT}],",
            ")",
            f"def {name}({', '.join(columns)}):",
            *self._docstring("gives these results"),
            *Body(generic, self._index, self._imports).lines(INDENT),
        ])  # fmt: skip


def _spellings(pattern: str, words: str) -> Iterator[str]:
    yield pattern.replace("*", words)
    yield from (pattern.replace("*", f"{words}_{number}") for number in count(2))


def _shape(test: Test) -> object:
    """What the rows of one table share. None for a test that needs more than one call with literals."""
    case = test.case
    steps = [statement for statement in case.statements if not isinstance(statement, Wait)]
    if len(steps) != 1 or len(case.checks) != 1 or not isinstance(call := steps[0], Call):
        return None
    check = case.checks[0]
    literals = all(_is_literal(part) for value in (*call.args, check.expected) for part in walk(value))
    if not (
        call.args
        and literals
        and not is_array(check.expected)
        and check.op == "equals"
        and isinstance(check.subject, Ref)
    ):
        return None
    forms = tuple(statement.form for statement in case.statements if isinstance(statement, Wait))
    return test.function, call.callee, len(call.args), call.keywords, check.subject.path, forms


def _is_literal(value: Value) -> bool:
    return isinstance(value, Lit | ListOf | Record) or (isinstance(value, Raw) and "\n" not in value.source)
