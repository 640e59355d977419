"""Reports what a run left behind, as domain/snapshot.py defines it."""

from __future__ import annotations

import argparse
import collections
import contextlib
import dataclasses
import enum
import functools
import http
import math
import os
import re
import sys
import types
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta, timezone  # by name, since a test may replace them in their module
from itertools import islice
from pathlib import PurePath
from typing import Any

from . import arrays, contacts, idioms
from .contacts import PROJECT, is_project_class, machine_paths
from .definitions import MODULE
from .doubles import records_of
from .drivers import Reply
from .errors import error_kind, message_of
from .execute import Execution, Step, shown
from .kinds import kind_of
from .values import Node, follow

_NOISE = rf"at 0x[0-9a-f]{{6,}}|<lambda>|<Mock|<case>|{MODULE}\S*|Scope\._\S*"
_STANDARD_VALUES = {"Decimal": "decimal.", "Fraction": "fractions.", "UUID": "uuid."}
_COLLECTIONS = (list, tuple, dict, set, frozenset, bytes)
_RECORDS = {"spy": "calls", "writable": "getvalue()"}  # where each double keeps what happened to it
_UNSEEN = ("http_client", "command_runner", "request_context")
_BRACKETS: dict[type, str] = {
    list: "[{}]",
    tuple: "({})",
    set: "{{{}}}",
    frozenset: "{{{}}}",
    collections.deque: "collections.deque([{}])",
}
_CONTENTS = {"stream": "getvalue()", "regexp": "pattern", "Match": "group()"}  # the step that shows what each holds
_MOST_ITEMS, _MOST_LEVELS, _LONGEST = 24, 4, 200  # of a value that is written out
_KEY = re.compile(r"(^|_)id$")
_ERROR_FIELDS = 3
# Short, and like no time or random id: an error that varies would cost the whole test.
_STEADY = re.compile(r"(?!.*(\d{4}|[\da-f]{8}))[\w .-]{1,30}")


def _node(tag: str, **fields: object) -> Node:
    return {"_": tag, **fields}


def _lit(value: object) -> Node:
    return _node("Lit", value=value)


def _source(value: Any, level: int = 0) -> str:
    """An expression that equals a value of the standard library. Empty if there is none."""
    cls = type(value)
    if arrays.is_array(value):
        return "" if level else arrays.source_of(value)
    if cls is float and not math.isfinite(value):
        return "" if math.isnan(value) else f'float("{value}")'
    if value is None or cls in (bool, int, float, str, bytes, range):
        return shown(value, _LONGEST + 1) if cls is not int or abs(value) < 10**40 else ""
    if cls is bytearray:
        return _source(bytes(value))
    if cls in _BRACKETS or _equals_dict(value):
        return _collection(value, level) if len(value) <= _MOST_ITEMS and level < _MOST_LEVELS else ""
    if cls in (date, time, datetime, timedelta):
        is_plain = getattr(value, "tzinfo", None) in (None, timezone.utc)
        return repr(value) if is_plain and "tz" not in repr(value).replace("tzinfo=datetime.", "") else ""
    if cls is http.HTTPStatus:
        return f"http.HTTPStatus.{value.name}"
    module = _STANDARD_VALUES.get(cls.__name__, "?")
    return module + repr(value) if module[:-1] == cls.__module__ and value == value else ""


def _collection(value: Any, level: int) -> str:
    items = [_source(item, level + 1) for item in value]
    if isinstance(value, Mapping):
        entries = [_source(entry, level + 1) for entry in value.values()]
        return "{" + ", ".join(map("{}: {}".format, items, entries)) + "}" if all(items) and all(entries) else ""
    if isinstance(value, (set, frozenset)):
        items.sort()
        if level or not items:  # only a frozen one can be a member of another
            inside = f"{{{', '.join(items)}}}" * bool(items)
            return (inside if items and type(value) is set else f"{type(value).__name__}({inside})") * all(items)
    comma = "," * (type(value) is tuple and len(items) == 1)
    return _BRACKETS[type(value)].format(", ".join(items) + comma) * all(items)


