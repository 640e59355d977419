"""What a function is for, by its documentation or its name. That is true of a test in which it does its work."""

import re

from jstc_tui.domain.callees import short_name
from jstc_tui.domain.case import Lit, Value, type_of
from jstc_tui.domain.code import Function
from jstc_tui.domain.text import gist, words
from jstc_tui.oracle.titles.circumstances import sort_of
from jstc_tui.oracle.titles.focal_call import FocalCall, label
from jstc_tui.oracle.titles.wording import article

_VERBS = """
accept activate add adjust align allow annotate append apply approve archive assign attach bind build calculate call
cancel capitalize center charge check choose clamp clean clear clone close coerce collapse collect combine compare
compile compose compress compute concatenate configure confirm connect consume convert copy count create cut debounce
decode decompress decrement decrypt dedent define delete deposit dequeue derive describe deserialize detach detect
determine disable disconnect dispatch divide download draw drop dump emit enable encode encrypt enqueue ensure escape
estimate evaluate exclude execute expand export extend extract fetch fill filter find flatten flip flush format generate
get group guess handle hash highlight import increment indent infer initialize insert install interpolate invert invoke
iterate join list load lookup make map mark mask match measure merge move multiply mute normalize omit open pad parse
partition pass pause pick pop prepend print process prune publish push put quote rank read reduce reformat refresh
refund register reject release remove rename render repeat replace report reserve reset resolve restore resume retrieve
retry return reverse revoke rotate round run sanitize save scale scan schedule search select send serialize set shorten
shuffle sign skip slice sort split start stop store strip submit subscribe subtract sum swap take throttle toggle
tokenize transfer transform translate trim truncate turn unescape unmute unquote unregister unsubscribe unwrap update
upload validate verify visit walk withdraw wrap write yield zip
"""
VERBS = frozenset(_VERBS.split())
# As in `date_parse`. Most verbs could be nouns there.
_LAST_VERBS = ("parse", "dump", "validate", "encode", "decode", "serialize", "deserialize", "normalize", "render")
_MANNERS = ("try", "safe", "can", "should", "must", "strict", "lazy", "fast", "do", "pre", "re", "auto", "maybe")
_LINKS = frozenset({"to", "from", "by", "of", "for", "with", "in", "at", "on", "as", "into", "all", "if", "or", "and"})
_ACRONYMS = re.compile(r"\b(json|url|uri|html|xml|csv|uuid|http|bom|ip)\b")
# Verbs whose first argument is not what they act on.
_INDIRECT = {
    **dict.fromkeys(("get", "fetch", "find", "lookup", "retrieve", "search", "select", "pick"), "the value for"),
    **dict.fromkeys(("build", "calculate", "compute", "create", "determine", "generate", "make"), "a result from"),
    **dict.fromkeys(("count", "list"), "the items of"),
    "extract": "items from",
}
_VAGUE = re.compile(r"^(obj|val|value|arg|args|data|src|from)$|^input|str$|\d$")
_AGENT = re.compile("(?i)(loader|handler|callback|main|[^e]ed)$")  # a function that is named so returns no such thing
_SPECIAL = {
    "repr": "shows its contents", "str": "converts to a string", "iter": "yields its items", "len": "counts its items",
    "getitem": "returns the item", "setitem": "stores the item", "delitem": "removes the item",
}  # fmt: skip
# A sentence with any of these may tell of a case other than the test's.
_HEDGE = re.compile(r"\b(if|or|when|unless|whether|otherwise|either|optionally|may|not|only|following)\b|[:{<=@]")
_CLAIM = re.compile(r"(?:if|whether) .*?\b(?:is|represents) (an? [\w ]+?)(?: or not)?(?:[.,]| \(|$)")


