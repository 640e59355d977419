"""Rules on the edges of valid input: what is documented for them happens, and none ends in an accident."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from jstc_tui.cases.contract import Input
from jstc_tui.cases.editing import with_value
from jstc_tui.domain.case import Case, Check, ListOf, Lit, Record, Ref, Value, type_of
from jstc_tui.domain.code import ELEMENT, Function, Index
from jstc_tui.domain.text import clip
from jstc_tui.oracle.suspects.expectations import failed_example, shown
from jstc_tui.oracle.suspects.finding import ALARM, DOUBTFUL, Finding
from jstc_tui.oracle.suspects.rules import promises
from jstc_tui.oracle.suspects.rules.samples import RESULT, Rule, Sample, Variation, near, text_of, three_items

_EMPTY, _BLANK, _ONE, _FOREIGN, _CAPITALS = "empty", "blank", "a single item", "not ASCII", "in capitals"
_LONG, _DEEP, _MARKS, _WORD = "long", "deeply nested", "oddly punctuated", "the name of a built-in member"
_TEXTS = (("café", _FOREIGN), ("日本語", _FOREIGN), ("", _EMPTY), (" ", _BLANK), ("HELLO", _CAPITALS))
_ANY_TEXT = (Lit("hello"), Lit("item-42"))  # code that takes both asks for no format, and looks nothing up
# What the documentation may say to rule an edge out.
_EXCUSES = {
    _EMPTY: r"(non|not|never|n't)[- ]?(be )?(empty|blank)|at least|one or more|must (have|contain|hold)",
    _ONE: r"at least|or more|pair|must (have|contain|hold)",
    _FOREIGN: r"ascii|latin|8859|base ?64|english|a-z",
    _CAPITALS: r"lower|small letters|a-z",
    _LONG: r"\b(short|small|at most|recursi)",
}
_EXCUSES[_BLANK] = _EXCUSES[_EMPTY]
_ANY_DEPTH = r"(any|arbitrary|unlimited) (depth|nesting)|(arbitrarily|however) (deep|nested)"
_OVERFLOW = re.compile(r"RecursionError|StackOverflow|Maximum call stack")
_SLIP = re.compile(
    r"(Type|Key|Index|Attribute|ZeroDivision|UnboundLocal)Error|(NullPointer|.*OutOfBounds|Arithmetic)Exception"
)
_OF_NOTHING = re.compile(r"NoSuchElement|StopIteration|unpack|is empty|empty seq")
_NO_SUCH_NAME = re.compile(r"(Name|UnboundLocal|Reference)Error: (?!window|document)")
_REFUSAL = re.compile(r"\bargument\b(?! is empty)")  # the platform's own check
_WIDER = {"LookupError": ("KeyError", "IndexError"), "ArithmeticError": ("ZeroDivisionError",)}
_OF_BAD_INPUT = re.compile(
    r"Value|Argument|Parse|Syntax|Format|Valid|\bnot an?\b|valid|malformed|cannot be|unknown|unrecogni|unsupported"
)
_NUMBERS = {"negative": -1, "less than zero": -1, "less than 0": -1, "zero": 0, "not positive": 0}
_MOST_INPUTS, _MOST_MARKS = 4, 3


def _vouched(sample: Sample) -> list[Input]:
    """The inputs of the call and of constructors that are known to have the right type."""
    own = (
        one
        for one in sample.inputs
        if getattr(sample.case.statements[one.place[0]], "new", 0) or one in sample.arguments
    )
    free = (one for one in own if not one.profile.members_of(one.type))
    return [one for one in free if sample.experiments.contract.allows(one)][:_MOST_INPUTS]


def _is_plain(sample: Sample) -> bool:
    return all(isinstance(one.value, Lit) and sample.experiments.contract.allows(one) for one in sample.inputs)


def _is_table(given: Input) -> bool:
    return isinstance(given.value, Record) and not given.profile.keys and bool(given.profile.member(ELEMENT).declared)


def _sized(given: Input, size: int) -> Value | None:
    """A list or a table such as this one."""
    if isinstance(given.value, Record):
        values = [value for _, value in given.value.fields[:1]] or three_items(ListOf(), given.profile)[:1]
        return Record(tuple((key, value) for key in ("apples", "pears", "plums")[:size] for value in values))
    items = three_items(given.value, given.profile)
    return ListOf(items[:size]) if items or not size else None


def _is_recursive(function: Function, index: Index) -> bool:
    called = near(function, index)
    return any(
        re.search(rf"[^\w.]({re.escape(one.name)}|\w+\.{one.member or '0'})\(", one.source.partition("(")[2])
        for one in called
    )


def _texts(sample: Sample) -> Iterator[tuple[str, str]]:
    """Those at the edge of any text, and the code's own separators with nothing between them."""
    yield from _TEXTS
    yield from ((word, _WORD) for word in sample.trials.inherited)
    constants = (text for one in near(sample.function, sample.experiments.index) for text in one.constants)
    marks = dict.fromkeys(text for text in constants if isinstance(text, str) and re.fullmatch(r"[^\w\n]|_", text))
    for mark in islice(marks, _MOST_MARKS):
        yield from ((text, _MARKS) for text in (f"one{mark}{mark}two", f"{mark} {mark}"))


