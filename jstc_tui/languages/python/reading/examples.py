"""Reads documentation: doctests, and code whose comments state results."""

import ast
import doctest
import re
from collections.abc import Iterator

from jstc_tui.domain.case import Case, Check, Lit, Ref, Statement, walk
from jstc_tui.languages.python.analysis.annotations import expression
from jstc_tui.languages.python.analysis.modules import parse
from jstc_tui.languages.python.reading.scope import Unreadable
from jstc_tui.languages.python.reading.statements import Lifter

_RESULT = re.compile(r"#\s*(?:=+>|-+>|→|returns?:?|gives|prints?:?|outputs?:?)\s*(.+)", re.IGNORECASE)
_RAISES = re.compile(r"(?:Traceback[\s\S]*\n|raises? )([\w.]+)(?::.*)?\s*$")
_OBJECT = re.compile(r"[\w.]+\(.*\)|<.*>")  # other text is what the call printed
_VAGUE = re.compile(r"\.\.\.|0x[0-9a-f]+|<BLANKLINE>")


def stated(code: str) -> Iterator[tuple[ast.stmt, str]]:
    """Each statement, with what the text says that it gives."""
    if ">>>" not in code:
        yield from _commented(code)
        return
    try:
        examples = doctest.DocTestParser().get_examples(code + "\n")
    except ValueError:
        return
    for example in examples:
        want = "" if example.options.get(doctest.SKIP) else example.want.strip()
        yield from ((node, want or comment) for node, comment in _commented(example.source))


def _commented(code: str) -> Iterator[tuple[ast.stmt, str]]:
    try:
        body = parse(code).body
    except SyntaxError:
        return
    if "#" not in code:
        yield from ((node, "") for node in body)
        return
    import libcst  # slow to import, and only it keeps comments

    try:
        module = libcst.parse_module(code)
    except libcst.ParserSyntaxError:
        return
    below = [*(line.leading_lines for line in module.body[1:]), module.footer]
    for line, following in zip(module.body, below, strict=False):
        beside = line.trailing_whitespace.comment if isinstance(line, libcst.SimpleStatementLine) else None
        comment = beside or (following[0].comment if following else None)
        text = comment.value if comment else ""
        said = match[1] if (match := _RESULT.match(text)) else text[1:].strip()
        is_result = bool(match) or bool(_RAISES.match(said)) or (beside is not None and _is_literal(said))
        yield from ((node, said * is_result) for node in parse(module.code_for_node(line)).body)


def _is_literal(text: str) -> bool:
    try:
        return ast.literal_eval(expression(text) or "") is not ... and "..." not in text
    except (ValueError, SyntaxError, TypeError):
        return False


def cases_in(code: str, lifter: Lifter) -> Iterator[tuple[str, Case]]:
    """One for each statement that calls something, with the earlier ones that bear on it."""
    for node, want in stated(code):
        before = len(lifter.statements)
        lifter.checks = []
        if not lifter.attempt(node):
            # What it would have defined or changed is unknown from here on.
            for part in ast.walk(node):
                name = getattr(part, "id", None) or getattr(part, "name", None)
                if name and (name in lifter.scope.variables or not isinstance(getattr(part, "ctx", None), ast.Load)):
                    lifter.scope.variables[name] = ""
            continue
        if want and isinstance(node, ast.Expr):
            del lifter.statements[before:]
            try:
                _state(lifter, node, want, is_exact=">>>" in code)
            except Unreadable:
                continue
        if len(lifter.statements) > before or lifter.checks:
            yield ast.unparse(node), _slice(lifter.statements, before, lifter.checks)
        if any(check.op == "throws" for check in lifter.checks):
            del lifter.statements[before:]


def _state(lifter: Lifter, node: ast.Expr, want: str, is_exact: bool) -> None:
    subject, shown = node.value, "repr"
    if isinstance(subject, ast.Call) and ast.unparse(subject.func) == "print" and len(subject.args) == 1:
        subject, shown = subject.args[0], "str"
    if failure := _RAISES.match(want):
        lifter.attempt(node)
        lifter.raises(failure[1].rpartition(".")[2], None)
    elif _is_literal(want) and (shown == "repr" or not is_exact) and (expected := expression(want)):
        lifter.assertion(ast.Compare(subject, [ast.Eq()], [expected]))
    elif is_exact and not _VAGUE.search(want) and (shown == "str" or _OBJECT.fullmatch(want)):
        lifter.checks.append(Check(lifter.special(subject, f"__{shown}__"), "equals", Lit(want), "documented"))
    else:
        lifter.attempt(node)


def _slice(statements: list[Statement], first: int, checks: list[Check]) -> Case:
    kept = statements[first:]
    needed = {value.name for value in Case(tuple(kept), tuple(checks)).values() if isinstance(value, Ref)}
    for statement in reversed(statements[:first]):
        used = {value.name for value in walk(statement) if isinstance(value, Ref)}
        if getattr(statement, "name", "") in needed or used & needed:
            needed |= used
            kept.insert(0, statement)
    return Case(tuple(kept), tuple(checks))
