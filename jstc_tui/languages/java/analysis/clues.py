"""Declared types as clues. The harness (Values.java) turns such values back into the declared type."""

from collections.abc import Iterator

from tree_sitter import Node

from jstc_tui.domain.code import ELEMENT, Clue
from jstc_tui.languages.java.abilities import SAMPLES
from jstc_tui.languages.java.analysis.catalogue import Catalogue, Class
from jstc_tui.languages.java.syntax import descendants, field, modifiers, parts, text, type_name

_GROUPS = {
    "string": "String CharSequence StringBuilder StringBuffer Reader StringReader BufferedReader InputStream "
    "Comparable Serializable char[] byte[]",
    "number": "int long short byte double float Integer Long Short Byte Double Float Number BigDecimal BigInteger",
    "boolean": "boolean Boolean",
    "Character": "char",
    "Writer": "Appendable StringWriter PrintWriter PrintStream OutputStream ByteArrayOutputStream",
    "path": "File Path URL",
    "array": "List ArrayList LinkedList Collection Iterable Set HashSet LinkedHashSet Queue Deque Stream Iterator",
    "object": "Map HashMap LinkedHashMap Properties",
    "function": "Runnable Callable Comparator Function BiFunction Supplier Consumer BiConsumer Predicate BiPredicate "
    "UnaryOperator BinaryOperator IntFunction IntPredicate IntSupplier IntConsumer IntUnaryOperator ToIntFunction",
    "error": "Throwable Exception RuntimeException",
}
WORDS = {name: name for name in SAMPLES} | {name: word for word, names in _GROUPS.items() for name in names.split()}
_RESULTS = {"Predicate": "boolean", "BiPredicate": "boolean", "IntPredicate": "boolean", "Comparator": "number"}
_AS_OBJECTS = {"Reader": "stream", "InputStream": "InputStream", "Iterable": "array", "Collection": "array"}
_AS_OBJECTS |= {"List": "array", "Boolean": "boolean", "Date": "Date", "Throwable": "error", "Path": "path"}
_NULL = 0.22  # worth trying now and then
_TESTED = 0.5  # for a type that the project looks for with instanceof
_DEEPEST = 4


class DeclaredTypes:
    """Types as they are written inside one class."""

    def __init__(self, catalogue: Catalogue, owner: Class) -> None:
        self._catalogue, self._owner = catalogue, owner

    def clues(self, node: Node | None, path: tuple[str, ...] = ()) -> Iterator[Clue]:
        name = type_name(node)
        if node is None or name == "void" or len(path) > _DEEPEST:
            return
        if node.type in ("wildcard", "annotated_type") and parts(node):
            yield from self.clues(parts(node)[-1], path)
            return
        arguments = parts(parts(node)[-1]) if node.type == "generic_type" else []
        if name[0].isupper() or name.endswith("]"):
            yield _declared("null", path, 0.6 if name == "Optional" else _NULL)
        if found := self._catalogue.declared(node, self._owner.unit):
            yield from self._of_class(found, path)
        elif name == "Optional" and arguments:
            yield from self.clues(arguments[0], path)
        elif node.type == "array_type" and name not in WORDS:
            yield _declared("array", path)
            yield from self.clues(node.child_by_field_name("element"), (*path, ELEMENT))
        elif word := WORDS.get(name):
            yield _declared(word, path)
            if word in ("array", "object"):
                yield from self._or_text(arguments[-1:], (*path, ELEMENT))
            elif name in _RESULTS:
                yield _declared(_RESULTS[name], (*path, "()"))
            elif word == "function":
                yield from self._or_text(arguments[-1:], (*path, "()"))
        elif name in ("Object", "?") or self._is_variable(name, node):
            yield from (_declared("string", path), _declared("number", path, 0.6))
            tested = (self._catalogue.tested_types & _AS_OBJECTS.keys()) if name == "Object" else ()
            yield from (_declared(_AS_OBJECTS[one], path, _TESTED) for one in sorted(tested))
        else:
            yield _declared("object", path)  # a library's type, which may be mocked

    def of_parameter(self, name: str, type: Node, path: tuple[str, ...], body: Node) -> Iterator[Clue]:
        """With what the body's instanceof tests say of it."""
        yield from self.clues(type, path)
        for test in descendants(body, "instanceof_expression"):
            found = self._catalogue.declared(test.child_by_field_name("right"), self._owner.unit)
            if found and field(test, "left") == name:
                yield _declared(self._catalogue.key(found), path, 0.8)

    def _or_text(self, arguments: list[Node], path: tuple[str, ...]) -> Iterator[Clue]:
        return self.clues(arguments[0], path) if arguments else iter([_declared("string", path)])

    @staticmethod
    def _is_variable(name: str, node: Node | None) -> bool:
        while node := node and node.parent:
            declared = node.child_by_field_name("type_parameters")
            if declared and name in map(text, descendants(declared, "type_identifier")):
                return True
        return False

    def _of_class(self, found: Class, path: tuple[str, ...]) -> Iterator[Clue]:
        yield _declared(self._catalogue.key(found), path)
        if not found.is_abstract or "()" in path:
            return
        yield _declared("object", path)
        for owner in self._catalogue.lineage(found):
            types = DeclaredTypes(self._catalogue, owner)
            for method in owner.methods:
                if modifiers(method).isdisjoint(("static", "private", "final")) and field(method, "type") != "void":
                    inside = (*path, field(method, "name"))
                    yield _declared("function", inside)
                    yield from types.clues(method.child_by_field_name("type"), (*inside, "()"))


def _declared(type: str, path: tuple[str, ...], confidence: float = 1.0) -> Clue:
    return Clue("declared", type, path, confidence=confidence)
