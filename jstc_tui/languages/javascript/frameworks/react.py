"""React's components and hooks, which a test renders with Testing Library."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import PurePosixPath

from jstc_tui.domain.code import Clue, Entry, Function, Skipped
from jstc_tui.domain.entries import as_entry, lacking
from jstc_tui.languages.javascript.analysis.loader import Found, Loaded
from jstc_tui.languages.javascript.analysis.parsed import ParsedFunction
from jstc_tui.languages.javascript.analysis.sources import Sources
from jstc_tui.languages.project_files import project_files, text_of

_LIBRARY = "@testing-library/react"
_PAGE = "a test environment with a page, such as jsdom"
_HOOK = re.compile(r"use[A-Z]\w*")
_INSIDE = ("type", "render")  # where `memo` and `forwardRef` keep a component
_SET_UP = re.compile(r"setup[^/]*\.[cm]?[jt]sx?$", re.IGNORECASE)


class React:
    def __init__(self, sources: Sources, loaded: Mapping[str, Loaded]) -> None:
        self._sources, layout = sources, sources.layout
        self._parsed = {item.function.id: item for m in sources.modules.values() for item in m.parsed.functions}
        exported = (found for result in loaded.values() for found in result.found if found.function)
        self._drivers = {found.function: driver for found in exported if (driver := self._driver(found))}
        self.entered = set(self._drivers)
        self._lacks: dict[str, str] = {}
        for id in self.entered:
            file = self._parsed[id].function.file
            if not (loaded[file].has_page and layout.has_installed(_LIBRARY, file)):
                self._lacks[id] = _PAGE if layout.has_installed(_LIBRARY, file) else _LIBRARY

    @property
    def skipped(self) -> list[Skipped]:
        wanting: dict[tuple[str, str], list[Function]] = {}
        for id, package in sorted(self._lacks.items()):
            function = self._parsed[id].function
            manifest = self._sources.layout.package_of(function.file).path("package.json")
            wanting.setdefault((manifest, package), []).append(function)
        return [lacking(*cause, "React function", functions) for cause, functions in wanting.items()]

    def applied(self, functions: Mapping[str, Function]) -> dict[str, Function]:
        return {id: self._entry_point(one) if id in self.entered else one for id, one in functions.items()}

    def _driver(self, found: Found) -> str:
        parsed = self._parsed[found.function]
        function, name = parsed.function, _name(found.path, parsed)
        if found.owner or function.kind != "function" or not (parsed.browser or _HOOK.fullmatch(name)):
            return ""
        if not self._sources.layout.has_installed("react", function.file):
            return ""
        if _HOOK.fullmatch(name):
            source = self._sources.modules[function.file].text(parsed.source)
            return "hook" if set(_HOOK.findall(source)) - {name} else ""
        return "component" if name[:1].isupper() else ""

    def _entry_point(self, function: Function) -> Function:
        access, parsed, driver = function.access, self._parsed[function.id], self._drivers[function.id]
        if function.id in self._lacks or access is None:
            return replace(function, public=False, access=None)
        target = replace(access, path=_outside(access.path))
        params = function.params
        if driver == "component":
            whole = Clue("declared", "object", confidence=0.95)
            params = tuple(replace(one, name="props", clues=(whole, *one.clues)) for one in params[:1])
        entry = Entry(driver, self._framework(function.file), "render", target, texts=parsed.texts)
        function = replace(function, name=_name(access.path, parsed), returns="", return_types=())
        return as_entry(function, entry, params)

    def _framework(self, file: str) -> str:
        """With the habits that a test must follow."""
        is_automatic = str(self._sources.layout.config_of(file).options.get("jsx", "")).startswith("react-")
        imports_react = re.search(rb"(import|const) (\* as )?React\b", self._sources.modules[file].content)
        return "react" + " classic" * bool(imports_react and not is_automatic) + " jest-dom" * self._has_matchers

    @cached_property
    def _has_matchers(self) -> bool:
        root = self._sources.layout.root
        return any("jest-dom" in text_of(root / path) for path in project_files(root) if _SET_UP.search(path))


def _outside(path: tuple[str, ...]) -> tuple[str, ...]:
    return _outside(path[:-1]) if path[1:] and path[-1] in _INSIDE else path


def _name(path: tuple[str, ...], parsed: ParsedFunction) -> str:
    """A default export goes by its declared name, or else by its file's."""
    file = PurePosixPath(parsed.function.file)
    names = (*_outside(path)[-1:], parsed.function.name, file.parent.name if file.stem == "index" else file.stem)
    return next((name for name in names if name.isidentifier() and name != "default"), "")
