"""Names for results, names that are not taken, and titles in words alone where they become identifiers."""

import re
import unicodedata
from collections.abc import Container, Iterator
from itertools import count

from jstc_tui.domain.case import Call, Case, Check, Lit, Ref
from jstc_tui.domain.code import TYPES, Function
from jstc_tui.domain.doubles import doubled
from jstc_tui.domain.text import words

_SIGNS = {"==": "is", "!=": "is not", "<=": "at most", ">=": "at least", "<": "below", ">": "above", "!": "not"}
_MARKS = {
    "\\n": "newline", "\\r": "carriage return", "\\t": "tab", "\\\\": "backslash", '"': "quote", "'": "quote",
    "-": "dash", ".": "dot", "/": "slash", "#": "hash", "{": "brace", "}": "braces", "[": "bracket", "]": "brackets",
    "(": "parenthesis", ")": "parentheses", "_": "underscore",
}  # fmt: skip
_LINKS = frozenset({"a", "an", "and", "as", "after", "for", "given", "of", "the", "to", "when", "with"})
_MAKERS = frozenset(
    [
        "build",
        "calculate",
        "compile",
        "compute",
        "create",
        "fetch",
        "find",
        "generate",
        "get",
        "load",
        "make",
        "new",
        "open",
        "parse",
        "read",
        "resolve",
        "to",
        "as",
    ]
)
_PARTICIPLES = {
    "clone": "clone", "copy": "copy", "compile": "compiled", "convert": "converted", "decode": "decoded",
    "encode": "encoded", "escape": "escaped", "filter": "filtered", "flatten": "flattened", "format": "formatted",
    "load": "loaded", "map": "mapped", "merge": "merged", "normalize": "normalized", "parse": "parsed",
    "render": "rendered", "serialize": "serialized", "sort": "sorted", "wrap": "wrapped",
}  # fmt: skip
_GIVES = {"collection": "collection", "connect": "client", "cursor": "cursor", "db": "db", "find": "cursor"}
_RETURN = re.compile(r"\breturn\b *(?:(?:async )?function +([A-Za-z]\w*)|([a-z]\w*);? *$)?", re.MULTILINE)
_SAYS_NOTHING = re.compile(
    r".{0,3}|result|value|self|this|output|object|retval|true|false|null|undefined|inner|wrapper|func|temp|promise|\w+\d"
)
ORDINALS = ("second", "third", "fourth", "fifth")


def result_names(call: Call, case: Case, function: Function | None, label: str) -> Iterator[str]:
    """What a call gives, as words with spaces between: by its class, by the source's word for it, or by the callee."""
    for check in case.checks:
        match check:
            case Check(Ref(call.name, ()), "instance", Lit(str(name))) if name[:1].isupper():
                yield " ".join(words(name))
    if function:
        classes = [name for name in function.return_types if name not in TYPES and name[:1].isupper()]
        yield from (" ".join(words(name.rpartition(".")[2])) for name in classes if len(classes) == 1)
        returned = {inner or name for inner, name in _RETURN.findall(function.source)}
        if len(returned) == 1 and not _SAYS_NOTHING.fullmatch(name := returned.pop()):
            yield " ".join(words(name))
    yield from _by_callee(label)


def _by_callee(label: str) -> Iterator[str]:
    verb, *rest = [word for word in words(label) if word not in ("sync", "async")] or [""]
    noun = re.sub(r"(^| )(by|from|for|with|in|of|at|or|all)( .*|$)", "", " ".join(rest))
    if verb in _MAKERS and noun:
        yield "content" if (verb, noun) == ("read", "file") else noun
    elif verb in _PARTICIPLES:
        yield _PARTICIPLES[verb]


def reply_names(variable: str, case: Case) -> Iterator[str]:
    """What a double that another one gives is called, as words with spaces between: after the method that gives it."""
    for double in doubled(case):
        if any(Ref(variable) in reply.values for _, reply in double.replies):
            verb, *rest = words(double.name) or ("",)
            usual = _GIVES.get(double.name) or next(_by_callee(double.name), "")
            yield usual or ("found" if verb in ("find", "get") else " ".join((verb, *rest, "result")))


def numbered(name: str, mark: str = "{}") -> Iterator[str]:
    """The name, and then the name with `mark` for 2, 3 and so on without end."""
    yield name
    yield from (name + mark.format(number) for number in count(2))


def unique(name: str, taken: Container[str], mark: str = "{}") -> str:
    return next(one for one in numbered(name, mark) if one not in taken)


def spelled(title: str) -> list[str]:
    """In ASCII. Signs, and short texts that are only punctuation, get their names."""
    title = re.sub(r"""(?<!\w)(['"])(\\[nrt\\]|(?!\1)[^a-zA-Z0-9\\]){1,3}\1(?!\w)""", lambda t: _mark(t[2]), title)
    title = re.sub(r"\\[nrt]", lambda escape: _mark(escape[0]), title)
    title = re.sub(r"\\(x\w\w|u\w{4})", " ", title)
    title = re.sub(r"""(?<!\S)(''|"")(?![^\s,])""", "empty text", title)
    title = re.sub(r"(?<!\w)-(?=\d)", " minus ", title)
    title = re.sub(r"(?<= )([=!<>]=|[<>])(?= )|(?<= )!(?=\w)", lambda sign: f" {_SIGNS[sign[0]]} ", title)
    title = re.sub(r"(?<=[a-z])'(?=[a-z])", "", title)
    return list(words(unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()))


def rounded_off(cut: list[str]) -> list[str]:
    """Without the words that only led to what was cut off."""
    while cut and cut[-1] in _LINKS:
        cut = cut[:-1]
    return cut


def _mark(written: str) -> str:
    return f" {_MARKS.get(written) or unicodedata.name(written, '').lower()} "
