"""What names say about how functions pair up. Each rule gives keys, so partners are found by look-up."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from jstc_tui.domain.callees import short_name
from jstc_tui.domain.code import Function
from jstc_tui.domain.text import words

Words = tuple[str, ...]

_VARIANTS = frozenset({"sync", "async", "promise", "promises", "callback", "cb"})
_OPPOSITES = (
    ("format", "parse"), ("stringify", "parse"), ("serialize", "parse"), ("serialize", "deserialize"),
    ("serialise", "deserialise"), ("encode", "decode"), ("encrypt", "decrypt"), ("escape", "unescape"),
    ("quote", "unquote"), ("pack", "unpack"), ("wrap", "unwrap"), ("compress", "decompress"),
    ("deflate", "inflate"), ("marshal", "unmarshal"), ("flatten", "unflatten"), ("dumps", "loads"), ("to", "from"),
)  # fmt: skip


def name_words(function: Function) -> Words:
    return words(short_name(function))


def twin_stems(function: Function) -> Iterator[Words]:
    """Its name without a closing Sync or Async. A module that is a function is also the twin of its own `.sync`."""
    name = name_words(function)
    yield name[:-1] if name and name[-1] in _VARIANTS else name
    if function.access and function.access.is_whole_module:
        yield ()


def are_twins(one: Function, other: Function) -> bool:
    """For functions with one stem. A name or a path must mark one of them: many unrelated functions are `run`."""
    difference = _variant(one) ^ _variant(other)
    return bool(difference) and (one.style != other.style or "sync" in difference)


def _variant(function: Function) -> frozenset[str]:
    path = " ".join(function.access.path[:-1]) if function.access else ""
    return _VARIANTS.intersection((*name_words(function)[-1:], *words(f"{path} {PurePosixPath(function.file).stem}")))


def inverse_names(name: Words) -> Iterator[Words]:
    for place, word in enumerate(name):
        before, after = name[:place], name[place + 1 :]
        if word in ("to", "2") and before and after:
            yield (*after, word, *before)
        for pair in _OPPOSITES:
            if word in pair:
                yield (*before, pair[1 - pair.index(word)], *after)


def affixes(name: Words) -> list[str]:
    """The patterns that cluster names: "parse*" and "*url"."""
    return [f"{name[0]}*", f"*{name[-1]}"] if len(name) > 1 else []
