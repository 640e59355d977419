"""Turns declared types into clues, following their names through the whole project."""

import re
from collections import ChainMap
from dataclasses import replace
from functools import cache

from jstc_tui.domain.code import Clue, Function, Param
from jstc_tui.languages.javascript.analysis.clues import merged
from jstc_tui.languages.javascript.analysis.notation import Aliases, declared_clues, result_types
from jstc_tui.languages.javascript.analysis.parsed import NamedType, ParsedFunction
from jstc_tui.languages.javascript.analysis.sources import Module, Sources

_MAX_SHOWN = 4
_MAX_SHOWN_BYTES = 1200
_OPTIONAL = re.compile(r"""['"]?[\w$-]+['"]?\?:""")
_WRITTEN_AS = {"path": "string", "url": "string"}
_Definition = tuple[Module, NamedType]
_Scope = tuple[dict[str, _Definition], dict[str, str], dict[str, str]]  # definitions, meanings, their required parts


class Types:
    """A name means the nearest type of that name: in the file, then in those that it imports, then anywhere."""

    def __init__(self, sources: Sources) -> None:
        self._modules = sources.modules
        self._anywhere = {name: each for path in sources.modules for name, each in self._defined(path).items()}
        self._scopes: dict[str, _Scope] = {}

    def apply(self, function: Function, parsed: ParsedFunction) -> Function:
        definitions, meanings, required = self._scope(function.file)
        bounds = dict(parsed.bounds)
        aliases = ChainMap(bounds, meanings)
        mentioned = re.findall(r"[\w$]+", " ".join(param.declared for param in function.params))
        named = [definitions[name] for name in dict.fromkeys(mentioned) if name in definitions]
        shown = [m.text(t.span) for m, t in named if not t.imported and t.span[1] - t.span[0] <= _MAX_SHOWN_BYTES]
        return replace(
            function,
            params=tuple(
                _typed(param, aliases, ChainMap(bounds, required), function.line) for param in function.params
            ),
            return_types=result_types(function.returns, aliases),
            needs=(*function.needs, *shown[:_MAX_SHOWN]),
        )

    def _scope(self, path: str) -> _Scope:
        if path not in self._scopes:
            definitions = dict(self._anywhere)
            for file in self._modules[path].files:
                definitions |= self._defined(file)
            definitions |= {named.name: (self._modules[path], named) for named in self._modules[path].parsed.types}
            meanings = {name: named.meaning for name, (_, named) in definitions.items()}
            self._scopes[path] = definitions, meanings, {name: _without_optional(m) for name, m in meanings.items()}
        return self._scopes[path]

    def _defined(self, path: str) -> dict[str, _Definition]:
        module = self._modules.get(path)
        return {named.name: (module, named) for named in module.parsed.types if not named.imported} if module else {}


@cache
def _without_optional(source: str) -> str:
    """No clue comes of a member that has no name."""
    return "object" if source.startswith("Partial<") else _OPTIONAL.sub("[]:", source)


def _typed(param: Param, aliases: Aliases, required: Aliases, line: int) -> Param:
    """Guesses that the declared type rules out are dropped. A guard stays: it is there for callers who lie."""
    if not param.declared:
        return param
    allowed = result_types(param.declared, aliases)

    def fits(clue: Clue) -> bool:
        kinds = {clue.type, _WRITTEN_AS.get(clue.type)}
        return not allowed or bool(clue.path) or clue.kind == "guard" or not kinds.isdisjoint(allowed)

    needed = {clue.path for clue in declared_clues(_without_optional(param.declared), required, line)}
    declared = (replace(clue, required=clue.path in needed) for clue in declared_clues(param.declared, aliases, line))
    return replace(param, clues=merged((*declared, *filter(fits, param.clues))))
