"""The Python that a user writes: set-ups, and tests for pytest to run as they are."""

import ast
import builtins
import re
import textwrap
from pathlib import Path

from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.tests import Feedback, Snippet
from jstc_tui.domain.text import clip, first_few
from jstc_tui.languages.python.analysis.modules import Def, parse
from jstc_tui.languages.python.harness.definitions import free_names
from jstc_tui.languages.python.reading.scope import Scope
from jstc_tui.languages.python.reading.set_ups import SetUpLifter
from jstc_tui.languages.python.suite.imports import FIXTURES
from jstc_tui.languages.python.suite.layout import INDENT, string
from jstc_tui.languages.python.suite.names import snake

_KNOWN = {*dir(builtins), *FIXTURES, "Mock", "MagicMock", "AsyncMock", "patch", "mock", "mocker"}
_FORMS = "A set-up holds imports, assignments, calls and `with`. Move anything else into a fixture, and name that."


class PyUserCode:
    comment = "#"

    def __init__(self, index: Index) -> None:
        self._index = index

    def guide(self, function: Function) -> list[str]:
        fixtures = first_few([name for name, _ in self._index.fixtures], 5)
        return [
            "Write the first lines of a test: log in, or make what it needs.",
            *[f"Fixtures that you can name: {fixtures}."] * bool(fixtures),
            "A variable goes to the parameters and fields of its name or class.",
            "Requests use your `client` or `app`, `headers` and `token`."
            if function.entry
            else "A `with` that ends in `pass` stays open.",
        ]

    def set_up(self, text: str, function: Function) -> Snippet:
        lifter = SetUpLifter(self._index, function)
        try:
            body = parse(text).body
        except SyntaxError as error:
            return Snippet(text, None, problems=(Feedback("syntax", f"Line {error.lineno}: {error.msg}."),))
        for node in body:
            if not lifter.attempt(node):
                unknown = sorted(name for name in free_names(node) - _KNOWN if not lifter.scope.knows(name))
                why = f"{unknown[0]} is not defined, and no fixture that tests may use." if unknown else _FORMS
                problem = f"Line {node.lineno}, `{clip(ast.unparse(node), 40)}`: {why}"
                return Snippet(text, None, problems=(Feedback("unreadable", problem),))
        lifter.add_driver()
        return Snippet(text, lifter.case())

    def replacement(self, name: str, reply: str, function: Function) -> str:
        """A name that a module has imported is replaced in that module, where the code looks it up."""
        root, calls = name.partition(".")[0], re.compile(rf"(?<![\w.]){re.escape(name)}\(")
        caller = next((one for one in (function, *self._index.functions) if calls.search(one.source)), None)
        is_library = caller is not None and f"import {root}" in map(str.strip, caller.needs)
        if caller and not is_library:
            name = f"{self._index.by_path[caller.file].format}.{name}"
        elif not caller and (found := Scope(self._index, function).export(name)):
            name = ".".join((self._index.by_path[found.module].format, *found.path))
        elif "." not in name:
            raise JstcError(f"No source calls or defines {name}.")
        keyword = "side_effect" if re.fullmatch(r"[\w.]*(Error|Exception)(\(.*\))?", reply) else "return_value"
        return f"monkeypatch.setattr({string(name)}, Mock({keyword}={reply}))"

    def test_file(self, text: str, function: Function, path: Path) -> str:
        text = textwrap.dedent(text).strip()
        try:
            tree = parse(text)
        except SyntaxError as error:
            raise JstcError(f"Cannot read that code: line {error.lineno}: {error.msg}.") from error
        scope, free = Scope(self._index, function), sorted(free_names(tree) - {*dir(builtins)})
        has_tests = any(isinstance(node, Def) and node.name.startswith("test") for node in ast.walk(tree))
        fixtures = [name for name in free if not has_tests and (scope.is_fixture(name) or not scope.import_of(name))]
        imports = "".join(f"{line}\n" for name in free if name not in fixtures and (line := scope.import_of(name)))
        if not has_tests:
            text = f"def test_{snake(function.name)}({', '.join(fixtures)}):\n{textwrap.indent(text, INDENT)}"
        return imports + "\n\n" * bool(imports) + text + "\n"
