"""The shrinker alone, with a predicate in place of a runner."""

from functools import partial

from jstc_tui.cases.contract import Contract
from jstc_tui.domain.abilities import Syntax
from jstc_tui.domain.case import Call, Case, Check, Export, Let, Lit, Ref
from jstc_tui.domain.code import Index
from jstc_tui.domain.literals import from_plain
from jstc_tui.domain.outcome import Outcome
from jstc_tui.oracle.reductions import reductions, reductions_with_checks
from jstc_tui.oracle.shrinking import shrunk

RUN = Export("lib", ("run",))
LARGE = from_plain({"sizes": [4, 13, 9], "label": "x"})
SMALL = from_plain({"sizes": [13]})


def has_13(case):
    return any(value == Lit(13) for value in Case(case.statements).values())


def test_a_case_keeps_only_what_the_predicate_needs():
    case = Case((Call("v0", RUN, (Lit(1),)), Call("v1", RUN, (LARGE, Lit(True)))))
    moves = partial(reductions, outcome=Outcome("ok"), contract=Contract(Index("lib")), syntax=Syntax())
    assert shrunk(case, moves, has_13) == Case((Call("v1", RUN, (SMALL,)),))
    assert shrunk(case, moves, has_13, tries=0) == case


def test_a_reproduction_keeps_its_checks_in_step_with_its_inputs():
    def round_trip(value, *before):
        return Case((*before, Call("back", RUN, (value,))), (Check(Ref("back"), "equals", value),))

    case = round_trip(LARGE, Let("unused", Lit(1)))
    assert shrunk(case, partial(reductions_with_checks, inputs_too=True), has_13) == round_trip(SMALL)
    assert shrunk(case, partial(reductions_with_checks, inputs_too=False), has_13) == round_trip(LARGE)
