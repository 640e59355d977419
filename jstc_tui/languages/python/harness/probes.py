"""What instrumented code calls: it counts goals, switches mutants on, and notes what the code wants of its inputs."""

from __future__ import annotations

import builtins
import enum
import math
import mmap
import operator
import platform
import re
import sys
from collections.abc import Callable
from datetime import date  # by name, since a test may replace it in its module
from itertools import islice
from typing import Any

from .kinds import class_kind

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "in": lambda a, b: a in b, "not in": lambda a, b: a not in b,
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "//": operator.floordiv,
}  # fmt: skip
_SCALARS = (str, int, float)
_COLLECTIONS = (tuple, list, dict, set, frozenset)
_JSON = (*_SCALARS, list, dict)
_HERE = sys.platform
_PLATFORM = {id(_HERE): "sys.platform", id(platform.system()): "platform.system"}  # each always gives the same object
_MAX_HINTS = 24
_MAX_LOOKS = 150
_MAX_COMPARISONS = 24
_WAYS = mmap.mmap(-1, 1 << 20)  # of each comparison, in any child: 1 once it has held, and 2 once it has not
_PIECES = ("one", "two", "three", "four", "five", "six")  # they differ, so that a test notices when two are mixed up


class Exhausted(BaseException):
    """Ends a run that takes too many steps or too long."""


