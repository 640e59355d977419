"""Records as tagged JSON."""

from dataclasses import FrozenInstanceError
from random import Random

import msgspec
import pytest

from jstc_tui.domain.case import Call, Case, Check, Export, Lit, Ref, Value
from jstc_tui.domain.outcome import Hint, Member, Outcome, Result
from jstc_tui.domain.records import dumps, from_data, loads, record
from jstc_tui.domain.tests import Test
from tests.domain.random_cases import random_case


def test_any_case_survives_a_round_trip_as_one_line_of_ascii():
    random = Random(1)
    for _ in range(300):
        case = random_case(random)
        text = dumps(case)
        assert text.isascii() and b"\n" not in text
        assert repr(loads(text, Case)) == repr(case)  # `==` would take 1.0 for 1


def test_sets_optional_records_and_containers_survive_a_round_trip():
    result = Result("returned", callee=Member((), "a.js", 3), spy=("v0", 2))
    outcome = Outcome("ok", results=(result, Result("threw")), covered=frozenset({3}), hints=(Hint("missing", (0, 1)),))
    outcomes = {"first": (outcome, None)}
    assert loads(dumps(outcomes), dict[str, tuple[Outcome | None, ...]]) == outcomes


def test_equal_sets_are_written_alike():
    first, second = (Test("id", "f", "", Case(()), "search", frozenset(goals)) for goals in ([8, 0], [0, 8]))
    assert dumps(first) == dumps(second)


def test_a_field_that_older_data_lacks_takes_its_default():
    data = {"_": "Call", "name": "v0", "callee": {"_": "Export", "module": "a.js"}}
    assert from_data(data, Call) == Call("v0", Export("a.js"))


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("{", Case),
        ("[]", Case),
        ('{"_":"Unknown"}', Value),
        ('{"_":["Lit"]}', Value),
        ('{"_":"Lit","value":1}', Ref),
        ('{"_":"Lit"}', Lit),
        ('{"_":"Lit","value":[1]}', Lit),
        ('{"_":"Lit","value":1,"more":2}', Lit),
        ('{"_":"Ref","name":"v0","path":"ab"}', Ref),
        ('{"_":"Member","path":[],"line":true}', Member),
        ('{"_":"Check","subject":{"_":"Lit","value":1},"op":"resembles"}', Check),
        ('["a"]', tuple[str, str]),
        ('"ab"', tuple[str, str]),
    ],
)
def test_data_of_another_shape_is_refused(text, kind):
    with pytest.raises(ValueError):
        loads(text, kind)


def test_records_are_frozen_and_their_names_are_unique():
    with pytest.raises(FrozenInstanceError):
        Lit(1).value = 2
    with pytest.raises(TypeError, match="two records are called Lit"):
        record(type("Lit", (), {}))


def test_a_record_is_a_frozen_value_whichever_method_is_used_first():
    @record
    class Sample:
        size: int = 1

    decoded = msgspec.convert({"size": 2}, Sample)  # which calls no __init__
    assert {decoded} == {Sample(2)} != {Sample()} and repr(decoded).endswith("Sample(size=2)")
    with pytest.raises(FrozenInstanceError):
        decoded.size = 3
