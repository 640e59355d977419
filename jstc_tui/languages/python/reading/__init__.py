"""Turns Python that a model, a document or the user wrote into cases, and opens the replies that a model continues.

`statements` and `expressions` lift the code, `scope` resolves its names, and `examples` reads stated results.
"""

import ast
import re
import textwrap
from collections.abc import Sequence

from jstc_tui.domain.callees import calls_to
from jstc_tui.domain.case import Call, Case, Export, Ref, Source
from jstc_tui.domain.code import Example, Function, Index
from jstc_tui.domain.language import Form, Opening
from jstc_tui.domain.tests import Feedback, Snippet
from jstc_tui.languages.python.analysis.modules import Def, calls_something, parse
from jstc_tui.languages.python.harness import idioms
from jstc_tui.languages.python.reading.examples import cases_in
from jstc_tui.languages.python.reading.statements import Lifter
from jstc_tui.languages.python.reading.user_code import PyUserCode
from jstc_tui.languages.python.suite.body import Body
from jstc_tui.languages.python.suite.imports import FIXTURES, Imports
from jstc_tui.languages.python.suite.layout import INDENT
from jstc_tui.languages.python.suite.names import name_of_test, snake

_TYPES = {
    "string": "str", "number": "int | float", "bigint": "int", "boolean": "bool", "null": "None", "undefined": "None",
    "array": "list", "object": "dict", "map": "dict", "function": "Callable", "regexp": "re.Pattern", "buffer": "bytes",
    "error": "Exception", "stream": "TextIO", "path": "str", "url": "str", "promise": "Awaitable",
}  # fmt: skip
_LITERALS = (("string", '"'), ("array", "["), ("object", "{"))
_CLOSINGS = ("", ")", "))", "])", "})", '")', "')")


