"""Names for variables that say what they hold."""

import re
from collections.abc import Iterable, Iterator, Set
from itertools import chain

from jstc_tui.domain.case import Call, Case, Export, Fixture, Func, Let, ListOf, Lit, Raw, Record, Ref
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.doubles import is_double
from jstc_tui.domain.text import words
from jstc_tui.languages.javascript.suite import mocking
from jstc_tui.languages.javascript.suite.layout import is_identifier
from jstc_tui.languages.naming import ORDINALS, numbered, reply_names, result_names

_KEYWORDS = """
arguments await break case catch class const continue debugger default delete do else enum eval export extends false
finally for function if implements import in instanceof interface let new null package private protected public return
static super switch this throw true try typeof undefined var void while with yield async
"""
_GLOBALS = """
AbortController AggregateError Array ArrayBuffer BigInt Blob Boolean Buffer DataView Date Error EvalError Event
EventTarget Float32Array Float64Array Function Headers Infinity Int16Array Int32Array Int8Array Intl JSON Map Math NaN
Number Object Promise Proxy RangeError ReferenceError Reflect RegExp Request Response Set String Symbol SyntaxError
TextDecoder TextEncoder TypeError URIError URL URLSearchParams Uint16Array Uint32Array Uint8Array WeakMap WeakSet
__dirname __filename atob btoa clearImmediate clearInterval clearTimeout console decodeURI decodeURIComponent encodeURI
encodeURIComponent escape exports fetch global globalThis isFinite isNaN module parseFloat parseInt performance process
queueMicrotask require setImmediate setInterval setTimeout structuredClone unescape
after afterEach assert before beforeEach createRequire describe expect it jest mock sinon test vi
"""
RESERVED = frozenset((_KEYWORDS + _GLOBALS).split())

_MACHINE = re.compile(r"_*v\d+")
# What documented examples and relations call a value for want of a better name.
_EMPTY = re.compile(r"(?:result|res|ret|actual|twinResult|converted|restored)\d*")
_NOT_A_FUNCTION = re.compile(r"opt(?:ion)?s?|values?|val|promise|data|obj(?:ect)?|args?|input|items?")


def is_machine_name(name: str) -> bool:
    return _MACHINE.fullmatch(name) is not None


def is_empty_name(name: str) -> bool:
    """Whether a reader loses nothing when the value is written in the variable's place."""
    return is_machine_name(name) or _EMPTY.fullmatch(name) is not None


def with_ordinals(wishes: list[str]) -> list[str]:
    """`secondFile` says more than `file2`."""
    first = next((wish for wish in wishes if is_identifier(wish) and wish not in RESERVED), "value")
    return [*wishes, *(camel_case(f"{ordinal} {first}") for ordinal in ORDINALS)]


def words_in(code: str) -> set[str]:
    """The names that code may refer to: every word but those after a dot."""
    return set(re.findall(r"(?<![\w$])(?<![^.]\.)(?!\d)[\w$]+", code))


def declared_in(code: str) -> set[str]:
    return words_in(" ".join(re.findall(r"\b(?:const|let|var|function|class)\s+([\w$]+|[{\[][^=]*)", code)))


def camel_case(text: str) -> str:
    first, *rest = re.findall(r"[A-Za-z][A-Za-z0-9]*", text) or [""]
    first = re.sub(r"^[A-Z]+(?=[A-Z][a-z]|\d|$)|^[A-Z]", lambda capitals: capitals[0].lower(), first)
    return first + "".join(word[0].upper() + word[1:] for word in rest)


def free_name(wishes: Iterable[str], taken: Set[str]) -> str:
    """The first wish that is free, else the first usable one with a number."""
    usable = [wish for wish in wishes if is_identifier(wish)] or ["value"]
    stem = next((wish for wish in usable if wish not in RESERVED), usable[0])
    return next(name for name in chain(usable, numbered(stem)) if name not in taken and name not in RESERVED)


