"""Which calls to doubles a test verifies."""

from jstc_tui.domain.case import Check, Export, Fixture, Func, Let, Lit, Record, Ref
from jstc_tui.domain.doubles import double_of
from jstc_tui.oracle.verifying import effects_on_doubles, verifiable
from tests.warm import call, case, value

MEMBERS = {"find": Func("returns", (value({"id": 17}),)), "save": Func(), "debug": Func()}
ORDERS = Let("orders", double_of(Record(tuple(MEMBERS.items()))))
ACT = call("cancel", Ref("orders"), 17)


def called(member, *calls):
    return Check(Ref("orders", (member, "calls")), "equals", value(list(calls)))


def verified(*checks):
    return [checks[at] for at in effects_on_doubles(case(ORDERS, ACT, checks=checks))]


def test_what_is_saved_is_verified_and_the_lookup_before_it_is_not():
    saved = called("save", [{"id": 17}])
    assert verified(called("find", [17]), saved, called("debug", ["saved"])) == [saved]


def test_a_lookup_is_verified_where_it_is_all_that_happens():
    assert verified(found := called("find", [17]), called("save")) == [found]


def test_an_overload_is_verified_even_if_it_has_no_reply():
    assert verified(rejected := called("reject(String,String)", ["guest", "required"])) == [rejected]


def test_a_failure_verifies_only_repeated_attempts():
    fails = Check(Ref("result"), "throws", Record())
    assert verified(fails, called("save", [1])) == []
    assert verified(fails, twice := called("save", [1], [2])) == [twice]


def test_logging_is_no_reason_to_keep_a_check():
    assert verifiable(case(ORDERS, ACT, checks=[called("debug", ["saved"])])) == []


def test_a_retry_is_its_count_and_one_call():
    request = Let("get", Fixture("replace", (Export("http", external=True), Lit("get"), Func())))
    twice = Check(Ref("get", ("calls",)), "equals", value([["/today"], ["/today"]]))
    assert verifiable(case(request, ACT, checks=[twice])) == [
        Check(Ref("get", ("calls",)), "length", Lit(2)),
        Check(Ref("get", ("calls", 0)), "equals", value(["/today"])),
    ]
