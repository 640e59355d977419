"""Adds tests to a saved file, takes some out, and points it at a source that has moved."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path
from urllib.parse import unquote

from tree_sitter import Node

from jstc_tui.domain.code import SourceFile
from jstc_tui.domain.suite import Block, Use
from jstc_tui.languages.javascript.analysis.packages import locate_file, locate_source
from jstc_tui.languages.javascript.analysis.syntax import parts, string, text
from jstc_tui.languages.javascript.own_runner import installed
from jstc_tui.languages.javascript.suite import places, runners, support
from jstc_tui.languages.javascript.suite.manners import behind_alias
from jstc_tui.languages.javascript.suite.render import Renderer
from jstc_tui.languages.javascript.suite.script import Load, Script, syntax_of, words_of
from jstc_tui.languages.splicing import (
    Edit,
    cut,
    end_of_line,
    inserting,
    margin,
    replacing,
    source,
    spliced,
    spliced_within,
    with_commas,
)

_SCAFFOLDING = re.compile(
    r"""['"]use strict['"]|const require = createRequire|let [\w$, \n]+(:|;?\Z)|suite\((['"]).*\2\);?\Z"""
    r"|(jest|vi)\.mock\(['\"]|afterEach\(\(\) => \{\s*\w+\.restoreAll|afterEach\(cleanup\)"
    r"|(vi\.hoisted\(\(\) => \{\s*)?Object\.assign\(process\.env,"
)
_PRETTIER_WIDTH = 80


class JsEditor:
    def __init__(self, renderer: Renderer) -> None:
        self._renderer, self._root = renderer, renderer.conventions.root
        self._width = _PRETTIER_WIDTH if installed(renderer.conventions.project, "prettier") else renderer.style.width

    def blocks(self, path: Path, text: str) -> list[Block] | None:
        script = Script.parsed(path, text)
        return [script.block(name) for name in script.tests] if script else None

    def uses(self, path: Path, text: str) -> list[Use]:
        return [
            Use(module, frozenset(load.bindings), self._located(module))
            for module, load in self._own_loads(path, Script(path, text))
        ]

    def spellings(self, path: Path, text: str) -> dict[str, str]:
        """How a file names each source that it imports."""
        return {self._located(name): string(load.specifier) for name, load in self._own_loads(path, Script(path, text))}

    def _located(self, module: str) -> str:
        return locate_file(self._root, module) or locate_source(self._root, module)

    def without(self, path: Path, text: str, names: Set[str]) -> str:
        before = Script(path, text)
        kept = {test.statement for name, test in before.tests.items() if name not in names}
        gone = [before.tests[name] for name in names]
        rows = with_commas({test.row for test in gone if test.row and test.statement in kept})
        script = Script(path, cut(text, rows | {test.statement for test in gone} - kept))
        while empty := [part.statement for part in script.parts.values() if _is_empty_suite(script, part.statement)]:
            script = Script(path, cut(script.source, empty))
        loads = {load.statement for load in script.loads}
        body = dropwhile(lambda node: node.type == "comment", script.root.named_children)
        if all(node in loads or _is_scaffolding(node) for node in body):
            return ""
        unused = _words_used(before) - _words_used(script)
        shortened = (load for load in script.loads if load.pattern and load.bindings.keys() - unused)
        edits = [self._listing(load, _members(load, load.bindings.keys() - unused)) for load in shortened
                 if load.bindings.keys() & unused]  # fmt: skip
        script = Script(path, spliced(script.source, edits))
        idle = (load for load in script.loads if load.bindings and load.bindings.keys() <= unused)
        return cut(script.source, {load.statement for load in idle})

    def merged(self, path: Path, text: str, addition: str) -> str | None:
        old, new, conventions = Script(path, text), Script.parsed(path, addition), self._renderer.conventions
        if new is None or runners.written_for(text, conventions) != runners.written_for(addition, conventions):
            return None
        imports = self._imports(old, new)
        return None if imports is None else spliced(text, [*imports, *_joining(old, old.root, new, new.root)])

    def moved(
        self, path: Path, text: str, module: str, source: SourceFile, is_free: Callable[[Path], bool]
    ) -> tuple[Path, str]:
        root, script = self._root, Script(path, text)
        new = next(
            filter(is_free, places.renamed(path, root / module, root / source.path, root, self._renderer.index)), path
        )
        old = {string(load.specifier) for name, load in self._own_loads(path, script) if name == module}
        edits = []
        for node in {*script.paths, *(load.specifier for load in script.loads)}:
            if string(node) in old:
                specifier = self._renderer.specifier(source.path, new.parent)
            elif node in script.paths and new.parent != path.parent:
                specifier = self._renderer.relative(str(path.parent / string(node)), new.parent)
            else:
                continue
            edits.append(replacing(node, replace(self._renderer.style, quote=_quote(node)).string(specifier)))
        return new, spliced(text, edits)

    def _own_loads(self, path: Path, script: Script) -> Iterator[tuple[str, Load]]:
        """Each with the path that it names, from the project's folder."""
        for load in script.loads:
            specifier = string(load.specifier)
            if re.match(r"\.\.?(/|$)", specifier) and not support.is_named_by(specifier):
                spellings = [os.path.relpath(path.parent / one, self._root) for one in (specifier, unquote(specifier))]
                yield spellings[not os.path.exists(self._root / spellings[0])], load
            elif not specifier.startswith(".") and (module := behind_alias(self._renderer.conventions, specifier)):
                yield module, load

    def _imports(self, old: Script, new: Script) -> list[Edit] | None:
        """None if a name means one thing in the file and another in the addition."""
        had = {name: load for load in _top_loads(old) for name in load.bindings}
        loads = {load.statement: load for load in _top_loads(new)}
        declared = {name for node in old.set_up(old.root) for name in _declared(node)}
        edits = []
        for statement in new.set_up(new.root):
            if (load := loads.get(statement)) is None:
                is_there = syntax_of(statement) in map(syntax_of, old.set_up(old.root))
                edits += [] if is_there else [_importing(old, statement, source(statement))]
                continue
            missing = load.bindings.keys() - had.keys()
            if missing & declared or any(had[n].origin(n) != load.origin(n) for n in load.bindings.keys() - missing):
                return None
            twin = next((one for one in _top_loads(old) if _can_share_braces(one, load)), None)
            if missing and twin:
                edits.append(self._listing(twin, [*_members(twin, twin.bindings), *_members(load, missing)]))
            elif missing:
                fewer = [self._listing(load, _members(load, missing))] if load.bindings.keys() - missing else []
                edits.append(_importing(old, statement, spliced_within(statement, fewer)))
        return edits

    def _listing(self, load: Load, members: list[str]) -> Edit:
        assert load.pattern
        members.sort(key=lambda member: (not member.startswith("default"), member.lower(), member))
        line = f"{{ {', '.join(members)} }}"
        if len(line) + len(source(load.statement)) - len(source(load.pattern)) <= self._width:
            return replacing(load.pattern, line)
        lines = "".join(f"{self._renderer.style.indent}{member},\n" for member in members)
        return replacing(load.pattern, f"{{\n{lines}}}")


