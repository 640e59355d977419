"""What a function's name, documentation and declared types promise. Nothing here runs it."""

import re
from typing import NamedTuple

from jstc_tui.domain.callees import short_name
from jstc_tui.domain.case import ListOf, Lit, Record, Value
from jstc_tui.domain.code import Function, Param
from jstc_tui.domain.text import words

_COPIES = frozenset({"clone", "copy", "duplicate", "deepcopy"})
_NEW_VERSIONS = frozenset({"sorted", "reversed", "shuffled", "merged", "filtered", "rotated", "without"})
_NORMALISES = re.compile(
    r"normali[sz]\w*|canonical\w*|slug(ify)?|tidy|prettify|beautify|dedup\w*|uniq(ue)?|distinct|squeeze|squish|collapse"
)
_QUESTIONS = frozenset({
    "is", "has", "to", "as", "with", "parse", "format", "merge", "normalize", "normalise", "validate", "match",
    "matches", "contains", "convert", "compute", "calculate", "resolve", "build", "render", "count", "extract", "split",
})  # fmt: skip
_COMMANDS = frozenset({
    "add", "append", "push", "pop", "put", "set", "insert", "remove", "delete", "clear", "reset", "take", "use", "init",
    "register", "unregister", "define", "configure", "config", "setup", "install", "load", "update", "save", "store",
    "record", "track", "log", "increment", "toggle", "enable", "disable", "start", "stop", "open", "close", "on",
    "subscribe", "enqueue", "dequeue", "reserve", "acquire", "release", "consume", "mark", "patch", "monkey", "extend",
})  # fmt: skip
_REMEMBERS = re.compile(
    r"\b(next|unique|counter|sequen|random|remember|cach|memo|regist|so far|(each|every|last|first|per) (call|time)"
    r"|(between|across|earlier|previous|later|subsequent) calls?|previous|accumulat|running|history|shared|global"
    r"|singleton|stateful|already|seen|limit|once)",
    re.IGNORECASE,
)
_CHANGE = r"(?:modif|mutat|chang|alter|touch|affect)\w*"
_LEAVES = re.compile(
    r"\b(?:(?:returns?|creates?|gives?|makes?|into|as) an? (?:new|fresh) (?:\w+ )?(?:list|array|object|dict\w*|map|set)"
    r"|^an? new (?:\w+ )?(?:list|array|object|dict\w*|map|set)|(?:returns?|^) ?an? (?:\w+ )?copy"
    rf"|(?:without|not|never|n't) (?:be )?{_CHANGE}|un(?:changed|modified|touched)"
    r"|(?:left|leaves?)\b.* (?:as (?:it|they)|alone|intact)"
    r"|non-?(?:destructive|mutating)|pure function)",
    re.IGNORECASE,
)
_CONDITIONAL = re.compile(r"\b(if|when|unless|otherwise|else)\b", re.IGNORECASE)
_IN_PLACE = re.compile(r"(?<!not )\b(in[- ]?place|mutates|modifies|(is|are|be) (modified|mutated))\b", re.IGNORECASE)
_READ_ONLY = re.compile(r"(typing\.|abc\.)?(readonly |Readonly|Sequence\b|Mapping\b|Iterable\[|@Unmodifiable)")
_SHALLOW = re.compile(r"\b(shallow|(?<!not )(?<!never )(?<!nothing is )shar(es?|ed|ing)(?! no)|view)\b", re.IGNORECASE)
_DEEP = re.compile(r"deep|independent|recursive|shar\w+ no", re.IGNORECASE)
_ANY_CASE = re.compile(
    r"case[- ]insensitive|(ignor\w+|regardless of|whatever|in any|in either) (the |their |its )?(letter )?case\b"
    r"|\bcase is ignored",
    re.IGNORECASE,
)