def _edges(sample: Sample) -> Iterator[Variation]:
    may_overflow = _is_recursive(sample.function, sample.experiments.index)
    for given in _vouched(sample) if sample.outcome.status == "ok" else ():
        if given.type == "string":
            yield from (sample.having(given, Lit(text), edge) for text, edge in _texts(sample))
        elif isinstance(given.value, ListOf) or _is_table(given):
            sized = ((_sized(given, size), edge) for size, edge in ((0, _EMPTY), (1, _ONE)))
            yield from (sample.having(given, value, edge) for value, edge in sized if value)
        items = three_items(given.value, given.profile) if given.type == "array" else ()
        kind = " ".join((*map(type_of, items[:1]), given.type))
        for outsized, edge in ((sample.trials.long.get(kind), _LONG), (sample.trials.deep.get(given.type), _DEEP)):
            if outsized and may_overflow:
                yield sample.having(given, outsized, edge)


def _ordinary(sample: Sample, given: Input) -> list[Value | None]:
    """What the call must take in the edge's place, for the edge to be the cause."""
    if sample.edge in (_LONG, _DEEP):
        return [given.value]
    if given.type == "string":
        return [*_ANY_TEXT]
    return [_sized(given, size) for size in ((1, 2, 3) if sample.edge == _EMPTY else (2, 3))]


def _error_name(error: str) -> str:
    return error.partition(":")[0]


def _is_documented(function: Function, error: str) -> bool:
    name, named = _error_name(error), {one.error for one in promises.refusals(function)}
    is_any = not named.isdisjoint(("Error", "Exception", "RuntimeException"))
    return is_any or name in function.doc or any(name in _WIDER.get(one, ()) or name.endswith(one) for one in named)


def _is_accident(sample: Sample) -> bool:
    error = sample.unwritten_error
    if sample.edge in (_LONG, _DEEP):
        return bool(_OVERFLOW.search(error))
    if sample.edge == _FOREIGN and re.search("Unicode|Character|Coding", _error_name(error)):
        return True
    is_slip = sample.outcome.status == "accident" and _SLIP.fullmatch(_error_name(error))
    return bool(is_slip or _OF_NOTHING.search(error)) and not _REFUSAL.search(error)


def _is_ruled_out(sample: Sample, given: Input) -> bool:
    """By the documentation of the function or of the constructor that takes it, or by an argument such as 'ascii'."""
    excuse, function = _EXCUSES.get(sample.edge, "(?!)"), sample.function
    if sample.edge == _FOREIGN:
        asked = " ".join(filter(None, map(text_of, sample.case.values())))
        is_promised = re.search(r"(?i)\bany (\w+ )?(text|string|name)|unicode|utf-?8", function.doc)
        return bool(re.search(excuse, asked)) or (promises.says(function, excuse) and not is_promised)
    return promises.says(function, excuse) or promises.says(given.profile.function or function, excuse)


