"""The copy of the fixtures that is saved beside the tests."""

import re
import textwrap
from collections.abc import Set
from functools import cache
from pathlib import Path

from jstc_tui.domain.case import Case, Fixture, Wait
from jstc_tui.languages.javascript.host import HARNESS
from jstc_tui.languages.javascript.suite import mocking
from jstc_tui.languages.javascript.suite.names import camel_case, words_in
from jstc_tui.languages.project_files import text_of

NAME = "support.cjs"
DECLARATIONS = ".d.cts"  # in place of its suffix, for tests in TypeScript
FOR_FILES = frozenset(
    {
        "cleanUp",
        "discardLogs",
        "discardLogsInTest",
        "forgetModules",
        "importFresh",
        "relay",
        "relayPackage",
        "setVariable",
    }
)
PURPOSE = "// Fixtures for the tests that jstc generated"
# Linters object to a test that passes `any` around, or drops what may be a promise.
_RESULTS = {
    **dict.fromkeys(("printed", "readFile", "tempFile", "tempFolder", "tempPath"), "string"),
    "discardLogs": "() => void",
    "idle": "Promise<void>",
    "listFiles": "string[]",
    "openFile": "number",
    "sendRequest": "Promise<{ status: number; headers: Record<string, string>; text: string; body: any }>",
    "server": "Promise<string>",
    "spy": "((...args: any[]) => any) & { calls: any[][]; called(count?: number): Promise<void> }",
}

# A top-level declaration starts at the margin, after its comment. What it holds is indented, or closes it.
_DECLARATION = re.compile(r"^(?:(?://|/\*\*| \*).*\n)*\w.*\n(?:\n*[ })\]].*\n)*\n*", re.MULTILINE)
_DECLARES = re.compile(r"^(?:async function|function|const|let) (\w+|\{.*?\})", re.MULTILINE)
_COMMENT = re.compile(r"^\s*(//|/\*\*| \*).*", re.MULTILINE)


def is_named_by(specifier: str) -> bool:
    return re.fullmatch(r"(\.|\.\.?(/.+)?/jstc)/support(\.\d+)?\.cjs|\.\./support(\.\d+)?\.cjs", specifier) is not None


def is_file(path: Path) -> bool:
    return re.fullmatch(r"support(\.\d+)?\.(cjs|d\.cts)", path.name) is not None


def is_in(folder: Path) -> bool:
    return PURPOSE in text_of(folder / NAME)


def needed_by(case: Case) -> set[str]:
    fixtures = {camel_case(value.kind) for value in case.values() if isinstance(value, Fixture)}
    fixtures = fixtures.difference(map(camel_case, (*mocking.KINDS, "joined"))) | mocking.helpers_for(case)
    fixtures |= {"sendRequest"} if case.fixtures("http_client") else set()
    return fixtures | ({"idle"} if Wait() in case.statements else set())


def leaves_traces(case: Case) -> bool:
    """Whether `cleanUp` has anything to undo after it."""
    return any("undoings" in _closure(frozenset({name})) for name in needed_by(case))


def exported() -> set[str]:
    return set(_parts()[1])


def among(words: Set[str]) -> set[str]:
    return exported() & words


def source(wanted: Set[str], prefixed: bool = True) -> str:
    """A module of these fixtures, and only what they need. `prefixed`: built-ins have their `node:` names."""
    needed = _closure(frozenset(wanted))

    def trimmed(names: re.Match[str]) -> str:
        return f"const {{ {', '.join(sorted(words_in(names[1]) & needed))} }}"

    kept = ""
    for names, text in _parts()[0]:
        if names & needed:
            kept += re.sub(r"^const \{(.*?)\}", trimmed, text, flags=re.MULTILINE)
        elif text.endswith("\n\n") and not kept.endswith("\n\n"):
            kept += "\n"
    kept = re.sub(r"require\('(?=\w+')", "require('node:", kept) if prefixed else kept
    exports = "".join(f"  {name},\n" for name in sorted(wanted))
    return f"'use strict';\n\n{kept.strip()}\n\nmodule.exports = {{\n{exports}}};\n"


def declarations(wanted: Set[str]) -> str:
    return "".join(f"export function {name}(...args: any[]): {_RESULTS.get(name, 'any')};\n" for name in sorted(wanted))


def embedded(file: str, wanted: Set[str], is_module: bool, prefixed: bool = True) -> str:
    """`file` with its fixtures at the end instead of imported, so that it can stand alone."""
    loads = re.search(
        rf"^(const|import) (\w+|\{{[^}}]*\}}) (?:from |= require\()['\"]\./{NAME}['\"].*", file, re.MULTILINE
    )
    if loads is None:
        return file
    body = source(wanted, prefixed).removeprefix("'use strict';\n\n").replace("module.exports =", "return")
    names = loads[2].replace(" as ", ": ")
    line = f"const {names} = fixtures();"
    is_module = is_module and loads[1] == "import"
    if is_module:
        body = "const { dirname: __dirname, filename: __filename } = import.meta;\n" * ("__dirname" in body) + body
        body = f"const require = (await import('node:module')).createRequire(import.meta.url);\n{body}"
        line = f"const {names} = await fixtures();"
    function = f"{'async ' * is_module}function fixtures() {{\n{textwrap.indent(body, '  ')}}}\n"
    return f"{file[: loads.start()]}{line}{file[loads.end() :]}\n{function}"


@cache
def _parts() -> tuple[list[tuple[set[str], str]], set[str]]:
    body, _, exports = (HARNESS / NAME).read_text(encoding="utf-8").partition("module.exports =")
    texts = _DECLARATION.findall(body[body.index("const ") :])
    return [(words_in(" ".join(_DECLARES.findall(text))), text) for text in texts], words_in(exports)


@cache
def _closure(names: frozenset[str]) -> frozenset[str]:
    texts = (text for declared, text in _parts()[0] if declared & names)
    uses = (re.sub(r"^const \{.*?\}", "", _COMMENT.sub("", text), flags=re.MULTILINE) for text in texts)
    grown = names.union(*(words_in(re.sub(r"'[^'\n]*'|\w+:", "", text)) for text in uses))
    return names if grown == names else _closure(grown)
