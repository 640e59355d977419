"""The start of a reply, written as a saved test would be. It is short, because every token costs time."""

from jstc_tui.domain.case import Call, Case, Export, Let, Ref
from jstc_tui.domain.code import ELEMENT, Function, Index
from jstc_tui.domain.language import Form, Opening
from jstc_tui.languages.javascript.reading.blocks import UNTITLED
from jstc_tui.languages.javascript.reading.guesses import invented_arguments
from jstc_tui.languages.javascript.suite.assertions import Assert
from jstc_tui.languages.javascript.suite.body import Body
from jstc_tui.languages.javascript.suite.imports import Import, Imports
from jstc_tui.languages.javascript.suite.layout import Style, flat
from jstc_tui.languages.javascript.suite.names import Namer

_STYLE = Style()


def opening(namer: Namer, function: Function, form: Form, title: str, receiver: Case | None) -> Opening:
    index = namer.index
    case = _bare_call(index, function, receiver)
    imports = Imports([case], namer, _STYLE, lambda file: _is_module(index, file))
    *set_up, call = (flat(line.statement) for line in Body(case, imports, namer, _STYLE, Assert).lines)
    header = [_import(index, chosen) for chosen in imports.used]
    if form == "call":
        text = "\n".join([*header, *(f"{line};" for line in set_up), call.removesuffix(")")])
        return Opening(text, 1, literals=_literals(function))
    test = f"it({_STYLE.string(title or UNTITLED)}, {'async ' * (function.style != 'sync')}() => {{"
    lines = ["const assert = require('assert');", *header, test, *(f"  {line};" for line in set_up)]
    return Opening("\n".join(lines) + "\n", 2)


def _literals(function: Function) -> tuple[tuple[str, str], ...]:
    clues = (clue for param in function.params[:1] for clue in param.clues)
    items = next((clue.type for clue in clues if clue.path == (ELEMENT,)), "")
    starts = {"string": "'", "path": "'", "url": "'", "object": "{"}
    return (*starts.items(), ("array", "[" + starts.get(items, "")))


def _bare_call(index: Index, function: Function, receiver: Case | None) -> Case:
    """A call with no arguments, after whatever builds its receiver."""
    owner = index.by_id.get(function.owner)
    if owner is None:
        access = function.access or Export(function.file, (function.name,))
        return Case((Call("", access, new=function.kind == "constructor"),))
    if receiver is None or not isinstance(last := receiver.statements[-1], Let | Call):
        last = Call("v0", owner.access or Export(owner.file, (owner.name,)), invented_arguments(owner), new=True)
        receiver = Case((last,))
    return Case((*receiver.statements, Call("", Ref(last.name, (function.member,)))))


def _is_module(index: Index, file: str) -> bool:
    return file in index.by_path and index.by_path[file].format == "module"


def _import(index: Index, chosen: Import) -> str:
    file = chosen.module.module
    published = (specifier for specifier, entry in index.entries if entry == file)
    specifier = _STYLE.string(file if chosen.module.external else next(published, f"./{file}"))
    if not _is_module(index, file):
        return f"const {flat(chosen.pattern())} = require({specifier});"
    if chosen.used == {chosen.members.get("default")}:
        return f"import {chosen.members['default']} from {specifier};"
    return f"import {'* as ' * bool(chosen.name)}{flat(chosen.pattern(' as '))} from {specifier};"
