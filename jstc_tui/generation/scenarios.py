"""What to check about a function, decided before any code is written."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import replace
from itertools import islice

from jstc_tui.domain.callees import short_name
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function, Index
from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.graph import Link, Relation, Relations
from jstc_tui.domain.language import Reader
from jstc_tui.domain.outcome import Goal, Goals
from jstc_tui.domain.tests import Test
from jstc_tui.domain.text import clip

_BRANCH_LIMIT = 12  # the gaps that remain after a first round name the others
_PARTNER_LIMIT = 2
_EXAMPLE_LIMIT = 24


def plan(function: Function, index: Index, graph: Relations, goals: Goals, reader: Reader) -> list[Scenario]:
    """A public function's scenarios, with ids that stay the same from run to run.

    An "example" has its `case`. A twin, round trip, pipeline or state scenario has `related`: `function` runs
    first, and `related` then repeats it, undoes it, takes its result or reads what it changed.
    """
    branches = [goal for goal in goals.within(function.file, function.line, function.end_line) if goal.kind == "branch"]
    plain = (goal for goal in branches if not is_guard(goal, function))
    found = [
        *examples(function, index, reader),
        Scenario("", function.id, "typical", "works with typical arguments"),
        *_errors(function, goals),
        *_defaults(function, branches),
        *islice((aimed_at(function, g, describe(g)) for g in plain if g.construct != "default"), _BRANCH_LIMIT),
        *_relations(function, index, graph),
    ]
    return list({scenario.id: scenario for scenario in map(_identified, found)}.values())


def user_scenario(function: Function, text: str) -> Scenario:
    """A scenario in the user's words."""
    return _identified(Scenario("", function.id, "user", " ".join(text.split())))


def passing(scenarios: Iterable[Scenario], tests: Iterable[Test]) -> dict[str, list[str]]:
    """For each scenario's id, the ids of the kept tests that were written for it or that reach what it aims at."""
    written_for: dict[str, list[Test]] = defaultdict(list)
    calling: dict[str, list[Test]] = defaultdict(list)
    for test in tests:
        written_for[test.scenario].append(test)
        for function_id in {test.function, *test.calls}:
            calling[function_id].append(test)

    def ids(scenario: Scenario) -> list[str]:
        # A test that was asked to reach a branch may have missed it.
        written = written_for[scenario.id] if scenario.goal is None else []
        fitting = (test for test in calling[scenario.function] if _fulfils(test, scenario))
        return list(dict.fromkeys(test.id for test in (*written, *fitting)))

    return {scenario.id: ids(scenario) for scenario in scenarios}


def describe(goal: Goal) -> str:
    """What holds when a branch is taken."""
    condition = f"`{clip(goal.text, 90)}`"
    match goal.construct:
        case "switch":
            return f"{condition} matches no case" if goal.arm == "default" else f"{condition} is {clip(goal.arm, 40)}"
        case "logical":
            return f"`{clip(goal.arm, 60)}` is evaluated in {condition}"
        case "default":
            return f"the default in {condition} is used"
    return f"{condition} is {goal.arm}"


def is_guard(branch: Goal, function: Function) -> bool:
    """Whether taking this branch throws."""
    guards = (condition for line, condition in function.guards if line >= branch.line)
    return branch.arm == "true" and any(condition.endswith(branch.text) for condition in guards)


def aimed_at(function: Function, goal: Goal, text: str) -> Scenario:
    """A scenario in which a call to `function` reaches `goal`."""
    scenario = Scenario("", function.id, "branch", text, goal.line, goal.file, goal.id)
    if goal.construct in ("catch", "throw", "default"):
        scenario = replace(scenario, kind="default" if goal.construct == "default" else "error")
    return _identified(scenario)


def _identified(scenario: Scenario) -> Scenario:
    key = f"{scenario.function}\0{scenario.kind}\0{scenario.text}\0{scenario.line}"
    return replace(scenario, id=hashlib.sha256(key.encode(errors="replace")).hexdigest()[:8])


def _fulfils(test: Test, scenario: Scenario) -> bool:
    if scenario.goal is not None:
        return scenario.goal in test.covers
    return scenario.kind == "typical" and not test.case.expects_error


def examples(function: Function, index: Index, reader: Reader) -> list[Scenario]:
    return list(islice(_examples(function, index, reader), _EXAMPLE_LIMIT))


def _examples(function: Function, index: Index, reader: Reader) -> Iterator[Scenario]:
    """Its own, then those in the project's documents. A main export goes by any name there."""
    is_main = function.access is not None and function.access.is_whole_module
    in_documents = (e for e in index.examples if is_main or f"{short_name(function)}(" in e.code)
    seen: set[Case] = set()
    for example in (*function.examples, *islice(in_documents, _EXAMPLE_LIMIT)):
        cases = [s.case for s in reader.read_example(example, function) if s.case and s.case not in seen]
        seen.update(cases)
        for number, case in enumerate(cases, 1):
            part = f", part {number}" if len(cases) > 1 else ""
            text = f"behaves as in the example at {example.file}:{example.line}{part}"
            yield Scenario("", function.id, "example", text, case=case)


def _errors(function: Function, goals: Goals) -> Iterator[Scenario]:
    for line, condition in function.guards:
        throws = (goal for goal in goals.within(function.file, line, function.end_line) if goal.construct == "throw")
        goal = min(throws, key=lambda goal: goal.line, default=None)
        text = f"fails when `{clip(condition, 90)}`" if condition else f"fails at line {line}"
        yield Scenario("", function.id, "error", text, line, function.file, goal.id if goal else None)


def _defaults(function: Function, branches: list[Goal]) -> Iterator[Scenario]:
    return (aimed_at(function, goal, describe(goal)) for goal in branches if goal.construct == "default")


def _relations(function: Function, index: Index, graph: Relations) -> Iterator[Scenario]:
    def partners(relation: Relation, besides: Set[str] = frozenset()) -> list[Link]:
        links = graph.links(function.id, relation)
        public = [link for link in links if index.by_id[link.target].public and link.target not in besides]
        return public[:_PARTNER_LIMIT]

    for link in partners("twins"):
        # One test compares the pair, so only one of the two plans it.
        if (function.style != "sync", function.id) < (index.by_id[link.target].style != "sync", link.target):
            yield Scenario("", function.id, "twin", f"agrees with {link.name}", related=link.target)
    inverses = partners("inverses")
    for link in inverses:
        yield Scenario("", function.id, "round trip", f"is undone by {link.name}", related=link.target)
    if function.kind == "constructor":
        return
    for link in partners("consumers", {link.target for link in inverses}):
        yield Scenario("", function.id, "pipeline", f"gives a result that {link.name} accepts", related=link.target)
    for link in partners("state readers"):
        text = f"changes `{link.evidence.note}`, as {link.name} shows"
        yield Scenario("", function.id, "state", text, related=link.target)
