"""Joins the parsed files and their exports into the functions of an Index."""

from collections.abc import Set
from dataclasses import replace

from jstc_tui.domain.code import CallSite, Function, Param, Skipped
from jstc_tui.languages.javascript.analysis.clues import merged, passed_on
from jstc_tui.languages.javascript.analysis.declarations import ProjectTypes
from jstc_tui.languages.javascript.analysis.exports import Exports
from jstc_tui.languages.javascript.analysis.loader import Loaded
from jstc_tui.languages.javascript.analysis.packages import package_name
from jstc_tui.languages.javascript.analysis.parsed import Link, ParsedCall, ParsedFunction
from jstc_tui.languages.javascript.analysis.references import INSTANCE
from jstc_tui.languages.javascript.analysis.sources import Module, Sources

_MAX_NEED = 1200
_ROUNDS = 2


def member_name(library: str, path: tuple[str, ...]) -> str:
    """How a Signature and a CallSite name what `path` leads to in a library."""
    path = path[1:] if path[:1] == ("default",) else path
    start = (library,) if path[:1] in ((), (INSTANCE,)) else ()
    return ".".join(step for step in (*start, *path) if step != INSTANCE)


def link_functions(
    sources: Sources, loaded: dict[str, Loaded], types: ProjectTypes, entered: Set[str]
) -> dict[str, Function]:
    """Those that a framework has `entered` are as complete as public ones, whether or not they are exported."""
    written = {item.function.id: item for module in sources.modules.values() for item in module.parsed.functions}
    typed = {id: types.of_source(item.function) for id, item in written.items()}
    exports = Exports(sources, loaded, typed)
    listed = {id: (id, replace(one, public=True) if id in entered else one) for id, one in typed.items()}
    public = [(id, function) for id, function in exports.public() if id in entered or _is_testable(written[id], loaded)]
    listed |= {function.id: (origin, function) for origin, function in _with_owners(public)}
    linker = _Linker(sources, exports, types)
    functions = {id: linker.complete(function, written[origin]) for id, (origin, function) in listed.items()}
    bases = {
        id: exports.function_for(base, function.file)
        for id, (origin, function) in listed.items()
        if (base := written[origin].base)
    }
    for _ in range(_ROUNDS):
        functions |= {id: replace(functions[id], params=functions[base].params) for id, base in bases.items() if base}
        functions |= {id: _with_callees_clues(f, functions) for id, f in functions.items() if f.public and f.calls}
    for id, function in functions.items():
        if access := function.public and functions.get(function.owner, function).access:
            functions[id] = types.of_export(function, access.module)
    return functions


def browser_functions(sources: Sources, loaded: dict[str, Loaded], entered: Set[str]) -> list[Skipped]:
    """The exported functions that are not tested, because they need a browser."""
    exported = {found.function for result in loaded.values() for found in result.found} - entered
    return [
        Skipped(module.path, f"{item.function.name} needs a browser: it {item.browser}", item.function.line)
        for module in sources.modules.values()
        for item in module.parsed.functions
        if _lacks_browser(item, loaded) and item.function.id in exported
    ]


def _lacks_browser(parsed: ParsedFunction, loaded: dict[str, Loaded]) -> bool:
    """A runner's page serves a function that only uses its globals. A component also needs to be rendered."""
    return bool(parsed.browser) and not (parsed.browser.startswith("uses") and loaded[parsed.function.file].has_page)


def _is_testable(parsed: ParsedFunction, loaded: dict[str, Loaded]) -> bool:
    return not parsed.hidden and not _lacks_browser(parsed, loaded)


def _with_owners(public: list[tuple[str, Function]]) -> list[tuple[str, Function]]:
    """Without its constructor, a method is reached only through the instances that other functions return."""
    ids = {function.id for _, function in public}
    return [(origin, function) for origin, function in public if not function.owner or function.owner in ids]


class _Linker:
    def __init__(self, sources: Sources, exports: Exports, types: ProjectTypes) -> None:
        self._sources = sources
        self._exports = exports
        self._types = types

    def complete(self, function: Function, parsed: ParsedFunction) -> Function:
        calls = tuple(site for call in parsed.calls if (site := self._call_site(call, function.file)))
        if function.parent and not function.public:
            return replace(function, calls=calls) if calls else function
        module = self._sources.modules[function.file]
        needs = (*(_need(module, span) for span in parsed.needs), *self._types.needs(parsed.function.id))
        return replace(function, source=module.text(parsed.source), needs=needs, calls=calls)

    def _call_site(self, call: ParsedCall, file: str) -> CallSite | None:
        args = list(call.args)
        for position, maker in call.results:
            args[position] = replace(args[position], result_of=self._exports.function_for(maker, file))
        if callee := self._exports.function_for(call.target, file):
            return CallSite(call.line, call.text, callee, args=tuple(args))
        if library := self._library(call.target, file):
            subpath = call.target.module.split("/")[library.count("/") + 1 :]
            member = member_name(library, call.target.path or tuple(subpath[-1:]))
            return CallSite(call.line, call.text, library=library, member=member, args=tuple(args))
        return None

    def _library(self, link: Link, file: str) -> str:
        return "" if self._sources.layout.resolve(link.module, file) else package_name(link.module)


def _need(module: Module, span: tuple[int, int]) -> str:
    if span[1] - span[0] <= _MAX_NEED:
        return module.text(span)
    start = module.text((span[0], span[0] + _MAX_NEED))
    return (start.rpartition("\n")[0] or start) + "\n// ..."


def _with_callees_clues(function: Function, functions: dict[str, Function]) -> Function:
    """Parsing followed parameters into the functions of their own file. This follows them into other files."""
    params: dict[str, Param] = {param.name: param for param in function.params}
    changed = False
    for call in function.calls:
        callee = functions.get(call.callee)
        if callee is None or callee.file == function.file:
            continue
        for argument, taken in zip(call.args, callee.params, strict=False):
            if (param := params.get(argument.parameter)) and not taken.rest and not param.rest:
                clues = (replace(clue, text=call.text, line=call.line) for clue in passed_on(taken.clues))
                params[param.name] = replace(param, clues=merged((*param.clues, *clues)))
                changed = True
    unique = len(params) == len(function.params)
    return replace(function, params=tuple(params.values())) if changed and unique else function
