"""What each module of a project exports when it is loaded. Only what an edit can affect is loaded again."""

import re
from contextlib import closing
from dataclasses import replace
from functools import cache, cached_property, partial, reduce
from operator import or_
from pathlib import Path

from jstc_tui.domain.code import Skipped
from jstc_tui.domain.errors import Stop
from jstc_tui.domain.safety import ALL
from jstc_tui.languages.ignored import explained
from jstc_tui.languages.javascript.analysis.loader import Found, Handler, Loaded, Loader, Needs, Route
from jstc_tui.languages.javascript.analysis.packages import package_name
from jstc_tui.languages.javascript.analysis.sources import Sources
from jstc_tui.languages.javascript.analysis.syntax import decode
from jstc_tui.languages.javascript.caching import key_for, stamp
from jstc_tui.languages.javascript.compiling import compile_sources
from jstc_tui.languages.javascript.dialects import is_compiled
from jstc_tui.languages.javascript.host import Host
from jstc_tui.languages.javascript.hosting import Hosting
from jstc_tui.languages.load_settings import FILES, LoadSettings
from jstc_tui.languages.project_files import project_files

_MAY_SET_UP = re.compile(r"\.([cm]?[jt]sx?|jsonc?|ya?ml)$|rc$|(^|/)\.env")
_IS_A_TEST = re.compile(r"\.(test|spec)\.\w+$|(^|/)jstc[/-]")
_MAY_LACK_SETTINGS = ("throws while loading", "exits the process")
_MOST_IN_VAIN = 6  # tries with more variables that end in the same error
_SCRIPT = "is a command-line script, so it is not loaded"
_JSX = "has JSX in a .js file, which a test can load only through Jest or Vitest: add one, or name the file .jsx"


