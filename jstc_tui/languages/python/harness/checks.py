"""Evaluates a case's checks, and proposes checks that hold for the values that a run produced."""

from __future__ import annotations

import ast
import datetime
import enum
import http
import math
import re
import sys
from collections.abc import Mapping
from typing import Any

from .contacts import machine_paths
from .definitions import MODULE
from .errors import error_kind, message_of
from .execute import Execution, Step, shown
from .kinds import kind_of
from .values import Node, Scope, follow

_MAX_NODES = 36
_MAX_TEXT = 240
_MAX_FIELDS = 12
_MACHINE_PATHS = [path for path in machine_paths() if path.count("/") > 1]
_UNPORTABLE = re.compile(r"0x[0-9a-f]{6,}|<lambda>|<Mock|<case>|test_case|[\ud800-\udfff]|Scope\._")
_CLASSES: dict[str, Any] = {"string": str, "number": (int, float), "boolean": bool, "array": list, "null": type(None)}
_STANDARD_VALUES = {"Decimal": "decimal.", "Fraction": "fractions.", "UUID": "uuid."}


def _node(tag: str, **fields: object) -> Node:
    return {"_": tag, **fields}


def _lit(value: object) -> Node:
    return _node("Lit", value=value)


def _fixture(kind: str, *args: Node) -> Node:
    return _node("Fixture", kind=kind, args=args)


def _is_portable(text: str) -> bool:
    return not _UNPORTABLE.search(text) and not any(path in text for path in _MACHINE_PATHS)


def _pattern_for(text: str) -> str:
    """For the longest stretch of a text that any machine would repeat."""
    stretches = [part.strip() for part in re.split(r"\S*/\S*|<[^>]*>+|\n", text) if part.isprintable()]
    best = max(filter(_is_portable, stretches), key=len, default="")[:60]
    return re.sub(r"([][.*+?^${}()|\\])", r"\\\1", best) if len(best) > 2 else ""


def _raised(step: Step | None, expected: Node, scope: Scope) -> bool:
    if step is None or step.error is None:
        return False
    error = step.error
    fields = dict(expected.get("fields", ()))
    if "name" in fields and fields["name"]["value"] not in [cls.__name__ for cls in type(error).__mro__]:
        return False
    if "code" in fields and getattr(error, "code", None) != scope.build(fields["code"]):
        return False
    if "message" not in fields:
        return True
    wanted = scope.build(fields["message"])
    return bool(wanted.search(message_of(error))) if isinstance(wanted, re.Pattern) else wanted == message_of(error)


def _holds(check: Node, execution: Execution) -> bool:
    scope, op = execution.scope, check["op"]
    if op in ("throws", "rejects"):
        step = next((step for step in execution.steps if step.name == check["subject"]["name"]), None)
        return _raised(step, check["expected"], scope)
    actual, wanted = scope.build(check["subject"]), scope.build(check["expected"])
    if op == "same" or (op == "equals" and (wanted is None or isinstance(wanted, bool))):
        return actual is wanted
    if op == "type":
        return callable(actual) if wanted == "function" else _is_of_type(actual, wanted)
    tests = {
        "equals": lambda: actual == wanted,
        "close": lambda: abs(actual - wanted) <= max(1e-6 * abs(wanted), 1e-12),
        "length": lambda: len(actual) == wanted,
        "instance": lambda: type(actual).__name__ == wanted,
        "matches": lambda: re.search(wanted, actual),
        "ok": lambda: actual,
    }
    return bool(tests[op]())  # type: ignore[no-untyped-call]


def _is_of_type(value: object, name: str) -> bool:
    return isinstance(value, _CLASSES[name]) if name in _CLASSES else value is not None


def broken_checks(checks: list[Node], execution: Execution) -> list[int]:
    def holds(check: Node) -> bool:
        try:
            return _holds(check, execution)
        except Exception:
            return False

    return [position for position, check in enumerate(checks) if not holds(check)]