class PyReader:
    language = "Python"
    fence = "python"

    def __init__(self, index: Index) -> None:
        self._index, self.user_code = index, PyUserCode(index)

    def opening(self, function: Function, form: Form, title: str = "", receiver: Case | None = None) -> Opening:
        imports, owner = Imports(self._index), self._index.by_id.get(function.owner)
        lines: list[str] = []
        if not receiver and owner and owner.access and all(param.optional or param.rest for param in owner.params):
            receiver = Case((Call("v0", owner.access, new=True),))
        if function.access:
            start = f"result = {imports.export(function.access)}("
        elif receiver and receiver.calls:
            # A use of the receiver makes the body give it a name.
            used = Call("result", Ref(receiver.calls[-1].name, ("use",)))
            *lines, last = Body(Case((*receiver.statements, used)), self._index, imports).lines()
            start = _use(last.strip().removesuffix(".use()"), function)
        else:
            access = (
                owner.access if owner and owner.access else Export(function.file, (function.name.partition(".")[0],))
            )
            start = f"{snake(access.path[-1]) or 'subject'} = {imports.export(access)}("
        head = "\n".join(imports.lines()) + "\n\n"
        if form == "call":
            is_open = start.endswith("(")
            text = head + "\n".join((*lines, start))
            if not (function.access or receiver):  # the call is yet to come, after its receiver
                return Opening(text, 0, ("\n\n",))
            return Opening(text, int(is_open), ("\n\n",) if is_open else ("\n",), _LITERALS if is_open else ())
        body = "".join(f"{INDENT}{line}\n" for line in lines)
        definition = f"def {name_of_test(function.name, title)}():\n{body}{INDENT}{start}"
        return Opening(
            f"import pytest\n{head}\n{definition}", 0, ("\ndef ", "\nclass ", "\nif ", "\n#", "\n@", "\n\n\n")
        )

    def read(self, text: str, function: Function | None) -> list[Snippet]:
        fenced = re.search(r"```\w*\n(.*?)(?:```|\Z)", text, re.DOTALL)
        code = fenced[1] if fenced and fenced[1].strip() else text.partition("```")[0]
        try:
            body, repairs = _parsed(textwrap.dedent(code).rstrip())
        except SyntaxError as error:
            return [Snippet(text, None, problems=(Feedback("syntax", f"Line {error.lineno}: {error.msg}."),))]
        inside = [part for node in body for part in (getattr(node, "body", []) if _is_group(node) else [node])]
        tests = [node for node in inside if isinstance(node, Def) and node.name.startswith("test")]
        shared = [
            node for node in body if node not in tests and not _is_group(node) and "__main__" not in ast.dump(node)
        ]
        if not tests:
            return [self._snippet(text, shared, function, "", repairs)]
        if any(
            node.decorator_list or node not in tests for node in inside if isinstance(node, Def) and node not in body
        ):
            repairs += (Feedback("dropped", "Dropped the class's set-up and decorators."),)
        elif any(test.decorator_list for test in tests):
            repairs += (Feedback("dropped", "Dropped the test's decorators."),)
        asked = {one.arg for test in tests for one in test.args.args}
        shared += (ast.Expr(ast.Name(name, ast.Load())) for name, _ in self._index.fixtures if name in asked)
        if asked - {"self", *FIXTURES, *dict(self._index.fixtures)}:
            repairs += (Feedback("dropped", "Dropped the fixtures that no generated test may ask for."),)
        return [
            self._snippet(ast.unparse(test), [*shared, *test.body], function, _title(test, function), repairs)
            for test in tests
        ]

    def _snippet(
        self, text: str, body: list[ast.stmt], function: Function | None, title: str, repairs: tuple[Feedback, ...]
    ) -> Snippet:
        lifter = Lifter(self._index, function, "predicted")
        lifter.lift_all(body)
        case, problems = lifter.case(), tuple(lifter.problems)
        if not case.statements and not case.checks:
            problems += (Feedback("target not called", "The code calls nothing."),)
        plain = Case(tuple(statement for statement in case.statements if not isinstance(statement, Source)))
        seeds = (plain,) if case.opaque and plain.calls else ()
        repairs = tuple(dict.fromkeys((*repairs, *lifter.scope.repairs)))
        return Snippet(text, None if problems else case, title, repairs, problems, seeds)

    def read_example(self, example: Example, function: Function | None) -> list[Snippet]:
        found = cases_in(example.code, Lifter(self._index, function, "documented"))
        return [Snippet(text, case) for text, case in found if case.calls and self._is_about(case, function)]

    def _is_about(self, case: Case, function: Function | None) -> bool:
        if function is None or (function.kind == "getter" and function.member in repr(case.checks)):
            return True
        return bool(calls_to(case, function, self._index))

    def hint(self, param: str, types: Sequence[str], note: str = "") -> str:
        written = " | ".join(dict.fromkeys(_TYPES.get(type, type) for type in types))
        return f"{param} ({written})" + f": {note}" * bool(note)


def _use(receiver: str, function: Function) -> str:
    if function.member.endswith(idioms.SETTER):
        return f"{receiver}.{function.member[:-1]} = "
    if template := idioms.EXPRESSIONS.get(function.member):
        return "result = " + template.partition("{1}")[0].format(receiver) if template[:3] != "{1}" else "result = "
    return f"result = {receiver}.{function.member}" + "(" * (function.kind != "getter")


def _is_group(node: ast.stmt) -> bool:
    return isinstance(node, ast.ClassDef) and "Test" in node.name


def _title(test: Def, function: Function | None) -> str:
    name = test.name.removeprefix("test").strip("_").removeprefix(snake(function.name) if function else "")
    return name.replace("_", " ").strip() or "works"


def _parsed(code: str) -> tuple[list[ast.stmt], tuple[Feedback, ...]]:
    """A reply may stop in mid-line: brackets are closed, or else the unfinished end is dropped."""
    try:
        return parse(code).body, ()
    except SyntaxError as error:
        lines = code.split("\n")
        # A call that is cut short in a keyword or a key loses that argument.
        closed, cut = ([text + closing for closing in _CLOSINGS] for text in (code, code.rpartition(",")[0]))
        shorter = ("\n".join(lines[:end]) for end in range(len(lines) - 1, max(0, len(lines) - 30), -1))
        for text in (*closed, *shorter, *cut):
            try:
                body = parse(text).body
            except SyntaxError:
                continue
            if any(map(calls_something, body)):
                return body, (Feedback("syntax", "The unfinished end was closed or dropped."),)
        raise error
