"""Rules by which a function's results for related inputs must agree."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, permutations, product

from jstc_tui.cases.editing import inputs, renamed, with_value
from jstc_tui.domain.case import Call, Case, Check, ListOf, Lit, Ref, Value
from jstc_tui.domain.code import Function
from jstc_tui.oracle.suspects.expectations import shown
from jstc_tui.oracle.suspects.finding import ALARM, HARD, Finding
from jstc_tui.oracle.suspects.rules import promises
from jstc_tui.oracle.suspects.rules.samples import (
    RESULT,
    Rule,
    Sample,
    Variation,
    other_name,
    text_of,
    three_items,
    under_other_names,
    works,
)

_MOST_ALIKE = 16
_PAIR = ("first", "second")
_HASH = re.compile("_*hash(_?[cC]ode)?_*")


def _alike(value: Value) -> Iterator[Value]:
    """Values that code may or may not tell from it."""
    match value:
        case Lit(str(text)):
            yield from map(Lit, (text.swapcase(), f" {text} ", f"{text}s"))
        case Lit(bool(truth)):
            yield Lit(not truth)
        case Lit(int(number) | float(number)):
            yield from (Lit(number + 1), Lit(number + 10))
        case ListOf(items):
            yield ListOf(items[::-1])


def _relatives(case: Case) -> list[Case]:
    """The case itself, then with one value changed, then with all numbers doubled, as equal fractions are."""
    doubled = case
    for place, value in inputs(case):
        if isinstance(value, Lit) and type(value.value) is int:
            doubled = with_value(doubled, place, Lit(2 * value.value))
    changed = (with_value(case, place, other) for place, value in inputs(case) for other in _alike(value))
    return list(dict.fromkeys((case, *islice(changed, _MOST_ALIKE), doubled)))


def _as(case: Case, old: str, name: str) -> Case:
    """Statements that make the same value under that name."""
    return renamed(under_other_names(case, name), {other_name(old, name): name})


def _hashing(sample: Sample) -> tuple[Function | None, list[Call]]:
    """The class's own method if it has one, and the calls that hash both objects."""
    own = (one for one in sample.experiments.index.functions if one.owner == sample.function.owner)
    method, hash = (
        next((one for one in own if _HASH.fullmatch(one.member) and not one.params), None),
        sample.trials.hash,
    )
    if isinstance(hash, str):
        return method, [Call(f"{name}Hash", Ref(name, (method.member if method else hash,))) for name in _PAIR]
    return method, [Call(f"{name}Hash", hash, (Ref(name),)) for name in _PAIR]


def _hashes_differ(sample: Sample) -> Finding | None:
    if not (sample.making and sample.receiver):
        return None
    experiments, name = sample.experiments, sample.receiver.name
    method, hashes = _hashing(sample)
    equal = replace(
        sample.call, name="equal", callee=Ref("first", sample.call.callee.path), args=(Ref("second"),), keywords=()
    )
    is_equal = Check(Ref("equal"), "equals", Lit(True), "predicted")
    agree = Check(Ref("secondHash"), "equals", Ref("firstHash"), "predicted")
    first = _as(sample.making, name, "first").statements
    pairs = [
        Case((*first, *_as(one, name, "second").statements, equal), (is_equal,)) for one in _relatives(sample.making)
    ]
    for pair, outcome in zip(pairs, experiments.runner.probe(pairs), strict=True):
        shows = Case((*pair.statements, *hashes), (is_equal, agree))
        if works(outcome) and (hashed := experiments.runner.observe(shows)).broken == (1,) and not hashed.raised:
            hashed_by = method.name if method else "the hash that they inherit"
            return Finding(
                f"{sample.function.name} says that two objects are equal, but {hashed_by} differs.", HARD, shows
            )
    return None


