"""Constructors and methods, each overload a function of its own."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from tree_sitter import Node

from jstc_tui.domain.case import Export, Scalar
from jstc_tui.domain.code import ELEMENT, Argument, CallSite, Clue, Example, Function, Param
from jstc_tui.domain.text import clip
from jstc_tui.languages.java.analysis import beans
from jstc_tui.languages.java.analysis.catalogue import Catalogue, Class
from jstc_tui.languages.java.analysis.clues import DeclaredTypes
from jstc_tui.languages.java.analysis.generated import Generated, Maker
from jstc_tui.languages.java.syntax import (
    descendants,
    field,
    javadoc,
    line,
    literal,
    modifiers,
    parse,
    parts,
    text,
    type_name,
)

_CONSTRUCTORS = ("constructor_declaration", "compact_constructor_declaration")
_LITERALS = ("string_literal", "character_literal", "decimal_integer_literal", "decimal_floating_point_literal")
_VARIABLES = ("local_variable_declaration", "formal_parameter", "enhanced_for_statement", "resource")
_NEVER_NULL = {"@NonNull", "@NotNull", "@Nonnull", "@NotBlank", "@NotEmpty"}
_CHANGERS = re.compile(r"(add|put|remove|clear|set|append|push|pop|poll|offer|increment).*")


def constants_in(node: Node) -> tuple[Scalar, ...]:
    return tuple(dict.fromkeys(found.value for one in descendants(node, *_LITERALS) if (found := literal(one))))


def patterns_in(node: Node) -> tuple[str, ...]:
    calls = (one for one in descendants(node, "method_invocation") if field(one, "name") in ("compile", "matches"))
    firsts = (literal(first) for call in calls for first in parts(call.child_by_field_name("arguments"))[:1])
    return tuple(first.value for first in firsts if first and isinstance(first.value, str))


@dataclass(frozen=True)
class Declaration:
    """A method or a constructor. The node of an implicit constructor is its class."""

    owner: Class
    node: Node

    @property
    def constructs(self) -> bool:
        return self.node.type != "method_declaration"

    @cached_property
    def member(self) -> str:
        return "" if self.constructs else field(self.node, "name")

    @property
    def type(self) -> Node | None:
        return self.node.child_by_field_name("type")

    @cached_property
    def parameters(self) -> list[tuple[str, Node, Node]]:
        """Each one's name, type and declaration."""
        holder = self.owner.node if self.node.type == "compact_constructor_declaration" else self.node
        found = []
        for node in parts(holder.child_by_field_name("parameters")):
            type, name = [part for part in parts(node) if part.type not in ("modifiers", "dimensions")][-2:]
            found.append((field(name, "name") or text(name), type, node))
        return found

    @cached_property
    def overload(self) -> str:
        """Its parameters' simple type names, which is how the harness knows it."""
        names = (
            type_name(type).rpartition(".")[2] + field(node, "dimensions") + "[]" * (node.type == "spread_parameter")
            for _, type, node in self.parameters
        )
        return ", ".join(names)

    @property
    def name(self) -> str:
        return self.owner.name if self.constructs else f"{self.owner.name}.{self.member}"

    @property
    def id(self) -> str:
        return f"{self.owner.unit.path}:{self.name}({self.overload})"