def _source(value: Any) -> str:
    """An expression for a value of the standard library that has no literal of its own here."""
    cls = type(value)
    if cls in (set, frozenset) and value and len(value) < 12:
        text = "{" + ", ".join(sorted(map(repr, value))) + "}"
    elif cls in (tuple, bytes, dict, set):
        text = shown(value, 200)
    elif cls in (datetime.date, datetime.time, datetime.datetime, datetime.timedelta):
        is_plain = getattr(value, "tzinfo", None) in (None, datetime.timezone.utc)
        return repr(value) if is_plain and "tz" not in repr(value).replace("tzinfo=datetime.", "") else ""
    elif cls is http.HTTPStatus:
        return f"http.HTTPStatus.{value.name}"
    else:
        module = _STANDARD_VALUES.get(cls.__name__, "?")
        return module + repr(value) if module[:-1] == cls.__module__ and value == value else ""
    try:
        return text if ast.literal_eval(text) == value and _is_portable(text) else ""
    except (ValueError, SyntaxError, TypeError):
        return ""


class Observer:
    def __init__(self, execution: Execution) -> None:
        self._execution, self._scope = execution, execution.scope
        self._named: dict[int, Node] = {}  # an object's identity -> the first variable that holds it
        self._nodes = 0
        self.checks: list[Node] = []

    def _add(self, subject: Node, op: str, expected: Node) -> None:
        self.checks.append(_node("Check", subject=subject, op=op, expected=expected))

    def _text(self, text: str) -> Node | None:
        folder = self._scope.folder
        if folder and re.fullmatch(re.escape(f"{folder}/") + r"\w[\w./-]*\w", text) and ".." not in text:
            return _fixture("temp_path", _lit(text[len(str(folder)) + 1 :]))
        return _lit(text) if len(text) <= _MAX_TEXT and _is_portable(text) else None

    def _export(self, value: Any) -> Node | None:
        """An enum member, or a class of the project."""
        cls, rest = (type(value), [value.name]) if isinstance(value, enum.Enum) else (value, [])
        file = self._scope.project.files.get(cls.__module__) if isinstance(cls, type) else None
        path = [*cls.__qualname__.split("."), *rest] if file else []
        if not path or not all(str(step).isidentifier() and step[0] != "_" for step in path):
            return None
        is_there = follow(sys.modules[cls.__module__], path) is value
        return _node("Export", module=file, path=path, external=False) if is_there else None

    def _literal(self, value: Any) -> Node | None:
        self._nodes -= 1
        cls = type(value)
        if self._nodes < 0:
            return None
        if cls is str:
            return self._text(value)
        if cls is float and not math.isfinite(value):
            return None if math.isnan(value) else _node("Raw", source=f'float("{value}")', type="number")
        if value is None or cls in (bool, float) or (cls is int and abs(value) < 10**40):
            return _lit(value)
        if id(value) in self._named:
            return self._named[id(value)]
        if cls is list:
            items = [self._literal(item) for item in value[:_MAX_NODES]]
            return _node("ListOf", items=items) if all(items) else None
        if cls is dict and all(type(key) is str and _is_portable(key) for key in value):
            fields = [(key, self._literal(field)) for key, field in list(value.items())[:_MAX_NODES]]
            return _node("Record", fields=fields) if all(field for _, field in fields) else None
        source = _source(value)
        return _node("Raw", source=source, type=kind_of(value)) if source else self._export(value)

    def describe(self, subject: Node, value: Any, depth: float = 0) -> None:
        self._nodes = _MAX_NODES
        literal = self._literal(value)
        if literal and literal["_"] in ("Ref", "Export"):
            self._add(subject, "same", literal)
        elif literal:
            self._add(subject, "close" if type(value) is float and len(repr(value)) > 12 else "equals", literal)
        elif type(value) in (float, int):
            self._add(subject, "type", _lit("number"))
        elif type(value) is str:
            if _is_portable(value):
                self._add(subject, "length", _lit(len(value)))
            pattern = _pattern_for(value)
            self._add(subject, "matches" if pattern else "type", _lit(pattern or "string"))
        elif kind_of(value) in ("function", "type") or hasattr(type(value), "assert_called"):
            self._add(subject, "type", _lit("function"))
        else:
            self._object(subject, value, depth)

    def _object(self, subject: Node, value: Any, depth: float) -> None:
        is_plain = type(value) in (list, tuple, dict, set, frozenset, bytes)
        if isinstance(value, str) and self._text(str.__str__(value)) and value == str.__str__(value):
            self._add(subject, "equals", _lit(str.__str__(value)))
        self._nodes = _MAX_NODES
        if type(value).__module__ == "collections" and isinstance(value, dict) and (table := self._literal({**value})):
            self._add(subject, "equals", table)
            return
        if depth and type(value).__name__[0] == "_":
            return
        self._add(subject, *(("length", _lit(len(value))) if is_plain else ("instance", _lit(type(value).__name__))))
        if subject["_"] != "Ref" or depth >= 3:
            return
        steps: list[Any] = []
        if isinstance(value, (list, tuple)):
            steps += getattr(value, "_fields", None) or range(min(len(value), 4))
        elif type(value) is dict or (isinstance(value, dict) and isinstance(value, Mapping)):
            steps += (f"[{key!r}]" for key in dict.keys(value) if type(key) in (str, int) and _is_portable(str(key)))
        elif kind_of(value) == "stream":
            steps.append("getvalue()")
        elif kind_of(value) == "Path":
            steps.append("name")
        if type(value).__module__ in self._scope.project.files or type(value).__module__ == MODULE:
            slots = (slot for cls in type(value).__mro__ for slot in vars(cls).get("__slots__", ()))
            names = [*getattr(value, "__dict__", ()), *slots]
            steps += (name for name in names if isinstance(name, str) and name.isidentifier() and name[0] != "_")
        for step in steps[:_MAX_FIELDS]:
            try:
                inner = follow(value, [step])
            except Exception:
                continue
            if len(self.checks) < 80 and (is_plain or kind_of(inner) != "function"):
                self.describe({**subject, "path": [*subject["path"], step]}, inner, depth + (0.75 if is_plain else 1.5))

    def _failure(self, subject: Node, step: Step, error: BaseException) -> None:
        """Python's own wording changes between releases, so only the project's is asserted."""
        known = (cls for cls in type(error).__mro__ if cls.__module__ == "builtins" or self._export(cls))
        fields, message = [("name", _lit(next(known).__name__))], message_of(error)
        if isinstance(error, SystemExit) and not isinstance(error.code, str):
            fields += [("code", _lit(error.code))] * (error.code is None or isinstance(error.code, int))
        elif error_kind(error) == "deliberate" and message:
            if len(message) <= 120 and _is_portable(message):
                fields.append(("message", _lit(message)))
            elif pattern := _pattern_for(message):
                fields.append(("message", _node("Raw", source=f"re.compile({pattern!r})", type="regexp")))
        self._add(subject, "throws" if step.how == "threw" else "rejects", _node("Record", fields=fields))

    def _variable(self, step: Step) -> None:
        made = step.statement.get("value", {"_": "Ref"})
        subject = _node("Ref", name=step.name, path=[], awaited=step.how == "resolved")
        if step.error is not None:
            self._failure(subject, step, step.error)
        elif made.get("kind") == "spy":
            self.describe({**subject, "path": ["calls"]}, follow(step.value, ["calls"]), 3)
        elif made.get("kind") == "writable":
            self.describe({**subject, "path": ["getvalue()"]}, step.value.getvalue())
        elif made["_"] == "Ref" or (step.initially and step.initially != shown(step.value, 10_000)):
            self.describe(subject, step.value)
        self._nodes = _MAX_NODES
        if step.error is None and not self._literal(step.value) and not isinstance(step.value, (str, float, int)):
            self._named.setdefault(id(step.value), {**subject, "awaited": False})

    def everything(self) -> list[Node]:
        """Objects are described once, and are named where they appear again."""
        steps = self._execution.steps
        kinds = [step.statement.get("value", {}).get("kind") for step in steps]
        for _, step in sorted(zip(kinds, steps), key=lambda pair: pair[0] == "spy"):
            if step.name:
                self._variable(step)
        if (before := self._execution.files_before) is not None:
            after = self._scope.files()
            if list(after) != list(before):
                self.describe(_fixture("list_files"), list(after))
            for name, text in list(after.items())[:8]:
                if text is not None and text != before.get(name):
                    self.describe(_fixture("read_file", _lit(name)), text)
        if "capture_output" in kinds:
            self.describe(_fixture("printed"), self._scope.screen.getvalue())
        return self.checks
