"""What runs show about a function's parameters, and which of a model's claims they contradict."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from jstc_tui.cases.working_call import WorkingCall
from jstc_tui.domain.callees import calls_to, short_name
from jstc_tui.domain.case import Call, Case, Export, Lit, Ref, Statement, Value, fixture_of, type_of
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.facts import SET_UP, WORKING_CALL, Agent, Evidence, Fact
from jstc_tui.domain.outcome import Outcome, Result

Runs = Sequence[tuple[Case, Outcome]]

_ENOUGH = 2  # one failure may be the fault of the value or of another argument


@dataclass
class _Tally:
    worked: Counter[str] = field(default_factory=Counter)
    failed: Counter[str] = field(default_factory=Counter)

    def rejects(self, name: str) -> bool:
        """Where nothing has worked yet, the fault may lie anywhere."""
        return bool(self.worked) and name not in self.worked and self.failed[name] >= _ENOUGH


def facts(function: Function, runs: Runs, index: Index) -> list[Fact]:
    results = [result for _, result in _calls(function, runs, index)]
    evidence = Evidence(function.file, function.line, f"{len(results)} probing runs")
    found = []
    for param, tally in _tallies(function, runs, index).items():
        # That some types work says little in a language that coerces. It is news once others fail.
        if rejected := sorted(filter(tally.rejects, tally.failed)):
            text = f"`{param}` worked as {', '.join(sorted(tally.worked))}, and failed as {', '.join(rejected)}."
            found.append(Fact("semantic", "probe", text, evidence, 0.9, param=param))
    for how, verb in (("returned", "returned"), ("resolved", "resolved to")):
        types = {result.resolved_type or result.type for result in results if result.how == how} - {""}
        if types:
            found.append(Fact("semantic", "probe", f"It {verb} {', '.join(sorted(types)[:5])}.", evidence, 0.3))
    return found


def of_working_call(function: Function, case: Case, show: Callable[[Case], str]) -> Iterator[Fact]:
    """Each agent's part of a case that ends with a call of `function`."""
    working, evidence = WorkingCall(case, function), Evidence(function.file, function.line, "from a run that passed")
    agents: tuple[Agent, ...] = ("library", "structural")
    for agent in agents:
        if steps := list(dict.fromkeys(map(_in_brief, working.set_up(agent)))):
            yield Fact(agent, SET_UP, f"A call is run after: {', '.join(steps)}.", evidence, case=case)
    name = short_name(function)
    # Its objects are part of a typed call, and an operator has no name to be called by.
    if function.params and (function.typed or not name.isidentifier() or name.startswith("__")):
        yield Fact("semantic", SET_UP, "A call gets its objects from one that works.", evidence, case=case)
    elif function.params:
        bare = replace(working.outline(), name="", callee=Export(function.file, (name,)))
        code = name + "".join(" ".join(show(Case((bare,))).split()).partition("(")[1:]).removesuffix(";")
        first = tuple(map(type_of, bare.positional[:1]))
        yield Fact("semantic", WORKING_CALL, code, evidence, types=first, case=case)


def _in_brief(statement: Statement) -> str:
    if isinstance(statement, Call):
        return f"{(statement.callee.path or ('new',))[-1]}()"
    fixture = fixture_of(statement, "environment", "set-up", "double")
    assert fixture
    texts = (arg.value for arg in fixture.args[:2] if isinstance(arg, Lit) and isinstance(arg.value, str))
    return f"{fixture.kind.replace('_', ' ')} {next(texts, '')}".strip()


def refute(function: Function, claims: Sequence[Fact], runs: Runs, index: Index) -> list[Fact]:
    tallies = _tallies(function, runs, index)

    def checked(fact: Fact) -> Fact:
        tally = tallies.get(fact.param)
        if fact.refuted or not (fact.by_model and fact.types and tally and all(map(tally.rejects, fact.types))):
            return fact
        note = f"all {sum(tally.failed[name] for name in fact.types)} runs with this type failed"
        return replace(fact, refuted=True, evidence=replace(fact.evidence, note=note))

    return [checked(fact) for fact in claims]


def _tallies(function: Function, runs: Runs, index: Index) -> dict[str, _Tally]:
    tallies: dict[str, _Tally] = defaultdict(_Tally)
    for types, result in _calls(function, runs, index):
        for param, name in zip(function.params, types, strict=False):
            if name and not param.rest and result.how != "pending":
                tally = tallies[param.name]
                (tally.failed if result.how in ("threw", "rejected") else tally.worked)[name] += 1
    return tallies


def _calls(function: Function, runs: Runs, index: Index) -> Iterator[tuple[list[str], Result]]:
    """Each call to `function` that ran: its arguments' types, and how it ended."""
    for case, outcome in runs:
        bound: dict[str, str] = {}
        positions = calls_to(case, function, index)
        for position, (statement, result) in enumerate(zip(case.statements, outcome.results, strict=False)):
            if isinstance(statement, Call) and position in positions:
                yield [_type(value, bound) for value in statement.args], result
            bound[getattr(statement, "name", "")] = result.type


def _type(value: Value, bound: dict[str, str]) -> str:
    if isinstance(value, Ref):
        return "" if value.path or value.awaited else bound.get(value.name, "")
    return "string" if type_of(value) in ("path", "url") else type_of(value)
