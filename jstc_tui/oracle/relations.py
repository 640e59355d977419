"""Cases that relate two functions, built from one valid call: twins, round trips, pipelines and shared state."""

import re
from dataclasses import dataclass, replace

from jstc_tui.cases.editing import renamed
from jstc_tui.cases.files import file_name
from jstc_tui.domain.callees import calls_to, short_name
from jstc_tui.domain.case import (
    Call,
    Case,
    Check,
    Export,
    Fixture,
    Func,
    Let,
    Lit,
    Ref,
    Statement,
    Value,
    transform,
    type_of,
)
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.facts import Scenario

TWIN_PREFIX = "twin-"  # starts the names of the second twin's own files
_WRITES = re.compile(r"(write|append|save|output|dump|store|copy)(?![a-z])")
_CHANGES = re.compile(r"(move|remove|delete|rm|mk|make|ensure|empty|create|rename|unlink|(sym)?link|touch|truncate)")


def relation_case(scenario: Scenario, sample: Case, index: Index) -> Case | None:
    """`sample` calls either function of the scenario. None where the two cannot be joined."""
    pair = [index.by_id[id] for id in (scenario.function, scenario.related) if id in index.by_id]
    build = _BUILDERS.get(scenario.kind)
    if build is None or len(pair) < 2:
        return None
    for first, second in (pair, pair[::-1]):
        if positions := calls_to(sample, first, index):
            *before, call = sample.statements[: positions[-1] + 1]
            assert isinstance(call, Call)
            # The other function may not take the same names.
            return None if call.keywords else build(_Sample(tuple(before), call, first), second)
    return None


@dataclass(frozen=True)
class _Sample:
    before: tuple[Statement, ...]
    call: Call
    function: Function

    @property
    def inputs(self) -> tuple[Value, ...]:
        """The arguments, without the callback that takes the result."""
        args = self.call.args
        return args[:-1] if self.function.style != "sync" and args and self.is_function(args[-1]) else args

    @property
    def receiver(self) -> Ref | None:
        callee = self.call.callee
        return replace(callee, path=callee.path[:-1]) if isinstance(callee, Ref) and callee.path else None

    def callee_of(self, other: Function) -> Export | Ref | None:
        """A method of another class cannot be called on this one's receiver."""
        return _callee(other, self.receiver if other.owner == self.function.owner else None)

    def is_function(self, value: Value) -> bool:
        if isinstance(value, Ref) and not value.path:
            return any(isinstance(s, Let) and s.name == value.name and self.is_function(s.value) for s in self.before)
        return type_of(value) == "function"


class _Script:
    """Statements, each added under a name of its own."""

    def __init__(self, sample: _Sample) -> None:
        self.statements = list(sample.before)
        self._replace_callback(sample)

    def _replace_callback(self, sample: _Sample) -> None:
        """The sample's callback gives way to the script's own."""
        dropped = {arg.name for arg in sample.call.args[len(sample.inputs) :] if isinstance(arg, Ref)}
        rest = Case((*self.statements, replace(sample.call, args=sample.inputs)))
        dropped -= {value.name for value in rest.values() if isinstance(value, Ref)}
        self.statements = [s for s in self.statements if not (isinstance(s, Let) and s.name in dropped)]

    def fresh(self, wanted: str) -> str:
        taken = {statement.name for statement in self.statements if isinstance(statement, Let | Call)}
        return next(name for n in range(1, len(taken) + 2) if (name := wanted + str(n) * (n > 1)) not in taken)

    def call(self, name: str, function: Function, callee: Export | Ref, args: tuple[Value, ...], later: bool) -> Ref:
        """Adds the call, and returns where its result arrives."""
        if function.style == "callback":
            spy = self.fresh("callback")
            self.statements.append(Let(spy, Fixture("spy", (Func(),))))
            self.statements.append(Call(self.fresh(name), callee, (*args, Ref(spy))))
            return Ref(spy, ("calls", 0, 1))
        name = self.fresh(name)
        self.statements.append(Call(name, callee, args, new=function.kind == "constructor"))
        return Ref(name, awaited=later or function.style == "promise")

    def case(self, *checks: Check) -> Case:
        return Case(tuple(self.statements), checks)


def _callee(function: Function, receiver: Ref | None) -> Export | Ref | None:
    if function.kind in ("getter", "setter"):
        return None
    if function.owner and receiver:
        return replace(receiver, path=(*receiver.path, function.member))
    return None if function.owner else function.access


