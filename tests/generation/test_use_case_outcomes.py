import pytest

from jstc_tui.domain.case import Call, Case, Check, Export, Fixture, Func, Let, ListOf, Lit, Record, Ref, Source
from jstc_tui.domain.facts import Scenario
from jstc_tui.domain.tests import Test
from jstc_tui.generation.use_cases.judging import standing


def call(*args):
    return Call("result", Export("shop.js", ("price",)), tuple(one if one == ListOf() else Lit(one) for one in args))


def gives(value, *args, path=(), op="equals"):
    return Case((call(*args),), (Check(Ref("result", path), op, value if isinstance(value, Record) else Lit(value)),))


def throws(name, message, *args):
    error = Record((("name", Lit(name)), ("message", Lit(message))))
    return Case((call(*args),), (Check(Ref("result"), "throws", error),))


def spied(path, value):
    return Case((Let("next", Fixture("spy", (Func(),))), call()), (Check(Ref("next", path), "equals", value),))


def status_of(text, case, written_for=True, fails=False):
    test = Test("test", "shop.js:price", "a title", case, "model test", scenario="case" * written_for)
    return standing(Scenario("case", test.function, "user", text), [test] * (not fails), [test] * fails).status


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("should call next with a 400 error", spied(("calls", 0, 0, "status"), Lit(400)), gives("function", op="type")),
        ("should call next with a 400 error", spied(("calls", 0, 0, "status"), Lit(400)), gives(400)),
        ("calls next", spied(("calls",), ListOf((ListOf(),))), spied(("calls",), ListOf())),
        ("doesn't call next", spied(("calls",), ListOf()), spied(("calls",), ListOf((ListOf(),)))),
        ("price returns 0 for an empty cart", gives(0, ListOf()), gives(0, "apples")),
        ("returns a total of 3", gives(3), gives(3, op="length")),
        ("sets count to 0", gives(0, path=("count",)), gives(0, path=("total",))),
        ("sets count to 0", gives(Record((("count", Lit(0)),))), gives(0)),
        ("throws a RangeError when it is sold out", throws("RangeError", "gone"), throws("TypeError", "gone")),
        ("throws 'sold out'", throws("Error", "it is sold out"), gives("sold out")),
        ("returns 'sold out'", gives("sold out"), throws("Error", "sold out")),
        ("does not throw when it is sold out", gives(4), throws("Error", "gone")),
        ("when the user is unknown, responds 401", gives(401, path=("status",)), gives(200, path=("status",))),
        ("rejects a stranger with a 403", gives(403, path=("status",)), gives(401, path=("status",))),
        ("redirects", gives(302, path=("status",)), gives(200, path=("status",))),
        ("`price` never gives a negative total, even above 100 percent", gives(0, 5, 150), gives(0, 5, 50)),
        ("accepts '1,000'", gives(1000, "1,000"), gives(5, "5")),
        ("opens for the password", gives("open", "sesame"), gives("cannot open", "cave")),
        ("returns 400", Case((Source("assert price(3) == 400"),)), Case((Source("assert price(400) == 3"),))),
    ],
)
def test_a_use_case_is_ticked_only_by_an_assertion_of_its_outcome(text, right, wrong):
    assert (status_of(text, right), status_of(text, wrong)) == ("tested", "untested")


@pytest.mark.parametrize(
    "text",
    [
        "returns 5 and sends an email",
        "returns 5 for a member and sends an email",
        "accepts a thousands separator",
        "express delivery costs more than standard",
        "price",
    ],
)
def test_what_no_assertion_shows_stays_untested(text):
    assert status_of(text, gives(5, "5")) == "untested"


@pytest.mark.parametrize(
    ("text", "case", "status"),
    [
        ("price(2) is 10", gives(10, 2), "tested"),
        ("price(2) is 10", gives(12, 2), "contradicted"),
        ("price(2) is 10", gives(12, 3), "untested"),
        ("price(2) is 10", throws("Error", "gone", 2), "contradicted"),
        ("throws for a negative number", gives(7, -1), "contradicted"),
        ("throws for 0", gives(7, 0, 5), "untested"),
        ("returns 10 for 2 members", gives(12, 2), "untested"),
        ("returns 10", gives(10, 2), "tested"),
        ("returns 10", gives(12, 2), "untested"),
        ("a gift gives 0", gives(0, 2), "untested"),
    ],
)
def test_any_test_decides_a_use_case_that_describes_its_arguments_or_no_circumstance(text, case, status):
    assert status_of(text, case, written_for=False) == status


def test_a_failing_assertion_of_the_outcome_contradicts_only_in_the_stated_circumstance():
    assert status_of("returns 0 for an empty cart", gives(0, ListOf()), fails=True) == "contradicted"
    assert status_of("returns 0 for a gift", gives(0, "gift"), fails=True) == "untested"
