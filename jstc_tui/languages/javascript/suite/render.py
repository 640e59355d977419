"""Whole files of tests."""

import copy
import os
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

from jstc_tui.domain.case import Case, Export, Source
from jstc_tui.domain.code import Index
from jstc_tui.domain.entries import expected_status
from jstc_tui.domain.tables import Table
from jstc_tui.domain.tests import Test
from jstc_tui.languages.javascript.analysis.packages import locate_file, locate_source
from jstc_tui.languages.javascript.dialects import is_typescript
from jstc_tui.languages.javascript.suite import mocking, support
from jstc_tui.languages.javascript.suite.assertions import Assert, Expect
from jstc_tui.languages.javascript.suite.body import Line, is_set_up
from jstc_tui.languages.javascript.suite.conventions import Conventions, in_module_scope
from jstc_tui.languages.javascript.suite.driving import body_for
from jstc_tui.languages.javascript.suite.imports import TESTING_LIBRARY, Import, Imports
from jstc_tui.languages.javascript.suite.layout import Block, Code, Group, Verbatim, arrow, call, flat
from jstc_tui.languages.javascript.suite.manners import Manners, alias_of
from jstc_tui.languages.javascript.suite.names import Namer, words_in
from jstc_tui.languages.javascript.suite.script import block_name
from jstc_tui.languages.javascript.suite.steps import Bind, without_aliases
from jstc_tui.languages.naming import numbered

_FEWEST_SHARING = 3  # tests that make a hook worth its lines
_ASSERTS = re.compile(r"\b(assert|expect)\b\s*[.(]")


@dataclass(frozen=True)
class TitledTest:
    """A test in its file, or a table with the test that its rows share."""

    test: Test
    group: str
    title: str
    table: Table | None = None
    row_names: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return block_name(self.group, self.title)

    @property
    def names(self) -> dict[str, str]:
        """Of its blocks, by test id."""
        if self.table is None:
            return {self.test.id: self.name}
        return {row.id: name for row, name in zip(self.table.rows, self.row_names, strict=True)}