def _operands(sample: Sample) -> list[tuple[Case, Value]]:
    """A few values of the kind that it compares, each with the statements that make it."""
    if sample.making and sample.receiver:
        made, name = _relatives(sample.making), sample.receiver.name
        chosen = [made[0], *made[1:][:: max(1, len(made) // 3)][:3]]
        return [(_as(one, name, label), Ref(label)) for one, label in zip(chosen, "abcd", strict=False)]
    if sample.before or len(sample.call.positional) < 2 or sample.function.owner:
        return []
    first, second = sample.call.args[:2]
    if type(first) is not type(second):
        return []
    others = (one.calls[0].args[0] for one in _relatives(Case((replace(sample.call, args=(first,), keywords=()),))))
    return [(Case(()), value) for value in islice(dict.fromkeys((first, second, *others)), 4)]


def _is_inconsistent(sample: Sample) -> Finding | None:
    operands, call, name = _operands(sample), sample.call, sample.function.name

    def comparing(*pairs: tuple[int, int]) -> Case:
        making = (one for at in sorted({at for pair in pairs for at in pair}) for one in operands[at][0].statements)
        calls = []
        for label, (left, right) in zip(("first", "second", "third"), pairs, strict=False):
            one, other = operands[left][1], operands[right][1]
            if isinstance(one, Ref):
                calls.append(
                    replace(call, name=label, callee=Ref(one.name, call.callee.path), args=(other,), keywords=())
                )
            else:
                calls.append(replace(call, name=label, args=(one, other, *call.args[2:])))
        return Case((*making, *calls))

    def finding(what: str, expected: Value, *pairs: tuple[int, int]) -> Finding:
        case = comparing(*pairs)
        check = Check(Ref(case.calls[-1].name), "equals", expected, "predicted")
        return Finding(f"{name} {what}.", ALARM, Case(case.statements, (check,)))

    results = {}
    for pair in product(range(len(operands)), range(len(operands))):
        state = sample.experiments.state(comparing(pair), {"first"})
        result = state[0].expected.value if state and isinstance(state[0].expected, Lit) else None
        is_order = isinstance(result, bool) == (promises.name_words(sample.function) == ("lt",))
        if not (isinstance(result, int | float) and is_order and state[0].op in ("equals", "close")):
            return None
        results[pair] = result
    is_strict = any(isinstance(one, bool) for one in results.values())
    if not (
        is_strict
        or min(results.values(), default=0) < 0
        or promises.says(sample.function, r"negative|\bsort|\border|^by\b")
    ):
        return None  # It may measure how alike they are.
    before = {pair: bool(result) if is_strict else result < 0 for pair, result in results.items()}
    for (left, right), result in results.items():
        if left == right and result and not promises.breaks_ties(sample.function):
            return finding(
                f"gives {shown(Lit(result))} for a value and itself", Lit(False if is_strict else 0), (left, left)
            )
    for (left, right), result in results.items():
        back = results[right, left]
        if left != right and ((result and back) if is_strict else (result > 0) != (back < 0)):
            what = f"gives {shown(Lit(result))} for two values, and {shown(Lit(back))} for them the other way round"
            return finding(what, Lit(False if is_strict else -result), (left, right), (right, left))
    for one, two, three in permutations(range(len(operands)), 3):
        if before[one, two] and before[two, three] and not before[one, three]:
            what = "puts one value before a second and that before a third, but not the first before the third"
            return finding(what, Lit(results[one, two]), (one, two), (two, three), (one, three))
    return None


def _untidy(sample: Sample) -> Iterator[Variation]:
    for given in sample.arguments[:1]:
        if (text := text_of(given.value)) is not None:
            own = (one for one in sample.function.constants if isinstance(one, str) and 0 < len(one) <= 2)
            marks = dict.fromkeys((" ", ",", *re.findall(r"[^\w\s]", text)[:2], *(one[0] for one in islice(own, 3))))
            for base in dict.fromkeys(("hello", text)):  # the plainest reproduction comes first
                texts = [base.upper(), f"Café {base} 日本", f" {base} ! "]
                texts += (one for mark in marks for one in (f"{base}{mark * 4}end", f"{mark * 2}{base}{mark * 2}"))
                yield from (sample.having(given, Lit(one)) for one in texts)
        elif isinstance(given.value, ListOf) and (items := three_items(given.value, given.profile)):
            yield sample.having(given, ListOf((*items[:1] * 3, *items)))


def _changes_again(sample: Sample) -> Finding | None:
    call = sample.call
    if not (sample.works and call.positional) or sample.outcome.results[-1].type not in ("string", "array"):
        return None
    if sample.arguments[0].type != sample.outcome.results[-1].type:
        return None
    once = renamed(sample.case, {RESULT: "once"})
    twice = Case((*once.statements, replace(call, name="twice", args=(Ref("once"), *call.args[1:]))))
    shows = Case(twice.statements, (Check(Ref("twice"), "equals", Ref("once"), "predicted"),))
    (outcome,) = sample.experiments.runner.probe([shows])
    if outcome.status != "failed" or outcome.raised:
        return None
    first, second = (sample.experiments.steady(twice, Ref(name)) for name in ("once", "twice"))
    again = Case((*once.statements, replace(call, name="again")))
    is_steady = sample.experiments.holds(again, Check(Ref("again"), "equals", Ref("once")))
    if not (first and second and is_steady) or re.search(r"\d\.\d{7}", first.text + second.text):
        return None
    reason = f"{sample.function.name} turns {shown(call.args[0])} into {first.text}, and that into {second.text}."
    return Finding(reason, ALARM, shows)


def _own_words(sample: Sample) -> Iterator[Variation]:
    """Those that the code looks for, and one text for all arguments."""
    texts = [one for one in sample.arguments if text_of(one.value)]
    words = (one for one in sample.function.constants if isinstance(one, str) and one.isalpha())
    yield from (sample.having(texts[0], Lit(word)) for word in islice(words, 3 * bool(texts)))
    for given in sample.inputs if texts else ():
        if isinstance(given.value, ListOf) and all(map(text_of, given.value.items)):
            yield sample.having(given, ListOf((texts[0].value,)))
        elif text_of(given.value):
            yield sample.having(given, texts[0].value)


def _minds_case(sample: Sample) -> Finding | None:
    state = sample.experiments.state(sample.case, {RESULT}) if sample.works else []
    if len(state) != 1 or not isinstance(state[0].expected, Lit) or text_of(state[0].expected) is not None:
        return None  # A text may keep the letters that it was given.
    named = promises.named_in(sample.function.doc.partition("@")[0], sample.function)
    texts = [one for one in sample.arguments if text_of(one.value) and (one.param in named or not named)]
    for given in texts:
        other = Lit(str(text_of(given.value)).swapcase())
        shows = Case(sample.having(given, other).case.statements, (state[0],))
        if sample.experiments.runner.observe(shows).status in ("failed", "accident"):
            gives = f"{sample.function.name} gives {shown(state[0].expected)} for {shown(given.value)}"
            return Finding(f"{gives}, but not for {shown(other)}.", ALARM, shows)
    return None


HASH = Rule(
    "hash",
    "equal objects have equal hashes",
    lambda function, _: promises.is_equality(function),
    lambda _: (),
    _hashes_differ,
)
ORDER = Rule(
    "order",
    "a comparator is consistent",
    lambda function, _: promises.compares(function) and function.style == "sync",
    lambda _: (),
    _is_inconsistent,
    spreads=True,
)
NORMAL_FORM = Rule(
    "normal form",
    "normalising twice changes nothing",
    lambda function, _: promises.normalises(function) and function.style == "sync",
    _untidy,
    _changes_again,
)
LETTER_CASE = Rule(
    "letter case",
    "letter case makes no difference where the documentation says so",
    lambda function, _: promises.ignores_case(function) and function.kind != "constructor",
    _own_words,
    _minds_case,
)
