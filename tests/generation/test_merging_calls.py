"""Which of a model's arguments stay, and which come from the call that has worked."""

import pytest

from jstc_tui.cases.working_call import WorkingCall
from jstc_tui.domain.case import Call, Case, Export, Fixture, Func, Let, Lit, Ref
from jstc_tui.domain.code import Function, Param
from tests.warm import value

ALL = {"library", "structural", "semantic"}
FILE = Fixture("temp_file", (Lit("notes.txt"), Lit("")))
BASIC, GOLD = (Export("tiers.py", ("Tier", name)) for name in ("BASIC", "GOLD"))


def function(signature):
    words = signature.split()
    params = (Param(word.strip("*="), rest=word.startswith("*"), named=word.endswith("=")) for word in words)
    return Function("a:f", "f", "a", 1, 2, "", params=tuple(params))


def f(*args, **named):
    return Call("v0", Export("a", ("f",)), tuple(map(value, (*args, *named.values()))), keywords=tuple(named))


@pytest.mark.parametrize(
    ("signature", "worked", "written", "runs"),
    [
        ("sep= *parts", f("x"), f("a", "b", sep="-"), f("a", "b", sep="-")),
        ("sep= *parts", f("x", sep="-"), f("a", "b"), f("a", "b", sep="-")),
        ("name", f("a", href="x"), f("b", id="y"), f("b", href="x", id="y")),
        ("path mode=", f(FILE, mode="r"), f("my.txt", "w"), f(FILE, mode="w")),
        ("path", f(FILE), f("my.txt", "one too many"), f(FILE)),
        ("tier", f(BASIC), f(GOLD), f(GOLD)),
        ("config", f({"a": 1}), f(Ref("config")), f({"a": 1})),
        ("key options done", f("a", Func()), f("b", {"x": 1}, Func()), f("b", {"x": 1}, Func())),
    ],
)
def test_arguments_are_matched_by_parameter(signature, worked, written, runs):
    (call,) = WorkingCall(Case((worked,)), function(signature)).beneath(Case((written,)), ALL, True).statements
    assert (call.positional, call.named) == (runs.positional, runs.named)


def test_a_file_is_withheld_where_that_is_the_point():
    working = WorkingCall(Case((f(FILE),)), function("path"))
    assert working.beneath(Case((f(None),)), ALL, fills_in=False).calls[0].args == (Lit(None),)


def test_the_user_s_receiver_keeps_its_steps_and_gets_the_doubles():
    query = Let("v9", Fixture("replace", (Export("db"), Lit("query"), Func())))
    cart, total = Call("v0", Export("a", ("Cart",)), new=True), Call("v2", Ref("v0", ("total",)))
    working = WorkingCall(Case((query, cart, total)), function(""))
    grounded = working.beneath(Case((cart, Call("v1", Ref("v0", ("add",))), total)), ALL, False, has_receiver=True)
    assert grounded.statements[0] == query
    assert [call.callee.path for call in grounded.calls] == [("Cart",), ("add",), ("total",)]
