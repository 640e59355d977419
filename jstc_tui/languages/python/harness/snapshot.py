"""Reports what a run left behind, as domain/snapshot.py defines it."""

from __future__ import annotations

import ast
import contextlib
import datetime
import enum
import functools
import http
import math
import os
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePath
from typing import Any

from . import arrays
from .contacts import PROJECT, machine_paths
from .definitions import MODULE
from .errors import error_kind, message_of
from .execute import Execution, Step, shown
from .kinds import kind_of
from .values import Node, follow

_NOISE = rf"at 0x[0-9a-f]{{6,}}|<lambda>|<Mock|<case>|{MODULE}\S*|Scope\._\S*"
_STANDARD_VALUES = {"Decimal": "decimal.", "Fraction": "fractions.", "UUID": "uuid."}
_COLLECTIONS = (list, tuple, dict, set, frozenset, bytes)
_RECORDS = {"spy": "calls", "writable": "getvalue()"}  # where each double keeps what happened to it


def _node(tag: str, **fields: object) -> Node:
    return {"_": tag, **fields}


def _lit(value: object) -> Node:
    return _node("Lit", value=value)


def _source(value: Any) -> str:
    """An expression for a value of the standard library that JSON cannot hold."""
    cls = type(value)
    if arrays.is_array(value):
        return arrays.source_of(value)
    if cls is float:
        return "" if math.isnan(value) else f'float("{value}")'
    if cls in (set, frozenset) and value and len(value) < 12:
        text = "{" + ", ".join(sorted(map(repr, value))) + "}"
    elif cls in (tuple, bytes, set) or (cls is dict and not _is_record(value)):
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
        return text if ast.literal_eval(text) == value else ""
    except (ValueError, SyntaxError, TypeError):
        return ""


def _is_record(value: Any) -> bool:
    is_standard = isinstance(value, dict) and type(value).__module__ in ("builtins", "collections")
    return is_standard and all(type(key) is str for key in value)


