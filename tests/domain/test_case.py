"""Cases as trees of values."""

from random import Random

from jstc_tui.domain.case import Call, Case, Check, Export, Let, ListOf, Lit, Record, Ref, Source, transform, walk
from tests.domain.random_cases import random_case

F = Export("a.js", ("f",))


def test_a_boolean_is_not_a_number():
    assert len({Lit(True), Lit(1), Lit(False), Lit(0)}) == 4
    assert ListOf((Lit(True),)) != ListOf((Lit(1),))
    assert Lit(1) == Lit(1.0)
    assert Lit(1) != 1


def test_walking_goes_from_the_outside_in():
    items = ListOf((Lit(1),))
    options = Record((("items", items),))
    assert list(walk(Call("v0", F, (options, Lit(2))))) == [F, options, items, Lit(1), Lit(2)]


def test_transforming_visits_every_value_once_and_keeps_all_else():
    random = Random(1)
    for _ in range(200):
        case, seen = random_case(random), []
        assert transform(case, lambda value, seen=seen: seen.append(value) or value) == case
        assert sorted(map(repr, seen)) == sorted(map(repr, case.values()))


def test_transforming_reaches_nested_values_and_checks():
    def built(number):
        return Case((Let("v0", ListOf((Lit(number), Lit("a")))),), (Check(Ref("v0", (0,)), "equals", Lit(number)),))

    assert transform(built(1), lambda value: Lit(2) if value == Lit(1) else value) == built(2)


def test_modules_are_the_projects_own_wherever_they_are_named():
    statements = (Call("v0", F, (Export("c.js"), Export("fs", external=True))),)
    case = Case(statements, (Check(Ref("v0"), "same", Export("b.js")),))
    assert case.modules == ["a.js", "b.js", "c.js"]
    assert not case.opaque
    assert Case((*statements, Source(""))).opaque


def test_named_arguments_come_last_and_go_to_their_parameters():
    call = Call("v0", F).passing((Lit(1),), {"c": Lit(2), "other": Lit(3)})
    assert (call.positional, call.named) == ((Lit(1),), {"c": Lit(2), "other": Lit(3)})
    assert [call.position_of(argument, ["a", "b", "c"]) for argument in range(3)] == [0, 2, 3]
