"""The routes of Express applications and routers, as loading them has shown."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from jstc_tui.domain.case import Export
from jstc_tui.domain.code import CallSite, Clue, Entry, Function, Param, Skipped
from jstc_tui.domain.entries import PLACEHOLDER, as_entry
from jstc_tui.languages.javascript.analysis.clues import merged, passed_on, within
from jstc_tui.languages.javascript.analysis.loader import Handler, Loaded, Route
from jstc_tui.languages.javascript.analysis.scanning import ANONYMOUS
from jstc_tui.languages.javascript.analysis.sources import Sources
from jstc_tui.languages.javascript.dialects import is_typescript
from jstc_tui.sandbox import Sandbox

_GROUPS = ("query", "headers", "cookies", "body")
_WITH_BODY = ("POST", "PUT", "PATCH", "DELETE")
_DECORATION = re.compile(r"(?<=\w)(\([^)]*\))?\??(?=/|\.|$)|[{}]")  # of a placeholder that is optional or limited
_PLAIN_URL = re.compile(r"[\w/:.@~-]+")
_MOST_CLUES = 120
_FOLLOWED_CALLS = 2


class Express:
    def __init__(self, sources: Sources, loaded: Mapping[str, Loaded], sandbox: Sandbox) -> None:
        self._sources = sources
        self._written = {
            item.function.id: item.function for m in sources.modules.values() for item in m.parsed.functions
        }
        self._routes = list(self._chosen(loaded))
        self.skipped: list[Skipped] = []
        if self._routes and not sandbox.has_loopback:  # no test of one could be confirmed
            reason = f"Express routes get no tests, since those need a loopback and {sandbox.level} allows none"
            self.skipped, self._routes = [Skipped("package.json", reason)], []
        self.entered = {id for _, route in self._routes for id in self._ids(route.own, route.others)}

    def applied(self, functions: Mapping[str, Function]) -> dict[str, Function]:
        """Handlers become entry points, and middleware is reached through those."""
        places = {(self._written[id].file, self._written[id].line) for id in self.entered}
        result = {
            id: replace(one, public=False, access=None) if (one.file, one.line) in places else one
            for id, one in functions.items()
        }
        for module, route in self._routes:
            if function := self._entry_point(module, route, functions):
                ids = (function.id, *(f"{function.id}#{number}" for number in range(2, len(result) + 2)))
                id = next(id for id in ids if id not in result or (id == function.id and not result[id].entry))
                result[id] = replace(function, id=id)
                if function.entry and (maker := result.get(function.entry.maker)):  # its routes' tests are its own
                    result[maker.id] = replace(maker, public=False, generated=True)
        return result

    def _chosen(self, loaded: Mapping[str, Loaded]) -> Iterator[tuple[str, Route]]:
        """Each route once: through a whole application if there is one, in the module that loads the least."""

        def rank(found: tuple[str, Route]) -> tuple[object, ...]:
            module, route = found
            size = len(self._sources.closure(module))
            return not route.is_app, bool(route.maker), loaded[module].stays_open, -len(route.url), size

        every = (
            (module, replace(route, url=_DECORATION.sub("", route.url)))
            for module, result in loaded.items()
            for route in result.routes
        )
        taken: dict[tuple[str, ...], list[str]] = {}
        for module, route in sorted(every, key=rank):
            urls = taken.setdefault((route.method, *self._ids(route.own)), [])
            is_known = any(url.endswith(route.url.rstrip("/")) for url in urls)
            if self._ids(route.own) and _PLAIN_URL.fullmatch(route.url) and not is_known:
                urls.append(route.url)
                yield module, route

    def _ids(self, *groups: Iterable[Handler]) -> list[str]:
        return list(dict.fromkeys(id for group in groups for handler in group if (id := self._unwrapped(handler))))

    def _unwrapped(self, handler: Handler) -> str:
        """The function that a wrapper such as `asyncHandler` was given, else the handler itself."""
        outer = self._written.get(handler.found.function)
        wrapper = self._written.get(outer.parent) if outer else None
        given = {param.name for param in wrapper.params} if wrapper else set()
        inner = (one.function for one in handler.inner if one.function and (not outer or one.path[0] in given))
        return next((id for id in inner if len(self._written[id].params) > 1), handler.found.function)

    def _entry_point(self, module: str, route: Route, functions: Mapping[str, Function]) -> Function | None:
        *guards, last = self._ids(route.own)
        through = [id for id in dict.fromkeys((*self._ids(route.others), *guards)) if id != last]
        maker = functions.get(route.maker.function) if route.maker else None
        if route.maker and not (maker and maker.access):
            return None
        handler, label = functions[last], f"{route.method} {route.url}"
        entry = Entry(
            "http_client",
            self._client(module) + " router" * (not route.is_app),
            label,
            target=None if maker else Export(module, route.export),
            maker=maker.id if maker else "",
            through=tuple(through),
        )
        clues = [clue for one in (*route.own, *route.others) for clue in one.clues]
        # An error handler gets the error first.
        readers = (id for id in (last, *through) if len(self._written[id].params) < 4)
        clues += (clue for id in readers for clue in self._clues(functions[id], functions, _FOLLOWED_CALLS))
        passed = (CallSite(handler.line, label, id) for id in through)
        name = label if handler.name.endswith(ANONYMOUS) else handler.name
        handler = replace(handler, name=name, kind="function", style="sync", owner="", calls=(*handler.calls, *passed))
        writes = () if maker and handler.parent else handler.writes  # each test makes an application of its own
        return as_entry(replace(handler, returns="", return_types=(), writes=writes), entry, _params(route, clues))

    def _client(self, module: str) -> str:
        layout = self._sources.layout
        wanted = ("supertest", *["@types/supertest"] * is_typescript(module))
        return "supertest" if all(layout.has_installed(package, module) for package in wanted) else "fetch"

    def _clues(self, function: Function, functions: Mapping[str, Function], depth: int, at: int = 0) -> Iterator[Clue]:
        """What it, and what it calls, read of the request. The type that Express declares would crowd that out."""
        params = self._written.get(function.id, function).params
        if at >= len(params):
            return
        name = params[at].name
        yield from params[at].clues
        for header in re.findall(rf"""\b{re.escape(name)}\.(?:get|header)\(\s*['"]([\w-]+)['"]""", function.source):
            yield Clue("member", "string", ("headers", header), confidence=0.9)
        for site in function.calls if depth else ():
            callee = functions.get(site.callee)
            for position, argument in enumerate(site.args[: len(callee.params)] if callee else ()):
                root, *path = argument.text.split(".")
                if callee and argument.parameter == name:
                    yield from self._clues(callee, functions, depth - 1, position)
                elif callee and root == name and all(map(str.isidentifier, path)):
                    yield from within(tuple(path), passed_on(callee.params[position].clues))


def _params(route: Route, clues: list[Clue]) -> Iterator[Param]:
    def at(*path: str) -> list[Clue]:
        inside = (clue for clue in clues if clue.path[: len(path)] == path)
        return [replace(clue, path=clue.path[len(path) :]) for clue in inside]

    for name in PLACEHOLDER.findall(route.url):
        own = [clue for clue in at("params", name) if clue.type in ("string", "number") and not clue.path]
        guess = Clue("name", "number" if name.lower().endswith("id") else "string", confidence=0.8)
        declared, numeric = [one for one in own if one.kind == "declared"], [one for one in own if one.type == "number"]
        if any(str(value).isdigit() for clue in declared for value in clue.constants):  # a schema wants a numeral
            declared = [Clue("declared", "number", confidence=0.95)]
        yield Param(name, clues=merged(declared or numeric or (*own, guess)))
    for group in _GROUPS:
        # Unlike a body, these are texts by name, so what is done with a whole group says nothing.
        own = [clue for clue in at(group) if group == "body" or clue.path]
        if own and (group != "body" or route.method in _WITH_BODY):
            whole = Clue("member", "object", confidence=0.9)
            name = "form" if group == "body" and route.takes_forms else group
            yield Param(name, optional=group == "query", named=True, clues=merged((whole, *own), _MOST_CLUES))
