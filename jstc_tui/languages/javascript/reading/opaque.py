"""What cannot be structured, as one last `Source` that finds every name it uses."""

from collections.abc import Iterator, Sequence

from jstc_tui.domain.case import Export, Let, Lit, Ref, Source
from jstc_tui.languages.javascript.reading.draft import refs
from jstc_tui.languages.javascript.reading.library import UNDEFINED
from jstc_tui.languages.javascript.reading.modules import SUPPORT
from jstc_tui.languages.javascript.reading.raw import dedented, is_idle
from jstc_tui.languages.javascript.reading.statements import Statements
from jstc_tui.languages.javascript.reading.syntax import (
    GLOBALS,
    Edit,
    Node,
    assigned,
    called,
    declared,
    descendants,
    expression_of,
    free_names,
    identifiers,
    replacing,
)

_AWAIT_DONE = """let {done};
const finished = new Promise((resolve, reject) => {{
  {done} = (error) => (error ? reject(error) : resolve());
}});
{code}
await finished;"""


def add_source(reader: Statements, rest: Sequence[Node], done: str) -> frozenset[str]:
    """Returns the names of the earlier statements that it uses."""
    draft = reader.draft
    kept, own = _usable(reader, rest, done)
    if not kept:
        return frozenset()
    hidden = {name for line in kept for name in _shadows(line) if isinstance(reader.expressions.lookup(name), Export)}
    free = {name for line in kept for name in free_names(line)}
    outer = sorted(
        name for name in (free - own - GLOBALS - {"assert", done}) | hidden | (free & draft.names.keys() - own)
    )
    changed = {name for line in kept for name in assigned(line)}
    for name in outer:
        draft.names[name] = reader.expressions.lookup(name, _member_used(kept, name)) or UNDEFINED
    draft.settle_checks(refs(*(draft.names[name] for name in outer)))
    for name in sorted(own & draft.bound.keys()):
        draft.rename(name, draft.fresh(name))
    lines = [line for name in outer for line in _bring_into_scope(reader, name, name in changed)]
    lines += [dedented(reader.expressions.program.text(line, _edits(reader, line, hidden))) for line in kept]
    code = "\n".join(line if line.endswith((";", "}")) else line + ";" for line in map(str.rstrip, lines))
    if done in free - own - set(outer):
        draft.repair("done", f"Turned {done} into a promise that the test awaits.")
        code = _AWAIT_DONE.format(done=done, code=code)
    draft.statements.append(Source(code))
    return frozenset({*outer, *refs(*(draft.names[name] for name in outer))})


def _usable(reader: Statements, rest: Sequence[Node], done: str) -> tuple[list[Node], set[str]]:
    """The statements whose names all exist, and the names that they declare. Imports are read as usual."""
    kept: list[Node] = []
    own: set[str] = set()
    later = {line.id.name for line in rest if line.type == "FunctionDeclaration"}
    for line in rest:
        if line.type == "ImportDeclaration" or any(called(part) == "require" for part in descendants(line)):
            if reader.read([line]):
                reader.drop(line, "")
            continue
        names = sorted(free_names(line) - own - later - GLOBALS - {"assert", done})
        values = {name: reader.expressions.lookup(name, _member_used([line], name)) for name in names}
        unknown = [n for n, v in values.items() if v is None or (isinstance(v, Export) and v.module == SUPPORT.module)]
        if unknown:
            reader.drop(line, f"{unknown[0]} is not defined")
        elif not is_idle(line) and not (expression_of(line) is not None and called(expression_of(line)) == done):
            kept.append(line)
            own |= declared(line) if line.type.endswith("Declaration") else set()
    return kept, own


def _member_used(lines: Sequence[Node], name: str) -> str:
    members = (part for line in lines for part in descendants(line) if part.type == "MemberExpression")
    return next((str(part.property.name) for part in members if part.object.name == name), "")


def _bring_into_scope(reader: Statements, name: str, changed: bool) -> Iterator[str]:
    """Binds the name to its value. A `Let` is a constant, so a name that the source assigns is declared there."""
    draft = reader.draft
    value = draft.names[name]
    if isinstance(value, Lit):
        value = draft.names[name] = draft.files.get(str(value.value), value)
    if value == Ref(name) and not changed:
        return
    if name in draft.bound:
        draft.rename(name, draft.fresh(name))
        value = draft.names[name]
    if not changed:
        draft.statements.append(Let(name, value))
    elif value == UNDEFINED:
        yield f"let {name};"
    else:
        draft.names[name] = start = draft.let("initial" + name[0].upper() + name[1:], value)
        yield f"let {name} = {start.name};"


def _shadows(line: Node) -> set[str]:
    """Variables that are made by calling the very name that they take."""
    declarators = (part for part in descendants(line) if part.type == "VariableDeclarator" and part.init)
    return {d.id.name for d in declarators if any(called(part) == d.id.name for part in descendants(d.init))}


def _edits(reader: Statements, line: Node, hidden: set[str]) -> Iterator[Edit]:
    start = line.range[0]
    expression = expression_of(line)
    if line.type == "ReturnStatement" and expression is not None:
        yield start, start + len("return"), "await"
    elif line.expression is expression and called(expression).endswith((".then", ".catch", "assert.rejects")):
        reader.draft.repair("missing await", "Awaited a promise that the test left running.")
        yield start, start, "await "
    callees = {id(part.callee) for part in descendants(line) if part.callee}
    for name in identifiers(line):
        if name.name in hidden and id(name) not in callees:
            reader.draft.repair("shadowed name", f"Renamed the variable {name.name}, which hid the import.")
            yield replacing(name, f"{name.name}Result")
