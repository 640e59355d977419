"""Java statements as a case that search can change. What does not fit stays opaque, and is compiled instead."""

from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from jstc_tui.domain.case import (
    Basis,
    Call,
    Case,
    Check,
    Export,
    Fixture,
    Let,
    ListOf,
    Lit,
    Record,
    Ref,
    Statement,
    Value,
)
from jstc_tui.languages.java.analysis.catalogue import Catalogue, Unit
from jstc_tui.languages.java.syntax import field, literal, parts, split_name, text, type_name, written_type

_PACKAGES = {
    "java.lang": "String Integer Long Double Boolean Character Math Object StringBuilder Exception RuntimeException "
    "IllegalArgumentException IllegalStateException NullPointerException UnsupportedOperationException "
    "NumberFormatException ArithmeticException IndexOutOfBoundsException ArrayIndexOutOfBoundsException",
    "java.util": "List ArrayList LinkedList Map HashMap LinkedHashMap TreeMap Set HashSet TreeSet Arrays Collection "
    "Collections Optional Iterator Properties Locale Date UUID Comparator NoSuchElementException",
    "java.util.stream": "Stream Collectors",
    "java.io": "File Reader Writer StringReader StringWriter PrintWriter PrintStream InputStream IOException "
    "ByteArrayInputStream ByteArrayOutputStream UncheckedIOException",
    "java.nio.file": "Path Paths Files",
    "java.nio.charset": "Charset StandardCharsets",
    "java.math": "BigDecimal BigInteger RoundingMode",
    "java.time": "LocalDate LocalDateTime Instant Duration Clock ZoneId ZoneOffset",
    "org.junit.jupiter.api": "Assertions",
    "org.mockito": "Mockito ArgumentCaptor",
}
_PLATFORM = {name: f"{package}.{name}" for package, names in _PACKAGES.items() for name in names.split()}
_LISTS = ("Arrays.asList", "List.of", "Set.of", "Collections.singletonList", "Collections.emptyList")
_STATED = {"assertTrue": Lit(True), "assertFalse": Lit(False), "assertNull": Lit(None)}


class Unreadable(Exception):
    pass


def platform_class(name: str, imports: Sequence[str]) -> str:
    """The full name of a class from outside the project, or nothing."""
    imported = (one for one in imports if one.endswith(f".{name}") and not one.startswith("org.junit."))
    return _PLATFORM.get(name) or (next(imported, "") if name[:1].isupper() and not name.isupper() else "")