class Camera:
    def __init__(self, execution: Execution, bounds: Node) -> None:
        self._steps, self._scope, self._bounds = execution.steps, execution.scope, bounds
        self._alive: list[Any] = []  # so that no two objects get one id

    def snapshot(self) -> Node:
        scope = self._scope
        found = [observation for step in self._steps if step.name for observation in self._of_variable(step)]
        files = scope.files() if scope.folder else None
        for name, text in islice((files or {}).items(), self._bounds["parts"]):
            if text is not None:
                found.append(self._observed(_node("Fixture", kind="read_file", args=[_lit(name)]), "made", text))
        if any(step.statement.get("value", {}).get("kind") == "capture_output" for step in self._steps):
            found.append(self._observed(_node("Fixture", kind="printed"), "recorded", scope.screen.getvalue()))
        names = None if files is None else list(files)
        return _node(
            "Snapshot",
            observations=found,
            files=names,
            folder=str(scope.folder or ""),
            project=PROJECT,
            paths=machine_paths(),
            noise=_NOISE,
        )

    def _of_variable(self, step: Step) -> Iterator[Node]:
        made = step.statement.get("value", {"_": "Ref"})
        subject = _node("Ref", name=step.name, path=[], awaited=step.how == "resolved")
        if step.error is not None:
            yield _node("Observation", subject=subject, how=step.how, seen=self._error(step.error))
            return
        is_new = made["_"] == "Ref" or (step.initially and step.initially != shown(step.value, 10_000))
        yield self._observed(subject, "made" if is_new else "given", step.value)
        if member := _RECORDS.get(made.get("kind")):
            recorded = self._observed({**subject, "path": [member]}, "recorded", follow(step.value, [member]))
            yield {**recorded, "whole": True}

    def _observed(self, subject: Node, how: str, root: Any) -> Node:
        queue = [(self._outline(root), root, 0, 0)]
        for seen, value, depth, level in queue:
            shape = "list" if type(value) is list else "record" if _is_record(value) else ""
            is_open = shape or depth < self._bounds["depth"] * (how != "given")
            if "literal" in seen or seen.get("local") or not is_open or level >= self._bounds["levels"]:
                continue
            parts = list(islice(self._parts(value), self._bounds["parts"]))
            if len(queue) + len(parts) <= self._bounds["values"]:
                seen["parts"] = [(step, self._outline(part)) for step, part in parts]
                below = depth + (type(value) not in _COLLECTIONS), level + 1
                queue += ((outline, part, *below) for (_, outline), (_, part) in zip(seen["parts"], parts))
                # Comparing a collection would compare an array in it item by item.
                if shape and len(parts) == len(value) and not any(arrays.is_array(part) for _, part in parts):
                    seen.update(shape=shape, keys=list(value) if shape == "record" else [])
        self._alive.append(queue)
        return _node("Observation", subject=subject, how=how, seen=queue[0][0])

    def _outline(self, value: Any) -> Node:
        """A value without its parts."""
        if arrays.is_scalar(value) and value.dtype.kind in "iuf":
            value = value.item()
        elif arrays.is_scalar(value) and value.dtype.kind == "b":  # it is not `True`, but its item is
            return _node("Seen", type="object", declared=True)
        cls, longest = type(value), self._bounds["text"]
        if isinstance(value, str) and not isinstance(value, enum.Enum) and value == (text := str.__str__(value)):
            return _node(
                "Seen", type="string", literal=_lit(text[:longest]), size=len(text) if len(text) <= longest else None
            )
        is_callable = kind_of(value) in ("function", "type") or hasattr(cls, "assert_called")
        seen = _node("Seen", type="number" if cls in (int, float) else "function" if is_callable else "object")
        if (
            value is None
            or cls is bool
            or (cls is float and math.isfinite(value))
            or (cls is int and abs(value) < 10**40)
        ):
            return {**seen, "literal": _lit(value)}
        if source := _source(value):
            return {**seen, "literal": _node("Raw", source=source, type=kind_of(value))}
        if self._describes_machine(value):
            seen["local"] = True
        elif export := self._export(value):
            seen["literal"] = export
        elif cls in _COLLECTIONS:
            seen["size"] = len(value)
        elif seen["type"] == "object" and cls.__name__[0] != "_":
            seen["class_name"] = cls.__name__
        return seen if seen["type"] == "number" else {**seen, "id": id(value)}

    def _describes_machine(self, value: Any) -> bool:
        """A file's device and owner, or the name of the project's folder or of one above it."""
        is_path = isinstance(value, PurePath) and value.is_absolute()
        return isinstance(value, (os.stat_result, os.statvfs_result)) or (
            is_path and PurePath(PROJECT).is_relative_to(value)
        )

    def _parts(self, value: Any) -> Iterator[tuple[Any, Any]]:
        steps: list[Any] = []
        if isinstance(value, (list, tuple)):
            steps += getattr(value, "_fields", None) or range(min(len(value), self._bounds["parts"]))
        elif isinstance(value, dict):
            steps += (
                f"[{key!r}]" for key in islice(dict.keys(value), self._bounds["parts"]) if type(key) in (str, int)
            )
        elif arrays.is_array(value):  # too large to write out
            steps += ("shape", "sum()", "tolist()") if value.ndim else ("item()",)
        elif arrays.is_scalar(value) and value.dtype.kind == "b":
            steps.append("item()")
        elif member := {"stream": "getvalue()", "Path": "name"}.get(kind_of(value)):
            steps.append(member)
        if type(value).__module__ in self._scope.project.files or type(value).__module__ == MODULE:
            slots = (slot for cls in type(value).__mro__ for slot in vars(cls).get("__slots__", ()))
            names = [*getattr(value, "__dict__", ()), *slots]
            steps += (name for name in names if isinstance(name, str) and name.isidentifier() and name[0] != "_")
        for step in steps:
            with contextlib.suppress(Exception):
                yield step, follow(value, [step])

    def _export(self, value: Any) -> Node | None:
        """An enum member, or a class of the project."""
        cls, rest = (type(value), [value.name]) if isinstance(value, enum.Enum) else (value, [])
        file = self._scope.project.files.get(cls.__module__) if isinstance(cls, type) else None
        path = [*cls.__qualname__.split("."), *rest] if file else []
        if not path or not all(isinstance(step, str) and step.isidentifier() and step[0] != "_" for step in path):
            return None
        module: Any = sys.modules[cls.__module__]
        found = functools.reduce(lambda owner, step: getattr(owner, step, None), path, module)
        return _node("Export", module=file, path=path, external=False) if found is value else None

    def _error(self, error: BaseException) -> Node:
        known = (cls for cls in type(error).__mro__ if cls.__module__ == "builtins" or self._export(cls))
        parts = {"name": self._outline(next(known).__name__)}
        if not isinstance(error, SystemExit) or isinstance(error.code, str):
            parts["message"] = {**self._outline(message_of(error)), "local": error_kind(error) != "deliberate"}
        elif error.code is None or isinstance(error.code, int):
            parts["code"] = self._outline(error.code)
        return _node("Seen", type="error", parts=list(parts.items()))