def _breaks_on_edge(sample: Sample) -> Finding | None:
    function, given, edge = sample.function, sample.given, sample.edge
    if given is None or not _is_accident(sample) or _is_documented(function, sample.unwritten_error):
        return None
    if _is_ruled_out(sample, given):
        return None
    ordinary = _ordinary(sample, given)
    controls = sample.varied(sample.having(given, value) for value in ordinary if value)
    if not (all(ordinary) and all(one.works for one in controls) and _is_accident(sample := sample.afresh())):
        return None
    error = clip(sample.unwritten_error, 120)
    # A pair may be written as a list, what is stored needs a name, and nearly all recursive code has a limit.
    is_name = (
        given.type == "string"
        and edge in (_EMPTY, _BLANK)
        and any(one.writes for one in near(function, sample.experiments.index))
    )
    may_be_pair = edge == _ONE and not re.search("Division|Arithmetic", error)
    is_doubtful = may_be_pair or is_name or (edge == _DEEP and not promises.says(function, _ANY_DEPTH))
    reason = f"{function.name} breaks when {given.profile.name} is {edge}: {error.rstrip('.')}."
    return Finding(reason, DOUBTFUL if is_doubtful else ALARM, sample.case)


def _breaks_on_its_input(sample: Sample) -> Finding | None:
    """For one that search came upon. Its texts must be all that is strange about it."""
    function, error = sample.function, sample.unwritten_error

    if not (error and _is_plain(sample)) or _is_documented(function, error) or sample.afresh().unwritten_error != error:
        return None
    if _NO_SUCH_NAME.match(error):
        return Finding(
            f"{function.name} uses a name that has no value: {clip(error, 120).rstrip('.')}.", ALARM, sample.case
        )
    for given in sample.arguments if _is_accident(sample) or _OVERFLOW.search(error) else ():
        is_text = text_of(given.value) and not promises.says(function, "|".join(_EXCUSES.values()))
        if is_text and all(one.works for one in sample.varied(sample.having(given, text, "any") for text in _ANY_TEXT)):
            reason = f"{function.name} takes other texts, but breaks on {clip(shown(given.value), 60)}"
            return Finding(f"{reason}: {clip(error, 120).rstrip('.')}.", ALARM, sample.case)
    return None


def _meant_by(sample: Sample, condition: str) -> list[Input]:
    """The one input that a condition on emptiness can be about."""
    named, kinds = promises.named_in(condition, sample.function), ("array", "string")
    inputs = sample.arguments if any(one.type in kinds for one in sample.arguments) or named else sample.inputs
    inputs = [one for one in inputs if one.param in named or not named]
    lists = [one for one in inputs if one.type == "array" or _is_table(one)]
    is_of_text = re.search(r"empty|blank", condition) and (
        named or not sample.function.owner or re.search("str|text|input", condition)
    )
    found = lists or [one for one in inputs if one.type == "string" and is_of_text]
    return found if len(found) == 1 else []


def _emptied(sample: Sample, condition: str) -> Case | None:
    """The call with nothing to work on."""
    for given in _meant_by(sample, condition):
        return with_value(sample.case, given.place, Lit("") if given.type == "string" else _sized(given, 0) or ListOf())
    making = sample.making
    is_new = making and len(making.statements) == 1 and [(one.new, one.args) for one in making.calls] == [(True, ())]
    return Case((*making.statements, sample.call)) if making and is_new and not sample.call.args else None


def _ignores_edge_case(sample: Sample) -> Finding | None:
    stated = promises.stated_for_nothing(sample.function)
    if not stated or _emptied(sample, stated.when) != sample.case:
        return None
    case = Case(sample.case.statements, (Check(sample.result, "equals", stated.value, "documented"),))
    found = failed_example(sample.experiments, sample.function, case)
    outcome = sample.experiments.runner.observe(sample.case)
    if not found or len(outcome.results) < len(case.statements) or outcome.results[-1].text.startswith("Optional"):
        return None
    actual = f"fails: {outcome.any_error.rstrip('.')}" if outcome.raised else f"gives {outcome.results[-1].text}"
    when = stated.when if re.match("(?i)if|when|for|on|given", stated.when) else f"for {stated.when.lower()}"
    reason = f"The documentation says that {sample.function.name} gives {shown(stated.value)} {when}, but it {actual}."
    return Finding(reason, ALARM, case)