class Functions:
    def __init__(self, catalogue: Catalogue, may_mock: Callable[[str], bool]) -> None:
        self._catalogue, self._may_mock = catalogue, may_mock
        self._declared = {owner: _declarations(owner) for owner in catalogue.classes}

    def written(self) -> dict[str, list[str]]:
        """Each class's members, as the harness tells them from generated ones."""
        return {
            owner.binary_name: [f"{one.member or '<init>'}/{len(one.parameters)}" for one in declarations]
            for owner, declarations in self._declared.items()
        }

    def all(self, generated: Generated) -> Iterator[Function]:
        owners = {owner.binary_name: owner for owner in self._declared}
        yield from (self._maker(maker, owners[maker.owner]) for maker in generated.makers)
        for owner, declarations in self._declared.items():
            constructors = [self._function(one, "") for one in declarations if one.constructs]
            if owner.binary_name in generated.displaced and declarations[0].node == owner.node:
                constructors = [replace(constructors[0], public=False, access=None)]
            simplest = min(constructors, key=lambda one: (not one.public, len(one.params)))
            yield from constructors
            yield from self._fillers(owner, simplest)
            for one in declarations:
                if not one.constructs and one.node.child_by_field_name("body"):
                    yield self._function(one, simplest.id if owner.is_visible else "")

    def _maker(self, maker: Maker, owner: Class) -> Function:
        source = f"static {owner.path[-1]} {maker.member or 'make'}({maker.parameters}) {{}}"
        declared = Declaration(owner, next(descendants(parse(source.encode()), "method_declaration")))
        path, overload = (*maker.type.split("."), *filter(None, [maker.member])), maker.style or declared.overload
        return Function(
            id=f"{owner.unit.path}:{'.'.join(path)}({overload})",
            name=".".join(path),
            file=owner.unit.path,
            line=line(owner.node),
            end_line=line(owner.node),
            source=source,
            kind="function" if maker.member else "constructor",
            params=(
                *(replace(param, named=bool(maker.style)) for param in self._params(declared)),
                *(() if maker.member or maker.style else self._injected(owner)),
            ),
            access=Export(owner.unit.path, path),
            typed=True,
            overload=overload,
            makes=self._makes(owner),
            generated=True,
        )

    def _fillers(self, owner: Class, constructor: Function) -> Iterator[Function]:
        """Ways to make it with its fields filled, as one call whose keywords are those of a builder or of setters."""
        maker = replace(constructor, public=False, generated=True, calls=(), examples=(), writes=())
        builder = beans.builder_of(self._catalogue, owner) if owner.is_visible else None
        if builder and (properties := beans.settable(self._catalogue, builder[1])):
            name = f"{owner.name}.{builder[0]}"
            yield replace(
                maker,
                id=f"{owner.unit.path}:{name}(builder)",
                name=name,
                kind="function",
                params=tuple(map(self._keyword, properties)),
                access=owner.export(builder[0]),
                overload="builder",
            )
        is_bean = constructor.access and not constructor.params
        if is_bean and (properties := beans.settable(self._catalogue, owner)):
            names = {one.name for one in properties}
            properties += (one for one in beans.handed_out(self._catalogue, owner) if one.name not in names)
            id = f"{owner.unit.path}:{owner.name}(setters)"
            yield replace(maker, id=id, params=tuple(map(self._keyword, properties)), overload="setters")

    def _injected(self, owner: Class) -> tuple[Param, ...]:
        return tuple(replace(self._keyword(one), optional=False) for one in beans.injected(self._catalogue, owner))

    def _keyword(self, one: beans.Property) -> Param:
        """One that needs further objects may be left out. It is left out in place of being null."""
        clues = (clue for clue in self._types(one.owner).clues(one.type) if clue.path or clue.type != "null")
        own = (self._catalogue.declared(node, one.owner.unit) for node in descendants(one.type, "type_identifier"))
        optional = any(found and found.kind != "enum" for found in own)
        return Param(one.name, optional, declared=text(one.type), clues=tuple(clues), named=True)

    def _types(self, owner: Class) -> DeclaredTypes:
        return DeclaredTypes(self._catalogue, owner, self._may_mock(owner.unit.path))

    def _makes(self, made: Class | None) -> tuple[str, ...]:
        return tuple(map(self._catalogue.key, self._catalogue.lineage(made))) if made else ()

    def _function(self, declared: Declaration, constructor: str) -> Function:
        owner, node = declared.owner, declared.node
        words, doc = modifiers(node), javadoc(node) or javadoc(owner.node) * declared.constructs
        is_implicit, is_static = node == owner.node, declared.constructs or "static" in words
        can_run = not declared.constructs or not (owner.is_abstract or owner.is_inner or owner.kind == "enum")
        is_holder = is_implicit and owner.kind == "class" and all("static" in modifiers(one) for one in owner.methods)
        is_holder = is_holder and all("static" in modifiers(one) for one in owner.fields.values()) and not owner.parents
        public = owner.is_visible and "private" not in words and can_run and not is_holder
        made = owner if declared.constructs else self._catalogue.declared(declared.type, owner.unit)
        function = Function(
            id=declared.id,
            name=declared.name,
            file=owner.unit.path,
            line=line(node),
            end_line=line(node.child_by_field_name("body") or node) if is_implicit else node.end_point[0] + 1,
            source=text(node).partition("{")[0] + "{}" if is_implicit else text(node),
            kind="constructor" if declared.constructs else "function" if is_static else "method",
            params=(*self._params(declared), *(self._injected(owner) if declared.constructs else ())),
            public=public,
            access=owner.export(*filter(None, [declared.member])) if public and is_static else None,
            owner="" if is_static else constructor,
            member="" if is_static else declared.member,
            doc=_plain(doc),
            returns=field(node, "type"),
            examples=tuple(Example(code, owner.unit.path, line(node)) for code in _examples(doc)),
            typed=True,
            overload=declared.overload,
            makes=self._makes(made),
        )
        return function if is_implicit else self._with_body(function, declared)

    def _params(self, declared: Declaration) -> Iterator[Param]:
        types = self._types(declared.owner)
        for name, type, node in declared.parameters:
            rest = node.type == "spread_parameter"
            is_list = rest or bool(field(node, "dimensions"))
            clues = [Clue("declared", "array", confidence=1.0)] * is_list
            clues += types.of_parameter(name, type, (ELEMENT,) * is_list, declared.node)
            if modifiers(node) & _NEVER_NULL:
                clues = [clue for clue in clues if clue.path or clue.type != "null"]
            if declared.member == "equals" and text(type) == "Object":
                clues.append(Clue("declared", self._catalogue.key(declared.owner), confidence=1.0))
            clues += comparisons(name, declared.node)
            annotations = [text(one) for one in descendants(node, "annotation", "marker_annotation")]
            written = " ".join([*annotations, text(type) + "..." * rest + field(node, "dimensions")])
            yield Param(
                name, rest=rest, declared=written, clues=tuple(replace(c, line=c.line or line(node)) for c in clues)
            )

    def _with_body(self, function: Function, declared: Declaration) -> Function:
        owner, node = declared.owner, declared.node
        variables = {name: one.child_by_field_name("type") for name, one in owner.fields.items()}
        for one in descendants(node, *_VARIABLES):
            for holder in one.children_by_field_name("declarator") or [one]:
                variables[field(holder, "name")] = one.child_by_field_name("type")
        used = [name for name in dict.fromkeys(map(text, descendants(node, "identifier"))) if name in owner.fields]
        changed = {target.removeprefix("this.").partition("[")[0] for target in _changed(node)}
        shared = {name: name if "static" in modifiers(owner.fields[name]) else f"this.{name}" for name in used}
        calls = descendants(node, "method_invocation", "object_creation_expression", "explicit_constructor_invocation")
        return replace(
            function,
            needs=tuple(dict.fromkeys(clip(text(owner.fields[name]), 160) for name in used)),
            calls=tuple(site for call in calls if (site := self._site(call, declared, variables))),
            reads=tuple(label for name, label in shared.items() if not name.isupper()),
            writes=tuple(label for name, label in shared.items() if name in changed),
            guards=tuple(_guards(node)),
            constants=constants_in(node),
            patterns=patterns_in(node),
        )

    def _site(self, call: Node, caller: Declaration, variables: dict[str, Node | None]) -> CallSite | None:
        owner, member = caller.owner, field(call, "name")
        receiver = field(call, "object").removeprefix("this.") or field(call, "constructor")
        if call.type == "object_creation_expression":
            type = type_name(call.child_by_field_name("type"))
        elif receiver in ("", "this", "super"):
            type = next(iter(owner.parents), "") if receiver == "super" else owner.name
        else:
            type = type_name(variables[receiver]) if receiver in variables else receiver
        nodes = parts(call.child_by_field_name("arguments"))
        names = {name for name, _, _ in caller.parameters}
        args = tuple(_argument(node, names) for node in nodes)
        site = CallSite(line(call), clip(text(call), 120), args=args)
        if target := self._catalogue.find(type, owner.unit):
            types = [type_name(variables.get(text(node))) for node in nodes]
            callee = self._overload([*self._catalogue.lineage(target), *filter(None, [target.outer])], member, types)
            return replace(site, callee=callee.id) if callee and callee != caller else None
        imported = next((one for one in owner.unit.imports if one.endswith(f".{type}")), "java.")
        if imported.startswith("java."):
            return None
        return replace(site, library=imported.rpartition(".")[0], member=f"{type}.{member}".rstrip("."))

    def _overload(self, owners: list[Class], member: str, types: list[str]) -> Declaration | None:
        """The best match by the arguments whose types show. An abstract method stands for one that implements it."""
        found = [one for owner in owners for one in self._declared[owner] if one.member == member]
        if found and member and not any(one.node.child_by_field_name("body") for one in found):
            below = (owner for owner in self._declared if owners[0] in self._catalogue.lineage(owner))
            found = [one for owner in below for one in self._declared[owner] if one.member == member]
        return max(
            (one for one in found if not member or one.node.child_by_field_name("body")),
            key=lambda one: (
                len(one.parameters) == len(types),
                sum(type_name(type) == given for (_, type, _), given in zip(one.parameters, types, strict=False)),
            ),
            default=None,
        )


