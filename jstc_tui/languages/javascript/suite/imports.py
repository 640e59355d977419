"""How one file of tests names and loads the modules that it uses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import PurePosixPath

from jstc_tui.domain.case import Call, Case, Export, Let, Source
from jstc_tui.languages.javascript.analysis.syntax import Tree
from jstc_tui.languages.javascript.suite import support
from jstc_tui.languages.javascript.suite.layout import Code, Group, Style, is_identifier
from jstc_tui.languages.javascript.suite.mocking import GLOBALS, IMPORTED
from jstc_tui.languages.javascript.suite.names import RESERVED, Namer, camel_case, declared_in, free_name

TESTING_LIBRARY = "@testing-library/react"
_MOST_NAMED = 10  # more names than these read better as members of the module


@dataclass
class Import:
    """A module under one `name`, or else its `members` under theirs."""

    module: Export
    name: str = ""
    members: dict[str, str] = field(default_factory=dict)  # export -> local name
    used: set[str] = field(default_factory=set)  # local names

    def pattern(self, separator: str = ": ") -> Code:
        if self.name:
            return self.name
        pairs = sorted(((key, name) for key, name in self.members.items() if name in self.used), key=_by_name)
        return Group("{", tuple(key if key == name else f"{key}{separator}{name}" for key, name in pairs), "}")


def _by_name(pair: tuple[str, str]) -> tuple[bool, str, str]:
    return pair[0] != "default", pair[0].lower(), pair[0]


class Imports:
    """Chooses the names first; `used` then records which ones the rendered code needs."""

    def __init__(
        self, cases: Sequence[Case], namer: Namer, style: Style, is_module: Callable[[str], bool], mocker: str = "mock"
    ) -> None:
        self.mocker, self.uses_mocker = mocker, False
        self._namer, self._style, self._is_module = namer, style, is_module
        self.names: set[str] = set()
        self._fixed = _fixed_names(cases)
        self.fixtures: set[str] = set()
        self._needed = {name for case in cases for name in support.needed_by(case)}
        self.libraries: dict[str, Import] = {}  # those of drivers, by specifier
        self._modules: dict[Export, Import] = {}
        exports = {value for case in cases for value in case.values() if isinstance(value, Export)} - {GLOBALS}
        called = {call.callee for case in cases for call in case.calls if not call.new}
        for module in sorted({replace(e, path=()) for e in exports}, key=lambda e: (e.external, e.module)):
            uses = [export for export in exports if replace(export, path=()) == module]
            self._modules[module] = chosen = self._choose(module, uses, {use for use in uses if use in called})
            self.names |= {chosen.name, *chosen.members.values()} - {""}
        self.support = Import(Export(support.NAME))
        for name in sorted(self._needed | support.FOR_FILES):
            self.support.members[name] = free_name([name, f"{name}Fixture"], {*self.names, *self._fixed})
            self.names.add(self.support.members[name])

    @property
    def used(self) -> list[Import]:
        return [chosen for chosen in self._modules.values() if chosen.used]

    def export(self, export: Export) -> str:
        if export == GLOBALS:
            return export.module
        return self._path(self._modules[replace(export, path=())], export.path)

    def mocks(self) -> str:
        self.uses_mocker = True
        return self.mocker

    def offers(self, export: Export) -> bool:
        chosen = self._modules.get(replace(export, path=()))
        return chosen is not None and bool(chosen.name or not chosen.members.keys().isdisjoint(export.path[:1]))

    def fixture(self, name: str) -> str:
        self.fixtures.add(name)
        return self._path(self.support, (name,))

    def library(self, specifier: str, member: str, wish: str = "") -> str:
        chosen = self.libraries.setdefault(specifier, Import(Export(specifier, external=True)))
        if member not in chosen.members:
            chosen.members[member] = free_name([wish or member], self.names)
            self.names.add(chosen.members[member])
        return self._path(chosen, (member,))

    def _path(self, chosen: Import, path: tuple[str, ...]) -> str:
        name, rest = (chosen.name, path) if chosen.name else (chosen.members[path[0]], path[1:])
        chosen.used.add(name)
        return name + "".join(map(self._style.member, rest))

    def _choose(self, module: Export, uses: list[Export], called: set[Export]) -> Import:
        firsts = sorted({export.path[0] for export in uses if export.path})
        # `storage.readFile` leaves the fixture of that name its own.
        is_required = module.external and not module.module.startswith(IMPORTED)
        named = not is_required and len(firsts) <= _MOST_NAMED and self._needed.isdisjoint(firsts)
        if named and all(self._stands_alone(export, export in called) for export in uses):
            members = {key: key for key in firsts if key != "default"}
            if "default" in firsts:
                members["default"] = self._name(replace(module, path=("default",)), set(members))
            if all(self._is_free(name, replace(module, path=(key,))) for key, name in members.items()):
                return Import(module, members=members)
        return Import(module, self._name(module, set()))

    def _stands_alone(self, export: Export, is_called: bool) -> bool:
        """Whether taking it out of its module leaves its meaning as it is."""
        if not export.path:
            return False
        if export.external or self._is_module(export.module):
            return True
        file = self._namer.index.by_path.get(export.module)
        kinds = dict(file.exports if file else ())
        function = self._namer.exported.get(replace(export, path=export.path[:1]))
        if kinds.get("") == "function" or (function is None and kinds.get(export.path[0]) != "function"):
            return False  # a static member, or a value that the module may replace
        if len(export.path) > 1 or not is_called:
            return True
        return function is not None and bool(function.source) and not _uses_this(function.source)

    def _is_free(self, name: str, export: Export) -> bool:
        usable = is_identifier(name) and name not in RESERVED and name not in self.names
        return usable and self._fixed.get(name, {export}) == {export}

    def _name(self, export: Export, taken: set[str]) -> str:
        index = self._namer.index
        wishes = sorted(name for name, held in self._fixed.items() if held == {export})
        if function := self._namer.exported.get(export):
            wishes += [function.name] if function.name != "default" else []
        path = PurePosixPath(export.module.removeprefix(IMPORTED).removeprefix("node:"))
        if export.external:
            wishes.append(camel_case(str(path)))
        elif export.module in [file for _, file in index.entries[:1]] or str(path.with_suffix("")) == "index":
            wishes.append(camel_case(index.name.rpartition("/")[2].removesuffix(".js")))
        else:
            wishes.append(camel_case(path.parent.name if path.stem == "index" else path.stem))
        file = index.by_path.get(export.module)
        if export.is_whole_module and file and "mongoose" in file.libraries:  # a model
            wishes[-1] = wishes[-1][:1].upper() + wishes[-1][1:].removesuffix("Model")
        wishes.append(f"{wishes[-1] or 'lib'}Module")
        return free_name(wishes, {*self.names, *taken, *(n for n in self._fixed if not self._is_free(n, export))})


@cache
def _uses_this(source: str) -> bool:
    """Whether a function uses its own receiver, and not only those of the functions inside it."""
    tree = Tree(source.encode(errors="replace"))
    # A method's source does not parse alone, and then any `this` counts.
    if tree.root.has_error:
        return "this" in source
    holders = (tree.functions_around(node) for node in tree.find("this"))
    return any(sum(one.type != "arrow_function" for one in around) <= 1 for around in holders)


def _fixed_names(cases: Sequence[Case]) -> dict[str, set[Export | None]]:
    """Variables that keep their names because opaque code may use them, and the exports that they stand for."""
    fixed: dict[str, set[Export | None]] = {}
    for statement in (statement for case in cases if case.opaque for statement in case.statements):
        match statement:
            case Let(name, Export() as export):
                fixed.setdefault(name, set()).add(export)
            case Let(name) | Call(name):
                fixed.setdefault(name, set()).add(None)
            case Source(code):
                for name in declared_in(code):
                    fixed.setdefault(name, set()).add(None)
    return fixed