def _quote(literal: Node) -> str:
    return '"' if text(literal).startswith('"') else "'"


def _top_loads(script: Script) -> list[Load]:
    return [load for load in script.loads if load.statement.parent == script.root]


def _members(load: Load, names: Iterable[str]) -> list[str]:
    return [source(load.bindings[name]) for name in names if load.bindings[name].parent == load.pattern]


def _can_share_braces(one: Load, other: Load) -> bool:
    alike = one.pattern is not None and other.pattern is not None and one.pattern.type == other.pattern.type
    only_types = {text(load.statement).startswith("import type ") for load in (one, other)}
    return alike and len(only_types) == 1 and string(one.specifier) == string(other.specifier)


def _declared(statement: Node) -> set[str]:
    named = (node.child_by_field_name("name") for node in (statement, *parts(statement)))
    return {word for node in named if node for word in words_of(node)}


def _importing(script: Script, like: Node, line: str) -> Edit:
    """After the statements of its kind that open the file."""
    first = min((part.start_byte for part in script.parts), default=script.root.end_byte)
    opening = [node for node in parts(script.root) if node.end_byte <= first]
    kin = [node for node in opening if node.type == "import_statement" or like.type != "import_statement"]
    if kin:
        return inserting(end_of_line(script.source, kin[-1]), f"\n{line}")
    return inserting(next(iter(parts(script.root)), script.root).start_byte, f"{line}\n")


def _joining(old: Script, body: Node, new: Script, added: Node) -> Iterator[Edit]:
    """A suite's tests join the one of the same title, if that sets up all that they need."""
    last = parts(body)[-1] if parts(body) else body
    for part in new.within(added, "suite", "test"):
        twins = (one for one in old.within(body, "suite") if part.role == "suite" and one.title == part.title)
        for twin in twins:
            present = set(map(syntax_of, old.set_up(twin.body)))
            lacking = [node for node in new.set_up(part.body) if syntax_of(node) not in present]
            tests = old.within(twin.body, "suite", "test")
            if tests and all(text(node).startswith(("afterEach", "teardown")) for node in lacking):
                first = parts(twin.body)[0]
                gap = f"\n\n{margin(old.source, first)}"
                yield from (inserting(first.start_byte, source(node) + gap) for node in lacking)
                yield from _joining(old, twin.body, new, part.body)
                break
        else:
            yield inserting(
                end_of_line(old.source, last), f"\n\n{margin(new.source, part.statement)}{source(part.statement)}"
            )


def _is_scaffolding(statement: Node) -> bool:
    return _SCAFFOLDING.match(text(statement)) is not None


def _is_empty_suite(script: Script, statement: Node) -> bool:
    suite = script.parts[statement]
    idle = {part.statement for part in script.within(suite.body, "hook")}
    return suite.role == "suite" and all(node in idle or _is_scaffolding(node) for node in suite.body.named_children)


def _words_used(script: Script) -> set[str]:
    """Outside the statements that only load or declare a name."""
    idle = [node for node in script.tree.find("lexical_declaration") if _is_scaffolding(node)]
    idle += [node for load in script.loads for node in load.bindings.values()]
    rest = spliced(script.source, (replacing(node, "_") for node in set(idle)))
    return words_of(Script(script.path, rest).root)