class Statements:
    def __init__(self, catalogue: Catalogue, unit: Unit | None, imports: list[str], basis: Basis) -> None:
        self._catalogue, self._unit, self._basis = catalogue, unit, basis
        self._imports = [*imports, *(unit.imports if unit else ())]
        self._statements: list[Statement] = []
        self._checks: list[Check] = []
        self._variables: dict[str, Value] = {}
        self._errors: dict[str, int] = {}  # how the code reads a caught error's message -> the check that caught it

    @property
    def case(self) -> Case:
        return Case(tuple(self._statements), tuple(self._checks))

    def read(self, nodes: list[Node]) -> bool:
        """Whether all were understood. It stops before the first that is not."""
        for node in nodes:
            count = len(self._statements)
            try:
                self._statement(node)
            except Unreadable:
                del self._statements[count:]
                return False
        return True

    def _statement(self, node: Node) -> None:
        if node.type in ("local_variable_declaration", "field_declaration"):
            for declarator in node.children_by_field_name("declarator"):
                if value := declarator.child_by_field_name("value"):
                    self._bind(field(declarator, "name"), value)
            return
        if node.type != "expression_statement":
            raise Unreadable
        inner = parts(node)[0]
        if (
            inner.type == "assignment_expression"
            and field(inner, "operator") == "="
            and field(inner, "left").isidentifier()
        ):
            self._bind(field(inner, "left"), parts(inner)[-1])
        elif field(inner, "name").startswith("assert"):
            self._assertion(field(inner, "name"), parts(inner.child_by_field_name("arguments")))
        elif field(inner, "object") not in ("System.out", "System.err"):
            self._value(inner)

    def _bind(self, name: str, node: Node) -> None:
        if field(node, "name") == "assertThrows":
            self._assertion("assertThrows", parts(node.child_by_field_name("arguments")))
            self._errors[f"{name}.getMessage()"] = len(self._checks) - 1
            return
        count, value = len(self._statements), self._value(node)
        last = self._statements[-1] if len(self._statements) > count else None
        unique = name if name not in self._variables else self._name()
        if isinstance(last, Call) and value == Ref(last.name):
            self._statements[-1] = replace(last, name=unique)
            value = Ref(unique)
        elif isinstance(value, ListOf | Fixture):  # a call may change it
            self._statements.append(Let(unique, value))
            value = Ref(unique)
        self._variables[name] = value

    def _name(self) -> str:
        return f"v{100 + len(self._statements)}"

    def _assertion(self, name: str, args: list[Node]) -> None:
        if name == "assertEquals" and len(args) > 1 and text(args[1]) in self._errors and (message := literal(args[0])):
            throws = self._checks[at := self._errors[text(args[1])]]
            assert isinstance(throws.expected, Record)
            self._checks[at] = replace(throws, expected=Record((*throws.expected.fields, ("message", message))))
            return
        if name in _STATED and args:
            check = Check(self._value(args[0]), "equals", _STATED[name])
        elif name == "assertNotNull" and args:
            check = Check(self._value(args[0]), "ok")
        elif name in ("assertEquals", "assertArrayEquals", "assertSame") and len(args) > 1:
            expected, actual = self._value(args[0]), self._value(args[1])
            if isinstance(actual, Lit):
                expected, actual = actual, expected
            is_close = len(args) > 2 and "floating" in args[2].type and isinstance(expected, Lit)
            check = Check(actual, "same" if name == "assertSame" else "close" if is_close else "equals", expected)
        elif name == "assertThrows" and len(args) > 1 and args[1].type == "lambda_expression":
            check = self._throws(type_name(args[0]).removesuffix(".class"), parts(args[1])[-1])
        else:
            raise Unreadable
        self._checks.append(replace(check, basis=self._basis))

    def _throws(self, error: str, body: Node) -> Check:
        count = len(self._statements)
        for statement in parts(body) if body.type == "block" else ():
            self._statement(statement)
        if body.type != "block":
            self._value(body)
        own = self._catalogue.find(error, self._unit)
        full = own.binary_name if own else platform_class(error, self._imports)
        if not full or len(self._statements) == count or not isinstance(last := self._statements[-1], Call):
            raise Unreadable
        return Check(Ref(last.name), "throws", Record((("name", Lit(error)), ("class", Lit(full)))))

    def _value(self, node: Node) -> Value:
        if found := literal(node):
            return found
        match node.type:
            case "identifier" if text(node) in self._variables:
                return self._variables[text(node)]
            case "identifier" | "type_identifier" | "scoped_type_identifier" | "generic_type":
                return self._class(written_type(node))
            case "parenthesized_expression" | "cast_expression" | "array_creation_expression" if text(node)[-1] != "]":
                return self._value(parts(node)[-1])
            case "array_initializer":
                return ListOf(tuple(map(self._value, parts(node))))
            case "class_literal":
                return self._inside(self._value(parts(node)[0]), "class")
            case "field_access":
                return self._inside(self._value(parts(node)[0]), field(node, "field"))
            case "array_access" if (at := literal(parts(node)[1])) and isinstance(at.value, int):
                return self._inside(self._value(parts(node)[0]), at.value)
            case "method_invocation" | "object_creation_expression" if parts(node)[-1].type == "argument_list":
                return self._call(node)
        raise Unreadable

    def _class(self, name: str) -> Export:
        if own := self._catalogue.find(name, self._unit):
            return own.export()
        if (full := platform_class(split_name(name)[1], self._imports)) and not full.startswith(
            ("org.mockito", "org.junit")
        ):
            return Export(full, external=True)
        raise Unreadable

    @staticmethod
    def _inside(holder: Value, step: str | int) -> Ref | Export:
        if isinstance(holder, Ref):
            return replace(holder, path=(*holder.path, step))
        if isinstance(holder, Export) and isinstance(step, str):
            return replace(holder, path=(*holder.path, step))
        raise Unreadable

    def _call(self, node: Node) -> Value:
        name, type = field(node, "name"), type_name(node.child_by_field_name("type"))
        target = node.child_by_field_name("object")
        if not type and target is None:
            raise Unreadable
        holder = self._value(target) if target else self._class(written_type(node.child_by_field_name("type")))
        if isinstance(holder, Export) and holder.path and holder.path[-1].isupper() and not type:
            self._statements.append(Let(constant := self._name(), holder))
            holder = Ref(constant)
        args = tuple(map(self._value, parts(parts(node)[-1])))
        if f"{text(target)}.{name}" in _LISTS:
            return ListOf(args)
        if type == "ArrayList" and len(args) == 1 and isinstance(args[0], ListOf):
            return args[0]
        if type == "StringReader" and len(args) == 1 and isinstance(args[0], Lit):
            return Fixture("readable", (ListOf(args),))
        callee = holder if type and isinstance(holder, Export) else self._inside(holder, name)
        self._statements.append(Call(result := self._name(), callee, args, new=bool(type)))
        return Ref(result)
