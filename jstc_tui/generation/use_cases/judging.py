"""Whether tests bear a use case out. Where that cannot be told from their assertions, it is untested."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from jstc_tui.domain.case import Call, Case, Lit, Raw, Value, Wait, type_of
from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.tests import Test
from jstc_tui.generation.use_cases.claims import ACCEPTING, CALLING, FAILING, THROWING, Claim, Expected, claims
from jstc_tui.generation.use_cases.stating import KINDS, Clause, Statement, Term, stated

_DEEDS = THROWING | FAILING | CALLING | ACCEPTING


@dataclass(frozen=True)
class Standing:
    tests: tuple[str, ...] = ()  # the ids of those that bear it out
    is_contradicted: bool = False

    @property
    def status(self) -> Literal["tested", "untested", "contradicted"]:
        return "contradicted" if self.is_contradicted else "tested" if self.tests else "untested"


def standing(scenario: Scenario, passing: Iterable[Test], failing: Iterable[Test] = ()) -> Standing:
    """Of a use case, by tests of its function."""
    said = _statement(scenario)

    def is_decisive(test: Test) -> bool:
        """It is a test of that very circumstance."""
        is_meant = test.scenario == scenario.id
        return _is_named(test, scenario) or _is_exactly(said.circumstance, test.case, is_meant)

    holding, is_contradicted = [], False
    for test in passing:
        if _is_named(test, scenario) or test.scenario == scenario.id or _is_unconditional(said) or is_decisive(test):
            holding += [test.id] * states(scenario, test)
            is_contradicted |= is_decisive(test) and any(_denies(claims(test.case), one) for one in said.outcomes)
    # With a second check, that may be the one that fails.
    is_contradicted |= any(len(one.case.checks) == 1 and is_decisive(one) and states(scenario, one) for one in failing)
    return Standing(() if is_contradicted else tuple(holding), is_contradicted)


def states(scenario: Scenario, test: Test) -> bool:
    """Whether its assertions hold every outcome, and its inputs the values that the circumstance names."""
    said, made = _statement(scenario), claims(test.case)
    if not (said.outcomes and all(_holds(made, one) for one in said.outcomes)):
        return False
    if _is_named(test, scenario):
        return True
    given, when = list(Case(test.case.statements).values()), said.circumstance
    if not when.is_negated and not all(any(map(term.fits, given)) for term in when.terms):
        return False
    # Any call that works accepts something, so all depends on what it was given.
    return bool(when.terms) or all(one.words.isdisjoint(ACCEPTING) for one in said.outcomes)


def _statement(scenario: Scenario) -> Statement:
    name = scenario.function.rpartition(":")[2].partition("(")[0].partition("#")[0]
    return stated(scenario.text, name.rpartition(".")[2])


def _is_named(test: Test, scenario: Scenario) -> bool:
    """The user has given a test of their own the use case's words, and so vouches for its inputs."""
    return test.origin == "user" and len(test.title.split()) > 1 and scenario.text.endswith(test.title)


def _is_unconditional(said: Statement) -> bool:
    """Any test may show "responds 404". In "a gift gives 0", the noun may be a circumstance."""
    is_plain = all(not one.is_negated and not (one.gives and one.words - _DEEDS - KINDS) for one in said.outcomes)
    return is_plain and not (said.circumstance.words or said.circumstance.terms)


def _is_exactly(when: Clause, case: Case, is_meant: bool) -> bool:
    """It makes one call, and the circumstance describes each argument."""
    is_alone = len(case.calls) == 1 and all(isinstance(one, Call | Wait) for one in case.statements)
    if not is_alone or when.is_negated or not (is_meant or when.words <= KINDS):
        return False
    args = case.calls[0].args
    return len(args) == len(when.terms) > 0 and all(term.fits(arg) for term, arg in zip(when.terms, args, strict=True))


def _about(claim: Claim, clause: Clause) -> list[Expected]:
    """The values that the clause may mean: those that it names, and the main ones."""
    return [one for one in claim.values if one.is_main or one.names & clause.words]


def _is_subject(claim: Claim, clause: Clause) -> bool:
    """In "returns a total of 3", the noun may be what the user calls the whole result."""
    is_whole = claim.is_result and clause.gives and any(one.is_main and not one.names for one in claim.values)
    nouns = clause.words - _DEEDS - KINDS if is_whole and clause.terms else frozenset()
    is_plain = clause.words.isdisjoint(_DEEDS)
    if is_plain and (claim.words >= THROWING or (claim.words >= CALLING and clause.gives)):
        return False
    return clause.words - nouns <= claim.words.union(*(one.names for one in claim.values if clause.terms))


def _meets(term: Term, value: Value, claim: Claim) -> bool:
    text = value.source if isinstance(value, Raw) else str(value.value) if isinstance(value, Lit) else ""
    return term.fits(value) or bool(term.text and claim.words >= THROWING and term.text in text)


def _holds(made: list[Claim], clause: Clause) -> bool:
    if clause.is_negated:
        return _holds_opposite(made, clause)
    return bool(clause.words or clause.terms) and any(
        not claim.is_uncalled
        and _is_subject(claim, clause)
        and all(any(_meets(term, one.value, claim) for one in _about(claim, clause)) for term in clause.terms)
        for claim in made
    )


def _holds_opposite(made: list[Claim], clause: Clause) -> bool:
    if clause.terms:
        return any(_differs(claim, clause) for claim in made)
    if clause.words and clause.words <= THROWING | FAILING:
        return any(claim.words >= ACCEPTING for claim in made)
    return any(claim.is_uncalled and clause.words - CALLING <= claim.words for claim in made)


def _differs(claim: Claim, clause: Clause) -> bool:
    """It expects a value of the kind that the clause names, and another one."""

    def differs(term: Term) -> bool:
        alike = [one.value for one in _about(claim, clause) if type_of(one.value) in term.types]
        return bool(alike) and not any(_meets(term, value, claim) for value in alike)

    return _is_subject(claim, clause) and any(map(differs, clause.terms))


def _denies(made: list[Claim], clause: Clause) -> bool:
    if clause.is_negated:
        return _holds(made, Clause(clause.words, clause.terms, False, clause.gives))
    results = [claim for claim in made if claim.is_result]
    if clause.words & THROWING or (clause.words and clause.words <= FAILING):
        return any(claim.words >= ACCEPTING or _differs(claim, clause) for claim in results)
    is_thrown = (clause.gives or clause.words & ACCEPTING) and any(claim.words >= THROWING for claim in results)
    return bool(is_thrown and clause.words.isdisjoint(FAILING)) or any(_differs(claim, clause) for claim in results)
