"""The JavaScript `Reader`."""

from collections.abc import Sequence

from jstc_tui.domain.case import Basis, Case, Export, Source
from jstc_tui.domain.code import Example, Function, Index
from jstc_tui.domain.language import Form, Opening
from jstc_tui.domain.tests import Feedback, Snippet
from jstc_tui.languages.javascript.reading.blocks import Block, blocks
from jstc_tui.languages.javascript.reading.dialects import in_node_dialect
from jstc_tui.languages.javascript.reading.draft import Draft, tidied
from jstc_tui.languages.javascript.reading.modules import Modules
from jstc_tui.languages.javascript.reading.opaque import add_source
from jstc_tui.languages.javascript.reading.opening import opening
from jstc_tui.languages.javascript.reading.slices import slices
from jstc_tui.languages.javascript.reading.statements import Statements
from jstc_tui.languages.javascript.reading.syntax import Program, asserts, declared, free_names, parse
from jstc_tui.languages.javascript.reading.text import extract_code
from jstc_tui.languages.javascript.reading.user_code import JsUserCode
from jstc_tui.languages.javascript.suite.names import Namer

_MAX_CHARACTERS = 40_000
_MAX_SEEDS = 8
_JSDOC_TYPES = {
    "array": "Array", "object": "Object", "function": "Function", "regexp": "RegExp", "date": "Date",
    "buffer": "Buffer", "error": "Error", "promise": "Promise", "stream": "Stream", "map": "Map", "set": "Set",
    "path": "string", "url": "string",
}  # fmt: skip
# What a tree of an unforeseen shape raises. One odd reply must not end a run.
_UNFORESEEN = (RecursionError, AttributeError, LookupError, TypeError, ValueError)