def _twin(sample: _Sample, twin: Function) -> Case | None:
    callee = sample.callee_of(twin)
    # One of the two would take a last function for its callback, and the other for a filter.
    if callee is None or any(map(sample.is_function, sample.inputs[-1:])):
        return None
    name = short_name(twin)
    writes = bool(_WRITES.match(name))
    own_files = writes or bool(_CHANGES.match(name))
    script = _Script(sample)
    second = Case((*script.statements, Call("", callee, sample.inputs)))
    files = second.fixtures("file")
    if own_files and any(file_name(file) == "" for file in files):
        return None
    first_result = script.call(
        "result", sample.function, sample.call.callee, sample.inputs, _waits(sample.function, twin)
    )
    if own_files:
        second = transform(second, _own_file)
    *set_up, call = _renamed(second, script).statements
    assert isinstance(call, Call)
    script.statements += [s for s in set_up if not (isinstance(s, Let) and not s.name)]  # controls last all test
    second_result = script.call("twinResult", twin, call.callee, call.args, _waits(twin, sample.function))
    has_folder = any(file.kind == "temp_folder" for file in files)
    written = [file_name(file) for file in files[-1:] if writes and not has_folder]
    pairs: list[tuple[Value, Value]] = [(_content(TWIN_PREFIX + file), _content(file)) for file in written]
    return script.case(*(Check(a, "equals", b, "predicted") for a, b in pairs or [(second_result, first_result)]))


def _waits(function: Function, twin: Function) -> bool:
    """A wrapper can hide that a function is asynchronous, but its twin's name gives it away."""
    return function.style == twin.style == "sync" and not short_name(function).lower().endswith("sync")


def _content(name: str) -> Fixture:
    return Fixture("read_file", (Lit(name),))


def _own_file(value: Value) -> Value:
    if isinstance(value, Fixture) and value.role.part == "file":
        return Fixture(value.kind, (Lit(TWIN_PREFIX + file_name(value)), *value.args[1:]))
    return value


def _renamed(case: Case, script: _Script) -> Case:
    """The second twin gets its own copy of the set-up, since the first may have changed it."""
    old = [s.name for s in case.statements if isinstance(s, Let | Call) and s.name]
    names = {name: script.fresh("twin" + name[0].upper() + name[1:]) for name in old}
    return renamed(case, names)


def _chain(sample: _Sample, second: Function, names: tuple[str, str]) -> tuple[_Script, Ref] | None:
    """Feeds the sample's result to `second`, as its receiver or its first argument."""
    script = _Script(sample)
    middle = script.call(names[0], sample.function, sample.call.callee, sample.inputs, False)
    on_result = bool(second.owner) and second.owner != sample.function.owner
    callee = _callee(second, middle) if on_result else sample.callee_of(second)
    args = () if on_result else (middle,)
    if callee is None or _required(second) > len(args):
        return None
    return script, script.call(names[1], second, callee, args, False)


def _required(function: Function) -> int:
    """A second parameter is often optional without saying so, as options are."""
    params = function.params[:-1] if function.style == "callback" else function.params
    return sum(not (p.optional or p.rest or re.fullmatch(r"opts?|options|config", p.name)) for p in params)


def _round_trip(sample: _Sample, inverse: Function) -> Case | None:
    original = sample.inputs[0] if sample.inputs and sample.function.params else sample.receiver
    chain = _chain(sample, inverse, ("converted", "restored"))
    if chain is None or original is None:
        return None
    script, restored = chain
    is_number = isinstance(original, Lit) and type(original.value) in (int, float)
    return script.case(Check(restored, "close" if is_number else "equals", original, "predicted"))


def _pipeline(sample: _Sample, consumer: Function) -> Case | None:
    chain = _chain(sample, consumer, ("converted", "result"))
    return chain[0].case() if chain else None


def _state(sample: _Sample, other: Function) -> Case | None:
    """Whichever writes goes first. They share leading arguments, as `set(key, value)` and `get(key)` do."""
    callee = sample.callee_of(other)
    if callee is None or _required(other) > len(sample.inputs):
        return None
    calls = [(sample.function, sample.call.callee, sample.inputs), (other, callee, sample.inputs[: _required(other)])]
    if other.writes and not sample.function.writes:
        calls.reverse()
    script = _Script(sample)
    for name, (function, target, args) in zip(("changed", "result"), calls, strict=True):
        script.call(name, function, target, args, False)
    return script.case()


_BUILDERS = {"twin": _twin, "round trip": _round_trip, "pipeline": _pipeline, "state": _state}
