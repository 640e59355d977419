"""Evaluates a case's checks."""

from __future__ import annotations

import re
from typing import Any

from . import arrays
from .errors import message_of
from .execute import Execution, Step
from .values import Node, Scope

_CLASSES: dict[str, Any] = {"string": str, "number": (int, float), "boolean": bool, "array": list, "null": type(None)}


def _raised(step: Step | None, expected: Node, scope: Scope) -> bool:
    if step is None or step.error is None:
        return False
    error = step.error
    fields = dict(expected.get("fields", ()))
    if "name" in fields and fields["name"]["value"] not in [cls.__name__ for cls in type(error).__mro__]:
        return False
    own = fields.keys() - {"name", "class", "message"}
    if any(getattr(error, key, None) != scope.build(fields[key]) for key in own):
        return False
    if "message" not in fields:
        return True
    wanted = scope.build(fields["message"])
    return bool(wanted.search(message_of(error))) if isinstance(wanted, re.Pattern) else wanted == message_of(error)


def _holds(check: Node, execution: Execution, tolerance: float) -> bool:
    scope, op = execution.scope, check["op"]
    if op in ("throws", "rejects"):
        step = next((step for step in execution.steps if step.name == check["subject"]["name"]), None)
        return _raised(step, check["expected"], scope)
    actual, wanted = scope.build(check["subject"]), scope.build(check["expected"])
    if op == "same" or (op == "equals" and (wanted is None or isinstance(wanted, bool))):
        return actual is wanted
    if op == "equals" and check["expected"]["_"] == "Raw" and arrays.is_array(wanted):
        return arrays.agree(actual, wanted, check["expected"]["source"])
    if op == "type":
        return callable(actual) if wanted == "function" else _is_of_type(actual, wanted)
    tests = {
        "equals": lambda: actual == wanted,
        "close": lambda: abs(actual - wanted) <= tolerance * max(abs(wanted), tolerance),
        "length": lambda: len(actual) == wanted,
        "instance": lambda: type(actual).__name__ == wanted,
        "matches": lambda: re.search(wanted, actual),
        "ok": lambda: actual,
    }
    return bool(tests[op]())  # type: ignore[no-untyped-call]


def _is_of_type(value: object, name: str) -> bool:
    return isinstance(value, _CLASSES[name]) if name in _CLASSES else value is not None


def broken_checks(checks: list[Node], execution: Execution, tolerance: float) -> list[int]:
    def holds(check: Node) -> bool:
        try:
            return _holds(check, execution, tolerance)
        except Exception:
            return False

    return [position for position, check in enumerate(checks) if not holds(check)]