def _declarations(owner: Class) -> list[Declaration]:
    written = [Declaration(owner, node) for node in owner.members if node.type in _CONSTRUCTORS]
    implicit = Declaration(owner, owner.node)
    has_implicit = not written or (owner.kind == "record" and all(one.id != implicit.id for one in written))
    return [*[implicit] * has_implicit, *written, *(Declaration(owner, node) for node in owner.methods)]


def _argument(node: Node, parameters: set[str]) -> Argument:
    found, source = literal(node), text(node)
    return Argument(
        clip(source, 60), constants=(found.value,) if found else (), parameter=source * (source in parameters)
    )


def _changed(node: Node) -> Iterator[str]:
    yield from (field(one, "left") for one in descendants(node, "assignment_expression"))
    yield from (text(parts(one)[0]) for one in descendants(node, "update_expression"))
    calls = descendants(node, "method_invocation")
    yield from (field(call, "object") for call in calls if _CHANGERS.fullmatch(field(call, "name")))


def _guards(node: Node) -> Iterator[tuple[int, str]]:
    for one in descendants(node, "if_statement", "method_invocation"):
        then = one.child_by_field_name("consequence")
        if then and "throw_statement" in (part.type for part in (then, *parts(then))):
            yield line(one), clip(field(one, "condition")[1:-1], 120)
        elif field(one, "name") == "requireNonNull" and (given := parts(one.child_by_field_name("arguments"))):
            yield line(one), f"{text(given[0])} == null"