_LITERAL = (
    r"""`*(?P<value>-?\d+(?:\.\d+)?(?!\w)|'[^']*'|"[^"]*"|\[]|\{}|(?:null|none|undefined|true|false|zero)\b"""
    r"|(?:an|the) empty (?:string|list|array))`*"
)
_NOTHING = (
    r"(?P<when>(?:if|when|for|on|given) (?!each|every)(?:[\w`]+ ){0,4}?(?:`?\w+`? )?(?:empty|blank)\b(?: \w+)?"
    r"|(?:if|when) there (?:are|is) (?:none|nothing|no \w+)"
    r"|(?:if|when|for) (?:none|no (?:items|elements|values|entries)))"
)
_GIVES = r"(?:returns?|gives?|yields?)"
_STATED = (
    re.compile(
        rf"(?:\bor|\b{_GIVES}:?|[,;(]|^)(?: \{{[^}}]*\}})? ?{_LITERAL},? (?:is returned )?{_NOTHING}", re.IGNORECASE
    ),
    re.compile(rf"(?:^|[;(] ?){_NOTHING},? (?:it |this |then )?(?:{_GIVES}|the result is) {_LITERAL}", re.IGNORECASE),
    re.compile(rf"(?:^|[;(] ?)(?P<when>(?:an |the )?empty \w+) {_GIVES} {_LITERAL}", re.IGNORECASE),
)
_VALUES: dict[str, Value] = {
    "null": Lit(None), "none": Lit(None), "undefined": Lit(None), "true": Lit(True), "false": Lit(False),
    "zero": Lit(0), "[]": ListOf(), "{}": Record(), "string": Lit(""), "list": ListOf(), "array": ListOf(),
}  # fmt: skip
_HEDGED = re.compile(r"\b(not|non|unless|and|but|may|might|only|both|after)\b|n't", re.IGNORECASE)
_ERROR = r"(?:\w+\.)*(?P<name>(?:[A-Z]\w*)?(?:Error|Exception))"
_THROWS = re.compile(
    rf"(?:throws?|raises?|rejects with|@exception)\b\W+(?:an? )?{_ERROR}\W*(?P<when>.*)", re.IGNORECASE
)
_LISTED = re.compile(rf"^[ \t]*{_ERROR}(?::|[ \t]*\n)\s*(?P<when>.*)", re.MULTILINE)


class Stated(NamedTuple):
    """A result for an input that holds nothing."""

    value: Value
    when: str


class Refusal(NamedTuple):
    error: str
    when: str


def name_words(function: Function) -> tuple[str, ...]:
    return words(short_name(function)) or ("",)


def says(function: Function, pattern: str) -> bool:
    """Whether its name, its parameters' names or its documentation do."""
    names = words(" ".join((short_name(function), *(param.name for param in function.params))))
    return bool(re.search(pattern, " ".join((*names, *function.doc.split())), re.IGNORECASE))


def _sentences(doc: str) -> list[str]:
    parts = re.split(r"(?<=[\w)`'\"]\.)\s+|\n\s*\n|\n(?=\s*[@:>-])|(?<=:)\n", doc)
    return [" ".join(part.split()) for part in parts]


def named_in(text: str, function: Function) -> list[Param]:
    return [param for param in function.params if re.search(rf"\b{re.escape(param.name)}\b", text)]


def copies(function: Function) -> bool:
    """Its receiver, or else its one argument."""
    needed = [param for param in function.params if not (param.optional or param.rest)]
    if len(needed) != (function.kind != "method") or _SHALLOW.search(
        f"{' '.join(name_words(function))} {function.doc}"
    ):
        return False
    if function.kind == "constructor":
        return needed[0].declared == short_name(function)
    is_named = not _COPIES.isdisjoint(name_words(function)) and "__" not in function.name  # that one is shallow
    return is_named or says(function, r"\b(independent|deep|defensive) (copy|clone)|^\w+ (returns )?a copy")


def copies_deeply(function: Function) -> bool:
    return bool(_DEEP.search(f"{function.name} {function.doc}"))


