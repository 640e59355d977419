"""Spring MVC. Each mapped method of a controller is a route, which harness/jstc/Requests.java sends through MockMvc."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from tree_sitter import Node

from jstc_tui.domain.code import Entry, Function, Skipped
from jstc_tui.domain.entries import as_entry, lacking
from jstc_tui.languages.java.analysis.catalogue import Catalogue, Class
from jstc_tui.languages.java.analysis.functions import Declaration
from jstc_tui.languages.java.build import Build
from jstc_tui.languages.java.frameworks.binding import Binding
from jstc_tui.languages.java.syntax import annotations_of, listed, modifiers, text, type_name

_MAPPINGS = {f"{verb.capitalize()}Mapping": verb for verb in ("GET", "POST", "PUT", "PATCH", "DELETE")}
_ON_THE_WAY = {"@ModelAttribute", "@InitBinder", "@ExceptionHandler"}
_ADVICE = {"@ControllerAdvice", "@RestControllerAdvice"}
_LATE = re.compile("Mono|Flux|Callable|Completable.*|CompletionStage|DeferredResult|.*Emitter|StreamingResponseBody")
_PLACEHOLDER = re.compile(r"\{\*?(\w+)(?::(?:[^{}]|\{[^{}]*\})*)?\}")


@dataclass
class Routes:
    """`functions` are all of the project's, by id, and become what a test of a Spring application sees."""

    catalogue: Catalogue
    build: Build
    functions: dict[str, Function]
    _locked: list[Function] = field(default_factory=list)

    def add(self) -> list[Skipped]:
        """Says what has to go without requests."""
        classes = self.catalogue.classes
        advice = [one for found in classes if modifiers(found.node) & _ADVICE for one in _on_the_way(found)]
        for found in classes:
            if modifiers(found.node) & {"@Controller", "@RestController"} and not found.is_abstract:
                self._add_controller(found, advice)
            if "@SpringBootApplication" in modifiers(found.node):
                self._hide([one for one in _declarations(found) if one.member == "main"])  # it starts the application
        manifest = "pom.xml" if self.build.tool == "maven" else "build.gradle" if self.build.tool else "the classpath"
        return [lacking(manifest, "spring-test", "route", self._locked)] if self._locked else []

    def _add_controller(self, controller: Class, advice: list[Declaration]) -> None:
        jars, helpers = self.build.jars_of(controller.unit.path), _on_the_way(controller)
        routes = [route for one in _declarations(controller) for route in self._routes(one, helpers, advice)]
        if not (routes and any(jar.startswith("spring-webmvc") for jar in jars)):
            return
        if not any(jar.startswith("spring-test") for jar in jars):
            self._locked += routes
            return
        # The harness can make only the advice that needs nothing.
        self._hide([*helpers, *(one for one in advice if not one.owner.has_constructor_parameters)])
        counts: Counter[str] = Counter()
        for route in routes:
            counts[route.id] += 1
            id = route.id if counts[route.id] == 1 else f"{route.id}#{counts[route.id]}"
            self.functions[id] = replace(route, id=id)

    def _hide(self, declarations: list[Declaration]) -> None:
        for one in declarations:
            if one.id in self.functions:
                self.functions[one.id] = replace(self.functions[one.id], public=False, access=None)

    def _routes(
        self, handler: Declaration, helpers: list[Declaration], advice: list[Declaration]
    ) -> Iterator[Function]:
        """None for a handler that needs more than a plain request, which is called as any method is."""
        function = self.functions.get(handler.id)
        mapped = next((one for one in self._overridden(handler) if _mapping(one.node)), None)
        if not (function and function.owner and mapped) or _LATE.fullmatch(type_name(handler.type)):
            return
        verb, mapping = _mapping(mapped.node) or ("", {})
        around = (_mapping(one.node) for one in self.catalogue.lineage(handler.owner))
        _, shared = next(filter(None, around), ("", {}))
        binding = Binding(self.catalogue, verb, mapped, helpers)
        prefixes, paths = self._paths(shared, handler.owner), self._paths(mapping, mapped.owner)
        for path in paths if binding.is_plain and prefixes else ():
            whole = "/" + "/".join(filter(None, (prefixes[0].strip("/"), path.lstrip("/"))))
            label = _PLACEHOLDER.sub(r":\1", f"{verb} {whole}")
            through = tuple(one.id for one in (*helpers, *advice))
            entry = Entry(
                "http_client", self._framework(handler.owner, whole), label, maker=function.owner, through=through
            )
            if "*" not in label and ":" not in _PLACEHOLDER.sub("", whole):
                yield as_entry(function, entry, binding.params(_PLACEHOLDER.findall(whole)))

    def _overridden(self, handler: Declaration) -> Iterator[Declaration]:
        """An interface may have the annotations."""
        inherited = (one for owner in self.catalogue.lineage(handler.owner) for one in _declarations(owner))
        return (one for one in inherited if (one.member, one.overload) == (handler.member, handler.overload))

    def _paths(self, mapping: Mapping[str, Node], owner: Class) -> list[str]:
        """Those that the source spells out. A property's value is known only to the application."""
        given = listed(mapping.get("value") or mapping.get("path"))
        paths = [self.catalogue.text_of(node, owner) for node in given] or [""]
        return [path for path in paths if path is not None and "${" not in path]

    @staticmethod
    def _framework(controller: Class, path: str) -> str:
        """MockMvc's own resolver takes a view that is named after its path for a loop."""
        has_views = "@Controller" in modifiers(controller.node)
        last = re.escape(path.rpartition("/")[2])
        is_loop = (
            has_views
            and last
            and re.search(rf'(return|=|ModelAndView\()\s*"({last}|{re.escape(path)})"', text(controller.node))
        )
        return "mockmvc with views" if is_loop else "mockmvc"


def _declarations(owner: Class) -> list[Declaration]:
    return [Declaration(owner, node) for node in owner.methods]


def _on_the_way(owner: Class) -> list[Declaration]:
    return [one for one in _declarations(owner) if modifiers(one.node) & _ON_THE_WAY and not _mapping(one.node)]


def _mapping(node: Node) -> tuple[str, Mapping[str, Node]] | None:
    """The HTTP method, and the annotation's elements."""
    for name, elements in annotations_of(node).items():
        if name in _MAPPINGS or name == "RequestMapping":
            stated = (text(one).rpartition(".")[2] for one in listed(elements.get("method")))
            return _MAPPINGS.get(name) or next(stated, "GET"), elements
    return None
