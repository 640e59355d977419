"""Python's classes in the vocabulary of types that all languages share."""

from __future__ import annotations

import re

# By name, so that analysis can use it too. Any other class goes by its own name.
KINDS = {
    **dict.fromkeys(("str", "AnyStr", "Text", "LiteralString"), "string"),
    **dict.fromkeys(("EmailStr", "HttpUrl", "AnyUrl", "AnyHttpUrl"), "string"),
    **dict.fromkeys(("int", "float", "complex", "Number", "Real", "Integral", "SupportsFloat"), "number"),
    **dict.fromkeys(("list", "List", "Sequence", "MutableSequence", "Iterable", "Collection", "Sized"), "array"),
    **dict.fromkeys(("dict", "Dict", "Mapping", "MutableMapping", "OrderedDict"), "object"),
    **dict.fromkeys(("set", "Set", "frozenset", "FrozenSet", "AbstractSet", "MutableSet"), "set"),
    **dict.fromkeys(("bytes", "bytearray", "ByteString"), "buffer"),
    **dict.fromkeys(("Callable", "function", "method", "builtin_function_or_method", "FunctionType"), "function"),
    **dict.fromkeys(("Exception", "BaseException"), "error"),
    **dict.fromkeys(("IO", "TextIO", "StringIO", "TextIOBase", "TextIOWrapper", "IOBase"), "stream"),
    **dict.fromkeys(("Path", "PurePath", "PosixPath", "PathLike"), "Path"),
    **dict.fromkeys(("None", "NoneType"), "null"),
    **dict.fromkeys(("NDArray", "ArrayLike"), "ndarray"),
    **dict.fromkeys((f"{kind}{bits}" for kind in ("float", "int", "uint") for bits in (8, 16, 32, 64, "_")), "number"),
    **dict.fromkeys(("floating", "integer", "intp"), "number"),
    **dict.fromkeys(("bool", "bool_"), "boolean"),
    "Tuple": "tuple", "Type": "type", "ModuleType": "module", "Pattern": "regexp", "date": "date",
}  # fmt: skip
# `tuple[str, int]` is the kind "str int tuple", whose samples are made of these.
TUPLE_ITEMS: dict[str, tuple[object, ...]] = {
    "str": ("red", "green", "blue", "black"),
    "int": (3, 4, 10, 0, -1),
    "float": (1.5, 2.5, 10.0, 0.0, -1.0),
    "bool": (True, False),
}


def class_kind(cls: type) -> str:
    is_standard = re.match(
        r"(builtins|typing|collections|numbers|pathlib|_?io|os|re|datetime|numpy)\b", str(cls.__module__)
    )
    return KINDS.get(cls.__name__, cls.__name__) if is_standard else cls.__name__


_known: dict[type, str] = {}


def kind_of(value: object) -> str:
    cls = type(value)
    if cls not in _known:
        _known[cls] = "type" if issubclass(cls, type) else class_kind(cls)
    return _known[cls]
