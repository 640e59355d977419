"""Titles that are true by construction: what the checks assert, and the circumstance that sets the test apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from jstc_tui.domain.abilities import Syntax
from jstc_tui.domain.case import Case
from jstc_tui.domain.code import Function
from jstc_tui.domain.outcome import Goal, Goals, Outcome
from jstc_tui.domain.tests import Test
from jstc_tui.domain.text import clip, words
from jstc_tui.oracle.titles import purposes
from jstc_tui.oracle.titles.behaviours import VAGUE, Behaviours
from jstc_tui.oracle.titles.circumstances import Rank, circumstances, sort_of
from jstc_tui.oracle.titles.entries import driven_titles
from jstc_tui.oracle.titles.focal_call import FocalCall
from jstc_tui.oracle.titles.wording import brief

LONGEST = 70
_LONGEST_NAME = 60  # a test's name holds its function's too
_LONGEST_TO_DIFFER = 90


def title(
    case: Case,
    function: Function | None,
    outcome: Outcome,
    goals: Goals,
    siblings: Sequence[Test],
    syntax: Syntax,
) -> str:
    """For a test that has just been kept."""
    return retitled(
        [Test("", siblings[0].function if siblings else "", "", case, "search", outcome.covered)],
        siblings,
        function,
        goals,
        syntax,
    )[0].title


def retitled(
    tests: Sequence[Test], settled: Sequence[Test], function: Function | None, goals: Goals, syntax: Syntax
) -> list[Test]:
    """The tests of one function with titles that differ from each other's, and from those of its `settled` tests."""
    own = [test for test in (*tests, *settled) if test.function == tests[0].function]
    everyone = _wordings(own, function, goals, syntax)
    sharing = Counter(text for one in everyone for text in one.circumstances)
    doing = Counter(one.behaviours.ways[0] for one in everyone)
    choices = {(text, one.behaviours.ways[0]) for one in everyone for text in one.circumstances}
    for text, outcomes in Counter(text for text, _ in choices).items():
        if outcomes == 1 < len(doing):  # what goes with one outcome alone explains it, however many tests share it
            sharing[text] = 1
    plainest = sorted(everyone, key=_Wording.intricacy)
    main = next((one for one in plainest if one.behaviours.works), None)

    def spelling(title: str) -> object:
        return words(title) if syntax.names_tests else title

    taken = {spelling(test.title) for test in settled}
    # Those that call nothing keep these.
    titles = {test.id: "passes its own assertions" if test.case.opaque else "has its usual value" for test in tests}
    for one in (one for one in plainest if one.focal.test.id in titles):
        driven = driven_titles(one.focal, [other.focal for other in everyone], one.longest)
        is_alone = doing[one.behaviours.ways[0]] == 1 and one.behaviours.ways[0].endswith("'")
        plain = one.titles(sharing, len(everyone), one is main, is_alone)
        first, *others = *driven, *(f"{one.focal.method}: {text}" if one.focal.method else text for text in plain)
        titles[one.focal.test.id] = title = next((t for t in (first, *others) if spelling(t) not in taken), first)
        taken.add(spelling(title))
    return [replace(test, title=titles[test.id]) for test in tests]


def alike(tests: Sequence[Test], function: Function, goals: Goals, syntax: Syntax) -> set[str]:
    """Of one function's tests, those that do what a plainer one does, for no reason that a title could give."""
    said: defaultdict[str, set[object]] = defaultdict(set)
    found = set()
    for one in sorted(_wordings(tests, function, goals, syntax), key=_Wording.intricacy):
        way, reasons = one.focal.method + one.behaviours.ways[0], one.reasons()
        if way in said and reasons <= said[way] and not function.entry:
            found.add(one.focal.test.id)
        said[way] |= reasons
    return found


def is_vague(title: str) -> bool:
    """Whether no words were found for what its test shows."""
    return title.startswith(VAGUE)


def _wordings(tests: Sequence[Test], function: Function | None, goals: Goals, syntax: Syntax) -> list["_Wording"]:
    return [_Wording(FocalCall(test, function, goals, syntax)) for test in tests if test.case.calls]