class Renderer:
    def __init__(self, index: Index, conventions: Conventions, manners: Manners) -> None:
        self.manners = manners
        self.index, self.conventions, self.style = index, conventions, conventions.style
        self.namer = Namer(index)
        self.dialect = Expect if conventions.runner in ("jest", "vitest") else Assert

    def having(self, manners: Manners) -> "Renderer":
        twin = copy.copy(self)
        twin.manners = manners
        return twin

    def arrange(self, tests: Sequence[Test], taken: Set[str] = frozenset()) -> dict[str, list[TitledTest]]:
        """Each source file's tests, in the order of its functions, with names that are unique and not `taken`."""

        def place(test: Test) -> tuple[str, int, str]:
            if function := self.index.by_id.get(test.function):
                return function.file, function.line, function.shown
            file, _, name = test.function.rpartition(":")
            return (name, 0, "exports") if not file or test.function in self.index.by_path else (file, 0, name)

        def order(test: Test) -> tuple[object, ...]:
            fails = test.case.expects_error, expected_status(test.case)
            return place(test), fails, len(test.case.statements), test.title, test.id

        files: dict[str, list[TitledTest]] = {}
        used: set[tuple[str, str]] = set()
        for test in sorted({test.id: test for test in tests}.values(), key=order):
            file, _, group = place(test)
            plain = " ".join(test.title.split("\n")) or "works"
            entries = (TitledTest(test, group, title) for title in numbered(plain, " ({})"))
            entry = next(one for one in entries if one.name not in taken and (file, one.name) not in used)
            used.add((file, entry.name))
            files.setdefault(file, []).append(entry)
        return files

    def is_module(self, file: str) -> bool:
        source = self.index.by_path.get(file)
        return source is not None and source.format == "module" and not self.conventions.is_transpiled(file)

    def has_import_syntax(self, file: str) -> bool:
        """What a compiler turns into CommonJS is still imported as an ES module."""
        source = self.index.by_path.get(file)
        is_compiled = is_typescript(file) or not self.manners.requires
        return self.is_module(file) or (source is not None and source.format == "module" and is_compiled)

    def needs_import(self, cases: Sequence[Case], folder: Path) -> bool:
        """Whether a file of these cases must be an ES module, or should be one like those around it."""
        modules = any(self.is_module(module) for case in cases for module in case.modules)
        return modules or self.conventions.runner == "vitest" or in_module_scope(folder)

    def extension(self, cases: Sequence[Case], folder: Path) -> str:
        typed = any(is_typescript(module) for case in cases for module in case.modules)
        rendered = (module for case in cases if case.fixtures("component") for module in case.modules)
        if any(module.endswith("x") or typed for module in rendered):
            return ".tsx" if typed else ".jsx"
        return self.conventions.extension(folder, self.needs_import(cases, folder), typed)

    def settings(self, cases: Sequence[Case]) -> dict[str, str]:
        """The variables that must be set before their modules load."""
        files = (self.index.by_path.get(module) for case in cases for module in case.modules)
        return dict(sorted(setting for file in files if file for setting in file.settings))

    def logs(self, cases: Sequence[Case]) -> list[str]:
        """The paths that must be discarded before their modules load."""
        files = (self.index.by_path.get(module) for case in cases for module in case.modules)
        return sorted({path for file in files if file for path in file.logs})

    def show(self, case: Case) -> str:
        """With node:assert, whatever the runner."""
        case = without_aliases(case)
        body = body_for(case, self.imports([case]), self.namer, self.style, Assert)
        return self.style.statements(tuple(line.statement for line in body.lines))

    def relative(self, file: str, folder: Path) -> str:
        path = os.path.relpath(self.conventions.root / file, folder)
        return path if re.match(r"\.\.?(/|$)", path) else f"./{path}"

    def specifier(self, source: str, folder: Path) -> str:
        """By which a file in `folder` imports a source."""
        if source in self.manners.spellings:
            return self.manners.spellings[source]
        name = self._shortened(source)
        if self.manners.uses_aliases and (alias := alias_of(self.conventions, self.conventions.root / name)):
            return alias
        path = self.relative(name, folder)
        return as_url(path) if self.is_module(source) and self.conventions.runner in ("mocha", "node") else path

    def _shortened(self, source: str) -> str:
        """Without the suffix and `/index`, where the project leaves them out and they are not needed."""
        name, root = self.conventions.imported_as(source), self.conventions.root
        is_native = self.is_module(source) and self.conventions.runner != "vitest"
        if not is_typescript(source) and self.manners.omits_suffixes and not is_native:
            name = re.sub(r"\.jsx?$", "", name)
        shorter = name.removesuffix("/index")
        is_package = (root / shorter / "package.json").exists()
        if not is_package and (locate_file(root, shorter) or locate_source(root, shorter)) == source:
            return shorter
        return name if (locate_file(root, name) or source) == source or is_typescript(source) else source

    def imports(self, cases: Sequence[Case]) -> Imports:
        return Imports(cases, self.namer, self.style, self.has_import_syntax, self.conventions.mocker)