def _nothing(sample: Sample) -> Iterator[Variation]:
    stated = promises.stated_for_nothing(sample.function)
    if stated and (case := _emptied(sample, stated.when)):
        yield Variation(case)


def _refused(sample: Sample) -> Iterator[tuple[Case, promises.Refusal]]:
    """The calls that the documentation says plainly are refused."""
    for refusal in promises.refusals(sample.function):
        for condition in re.split(r",? or (?=if )", refusal.when):
            is_plain = promises.is_plain(condition.replace("not positive", ""))
            if (
                is_plain
                and re.search(r"\b(is|are) (empty|none)\W*$", condition, re.IGNORECASE)
                and "None" not in condition
            ):
                yield from ((case, refusal) for case in [_emptied(sample, condition)] if case)
            numbers = [one for one in sample.arguments if one.type == "number"]
            found = re.search(rf"(\w+)`* is ({'|'.join(_NUMBERS)})\W*$", condition) if is_plain else None
            for given in (one for one in numbers if found and one.profile.name == found[1]):
                yield with_value(sample.case, given.place, Lit(_NUMBERS[found[2] if found else ""])), refusal


def _wrong_inputs(sample: Sample) -> Iterator[Variation]:
    yield from (Variation(case) for case, _ in _refused(sample))
    for given in _vouched(sample) if sample.outcome.status == "ok" else ():
        if (text := text_of(given.value)) is not None and given in sample.arguments:
            near_misses = ("12x", f"{text[:-1]}x", text.swapcase(), "hello", "")
            yield from (sample.having(given, Lit(one), "wrong") for one in near_misses)


def _gives_other_error(sample: Sample) -> Finding | None:
    function, outcome = sample.function, sample.outcome
    if len(outcome.results) < len(sample.case.statements) or outcome.status not in ("ok", "accident"):
        return None
    refusal = next((refusal for case, refusal in _refused(sample) if case == sample.case), None)
    if refusal is None and _is_accident(sample) and (sample.edge or _is_plain(sample)):
        fitting = (one for one in promises.refusals(function) if _OF_BAD_INPUT.search(f"{one.error} {one.when}"))
        refusal = next(fitting, None)
    if refusal is None or (outcome.raised and _is_documented(function, outcome.any_error)):
        return None
    if (
        outcome.raised
        and not _is_accident(sample)
        and not re.fullmatch(r"(Type|Range|Value|Key)?Error|Illegal\w+", _error_name(outcome.any_error))
    ):
        return None  # It may be of a subclass.
    op: Literal["rejects", "throws"] = "rejects" if outcome.results[-1].how in ("rejected", "resolved") else "throws"
    check = Check(Ref(RESULT), op, Record((("name", Lit(refusal.error)),)), "documented")
    actual = f"fails with {clip(outcome.any_error, 120).rstrip('.')}" if outcome.raised else "does not fail"
    reason = f"The documentation says that {function.name} fails with {refusal.error} {refusal.when}, but it {actual}."
    return Finding(" ".join(reason.split()).replace(" ,", ","), ALARM, Case(sample.case.statements, (check,)))


EDGE_CASE = Rule(
    "edge case",
    "a documented edge case is what happens",
    lambda function, _: function.style != "callback" and promises.stated_for_nothing(function),
    _nothing,
    _ignores_edge_case,
)
ERROR = Rule(
    "error",
    "a documented error is what happens",
    lambda function, _: function.style != "callback" and promises.refusals(function),
    _wrong_inputs,
    _gives_other_error,
)
ACCIDENT = Rule(
    "accident",
    "valid input causes no accidental error",
    lambda *_: True,
    _edges,
    lambda sample: (_breaks_on_edge if sample.edge else _breaks_on_its_input)(sample),
    is_general=True,
)
