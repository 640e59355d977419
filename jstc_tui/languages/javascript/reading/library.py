"""Calls that are not the code under test: fixtures, and Node's own path and file functions in a test's set-up."""

import posixpath
import re

from jstc_tui.domain.case import Export, Fixture, Func, Let, Lit, Raw, Record, Value
from jstc_tui.languages.javascript.abilities import ABILITIES
from jstc_tui.languages.javascript.reading.draft import Draft, Unstructured
from jstc_tui.languages.javascript.reading.guesses import file_name, temporary
from jstc_tui.languages.javascript.reading.modules import SUPPORT

UNDEFINED = Raw("undefined", "undefined")
FIXTURES = {re.sub(r"_(.)", lambda letter: letter[1].upper(), kind): kind for kind in ABILITIES.fixtures}
SPIES = ("jest.fn", "vi.fn", "sinon.spy", "sinon.stub", "mock.fn")
_CLEAN_UP = ("unlink", "rm", "rmdir")


def library_call(draft: Draft, callee: Export, args: tuple[Value, ...]) -> Value | None:
    """The value of a call that needs no `Call`."""
    name = callee.path[-1] if callee.path else ""
    if callee.module == SUPPORT.module:
        return _fixture(draft, name, args)
    texts = [arg.value for arg in args if isinstance(arg, Lit) and isinstance(arg.value, str)]
    if callee.module == "node:os" and name == "tmpdir":
        return Lit("/tmp")
    if callee.module == "node:path" and name in ("join", "resolve") and args:
        if len(texts) == len(args):
            return Lit(posixpath.normpath("/".join(texts)))
        if len(texts) == len(args) - 1 and (folder := file_name(draft, args[0])):
            return Fixture("temp_path", (Lit("/".join([folder, *texts])),))
    if callee.module.startswith("node:fs") and args:
        return _file_call(draft, name.removesuffix("Sync"), args)
    return None


def _fixture(draft: Draft, name: str, args: tuple[Value, ...]) -> Value:
    if name not in FIXTURES:
        return UNDEFINED  # `idle` and `cleanUp` happen anyway.
    fixture = Fixture(FIXTURES[name], args or ((Func(),) if name == "spy" else ()))
    if fixture.role.part != "environment":
        return fixture
    draft.statements.append(Let("", fixture))
    return UNDEFINED


def _file_call(draft: Draft, name: str, args: tuple[Value, ...]) -> Value | None:
    first = args[0]
    path = first.value if isinstance(first, Lit) and isinstance(first.value, str) else None
    known = file_name(draft, draft.files.get(path) if path is not None else first)
    if name in _CLEAN_UP:
        return UNDEFINED
    if name == "readFile" and known and len(args) == 2:
        return Fixture("read_file", (Lit(known),))
    if name == "writeFile" and len(args) > 1 and (known or path):
        if known:
            draft.let("file", Fixture("temp_file", (Lit(known), args[1])))
        elif path:
            temporary(draft, path, "temp_file", args[1])
        return UNDEFINED
    if name in ("mkdir", "mkdtemp") and path:
        folder = path.rstrip("-") if name == "mkdtemp" else path
        temporary(draft, folder, "temp_folder", Record())
        return Lit(folder)
    if path is not None and not known and not name.startswith(("exists", "stat", "createRead")):
        raise Unstructured
    return None
