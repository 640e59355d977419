"""How a file of tests gets its runner's functions and names the project's modules, as other files do."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from jstc_tui.domain.code import Index
from jstc_tui.languages.javascript.analysis.packages import locate_file, locate_source
from jstc_tui.languages.javascript.own_runner import installed
from jstc_tui.languages.javascript.suite.conventions import Conventions
from jstc_tui.languages.project_files import text_of

_PROVIDERS = {"node": "node:test", "vitest": "vitest", "jest": "@jest/globals", "mocha": "mocha"}
_TDD = {"describe": "suite", "it": "test", "beforeEach": "setup", "afterEach": "teardown"}
_SPECIFIER = re.compile(r"""(?:\bfrom |\brequire\(|\bimport[( ])['"]([^'"\n]+)['"]""")
_TEST = re.compile(r"^\s*(it|test)[.(]", re.MULTILINE)
_SAMPLED_FILES = 12


@dataclass(frozen=True)
class Manners:
    provider: str = ""  # the module that has `describe` and `it`. Empty where they are globals
    names: Mapping[str, str] = field(default_factory=dict)  # in place of `describe`, `it` and the hooks
    is_flat: bool = False  # suites do not nest, as in Mocha's qunit interface
    omits_suffixes: bool = False  # of JavaScript files
    uses_aliases: bool = False
    requires: bool = False  # it has no `import`, even of what Babel compiles
    spellings: Mapping[str, str] = field(default_factory=dict)  # by source, where a file already imports it

    @classmethod
    def of_project(cls, conventions: Conventions, index: Index, tests: Sequence[str]) -> Manners:
        runner, project = conventions.runner, conventions.project
        lacks_types = conventions.compiles and not installed(project, "@types/jest")
        imports = runner in ("node", "vitest") or (runner == "jest" and lacks_types)
        manners = cls(
            _PROVIDERS[runner] if imports and (runner != "jest" or installed(project, "@jest/globals")) else ""
        )
        bundles = runner in ("jest", "vitest")
        modules = [file.path for file in index.files if bundles and file.format == "module" and file.imports]
        named = _specifiers(tests)
        relative = [one for one in named if one.startswith(".")] or [
            one for one in _specifiers(text_of(conventions.root / path) for path in modules[:_SAMPLED_FILES])
            if one.startswith(".")
        ]  # fmt: skip
        suffixed = sum(bool(re.search(r"\.([cm]?[jt]sx?|json)$", one)) for one in relative)
        aliased = sum(bool(behind_alias(conventions, one)) for one in named) if bundles else 0
        return replace(
            manners.following(runner, tests),
            omits_suffixes=2 * suffixed < len(relative),
            uses_aliases=aliased > sum(one.startswith(".") for one in named),
        )

    def following(self, runner: str, tests: Sequence[str]) -> Manners:
        """With the runner's functions as most of these files have them."""
        if not tests:
            return self
        provider = _PROVIDERS[runner]
        importing = sum(provider in _specifiers([text]) for text in tests)
        imports = runner == "node" or 2 * importing >= len(tests)
        counts = Counter(name for text in tests for name in _TEST.findall(text))
        names = {"it": "test"} if runner != "mocha" and counts["test"] > counts["it"] else {}
        return replace(self, provider=provider if imports else "", names=names)

    def under(self, interface: Sequence[str] | None) -> Manners:
        """For the functions that Mocha defines."""
        if interface is None or "it" in interface or "test" not in interface:
            return self
        is_tdd = "setup" in interface
        return replace(self, names=_TDD if is_tdd else {"describe": "suite", "it": "test"}, is_flat=not is_tdd)


def behind_alias(conventions: Conventions, specifier: str) -> str:
    """The path that one of the compiler's `paths` gives it, from the project's folder. It need not exist."""
    config = replace(conventions.tsconfig, options={"paths": conventions.tsconfig.options.get("paths", {})})
    paths = [os.path.relpath(path, conventions.root) for path in config.aliased(specifier)]
    present = (path for path in paths if locate_source(conventions.root, path) or locate_file(conventions.root, path))
    is_package = "*" in config.options["paths"] or installed(conventions.project, specifier)
    return next(present, "" if is_package else next(iter(paths), ""))


def alias_of(conventions: Conventions, path: Path) -> str:
    """The shortest of the names that the compiler's `paths` have for it."""
    aliases = [
        pattern.replace("*", found[1])
        for pattern, targets in conventions.tsconfig.options.get("paths", {}).items()
        if "*" in pattern
        and targets
        and (found := re.fullmatch(re.escape(targets[0]).replace(r"\*", "(.+)"), str(path)))
    ]
    return min(aliases, key=len, default="")


def _specifiers(texts: Iterable[str]) -> list[str]:
    return [specifier for text in texts for specifier in _SPECIFIER.findall(text)]