class JsReader:
    language = "JavaScript"
    fence = "js"

    def __init__(self, index: Index) -> None:
        self._index = index
        self._modules = Modules(index)
        self._namer, self.user_code = Namer(index), JsUserCode(self._modules)
        self._examples: dict[tuple[Example, Function | None], list[Draft]] = {}

    def opening(self, function: Function, form: Form, title: str = "", receiver: Case | None = None) -> Opening:
        return opening(self._namer, function, form, title, receiver)

    def hint(self, param: str, types: Sequence[str], note: str = "") -> str:
        written = "|".join(dict.fromkeys(_JSDOC_TYPES.get(kind, kind) for kind in types)) or "*"
        note = note or " or ".join(
            f"a {'file path' if kind == 'path' else 'URL'}" for kind in types if kind in ("path", "url")
        )
        return f"@param {{{written}}} {param} {note}".rstrip()

    def read(self, text: str, function: Function | None) -> list[Snippet]:
        try:
            program, repairs = _parsed(text)
            return [self._test(program, block, repairs, function) for block in blocks(program.body)]
        except _UNFORESEEN as error:
            return [_refused(text, "", _explained(error))]

    def read_example(self, example: Example, function: Function | None) -> list[Snippet]:
        # A README's block is asked about for each function that it names, and reads the same for all of them.
        context = function if function and example in function.examples else None
        if (example, context) not in self._examples:
            self._examples[example, context] = self._drafts(example, context)
        drafts = self._examples[example, context]
        found = [
            Snippet(example.code, case, repairs=_once(*draft.repairs))
            for draft in drafts
            for case in slices(draft, function, self._index)
        ]
        return found or [_refused(example.code, "", _once(*(repair for draft in drafts for repair in draft.repairs)))]

    def _drafts(self, example: Example, function: Function | None) -> list[Draft]:
        try:
            program, repairs = _parsed(example.code)
            if shared := self._shared_records(example, program):
                program, repairs = _parsed("\n".join((*shared, program.code)))
            drafts = [self._forgiven(program, block, function, "documented") for block in blocks(program.body)]
        except _UNFORESEEN as error:
            drafts, repairs = [Draft(frozenset())], _explained(error)
        for draft in drafts:
            draft.repairs[:0] = repairs
            if any(repair.code in ("syntax", "cut off") for repair in repairs):
                draft.unfaithful |= draft.bound.keys()
        return drafts

    def _shared_records(self, example: Example, program: Program) -> list[str]:
        """The declarations of those that it takes from an earlier block of its document, such as its settings."""
        wanted = set().union(*map(free_names, program.body)) - set().union(*map(declared, program.body))
        earlier = [one for one in self._index.examples if one.file == example.file and one.line < example.line]
        found: dict[str, str] = {}
        for one in earlier:
            if any(f" {name} = {{" in one.code for name in wanted):
                found |= _records_in(_parsed(one.code)[0])
        return [found[name] for name in sorted(wanted & found.keys())]

    def _forgiven(self, program: Program, block: Block, function: Function | None, basis: Basis) -> Draft:
        reader = Statements(program, block, self._modules, function, basis, forgiving=True)
        reader.read(block.statements)
        return reader.draft

    def _test(
        self, program: Program, block: Block, repairs: tuple[Feedback, ...], function: Function | None
    ) -> Snippet:
        forgiving = not any(map(asserts, block.statements))
        reader = Statements(program, block, self._modules, function, "predicted", forgiving)
        rest = reader.read(block.statements)
        needed = add_source(reader, rest, block.done or "done")
        if block.done == "done" and not any("done" in free_names(line) for line in block.statements):
            reader.draft.repair("missing done", "The test never called done; it now ends when its calls have settled.")
        case = tidied(reader.draft.case(), needed)
        text = (program.text(block.node) if block.node else program.code).strip()
        repairs = _once(*repairs, *reader.draft.repairs)
        seeds = self._seeds(program, block, function, case) if rest or repairs else ()
        if not any(isinstance(value, Export) and not value.external for value in case.values()):
            return _refused(text, block.title, repairs, seeds)
        source = "".join(statement.code for statement in case.statements if isinstance(statement, Source))
        hollow = source and not case.checks and "assert" not in source
        problems = (Feedback("no assertion", "The test asserts nothing."),) if hollow else ()
        return Snippet(text, case, block.title, repairs, problems, seeds)

    def _seeds(self, program: Program, block: Block, function: Function | None, case: Case) -> tuple[Case, ...]:
        """Calls that the case does not show to search."""
        if not any(map(asserts, block.statements)):
            return ()
        mined = self._forgiven(program, block, function, "predicted")
        shown = {(call.callee, call.args) for call in case.calls}
        seeds = (Case(seed.statements) for seed in slices(mined, None, self._index))
        return tuple(seed for seed in seeds if (seed.calls[-1].callee, seed.calls[-1].args) not in shown)[:_MAX_SEEDS]


def _parsed(text: str) -> tuple[Program, tuple[Feedback, ...]]:
    repairs: list[Feedback] = []
    program = parse(extract_code(text[:_MAX_CHARACTERS], repairs.append), repairs.append)
    if (code := in_node_dialect(program)) != program.code:
        repairs.append(Feedback("assertion style", "Rewrote the assertions for node:assert."))
        program = parse(code, repairs.append)
    return program, _once(*repairs)


def _records_in(program: Program) -> dict[str, str]:
    """By name, the declarations of object literals that stand alone."""
    lines = (line for line in program.body if line.type == "VariableDeclaration" and not free_names(line))
    first = ((line.declarations[0], line) for line in lines)
    return {one.id.name: program.text(line) for one, line in first if one.init and one.init.type == "ObjectExpression"}


def _explained(error: Exception) -> tuple[Feedback, ...]:
    if isinstance(error, RecursionError):
        return (Feedback("syntax", "The code is nested too deeply."),)
    return (Feedback("unreadable", f"The code could not be read: {error!r}"),)


def _once(*feedback: Feedback) -> tuple[Feedback, ...]:
    return tuple(dict.fromkeys(feedback))


def _refused(text: str, title: str, repairs: tuple[Feedback, ...], seeds: tuple[Case, ...] = ()) -> Snippet:
    """What was dropped is now the reason."""
    causes = tuple(repair for repair in repairs if repair.code in ("syntax", "unknown name", "unreadable"))
    problems = causes or (Feedback("target not called", "The code calls nothing in the project."),)
    return Snippet(text, None, title, tuple(r for r in repairs if r not in causes), problems, seeds)
