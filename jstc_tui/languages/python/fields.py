"""The fields that a test gives its own classes: a few plain ones, and one of each type that the project names."""

import ast
import re
from collections.abc import Iterator, Mapping

from jstc_tui.domain.abilities import ClassParts, Field
from jstc_tui.domain.case import Lit, Raw, Value
from jstc_tui.domain.literals import from_plain

_PLAIN = {"name": "Ada", "age": 36, "height": 1.7, "is_active": True, "tags": ["a", "b"], "scores": {"maths": 3}}


def class_parts(samples: Mapping[str, tuple[Value, ...]], source: str, writes_bars: bool) -> ClassParts:
    """Linters want unions written with a bar wherever the interpreter allows that."""
    unions = ("str | None", "int | str") if writes_bars else ("typing.Optional[str]", "typing.Union[int, str]")
    fields = {name: _field(_annotation(value), value) for name, value in _PLAIN.items()}
    fields |= {"nickname": _field(unions[0], "Al"), "code": _field(unions[1], 7), "extra": _field("typing.Any", [1])}
    named = set(re.findall(r"\w+", source.lower()))
    for name, field in _of_samples(samples):
        if name in named:
            fields.setdefault(f"{name}_value", field)
    optional = Lit(None) if writes_bars else Raw("typing.Optional", "type")
    return ClassParts(fields, Raw("list", "type"), optional, samples.get("alias", ()))


def _field(annotation: str, plain: object) -> Field:
    return Field(Raw(annotation, "type"), from_plain(plain), from_plain(plain))


def _annotation(value: object) -> str:
    match value:
        case dict():
            return f"dict[{_annotation(next(iter(value)))}, {_annotation(next(iter(value.values())))}]"
        case tuple():
            return f"tuple[{', '.join(map(_annotation, value))}]"
        case list() | set():
            return f"{type(value).__name__}[{_annotation(min(value))}]"
    return type(value).__name__


def _of_samples(samples: Mapping[str, tuple[Value, ...]]) -> Iterator[tuple[str, Field]]:
    """By the class's name. JSON holds a collection as a list, and an object as the text that it was made from."""
    for sample in (values[0] for values in samples.values()):
        if not isinstance(sample, Raw) or "\n" in sample.source:
            continue
        match node := ast.parse(sample.source, mode="eval").body:
            case ast.Tuple() | ast.Set() if sample.type in ("tuple", "set"):
                items = ast.literal_eval(node)
                yield type(items).__name__, Field(Raw(_annotation(items), "type"), sample, from_plain(sorted(items)))
            case ast.Call(ast.Attribute(attr=name) as cls, args) if name.lower() == sample.type.lower():
                data = Lit(ast.literal_eval(args[0])) if len(args) == 1 else sample
                yield name.lower(), Field(Raw(ast.unparse(cls), "type"), sample, data)