def comparisons(name: str, node: Node) -> Iterator[Clue]:
    for one in descendants(node, "binary_expression", "method_invocation", "switch_expression"):
        if one.type == "switch_expression":
            sides = [value for label in descendants(one, "switch_label") for value in parts(label)]
            is_about = field(one, "condition") == f"({name})"
        else:
            sides = [*parts(one), *parts(one.child_by_field_name("arguments"))]
            test = field(one, "operator") or field(one, "name")
            is_about = name in map(text, sides) and bool(re.match("[<>]=?$|[=!]=|equals|startsWith|endsWith", test))
        constants = tuple(found.value for side in sides if (found := literal(side)) and found.value is not None)
        if is_about and constants:
            yield Clue("compared", constants=constants, text=clip(text(one), 60), line=line(one))


def _plain(doc: str) -> str:
    """Javadoc without its markup."""
    doc = re.sub(r"\{@(?:code|link|linkplain|literal|value)\s+#?((?:[^{}]|\{[^{}]*\})*)\}", r"\1", doc)
    return re.sub(r"</?(p|pre|b|i|em|code|ul|ol|li|a|br|h\d)\b[^>]*>", "", doc).strip()


def _examples(doc: str) -> list[str]:
    blocks = (_plain(block) for block in re.findall(r"<pre>(.*?)</pre>", doc, re.DOTALL))
    return [block.replace("&lt;", "<").replace("&gt;", ">").replace("&quot;", '"') for block in blocks if "(" in block]
