"""Tests as a file for pytest."""

import re
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import replace

from jstc_tui.domain.case import Call, Case, Export, ListOf, Lit, Raw, Record, Ref, Value, Wait, walk
from jstc_tui.domain.code import Index
from jstc_tui.domain.tests import Test
from jstc_tui.languages.naming import unique
from jstc_tui.languages.python.suite.body import Body
from jstc_tui.languages.python.suite.imports import FIXTURES, RESERVED, Imports
from jstc_tui.languages.python.suite.layout import INDENT, folded, string
from jstc_tui.languages.python.suite.names import free, name_of_test, snake
from jstc_tui.languages.python.suite.values import Values

_FEWEST_ROWS = 3
_WORDING = {
    "throws": "raises", "rejects with": "raises", "resolves to": "gives", "resolves with": "gives", "null": "None",
    "true": "True", "false": "False", "an array": "a list", "an empty array": "an empty list",
    "an empty object": "an empty dict",
}  # fmt: skip
_FRESH_MODULES = '''@pytest.fixture
def fresh_modules(monkeypatch):
    """For a test that changes the state of its modules, and so imports its own copies."""
    for name in list(sys.modules):
        if name.partition(".")[0] in {packages}:
            monkeypatch.delitem(sys.modules, name)'''


def source_of(test: Test) -> str:
    return test.function.partition(".py:")[0].removesuffix(".py") + ".py"


def _worded(title: str) -> str:
    """Titles are made for every language. Quoted text stays as it is."""
    words = "|".join(_WORDING)
    return re.sub(rf"""(["']).*?\1|\b({words})\b""", lambda found: _WORDING.get(found[0], found[0]), title)


class TestFile:
    """`ids` gives, for each name that pytest reports, the test's id."""

    __test__ = False

    def __init__(self, index: Index, tests: Sequence[Test], decorator: str = "", taken: Set[str] = frozenset()) -> None:
        self._index, self._imports, self._decorator = index, Imports(index), decorator
        self._names = {name.partition("[")[0] for name in taken}
        self.ids: dict[str, str] = {}
        self.functions: list[str] = []
        self._is_fresh = any(test.stateful for test in tests)
        for test in tests:
            for value in test.case.values() if not test.stateful else ():
                if isinstance(value, Export):
                    self._imports.export(value)
        groups: dict[object, list[Test]] = defaultdict(list)
        for test in sorted(tests, key=self._order):
            groups[_shape(test) or test.id].append(test)
        for group in groups.values():
            self.functions += [self._table(group)] if len(group) >= _FEWEST_ROWS else map(self._function, group)

    def text(self) -> str:
        parts = self.functions
        if self._is_fresh or self._decorator:
            self._imports.module("pytest")
        if self._is_fresh:
            self._imports.module("sys")
            used = {file.format.partition(".")[0] for file in self._index.files}
            parts = [_FRESH_MODULES.format(packages="{" + ", ".join(map(string, sorted(used))) + "}"), *parts]
        return "\n\n\n".join(filter(None, ["\n".join(self._imports.lines()), *parts])) + "\n"

    def _order(self, test: Test) -> tuple[int, bool, int]:
        function = self._index.by_id.get(test.function)
        fails = test.case.expects_error
        return function.line if function else 0, fails, len(test.case.statements)

    def _name(self, test: Test, title: str) -> str:
        function = self._index.by_id.get(test.function)
        name = free(name_of_test(function.name if function else "module", title), self._names)
        self._names.add(name)
        return name

    def _function(self, test: Test) -> str:
        imports = Imports(self._index) if test.stateful else self._imports
        body = Body(test.case, self._index, imports, source_of(test))
        name = self._name(test, _worded(test.title))
        self.ids[name] = test.id
        fixtures = [
            one for one in FIXTURES if one in body.values.fixtures or (one == "fresh_modules" and test.stateful)
        ]
        own = []
        if test.stateful:
            own = [INDENT + line for line in imports.lines(own=True)] + [""]
            self._imports.include(imports)
        head = [*filter(None, [self._decorator]), *folded(f"def {name}({', '.join(fixtures)}):")]
        return "\n".join([*head, *own, *(body.lines(INDENT) or [f"{INDENT}pass"])])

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
            *Body(generic, self._index, self._imports).lines(INDENT),
        ])  # fmt: skip


def _shape(test: Test) -> object:
    """What the rows of one table share. None for a test that needs more than one call with literals."""
    case = test.case
    steps = [statement for statement in case.statements if not isinstance(statement, Wait)]
    if test.stateful or len(steps) != 1 or len(case.checks) != 1 or not isinstance(call := steps[0], Call):
        return None
    check = case.checks[0]
    literals = all(_is_literal(part) for value in (*call.args, check.expected) for part in walk(value))
    if not (call.args and literals and check.op == "equals" and isinstance(check.subject, Ref)):
        return None
    forms = tuple(statement.form for statement in case.statements if isinstance(statement, Wait))
    return test.function, call.callee, len(call.args), call.keywords, check.subject.path, forms


def _is_literal(value: Value) -> bool:
    return isinstance(value, Lit | ListOf | Record) or (isinstance(value, Raw) and "\n" not in value.source)
