"""The names that a file of tests imports."""

import ast
import builtins
import sys
from collections import defaultdict
from collections.abc import Callable

from jstc_tui.domain.case import Case, Export
from jstc_tui.domain.code import Index
from jstc_tui.languages.python.harness.definitions import LIBRARIES, free_names
from jstc_tui.languages.python.suite.layout import INDENT, WIDTH

FRESH_MODULES, WITH_SETTINGS = "fresh_modules", "with_settings"
FIXTURES = (FRESH_MODULES, WITH_SETTINGS, "tmp_path", "monkeypatch", "capsys")
_STANDARD = {
    "abc", "asyncio", "collections", "dataclasses", "datetime", "decimal", "enum", "fractions", "functools", "http",
    "inspect", "io", "itertools", "json", "operator", "os", "pathlib", "random", "re", "string", "textwrap", "types",
    "typing", "uuid",
}  # fmt: skip
RESERVED = frozenset(
    {
        *dir(builtins),
        *FIXTURES,
        *_STANDARD,
        *LIBRARIES,
        "pytest",
        "Mock",
        "AsyncMock",
        "MagicMock",
        "call",
        "sys",
        "raised",
    }
)
_COLLECTED = ("test", "Test", "setup", "teardown", "pytest")  # pytest would take such a name for its own


class Imports:
    """`is_test` knows the names that the project's pytest collects, besides the usual ones."""

    def __init__(self, index: Index, is_test: Callable[[str], bool] = lambda _: False) -> None:
        self._index, self._is_test = index, is_test
        self._tops = {file.format.partition(".")[0] for file in index.files}
        self._modules: set[str] = set()  # each as it stands after `import`
        self._names: dict[tuple[str, str], str] = {}  # (module, name) -> what the file calls it
        self._fixtures: set[str] = set()  # the project's, which tests have as parameters

    @property
    def taken(self) -> set[str]:
        return {*self._fixtures, *self._names.values(), *(name.split()[-1].partition(".")[0] for name in self._modules)}

    def module(self, name: str) -> str:
        self._modules.add(f"{LIBRARIES[name]} as {name}" if LIBRARIES.get(name, name) != name else name)
        return name

    def standard(self, module: str, name: str) -> str:
        return self._names.setdefault((module, name), name)

    def adopt(self, module: str, name: str, alias: str) -> None:
        """An import that a saved file has: of the module itself, if there is no name."""
        if name:
            self._names[module, name] = alias
        else:
            self._modules.add(module if alias == module else f"{module} as {alias}")

    def raw(self, source: str) -> str:
        """A raw expression names modules of the standard library and LIBRARIES freely."""
        for name in free_names(ast.parse(source)) & (sys.stdlib_module_names | LIBRARIES.keys()):
            self.module("urllib.error" if name == "urllib" else name)
        return source

    def reserve(self, case: Case) -> None:
        """Imports what a case names, so that no variable can hide it."""
        self._fixtures |= {str(getattr(one.args[0], "value", "")) for one in case.fixtures("project_fixture")}
        patched = [one.args[0] for one in case.fixtures("replace")]
        for value in case.values():
            if isinstance(value, Export) and (value.path or value.external or value not in patched):
                self.export(value)

    def name_of(self, export: Export) -> str:
        """Of its module."""
        file = self._index.by_path.get(export.module)
        return file.format if file else export.module.removesuffix(".py").replace("/", ".")

    def export(self, export: Export) -> str:
        module = self.name_of(export)
        if export.external and module == "builtins" and export.path and export.path[0] not in self.taken:
            return ".".join(export.path)
        if export.external or not export.path:
            return ".".join((self.module(module), *export.path))
        name, *rest = export.path
        if (module, name) not in self._names:
            is_free = name not in RESERVED and name not in self.taken and not self._is_collected(name)
            alias = f"{module.rpartition('.')[2]}_{name}"
            alias = f"the_{alias}" if self._is_collected(alias) else alias
            alias += "_" * self._is_collected(alias)
            self._names[module, name] = (
                name if is_free else alias if alias not in self.taken else f"{alias}_{len(self._names)}"
            )
        return ".".join((self._names[module, name], *rest))

    def _is_collected(self, name: str) -> bool:
        return name.startswith(_COLLECTED) or self._is_test(name)

    def include(self, other: "Imports") -> None:
        """Takes over all that is not the project's."""
        self._modules |= other._modules - self._tops
        self._names |= {key: name for key, name in other._names.items() if key[0].partition(".")[0] not in self._tops}

    def lines(self, own: bool | None = None) -> list[str]:
        """In isort's order: the standard library, other packages, and the project's `own`."""

        names = defaultdict(list)
        for (module, name), alias in sorted(self._names.items(), key=lambda item: _order(item[0][1])):
            names[module].append(name if alias == name else f"{name} as {alias}")
        sections: list[list[str]] = [[], [], []]
        statements = [(module.split()[0], f"import {module}") for module in sorted(self._modules)]
        statements += (one for module, listed in sorted(names.items()) for one in _from(module, listed))
        for module, statement in statements:
            top = module.partition(".")[0]
            if own in (None, top in self._tops):
                sections[2 if top in self._tops else 0 if top in sys.stdlib_module_names else 1].append(statement)
        return "\n\n".join("\n".join(section) for section in sections if section).splitlines()


def _order(name: str) -> tuple[bool, bool, str]:
    return not (name.isupper() and len(name) > 1), not name[0].isupper(), name.lower()


def _from(module: str, names: list[str]) -> list[tuple[str, str]]:
    plain = [name for name in names if " as " not in name]
    line = f"from {module} import {', '.join(plain)}"
    if len(line) > WIDTH:
        line = f"from {module} import (\n" + "".join(f"{INDENT}{name},\n" for name in plain) + ")"
    return [(module, line)] * bool(plain) + [(module, f"from {module} import {one}") for one in names if " as " in one]
