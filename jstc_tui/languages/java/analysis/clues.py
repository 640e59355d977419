"""Declared types as clues. The harness (Values.java) turns such values back into the declared type."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from jstc_tui.domain.code import ELEMENT, RESULT, Clue
from jstc_tui.languages.java.abilities import SAMPLES
from jstc_tui.languages.java.analysis.beans import is_collaborator
from jstc_tui.languages.java.analysis.catalogue import Catalogue, Class
from jstc_tui.languages.java.analysis.repositories import inherited_methods
from jstc_tui.languages.java.syntax import descendants, field, modifiers, parts, text, type_name

_GROUPS = {
    "string": "String CharSequence StringBuilder StringBuffer Reader StringReader BufferedReader InputStream "
    "Comparable Serializable char[] byte[]",
    "number": "int long short byte double float Integer Long Short Byte Double Float Number BigDecimal BigInteger",
    "boolean": "boolean Boolean",
    "Character": "char",
    "Writer": "Appendable StringWriter PrintWriter PrintStream OutputStream ByteArrayOutputStream",
    "path": "File Path URL",
    "array": "List ArrayList LinkedList Collection Iterable Set HashSet LinkedHashSet Queue Deque Stream Iterator "
    "Page Slice",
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
_HTTP_CLIENT = (
    Clue("declared", "object", confidence=1.0),
    Clue("declared", "function", ("send",), confidence=1.0),
    Clue("declared", "HttpResponse", ("send", RESULT), confidence=1.0),
)


class DeclaredTypes:
    """Types as they are written inside one class."""

    def __init__(self, catalogue: Catalogue, owner: Class, may_mock: bool) -> None:
        self._catalogue, self._owner, self._may_mock = catalogue, owner, may_mock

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
                yield _declared(_RESULTS[name], (*path, RESULT))
            elif word == "function":
                yield from self._or_text(arguments[-1:], (*path, RESULT))
        elif name in ("Object", "?") or self._is_variable(name, node):
            yield from (_declared("string", path), _declared("number", path, 0.6))
            tested = (self._catalogue.tested_types & _AS_OBJECTS.keys()) if name == "Object" else ()
            yield from (_declared(_AS_OBJECTS[one], path, _TESTED) for one in sorted(tested))
        elif name == "HttpClient":
            yield from (replace(clue, path=(*path, *clue.path)) for clue in _HTTP_CLIENT)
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
        is_mocked = self._may_mock and found is not self._owner and is_collaborator(found)
        if not is_mocked:
            yield _declared(self._catalogue.key(found), path)
        if is_mocked or (found.is_abstract and RESULT not in path):
            yield _declared("object", path)
            yield from self._of_methods(found, path) if RESULT not in path else ()

    def _of_methods(self, mocked: Class, path: tuple[str, ...]) -> Iterator[Clue]:
        """Each under the key by which harness/jstc/Mock.java knows it."""
        methods: dict[str, tuple[Class, Node]] = {}
        for owner in self._catalogue.lineage(mocked):
            for method in (*owner.methods, *inherited_methods(owner)):
                types = (
                    type_name(one.child_by_field_name("type"))
                    for one in parts(method.child_by_field_name("parameters"))
                )
                if modifiers(method).isdisjoint(("static", "private", "final")):
                    methods.setdefault(f"{field(method, 'name')}({','.join(types)})", (owner, method))
        names = Counter(field(method, "name") for _, method in methods.values())
        for signature, (owner, method) in methods.items():
            name = field(method, "name")
            inside = (*path, signature if names[name] > 1 else name)
            if name in self._owner.unit.names:
                yield _declared("function", inside)
                types_there = DeclaredTypes(self._catalogue, owner, self._may_mock)
                yield from types_there.clues(method.child_by_field_name("type"), (*inside, RESULT))


def _declared(type: str, path: tuple[str, ...], confidence: float = 1.0) -> Clue:
    return Clue("declared", type, path, confidence=confidence)
