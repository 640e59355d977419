"""What TypeScript sources and .d.ts files declare of functions, as the type checker sees it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from jstc_tui.domain.code import Clue, Function, Param, Skipped
from jstc_tui.domain.errors import JstcError, Stop
from jstc_tui.languages.javascript.analysis.clues import declared_as, merged
from jstc_tui.languages.javascript.analysis.jsdoc import parse_doc
from jstc_tui.languages.javascript.analysis.notation import TYPE_NAMES
from jstc_tui.languages.javascript.analysis.sources import Sources
from jstc_tui.languages.javascript.caching import ask_compiler
from jstc_tui.languages.javascript.dialects import is_compiled, is_typescript
from jstc_tui.languages.javascript.host import Host

_MAX_SHOWN = 4
_WRITTEN_AS = {"path": "string", "url": "string"}


@dataclass(frozen=True)
class Declared:
    """One signature. In a source, its place is where the parameters of its implementation start."""

    name: str  # "parse", "Client" for a constructor, "Client.open"
    params: tuple[Param, ...]
    returns: str
    results: tuple[str, ...]  # the types that `returns` allows, with an empty one where anything goes
    comment: str
    line: int
    column: int
    source: str
    static: bool
    needs: tuple[str, ...]  # the definitions of the types that it names


class Declarations:
    """The signatures in some files under `home`, and in those that they lead to."""

    def __init__(self, host: Host, home: Path, files: Mapping[str, object], stop: Stop, shapes: bool = True) -> None:
        """harness/signatures.cjs says what the arguments mean."""
        roots = {str(home / file): details for file, details in files.items()}
        request = {"home": home, "files": roots, "names": TYPE_NAMES, "shapes": shapes}
        self.by_file: dict[str, list[Declared]] = {}
        self.problem = ""  # Code can be tested without its types.
        try:
            if files:
                kind = dict[str, list[Declared]]
                self.by_file = ask_compiler(host, "signatures.cjs", request, kind, "read the types", stop)
        except JstcError as error:
            self.problem = str(error)
        self.reached = [file for file in self.by_file if file not in files]
        self._by_name: dict[tuple[str, str], list[Declared]] = defaultdict(list)
        for file, listed in self.by_file.items():
            for declared in listed:
                self._by_name[file, declared.name].append(declared)

    def overloads(self, files: Sequence[str], names: Iterable[str], on_instance: bool) -> tuple[str, list[Declared]]:
        """Those under the first of `names` that is declared, with the first of `files` that does so."""
        for file, name in ((file, name) for name in names for file in files):
            if listed := self._by_name.get((file, name)):
                return file, [each for each in listed if each.static != on_instance] or listed
        return "", []

    def members(self, name: str) -> list[str]:
        """The full names of the members that are so called, in whichever class or interface."""
        return [full for _, full in self._by_name if full.endswith(f".{name}")]


def sibling_declarations(path: str) -> str:
    return re.sub(r"\.([cm]?)js$", r".d.\1ts", path)


class ProjectTypes:
    """A project with neither TypeScript nor .d.ts files for its sources never starts the compiler."""

    def __init__(self, host: Host, sources: Sources, stop: Stop) -> None:
        self._layout = layout = sources.layout
        self._entries = {file for _, file in layout.entries}
        root = layout.root.resolve()
        typed = [each for each in sources.modules.values() if is_typescript(each.path) and not each.parsed.problem]
        plain = [path for path in sources.modules if not is_compiled(path)]
        described = [file for path in plain if (root / (file := sibling_declarations(path))).is_file()]
        described += (file for entry in self._entries.intersection(plain) for file in self._shared(entry))
        files: dict[str, object] = {file: {} for file in sorted({*described, *(layout.declarations if typed else ())})}
        for module in typed:
            links = {specifier: file for specifier, file in module.links(root).items() if is_typescript(file)}
            files[module.path] = {"links": links, "options": layout.config_of(module.path).options}
        self._declarations = Declarations(host, root, files, stop)
        problem = self._declarations.problem
        self.skipped = [Skipped(min(files), f"gives no types, nor do the other files. {problem}")] if problem else []
        self._signatures: dict[str, list[Declared]] = defaultdict(list)
        for module in typed:
            for declared in self._declarations.by_file.get(module.path, ()):
                self._signatures[module.function_at(declared.line, declared.column)].append(declared)

    def of_source(self, function: Function) -> Function:
        """For a function as it is written. The compiler will hold a test to these types."""
        overloads = self._signatures.get(function.id)
        return _typed(function, overloads, binding=True) if overloads else function

    def needs(self, id: str) -> list[str]:
        return list(dict.fromkeys(need for each in self._signatures.get(id, ()) for need in each.needs))[:_MAX_SHOWN]

    def of_export(self, function: Function, module: str) -> Function:
        """A file's own .d.ts describes its functions, and a package's describes what its entries export."""
        if is_compiled(function.file) or not self._declarations.by_file:
            return function
        shared = [*self._shared(function.file), *self._declarations.reached] if module in self._entries else []
        names = [function.name.replace(".prototype.", "."), function.id.rpartition(":")[2]]
        files = [sibling_declarations(function.file), *shared]
        _, overloads = self._declarations.overloads(files, names, on_instance=bool(function.member))
        return _typed(function, overloads, binding=False) if overloads else function

    def _shared(self, file: str) -> list[str]:
        return self._layout.package_of(file).declaration_files


def _typed(function: Function, overloads: list[Declared], binding: bool) -> Function:
    """Overloads are one function, which takes what any of them takes."""
    params = []
    for position, param in enumerate(function.params):
        given = [each.params[position] for each in overloads if position < len(each.params)]
        optional = any(each.optional for each in given) or (binding and len(given) < len(overloads))
        param = replace(param, optional=param.optional or (optional and not param.rest))
        params.append(_typed_param(param, [each for each in given if each.rest == param.rest], function.line, binding))
    function = replace(function, params=tuple(params), doc=function.doc or parse_doc(overloads[0].comment).text)
    returns = _union(each.returns for each in overloads)
    if not returns or (function.returns and not binding):
        return function
    kinds = tuple(dict.fromkeys(kind for each in overloads for kind in each.results or [""]))
    style = "promise" if binding and kinds == ("promise",) else function.style
    return replace(function, returns=returns, return_types=kinds if all(kinds) else (), style=style)


def _typed_param(param: Param, given: list[Param], line: int, binding: bool) -> Param:
    """Guesses that a binding type rules out are dropped. A guard stays: it is there for callers who lie."""
    written = _union(each.declared for each in given)
    shapes = [clue for each in given for clue in each.clues]
    allowed = {clue.type for clue in shapes if not clue.path}

    def fits(clue: Clue) -> bool:
        is_open = not binding or not allowed or "" in allowed or bool(clue.path) or clue.kind == "guard"
        return is_open or not allowed.isdisjoint({clue.type, _WRITTEN_AS.get(clue.type, clue.type)})

    clues = [replace(clue, required=clue.required and binding) for clue in declared_as(shapes, written, line)]
    declared = (written or param.declared) if binding else (param.declared or written)
    return replace(param, declared=declared, clues=merged((*clues, *filter(fits, param.clues))))


def _union(written: Iterable[str]) -> str:
    options = list(dict.fromkeys(filter(None, written)))
    return " | ".join(f"({option})" if "=>" in option and options[1:] else option for option in options)
