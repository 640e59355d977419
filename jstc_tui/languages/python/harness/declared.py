"""What a class or a function declares, so that its double keeps to it."""

from __future__ import annotations

import collections.abc
import contextlib
import functools
import inspect
import typing
from typing import Any

from .contacts import is_project_class
from .kinds import class_kind

DOUBLE = "double"  # the type to ask for where an object with attributes will do
_SEQUENCES = (list, collections.abc.Sequence, collections.abc.Iterable)
_UNSTATED = {
    **dict.fromkeys(("subprocess.call", "subprocess.check_call", "posix.system"), int),
    "getpass.unix_getpass": str,
    "shutil.which": typing.Optional[str],
}
_BUILDABLE = ("builtins", "collections.abc", "datetime", "decimal", "pathlib", "uuid")


@functools.cache
def annotation_of(owner: Any, name: str) -> Any:
    with contextlib.suppress(Exception):  # it has none, or one that only a type checker can resolve
        return typing.get_type_hints(owner)[name]
    return Any


def result_of(function: Any) -> Any:
    if not inspect.isroutine(function):
        return Any
    return _UNSTATED.get(f"{function.__module__}.{function.__name__}") or annotation_of(function, "return")


def _options(annotation: Any) -> list[Any]:
    if isinstance(annotation, typing.TypeVar):
        return _options(annotation.__bound__ or Any)
    origin = typing.get_origin(annotation)
    is_union = origin is typing.Union or getattr(origin, "__name__", "") == "UnionType"
    return [one for part in typing.get_args(annotation) for one in _options(part)] if is_union else [annotation]


def _class_of(option: Any) -> Any:
    """None if anything goes."""
    cls = typing.get_origin(option) or option
    if typing.is_typeddict(cls) if hasattr(typing, "is_typeddict") else False:
        return dict
    return cls if isinstance(cls, type) and cls not in (Any, object) else None


def kind_for(annotation: Any) -> str:
    """The type to ask search for. Empty if anything goes."""
    cls = next((_class_of(one) for one in _options(annotation) if one is not type(None)), None)
    if cls is None:
        return ""
    return class_kind(cls) if cls.__module__ in _BUILDABLE or is_project_class(cls) else DOUBLE


def misfit(value: Any, annotation: Any, is_stand_in: bool = False) -> tuple[tuple[int, ...], str] | None:
    """Where in the value it departs from the type, and what belongs there."""
    for option in _options(annotation):
        cls = _class_of(option)
        if cls is None or (is_stand_in and cls.__module__ not in _BUILDABLE):
            return None
        if getattr(cls, "_is_protocol", False):
            if type(value).__module__ != "builtins":
                return None
        elif isinstance(value, (int, float) if cls is float else cls):
            items = value if type(value) is list and cls in _SEQUENCES and typing.get_args(option) else []
            for at, item in enumerate(items):
                if inner := misfit(item, typing.get_args(option)[0], type(item).__name__ == "_Double"):
                    return (at, *inner[0]), inner[1]
            return None
    return (), kind_for(annotation)