class _Wording:
    def __init__(self, focal: FocalCall) -> None:
        self.focal, self.behaviours, self.circumstances = focal, Behaviours(focal), circumstances(focal)
        self.longest = _LONGEST_NAME if focal.syntax.names_tests else LONGEST

    def intricacy(self) -> tuple[int, ...]:
        """The test with the least is the one that shows what the function is for."""
        ranks, test = Counter(self.circumstances.values()), self.focal.test
        is_relation = any(self.behaviours.relations())
        return (
            is_relation,
            ranks[Rank.CAUSE],
            len(self.focal.call.args),
            test.origin != "documented",
            ranks[Rank.CHOICE],
        )

    def reasons(self) -> set[object]:
        """Why a reader would want it beside its siblings: a circumstance, a short result or a boundary."""
        focal, behaviours = self.focal, self.behaviours
        killed = (goal for goal in focal.goals if goal.id in focal.test.kills)
        boundaries = (goal.id for goal in killed if _is_boundary(goal))
        weakest = Rank.CHOICE if focal.case.expects_error else Rank.STATE
        whens = (text for text, rank in self.circumstances.items() if rank <= weakest)
        return {*whens, *boundaries, *behaviours.complete(), behaviours.turns()} - {""}

    def titles(self, sharing: Counter[str], tests: int, is_main: bool, is_alone: bool) -> Iterator[str]:
        """The best first, and never none. What most of the tests share explains little, and what all do, nothing."""
        common = max(1, tests / 2)
        ranks = {
            text: Rank.DETAIL if rank > Rank.CAUSE and sharing[text] > common and not text.endswith("option") else rank
            for text, rank in self.circumstances.items()
            if rank in (Rank.CAUSE, Rank.INPUT) or sharing[text] < max(2, tests)
        }
        whens = sorted(ranks, key=lambda text: (ranks[text], sharing[text]))
        by_rank = {rank: [text for text in whens if ranks[text] == rank] for rank in Rank}
        yield from (text for text in self._best(by_rank, is_main, is_alone) if 0 < len(text) <= self.longest)
        ways = self.behaviours.ways
        pairs = (f"{self._joined(ways[0], one)}, {other}" for one, other in combinations(whens[:8], 2))
        longer = (*self._each(ways, whens), *(f"{ways[0]} and {way}" for way in ways[1:] if " " in way), *pairs)
        yield from (text for text in longer if len(text) <= _LONGEST_TO_DIFFER)
        yield clip(ways[0], self.longest)

    def _best(self, whens: dict[Rank, list[str]], is_main: bool, is_alone: bool) -> Iterator[str]:
        behaviours, function = self.behaviours, self.focal.function
        ways, turns = behaviours.ways, behaviours.turns()
        options = [text for text in whens[Rank.CHOICE] if text.startswith("with ")]
        yield from behaviours.relations()
        if is_main and function and self.focal.own and not whens[Rank.CAUSE]:
            yield purposes.documented(function, self.longest) * (function.kind != "constructor" and not options)
        yield from self._each(ways[:2], whens[Rank.CAUSE])
        if turns:
            chosen = options or whens[Rank.CHOICE] * (len(self.focal.inputs) > 1)
            yield from self._each([turns], chosen or [""])
        if is_main and not options and not re.match(r"returns (a|\W?\d)|gives", ways[0]):
            yield ways[0]
        complete = list(behaviours.complete())
        if behaviours.verdict():
            yield from self._each(complete, options)
        yield from self._each(ways[:2], whens[Rank.CHOICE])
        yield from complete if behaviours.verdict() != "rejects" else ()  # what it rejects says more
        yield from self._each(ways[:2], [*whens[Rank.STATE], *whens[Rank.INPUT]])
        yield from complete
        yield from self._each(ways[:2], ["", *whens[Rank.DETAIL]] if is_alone else [*whens[Rank.DETAIL], ""])

    def _each(self, ways: Sequence[str], whens: Sequence[str]) -> Iterator[str]:
        """With each circumstance, the first way that fits."""
        for when in whens if ways else ():
            titles = [self._joined(way, when) for way in ways]
            yield next((text for text in titles if len(text) <= self.longest), titles[0])

    def _joined(self, way: str, when: str) -> str:
        """A verb takes the input as its object where it can."""
        focal, behaviours, input = self.focal, self.behaviours, when.removeprefix("for ")
        verb, _, rest = way.partition(" ")
        if when == "with a callback" and "call" in way:
            return way
        first = focal.inputs[0][1] if focal.inputs and input != when else None
        if first and input in (focal.shown(first), brief(first, len(input)), sort_of(focal, first)):
            if way == behaviours.ways[0] and (verdict := behaviours.verdict()):
                return f"{verdict} {input}"
            if way.endswith(" unchanged") and verb == "returns":
                return f"returns {input} unchanged"
            if way == behaviours.named and verb != "sets" and rest.endswith(usual := purposes.object_of(focal)):
                return way.removesuffix(usual) + input
        return (
            f"{way.removesuffix(' an error') if verb == 'throws' and when.startswith('when') else way} {when}".strip()
        )


def _is_boundary(mutant: Goal) -> bool:
    """It turns `<` into `<=`, or the like."""
    strict = {re.sub("(?<=[<>])=", "", code) for code in (mutant.text, mutant.arm)}
    return len(strict) == 1 or mutant.arm.endswith(" boundary")
