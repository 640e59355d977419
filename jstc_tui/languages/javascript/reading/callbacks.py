"""Callbacks that only go on with the test. A spy takes the place of one, and its body is read after the call."""

from jstc_tui.domain.code import Function
from jstc_tui.languages.javascript.reading.raw import is_idle
from jstc_tui.languages.javascript.reading.syntax import FUNCTIONS, Node, asserts, body_of, called, descendants

_ITERATORS = ("forEach", "map", "filter", "reduce", "some", "every", "find", "sort")


def takes_result(function: Function | None, callback: Node) -> bool:
    error_first = bool(callback.params) and callback.params[0].name in ("err", "error")
    return function is not None and (function.style == "callback" or error_first)


def is_continuation(call: Node, function: Function | None, uses_variables: bool, forgiving: bool) -> bool:
    """Whether the call's last argument is one."""
    last = call.arguments[-1]
    if last.type not in FUNCTIONS or called(call).endswith(_ITERATORS) or _answers(last):
        return False
    if asserts(last):
        return True
    if takes_result(function, last):
        return uses_variables or forgiving or is_idle(last.body)
    return uses_variables and forgiving and called(call).endswith((".on", ".once"))


def _answers(callback: Node) -> bool:
    """It returns a value or calls one of its arguments, so its caller depends on it."""
    own = {param.name for param in callback.params}
    returns = (line for line in body_of(callback) if line.type == "ReturnStatement" and line.argument)
    return any(called(part) in own for part in descendants(callback)) or not all(map(asserts, returns))
