"""Rewrites a file of tests to run from the scratch folder, watched by harness/confirm.cjs."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from tree_sitter import Node

from jstc_tui.languages.javascript.analysis.browser import JSX
from jstc_tui.languages.javascript.analysis.syntax import callee, parameters, string, text
from jstc_tui.languages.javascript.dialects import is_typescript
from jstc_tui.languages.javascript.suite.conventions import Conventions
from jstc_tui.languages.javascript.suite.manners import behind_alias
from jstc_tui.languages.javascript.suite.render import as_url
from jstc_tui.languages.javascript.suite.script import Part, Script
from jstc_tui.languages.splicing import Edit, inserting, replacing, source, spliced, spliced_within


def staged(
    script: Script, path: Path, copy: Path, moved: Mapping[Path, Path], conventions: Conventions, in_reverse: bool
) -> str:
    """A test reports as "`copy.name` position". `moved` has the other files that run from a copy."""
    runner, script = conventions.runner, Script(path, _unrolled(script))
    ids = {part.statement: f"{copy.name} {position}" for position, part in enumerate(script.tests.values())}
    edits = [*_relocating(script, path.parent, copy.parent, moved, conventions), *_watching(script, ids, runner)]
    body = _reversed(script, script.root, script.root, edits) if in_reverse else spliced(script.source, edits)
    is_module = copy.suffix in (".mjs", ".mts") or (
        copy.suffix in (".ts", ".tsx", ".jsx") and conventions.prefers_import
    )
    opening = "import $os from 'os';" if is_module else "const $os = require('os');"
    opening = _pragmas(script, path) + opening
    ending = f";describe('after its tests', () => it('settles', $jstc.settle));\n$jstc.loaded('{copy.name}');\n"
    if runner in ("node", "vitest"):
        names, module = "{ describe as $describe, it as $it }", "node:test" if runner == "node" else runner
        required = f"const {names.replace(' as ', ': ')} = require('{module}');"
        opening += f"import {names} from '{module}';" if is_module else required
        ending = ending.replace("describe(", "$describe(").replace(" it(", " $it(")
    elif runner == "mocha":  # whichever interface its settings choose
        ending = ending.replace("describe(", "(globalThis.describe || suite)(").replace(
            " it(", " (globalThis.it || test)("
        )
    return f"{opening}\nconst $jstc = $os.jstcWatch(globalThis);\n{body}\n{ending}"


def relocated(script: Script, path: Path, copy: Path, moved: Mapping[Path, Path], conventions: Conventions) -> str:
    """The same without the watch."""
    edits = list(_relocating(script, path.parent, copy.parent, moved, conventions))
    return _pragmas(script, path) + spliced(script.source, edits)


def _pragmas(script: Script, path: Path) -> str:
    """A copy is out of reach of tsconfig.json. Types are checked apart, on the files as they are saved."""
    is_automatic = script.tree.find(*JSX) and not any("React" in load.bindings for load in script.loads)
    return "/** @jsxRuntime automatic */\n" * bool(is_automatic) + "// @ts-nocheck\n" * is_typescript(path.name)


def _unrolled(script: Script) -> str:
    """With a table of its own for each row, which is then watched and put in order like any test."""
    tables = {test.statement: test.rows for test in script.tests.values() if test.row}

    def alone(table: Node, row: Node) -> str:
        return spliced_within(table, [replacing(script.tree.parent(tables[table][0]), f"[{source(row)}]")])

    edits = (replacing(table, ";\n".join(alone(table, row) for row in rows)) for table, rows in tables.items())
    return spliced(script.source, edits)


def _relocating(
    script: Script, home: Path, folder: Path, moved: Mapping[Path, Path], conventions: Conventions
) -> Iterator[Edit]:
    runner = conventions.runner
    # A plug-in may apply the compiler's aliases only to files in the project.
    for node in {load.specifier for load in script.loads} - script.paths.keys() if runner == "vitest" else ():
        if module := behind_alias(conventions, string(node)):
            yield replacing(node, json.dumps(os.path.relpath(conventions.root / module, folder)))
    for node, is_url in script.paths.items():
        specifier, way = string(node), os.path.relpath(home, folder)
        way = as_url(way) if is_url and runner in ("mocha", "node") else way
        copy = moved.get(Path(os.path.normpath(home / specifier)))
        yield replacing(node, json.dumps(f"./{copy.name}" if copy else os.path.normpath(f"{way}/{specifier}")))
    for node in script.tree.find("identifier", "member_expression"):
        is_declared = script.tree.parent(node).child_by_field_name("name") == node
        if node.text in (b"__dirname", b"import.meta.dirname") and not is_declared:
            yield replacing(node, json.dumps(str(home)))


def _watching(script: Script, ids: Mapping[Node, str], runner: str) -> Iterator[Edit]:
    for part in script.parts.values():
        if text(focused := callee(part.call)).endswith(".only"):  # or no other test would run
            yield replacing(focused, text(focused).removesuffix(".only"))
        if part.function and part.role != "suite":
            scope = part.statement if part.role == "test" else script.tree.parent(part.statement)
            owners = [id for node, id in ids.items() if scope.start_byte <= node.start_byte < scope.end_byte]
            yield inserting(part.function.start_byte, f"$jstc.{part.role}({json.dumps(owners)}, ")
            yield inserting(part.function.end_byte, f", {json.dumps(_calls_back(part, runner))})")


def _calls_back(part: Part, runner: str) -> bool:
    """Whether its last parameter is `done`. Other runners pass a context, and a table passes its row."""
    assert part.function
    is_table = callee(part.call).type == "call_expression"
    return not is_table and len(parameters(part.function)) == {"mocha": 1, "jest": 1, "node": 2}.get(runner)


def _reversed(script: Script, node: Node, body: Node | None, edits: list[Edit]) -> str:
    """The text of `node` after its share of the edits, with the suites and tests in its `body` in reverse."""
    inside = script.within(body, "suite", "test") if body else []
    texts, own = [], [edit for edit in edits if node.start_byte <= edit[0] < node.end_byte]
    for part in inside:
        texts.append(_reversed(script, part.statement, part.body if part.role == "suite" else None, own))
        own = [edit for edit in own if not part.statement.start_byte <= edit[0] < part.statement.end_byte]
    own += (replacing(part.statement, new) for part, new in zip(inside, reversed(texts), strict=True))
    return spliced_within(node, own)