def _equals_dict(value: Any) -> bool:
    """Whether it is a mapping that a dict can stand for. An empty one of another class says more by its fields."""
    cls = type(value)
    if not issubclass(cls, Mapping) or value is os.environ:
        return False
    is_standard = cls.__module__ in ("builtins", "collections")
    with contextlib.suppress(Exception):
        return is_standard or (cls.__eq__ in (dict.__eq__, Mapping.__eq__) and len(value) > 0 and value == dict(value))
    return False


def _is_record(value: Any) -> bool:
    return _equals_dict(value) and all(type(key) is str for key in value)


def _is_public(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and name[0] != "_"


def _read(value: Any, step: Any) -> list[tuple[Any, Any]]:
    """Nothing if reading it raises or touches anything, as a property may, since no test will then read it."""
    earlier = contacts.take()
    try:
        part = follow(value, [step])
        return [] if contacts.contacts else [(step, part)]
    except Exception:
        return []
    finally:
        contacts.take()
        contacts.contacts.update(dict.fromkeys(earlier))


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
        path = step.statement.get("callee", {}).get("path")
        if path and idioms.is_statement(str(path[-1])):  # an assignment has no value: its object shows what it did
            return
        if isinstance(step.value, Reply):
            parts = step.value.parts.items()
            yield from (self._observed({**subject, "path": [name]}, "made", part) for name, part in parts)
            return
        if made.get("kind") == "request_context" and shown(dict(step.value.session), 10_000) != step.initially:
            yield self._observed({**subject, "path": ["session"]}, "made", dict(step.value.session))
        if made.get("kind") in _UNSEEN:
            return
        is_new = made["_"] == "Ref" or (step.initially and step.initially != shown(step.value, 10_000))
        yield self._observed(subject, "made" if is_new else "given", step.value)
        if paths := records_of(step.value) * (made["_"] == "Fixture"):
            yield from (self._observed({**subject, "path": at}, "recorded", follow(step.value, at)) for at in paths)
        elif member := _RECORDS.get(made.get("kind")):
            recorded = self._observed({**subject, "path": [member]}, "recorded", follow(step.value, [member]))
            yield {**recorded, "whole": True}

    def _observed(self, subject: Node, how: str, root: Any) -> Node:
        queue = [(self._outline(root), root, 0, 0)]
        for seen, value, depth, level in queue:
            shape = "list" if type(value) is list else "record" if _is_record(value) else ""
            if how == "recorded" and "class_name" in seen and not is_project_class(type(value)):
                seen["local"] = True  # what a library makes, such as a query's condition, is its own business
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
        if cls is not list and not _is_record(value) and 0 < len(source := _source(value)) <= _LONGEST:
            return {**seen, "literal": _node("Raw", source=source, type=kind_of(value))}
        if self._describes_machine(value):
            seen["local"] = True
        elif export := self._export(value) or self._model(value):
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
        with contextlib.suppress(Exception):  # a mapping of the project's may fail to list its keys
            steps += self._contents(value)
        if not _is_record(value):
            steps += filter(_is_public, self._attributes(value))
        for step in dict.fromkeys(steps):
            yield from _read(value, step)

    def _contents(self, value: Any) -> Iterator[Any]:
        most = self._bounds["parts"]
        if isinstance(value, (list, tuple, collections.deque)):
            yield from getattr(value, "_fields", None) or range(min(len(value), most))
        elif isinstance(value, Mapping) and value is not os.environ:
            yield from (f"[{key!r}]" for key in islice(value, most) if type(key) in (str, int))
        elif arrays.is_array(value):  # too large to write out
            yield from ("shape", "sum()", "tolist()") if value.ndim else ("item()",)
        elif arrays.is_scalar(value) and value.dtype.kind == "b":
            yield "item()"
        elif isinstance(value, enum.Enum):
            yield "value"
        elif isinstance(value, PurePath):
            yield "name" if value.is_absolute() else "as_posix()"
        elif hasattr(type(value), "set_cookie") and hasattr(value, "status_code"):  # a web framework's response
            yield from ("status_code", "location", "url", "json", "body")
            yield from ["headers"] * isinstance(value.headers, Mapping)
        elif member := _CONTENTS.get(kind_of(value)):
            yield member

    def _attributes(self, value: Any) -> Iterator[object]:
        """What an object of the project or a plain record stores, and then the project's properties."""
        modules = (MODULE, *self._scope.project.files)
        own = [cls for cls in type(value).__mro__ if cls.__module__ in modules]
        is_plain = isinstance(value, (types.SimpleNamespace, argparse.Namespace)) or dataclasses.is_dataclass(
            type(value)
        )
        if is_plain or type(value) in own:
            is_row = hasattr(type(value), "DoesNotExist")  # Django's, whose keys a database goes on counting
            yield from (name for name in list(getattr(value, "__dict__", ())) if not (is_row and _KEY.search(name)))
            yield from (slot for cls in type(value).__mro__ for slot in vars(cls).get("__slots__", ()))
        for cls in own:
            members = list(vars(cls).items())
            yield from (name for name, member in members if isinstance(member, (property, functools.cached_property)))

    def _export(self, value: Any) -> Node | None:
        """An enum member, or a class of the project."""
        cls, rest = (type(value), [value.name]) if isinstance(value, enum.Enum) else (value, [])
        file = self._scope.project.files.get(cls.__module__) if isinstance(cls, type) else None
        path = [*cls.__qualname__.split("."), *rest] if file else []
        if not path or not all(map(_is_public, path)):
            return None
        module: Any = sys.modules[cls.__module__]
        found = functools.reduce(lambda owner, step: getattr(owner, step, None), path, module)
        return _node("Export", module=file, path=path, external=False) if found is value else None

    def _model(self, value: Any) -> Node | None:
        """A flat Pydantic model, which equals one that is made of the same fields."""
        names = getattr(type(value), "model_fields", None)
        is_built = any(
            step.value is value and step.callee is type(value) for step in self._steps
        )  # it would say nothing
        if is_built or not (isinstance(names, dict) and (cls := self._export(type(value)))):
            return None
        fields = {name: getattr(value, name) for name in names if name in value.model_fields_set}
        with contextlib.suppress(Exception):
            if all(type(one) in (str, int, bool) for one in fields.values()) and type(value)(**fields) == value:
                record = _node("Record", fields=[(name, _lit(one)) for name, one in fields.items()])
                return _node("Fixture", kind="instance", args=[cls, record])
        return None

    def _error_class(self, cls: type) -> Node | None:
        """Of the project, or of a library under the shortest name that imports it."""
        if cls.__module__ in self._scope.project.files:
            return self._export(cls)
        return self._scope.project.export_of(cls)

    def _error(self, error: BaseException) -> Node:
        classes = (cls for cls in type(error).__mro__ if cls.__module__ != MODULE)
        cls = next(cls for cls in classes if cls.__module__ == "builtins" or self._error_class(cls))
        parts = {"name": self._outline(cls.__name__)}
        if cls.__module__ != "builtins":
            parts["class"] = _node("Seen", type="function", literal=self._error_class(cls))
        is_own = error_kind(error) == "deliberate"
        if not isinstance(error, SystemExit) or isinstance(error.code, str):
            # `Exception` alone would fit any failure, so it needs its words, whoever wrote them.
            parts["message"] = {**self._outline(message_of(error)), "local": not is_own and cls is not Exception}
        elif error.code is None or isinstance(error.code, int):
            parts["code"] = self._outline(error.code)
        if cls is Exception and not error.args:
            parts["args"] = self._outline(())
        fields = [
            (name, field)
            for name, field in vars(error).items()
            if is_own and _is_public(name) and name not in parts and type(field) in (str, int, bool)
            if _STEADY.fullmatch(str(field)) and str(field) != message_of(error)
        ]
        parts.update((name, self._outline(field)) for name, field in fields[:_ERROR_FIELDS])
        return _node("Seen", type="error", parts=list(parts.items()))
