"""What a test asserts, in the terms of a use case: for each thing that it looks at, some words and some values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from jstc_tui.cases.editing import name_of
from jstc_tui.domain.case import Case, Check, Let, ListOf, Lit, Raw, Record, Ref, Source, Value, type_of
from jstc_tui.domain.doubles import CALLS, doubled
from jstc_tui.generation.use_cases.stating import NEGATION, stems

THROWING, FAILING = stems(["throws raises exception"]), stems(["fails rejects refuses error"])
CALLING, ACCEPTING = stems(["calls invokes"]), stems(["accepts allows succeeds works"])
_ALIASES = {"array": "array list", "object": "object dict", "string": "string text"}
_STATUSES = (("status",), ("status_code",), ("statusCode",))
# In opaque code, of any language: one that says what something equals, and what that is.
_EQUALITY = re.compile(
    r"^\s*(?:await )?(?:assert (?P<a>.+?) (?:==|is) (?P<x>.+)"
    r"|expect\((?P<b>.+)\)(?:\.resolves)?\.to(?:Be|Equal|StrictEqual)\((?P<y>.+)\);?"
    r"|assert\.(?:equal|(?:strict|deep|deepStrict)Equal)\((?P<c>.+), (?P<z>.+?)\);?"
    r"|assertEquals\((?P<w>.+?), (?P<d>.+)\);)$",
    re.MULTILINE,
)
_SCALAR = re.compile(r"""(-?\d+(?:\.\d+)?)L?|(["'])([^"'\\]*)\2|([Tt]rue|[Ff]alse|null|None)""")


@dataclass(frozen=True)
class Expected:
    value: Value
    names: frozenset[str]  # on the way to it
    is_main: bool  # a use case need not name it: the result itself, a status, an error's part or an argument


@dataclass
class Claim:
    """All checks of one variable."""

    is_result: bool = False
    words: set[str] = field(default_factory=set)
    values: list[Expected] = field(default_factory=list)
    is_uncalled: bool = False


def claims(case: Case) -> list[Claim]:
    found: dict[object, Claim] = {}
    last = case.calls[-1].name if case.calls else ""
    for check in (*case.checks, *_in_opaque_code(case)):
        subject = _resolved(check.subject, case)
        path = subject.path if isinstance(subject, Ref) else ()
        key = (
            (subject.name, path[: path.index(CALLS)] if CALLS in path else ()) if isinstance(subject, Ref) else subject
        )
        claim = found.setdefault(key, Claim(key in ((last, ()), ("", ())) and CALLS not in path))
        if CALLS in path:
            _add_calls(claim, check, subject, case)
        else:
            _add(claim, check, path)
    return [_with_verdict(claim) for claim in found.values()]


def _resolved(value: Value, case: Case) -> Value:
    """Past the variables that only hold a part of another."""
    let = next((one for one in case.statements if isinstance(value, Ref) and name_of(one) == value.name), None)
    if isinstance(value, Ref) and isinstance(let, Let) and isinstance(let.value, Ref) and let.value.name != let.name:
        return _resolved(Ref(let.value.name, (*let.value.path, *value.path)), case)
    return value


def _add(claim: Claim, check: Check, path: tuple[str | int, ...]) -> None:
    if check.expects_error:
        claim.words |= THROWING | FAILING
        _add_value(claim, check.expected, (), all_main=True)
    elif check.op in ("type", "instance") and not path:
        kind = str(getattr(check.expected, "value", ""))
        claim.words |= stems([_ALIASES.get(kind, kind)])
    elif check.op == "length":
        _add_value(claim, check.expected, (*path, "length items"))
    elif check.op in ("equals", "close", "same"):
        _add_value(claim, check.expected, path)


def _add_calls(claim: Claim, check: Check, subject: Value, case: Case) -> None:
    assert isinstance(subject, Ref)
    at = subject.path.index(CALLS)
    members = (one.name for one in doubled(case) if one.calls == Ref(subject.name, subject.path[: at + 1]))
    claim.words |= stems([subject.name, *map(str, subject.path[:at]), *members])
    inside = subject.path[at + 1 :]
    if not inside and check.expected in (ListOf(), Lit(0)):
        claim.is_uncalled = True
    elif inside or isinstance(check.expected, ListOf):
        claim.words |= CALLING
        if check.op in ("equals", "close", "same"):
            _add_value(claim, check.expected, inside, all_main=True)
        if check.op == "instance" or "message" in inside:
            claim.words |= stems([str(getattr(check.expected, "value", "")), "error" * ("message" in inside)])
    elif check.op in ("length", "equals"):
        claim.words |= CALLING


def _add_value(claim: Claim, value: Value, path: tuple[str | int, ...], all_main: bool = False) -> None:
    names = stems(step for step in path if isinstance(step, str))
    is_main = all_main or (claim.is_result and path in ((), ("location",), ("body",), ("text",), *_STATUSES))
    claim.values.append(Expected(value, names, is_main))
    text = value.source if isinstance(value, Raw) else getattr(value, "value", None)
    if (text and type_of(value) != "undefined") or isinstance(value, Record | ListOf):  # `error: null` is no error
        claim.words |= names | stems([_ALIASES.get(type_of(value), type_of(value))])
    if isinstance(text, str) and (claim.words >= THROWING or not NEGATION.search(text)):
        claim.words |= stems([text])
    if path[-1:] in _STATUSES and isinstance(text, int) and text >= 300:
        claim.words |= FAILING if text >= 400 else stems(["redirects"])
    for key, part in (*getattr(value, "fields", ()), *enumerate(getattr(value, "items", ()))):
        _add_value(claim, part, (*path, key), all_main)


def _with_verdict(claim: Claim) -> Claim:
    refusals = (one for one in claim.values if one.is_main and one.value in (Lit(False), Lit(None)))
    if (
        claim.is_result
        and claim.values
        and not any(refusals)
        and claim.words.isdisjoint(FAILING | stems(["redirects"]))
    ):
        claim.words |= ACCEPTING
    return claim


def _in_opaque_code(case: Case) -> Iterator[Check]:
    """Only comparisons with a scalar, on a line of their own. What they look at is taken for the result."""
    for source in (one for one in case.statements if isinstance(one, Source)):
        for found in _EQUALITY.finditer(source.code):
            subject = found["a"] or found["b"] or found["c"] or found["d"]
            if scalar := _SCALAR.fullmatch(found["x"] or found["y"] or found["z"] or found["w"]):
                number, _, text, word = scalar.groups()
                value = (float if "." in number else int)(number) if number else text
                said = {"true": True, "false": False}.get(word.lower()) if word else value
                path = re.findall(r"\w+", re.sub(r"\(.*\)", "", subject))[1:] if subject[-1] != ")" else []
                if not re.match(r"typeof\b|(len|type|callable|isinstance)\(", subject):
                    yield Check(Ref("", tuple(path)), "equals", Lit(said))