def _is_a_word(name: str) -> bool:
    return len(name) > 2 or name in ("db", "fs", "io")


class Namer:
    """Suggests names from what the index knows of the functions that a case calls."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self.exported = {function.access: function for function in reversed(index.functions) if function.access}
        self._methods: dict[str, list[Function]] = {}
        for function in index.public:
            if function.owner:
                self._methods.setdefault(function.member, []).append(function)

    def classes(self, name: str) -> list[Export]:
        named = (f for f in self.exported.values() if f.kind == "constructor" and f.name.rpartition(".")[2] == name)
        return [function.access for function in named if function.access]

    def wishes(self, statement: Let | Call, case: Case) -> Iterator[str]:
        """Names for what the statement binds, the best first."""
        if not is_machine_name(statement.name) and not re.fullmatch(r"result\d+", statement.name):
            yield statement.name
        if isinstance(statement, Call):
            yield from self._for_result(statement, case)
            return
        value = statement.value
        yield from mocking.wishes(value)
        yield from map(camel_case, reply_names(statement.name, case) if is_double(value) else ())
        if isinstance(value, Fixture) and value.kind == "inherit":
            yield from self._as_receiver(statement.name, case)
        is_function = isinstance(value, Func) or (isinstance(value, Fixture) and value.kind == "spy")
        parameters = self._as_argument(statement.name, case, is_function)
        yield from (name for name in parameters if not (is_function and _NOT_A_FUNCTION.fullmatch(name)))
        records = (held for held in case.values() if isinstance(held, Record))
        yield from (key for held in records for key, item in held.fields if item == Ref(statement.name))
        match value:
            case Fixture():
                yield value.role.variable or "value"
                return
            case Ref(_, (*_, str(member))) | Export(_, (*_, member)):
                yield camel_case(member)
            case Raw(_, kind) if kind:
                yield camel_case(kind)
        kinds = {ListOf: "items", Record: "object", Func: "callback", Lit: "input"}
        yield kinds.get(type(value), "value")

    def _for_result(self, call: Call, case: Case) -> Iterator[str]:
        function = self._callee(call)
        label = function.name.rpartition(".")[2] if function else str((call.callee.path or ("",))[-1])
        if call.new or (label[:1].isupper() and not label.isupper()):
            yield camel_case(label) or "instance"
            yield camel_case(f"other {label}")
            return
        yield from self._as_receiver(call.name, case)
        yield from (name for name in self._as_argument(call.name, case) if not _NOT_A_FUNCTION.fullmatch(name))
        yield from map(camel_case, result_names(call, case, function, label))
        is_called = any(other.callee == Ref(call.name) for other in case.calls)
        if is_called or any(Ref(call.name) in other.args for other in case.calls):
            yield from filter(None, (camel_case(label), *words(label)[1:][-1:]))
        yield "returned" if is_called else "result"

    def _callee(self, call: Call) -> Function | None:
        if isinstance(call.callee, Export):
            return self.exported.get(call.callee)
        methods = self._methods.get(str(call.callee.path[-1]), []) if call.callee.path else []
        return methods[0] if len(methods) == 1 else None

    def _as_receiver(self, name: str, case: Case) -> Iterator[str]:
        for call in case.calls:
            if isinstance(call.callee, Ref) and call.callee.name == name and len(call.callee.path) == 1:
                method = self._callee(call)
                if method and method.owner in self.index.by_id:
                    yield camel_case(self.index.by_id[method.owner].name.rpartition(".")[2])

    def _as_argument(self, name: str, case: Case, is_function: bool = False) -> Iterator[str]:
        for call in case.calls:
            function = self._callee(call)
            for at, (arg, param) in enumerate(zip(call.args, function.params if function else (), strict=False)):
                is_moved_up = is_function and function is not None and function.yields_to_callback(at)
                if arg == Ref(name) and not (param.rest or is_moved_up) and _is_a_word(param.name.strip("_")):
                    yield param.name.strip("_")
