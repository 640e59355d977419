"""The Java that a user writes: set-ups, and tests for JUnit to run as they are."""

import re
import textwrap
from collections.abc import Callable
from pathlib import Path

from tree_sitter import Node

from jstc_tui.domain.case import Fixture, Func, Let, Lit, Record, Ref, Value, fixture_of
from jstc_tui.domain.code import Function
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.tests import Feedback, Snippet
from jstc_tui.domain.text import clip
from jstc_tui.languages.java.analysis.catalogue import Catalogue, Unit
from jstc_tui.languages.java.reading.statements import Statements, Unreadable
from jstc_tui.languages.java.syntax import descendants, field, parse, parts, type_name
from jstc_tui.languages.java.syntax import text as text_of

_FORMS = "A set-up holds declarations, calls and Mockito's stubs, of classes that it can see."
_REPLIES = {"thenReturn": Func("returns"), "thenThrow": Func("throws")}
_ASSERTIONS = "import static org.junit.jupiter.api.Assertions.*;", "import org.junit.jupiter.api.*;"
_MOCKITO = "import static org.mockito.Mockito.*;"


class _SetUp(Statements):
    def _bind(self, name: str, node: Node) -> None:
        if field(node, "name") != "mock":
            return super()._bind(name, node)
        mocked = text_of(parts(parts(node)[-1])[0]).removesuffix(".class")
        self._class(mocked)
        self._statements.append(Let(name, Fixture("double", (Lit(mocked), Record()))))
        self._variables[name] = Ref(name)
        return None

    def _statement(self, node: Node) -> None:
        stub = parts(node)[0] if node.type == "expression_statement" else node
        if field(stub, "name") not in _REPLIES:
            return super()._statement(node)
        call = next(iter(parts(parts(parts(stub)[0])[-1])), stub)  # in `when(call).thenReturn(reply)`
        lets = (one for one in self._statements if isinstance(one, Let) and one.name == field(call, "object"))
        if (let := next(lets, None)) is None or not (double := fixture_of(let, "double")):
            raise Unreadable
        count = len(self._statements)
        reply = Func(_REPLIES[field(stub, "name")].action, tuple(map(self._value, parts(parts(stub)[-1])[:1])))
        members = Record((*getattr(double.args[1], "fields", ()), (field(call, "name"), reply)))
        made, at = self._statements[count:], self._statements.index(let)
        del self._statements[count:]
        self._statements[at : at + 1] = [*made, Let(let.name, Fixture("double", (double.args[0], members)))]
        return None

    def _call(self, node: Node) -> Value:
        """The harness wraps a reply in the `Optional` that its method declares."""
        if field(node, "object") == "Optional":
            return next(map(self._value, parts(parts(node)[-1])), Lit(None))
        return super()._call(node)


class JavaUserCode:
    comment = "//"

    def __init__(self, catalogue: Catalogue, head: Callable[[list[Node], Unit | None, list[str]], list[str]]) -> None:
        self._catalogue, self._head = catalogue, head

    def guide(self, function: Function) -> list[str]:
        return [
            "Write the first lines of a test: make its objects and its mocks.",
            "A variable goes to the parameters of its name or class, or is called.",
        ]

    def set_up(self, text: str, function: Function) -> Snippet:
        root = parse((text + ";" * (not text.endswith((";", "}")))).encode(errors="replace"))
        if root.has_error:
            return Snippet(text, None, problems=(Feedback("syntax", "The code is not valid Java."),))
        reader = _SetUp(self._catalogue, self._catalogue.units.get(function.file), Unit("", root).imports, "predicted")
        for node in (one for one in parts(root) if one.type != "import_declaration"):
            if not reader.read([node]):
                return Snippet(text, None, problems=(Feedback("unreadable", f"`{clip(text_of(node), 40)}`: {_FORMS}"),))
        return Snippet(text, reader.case)

    def replacement(self, name: str, reply: str, function: Function) -> str:
        """`name` starts with a class, or with a field or a parameter of the function's file."""
        holder, _, method = name.removeprefix("this.").rpartition(".")
        unit = self._catalogue.units[function.file]
        declarations = descendants(unit.root, "field_declaration", "formal_parameter")
        declared = (one for one in declarations if re.search(rf"\s{re.escape(holder)}\s*(;|=|$)", text_of(one)))
        mocked = next((type_name(one.child_by_field_name("type")) for one in declared), holder)
        if not holder or not self._catalogue.find(mocked, unit):
            raise JstcError("Name a method of one of the project's classes or of a field, such as `orders.find`.")
        variable, verb = mocked[0].lower() + mocked[1:], "Throw" if re.match(r"new \w*Exception\b", reply) else "Return"
        return f"{mocked} {variable} = mock({mocked}.class);\nwhen({variable}.{method}(any())).then{verb}({reply});"

    def test_file(self, text: str, function: Function, path: Path) -> str:
        text = textwrap.dedent(text).strip()
        root = parse(text.encode(errors="replace"))
        nodes = [one for one in parts(root) if one.type not in ("package_declaration", "import_declaration")]
        imports = [text_of(one) for one in parts(root) if one.type == "import_declaration"]
        body = text.encode(errors="replace")[nodes[0].start_byte :].decode() if nodes else ""
        if own := next((field(one, "name") for one in nodes if one.type == "class_declaration"), ""):
            body = re.sub(rf"\b{own}\b", path.stem, body)
        else:
            methods = (
                body if "@" in body else f"@Test\nvoid works() throws Exception {{\n{textwrap.indent(body, '    ')}\n}}"
            )
            body = f"class {path.stem} {{\n{textwrap.indent(methods, '    ')}\n}}"
        imports += _ASSERTIONS * ("org.junit" not in "".join(imports))
        imports += [_MOCKITO] * ("mock(" in text and "org.mockito" not in "".join(imports))
        head = self._head(nodes, self._catalogue.units.get(function.file), Unit("", root).imports)
        package = [line for line in head if line.startswith("package ")]
        lines = sorted({*head, *imports}.difference(package), key=lambda line: (" static " not in line, line))
        return "\n\n".join(filter(None, (*package, "\n".join(lines), body))) + "\n"