class Trace:
    """The inputs of a run, and hints about them."""

    def __init__(self) -> None:
        self.scalars: set[object] = set()
        self.texts: list[str] = []
        self.places: dict[int, tuple[tuple[int, ...], object]] = {}  # by identity, with the value to keep it alive
        self.hints: dict[tuple[Any, ...], None] = {}
        self.has_copies = False  # inputs reach the code through JSON, and so are known only by what they equal
        self.mirrors: dict[
            int, tuple[tuple[int, ...], object]
        ] = {}  # a framework's mappings that hold a record's items
        self.replies: list[tuple[int, ...]] = []  # the places of doubles
        self.empty: tuple[int, ...] = ()  # the latest reply that gave nothing
        self.sought: tuple[tuple[int, ...], str, str] | None = None  # the latest subscript that is bound to fail
        self.split: tuple[str, ...] = ()  # the latest text that was split, and at what
        self.platform: set[str] = set()  # as `Outcome.uses` has it
        self.file_users: set[object] = set()  # the code of the functions that were under way at a look at a path
        self.at_home: list[tuple[Any, int]] = []  # the frames and lines at the first look into the user's home
        self.absent: list[str] = []  # paths of the test's own at which the code found nothing
        self.fault = ""  # what a double could not answer
        self.comparisons: dict[tuple[int, bool], tuple[Any, Any]] = {}  # by mutant and result

    def note(self, value: object, place: tuple[int, ...]) -> None:
        self.places[id(value)] = place, value
        if type(value) in _SCALARS:
            self.scalars.add(value)
            if isinstance(value, str):
                self.texts.append(value)

    def mirror(self, mapping: object, record: object) -> None:
        if id(record) in self.places:
            self.mirrors[id(mapping)] = self.places[id(record)][0], mapping

    def place_of(self, value: object) -> tuple[int, ...]:
        """Empty unless it is an input."""
        if known := self.places.get(id(value)) or self.mirrors.get(id(value)):
            return known[0]
        copies = reversed(self.places.values()) if self.has_copies and type(value) in _JSON else ()
        return next((place for place, one in copies if type(one) is type(value) and one == value), ())

    def chose_by(self, value: object) -> None:
        if type(value) is str and (source := _PLATFORM.get(id(value))) and id(value) not in self.places:
            self.platform.add(f"platform {_HERE} {source}")

    def need_pieces(self, count: int) -> None:
        """For the reply that holds the text which was split last."""
        text, separator = self.split
        for place, value in self.places.values():
            if type(value) is str and text in value and self.is_in_reply(place):
                self.add("needed", place, "", "string", value.replace(text, separator.join(_PIECES[:count]), 1))

    def need_of_reply(self, cls: type, key: str, kind: str) -> None:
        """Of the last value of that class in any reply."""
        places = [place for place, value in self.places.values() if type(value) is cls and self.is_in_reply(place)]
        if places:
            self.add("needed", places[-1], key, kind)

    def is_in_reply(self, place: tuple[int, ...]) -> bool:
        return any(place[: len(one)] == one for one in self.replies)

    def is_input(self, value: Any) -> bool:
        if type(value) is str:
            return value in self.scalars or (bool(value) and any(value in text for text in self.texts))
        return type(value) in _SCALARS and value in self.scalars

    def add(self, kind: str, place: tuple[int, ...] = (), key: str = "", type: str = "", *constants: object) -> None:
        if len(self.hints) < _MAX_HINTS or kind == "needed":
            self.hints[kind, place, key, type, constants] = None

    def compared(self, value: object, other: Any) -> None:
        other = other.value if isinstance(other, enum.Enum) else other
        is_small = len(other) < 80 if type(other) is str else type(other) in _SCALARS and abs(other) < 1e15
        if is_small and self.is_input(value) and value != other and other == other:
            self.add("compared", (), "", "", value, other)

    def note_operands(self, mutant: int, held: bool, left: Any, right: Any) -> None:
        """Keeps the closest of the run, until the comparison has gone both ways."""
        if (ways := _WAYS[mutant % len(_WAYS)]) == 3:
            return
        if old := self.comparisons.get((mutant, held)):
            are_numbers = all(type(one) in (int, float) and abs(one) < 1e15 for one in (left, right, *old))
            is_wanted = are_numbers and abs(left - right) < abs(old[0] - old[1])
        else:
            is_wanted = len(self.comparisons) < _MAX_COMPARISONS
        if is_wanted:
            self.comparisons[mutant, held] = left, right
            _WAYS[mutant % len(_WAYS)] = ways | (1 if held else 2)

    def looked_up(self, key: object, collection: Any) -> None:
        if (type(collection) is dict or id(collection) in self.mirrors) and (place := self.place_of(collection)):
            if type(key) is str and key not in collection:
                is_text = id(collection) in self.mirrors and not key.isupper()  # as a request holds, unlike a setting
                self.add("missing", place, key, "string" * is_text)
        elif type(collection) is str and type(key) is str:
            if collection in self.scalars and key not in collection:
                self.compared(collection, collection[: len(collection) // 2] + key + collection[len(collection) // 2 :])
            self.compared(key, collection[:1])
        elif isinstance(collection, _COLLECTIONS) and self.is_input(key):
            # Different runs suggest different members.
            start = (len(hits) + len(str(key))) % (len(collection) or 1)
            for member in islice(collection, max(0, start - 2), start + 1):
                self.compared(key, member)


class State:
    limit = math.inf
    mutant = -1
    exhausted = False
    interrupted = False  # by a timer, after which this process runs nothing more
    looks = 0  # how many more operations are worth a look for hints
    traced_from: int | None = None  # the position in `hits` at which the project began a trace of its own
    trace = Trace()
    tidied: tuple[Any, Any, str, int] = (
        None,
        None,
        "",
        -1,
    )  # the latest: what became of which text, how, and its mutant
    moved: Callable[..., date] | None = None  # what becomes of the present moment


hits: list[int] = []  # goals in the order passed, with -1 for a step that is no goal
infected: set[int] = set()
_variants: dict[str, dict[int, str]] = {}  # by pattern, its mutants with their texts


def begin(limit: float, tracing: bool = False) -> None:
    hits.clear()
    infected.clear()
    State.traced_from = None
    State.limit, State.exhausted, State.looks, State.trace = limit, False, _MAX_LOOKS * tracing, Trace()


def _step(goal: int) -> None:
    hits.append(goal)
    if len(hits) > State.limit:
        State.exhausted = True
        raise Exhausted


def _active(mutant: int) -> bool:
    infected.add(mutant)
    return State.mutant == mutant


def _test(value: object, mutant: int) -> object:
    infected.add(mutant)
    return not value if State.mutant == mutant else value


def _calculate(left: Any, right: Any, sign: str, other: str, mutant: int) -> Any:
    infected.add(mutant)
    return _OPERATORS[other if State.mutant == mutant else sign](left, right)


def _tidy(text: Any, method: str, mutant: int) -> Any:
    tidy = text if State.mutant == mutant else getattr(text, method)()
    State.tidied = tidy, text, method, mutant
    return tidy


def _compare_untidied(right: Any, sign: str, result: object) -> None:
    """Only a text that matches once it is tidy shows that the tidying matters."""
    (_, text, method, mutant), State.tidied = State.tidied, (None, None, "", -1)
    if type(right) in (str, *_COLLECTIONS) and _OPERATORS[sign](text, right) != result:
        infected.add(mutant)
    elif State.looks > 0 and type(right) in (str, *_COLLECTIONS):
        wanted = [right] if type(right) is str else sorted(one for one in islice(right, 50) if type(one) is str)
        for one in wanted[:1]:
            State.trace.compared(text, f" {one} " if method == "strip" else one.swapcase())


def _compare(left: Any, right: Any, sign: str, other: str, mutant: int) -> Any:
    result = _OPERATORS[other if State.mutant == mutant else sign](left, right)
    if sign[0] not in "<>" or type(left) not in _SCALARS or type(right) not in _SCALARS or left == right:
        infected.add(mutant)
    if left is State.tidied[0] and type(left) is str:
        _compare_untidied(right, sign, result)
    if State.looks > 0:
        State.looks -= 1
        State.trace.chose_by(left)
        if type(result) is bool:
            State.trace.note_operands(mutant, result, left, right)
        if sign[-1] == "n":
            State.trace.looked_up(left, right)
        else:
            State.trace.compared(left, right)
            State.trace.compared(right, left)
    return result


def _isinstance(function: Callable[[Any, Any], bool], value: object, classes: Any) -> bool:
    result = function(value, classes)
    if not result and State.looks > 0 and id(value) in State.trace.places:
        State.looks -= 1
        for one in classes if isinstance(classes, tuple) else getattr(classes, "__args__", (classes,)):
            if isinstance(one, type):
                State.trace.add("missing", State.trace.places[id(value)][0], "", class_kind(one))
    return result


def _getattr(function: Callable[..., Any], holder: object, name: object, *default: object) -> Any:
    if State.looks > 0 and State.trace.is_input(name):
        State.looks -= 1
        State.trace.looked_up(name, [one for one in dir(holder) if one[0] != "_"])
    return function(holder, name, *default)


def _subscripted(holder: Any, key: Any) -> Any:
    """`key` is a literal text or number."""
    if State.looks > 0 and (place := State.trace.place_of(holder)):
        if type(holder) is list and type(key) is int:
            State.trace.sought = None if -len(holder) <= key < len(holder) else (place, "[]", "")
        elif type(key) is str and (type(holder) is dict or id(holder) in State.trace.mirrors):
            State.trace.sought = None if key in holder else (place, key, "")
            State.trace.looked_up(key, holder)
        elif type(holder) in _JSON and (type(holder), type(key)) != (str, int):
            State.trace.sought = place, "", "object" if type(key) is str else "array"
    return holder


def _table(table: Any, mutant: int) -> Any:
    """Its `get`. The mutant always gives the default."""

    def get(key: Any, default: Any) -> Any:
        return default if key in table and _active(mutant) else _method(table, "get")(key, default)

    return get if type(table) is dict else table.get


def _narrowed(query: Any, mutant: int) -> Any:
    if hasattr(query, "exclude") and _active(mutant):
        return query.exclude
    return query.filter


def _matched(pattern: Any, text: object) -> None:
    if isinstance(pattern, re.Pattern):
        pattern = f"(?x){pattern.pattern}" if pattern.flags & re.VERBOSE else pattern.pattern
    if type(pattern) is str and type(text) is str and State.trace.is_input(text) and len(pattern) < 3000:
        State.trace.add("matched", (), pattern, "", text)


def _look(holder: Any, name: str, args: tuple[Any, ...]) -> None:
    trace = State.trace
    if name == "get":
        trace.looked_up(args[0], holder)
    elif isinstance(holder, re.Pattern):
        _matched(holder, args[min(name == "sub", len(args) - 1)])
    elif holder is re:
        _matched(args[0], args[min(1 + (name == "sub"), len(args) - 1)])
    elif type(holder) is str:
        trace.chose_by(holder)
        for part in args[0][:4] if type(args[0]) is tuple else args[:1]:
            if type(part) is str:
                trace.split = (holder, part) if name == "split" else trace.split
                joined = {"startswith": part + holder, "endswith": holder + part}
                trace.compared(holder, joined.get(name, holder + part + holder))


def _pattern(text: str, mutants: tuple[tuple[int, str], ...]) -> str:
    _variants.setdefault(text, {}).update(mutants)  # for one that is compiled now, and used later
    return ([other for mutant, other in mutants if _active(mutant)] or [text])[0]


def _method(holder: Any, name: str) -> Any:
    if type(holder) is re.Pattern and (mutants := _variants.get(holder.pattern)):
        text = _pattern(holder.pattern, tuple(mutants.items()))
        holder = holder if text is holder.pattern else re.compile(text, holder.flags)
    method = getattr(holder, name)
    if name in ("now", "today", "utcnow"):
        if (moved := State.moved) and isinstance(holder, type) and issubclass(holder, date):
            return lambda *args, **keywords: moved(method(*args, **keywords), name, sys._getframe(1))
        return method
    if State.looks <= 0 or not (
        type(holder) in (str, dict, re.Pattern) or holder is re or id(holder) in State.trace.mirrors
    ):
        return method

    def watched(*args: Any, **keywords: Any) -> Any:
        State.looks -= 1
        if args:
            _look(holder, name, args)
        return method(*args, **keywords)

    return watched


def discount(start: int) -> None:
    """The steps from there on still cost, but cover nothing."""
    hits[start:] = [-1] * (len(hits) - start)


def _settrace(function: Any, settrace: Callable[[Any], None] = sys.settrace) -> None:
    """What runs under the project's own trace function is not coverage, since coverage.py cannot see it."""
    settrace(function)
    if function is None and State.traced_from is not None:
        discount(State.traced_from)
        State.traced_from = None
    elif function is not None and State.traced_from is None:
        State.traced_from = len(hits)


def install() -> None:
    sys.settrace = _settrace
    for probe in (
        _step,
        _active,
        _test,
        _calculate,
        _tidy,
        _compare,
        _isinstance,
        _getattr,
        _method,
        _pattern,
        _subscripted,
        _narrowed,
        _table,
    ):
        setattr(builtins, f"__jstc{probe.__name__}__", probe)
    setattr(builtins, "__jstc_hit__", hits.append)  # noqa: B010
