"""What a reviewer would hold against a test that is valid and asserts something. docs/worth.md has the weights."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from jstc_tui.cases.driving import interaction
from jstc_tui.cases.editing import inputs, name_of, with_argument, without
from jstc_tui.cases.slots import slots
from jstc_tui.cases.typical_values import is_typical
from jstc_tui.domain.case import Call, Case, Func, Lit, Raw, Record, Ref, Value, Wait
from jstc_tui.domain.code import Function
from jstc_tui.domain.doubles import is_double, is_in_double
from jstc_tui.domain.language import Runner, observed_alone
from jstc_tui.domain.outcome import Outcome
from jstc_tui.domain.text import words
from jstc_tui.oracle.effects import act_of, is_result, is_rich
from jstc_tui.oracle.naturals import Naturals
from jstc_tui.oracle.worth import ANSWERS, FATAL, GRAVE, UNDOES, Worth

LONG_TEXT = 12  # search seldom joins several words into a longer one that reads well
MOST_STUBS = 3
MOST_CALLS = 40  # more come of a loop that only the end of the test stops
_OF_BUILT_INS = frozenset({"exec", "test", "replace", "match", "split", "trim", "slice", "join", "indexOf", "forEach"})
_ADDRESS = re.compile(r"(\w+://|[\w.]+@)[\w-]+(\.[\w-]+)+(:\d+)?/?")  # natural, if its words are real


class Flaws:
    def __init__(self, runner: Runner, worth: Worth, naturals: Naturals) -> None:
        self._runner, self._worth, self._naturals = runner, worth, naturals

    def of_literals(self, case: Case) -> int:
        values = list(Case(case.statements).values())
        # Replies are filled from typical values.
        given = (one.value for one in slots(case, {}, self._naturals.profiles) if not is_in_double(case, one.place))
        long = (text for text in given if isinstance(text, str) and len(text) > LONG_TEXT and len(words(text)) > 1)
        known = self._naturals.vocabulary.is_known
        made_up = [text for text in long if not (is_typical(text) or known(text) or _ADDRESS.fullmatch(text))]
        is_odd = self._naturals.oddities(case) or made_up
        is_blank = any(sum(arg in (Lit(""), Lit(None)) for arg in call.args) > 1 for call in case.calls)
        is_mimicry = sum(isinstance(one, Func) for one in values) > MOST_STUBS and not any(map(is_double, values))
        is_mimicry |= any(_mimics_a_built_in(one) for at, one in inputs(case) if not is_in_double(case, at))
        files = set(Case(case.statements).fixtures("temp_file"))
        is_clash = len({file.args[0] for file in files}) < len(files)  # one name, with two contents
        return GRAVE * bool(is_odd or is_blank or is_mimicry or is_clash) + (sum(map(len, made_up)) > 4 * LONG_TEXT)

    def of_assertions(
        self, test: Case, outcome: Outcome, gain: Set[int], tried: Sequence[int], killed: Set[int]
    ) -> int:
        """Whether they ignore a part of the test, or the lines that it is there for."""
        if any(isinstance(one, Wait) and one.calls > MOST_CALLS for one in test.statements):
            return FATAL
        goals = self._runner.goals
        lines = {(goals[goal].file, goals[goal].line) for goal in gain}
        there = [mutant for mutant in tried if (goals[mutant].file, goals[mutant].line) in lines]
        ignores_gain = len(there) > 1 and killed.isdisjoint(there)
        if self._decides_nothing(test, outcome, gain):
            return GRAVE + test.expects_error
        verified = {check.subject.name for check in test.checks if isinstance(check.subject, Ref)}
        records = (one for one in outcome.snapshot.observations if getattr(one.subject, "name", "") in verified)
        if ignores_gain or any(one.how == "recorded" and (one.seen.size or 0) > MOST_CALLS for one in records):
            return GRAVE
        return GRAVE * any(observed_alone(one, self._runner).status == "ok" for one in self._leaner(test, outcome))

    def _decides_nothing(self, test: Case, outcome: Outcome, gain: Set[int]) -> bool:
        """An empty result that no branch chose, or an error that only passes through: a callback's, or a tested one."""
        goals = self._runner.goals
        if test.expects_error:
            throws = any(isinstance(one, Func) and one.action == "throws" for call in test.calls for one in call.args)
            if throws or not gain or any(map(is_double, test.values())):
                return throws and not any(goals[goal].construct in ("catch", "throw") for goal in outcome.covered)
            is_thrown = any(goals[goal].construct == "throw" for goal in outcome.covered)
            return is_thrown and not any(goals[goal].kind == "branch" or goals[goal].construct for goal in gain)
        if self._only_looks(test, outcome, gain):
            return True
        acting = self._worth.contract.functions(test, outcome).get(act_of(test))
        if acting and _always_gives_true(acting) and all(is_result(check, test) for check in test.checks):
            return True
        is_answer = any(check.expected in ANSWERS for check in test.checks) or outcome.results[-1].is_refusal
        called = self._worth.contract.functions(test, outcome).values()
        straight = (goal for one in called for goal in goals.within(one.file, one.line, one.end_line))
        is_chosen = not gain or not gain <= {goal.id for goal in straight if goal.kind != "branch"}
        return not (is_answer or is_chosen or is_rich(test.checks, test))

    def _only_looks(self, test: Case, outcome: Outcome, gain: Set[int]) -> bool:
        """It finds nothing after the call that it is about, although that call takes nothing away."""
        functions = self._worth.contract.functions(test, outcome)
        subject = self._worth.subject(test, outcome, "", gain)
        earlier = [at for at, one in functions.items() if one is subject and at < act_of(test) and one.params]
        return bool(earlier) and not is_rich(test.checks, test) and not UNDOES.match(functions[earlier[0]].member)

    def _leaner(self, test: Case, outcome: Outcome) -> Iterator[Case]:
        """The test without an option, a last argument or a call."""
        contract = self._worth.contract
        yield from (smaller for _, smaller in self._worth.options(test, outcome))
        breaches = len(contract.breaches(test, outcome))
        for position, function in contract.functions(test, outcome).items():
            call = test.statements[position]
            assert isinstance(call, Call)
            is_fixed = function.strict or function.typed or call.new
            if len(call.args) > 1 and isinstance(call.args[-1], Lit | Func | Raw | Record) and not is_fixed:
                shorter = with_argument(test, (position, len(call.args)), None)
                yield from [shorter] * (len(contract.breaches(shorter, outcome)) <= breaches)
        asserted = {check.subject.name for check in test.checks if isinstance(check.subject, Ref)}
        calls = [at for at, statement in enumerate(test.statements) if isinstance(statement, Call)]
        # What was added and then taken away leaves an empty result, which would hold without either.
        # So would a screen that the user has reset.
        for position in calls[:-1] if is_rich(test.checks, test) and not interaction(test) else ():
            if asserted <= set(map(name_of, (rest := without(test, position)).statements)):
                yield replace(rest, checks=test.checks)


def _always_gives_true(function: Function) -> bool:
    """Whatever it has done before."""
    *lines, last = [line for line in function.source.splitlines()[1:] if line.strip(" \t};")] or [""]
    ending = re.fullmatch(r"(\s+)return [Tt]rue;?\s*", last)
    is_alone = function.source.count("return ") == 1 and bool(lines and function.calls) and not function.guards
    return is_alone and ending is not None and all(line.startswith(ending[1]) for line in lines)


def _mimics_a_built_in(value: Value) -> bool:
    """As `{ exec() {} }` does a regular expression."""
    fields = getattr(value, "fields", ())
    stubs = {key for key, field in fields if isinstance(field, Func) and field.action != "resolves"}
    return bool(stubs) and stubs <= _OF_BUILT_INS