class Reflection:
    """A module's result is reused while it is unchanged, and so is all that ran of the files it may load.

    Of most files only the top level runs, so an edit inside their functions affects no other module. Failures are
    never reused: their cause is often outside the source.
    """

    def __init__(self, host: Host, sources: Sources, stop: Stop) -> None:
        self._host = host
        self._sources = sources
        self._root = host.project.resolve()
        self._entries = list(dict.fromkeys(file for _, file in sources.layout.entries if file in sources.modules))
        packages = sources.layout.packages.values()
        manifests = [package.manifest for package in packages]
        modules = (self._root / package.path("node_modules") for package in packages)
        installed = [folder.stat().st_mtime_ns for folder in modules if folder.is_dir()]
        texts = {path: decode(module.content) for path, module in sources.modules.items() if path in sources.compiled}
        options = [sources.layout.config_of(path).options for path in texts]
        hosting = Hosting.of(host, [*sources.modules, *sources.outside], bool(texts), stop)
        self._load_settings = LoadSettings(hosting.host.project if hosting else host.project, host.given)
        supplies = host.given, [stamp(self._root / name) for name in FILES], hosting and self._set_up(hosting)
        self._setting = key_for(str(self._root), str(host.node), manifests, installed, options, supplies)
        self._busy = set(host.cache.get(self._setting, list[str]) or ())
        self.modules: dict[str, Loaded] = {}
        compiled = cache(partial(compile_sources, host, sources, texts, stop)) if texts else None
        with closing(Loader(host, stop, compiled=compiled, hosting=hosting)) as loader:
            fresh = self._load_all(loader)
        self._not_hosted = loader.not_hosted
        if not loader.not_hosted:
            self._remember(fresh, loader)

    @property
    def skipped(self) -> list[Skipped]:
        failed = (path for path, loaded in self.modules.items() if loaded.problem)
        runner = [Skipped("package.json", self._not_hosted)] if self._not_hosted else []
        return runner + [explained(self._explain(path), self._sources.layout.checkout) for path in failed]

    def _set_up(self, hosting: Hosting) -> object:
        """Changes with any file, other than a test, that the runner's settings may be in or lead to."""
        others = (path for path in project_files(self._root) if path not in self._sources.modules)
        likely = [path for path in others if _MAY_SET_UP.search(path) and not _IS_A_TEST.search(path)]
        return hosting.runner, [(path, stamp(self._root / path)) for path in likely]

    def _load_all(self, loader: Loader) -> list[str]:
        fresh = []
        # Entries go first, so that no internal module has changed the globals that they see.
        for path in dict.fromkeys((*self._entries, *self._sources.imports_first)):
            known = self._refusal(path) or self._host.cache.get(self._key(path), Loaded)
            self.modules[path] = known or self._load(path, loader)
            fresh += [] if known else [path]
        for path in self._sources.imports_first:
            imported = [self.modules[file] for _, file in self._sources.eager_imports(path)]
            if path not in fresh and not self.modules[path].problem and any(other.problem for other in imported):
                self.modules[path] = self._load(path, loader)
        for path in self._sources.imports_first:  # an entry is loaded before its imports
            if (needs := self._inherited(path) | self.modules[path].needs) != self.modules[path].needs:
                self.modules[path] = replace(self.modules[path], needs=needs)
        return fresh

    def _refusal(self, path: str) -> Loaded | None:
        parsed = self._sources.modules[path].parsed
        if parsed.problem:
            return Loaded(problem=parsed.problem, line=parsed.error_line)
        if parsed.jsx and not is_compiled(path) and not self._has_own_compiler(path):
            return Loaded(problem=_JSX)
        if self._sources.layout.is_script(path) and path not in self._entries:
            return Loaded(problem=_SCRIPT)
        hopeless = (other for other in self._imported(path) if other.problem.startswith(("never finishes", _JSX)))
        return next(hopeless, None)

    def _has_own_compiler(self, path: str) -> bool:
        packages = (self._sources.layout.package_of(path), self._sources.layout.packages[""])
        return any(package.declares(runner) for package in packages for runner in ("jest", "vitest", "react-scripts"))

    def _load(self, path: str, loader: Loader) -> Loaded:
        loaded = self._load_with_needs(path, loader)
        found = (item for item in map(self._matched, loaded.found) if item.function or not item.inherited)
        routes = map(self._matched_route, loaded.routes)
        return replace(loaded, found=tuple(found), routes=tuple(routes), file=self._relative(loaded.file))

    def _matched(self, item: Found) -> Found:
        module = self._sources.modules.get(self._relative(item.file))
        function = module.function_at(item.line, item.column, item.name) if module else ""
        return replace(item, file=module.path if module and function else "", function=function)

    def _matched_route(self, route: Route) -> Route:
        def matched(handlers: tuple[Handler, ...]) -> tuple[Handler, ...]:
            return tuple(Handler(self._matched(h.found), tuple(map(self._matched, h.inner)), h.clues) for h in handlers)

        maker = route.maker and self._matched(route.maker)
        return replace(route, maker=maker, own=matched(route.own), others=matched(route.others))

    @cached_property
    def _importing_express(self) -> set[str]:
        modules = self._sources.modules.values()
        return {module.path for module in modules if any(item.specifier == "express" for item, _ in module.imports)}

    def _imported(self, path: str) -> list[Loaded]:
        return [self.modules.get(file, Loaded()) for _, file in self._sources.eager_imports(path)]

    def _inherited(self, path: str) -> Needs:
        return reduce(or_, (other.needs for other in self._imported(path)), Needs())

    def _load_with_needs(self, path: str, loader: Loader) -> Loaded:
        """Supplies more until it loads. Of the user's variables, it needs those that it reads."""
        reaches_express = bool(self._importing_express and self._importing_express & self._sources.closure(path))
        load = partial(
            loader.load,
            self._root / path,
            self._sources.modules[path].format == "module",
            fresh=path in self._entries,
            project=loader.hosting.project_of(path) if loader.hosting else 0,
            express="imported" if path in self._importing_express else "reached" if reaches_express else "",
        )
        needs, given = self._inherited(path), Needs(tuple(self._load_settings.given.items()))
        tries = [loaded := load(needs=needs | given)]
        is_own_fault = loaded.problem and not any(other.problem for other in self._imported(path))
        while is_own_fault and loaded.problem and sum(one.said == loaded.said for one in tries) <= _MOST_IN_VAIN:
            if needs == (needs := needs | self._lacking(loaded, needs | given)):
                break
            tries.append(loaded := load(needs=needs | given))
        if loaded.problem:
            return tries[0] if loaded.problem.startswith(_MAY_LACK_SETTINGS) else loaded
        read = tuple(one for one in given.settings if {one[0], ALL} & {*loaded.read})
        return replace(loaded, read=(), needs=needs | Needs(read))

    def _lacking(self, failed: Loaded, supplied: Needs) -> Needs:
        if failed.written:
            return Needs(logs=(failed.written,))
        unset = failed.unset if failed.problem.startswith(_MAY_LACK_SETTINGS) else ()
        return Needs(tuple(self._load_settings.more(unset, failed.said, dict(supplied.settings)).items()))

    def _remember(self, fresh: list[str], loader: Loader) -> None:
        if not fresh:
            return
        self._busy.update(map(self._relative, loader.busy))
        for path in map(self._relative, loader.unwatched):
            self._busy |= self._sources.closure(path)
        self._host.cache.put(self._setting, sorted(self._busy))
        for path in fresh:
            if not self.modules[path].problem:
                self._host.cache.put(self._key(path), self.modules[path])

    def _key(self, path: str) -> str:
        states = [self._state(file, own=file == path) for file in sorted(self._sources.closure(path))]
        return key_for(self._setting, path, states)

    def _state(self, path: str, own: bool) -> object:
        module = self._sources.modules.get(path)
        if module is None:
            return path, None if self._sources.layout.hides(path) else stamp(self._root / path)
        return module.digest if own or path in self._busy else module.parsed.outline

    def _relative(self, file: Path | str) -> str:
        return str(file).removeprefix(f"{self._root}/")

    def _explain(self, path: str) -> Skipped:
        loaded, culprit, line = self.modules[path], path, 0
        seen = {path}
        while step := self._import_at_fault(culprit, seen):
            line, culprit = line or step[0], step[1]
            seen.add(culprit)
        if culprit == path and loaded.file not in ("", path):
            culprit = loaded.file
            line = next((item.line for item, file in self._sources.modules[path].imports if file == culprit), 0)
        cause_line = loaded.line if loaded.file in ("", culprit) else 0
        if not cause_line and culprit in self.modules:
            cause_line = self._likely_line(culprit, loaded.problem)
        if culprit == path:
            return Skipped(path, loaded.problem, cause_line)
        where = f" at line {cause_line}" if cause_line else ""
        return Skipped(path, f"imports {culprit}, which{where} {loaded.problem}", line)

    def _likely_line(self, path: str, problem: str) -> int:
        """Node gives no line when an ES module does not parse or link."""
        module = self._sources.modules[path]
        if problem.startswith("does not parse"):
            return module.parsed.error_line
        named = (
            (item.line, f"'{package_name(item.specifier) or file or item.specifier}'") for item, file in module.imports
        )
        return next((line for line, name in named if name in problem), 0)

    def _import_at_fault(self, path: str, seen: set[str]) -> tuple[int, str] | None:
        loaded = self.modules[path]
        if loaded.file == path or loaded.problem == _SCRIPT:
            return None
        imports = self._sources.eager_imports(path)
        return next(((n, f) for n, f in imports if f not in seen and self.modules[f].problem == loaded.problem), None)
