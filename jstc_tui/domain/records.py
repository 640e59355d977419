"""Frozen records, and the tagged JSON that carries them to journals, session files and harnesses."""

import json
import types
from collections.abc import Callable
from dataclasses import FrozenInstanceError, dataclass, fields
from functools import cache
from typing import Any, Literal, TypeVar, Union, cast, dataclass_transform, get_args, get_origin, get_type_hints

T = TypeVar("T")
TAG = "_"
_RECORDS: dict[str, type] = {}
_COMPILED = ("__init__", "__repr__", "__eq__", "__hash__")


@dataclass_transform(frozen_default=True)
def record(cls: type[T]) -> type[T]:
    """A frozen dataclass that `dumps` and `loads` know. Its name and fields are part of the session format."""
    if _RECORDS.setdefault(cls.__name__, cls) is not cls:
        raise TypeError(f"two records are called {cls.__name__}")
    cls.__doc__ = cls.__doc__ or cls.__name__
    namespace = dict(vars(cls))
    dataclass(init=False, repr=False, eq=False)(cls)
    for name in _COMPILED:
        setattr(cls, name, _on_first_use(cls, namespace, name))
    for name in ("__setattr__", "__delattr__"):
        setattr(cls, name, _refuse)
    return cls


def _on_first_use(cls: type, namespace: dict[str, Any], name: str) -> Callable[..., Any]:
    """Compiling every record's methods would take a tenth of the time to the first paint, which needs few."""

    def method(*args: Any, **keywords: Any) -> Any:
        twin: type = dataclass(frozen=True)(type(cls.__name__, (), namespace))
        for each in _COMPILED:
            setattr(cls, each, vars(twin)[each])
        return vars(cls)[name](*args, **keywords)

    return method


def _refuse(self: object, name: str, *_: object) -> None:
    raise FrozenInstanceError(f"cannot change field {name!r}")


def _plain(value: object) -> object:
    if isinstance(value, frozenset):
        return sorted(value)
    return {TAG: type(value).__name__, **vars(value)}


_ENCODER = json.JSONEncoder(default=_plain, separators=(",", ":"), check_circular=False)


def dumps(value: object) -> bytes:
    return _ENCODER.encode(value).encode()


def loads(text: bytes | str, kind: type[T]) -> T:
    return from_data(json.loads(text), kind)


def from_data(data: object, kind: type[T]) -> T:
    """Build a record, or a union, tuple, frozenset or dict of them. Raises ValueError on any other shape."""
    try:
        return cast(T, _reader(cast(Any, kind))(data))
    except (TypeError, KeyError, AttributeError, RecursionError) as error:
        raise ValueError(f"not a valid {getattr(kind, '__name__', 'record')}: {error}") from error


@cache
def _field_readers(cls: type) -> dict[str, Callable[[Any], Any]]:
    hints = get_type_hints(cls)
    return {field.name: _reader(hints[field.name]) for field in fields(cls)}


def _expect(data: Any, holds: bool) -> Any:
    if not holds:
        raise TypeError(f"unexpected {data!r:.60}")
    return data


def _listed(data: Any) -> Any:
    return _expect(data, type(data) is list)


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    origin, args = get_origin(kind), get_args(kind)
    if origin is Literal:
        return lambda data: _expect(data, data in args)
    if origin is dict:
        read_value = _reader(args[1])
        return lambda data: {key: read_value(value) for key, value in data.items()}
    if origin is frozenset or (origin is tuple and args[-1] is ...):
        read_item = _reader(args[0])
        return lambda data: origin(map(read_item, _listed(data)))
    if origin is tuple:
        readers = [_reader(arg) for arg in args]
        return lambda data: tuple(read(item) for read, item in zip(readers, _listed(data), strict=True))
    return _choice_reader(args if origin in (Union, types.UnionType) else (kind,))


def _choice_reader(options: tuple[Any, ...]) -> Callable[[Any], Any]:
    classes = tuple(option for option in options if get_origin(option) is None)
    scalars = {*classes, *([int] if float in classes else [])} - {list, dict}
    generic = next((_reader(option) for option in options if get_origin(option) is not None), None)

    def read(data: Any) -> Any:
        if type(data) in scalars:
            return data
        if type(data) is dict and issubclass(cls := _RECORDS.get(data.get(TAG, ""), object), classes):
            readers = _field_readers(cls)
            return cls(**{name: readers[name](value) for name, value in data.items() if name != TAG})
        return generic(data) if generic else _expect(data, False)

    return read
