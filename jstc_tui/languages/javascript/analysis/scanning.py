"""Turns one source file into a ParsedFile."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Literal

from tree_sitter import Node

from jstc_tui.domain.code import Argument, Clue, Example, Function, Param
from jstc_tui.domain.limits import NESTING
from jstc_tui.languages.javascript.analysis import vocabulary as words
from jstc_tui.languages.javascript.analysis.bodies import Bodies
from jstc_tui.languages.javascript.analysis.browser import JSX, browser_needs, optional_texts
from jstc_tui.languages.javascript.analysis.clues import distinct, merged, within
from jstc_tui.languages.javascript.analysis.jsdoc import parse_doc, typedefs
from jstc_tui.languages.javascript.analysis.notation import result_types
from jstc_tui.languages.javascript.analysis.parameters import Parameters
from jstc_tui.languages.javascript.analysis.parsed import Import, Link, Named, ParsedCall, ParsedFile, ParsedFunction
from jstc_tui.languages.javascript.analysis.references import (
    INSTANCE,
    References,
    base_of,
    constructor_of,
    is_constructor,
    required,
)
from jstc_tui.languages.javascript.analysis.scopes import Scopes
from jstc_tui.languages.javascript.analysis.syntax import (
    CLASSES,
    DEFINITIONS,
    FUNCTIONS,
    TooDeep,
    Tree,
    arguments,
    bare,
    brief,
    callee,
    dotted,
    field,
    key_name,
    literal,
    member,
    parts,
    string,
    text,
    type_of,
)
from jstc_tui.languages.javascript.analysis.usage import Usage
from jstc_tui.languages.javascript.dialects import is_compiled

ANONYMOUS = "<anonymous>"
_MAX_CONSTANTS = 200
_MAX_MEMBERS = 600
_HOLDERS = frozenset({
    "variable_declarator", "lexical_declaration", "variable_declaration", "assignment_expression", "pair",
    "expression_statement", "export_statement", "field_definition", "public_field_definition",
})  # fmt: skip
_INVOCATIONS = ("call_expression", "new_expression")
_DEFERRING = DEFINITIONS | {"try_statement", "if_statement", "ternary_expression", "binary_expression"}
_LEGAL = re.compile(r"copyright|licen[sc]e|^eslint|^global |^jshint", re.IGNORECASE)


def scan(path: str, content: bytes) -> ParsedFile:
    try:
        return _Scanner(path, Tree(content, PurePosixPath(path).suffix)).scan()
    except TooDeep as deep:
        return ParsedFile(problem=f"nests more than {NESTING} levels deep", error_line=deep.line)
    except RecursionError:
        return ParsedFile(problem="nests too deeply to analyse")


class _Scanner:
    def __init__(self, path: str, tree: Tree) -> None:
        self._path = path
        self._tree = tree
        self._scopes = Scopes(tree)
        self._references = References(tree, self._scopes)
        self._usage = Usage(tree, self._scopes, self._references)
        self._bodies = Bodies(tree, self._scopes)
        self._aliases = typedefs(map(text, tree.find("comment")))
        self._parameters = Parameters(tree, self._usage, self._aliases)
        self._jsx = bool(tree.find(*JSX))
        self._browser = browser_needs(tree, self._scopes) if self._jsx or is_compiled(path) else {}
        self._texts = optional_texts(tree)
        self._ids = self._identify()
        self._calls = self._find_calls()

    def scan(self) -> ParsedFile:
        tree, outside = self._tree, self._bodies[self._tree.root]
        return ParsedFile(
            functions=tuple(map(self._function, self._ids)),
            names=tuple(self._names()),
            imports=tuple(self._imports()),
            module_syntax=not all(map(_is_commonjs, tree.find("import_statement", "export_statement"))),
            jsx=self._jsx,
            doc=self._file_doc(),
            constants=distinct(outside.constants)[:_MAX_CONSTANTS],
            patterns=tuple(dict.fromkeys(outside.patterns)),
            members=merged(self._members(), _MAX_MEMBERS, by_kind=False),
            outline=self._outline(),
            error_line=tree.first_error_line(),
        )

    def _identify(self) -> dict[Node, str]:
        ids: dict[Node, str] = {}
        taken: Counter[str] = Counter()
        for node in self._tree.find(*DEFINITIONS):
            if constructor_of(node) == node:
                parent = self._tree.function_around(node)
                name = f"{ids[parent]}." if parent else f"{self._path}:"
                name += self._name(node)
                taken[name] += 1
                ids[node] = name if taken[name] == 1 else f"{name}#{taken[name]}"
        return ids

    def _name(self, node: Node) -> str:
        place = self._references.place(node)
        steps = [step for step in (place[1:] if place[:1] == ("exports",) and place[1:] else place) if step != INSTANCE]
        return ".".join(steps) or ANONYMOUS

    def _statement(self, node: Node) -> Node:
        """The declaration or assignment that holds a function, which is where its comment stands."""
        while (parent := self._tree.parent(node)).type in _HOLDERS:
            if parent.type.endswith("_declaration") and parts(parent)[0] != node:
                break
            node = parent
        return node

    def _function(self, node: Node) -> ParsedFunction:
        tree, body, statement = self._tree, self._bodies[node], self._statement(node)
        comment = tree.comment_before(statement)
        if is_constructor(node) and not comment:
            comment = tree.comment_before(self._statement(tree.parent(tree.parent(node))))
        doc, line = parse_doc(comment), tree.line(node)
        doc_line = max(tree.line(statement) - comment.count("\n") - 1, 1)
        params = self._parameters.of(node, doc)
        parent, place = tree.function_around(node), self._references.place(node)
        holder = self._references.constructor(place[:-2]) if place[-2:-1] == (INSTANCE,) else None
        # A class that has no constructor stands in for it with its first line alone.
        end = field(node, "body").start_byte + 1 if node.type in CLASSES else node.end_byte
        function = Function(
            id=self._ids[node],
            name=self._name(node),
            file=self._path,
            line=line,
            end_line=line if node.type in CLASSES else tree.end_line(node),
            source="",
            kind=self._kind(node),
            params=params,
            owner=self._ids.get(holder, "") if holder else "",
            member=place[-1] if place[-2:-1] == (INSTANCE,) else "",
            parent=self._ids[parent] if parent else "",
            style=self._style(node, params, doc.returns),
            doc=doc.text,
            returns=doc.returns,
            return_types=result_types(doc.returns, self._aliases),
            reads=tuple(sorted(body.reads)),
            writes=tuple(sorted(body.writes)),
            guards=tuple(body.guards),
            constants=distinct(body.constants)[:_MAX_CONSTANTS],
            patterns=tuple(dict.fromkeys(body.patterns)),
            examples=tuple(Example(code, self._path, doc_line + offset) for offset, code in doc.examples),
        )
        opening = node.child_by_field_name("name" if node.type in CLASSES else "parameters")
        anchors = (tree.position(node), tree.position(opening or node))
        start = statement.start_byte if tree.line(statement) == line else node.start_byte
        needs, base = tuple(sorted(body.needs)), base_of(node)
        modifiers = (part for part in statement.children if part.type == "accessibility_modifier")
        return ParsedFunction(
            function,
            anchors,
            (start, end),
            needs,
            tuple(self._calls[node]),
            base and self._link(base),
            hidden=any(text(part) in ("private", "protected") for part in modifiers),
            browser=self._browser.get(node, ""),
            texts=tuple(dict.fromkeys(self._texts.get(node, ()))),
        )

    def _kind(self, node: Node) -> Literal["function", "constructor", "method", "getter", "setter"]:
        place, keywords = self._references.place(node), {child.type for child in node.children}
        if node.type in CLASSES or is_constructor(node):
            return "constructor"
        if keywords & {"get", "set"}:
            return "getter" if "get" in keywords else "setter"
        if place[-2:-1] == (INSTANCE,):
            return "method"
        sets_fields = any(name.startswith("this.") for name in self._bodies[node].writes)
        capital = any(name[:1].isupper() for name in (*place[-1:], text(node.child_by_field_name("name"))))
        return "constructor" if sets_fields and capital and node.type.startswith("function") else "function"

    def _style(self, node: Node, params: tuple[Param, ...], returns: str) -> Literal["sync", "promise", "callback"]:
        results = [self._scopes.value(result) for result in self._bodies[node].results]
        keywords = {child.type for child in node.children}
        if "async" in keywords:
            return "sync" if "*" in keywords else "promise"
        if any(words.CALLBACK_NAME.fullmatch(param.name) for param in params):
            return "callback"
        return "promise" if returns.startswith("Promise") or any(map(_is_promise, results)) else "sync"

    def _link(self, node: Node) -> Link | None:
        found = self._references.resolve(node)
        if found and found.definition in self._ids:
            return Link(self._ids[found.definition])
        return Link(module=found.module, path=found.path) if found and found.module else None

    def _find_calls(self) -> dict[Node, list[ParsedCall]]:
        """A call in an anonymous callback also counts for the function around that."""
        calls: dict[Node, list[ParsedCall]] = defaultdict(list)
        for call in self._tree.find("call_expression", "new_expression"):
            target, given = callee(call), arguments(call)
            if (access := member(target)) and access[1] in ("call", "apply") and self._link(access[0]):
                target, given = access[0], given[1:] if access[1] == "call" else []
            if target.type in DEFINITIONS or not (link := self._link(target)):
                continue
            values = [self._scopes.value(argument) for argument in given]
            made = [(n, self._link(callee(v))) for n, v in enumerate(values) if v.type in _INVOCATIONS]
            results = tuple((position, maker) for position, maker in made if maker)
            caller = self._tree.function_around(call)
            while caller:
                args = tuple(self._argument(argument, caller) for argument in given)
                calls[caller].append(ParsedCall(self._tree.line(call), brief(call, 100), link, args, results))
                caller = None if self._references.place(caller) else self._tree.function_around(caller)
        return calls

    def _argument(self, node: Node, caller: Node) -> Argument:
        value = self._scopes.value(node)
        binding = self._scopes.get(value)
        own = binding and binding.parameter and not binding.path and binding.function == caller
        return Argument(brief(node), type_of(value), literal(value), binding.name if binding and own else "")

    def _names(self) -> Iterator[Named]:
        """What lets a wrapper's result be traced to the function that it wraps, through any renaming."""
        tree = self._tree
        named = [(text(node), node) for node in tree.find("shorthand_property_identifier")]
        for node in tree.find("assignment_expression"):
            if len(path := dotted(field(node, "left"))) > 1:
                named.append(("" if path == ("module", "exports") else path[-1], field(node, "right")))
        named += [(key_name(field(node, "key")) or "?", field(node, "value")) for node in tree.find("pair")]
        named += [(key_name(node.children[-1]), field(node, "name")) for node in tree.find("export_specifier")]
        for node in tree.find("export_statement"):
            if value := node.child_by_field_name("value"):
                named.append(("default", value))
            for declarator in parts(node.child_by_field_name("declaration")):
                if declarator.type == "variable_declarator":
                    named.append((text(field(declarator, "name")), field(declarator, "value")))
        for name, expression in named:
            value = self._scopes.value(expression)
            while value.type == "assignment_expression":
                value = bare(field(value, "right"))
            if link := self._link(value):
                yield Named(name, link)
            elif value.type == "call_expression" and (link := self._wrapped(value)):
                yield Named(name, link, brief(callee(value)))

    def _wrapped(self, call: Node) -> Link | None:
        """The function in `wrap(f)` or `wrap(other(f))`."""
        given = [self._scopes.value(argument) for argument in arguments(call)]
        inner = [argument for value in given if value.type == "call_expression" for argument in arguments(value)]
        return next(filter(None, map(self._link, (*given, *inner))), None)

    def _imports(self) -> Iterator[Import]:
        tree = self._tree
        for node in tree.find("import_statement", "import_require_clause", "export_statement", "call_expression"):
            if source := node.child_by_field_name("source"):
                yield Import(string(source), tree.line(node), eager=True)
            elif specifier := required(node):
                lazy = any(ancestor.type in _DEFERRING for ancestor in tree.ancestors(node))
                yield Import(string(specifier), tree.line(node), not lazy and text(callee(node)) == "require")

    def _members(self) -> Iterator[Clue]:
        by_name: dict[str, list[Clue]] = defaultdict(list)
        for node in self._tree.find("member_expression"):
            name = text(field(node, "property"))
            builtin = name in words.MEMBER_OF or name in words.UNIVERSAL_MEMBERS or name in ("length", "exports")
            if not name.startswith("#") and not (builtin and self._tree.parent(node).type == "call_expression"):
                by_name[name] += (clue for clue in self._usage.of_expression(node) if clue.type and not clue.path)
                if (call := self._tree.parent(node)).type == "call_expression":
                    by_name[name] += (clue for clue in self._usage.of_result(call) if len(clue.path) == 1)
        for name, clues in by_name.items():
            yield from within((name,), merged(clues, by_kind=False) if clues[1:] else clues)
        for pattern in self._tree.find("object_pattern"):
            for entry in parts(pattern):
                yield from (clue for clue in self._usage.of_entry(entry) if clue.type and len(clue.path) == 1)

    def _file_doc(self) -> str:
        for node in self._tree.root.named_children:
            if node.type not in ("comment", "hash_bang_line") and not text(node).startswith(("'use ", '"use ')):
                break
            doc = parse_doc(text(node) if node.type == "comment" else "")
            overview = "".join(tag.body for tag in doc.all("file", "fileoverview", "overview")[:1]) or doc.summary
            if re.search(r"\w", overview) and not _LEGAL.search(overview) and not doc.params:
                return overview.strip()
        return ""

    def _outline(self) -> str:
        digest, position = hashlib.sha256("\n".join(self._ids.values()).encode()), 0
        omitted = [*self._tree.find("comment"), *(field(node, "body") for node in self._tree.find(*FUNCTIONS))]
        for node in sorted(omitted, key=lambda node: node.start_byte):
            if node.start_byte >= position:
                digest.update(self._tree.content[position : node.start_byte].strip())
                position = node.end_byte
        digest.update(self._tree.content[position:].strip())
        return digest.hexdigest()


def _is_commonjs(statement: Node) -> bool:
    """TypeScript's `export = a` and `import a = require('a')`."""
    return any(child.type in ("=", "import_require_clause") for child in statement.children)


def _is_promise(node: Node) -> bool:
    if node.type != "call_expression":
        return type_of(node) == "promise"
    access = member(callee(node))
    return access is not None and (access[1] in ("then", "catch", "finally") or access[0].text == b"Promise")
