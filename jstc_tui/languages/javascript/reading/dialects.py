"""Rewrites the assertions of chai, should, Jest and tape as Node's own, so that the rest knows only `assert`."""

from collections.abc import Iterator

from jstc_tui.languages.javascript.reading.syntax import (
    FUNCTIONS,
    Edit,
    Node,
    Program,
    called,
    descendants,
    edited,
    is_string,
    replacing,
)

_OPPOSITES = {
    "strictEqual": "notStrictEqual",
    "deepStrictEqual": "notDeepStrictEqual",
    "match": "doesNotMatch",
    "throws": "doesNotThrow",
}
# Matchers, in lower case and without "to", "be" or "is", and what Node calls them. {0} is the subject.
_SPELLINGS = {
    "equal equals eq be strictequal exactly": ("strictEqual", "{0}, {1}"),
    "eql eqls toequal tostrictequal deepequal": ("deepStrictEqual", "{0}, {1}"),
    "true": ("strictEqual", "{0}, true"),
    "false": ("strictEqual", "{0}, false"),
    "null": ("strictEqual", "{0}, null"),
    "undefined": ("strictEqual", "{0}, undefined"),
    "nan": ("strictEqual", "{0}, NaN"),
    "length lengthof havelength": ("strictEqual", "{0}.length, {1}"),
    "empty": ("strictEqual", "Object.keys({0}).length, 0"),
    "string number boolean function object": ("strictEqual", "typeof {0}, '{word}'"),
    "match matches": ("match", "{0}, {1}"),
    "ok truthy": ("ok", "{0}"),
    "falsy notok": ("ok", "!{0}"),
    "exist exists": ("ok", "{0} != null"),
    "defined": ("ok", "{0} !== undefined"),
    "array": ("ok", "Array.isArray({0})"),
    "instanceof": ("ok", "{0} instanceof {1}"),
    "include includes contain contains": ("ok", "{0}.includes({1})"),
    "above gt greaterthan": ("ok", "{0} > {1}"),
    "below lt lessthan": ("ok", "{0} < {1}"),
    "least gte atleast greaterthanorequal": ("ok", "{0} >= {1}"),
    "most lte atmost lessthanorequal": ("ok", "{0} <= {1}"),
    "within": ("ok", "{0} >= {1} && {0} <= {2}"),
    "closeto approximately": ("ok", "Math.abs({0} - {1}) <= {2}"),
    "tobecloseto": ("ok", "Math.abs({0} - {1}) < 0.5 / 10 ** {2}"),
    "havebeencalled": ("ok", "{0}.calls.length"),
    "havebeencalledtimes": ("strictEqual", "{0}.calls.length, {1}"),
    "havebeencalledwith": ("deepStrictEqual", "{0}.calls[0], [{rest}]"),
}
_MATCHERS = {word: form for words, form in _SPELLINGS.items() for word in words.split()}
_THROWS = ("throw", "throws", "throwerror", "rejected", "rejectedwith")
_NODE_ASSERTIONS = frozenset({
    "ok", "equal", "strictEqual", "deepEqual", "deepStrictEqual", "notEqual", "notStrictEqual", "notDeepEqual",
    "notDeepStrictEqual", "match", "doesNotMatch", "throws", "doesNotThrow", "rejects", "doesNotReject", "ifError",
    "fail",
})  # fmt: skip


def in_node_dialect(program: Program) -> str:
    return edited(program.code, _rewrites(program), 0, len(program.code))


def _rewrites(program: Program) -> Iterator[Edit]:
    for node in (node for statement in program.body for node in descendants(statement)):
        if node.type in ("CallExpression", "MemberExpression") and (rewritten := _rewrite(program, node)):
            yield replacing(node, rewritten)


def _rewrite(program: Program, node: Node) -> str:
    owner, _, method = called(node).rpartition(".")
    if owner in ("assert", "t", "chai.assert", "assert.strict") and node.arguments:
        if method not in _NODE_ASSERTIONS:
            negated = method.startswith(("isNot", "not")) and method != "notOk"
            word = method.replace("Not", "", 1).removeprefix("not") if negated else method
            return _assertion(program, node.arguments[0], ["not"] * negated + [word], node.arguments[1:])
        return "" if owner == "assert" else f"assert.{method}({', '.join(map(program.text, node.arguments))})"
    args = node.arguments or []
    words: list[str] = []
    link = node.callee or node
    while link.type == "MemberExpression" and not link.computed:
        if link.property.name == "should":
            return _assertion(program, link.object, words, args) if words else ""
        words.insert(0, link.property.name)
        link = link.object
    is_expect = called(link) in ("expect", "chai.expect") and link.arguments and words
    return _assertion(program, link.arguments[0], words, args) if is_expect else ""


def _assertion(program: Program, subject: Node, words: list[str], args: list[Node]) -> str:
    """Empty for a matcher that has no equivalent."""
    word = words[-1].lower()
    for prefix in ("to", "be", "is"):
        word = word if word in _MATCHERS else word.removeprefix(prefix)
    texts = [program.text(arg) for arg in args]
    simple = subject.type in ("Identifier", "MemberExpression", "CallExpression", "Literal", "ArrayExpression")
    actual = program.text(subject) if simple or subject.type in FUNCTIONS else f"({program.text(subject)})"
    if word in _THROWS:
        method = "rejects" if "rejects" in words or word.startswith("rejected") else "throws"
        if "not" in words:
            return f"assert.doesNotThrow({actual})"
        if args and is_string(args[-1]):
            texts = [f"{{ message: /{_as_pattern(args[-1].value)}/ }}"]
        return f"assert.{method}({', '.join([actual, *texts[:1]])})"
    if "resolves" in words or "eventually" in words:
        actual = f"(await {actual})"
    if word in ("a", "an", "typeof") and args and is_string(args[0]):
        word = args[0].value.lower()
    if word in ("property", "haveproperty") and texts:
        actual, texts, word = f"{actual}[{texts[0]}]", texts[1:], "eql" if texts[1:] else "defined"
    if word == "match" and args and is_string(args[0]):
        word = "include"
    if word == "tobecloseto":
        texts.append("2")  # Jest's default number of digits
    if word not in _MATCHERS or "rejects" in words:
        return ""
    method, template = _MATCHERS["eql" if "deep" in words and word.startswith("eq") else word]
    try:
        arguments = template.format(actual, *texts, word=word, rest=", ".join(texts))
    except IndexError:
        return ""
    if "not" not in words:
        return f"assert.{method}({arguments})"
    return f"assert.{_OPPOSITES[method]}({arguments})" if method in _OPPOSITES else f"assert.ok(!({arguments}))"


def _as_pattern(text: str) -> str:
    return "".join("\\" + c if c in r"\^$.*+?()[]{}|/" else c for c in text).replace("\n", r"\n")
