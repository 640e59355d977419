"""Turns Java that a model, a document or the user wrote into cases, and opens the replies that a model continues.

What `statements` cannot lift stays opaque code, which the compiler judges.
"""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from jstc_tui.domain.case import Call, Case, Check, Ref, Source
from jstc_tui.domain.code import Example, Function
from jstc_tui.domain.language import Form, Opening
from jstc_tui.domain.tests import Feedback, Snippet
from jstc_tui.domain.text import words
from jstc_tui.languages.java.analysis.catalogue import Catalogue, Unit
from jstc_tui.languages.java.names import plain
from jstc_tui.languages.java.reading.statements import Statements, platform_class
from jstc_tui.languages.java.reading.user_code import JavaUserCode
from jstc_tui.languages.java.runner import JavaRunner
from jstc_tui.languages.java.syntax import dedented, descendants, field, modifiers, names_in, parse, parts

_SKIPPED = re.compile(r'"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|//.*')
_HEADINGS = ("package_declaration", "import_declaration")
_MOST_CUTS = 12


class JavaReader:
    language = "Java"
    fence = "java"

    def __init__(self, catalogue: Catalogue, runner: JavaRunner) -> None:
        self._catalogue, self._runner = catalogue, runner
        self.user_code = JavaUserCode(catalogue, self._head)

    def opening(self, function: Function, form: Form, title: str = "", receiver: Case | None = None) -> Opening:
        owner, _, member = function.name.rpartition(".")
        lines, callee = [], f"new {function.name}" if function.kind == "constructor" else function.name
        if function.kind == "method":
            lines = self._receiver(receiver) if receiver else []
            callee = f"subject.{member}" if lines else f"new {owner}().{member}"
        if form == "call":
            return Opening("\n".join([*lines, f"{callee}("]), 1, (";",))
        name = "".join(word.capitalize() for word in words(title or member or function.name)[:8])
        body = textwrap.indent("".join(f"{line}\n" for line in lines), "    ")
        return Opening(f"@Test\nvoid test{name}() throws Exception {{\n{body}", 1, ("\n}",))

    def _receiver(self, case: Case) -> list[str]:
        """Statements that end by declaring `subject`."""
        *earlier, last = case.statements
        if not isinstance(last, Call):
            return []
        named = Case((*earlier, replace(last, name="subject")), (Check(Ref("subject"), "ok"),))
        return plain(self._runner.listing(named).lines[:-1]).strip().splitlines()

    def read(self, text: str, function: Function | None) -> list[Snippet]:
        unit = self._catalogue.units.get(function.file) if function else None
        code, root = _completed(text)
        if root is None:
            return [Snippet(text, None, problems=(Feedback("syntax", "The code is not valid Java."),))]
        repairs = (Feedback("syntax", "Completed the code's unfinished end."),) * (code != text.strip())
        imports = Unit("", root).imports
        methods = [node for node in descendants(root, "method_declaration") if node.child_by_field_name("body")]
        if tests := [node for node in methods if "@Test" in modifiers(node)]:
            shared = _shared(root, methods)
            bodies = [(_title(test), [*shared, *parts(test.child_by_field_name("body"))]) for test in tests]
        else:
            bodies = [("", [node for node in parts(root) if node.type not in _HEADINGS])]
        return [self._snippet(title, nodes, unit, imports, repairs) for title, nodes in bodies]

    def read_example(self, example: Example, function: Function | None) -> list[Snippet]:
        """`call() // => 3` and `call() = 3`, as Javadoc tables have it, become assertions."""
        code = re.sub(
            r"(?m)^\s*([\w.]+\(.*\));?\s*(?://\s*(?:=>|->|returns)|=)\s*(\S.*?);?$",
            r"assertEquals(\2, \1);",
            example.code,
        )
        unit = self._catalogue.units.get(function.file if function else example.file)
        rows = code.splitlines() if all(row.startswith("assertEquals") for row in code.splitlines()) else [code]
        snippets = []
        for row in rows:
            _, root = _completed(row)
            statements = Statements(self._catalogue, unit, [], "documented")
            statements.read(parts(root))
            if statements.case.calls:
                snippets.append(Snippet(row, statements.case))
        return snippets

    def hint(self, param: str, types: Sequence[str], note: str = "") -> str:
        return f"@param {param} ({' or '.join(types)}) {note}".strip()

    def _snippet(
        self, title: str, nodes: list[Node], unit: Unit | None, imports: list[str], repairs: tuple[Feedback, ...]
    ) -> Snippet:
        code = "\n".join(map(dedented, nodes))
        code = re.sub(r"(?m)^(private |static )+", "", code)
        statements = Statements(self._catalogue, unit, imports, "predicted")
        if statements.read(nodes) and statements.case.calls and not self._runner.listing(statements.case).problem:
            return Snippet(code, statements.case, title, repairs)
        seeds = (Case(statements.case.statements),) if statements.case.calls else ()
        case = Case((Source("\n".join([*self._head(nodes, unit, imports), code])),))
        if problem := self._runner.diagnose(case):
            return Snippet(code, None, title, repairs, (Feedback("compiler", problem),), seeds)
        if not re.search(r"\b(assert[A-Z]\w*|verify\w*)\(", code):
            return Snippet(code, None, title, repairs, (Feedback("no assertion", "The test asserts nothing."),), seeds)
        return Snippet(code, case, title, repairs, seeds=seeds)

    def _head(self, nodes: list[Node], unit: Unit | None, imports: list[str]) -> list[str]:
        """The package, and an import for each class that the code names, whatever the writer imported."""
        names = sorted({name for node in nodes for name in names_in(node)})
        own = {name: found for name in names if (found := self._catalogue.find(name, unit)) and found.is_visible}
        home = unit or next((found.unit for found in own.values()), None)
        package = home.package if home else ""
        known = [*imports, *(unit.imports if unit else ())]
        wanted = [f"{one.unit.package}.{one.name}" for one in own.values() if one.outer or one.unit.package != package]
        wanted += filter(None, (platform_class(name, known) for name in names if name not in own))
        lines = [f"import {name.lstrip('.')};" for name in wanted if not re.fullmatch(r"java\.lang\.\w+", name)]
        return [*[f"package {package};"] * bool(package), *lines]


def _title(test: Node) -> str:
    return " ".join(words(field(test, "name"))).removeprefix("test ")


def _shared(root: Node, methods: list[Node]) -> list[Node]:
    """A test class's fields and set-up, which become the first statements of each test."""
    set_up = (node for node in methods if {"@BeforeEach", "@Before"} & modifiers(node))
    fields = [node for node in descendants(root, "field_declaration") if "@TempDir" not in modifiers(node)]
    return [*fields, *(statement for node in set_up for statement in parts(node.child_by_field_name("body")))]


def _completed(code: str) -> tuple[str, Node | None]:
    """Closes what is open, giving up lines from the end until it parses."""
    lines = code.strip().splitlines()
    for count in range(len(lines), max(0, len(lines) - _MOST_CUTS), -1):
        kept = "\n".join(lines[:count])
        bare = _SKIPPED.sub("", kept).rstrip()
        ending = ")" * (bare.count("(") - bare.count(")")) + ";" * (not bare.endswith((";", "{", "}")))
        kept += ending + "\n}" * (bare.count("{") - bare.count("}"))
        if not (root := parse(kept.encode(errors="replace"))).has_error:
            return kept, root
    return code, None
