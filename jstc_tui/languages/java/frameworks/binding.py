"""What Spring takes from a request for a handler's parameters, as the params of a route."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tree_sitter import Node

from jstc_tui.domain.case import Scalar
from jstc_tui.domain.code import ELEMENT, Clue, Param
from jstc_tui.languages.java.analysis.beans import fields_of
from jstc_tui.languages.java.analysis.catalogue import Catalogue, Class
from jstc_tui.languages.java.analysis.clues import WORDS
from jstc_tui.languages.java.analysis.functions import Declaration, comparisons
from jstc_tui.languages.java.syntax import annotations_of, field, literal, modifiers, parts, text, type_name

_GROUPS = {"RequestParam": "query", "RequestHeader": "headers", "CookieValue": "cookies"}
_RESULTS = ("BindingResult", "Errors")
_SUPPLIED = re.compile(
    "Model|ModelMap|Map|BindingResult|Errors|RedirectAttributes|HttpServlet(Request|Response)|HttpSession|WebRequest"
    "|SessionStatus|Locale|Pageable|UriComponentsBuilder|HttpHeaders"
)
_OUT_OF_REACH = {"@AuthenticationPrincipal", "@RequestPart", "@SessionAttribute", "@RequestAttribute"}
_REQUIRED = {"@NotNull", "@NotBlank", "@NotEmpty"}
# As text. A date may have to be in the past, or in the future, whenever the test runs.
_WRITTEN: dict[str, tuple[Scalar, ...]] = {
    "LocalDate": ("2020-06-15", "2999-06-15"),
    "LocalDateTime": ("2020-06-15T12:00:00", "2999-06-15T12:00:00"),
    **dict.fromkeys(("Instant", "OffsetDateTime", "ZonedDateTime"), ("2020-06-15T12:00:00Z", "2999-06-15T12:00:00Z")),
    "UUID": ("00000000-0000-0001-0000-000000000002",),
}
_DEEPEST = 3

_Path = tuple[str, ...]


class Binding:
    """`helpers` are the methods that fill the model before the handler runs."""

    def __init__(self, catalogue: Catalogue, verb: str, handler: Declaration, helpers: Sequence[Declaration]) -> None:
        self._catalogue, self._verb, self._handler = catalogue, verb, handler
        self._in_model = {type_name(one.type) for one in helpers if "@ModelAttribute" in modifiers(one.node)}
        self._placeholders: dict[str, list[Clue]] = {}
        self._groups: dict[str, list[Clue]] = defaultdict(list)
        self._needed: set[str] = set()
        self.is_plain = True  # a request can supply all that it takes
        for method in (*(one for one in helpers if "@ModelAttribute" in modifiers(one.node)), handler):
            for position in range(len(method.parameters)):
                self._bind(method, position)

    def params(self, placeholders: Sequence[str]) -> Iterator[Param]:
        for name in placeholders:
            yield Param(name, clues=tuple(self._placeholders.get(name) or [_declared("string", ())]))
        for group, clues in self._groups.items():
            whole = [] if group == "body" else [_declared("object", ())]
            if clues:
                yield Param(group, optional=group not in self._needed, clues=(*whole, *clues), named=True)

    def _bind(self, method: Declaration, position: int) -> None:
        name, type, node = method.parameters[position]
        notes, owner = annotations_of(node), method.owner
        note = next((one for one in (*_GROUPS, "PathVariable") if one in notes), "")
        elements = notes.get(note, {})
        stated = elements.get("value") or elements.get("name")
        key = (self._catalogue.text_of(stated, owner) if stated else "") or name
        found = self._catalogue.declared(type, owner.unit)
        clues = [*self._clues(type, node, owner, ()), *comparisons(name, method.node)]
        if modifiers(node) & _OUT_OF_REACH or "Multipart" in text(type):
            self.is_plain = False
        elif note == "PathVariable":
            self._placeholders[key] = clues
        elif "RequestBody" in notes:
            self._add("body", clues or [_declared("object", ())], True)
        elif _SUPPLIED.fullmatch(type_name(type)):
            return
        elif found and found.kind != "enum" and not note:
            self._bind_form(method, position, clues)
        elif clues:
            is_optional = not note or "defaultValue" in elements or text(elements.get("required")) == "false"
            is_needed = not is_optional and type_name(type) != "Optional"
            keyed = [replace(clue, path=(key, *clue.path), required=is_needed and not clue.path) for clue in clues]
            self._add(_GROUPS.get(note, "query"), keyed, is_needed)
        else:
            self.is_plain = False

    def _bind_form(self, method: Declaration, position: int, clues: list[Clue]) -> None:
        """An inner object's field is `type.name`. What the model already holds needs no fields, unless checked."""
        _, type, node = method.parameters[position]
        is_checked = bool(modifiers(node) & {"@Valid", "@Validated"})
        has_result = any(type_name(one) in _RESULTS for _, one, _ in method.parameters[position + 1 : position + 2])
        if is_checked or has_result or type_name(type) not in self._in_model:
            fields = (one for one in clues if one.path and one.type not in ("object", "array"))
            flat = [
                replace(one, path=(".".join(one.path),), required=one.required and is_checked and len(one.path) == 1)
                for one in fields
                if ELEMENT not in one.path
            ]
            self._add("query" if self._verb == "GET" else "form", flat, is_checked)

    def _add(self, group: str, clues: list[Clue], is_needed: bool) -> None:
        self._groups[group] += clues
        self._needed |= {group} if is_needed else set()

    def _clues(self, type: Node, declaration: Node, owner: Class, path: _Path) -> Iterator[Clue]:
        """In JSON's types."""
        name, found = type_name(type), self._catalogue.declared(type, owner.unit)
        arguments = parts(parts(type)[-1]) if type.type == "generic_type" else []
        word = "string" if name in ("char", "Character") else WORDS.get(name)
        required = bool(path) and path[-1] != ELEMENT and bool(modifiers(declaration) & _REQUIRED or name[0].islower())
        if found and found.kind == "enum":
            constants = (field(one, "name") for one in found.members if one.type == "enum_constant")
            yield replace(_one_of(tuple(constants), path), required=required)
        elif found and len(path) < _DEEPEST:
            yield replace(_declared("object", path), required=required)
            for one in fields_of(self._catalogue, found):
                renamed = annotations_of(one.node).get("JsonProperty", {}).get("value")
                key = (self._catalogue.text_of(renamed, one.owner) if renamed else "") or one.name
                if modifiers(one.node).isdisjoint(("@JsonIgnore", "@GeneratedValue", "@OneToMany", "@ManyToMany")):
                    yield from self._clues(one.type, one.node, one.owner, (*path, key))
        elif name in _WRITTEN:
            yield replace(_one_of(_WRITTEN[name], path), required=required)
        elif name == "Optional" and arguments:
            yield from self._clues(arguments[0], declaration, owner, path)
        elif word in ("array", "object") and arguments:
            yield replace(_declared(word, path), required=required)
            yield from self._clues(arguments[-1], arguments[-1], owner, (*path, ELEMENT))
        elif word in ("string", "number", "boolean"):
            yield replace(_declared(word, path), required=required)
            yield from (replace(clue, path=path) for clue in _constraints(declaration))


def _constraints(declaration: Node) -> Iterator[Clue]:
    """Values that Bean Validation lets through."""
    for name, elements in annotations_of(declaration).items():
        given = {key: found.value for key, node in elements.items() if (found := literal(node))}
        if name == "Pattern" and "regexp" in given:
            yield Clue("pattern", pattern=f"^(?:{given['regexp']})$")
        elif name == "Email":
            yield Clue("compared", constants=("ada@example.com",))
        elif name in ("Min", "Max") and "value" in given:
            yield Clue("compared", constants=(given["value"],))
        elif name == "Size" and int(given.get("min") or 0) > 1:
            yield Clue("pattern", pattern=f"^[a-z]{{{given['min']}}}$")


def _one_of(constants: tuple[Scalar, ...], path: _Path) -> Clue:
    return replace(_declared("string", path), constants=constants)


def _declared(type: str, path: _Path) -> Clue:
    return Clue("declared", type, path, confidence=1.0)