def unchanged(function: Function) -> set[str]:
    """The parameters whose arguments it must leave as they are."""
    if _IN_PLACE.search(function.doc) or says(function, r"\bin ?place\b"):
        return set()
    found = [param for param in function.params if _READ_ONLY.match(param.declared)]
    for sentence in _sentences(function.doc):
        if _CONDITIONAL.search(sentence):
            continue
        if _LEAVES.search(sentence):
            found += named_in(sentence, function) or function.params
        for made in re.findall(r"(?i)returns? a new (\w+)", sentence):
            found += (one for one in function.params if made.lower() in (one.name.lower(), one.declared.lower()))
    if not _NEW_VERSIONS.isdisjoint(name_words(function)[:2]):
        found += function.params
    return {param.name for param in found}


def is_question(function: Function) -> bool:
    """Whether its name says that it only works something out."""
    return name_words(function)[0] in _QUESTIONS and not remembers(function)


def is_command(function: Function) -> bool:
    return name_words(function)[0] in _COMMANDS


def remembers(function: Function) -> bool:
    """Whether it says that one call bears on the next."""
    return says(function, _REMEMBERS.pattern)


def caches(function: Function) -> bool:
    """Whether its documentation says that it keeps what it is given."""
    return bool(re.search(r"remember|cach|memo|(between|across) calls", function.doc, re.IGNORECASE))


def normalises(function: Function) -> bool:
    name = name_words(function)
    tidies_spaces = name[0] in ("trim", "strip", "clean") and name[-1] in ("whitespace", "spaces", "slashes")
    is_named = tidies_spaces or any(map(_NORMALISES.fullmatch, name[:2]))
    is_said = says(function, r"(?<!not )idempotent|(canonical|normal) form|^\w+( \w+)? normali[sz]es\b")
    return (is_named or is_said) and not says(
        function, r"escap|(percent|ur[li])\W?encod|decod|\b(id|suffix|prefix|counter)\b"
    )


def compares(function: Function) -> bool:
    """Two values of one kind, to put them in order."""
    name, count = name_words(function), len([param for param in function.params if not param.optional])
    is_named = name[0] in ("compare", "cmp", "by") or name[-1] in ("compare", "cmp", "comparator") or name == ("lt",)
    return count == (1 if function.kind == "method" else 2) and (is_named or says(function, r"\bcomparator for\b"))


def breaks_ties(function: Function) -> bool:
    """Whether a comparator says that it also puts equal values in an order."""
    return says(function, r"[<>]= |than or equal|never (returns? )?(0|zero)")


def is_equality(function: Function) -> bool:
    is_named = name_words(function) in (("eq",), ("equals",), ("is", "equal"))
    return is_named and function.kind == "method" and len(function.params) == 1


def ignores_case(function: Function) -> bool:
    """Always, and not at a caller's word."""
    is_optional = any("case" in words(param.name) or "sensitive" in param.name.lower() for param in function.params)
    said = (one for one in _sentences(function.doc) if _ANY_CASE.search(one))
    return not is_optional and any(not re.search(r"\b(not|if|unless|when|flag|option)\b", one) for one in said)


def stated_for_nothing(function: Function) -> Stated | None:
    """As in "or 0 if there are none"."""
    for sentence in _sentences(function.doc):
        for found in filter(None, (pattern.search(sentence) for pattern in _STATED)):
            rest = re.split(r"[,;.)]", sentence[found.end() :])[0]
            if not _HEDGED.search(found["when"] + rest):
                return Stated(_value(found["value"]), found["when"])
    return None


def _value(text: str) -> Value:
    if text[0] in "'\"":
        return Lit(text[1:-1])
    return _VALUES.get(text.lower().split()[-1]) or Lit(float(text) if "." in text else int(text))


def refusals(function: Function) -> list[Refusal]:
    """The errors that it documents."""
    section = re.split(r"(?m)^\s*Raises:?\s*$", function.doc, maxsplit=1)[1:]
    found = [*filter(None, map(_THROWS.search, _sentences(function.doc))), *_LISTED.finditer("".join(section))]
    return list(dict.fromkeys(Refusal(one["name"], one["when"].rstrip(".")) for one in found))


def is_plain(condition: str) -> bool:
    """Whether it holds whatever the other inputs are."""
    return not _HEDGED.search(condition)