class TestFile:
    """One file as it would be saved in `folder`. With `fresh`, each test loads the project's modules anew."""

    __test__ = False  # pytest would collect it

    def __init__(
        self,
        renderer: Renderer,
        entries: Sequence[TitledTest],
        folder: Path,
        fresh: bool = False,
        fixtures: Path | None = None,
        shares_set_up: bool = True,
    ) -> None:
        self._renderer, self.entries, self._folder = renderer, entries, folder
        self._style, self._runner = renderer.style, renderer.conventions.runner
        self._support_file, self._manners = fixtures or folder / support.NAME, renderer.manners
        cases = {entry.test.id: without_aliases(entry.test.case) for entry in entries}
        self._imports = renderer.imports(list(cases.values()))
        self.bodies = {
            id: body_for(case, self._imports, renderer.namer, self._style, renderer.dialect)
            for id, case in cases.items()
        }
        self._copies = mocking.copies_in(list(cases.values()))
        self._relays = self._imports.mocker in mocking.MODULES  # the runner cannot mock a module
        fresh = fresh or (self._relays and bool(self._copies))
        self._fresh = fresh and any(not chosen.module.external for chosen in self._imports.used)
        self._settings = renderer.settings(list(cases.values()))
        self._logs = list(map(self._style.string, renderer.logs(list(cases.values()))))
        self.is_module = renderer.needs_import(list(cases.values()), folder)
        self.typed = any(is_typescript(module) for case in cases.values() for module in case.modules)
        self._has_imports = (
            self.is_module
            or self.typed
            or any(renderer.has_import_syntax(module) for case in cases.values() for module in case.modules)
        )
        shares_set_up &= not self._manners.is_flat
        self._groups = {
            group: [e for e in entries if e.group == group] for group in dict.fromkeys(e.group for e in entries)
        }
        self._shared = {
            group: self._set_up(members) if shares_set_up else [] for group, members in self._groups.items()
        }
        self._from_runner: set[str] = set()

    def text(self, name: str) -> str:
        """`name` titles the suite around the others, where hooks need one."""
        if self._manners.is_flat:
            return self._with_imports(["", self._use("describe", self._style.string(name)), "", *self._flat()])
        suites: list[Code] = []
        for group, entries in self._groups.items():
            suites += ["", self._suite(group, self._group(entries))]
        if self._fresh:
            suites = ["", self._suite(name, [*self._reloading(), *suites])]
        return self._with_imports(suites)

    def _flat(self) -> list[Code]:
        statements = [*([*self._reloading(), ""] if self._fresh else []), *self._cleaning(self.entries)]
        for entry in self.entries:
            statements += [self._test(replace(entry, title=entry.name), self._own_lines(entry)), ""]
        return statements[:-1]

    def show(self, entry: TitledTest) -> str:
        return self._style.statements((self._test(entry, self.bodies[entry.test.id].lines),))

    def _own_lines(self, entry: TitledTest) -> list[Line]:
        """Without the set-up that its group shares."""
        return self.bodies[entry.test.id].lines[len(self._shared[entry.group]) :]

    def skipped(self) -> str:
        (entry,) = self.entries
        test = self._test(entry, self.bodies[entry.test.id].lines, "it.skip")
        hooks = [*([*self._reloading(), ""] if self._fresh else []), *self._cleaning([entry])]
        return self._with_imports(["", self._suite(entry.group, [*hooks, test])])

    def script(self) -> str:
        (entry,) = self.entries
        lines = self.bodies[entry.test.id].lines
        statements = tuple(line.statement for line in lines)
        awaits = any(line.awaits for line in lines)
        if self._fresh:
            statements = (self._declaration(), *self._loading(again=False), *statements)
        if support.leaves_traces(entry.test.case):
            statements = (call("process.on", self._style.string("exit"), self._imports.fixture("cleanUp")), *statements)
        if awaits and not self.is_module:
            statements = (("(", arrow(Block(statements), awaits=True), ")()"),)
        return self._with_imports(["", *statements])

    def _test(self, entry: TitledTest, lines: Sequence[Line], name: str = "it") -> Code:
        awaits = any(line.awaits for line in lines)
        statements = tuple(line.statement for line in lines)
        if not _ASSERTS.search(flat(statements)):
            assertions = self.bodies[entry.test.id].assertions
            statements = (assertions.survives(arrow(Block(statements), awaits=awaits), awaits),)
        title = self._style.string(entry.title)
        if entry.table is None:
            return self._use(name, title, arrow(Block(statements), awaits=awaits))
        columns = {column.name: column.cells for column in entry.table.columns}
        cells = (zip(columns, row, strict=True) for row in zip(*columns.values(), strict=True))
        rows = Group("[", tuple(map(self.bodies[entry.test.id].row, cells)), "]", is_tall=True)
        function = arrow(Block(statements), f"{{ {', '.join(columns)} }}", awaits)
        return call(self._use(f"{name}.each", rows), title, function)

    def _use(self, name: str, *args: Code) -> Code:
        first, dot, member = name.partition(".")
        first = self._manners.names.get(first, first)
        self._from_runner.add(first)
        return call(first + dot + member, *args)

    def _suite(self, title: str, statements: Sequence[Code]) -> Code:
        return self._use("describe", self._style.string(title), arrow(Block(tuple(statements))))

    def _cleaning(self, entries: Sequence[TitledTest]) -> list[Code]:
        hooks = self._restoring(entries) if self._restores_in_suites else []
        if not self._fresh and any(support.leaves_traces(entry.test.case) for entry in entries):
            hooks.append(self._use("afterEach", self._imports.fixture("cleanUp")))
        return [*hooks, ""] if hooks else []

    @property
    def _restores_in_suites(self) -> bool:
        """Mocha would run a file's own hook after the tests of all files. A relay must go after the mock upon it."""
        return self._runner == "mocha" or (self._relays and bool(self._copies))

    def _restoring(self, entries: Sequence[TitledTest]) -> list[Code]:
        statements = mocking.restoring(self._imports.mocker, [entry.test.case for entry in entries])
        return [self._use("afterEach", arrow(Block(tuple(statements))))] if statements else []

    def _relaying(self, module: Export) -> list[Code]:
        members = self._copies.get(module, ()) if self._relays else ()
        helper, string, export = self._imports.fixture, self._style.string, self._imports.export
        return [
            call(helper("relay"), export(module), string(one)) if one else call(helper("relayPackage"), export(module))
            for one in members
        ]

    def _module_mocks(self) -> list[Code]:
        mocks = []
        for module, members in () if self._relays else self._copies.items():
            has_exports = module.module.startswith(mocking.IMPORTED) or self._renderer.has_import_syntax(module.module)
            specifier = self._specifier(Import(module))
            mocks.append(mocking.module_mock(self._imports.mocks(), specifier, members, has_exports))
        return ["", *mocks, *[""] * (not self._has_imports)] if mocks else []

    def _group(self, entries: list[TitledTest]) -> list[Code]:
        shared = self._shared[entries[0].group]
        statements: list[Code] = []
        if variables := [line.variable for line in shared if line.variable]:
            statements += [*(f"let {variable}" for variable in variables), ""]
        if shared:
            hook = Block(tuple((f"{line.variable} = ", line.code) if line.variable else line.code for line in shared))
            statements += [self._use("beforeEach", arrow(hook)), ""]
        statements += self._cleaning(entries)
        for entry in entries:
            statements += [self._test(entry, self._own_lines(entry)), ""]
        return statements[:-1]

    def _set_up(self, entries: list[TitledTest]) -> list[Line]:
        """The opening lines that all the tests have in common, short of the last call of any."""
        bodies = [self.bodies[entry.test.id].lines for entry in entries]
        if len(bodies) < _FEWEST_SHARING:
            return []
        synchronous = not any(line.awaits for lines in bodies for line in lines)
        last_calls = [[call.name for call in entry.test.case.calls[-1:]] for entry in entries]
        columns = {column.name for entry in entries if entry.table for column in entry.table.columns}
        shared = []
        for lines in zip(*(lines[:-1] for lines in bodies), strict=False):
            same = len({flat(line.statement) for line in lines}) == 1 and not columns & words_in(flat(lines[0].code))
            steps = zip((line.step for line in lines), last_calls, strict=True)
            tested = any(isinstance(step, Bind) and step.statement.name in last for step, last in steps)
            if not same or tested or not all(is_set_up(line, synchronous) for line in lines):
                break
            shared.append(lines[0])
        return shared

    @property
    def _sets_in_hook(self) -> bool:
        """Mocha runs all files in one process, so no setting may outlast a test there."""
        return self._fresh and self._runner == "mocha"

    @property
    def _own_imports(self) -> list[Import]:
        return [chosen for chosen in self._imports.used if not chosen.module.external]

    def _declaration(self) -> Code:
        return f"let {', '.join(sorted(name for chosen in self._own_imports for name in chosen.used))}"

    def _reloading(self) -> list[Code]:
        kinds = {self._renderer.is_module(chosen.module.module) for chosen in self._own_imports}
        statements: list[Code] = [
            call(self._imports.fixture("setVariable"), *map(self._style.string, setting))
            for setting in self._settings.items()
            if self._sets_in_hook
        ]
        if self._logs and self._sets_in_hook:
            statements.append(call(self._imports.fixture("discardLogsInTest"), *self._logs))
        if self._runner == "jest" or (self._runner == "vitest" and True in kinds):
            statements.append(self._use("jest.resetModules" if self._runner == "jest" else "vi.resetModules"))
        if self._runner != "jest":
            way = self._renderer.relative("", self._folder)
            here = "import.meta.dirname" if self.is_module else "__dirname"
            root = self._style.string(way) if self._support_file.parent == self._folder else f"`${{{here}}}/{way}`"
            statements += [call(self._imports.fixture("forgetModules"), root)] if False in kinds else []
        statements += self._loading(again=True)
        hooks = [self._use("beforeEach", arrow(Block(tuple(statements)), awaits=True in kinds))]
        if self._imports.support.used:
            hooks += ["", self._use("afterEach", self._imports.fixture("cleanUp"))]
        return [self._declaration(), "", *hooks]

    def _loading(self, again: bool) -> list[Code]:
        """Assigns what the tests take from the project, each module after the relays that it may copy."""
        statements = [line for module in self._copies if module.external for line in self._relaying(module)]
        for chosen in sorted(self._own_imports, key=lambda one: one.module not in self._copies):
            loader = "require"
            specifier: Code = self._specifier(chosen)
            if self._renderer.is_module(chosen.module.module):
                native = again and self._runner in ("mocha", "node")
                loader = f"await {self._imports.fixture('importFresh') if native else 'import'}"
                if native and self._support_file.parent != self._folder:
                    specifier = call("new URL", specifier, "import.meta.url")
            assignment = (chosen.pattern(), " = ", call(loader, specifier))
            statements.append(assignment if chosen.name else ("(", assignment, ")"))
            statements += self._relaying(chosen.module)
        return statements

    def _specifier(self, chosen: Import) -> str:
        module = chosen.module
        if chosen is self._imports.support:
            return self._style.string(self._renderer.relative(str(self._support_file), self._folder))
        if module.external:
            return self._external(module.module.removeprefix(mocking.IMPORTED))
        return self._style.string(self._renderer.specifier(module.module, self._folder))

    def _external(self, name: str) -> str:
        return self._style.string(name if self._renderer.conventions.knows_node_prefix else name.removeprefix("node:"))

    def _with_imports(self, statements: Sequence[Code]) -> str:
        mentioned = set().union(*(_opaque_words(entry.test.case) for entry in self.entries))
        imported: list[Code] = []
        required: list[Code] = []
        late: list[Code] = []  # what loads once the settings hold

        def load(pattern: Code, specifier: str) -> None:
            if self._has_imports:
                imported.append(("import ", pattern, f" from {specifier}"))
            else:
                required.append(("const ", pattern, f" = require({specifier})"))

        # Testing Library cleans up by itself only where the hooks are globals.
        if TESTING_LIBRARY in self._imports.libraries and self._from_runner and self._manners.provider:
            statements = ["", self._use("afterEach", self._imports.library(TESTING_LIBRARY, "cleanup")), *statements]
        setting = [*self._setting(), *self._discarding()]
        if self._from_runner and not self._restores_in_suites and (restoring := self._restoring(self.entries)):
            statements = ["", *restoring, *statements]
        mocks, mocker = self._module_mocks(), self._imports.mocker
        is_runners = mocking.MODULES.get(mocker, self._manners.provider) == self._manners.provider
        if self._imports.uses_mocker and is_runners and self._from_runner:
            self._from_runner.add(mocker)
        elif self._imports.uses_mocker and mocker in mocking.MODULES:
            load("{ mock }" if mocker == "mock" else mocker, self._style.string(mocking.MODULES[mocker]))
        code = flat(tuple(statements))
        if "assert" in mentioned or (self._renderer.dialect is Assert and _ASSERTS.search(code)):
            load("assert", self._external("node:assert"))
        # Ahead of `vitest`, where a tool that sorts imports would put them. It moves the header along with the first.
        for specifier, library in sorted(self._imports.libraries.items()):
            pattern = library.members.get("default") or library.pattern(" as " if self._has_imports else ": ")
            load(pattern, self._style.string(specifier))
        names = self._from_runner | ({"expect"} if self._renderer.dialect is Expect else set())
        if self._from_runner and self._manners.provider:
            if "jest" in names and not self._has_imports:  # a CommonJS file has it already, as a linter must be told
                names.remove("jest")
                required.append(Verbatim("/* global jest */"))
            load(Group("{", tuple(sorted(names)), "}"), self._style.string(self._manners.provider))
        elif self.is_module and "jest" in names:
            load("{ jest }", self._style.string("@jest/globals"))
        required += mocks  # before what they stand in for is required. The runner moves them above an `import`
        requires = "require" in mentioned
        for chosen in sorted(self._imports.used, key=lambda chosen: not chosen.module.external):
            module, specifier = chosen.module, self._specifier(chosen)
            native = not module.external and self._renderer.has_import_syntax(module.module)
            requires |= not native and not module.module.startswith(("node:", mocking.IMPORTED))
            if self._fresh and not module.external:
                continue
            if module.module.startswith("node:"):
                load(chosen.name, specifier)
            elif module.module.startswith(mocking.IMPORTED):
                whole = chosen.members.get("default") or chosen.pattern()
                load(_import_pattern(chosen) if self._has_imports else whole, specifier)
            elif not native:
                (late if setting else required).append(("const ", chosen.pattern(), f" = require({specifier})"))
            elif not setting or (self._runner == "vitest" and not self._logs):
                load(_import_pattern(chosen), specifier)
            elif self.is_module:
                late.append(("const ", chosen.pattern(), f" = await import({specifier})"))
            else:
                typed = f" as typeof import({specifier})" * self.typed
                late.append(("const ", chosen.pattern(), f" = require({specifier}){typed}"))
        if self._imports.support.used:
            fixtures = self._imports.support
            load(fixtures.pattern(" as " if self._has_imports else ": "), self._specifier(fixtures))
        if self.is_module and requires:
            imported.insert(0, f"import {{ createRequire }} from {self._external('node:module')}")
            required[:0] = ["", "const require = createRequire(import.meta.url)"]
        return self._style.statements((*imported, *required, *setting, *late, *statements)).lstrip("\n") + "\n"

    def _setting(self) -> list[Code]:
        """Sets what the modules need, whatever the user's values are. Vitest moves this above the imports."""
        if not self._settings or self._sets_in_hook:
            return []
        if self._runner == "vitest":  # its files may share variables and modules
            stubs = (self._use("vi.stubEnv", *map(self._style.string, one)) for one in self._settings.items())
            forget, unstub = self._use("vi.resetModules"), self._use("vi.unstubAllEnvs")
            before, after = arrow(Block((*stubs, forget))), arrow(Block((unstub, forget)))
            return ["", self._use("vi.hoisted", before), self._use("afterAll", after)]
        values = tuple(f"{self._style.key(name)}: {self._style.string(text)}" for name, text in self._settings.items())
        return ["", call("Object.assign", "process.env", Group("{", values, "}"))]

    def _discarding(self) -> list[Code]:
        if not self._logs or self._sets_in_hook:
            return []
        code = call(self._imports.fixture("discardLogs"), *self._logs)
        hook = "afterAll" if self._runner in ("jest", "vitest") else "after"
        return ["", self._use(hook, code) if self._from_runner else code]

    @property
    def suffix(self) -> str:
        """For a script. Node 20 with tsx cannot run a .cts file."""
        if self.typed:
            return self._renderer.conventions.extension(self._folder, self.is_module, typed=True)
        return ".mjs" if self.is_module else ".cjs"

    @property
    def fixtures(self) -> set[str]:
        """What the text rendered so far takes from the support file."""
        return self._imports.fixtures


def as_url(path: str) -> str:
    return re.sub(r"[%#?\\]", lambda char: f"%{ord(char[0]):02X}", path)


def _opaque_words(case: Case) -> set[str]:
    return words_in("\n".join(statement.code for statement in case.statements if isinstance(statement, Source)))


def _import_pattern(chosen: Import) -> Code:
    if chosen.name:
        return f"* as {chosen.name}"
    if chosen.used == {chosen.members.get("default")}:
        return chosen.members["default"]
    return chosen.pattern(" as ")
