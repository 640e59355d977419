"""The JavaScript that a user writes: set-ups, and tests for the project's runner to run as they are."""

import os
import posixpath
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from jstc_tui.domain.case import Call, Case, Export, Let, Lit, Ref
from jstc_tui.domain.code import Function
from jstc_tui.domain.errors import JstcError
from jstc_tui.domain.tests import Feedback, Snippet
from jstc_tui.domain.text import clip
from jstc_tui.languages.javascript.reading.arranging import driver_for
from jstc_tui.languages.javascript.reading.blocks import Block
from jstc_tui.languages.javascript.reading.draft import Unstructured, tidied
from jstc_tui.languages.javascript.reading.modules import Modules
from jstc_tui.languages.javascript.reading.statements import Statements
from jstc_tui.languages.javascript.reading.syntax import declared, free_names, parse

_FORMS = "A set-up holds imports, declarations, calls and requests. Move anything else into a function, and call that."
_GUESSES = ("syntax", "unknown name", "dropped", "undefined variable", "receiver")
_SPECIFIER = re.compile(r"""((?:\bfrom|\brequire\(|\bimport\(?|\b(?:jest|vi)\.\w+\()\s*["'])(\.[^"'\n]*)(?=["'])""")
_IMPORT = re.compile(r"""(?:const|let|var|import)\s+(.+?)\s*(?:=\s*require\(|from\s*)["']([^"']+)["']""", re.DOTALL)
_TEST = re.compile(r"(?<![\w$.])(it|test|specify|describe)(\.\w+)*\s*[(`]")


class JsUserCode:
    comment = "//"

    def __init__(self, modules: Modules) -> None:
        self._modules, self._index = modules, modules.index

    def guide(self, function: Function) -> list[str]:
        requests = [
            "Requests use your `app`, `headers` and `token`, as after this:",
            "  const login = await request(app).post('/login').send({ ... });",
            "  const token = login.body.token;",
            "For cookies, log in through: const agent = request.agent(app);",
        ]
        return [
            "Write the first lines of a test: log in, or make what it needs.",
            "A variable goes to the parameters and fields of its name or class.",
            *(requests if function.entry else ()),
        ]

    def set_up(self, text: str, function: Function) -> Snippet:
        repairs: list[Feedback] = []
        program = parse(text, repairs.append)
        reader = Statements(program, Block(tuple(program.body)), self._modules, function, "predicted", False)
        draft = reader.draft
        if any("app" in free_names(line) for line in program.body) and not any(
            "app" in declared(one) for one in program.body
        ):
            self._add_application(reader)
        rest = reader.read(program.body)
        problems = [one for one in (*repairs, *draft.repairs) if one.code in _GUESSES]
        problems += (Feedback("unreadable", f"`{clip(program.text(line), 40)}`: {_FORMS}") for line in rest[:1])
        problems += (Feedback("import", one.message) for one in draft.repairs if " to mean " in one.message)
        if problems:
            return Snippet(text, None, problems=(Feedback(problems[0].code, _plainly(problems[0].message)),))
        for name, value in draft.names.items():  # the reader has put constants and aliases where they are used
            if isinstance(value, Lit | Ref) and name not in draft.bound and name != "return":
                draft.statements.append(Let(name, value))
        if "app" in draft.names and not draft.case().fixtures("http_client"):
            with suppress(Unstructured):  # the project has no routes
                driver_for(reader.expressions, draft.names["app"])
        return Snippet(text, tidied(Case(tuple(draft.statements)), frozenset(draft.names)))

    def _add_application(self, reader: Statements) -> None:
        """`app` is the one whose routes are listed."""
        entry = next((one.entry for one in self._index.public if one.entry and one.entry.driver == "http_client"), None)
        maker = self._index.by_id.get(entry.maker) if entry else None
        if entry and entry.target:
            reader.draft.names["app"] = entry.target
        elif maker and maker.access:
            reader.draft.names["app"] = reader.draft.add(Call("app", maker.access))

    def replacement(self, name: str, reply: str, function: Function) -> str:
        root, *path = name.split(".")
        owner, specifier, is_member = next(self._imports_of(root, function), ("globalThis", "", True))
        *path, member = [*[root] * is_member, *path] or [""]
        if not member or (not specifier and root != "fetch"):
            raise JstcError(f"No source imports {root} from a module of which {name} is a member.")
        waits = re.compile(rf"await\s+{re.escape(name)}\(|{re.escape(name)}\(.*\)\s*\.(then|catch)\b")
        is_late = name == "fetch" or any(
            waits.search(one.source) or (one.style == "promise" and one.name.rpartition(".")[2] == member)
            for one in self._index.functions
        )
        if re.match(r"new [\w.]*Error\b", reply):
            setter = f"mockRejectedValue({reply})" if is_late else f"mockImplementation(() => {{ throw {reply}; }})"
        else:
            setter = f"mock{'Resolved' if is_late else 'Return'}Value({reply})"
        return f"import {owner} from '{specifier}';\n" * bool(specifier) + (
            f"jest.spyOn({'.'.join((owner.removeprefix('* as '), *path))}, '{member}').{setter};"
        )

    def _imports_of(self, name: str, function: Function) -> Iterator[tuple[str, str, bool]]:
        """For the module that a source takes it from: a binding, a path, and whether the name is a member."""
        for one in (function, *self._index.functions):
            for pattern, specifier in (found.groups() for need in one.needs if (found := _IMPORT.match(need))):
                if name in re.findall(r"[\w$]+", pattern):
                    is_member = re.search(rf"\{{[^}}]*\b{re.escape(name)}\b", pattern) is not None
                    if specifier.startswith("."):
                        specifier = f"./{posixpath.normpath(posixpath.join(posixpath.dirname(one.file), specifier))}"
                    yield "* as dependency" if is_member else "* as " * ("*" in pattern) + name, specifier, is_member

    def test_file(self, text: str, function: Function, path: Path) -> str:
        """Paths to the project's modules may have been written for any folder."""

        def repointed(found: re.Match[str]) -> str:
            module = self._modules.resolve(found[2]) or self._modules.resolve(f"./{posixpath.basename(found[2])}")
            if not module and re.search(r"\w", stem := posixpath.basename(found[2]).partition(".")[0]):
                alike = [one for one in self._index.paths if posixpath.basename(one).partition(".")[0] == stem]
                module = Export(alike[0]) if len(alike) == 1 else None
            if module is None or module.external:
                return found[0]
            way = self._way(module.module, path)
            suffix = posixpath.splitext(found[2])[1]
            is_kept = suffix in (".js", ".cjs", ".mjs", ".jsx", ".ts", ".tsx")
            return found[1] + posixpath.splitext(way)[0] + suffix * is_kept

        text = _SPECIFIER.sub(repointed, textwrap.dedent(text).strip())
        if not _TEST.search(text):
            raise JstcError("Only the project's runner can run that code. Put it in a test: it('works', () => { ... })")
        return text + "\n"

    def _way(self, source: str, path: Path) -> str:
        way = os.path.relpath(source, path.parent)
        return way if way.startswith("../") else f"./{way}"


def _plainly(message: str) -> str:
    """The reader says how it has mended a model's mistake. The user's are for them to mend."""
    message = re.sub(r"^Made up (?:a value|values) for (\S+)\.$", r"\1 is not defined.", message)
    message = re.sub(r"^Took (\S+) to mean .*", r"\1 is no module of the project, and none that it imports.", message)
    return message.replace(": dropped `", " in `")