def _third_person(verb: str) -> str:
    if re.search("[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return {"lookup": "looks up", "get": "returns"}.get(verb, verb + ("es" if re.search("(s|sh|ch|x)$", verb) else "s"))


_RELATING = {
    _third_person(verb): verb
    for verb in ("contain", "end", "equal", "exceed", "include", "intersect", "match", "overlap", "satisfy", "start")
}


def _is_verb(word: str) -> bool:
    return word in VERBS or (word.endswith(("ify", "ize")) and word != "size")


def documented(function: Function, longest: int) -> str:
    """The first sentence as a title, or as many of its clauses as fit."""
    sentence = re.sub(r" \(.*?\)|[`*]", "", gist(function.doc, 400))
    # Lines may lack their stops.
    sentence = re.split(r" (?:This|It|If|The|In|Note|using (?:the )?provided) ", sentence)[0].rstrip(". ")
    sentence = re.sub(rf"^(This (function|method)|{re.escape(short_name(function))}\(\)) ", "", sentence)
    first, _, rest = sentence.partition(" ")
    first = first.lower()
    if _HEDGE.search(sentence) or not rest:
        return ""
    if _is_verb(first) and not rest.startswith("of "):
        # A second order would need its own ending.
        rest = re.sub(r"\b(and|then) (\w+)(?= (the|an?|it|its|them)\b|$)", lambda f: _conjugated(f[1], f[2]), rest)
        sentence = f"{_third_person(first)} {rest}"
    elif any(_third_person(verb) == first for verb in VERBS) or first.endswith(("ifies", "izes")) or first == "gets":
        sentence = f"{first} {rest}"
    elif re.fullmatch(r"(The )?\w+( \w+)? (of|for) [\w ]+", sentence) and not re.search(r"\b(is|are)\b", sentence):
        sentence = f"returns the {sentence.removeprefix('The ')[0].lower()}{sentence.removeprefix('The ')[1:]}"
    else:
        return ""
    ends = [cut.start() for cut in re.finditer(r"[,;.] | - | (and|by|using|so|which) |$", sentence)]
    return sentence[: max((end for end in ends if end <= longest and sentence[:end].count(" ") > 0), default=0)]


def _conjugated(link: str, word: str) -> str:
    return f"{link} {_third_person(word) if word in VERBS else word}"


def judgement(focal: FocalCall, result: Value) -> str:
    """What a predicate that is named by a verb, or a comparator, says of its two inputs."""
    texts = [focal.shown(value) for _, value in focal.inputs]
    if not (focal.function and focal.own and len(texts) == 2 and all(texts)) or focal.receiver:
        return ""
    (first, second), name = texts, " ".join(words(short_name(focal.function)))
    if re.match(r"compare\b|cmp\b", name) and isinstance(result, Lit) and type_of(result) == "number":
        order = "equal to" if result.value == 0 else "before" if str(result.value)[0] == "-" else "after"
        return f"ranks {first} {order} {second}"
    verb, _, rest = name.partition(" ")
    if type_of(result) != "boolean" or verb not in _RELATING or rest not in ("", "with"):
        return ""
    said = verb if result == Lit(True) else f"does not {_RELATING[verb]}"
    return " ".join(filter(None, ("finds that", first, said, rest, second)))


def claimed(function: Function) -> str:
    """What a predicate's documentation says that it recognises, as in "a valid email"."""
    found = _CLAIM.search(gist(function.doc))
    return found[1] if found else ""


def named(focal: FocalCall, has_result: bool) -> str:
    """The name as a verb with its object."""
    function = focal.function
    if not (function and (focal.own or focal.receiver)) or function.entry or focal.call.new:
        return ""
    name = re.sub("(_?[sS]ync|_?[aA]sync)$", "", short_name(function) if focal.own else label(focal.call))
    verb, *rest = words(name) or ("",)
    if not {"not", "non"}.isdisjoint((verb, *rest)) or (focal.own and function.kind == "constructor"):
        return ""
    after = _ACRONYMS.sub(lambda found: found[0].upper(), " ".join(rest))
    if re.search("[A-Z]{2}", name):
        after = name[len(verb) :].strip("_") if verb in ("to", "as", "from", "of") else after
    one = after if re.search("[A-Z]|s$", after) else article(after)
    if focal.syntax.special.fullmatch(name):
        return _SPECIAL.get(verb, "")
    if verb == "with" and rest:
        return "" if has_result else f"sets the {after}"
    rest = [] if rest[:1] == ["or"] or (_is_verb(verb) and (_LINKS - {"all"}).issuperset(rest)) else rest
    if verb in ("to", "as") and rest:
        return f"converts to {one}"
    if verb in ("from", "of") and rest and focal.owner:
        return f"creates {article(focal.owner)} from {one}"
    if _is_verb(verb) and len(rest) == 2 and rest[0] == "and":
        return f"{_third_person(verb)} {_conjugated(*rest)} {object_of(focal)}".strip()
    if _is_verb(verb) and rest:
        return f"{_third_person(verb)} {'' if rest[0] in _LINKS else 'the '}{after}"
    if _is_verb(verb):
        link = _INDIRECT.get(verb, "") if focal.inputs else ""
        if "items" in link and type_of(focal.inputs[0][1]) == "number":
            return ""
        what = "" if verb in _INDIRECT and not link else object_of(focal)
        return " ".join(filter(None, (_third_person(verb), link, what))) if what else ""
    if "to" in rest[:-1]:
        return f"converts {verb} {after}"
    if len(rest) == 1 and rest[0] in _LAST_VERBS and verb not in (*_LINKS, *_MANNERS):
        return f"{_third_person(rest[0])} the {verb}"
    if rest == ["parser"] and has_result and focal.inputs:
        return f"parses the {verb}"
    is_noun = _LINKS.isdisjoint((verb, *rest)) and verb not in ("is", "has", "can", "should", "needs", "promise")
    return (
        f"returns the {verb} {after}".strip()
        if is_noun and has_result and (rest or focal.receiver or function.owner) and not _AGENT.search(name)
        else ""
    )


def object_of(focal: FocalCall) -> str:
    """The first input, two that have no names, or else the receiver."""
    texts = [focal.shown(value) for name, value in focal.inputs if not name]
    if len(texts) == len(focal.inputs) == 2 and all(texts):
        return " and ".join(texts)
    for name, value in focal.inputs[:1]:
        kind, is_text = sort_of(focal, value), type_of(value) == "string"
        is_clear = name and not _VAGUE.search(name.lower()) and not (kind and is_text)
        return f"the {' '.join(words(name))}" if is_clear else kind or ("a string" if is_text else "its input")
    return f"the {' '.join(words(focal.owner))}" if focal.receiver and focal.owner else ""
